// Dense, recurrent and normalizing layers, whose weights take their shapes from the data, and losses.
#include "engine/frameworks/mxnet/rules/MxNetRules.h"
#include "engine/shapes/rules/Elementwise.h"

namespace twinscope::mxnet {
namespace {

Shape fullyConnected(RuleContext& op)
{
    const Shape data = op.shape(0);
    const bool flattens = op.flag("flatten", true);
    const Dim units = op.requiredInt("num_hidden");
    demand(op, 1, {units, flattens ? data.from(1).elementCount() : data[-1]});
    if (!op.flag("no_bias")) // A sparse bias is a column.
        demand(op, 2, op.hasInput(2) && op.shape(2).hasRank(2) ? Shape{units, 1} : Shape{units});
    return flattens ? Shape{data[0], units} : data.with(-1, units);
}

Shape embedding(RuleContext& op)
{
    const Dim width = op.requiredInt("output_dim");
    demand(op, 1, {op.requiredInt("input_dim"), width});
    return op.shape(0).withInserted(-1, width);
}

// Gluon flattens and joins a recurrent layer's weights. Only those that read the layer's input have an open size.
void giveInputSizeToJoinedWeights(RuleContext& op, Dim inputSize)
{
    const Graph& graph = op.graph();
    if (!op.hasInput(1) || !graph.op(graph.producer(op.node().inputs[1])).type->name.ends_with("rnn_param_concat"))
        return;
    for (const TensorId part : graph.op(graph.producer(op.node().inputs[1])).inputs) {
        const std::span<const TensorId> sources =
            op.factsOf(part) ? graph.op(graph.producer(part)).inputs : std::span<const TensorId>();
        const Facts* weight = sources.size() == 1 ? op.factsOf(sources[0]) : nullptr;
        if (weight && weight->shape.hasRank(2) && op.isOpaque(weight->shape[1]))
            op.giveShape(sources[0], {Dim(), inputSize});
    }
}

void recurrence(RuleContext& op)
{
    const std::string_view mode = op.textAttr("mode");
    const Dim gates = mode == "lstm" ? 4 : mode == "gru" ? 3 : 1;
    const Dim directions = op.flag("bidirectional") ? 2 : 1;
    const Dim layers = op.requiredInt("num_layers");
    const std::int64_t cellSize = op.requiredInt("state_size");
    const Dim stateSize = op.intAttr("projection_size", cellSize);
    const Shape data = demandRank(op, 0, 3);

    const Dim layerInputs = data[2] + (layers - 1) * directions * stateSize;
    const Dim gateWeights = gates * cellSize * (layerInputs + layers * (stateSize + 2)); // With two biases.
    const Dim projections = op.hasAttr("projection_size") ? layers * cellSize * stateSize : 0;
    giveInputSizeToJoinedWeights(op, data[2]);
    demand(op, 1, {directions * (gateWeights + projections)});
    op.setOutput(0, data.with(2, directions * stateSize));
    op.setOutput(1, demand(op, 2, {layers * directions, data[1], stateSize}));
    if (mode == "lstm")
        op.setOutput(2, demand(op, 3, {layers * directions, data[1], cellSize}));
}

// Gives one size for each element of an axis to the inputs that follow the data, and returns the data.
Shape scaleAlong(RuleContext& op, std::int64_t axis, std::size_t weightCount)
{
    Shape data = op.shape(0);
    op.resolveAxis(axis, data);
    for (std::size_t input = 1; input <= weightCount; ++input)
        demand(op, input, {data[axis]});
    return data;
}

void batchNorm(RuleContext& op)
{
    const std::int64_t axis = op.intAttr("axis", 1);
    const Shape data = scaleAlong(op, axis, 4);
    op.setOutputs({data, {data[axis]}, {data[axis]}});
}

void layerNorm(RuleContext& op)
{
    const std::int64_t axis = op.intAttr("axis", -1);
    const Shape data = scaleAlong(op, axis, 2);
    op.setOutputs({data, data.with(axis, 1), data.with(axis, 1)});
}

void groupNorm(RuleContext& op)
{
    constexpr int scalesEachChannel = 20000; // Before this version it scales each group.
    const Shape data = op.shape(0);
    const Dim groups = op.intAttr("num_groups", 1);
    for (const std::size_t input : {1, 2})
        suggest(op, input, {op.graph().version() >= scalesEachChannel ? data[1] : groups});
    op.setOutputs({data, {data[0], groups}, {data[0], groups}});
}

void leakyRelu(RuleContext& op)
{
    if (op.shape(0).rank() > 1)
        suggest(op, 1, {op.shape(0)[1]});
    op.setAllOutputs(op.shape(0));
}

Shape softmaxOutput(RuleContext& op)
{
    Shape data = op.shape(0);
    if (data.hasRank(2) && op.hasInput(1) && op.shape(1).hasRank(1))
        demand(op, 1, {data[0]});
    else if (data.hasRank())
        suggest(op, 1,
                op.flag("multi_output") ? Shape{data[0], data.from(2).elementCount()}
                                        : atLeastVector(data.before(-1)).shape);
    return data;
}

// A layer's data and weights have one element type, and often only the weights state it.
constexpr RuleRow layerRows[] = {
    {"FullyConnected _npx_fully_connected", fullyConnected, "$0|$1"},
    {"Embedding _contrib_SparseEmbedding _npx_embedding", embedding, "$1|dtype"},
    {"RNN _npx_rnn", recurrence, "$0|$1"},
    {"_contrib_quantized_fully_connected", withRange<fullyConnected>, "int32 float32"},
    {"_contrib_quantized_embedding", withRange<embedding>, "int8 float32"},
    {"_contrib_quantized_act", withRange<sameShapeRule>, "$0 float32"},
    {"_contrib_quantized_batch_norm", withRange<sameShapeRule>, "int8 float32"},

    {"BatchNorm BatchNorm_v1 CuDNNBatchNorm _contrib_SyncBatchNorm _contrib_BatchNormWithReLU _npx_batch_norm",
     batchNorm, "$0 $1"},
    {"LayerNorm _npx_layer_norm", layerNorm},
    {"GroupNorm _npx_group_norm", groupNorm},
    {"InstanceNorm _npx_instance_norm", [](RuleContext& op) { return scaleAlong(op, 1, 2); }},
    {"IdentityAttachKLSparseReg", [](RuleContext& op) { return scaleAlong(op, 1, 1); }},
    {"LeakyReLU _npx_leaky_relu", leakyRelu},

    {"SoftmaxOutput Softmax SVMOutput", softmaxOutput},
    {"LinearRegressionOutput LogisticRegressionOutput MAERegressionOutput",
     [](RuleContext& op) {
         const Shape data = op.shape(0);
         suggest(op, 1, data.hasRank(2) && data[1] == 1 ? Shape{data[0]} : data);
         return data;
     }},
    {"softmax_cross_entropy",
     [](RuleContext& op) {
         demand(op, 1, {demandRank(op, 0, 2)[0]});
         return Shape{1};
     }},
    {"CTCLoss ctc_loss _contrib_CTCLoss _contrib_ctc_loss",
     [](RuleContext& op) {
         const Shape data = demandRank(op, 0, 3);
         op.setOutputs({{demand(op, 1, {data[1], Dim()})[0]}, data});
     }},
};

} // namespace

std::span<const RuleRow> layerRules()
{
    return layerRows;
}

} // namespace twinscope::mxnet
