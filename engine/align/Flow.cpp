#include "engine/align/Flow.h"

#include "engine/align/OpMeaning.h"
#include "engine/graph/TopologicalOrder.h"

#include <algorithm>
#include <utility>

namespace twinscope {
namespace {

// A saver's tensors are sorted by name, so their positions shift with every variable that comes or goes.
constexpr std::uint32_t saverFixedInputs = 3;

template <typename Add>
void addProducerLinks(const Graph& graph, const std::vector<bool>& unorderedTypes, const Add& add)
{
    const auto addTensor = [&](OpId consumer, TensorId tensor, std::uint32_t slot) {
        const OpId producer = graph.producer(tensor);
        if (producer == OpId::None)
            return;
        const bool portMatters = graph.op(producer).family != OpFamily::Saver;
        add(consumer, Link{producer, slot, portMatters ? static_cast<std::uint32_t>(graph.outputIndex(tensor)) : 0});
    };
    for (const OpId id : graph.ops()) {
        const Op& op = graph.op(id);
        for (std::uint32_t slot = 0; slot < op.inputs.size(); ++slot) {
            const bool isUnordered = unorderedTypes[op.type->index] || slot >= op.declaredInputs().size();
            const bool isSaved = op.family == OpFamily::Saver && slot >= saverFixedInputs;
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
    : m_streams(graph.ops().size(), Stream::Argument)
{
    std::vector<bool> unorderedTypes;
    for (const OpType* type : graph.opTypes())
        unorderedTypes.push_back(hasUnorderedInputs(*type));
    m_producers = {graph.ops().size(), [&](const auto& add) { addProducerLinks(graph, unorderedTypes, add); }};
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
    findStreams(graph);
}

// A loop's back edge can raise an op that is already decided. Streams only rise, so each is revisited a few times.
void Flow::findStreams(const Graph& graph)
{
    std::vector<OpId> raised;
    for (const OpId id : m_order) {
        m_streams[id] = streamOf(graph.op(id), id);
        if (closesLoop(graph.op(id)))
            raised.push_back(id);
    }
    while (!raised.empty()) {
        const OpId source = raised.back();
        raised.pop_back();
        for (const Link& link : consumers(source)) {
            if (link.isControl() || m_streams[link.op] >= m_streams[source])
                continue;
            const Stream stream = streamOf(graph.op(link.op), link.op);
            if (std::exchange(m_streams[link.op], stream) != stream)
                raised.push_back(link.op);
        }
    }
}

bool Flow::isEnd(OpId op, Direction direction) const
{
    return stream(op) == Stream::Data && std::ranges::none_of(links(op, direction), [this](const Link& link) {
               return !link.isControl() && stream(link.op) == Stream::Data;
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

Stream Flow::streamOf(const Op& op, OpId id) const
{
    Stream reached = Stream::Argument;
    bool readsValues = false;
    for (const Link& link : producers(id)) {
        if (!link.isControl()) {
            reached = std::max(reached, m_streams[link.op]);
            readsValues = true;
        }
    }
    switch (op.family) {
    case OpFamily::Constant:
        return op.constant() && isWeight(*op.constant()) ? Stream::Weight : Stream::Argument;
    case OpFamily::Variable:
        return Stream::Weight;
    case OpFamily::Size:
        return Stream::Argument;
    case OpFamily::Input:
        return readsValues && op.isSynthetic() ? reached : Stream::Data;
    case OpFamily::Data:
    case OpFamily::Missing:
        return Stream::Data;
    case OpFamily::Loss: // MXNet's SoftmaxOutput is also the model's prediction.
        return op.type->name.ends_with("Output") ? reached : Stream::Upkeep;
    case OpFamily::Assign:
    case OpFamily::Gradient:
    case OpFamily::Optimizer:
    case OpFamily::Saver:
    case OpFamily::Summary:
        return Stream::Upkeep;
    default: // What only waits for other ops groups updates or initializers.
        return readsValues || producers(id).empty() ? reached : Stream::Upkeep;
    }
}

} // namespace twinscope
