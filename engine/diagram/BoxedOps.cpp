#include "engine/diagram/BoxedOps.h"

#include "engine/analysis/PassThrough.h"

#include <algorithm>

namespace twinscope {
namespace {

bool isParameter(const Op& op)
{
    return op.kind == OpKind::Input && op.body != BodyId::Top && op.inputs.empty() && !op.outputs.empty();
}

// The op that this one would stand for if it were Through.
OpId upstreamOf(const Graph& graph, OpId id)
{
    const IdRange<TensorId> outputs = graph.op(id).outputs;
    return outputs.size() == 1 ? graph.producer(copiedFrom(graph, outputs[0])) : OpId::None;
}

// A loop's parameter starts as its argument but does not stay so. A variable's handle does.
bool mayChange(const Graph& graph, const Op& reader, const Op& source)
{
    const BodyRole role = graph.body(reader.body).role;
    return isParameter(reader) && source.kind != OpKind::Variable && role != BodyRole::Call && role != BodyRole::Branch;
}

// What an edge from this tensor would start at if its op had no box.
TensorId standsFor(const Graph& graph, TensorId tensor)
{
    const OpId id = graph.producer(tensor);
    const Op& op = graph.op(id);
    const std::span<const BodyId> bodies = graph.bodiesOf(id);
    if (bodies.size() == 1 && graph.body(bodies.front()).role == BodyRole::Call) {
        const Body& body = graph.body(bodies.front());
        const std::size_t at = op.outputs.offsetOf(tensor);
        return at < body.results.size() && body.resultOutputs[at] == tensor ? body.results[at] : TensorId::None;
    }
    return op.flags().nearlyPasses && !op.inputs.empty() ? op.inputs.front() : copiedFrom(graph, tensor);
}

// A value that is only a row has no box that an edge could start from.
bool copiesABox(const Graph& graph, const IdVector<OpId, Appearance>& appearances, TensorId copy)
{
    return appearances[graph.producer(shownTensor(graph, appearances, standsFor(graph, copy)))] == Appearance::Box;
}

} // namespace

std::span<const TensorId> operandsOf(const Graph& graph, OpId id, std::vector<TensorId>& scratch)
{
    const Op& op = graph.op(id);
    if (isParameter(op))
        return graph.argumentOf(op.outputs[0]);
    if (graph.bodiesOf(id).empty())
        return op.inputs;
    std::vector<TensorId> arguments;
    scratch.clear();
    for (const BodyId body : graph.bodiesOf(id)) {
        arguments.insert(arguments.end(), graph.body(body).arguments.begin(), graph.body(body).arguments.end());
        scratch.insert(scratch.end(), graph.body(body).results.begin(), graph.body(body).results.end());
    }
    std::ranges::sort(arguments);
    std::ranges::copy_if(op.inputs, std::back_inserter(scratch),
                         [&](TensorId input) { return !std::ranges::binary_search(arguments, input); });
    return scratch;
}

IdVector<OpId, Appearance> findAppearances(const Graph& graph, const Purposes& sections)
{
    IdVector<OpId, Appearance> appearances(graph.ops().size(), Appearance::Box);
    IdVector<OpId, OpId> values(graph.ops().size(), OpId::None); // The constant or variable that an op yields.
    IdVector<OpId, bool> needsBox(graph.ops().size(), false);
    for (const TensorId result : graph.top().results) {
        if (result != TensorId::None)
            needsBox[graph.producer(result)] = true;
    }
    for (const BodyId body : graph.bodies()) {
        graph.forEach(graph.body(body).order, [&](OpId id) {
            const OpId upstream = upstreamOf(graph, id);
            const OpId value = upstream == OpId::None ? OpId::None : values[upstream];
            if (graph.op(id).holdsValue() && graph.op(id).inputs.empty()) {
                values[id] = id;
            } else if (value != OpId::None && !needsBox[id] && !mayChange(graph, graph.op(id), graph.op(value))) {
                values[id] = value;
                appearances[id] = Appearance::Through;
            }
        });
    }

    // A value is a row where a box of its own section can hold it. State that the model itself updates keeps a box.
    std::vector<TensorId> scratch;
    for (const OpId id : graph.ops()) {
        if (appearances[id] == Appearance::Through)
            continue;
        const std::span<const TensorId> operands = operandsOf(graph, id, scratch);
        for (std::size_t at = 0; at < operands.size(); ++at) {
            const OpId value = operands[at] == TensorId::None ? OpId::None : values[graph.producer(operands[at])];
            if (value == OpId::None)
                continue;
            if (at == 0 && graph.op(id).category() == OpCategory::Assign && sections[id] == Purpose::Model)
                needsBox[value] = true;
            if (sections[id] == Purpose::Model || sections[value] != Purpose::Model)
                appearances[value] = Appearance::Row;
        }
    }
    for (const OpId id : graph.ops())
        appearances[id] = needsBox[id] ? Appearance::Box : appearances[id];
    return appearances;
}

void hideCopies(const Analysis& analysis, const Layers& layers, const Purposes& sections,
                const IdVector<OpId, bool>& pinned, IdVector<OpId, Appearance>& appearances)
{
    const Graph& graph = analysis.graph();
    IdVector<OpId, bool> isPlaced(graph.ops().size(), false); // A copy of a later op closes a cycle, and keeps its box.
    for (const OpId id : analysis.flow().order()) {
        if (appearances[id] != Appearance::Box || sections[id] != Purpose::Model || pinned[id]) {
            isPlaced[id] = true;
            continue;
        }
        const Op& op = graph.op(id);
        const auto isDrawnUpstream = [&](TensorId output) {
            const OpId source = graph.producer(standsFor(graph, output));
            return source != OpId::None && isPlaced[source] && sections[source] == sections[id] &&
                   !mayChange(graph, op, graph.op(source));
        };
        const LayerId layer = layers.layerOf(id);
        const bool isCopy =
            op.flags().nearlyPasses ? layer != LayerId::None && layers[layer].kind == LayerKind::QuantizePair : true;
        if (isCopy && !op.outputs.empty() && std::ranges::all_of(op.outputs, isDrawnUpstream) &&
            copiesABox(graph, appearances, op.outputs[0]))
            appearances[id] = Appearance::Through;
        isPlaced[id] = true;
    }
    for (const OpId id : graph.ops()) {
        const Op& op = graph.op(id);
        const std::span<const OpId> waiting = graph.controlDependents(id);
        const auto isHidden = [&](OpId other) {
            return appearances[other] == Appearance::Through && !graph.op(other).outputs.empty();
        };
        if (!waiting.empty() && op.inputs.empty() && op.outputs.empty() && !pinned[id] &&
            std::ranges::all_of(waiting, isHidden))
            appearances[id] = Appearance::Through;
    }
}

TensorId shownTensor(const Graph& graph, const IdVector<OpId, Appearance>& appearances, TensorId tensor)
{
    while (appearances[graph.producer(tensor)] == Appearance::Through)
        tensor = standsFor(graph, tensor);
    return tensor;
}

IdVector<OpId, OpId> findOrigins(const Graph& graph, const Flow& flow, const IdVector<OpId, Appearance>& appearances)
{
    IdVector<OpId, OpId> origins(graph.ops().size());
    for (const OpId id : flow.order()) {
        const bool isCopy = appearances[id] == Appearance::Through && !graph.op(id).outputs.empty();
        origins[id] = isCopy ? origins[graph.producer(standsFor(graph, graph.op(id).outputs[0]))] : id;
    }
    for (const OpId id : graph.ops()) {
        if (appearances[id] == Appearance::Through && graph.op(id).outputs.empty())
            origins[id] = origins[graph.controlDependents(id).front()];
    }
    return origins;
}

} // namespace twinscope
