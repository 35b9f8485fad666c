#include "engine/graph/Definitions.h"

namespace twinscope {

Definitions::Definitions(const Graph& graph)
    : m_graph(graph)
    , m_all{BodyId::Top}
    , m_firstCopies(graph.bodies().size(), BodyId::None)
{
    m_firstCopies[BodyId::Top] = BodyId::Top;
    for (const BodyId id : graph.bodies()) {
        if (m_firstCopies[id] != BodyId::None)
            continue;
        if (const Body& body = graph.body(id); body.call == OpId::None)
            add(id, {.name = body.name});
        else
            addBodiesOf(body.call);
    }
}

OpId Definitions::firstCopyOf(OpId op) const
{
    if (m_graph.top().ops.contains(op))
        return op;
    const BodyId body = m_graph.op(op).body;
    return m_graph.body(m_firstCopies[body]).ops[m_graph.body(body).ops.offsetOf(op)];
}

BodyId Definitions::function(std::string_view name, std::string_view domain) const
{
    return m_byPlace.valueOr({.name = name, .domain = domain}, m_byPlace.valueOr({.name = name}, BodyId::None));
}

BodyId Definitions::subgraph(BodyId parent, std::int32_t position, std::string_view attribute,
                             std::size_t ordinal) const
{
    return parent == BodyId::None ? parent : m_byPlace.valueOr({parent, position, attribute, ordinal}, BodyId::None);
}

std::size_t Definitions::PlaceHash::operator()(const Place& place) const
{
    return hashMix(hashMix(hashMix(hashText(place.name), indexOf(place.parent)), place.position), place.ordinal);
}

void Definitions::add(BodyId body, const Place& place)
{
    const auto [first, isNew] = m_byPlace.tryEmplace(place, body);
    // A damaged file may give two functions one name.
    const bool isCopy = !isNew && m_graph.body(*first).ops.size() == m_graph.body(body).ops.size();
    m_firstCopies[body] = isCopy ? *first : body;
    if (!isCopy)
        m_all.push_back(body);
}

void Definitions::addBodiesOf(OpId call)
{
    const Op& op = m_graph.op(call);
    FlatMap<std::string_view, std::size_t> seen;
    for (const BodyId id : m_graph.bodiesOf(call)) {
        const Body& body = m_graph.body(id);
        const bool isFunction = body.attribute.empty() || m_graph.dialect().conventions().attributesNameFunctions;
        add(id, isFunction ? Place{.name = body.name, .domain = op.type->domain}
                           : Place{m_firstCopies[op.body], op.position, body.attribute, seen[body.attribute]++});
    }
}

} // namespace twinscope
