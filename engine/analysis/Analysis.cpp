#include "engine/analysis/Analysis.h"

#include "engine/analysis/Outputs.h"

namespace twinscope {
namespace {

// A saver's file name is a placeholder too, but one with a default. A traced function is handed its variables.
bool isFed(const Shapes& shapes, const Op& op, TensorId tensor)
{
    const DataType type = shapes.type(tensor);
    return type != DataType::Resource && (op.inputs.empty() || type != DataType::String);
}

std::vector<TensorId> graphInputs(const Shapes& shapes, const Purposes& purposes)
{
    const Graph& graph = shapes.graph();
    FlatMap<TensorId, bool> offered;
    for (const SignatureEntry& entry : graph.signatures()) {
        if (!entry.isOutput)
            offered[entry.tensor] = true;
    }
    std::vector<TensorId> inputs;
    for (const OpId id : graph.top().ops) {
        if (offered.empty() && (graph.kind(id) != OpKind::Input || isMachinery(purposes[id])))
            continue;
        for (const TensorId tensor : graph.op(id).outputs) {
            if (offered.empty() ? isFed(shapes, graph.op(id), tensor) : offered.contains(tensor))
                inputs.push_back(tensor);
        }
    }
    return inputs;
}

IdVector<OpId, bool> producersOf(const Graph& graph, std::span<const TensorId> tensors)
{
    IdVector<OpId, bool> isProducer(graph.ops().size(), false);
    for (const TensorId tensor : tensors)
        isProducer[graph.producer(tensor)] = true;
    return isProducer;
}

} // namespace

FlowAndPurposes::FlowAndPurposes(const Graph& graph)
    : flow(graph)
    , purposes(findPurposes(graph, flow))
{
}

Analysis::Analysis(ShapesPtr shapes, std::shared_ptr<const FlowAndPurposes> known)
    : m_shapes(std::move(shapes))
    , m_wiring(known ? std::move(known) : std::make_shared<const FlowAndPurposes>(graph()))
    , m_inputs(graphInputs(*m_shapes, purposes()))
    , m_outputs(findOutputs(*m_shapes, flow(), purposes()))
    , m_isInput(producersOf(graph(), m_inputs))
    , m_isOutput(producersOf(graph(), m_outputs))
{
}

} // namespace twinscope
