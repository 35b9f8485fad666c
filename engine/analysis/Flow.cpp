#include "engine/analysis/Flow.h"

#include "engine/analysis/Weights.h"

#include <algorithm>
#include <utility>

namespace twinscope {
namespace {

template <typename Add>
void addProducerLinks(const Graph& graph, const Add& add)
{
    const auto addTensor = [&](OpId consumer, TensorId tensor, std::uint32_t slot) {
        const OpId producer = graph.producer(tensor);
        if (producer == OpId::None)
            return;
        // Tensors lie in the order of their ops, so a first output is known without a look at its op.
        const bool isFirst = indexOf(tensor) == 0 || graph.producer(idAt<TensorId>(indexOf(tensor) - 1)) != producer;
        const bool portMatters = !isFirst && graph.op(producer).category() != OpCategory::Saver;
        add(consumer, Link{producer, slot, portMatters ? static_cast<std::uint32_t>(graph.outputIndex(tensor)) : 0});
    };
    for (const OpId id : graph.ops()) {
        const Op& op = graph.op(id);
        for (std::uint32_t slot = 0; slot < op.inputs.size(); ++slot) {
            const bool isUnordered =
                op.flags().isCommutative || op.kind == OpKind::Call || slot >= op.declaredInputs().size();
            const bool isSaved = op.operand(slot).role == OperandRole::Saved;
            addTensor(id, op.inputs[slot], isSaved ? Link::saverSlot : isUnordered ? Link::anySlot : slot);
        }
        for (const OpId before : op.controlInputs)
            add(id, Link{before, Link::controlSlot, 0});
    }
    for (const BodyId id : graph.bodies()) {
        const Body& body = graph.body(id);
        if (body.call == OpId::None)
            continue;
        for (std::size_t at = 0; at < body.parameters.size(); ++at) {
            if (body.parameters[at] != TensorId::None)
                addTensor(graph.producer(body.parameters[at]), body.arguments[at], 0);
        }
        for (const TensorId result : body.results)
            addTensor(body.call, result, Link::anySlot);
    }
}

} // namespace

Flow::Flow(const Graph& graph)
    : m_contents(graph.ops().size(), Content::Argument)
{
    m_producers = {graph.ops().size(), [&](const auto& add) { addProducerLinks(graph, add); }};
    m_consumers = {graph.ops().size(), [&](const auto& add) {
                       for (const OpId id : graph.ops()) {
                           for (const Link& link : m_producers[id])
                               add(link.op, Link{id, link.slot, link.port});
                       }
                   }};

    m_order.reserve(graph.ops().size());
    for (const BodyId body : graph.bodies()) {
        if (graph.body(body).call == OpId::None)
            appendInOrder(graph, body);
    }
    findContents(graph);
}

// A loop's back edge can raise an op that is already decided. Contents only rise, so each is revisited a few times.
void Flow::findContents(const Graph& graph)
{
    std::vector<OpId> raised;
    for (const OpId id : m_order) {
        m_contents[id] = contentOf(graph, id);
        if (graph.kind(id) == OpKind::NextIteration)
            raised.push_back(id);
    }
    while (!raised.empty()) {
        const OpId source = raised.back();
        raised.pop_back();
        for (const Link& link : consumers(source)) {
            if (link.isControl() || m_contents[link.op] >= m_contents[source])
                continue;
            const Content content = contentOf(graph, link.op);
            if (std::exchange(m_contents[link.op], content) != content)
                raised.push_back(link.op);
        }
    }
}

bool Flow::isEnd(OpId op, Direction direction) const
{
    return content(op) == Content::Data && std::ranges::none_of(links(op, direction), [this](const Link& link) {
               return !link.isControl() && content(link.op) == Content::Data;
           });
}

// The graph's builder limits how deeply calls nest.
void Flow::appendInOrder(const Graph& graph, BodyId body)
{
    for (const OpId id : graph.body(body).order) {
        for (const BodyId inner : graph.bodiesOf(id))
            appendInOrder(graph, inner);
        m_order.push_back(id);
    }
}

Content Flow::contentOf(const Graph& graph, OpId id) const
{
    const OpKind kind = graph.kind(id);
    Content reached = Content::Argument;
    bool readsValues = false;
    for (const Link& link : producers(id)) {
        if (!link.isControl()) {
            reached = std::max(reached, m_contents[link.op]);
            readsValues = true;
        }
    }
    switch (categoryOf(kind)) {
    case OpCategory::Constant:
    case OpCategory::Variable:
        return isWeight(graph, id) ? Content::Weight : Content::Argument;
    case OpCategory::Size:
        return Content::Argument;
    case OpCategory::Input:
        return readsValues && graph.op(id).isSynthetic() ? reached : Content::Data;
    case OpCategory::Data:
    case OpCategory::Missing:
        return Content::Data;
    case OpCategory::Loss:
        return kind == OpKind::PredictionWithLoss ? reached : Content::Training;
    case OpCategory::Assign:
    case OpCategory::Gradient:
    case OpCategory::Optimizer:
    case OpCategory::Saver:
    case OpCategory::Summary:
        return Content::Training;
    default: // What only waits for other ops groups updates or initializers.
        return readsValues || producers(id).empty() ? reached : Content::Training;
    }
}

} // namespace twinscope
