#include "engine/frameworks/onnx/read/OnnxScopes.h"

#include "engine/base/Text.h"
#include "engine/graph/GraphLimits.h"
#include "engine/graph/PythonOrigins.h"

#include <string>

namespace twinscope::onnx {
namespace {

struct SplitName {
    std::string_view directory; // With its last slash. Empty for a name that is no path.
    std::string_view label;
};

// Parts past the limit on scopes stay in the label.
SplitName splitAtLastSlash(std::string_view path)
{
    std::string_view label = path;
    for (std::size_t depth = 0; depth < limits::scopeDepth && label.find('/') != std::string_view::npos;)
        depth += takeUntil(label, '/').empty() ? 0 : 1;
    return label.empty() ? SplitName{{}, path} : SplitName{path.substr(0, path.size() - label.size()), label};
}

// An op that TensorFlow Lite fused from several has all their names, joined by semicolons. The first is the op that
// gives the result, and the last carries the suffix that makes the name unique.
SplitName splitName(std::string_view name)
{
    const SplitName first = splitAtLastSlash(name.substr(0, name.find(';')));
    if (first.directory.empty())
        return {{}, name};
    const SplitName last = splitAtLastSlash(name.substr(name.rfind(';') + 1));
    return last.directory == first.directory && last.label.starts_with(first.label) ? last : first;
}

// The list's first item is the whole model and its last is the traced call, so neither is a scope.
ScopePath modulesIn(std::string_view list)
{
    ScopePath path;
    std::string_view parent;
    for (std::size_t open = list.find('\''); open != std::string_view::npos && path.size() <= limits::scopeDepth;) {
        const std::size_t close = list.find('\'', open + 1);
        if (close == std::string_view::npos)
            break;
        const std::string_view module = list.substr(open + 1, close - open - 1);
        open = list.find('\'', close + 1);
        if (!module.empty() && open != std::string_view::npos)
            path.push_back(moduleNameWithin(module, parent));
        parent = module;
    }
    return path;
}

// "weight" for "layer1.0.conv1.weight" in the scope conv1.
std::string_view weightLabel(std::string_view label, std::string_view scopeName)
{
    const std::size_t dot = label.rfind('.');
    const bool isMember = dot != std::string_view::npos && dot + 1 < label.size() && !scopeName.empty() &&
                          label.substr(0, dot).ends_with(scopeName);
    return isMember ? label.substr(dot + 1) : label;
}

} // namespace

ScopeRecovery::ScopeRecovery(BodyBuilder& body, Arena& arena, ScopePath outerPath)
    : m_body(body)
    , m_arena(arena)
    , m_outerPath(std::move(outerPath))
    , m_levels(1)
{
}

void ScopeRecovery::place(OpId id, const ScopeHints& hints)
{
    Op& op = m_body.op(id);
    const SplitName name = splitName(op.name);
    ScopeId scope = ScopeId::None;
    if (op.isSynthetic()) {
        // A weight belongs with the ops that read it, whatever its name says.
        if (op.kind != OpKind::Constant)
            scope = ScopeId::Root;
        else
            op.label = name.label;
    } else if (!name.directory.empty()) {
        scope = scopeOfDirectory(name.directory);
        op.label = name.label;
    } else if (!hints.moduleList.empty()) {
        // Reads of input sizes are filed under a module that does not exist.
        const bool isReal = hints.moduleList.find("_empty_nn_module_stack") == std::string_view::npos;
        scope = isReal ? scopeOfModules(hints.moduleList, op.type) : ScopeId::Root;
    } else if (const SplitName output = splitName(hints.firstOutput); !output.directory.empty()) {
        scope = scopeOfDirectory(output.directory);
    }
    m_isPlaced.add(scope != ScopeId::None);
    op.scope = scope == ScopeId::None ? ScopeId::Root : scope;
}

ScopeId ScopeRecovery::scopeOfDirectory(std::string_view directory)
{
    if (const ScopeId* known = m_directories.find(directory))
        return *known;
    ScopePath path;
    for (std::string_view rest = directory; !rest.empty();) {
        if (const std::string_view part = takeUntil(rest, '/'); !part.empty())
            path.push_back(part);
    }
    return m_directories[directory] = scopeOfPath(path);
}

// A module of one op, such as a block's ReLU, is often called again further on. One box for both calls would draw a
// cycle, so each later call gets its own, numbered as TorchScript does it.
ScopeId ScopeRecovery::scopeOfModules(std::string_view moduleList, const OpType* type)
{
    const ScopeId scope = scopeOfPath(modulesIn(moduleList));
    const bool isReentered = commonAncestor(std::exchange(m_lastModule, scope), scope) != scope;
    Level& level = m_levels[scope];
    if (isReentered && level.soleType == type) {
        const std::string name = std::string(level.name) + '_' + std::to_string(++level.repeats);
        return child(level.parent, name);
    }
    level.soleType = ++level.opCount == 1 ? type : nullptr;
    return scope;
}

ScopeId ScopeRecovery::scopeOfPath(const ScopePath& path)
{
    ScopeId scope = ScopeId::Root;
    for (auto part = std::ranges::mismatch(path, m_outerPath).in1; part != path.end(); ++part)
        scope = child(scope, *part);
    return scope;
}

ScopeId ScopeRecovery::child(ScopeId parent, std::string_view name)
{
    const std::string_view* known = m_names.find(name);
    const std::string_view stored = known ? *known : m_arena.copy(name);
    if (!known)
        m_names[stored] = stored;
    const ScopeId scope = m_body.scopes().childScope(parent, stored);
    if (indexOf(scope) == m_levels.size())
        m_levels.add({.name = stored, .parent = parent});
    return scope;
}

// None stands for no opinion.
ScopeId ScopeRecovery::commonAncestor(ScopeId one, ScopeId other) const
{
    if (one == ScopeId::None || other == ScopeId::None)
        return one == ScopeId::None ? other : one;
    while (one != other) {
        ScopeId& later = one > other ? one : other;
        later = m_levels[later].parent;
    }
    return one;
}

// For each op, the scope of the nearest placed op up its main input. Constants and side inputs, such as a table of
// positions, are shared too widely to have a say.
IdVector<OpId, ScopeId> ScopeRecovery::scopesUpstream() const
{
    IdVector<OpId, ScopeId> scopes(m_isPlaced.size(), ScopeId::None);
    for (const OpId id : m_body.ops()) {
        const Op& op = m_body.op(id);
        if (m_isPlaced[id]) {
            scopes[id] = op.kind == OpKind::Constant ? ScopeId::None : op.scope;
            continue;
        }
        for (const TensorId input : op.inputs) {
            if (input != TensorId::None && scopes[id] == ScopeId::None)
                scopes[id] = scopes[m_body.tensor(input).producer];
        }
    }
    return scopes;
}

// An op that the exporter's optimizer made has no list of modules, but a weight that it alone reads keeps its own name.
void ScopeRecovery::placeByWeights()
{
    IdVector<ScopeId, std::string> modules(m_levels.size());
    FlatMap<std::string, ScopeId> byModule;
    for (const ScopeId scope : IdRange<ScopeId>(1, m_levels.size() - 1)) {
        const Level& level = m_levels[scope];
        const std::string_view outer = m_levels[level.parent].name;
        const bool repeatsOuter = !outer.empty() && level.name.starts_with(std::string(outer) + '.'); // layer1/layer1.0
        modules[scope] = modules[level.parent] +
                         (repeatsOuter ? std::string(level.name.substr(outer.size())) : '.' + std::string(level.name));
        byModule.tryEmplace(modules[scope], scope);
    }
    IdVector<OpId, int> readerCounts(m_isPlaced.size(), 0);
    for (const OpId id : m_body.ops()) {
        for (const TensorId input : m_body.op(id).inputs) {
            if (input != TensorId::None)
                ++readerCounts[m_body.tensor(input).producer];
        }
    }
    for (const OpId id : m_body.ops()) {
        Op& op = m_body.op(id);
        if (m_isPlaced[id] || op.inputs.size() < 2 || op.inputs[1] == TensorId::None || !isLearned(op.operand(1).role))
            continue;
        const OpId weight = m_body.tensor(op.inputs[1]).producer;
        const std::string_view name = m_body.op(weight).name;
        if (!m_body.op(weight).isSynthetic() || readerCounts[weight] > 1 || !name.ends_with(".weight"))
            continue;
        const std::string module = '.' + std::string(name.substr(0, name.rfind('.')));
        std::size_t known = module.size();
        while (known > 0 && !byModule.contains(module.substr(0, known)))
            known = module.rfind('.', known - 1);
        const ScopeId outer = byModule.valueOr(module.substr(0, known), ScopeId::Root);
        const bool isNumbered = known > 0 && module.find_first_not_of("0123456789", known + 1) == std::string::npos;
        op.scope = known == module.size()
                       ? outer
                       : child(outer, isNumbered ? std::string(m_levels[outer].name) + module.substr(known)
                                                 : module.substr(known + 1));
        m_isPlaced[id] = true;
    }
}

void ScopeRecovery::placeTheRest()
{
    if (m_levels.size() == 1)
        return;
    if (m_lastModule != ScopeId::None)
        placeByWeights();
    IdVector<OpId, ScopeId> scopes = scopesUpstream();
    const auto offer = [&](TensorId tensor, ScopeId reader) {
        if (tensor != TensorId::None) {
            ScopeId& scope = scopes[m_body.tensor(tensor).producer];
            scope = commonAncestor(scope, reader);
        }
    };
    for (const TensorId result : m_body.results)
        offer(result, ScopeId::Root);
    // Files list producers first, so an op has heard from all its readers when its turn comes.
    for (std::size_t at = m_isPlaced.size(); at-- > 0;) {
        const auto id = idAt<OpId>(at);
        Op& op = m_body.op(id);
        if (!m_isPlaced[id] && scopes[id] != ScopeId::None) {
            op.scope = scopes[id];
            if (op.isSynthetic())
                op.label = weightLabel(op.label, m_levels[op.scope].name);
        }
        for (const TensorId input : op.inputs)
            offer(input, op.scope);
    }
}

ScopePath ScopeRecovery::fullPath(ScopeId scope) const
{
    ScopePath path;
    for (; scope != ScopeId::Root; scope = m_levels[scope].parent)
        path.insert(path.begin(), m_levels[scope].name);
    path.insert(path.begin(), m_outerPath.begin(), m_outerPath.end());
    return path;
}

} // namespace twinscope::onnx
