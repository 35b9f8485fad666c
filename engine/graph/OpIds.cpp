#include "engine/graph/OpIds.h"

namespace twinscope {
namespace {

// What stands between a call and the ops of one of its bodies: nothing more than a slash, unless it has several.
std::string stepInto(const Graph& graph, const Body& body)
{
    const Scope& scope = graph.scope(body.scope);
    if (body.call == OpId::None)
        return graph.scopePath(body.scope) + '/';
    return scope.call == body.call ? "/" : '/' + std::string(scope.name) + '/';
}

} // namespace

OpIds::OpIds(const Graph& graph)
    : m_graph(graph)
    , m_repeated(graph.ops().size(), false)
{
    for (const BodyId body : graph.bodies()) {
        if (body == BodyId::Top && graph.distinctNames())
            continue;
        OpsByName firstByName;
        firstByName.reserve(graph.body(body).ops.size());
        for (const OpId id : graph.body(body).ops) {
            const Op& op = graph.op(id);
            if (op.isSynthetic() || op.name.empty())
                continue;
            if (const auto [first, isNew] = firstByName.tryEmplace(op.name, id); !isNew)
                m_repeated[id] = m_repeated[*first] = true;
        }
        if (body == BodyId::Top)
            m_topLevel = std::move(firstByName);
    }
}

OpId OpIds::named(std::string_view name) const
{
    const std::optional<OpsByName>& distinct = m_graph.distinctNames();
    return name.empty() ? OpId::None : (distinct ? *distinct : m_topLevel).valueOr(name, OpId::None);
}

std::string OpIds::operator[](OpId id) const
{
    const Op& op = m_graph.op(id);
    std::string own = op.isSynthetic() ? '@' + std::string(op.name) : std::string(op.name);
    if (!op.isSynthetic() && (op.name.empty() || m_repeated[id]))
        own += '#' + std::to_string(op.position);
    if (op.body == BodyId::Top)
        return own;
    const Body& body = m_graph.body(op.body);
    return (body.call == OpId::None ? std::string() : (*this)[body.call]) + stepInto(m_graph, body) + own;
}

std::string qualifiedName(const Graph& graph, OpId id)
{
    const Op& op = graph.op(id);
    std::string own(op.name.empty() ? op.type->shownName() : op.name);
    if (op.name.empty() && !op.isSynthetic())
        own += '#' + std::to_string(op.position);
    if (op.body == BodyId::Top)
        return own;
    const Body& body = graph.body(op.body);
    return (body.call == OpId::None ? std::string() : qualifiedName(graph, body.call)) + stepInto(graph, body) + own;
}

} // namespace twinscope
