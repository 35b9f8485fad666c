#include "engine/shapes/Shapes.h"

#include "engine/graph/OpIds.h"
#include "engine/shapes/Inference.h"

namespace twinscope {

const Facts& Shapes::variableBehind(TensorId id) const
{
    const Facts& handle = facts(id);
    const bool isVariable =
        handle.type == DataType::Resource && handle.holding == Holding::Each && handle.items.size() == 1;
    return isVariable ? handle.items.front() : handle;
}

std::uint64_t Shapes::hash(TensorId id) const
{
    std::uint64_t mixed = shape(id).hasRank() ? 1 : 0;
    for (const Dim dim : shape(id))
        mixed = hashMix(mixed, static_cast<std::uint64_t>(dim.toInteger().value_or(-1)));
    return mixed;
}

ShapesPtr inferShapes(GraphPtr graph, const InferenceOptions& options)
{
    return Inference(std::move(graph), options).run();
}

std::string qualifiedName(const Graph& graph, TensorId id)
{
    const OpId producer = graph.producer(id);
    const Op& op = graph.op(producer);
    const bool hasOwnName = !graph.tensor(id).name.empty();
    if (hasOwnName && op.body == BodyId::Top)
        return graph.tensorName(id);
    const std::string opName = qualifiedName(graph, producer);
    if (!hasOwnName)
        return opName + ':' + std::to_string(graph.outputIndex(id));
    const std::size_t pathSize = op.name.empty() ? opName.rfind('/') + 1 : opName.size() - op.name.size();
    return opName.substr(0, pathSize) + graph.tensorName(id);
}

Phrase tensorLink(const Graph& graph, TensorId id, Side side)
{
    return {std::string_view(qualifiedName(graph, id)), SpanStyle::Name, {{side, graph.producer(id)}}};
}

} // namespace twinscope
