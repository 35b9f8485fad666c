#include "engine/graph/GraphBuilder.h"

#include "engine/base/Parallel.h"
#include "engine/graph/BodyExpander.h"
#include "engine/graph/TopologicalOrder.h"

namespace twinscope {

GraphBuilder::GraphBuilder(const Dialect& dialect)
    : m_graph(std::make_shared<Graph>())
    , m_bodies(1)
{
    m_graph->m_dialect = &dialect;
}

OpType* GraphBuilder::opType(std::string_view name, std::string_view domain, int opset)
{
    if (const auto known = m_opTypes.find({name, domain, opset}); known != m_opTypes.end())
        return known->second;
    OpType* type = arena().make(OpType{.name = arena().copy(name),
                                       .domain = arena().copy(domain),
                                       .opset = opset,
                                       .index = static_cast<std::uint32_t>(m_opTypes.size()),
                                       .row = &m_graph->dialect().opTable().rowOf(name)});
    m_opTypes[{type->name, type->domain, opset}] = type;
    m_graph->m_opTypes.push_back(type);
    return type;
}

GraphPtr GraphBuilder::finish() &&
{
    BodyExpander(*m_graph).expand(m_bodies);
    m_bodies.clear();
    m_graph->m_producers.reserve(m_graph->m_tensors.size());
    for (const Tensor& tensor : m_graph->m_tensors)
        m_graph->m_producers.push_back(tensor.producer);
    inParallel([this] { sortBodies(); },
               [this] {
                   indexKinds();
                   indexEdges();
               });
    return std::move(m_graph);
}

void GraphBuilder::indexKinds()
{
    m_graph->m_kinds.reserve(m_graph->m_ops.size());
    for (const Op& op : m_graph->m_ops) {
        m_graph->m_kinds.push_back(op.kind);
        m_graph->m_fileOpCount += op.body == BodyId::Top && !op.isSynthetic() ? 1 : 0;
    }
}

void GraphBuilder::indexEdges()
{
    Graph& graph = *m_graph;
    graph.m_uses = {graph.m_tensors.size(), [&](const auto& add) {
                        for (const OpId id : graph.ops()) {
                            const std::span<const TensorId> inputs = graph.op(id).inputs;
                            for (std::uint32_t input = 0; input < inputs.size(); ++input) {
                                if (inputs[input] != TensorId::None)
                                    add(inputs[input], Use{id, input});
                            }
                        }
                    }};
    graph.m_controlDependents = {graph.m_ops.size(), [&](const auto& add) {
                                     for (const OpId id : graph.ops()) {
                                         for (const OpId before : graph.op(id).controlInputs)
                                             add(before, id);
                                     }
                                 }};
    graph.m_bodiesOfCall = {graph.m_ops.size(), [&](const auto& add) {
                                for (const BodyId id : graph.bodies()) {
                                    if (graph.body(id).call != OpId::None)
                                        add(graph.body(id).call, id);
                                }
                            }};
}

void GraphBuilder::sortBodies()
{
    for (Body& body : m_graph->m_bodies) {
        const TopologicalOrder sorted = topologicalOrder(*m_graph, body.ops);
        body.order = arena().copyList(sorted.ops);
        for (const OpId id : sorted.onCycles)
            m_graph->m_oddities.push_back({.kind = Oddity::Kind::Cycle, .op = id});
    }
}

} // namespace twinscope
