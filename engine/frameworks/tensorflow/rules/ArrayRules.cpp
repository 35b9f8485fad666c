// TensorFlow's ops that make tensors, read their sizes, and arrange their elements anew.
#include "engine/frameworks/tensorflow/rules/TensorFlowRules.h"
#include "engine/shapes/rules/FromOperands.h"
#include "engine/shapes/rules/Joining.h"
#include "engine/shapes/rules/Layout.h"
#include "engine/shapes/rules/Sizes.h"

namespace twinscope::tensorflow::rules {
namespace {

constexpr int firstVersionWithScalarPlaceholders = 22;

Facts placeholder(RuleContext& op)
{
    const Facts facts = declared(op);
    const bool meansUnknown = facts.shape.hasRank(0) && op.graph().version() < firstVersionWithScalarPlaceholders;
    return meansUnknown ? facts.reshaped(Shape::unknown()) : facts;
}

Facts constantRule(RuleContext& op)
{
    const Constant* value = op.constantAttr("value");
    return value ? Facts::of(*value) : op.fail("it needs the attribute value, a tensor");
}

void identityOfEach(RuleContext& op)
{
    for (std::size_t at = 0; at < op.outputCount(); ++at)
        op.setOutput(at, op.input(at));
}

Facts ensureShape(RuleContext& op)
{
    Facts facts = op.input(0);
    facts.shape = op.unify(facts.shape, op.shapeAttr("shape"));
    return facts;
}

void shapeOfEach(RuleContext& op)
{
    for (std::size_t at = 0; at < op.outputCount(); ++at)
        op.setOutput(at, sizesOf(op.shape(at), indexType(op, "out_type")));
}

template <int Value>
Facts filledLike(RuleContext& op)
{
    const Facts& input = op.input(0);
    if (input.type != DataType::Variant || input.holding != Holding::Any)
        return fill(input.shape, Value, input.type);
    return Facts::holdingAny(input.items.empty() ? std::nullopt : std::optional(input.anyItem().withoutValues()),
                             input.length);
}

Facts reshapeRule(RuleContext& op)
{
    return reshape(op, op.input(0), op.shapeFrom(1));
}

// Early graphs join scalars as if they were vectors of one.
Facts concatParts(RuleContext& op, const FactsList& parts, std::size_t axisInput)
{
    const bool areScalars = std::ranges::all_of(parts, [](const Facts* part) { return part->shape.hasRank(0); });
    return areScalars ? stack(op, parts, 0) : concat(op, parts, op.integer(axisInput));
}

Facts quantizedConcat(RuleContext& op)
{
    return concat(op, op.inputs(1, op.inputCount() / 3 * 2), op.integer(0));
}

void concatOffsets(RuleContext& op)
{
    const std::optional<std::int64_t> axis = op.integer(0);
    Dim offset = 0;
    for (std::size_t at = 0; at < op.outputCount(); ++at) {
        const Shape part = op.shapeFrom(at + 1);
        const Shape start = axis ? Shape::ofRank(part.rank(), 0).with(*axis, offset) : Shape::unknown();
        op.setOutput(at, start.hasRank() ? sizesOf(start, op.type(1)) : op.input(at + 1).withoutValues());
        offset = offset + part[axis.value_or(0)];
    }
}

Facts removePadding(RuleContext& op)
{
    auto margins = marginsIn(op, 1);
    for (std::size_t axis = 0; margins && axis < margins->size(); ++axis)
        (*margins)[axis] = {-(*margins)[axis].before, -(*margins)[axis].after};
    return pad(op, op.input(0), margins);
}

Facts reverseByFlags(RuleContext& op)
{
    const std::optional<Integers> flags = op.integers(1);
    Integers axes;
    for (std::int64_t axis = 0; flags && axis < std::ssize(*flags); ++axis)
        axes.insert(axes.end(), (*flags)[axis] != 0 ? 1 : 0, axis);
    return flip(op, op.input(0), flags ? std::optional(axes) : std::nullopt);
}

Facts invertPermutation(RuleContext& op)
{
    const Integers permutation = op.integers(0).value_or(Integers());
    Facts inverse(op.shapeOfRank(0, 1), op.type(0), Numbers(permutation.size()));
    for (std::size_t at = 0; at < permutation.size(); ++at) {
        if (permutation[at] >= 0 && permutation[at] < std::ssize(permutation))
            inverse.values[permutation[at]] = at;
    }
    return inverse;
}

// The op's N-dimensional form has its block in input 1 and its margins in input 2.
template <bool ToBatch>
Shape moveBlocksRule(RuleContext& op)
{
    const bool isSquare = op.hasAttr("block_size");
    return moveBlocks(op, ToBatch, isSquare ? Dims(2, op.requiredInt("block_size")) : op.dims(1), isSquare ? 1 : 2);
}

template <auto Move>
Shape moveDepth(RuleContext& op)
{
    const std::string_view format = op.textAttr("data_format", "NHWC");
    if (format != "NHWC" && format != "NCHW")
        return Shape::unknown();
    return Move(op, op.shapeOfRank(0, 4), op.requiredInt("block_size"), format == "NHWC" ? 3 : 1,
                format == "NHWC" ? 1 : 2);
}

constexpr RuleRow arrayRows[] = {
    {"Placeholder", placeholder},
    {"PlaceholderV2 PlaceholderWithDefault ImmutableConst InfeedDequeue OutfeedDequeue ParallelConcat "
     "_ParallelConcatStart CollectiveBcastRecv",
     declared},
    {"Const HostConst", constantRule},
    {"Identity RefIdentity StopGradient PreventGradient Snapshot DeepCopy Copy CopyHost GuaranteeConst CheckNumerics "
     "CheckNumericsV2 Print DebugIdentity DebugIdentityV2 DebugIdentityV3 DebugGradientIdentity "
     "DebugGradientRefIdentity _EagerConst XlaSharding",
     identityRule},
    {"IdentityN _ListToArray _ArrayToList", identityOfEach},
    {"EnsureShape", ensureShape},

    {"Shape ShapeN", shapeOfEach},
    {"Size", [](RuleContext& op) { return elementCountOf(op.shape(0), indexType(op, "out_type")); }},
    {"Rank", [](RuleContext& op) { return rankOf(op.shape(0), DataType::Int32); }},
    {"Fill", [](RuleContext& op) { return fill(op.shapeFrom(0), onlyValue(op.input(1)), op.type(1)); }},
    {"ZerosLike", filledLike<0>},
    {"OnesLike", filledLike<1>},
    {"Empty", spelledBy<0>},
    {"BroadcastTo", [](RuleContext& op) { return broadcastTo(op, op.input(0), op.shapeFrom(1)); }},

    {"Reshape", reshapeRule},
    {"QuantizedReshape", withRange<reshapeRule>},
    {"Squeeze", squeezeRule},
    {"ExpandDims", expandDimsRule},
    {"Transpose ConjugateTranspose", [](RuleContext& op) { return transpose(op, op.input(0), op.integers(1)); }},
    {"InvertPermutation", invertPermutation},
    {"Reverse", reverseByFlags},
    {"ReverseV2", [](RuleContext& op) { return flip(op, op.input(0), op.integers(1)); }},
    {"ReverseSequence Roll DataFormatDimMap DataFormatVecPermute", sameShapeRule},
    {"Tile", [](RuleContext& op) { return tile(op, op.input(0), op.dims(1)); }},
    {"Pad PadV2", constantPad},
    {"MirrorPad", [](RuleContext& op) { return pad(op, op.input(0), marginsIn(op, 1)); }},
    {"MirrorPadGrad", removePadding},
    {"Bitcast", [](RuleContext& op) { return bitcast(op, op.typeAttr("type")); }},
    {"SpaceToBatch SpaceToBatchND", moveBlocksRule<true>},
    {"BatchToSpace BatchToSpaceND", moveBlocksRule<false>},
    {"DepthToSpace", moveDepth<depthToSpace>},
    {"SpaceToDepth", moveDepth<spaceToDepth>},

    {"Concat", [](RuleContext& op) { return concatParts(op, op.inputs(1), 0); }},
    {"ConcatV2",
     [](RuleContext& op) { return concatParts(op, op.inputs(0, 1), std::max<std::size_t>(op.inputCount(), 2) - 1); }},
    {"QuantizedConcat", withRange<quantizedConcat>},
    {"ConcatOffset", concatOffsets},
    {"Pack", [](RuleContext& op) { return stack(op, op.inputs(), op.intAttr("axis", 0)); }},
    {"Unpack", [](RuleContext& op) { unstack(op, op.input(0), op.intAttr("axis", 0)); }},
    {"Split", [](RuleContext& op) { splitEvenly(op, op.input(1), op.integer(0)); }},
    {"SplitV", [](RuleContext& op) { split(op, op.input(0), op.integer(2), op.dims(1)); }},
};

} // namespace

std::span<const RuleRow> arrayRules()
{
    return arrayRows;
}

} // namespace twinscope::tensorflow::rules
