#include "engine/frameworks/pytorch/read/ModuleScopes.h"

#include "engine/base/Text.h"
#include "engine/graph/GraphLimits.h"
#include "engine/graph/PythonOrigins.h"

#include <QRegularExpression>

namespace twinscope::pytorch {
namespace {

// Some paths are Python, as in getattr(L['self'].stem, '0'), and a slice of a list of modules is a part of its own.
std::string dottedPath(std::string_view path)
{
    if (path.find_first_of("[(") == std::string_view::npos)
        return std::string(path);
    static const QRegularExpression syntax(R"(getattr\(|L\['self'\]|\b_modules\b|slice\([^()]*\))");
    static const QRegularExpression marks(R"([\]\[(),.' ]+)");
    return toQString(path).remove(syntax).split(marks, Qt::SkipEmptyParts).join(u'.').toStdString();
}

} // namespace

// Each entry is key,path,class, or in the first release key:(path,class).
std::vector<ModuleCall> parseModuleStack(std::string_view text)
{
    std::vector<ModuleCall> calls;
    while (!text.empty() && calls.size() < limits::scopeDepth) {
        const std::string_view entry = takeUntil(text, ';');
        std::size_t keyEnd = 0;
        for (int depth = 0; keyEnd < entry.size() && (depth > 0 || (entry[keyEnd] != ',' && entry[keyEnd] != ':'));
             ++keyEnd)
            depth += entry[keyEnd] == '(' ? 1 : entry[keyEnd] == ')' ? -1 : 0;
        const std::size_t pathEnd = entry.rfind(',');
        // Reads of the inputs' sizes are filed under a module that does not exist.
        if (pathEnd == std::string_view::npos || pathEnd <= keyEnd || entry.starts_with("_empty_nn_module_stack"))
            continue;
        std::string path = dottedPath(entry.substr(keyEnd + 1, pathEnd - keyEnd - 1));
        if (!path.empty() && (calls.empty() || calls.back().path != path))
            calls.push_back({std::string(entry.substr(0, keyEnd)), std::move(path)});
    }
    return calls;
}

ModuleScopes::ModuleScopes(BodyBuilder& body, Arena& arena, std::vector<ModuleCall> outerCalls)
    : m_body(body)
    , m_arena(arena)
    , m_outerCalls(std::move(outerCalls))
{
    m_levels.add({.path = m_outerCalls.empty() ? std::string() : m_outerCalls.back().path});
}

ScopeId ModuleScopes::scopeOf(const std::vector<ModuleCall>& calls, const OpType* type)
{
    ScopeId scope = ScopeId::Root;
    const auto first = std::ranges::mismatch(calls, m_outerCalls, {}, &ModuleCall::path, &ModuleCall::path).in1;
    for (auto call = first; call != calls.end(); ++call) {
        const auto [entry, isNew] = m_calls.try_emplace({scope, call->key, call->path});
        // Early releases give all calls one key, but a module of one op that comes again has been called again.
        if (isNew || (entry->second != m_lastScope && m_levels[entry->second].soleType == type))
            entry->second = addCall(scope, call->path);
        scope = entry->second;
    }
    Level& level = m_levels[scope];
    level.soleType = std::exchange(level.isEmpty, false) ? type : nullptr;
    return m_lastScope = scope;
}

// One box for two calls would draw a cycle, so later ones are numbered as TorchScript does it.
ScopeId ModuleScopes::addCall(ScopeId parent, const std::string& path)
{
    const std::string name(moduleNameWithin(path, m_levels[parent].path));
    const int earlier = m_callCounts[{parent, name}]++;
    const ScopeId scope =
        m_body.scopes().childScope(parent, m_arena.copy(earlier == 0 ? name : name + '_' + std::to_string(earlier)));
    m_levels[parent].soleType = nullptr;
    m_levels[parent].isEmpty = false;
    if (indexOf(scope) == m_levels.size())
        m_levels.add({.parent = parent, .path = path});
    m_firstCalls.tryEmplace(path, scope);
    return scope;
}

// None stands for no opinion.
ScopeId ModuleScopes::commonAncestor(ScopeId one, ScopeId other) const
{
    while (one != other && one != ScopeId::None) {
        ScopeId& later = one > other ? one : other;
        later = m_levels[later].parent;
    }
    return other;
}

// A module that is never called gets a scope too. A list of modules has none, so a number stays with its list.
ScopeId ModuleScopes::scopeOfKey(std::string_view key)
{
    std::vector<std::string> paths;
    for (std::size_t dot = key.find('.'); dot != std::string_view::npos && paths.size() < limits::scopeDepth;
         dot = key.find('.', dot + 1)) {
        if (key.find_first_of("0123456789", dot) != dot + 1)
            paths.emplace_back(key.substr(0, dot));
    }
    auto path = std::find_if(paths.rbegin(), paths.rend(),
                             [&](const std::string& each) { return m_firstCalls.contains(each); });
    ScopeId scope = path == paths.rend() ? ScopeId::Root : m_firstCalls[*path];
    while (path != paths.rbegin())
        scope = addCall(scope, *--path);
    return scope;
}

void ModuleScopes::placeWeights()
{
    IdVector<OpId, ScopeId> aroundReaders(m_body.ops().size(), ScopeId::None);
    FlatMap<std::string_view, ScopeId> firstReaders; // By key.
    for (const OpId id : m_body.ops()) {
        for (const TensorId input : m_body.op(id).inputs) {
            const OpId source = input == TensorId::None ? OpId::None : m_body.tensor(input).producer;
            if (source != OpId::None && m_body.op(source).holdsValue()) {
                aroundReaders[source] = commonAncestor(aroundReaders[source], m_body.op(id).scope);
                firstReaders.tryEmplace(m_body.op(source).name, m_body.op(id).scope);
            }
        }
    }
    for (const OpId id : m_body.ops()) {
        Op& op = m_body.op(id);
        if (!op.holdsValue() || !op.isSynthetic())
            continue;
        op.scope = aroundReaders[id];
        const std::optional<std::string_view> tied = op.attributeAs<std::string_view>("tied_to");
        if (op.scope == ScopeId::None && tied &&
            !m_firstCalls.contains(std::string(op.name.substr(0, op.name.rfind('.')))))
            op.scope = firstReaders.valueOr(*tied, ScopeId::None);
        if (op.scope == ScopeId::None)
            op.scope = scopeOfKey(op.name);
        op.label = moduleNameWithin(op.name, m_levels[op.scope].path);
    }
}

} // namespace twinscope::pytorch
