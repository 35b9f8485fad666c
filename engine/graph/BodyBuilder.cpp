#include "engine/graph/BodyBuilder.h"

#include "engine/base/SharedPrefix.h"
#include "engine/graph/GraphLimits.h"

namespace twinscope {

BodyBuilder::BodyBuilder(std::string_view name)
    : m_name(name)
    , m_scopes(1)
    , m_scopeDepths(1)
{
}

OpId BodyBuilder::addOp(Op op, std::size_t outputCount)
{
    op.outputs = {m_tensors.size(), outputCount};
    if (op.kind == OpKind::Other)
        op.kind = op.type->row->kind;
    if (op.label.empty())
        op.label = op.name;
    const OpId id = m_ops.add(op);
    m_tensors.resize(m_tensors.size() + outputCount, Tensor{.producer = id});
    return id;
}

void BodyBuilder::reserve(std::size_t opCount)
{
    m_ops.reserve(opCount);
    m_tensors.reserve(opCount + opCount / 4);
}

ScopeId BodyBuilder::childScope(ScopeId parent, std::string_view name)
{
    const std::uint8_t depth = m_scopeDepths[indexOf(parent)];
    if (depth >= limits::scopeDepth)
        return parent;
    const auto [id, isNew] = m_scopeByName.tryEmplace({parent, name}, idAt<ScopeId>(m_scopes.size()));
    if (isNew) {
        m_scopes.add({.name = name, .parent = parent});
        m_scopeDepths.push_back(depth + 1);
    }
    return *id;
}

void BodyBuilder::placeByPath(Op& op, std::string_view path)
{
    const std::size_t shared = sharedPrefixLength(path, m_lastPath);
    while (!m_lastSteps.empty() && (m_lastSteps.back().end > shared || m_lastSteps.back().end == path.size()))
        m_lastSteps.pop_back();
    PathStep at = m_lastSteps.empty() ? PathStep{0, ScopeId::Root} : m_lastSteps.back();
    while (m_lastSteps.size() < limits::scopeDepth) {
        const std::size_t slash = path.find('/', at.end);
        if (slash == std::string_view::npos || slash + 1 == path.size())
            break;
        const std::string_view part = path.substr(at.end, slash - at.end);
        at = {slash + 1, part.empty() ? at.scope : childScope(at.scope, part)};
        m_lastSteps.push_back(at);
    }
    m_lastPath = path;
    op.scope = at.scope;
    op.label = path.substr(at.end);
}

} // namespace twinscope
