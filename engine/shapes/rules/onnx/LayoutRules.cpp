// ONNX's ops that read shapes, move elements about, or pick some of them.
#include "engine/shapes/rules/common/Elementwise.h"
#include "engine/shapes/rules/common/Joining.h"
#include "engine/shapes/rules/common/Layout.h"
#include "engine/shapes/rules/common/Sizes.h"
#include "engine/shapes/rules/common/Slicing.h"
#include "engine/shapes/rules/onnx/OnnxRules.h"

namespace twinscope::onnx {
namespace {

Facts shapeRule(RuleContext& op)
{
    const Shape& shape = op.shape(0);
    const auto bound = [&](const char* name, std::int64_t fallback) {
        const std::int64_t axis = op.intAttr(name, fallback);
        return std::clamp<std::int64_t>(axis < 0 ? axis + shape.rank() : axis, 0, shape.rank());
    };
    const std::int64_t start = bound("start", 0);
    return sizesOf(shape.before(std::max(start, bound("end", shape.rank()))).from(start), DataType::Int64);
}

// A 0 copies the input's size, unless allowzero says that it is a size itself.
Facts reshapeRule(RuleContext& op)
{
    const Facts& input = op.input(0);
    std::optional<Dims> target = dimsArgument(op, "shape", 1);
    if (!target)
        return input.reshaped(Shape::unknown());
    for (std::int64_t axis = 0; axis < std::ssize(*target) && !op.flag("allowzero"); ++axis) {
        Dim& size = (*target)[static_cast<std::size_t>(axis)];
        if (size == 0 && op.resolveAxis(axis, input.shape))
            size = input.shape[axis];
        else if (size == 0)
            size = {};
    }
    return reshape(op, input, std::move(*target));
}

Facts squeezeRule(RuleContext& op)
{
    const std::optional<Integers> axes = hasArgument(op, "axes", 1) ? integersArgument(op, "axes", 1) : Integers();
    return axes && axes->empty() ? squeezeAll(op, op.input(0)) : squeeze(op, op.input(0), axes);
}

Facts unsqueezeRule(RuleContext& op)
{
    return unsqueeze(op, op.input(0), integersArgument(op, "axes", 1));
}

Facts transposeRule(RuleContext& op)
{
    return op.hasAttr("perm") ? transpose(op, op.input(0), op.intsAttr("perm")) : reverseAxisOrder(op, op.input(0));
}

Facts expandRule(RuleContext& op)
{
    return broadcastTo(op, op.input(0), broadcast(op, op.shape(0), op.shapeFrom(1)));
}

Shape tileOneAxis(RuleContext& op)
{
    const Shape& shape = op.shape(0);
    const std::optional<std::int64_t> axis = op.resolveAxis(op.integer(2), shape);
    return axis ? shape.with(*axis, shape[*axis] * op.scalar(1)) : rankAlone(shape);
}

Facts quantizedConcat(RuleContext& op)
{
    // After the output's scale and zero point, each part comes with its own.
    FactsList parts;
    for (std::size_t index = 2; index < op.inputCount(); index += 3)
        parts.push_back(&op.input(index));
    return concat(op, parts, op.requiredInt("axis")).withoutValues();
}

void splitRule(RuleContext& op)
{
    const Facts& input = op.input(0);
    const std::int64_t requestedAxis = op.intAttr("axis", 0);
    if (hasArgument(op, "split", 1)) {
        split(op, input, requestedAxis, dimsArgument(op, "split", 1));
    } else if (op.opset() < 18 || op.outputCount() == 0) {
        splitEvenly(op, input, requestedAxis);
    } else {
        // The last part is shorter if the size does not divide.
        const Dim whole = input.shape[requestedAxis];
        Dims sizes(op.outputCount(), ceilDiv(whole, op.outputCount()));
        sizes.back() = whole - sizes.front() * (op.outputCount() - 1);
        split(op, input, requestedAxis, sizes);
    }
}

// The two differ only going backwards. A start before the first element then means that element, and ONNX Runtime
// reads the largest integer as "to the far end" in either direction.
Slice asPythonSlice(Dim start, Dim end, Dim step, Dim size)
{
    if (!provablyLess(step, 0))
        return {start, end, step};
    const bool isEndless =
        end == std::numeric_limits<std::int32_t>::max() || end == std::numeric_limits<std::int64_t>::max();
    return {provablyLess(start, -1) ? maxOf(size + start, 0) : start, isEndless ? std::nullopt : std::optional(end),
            step};
}

Facts sliceRule(RuleContext& op)
{
    const Facts& input = op.input(0);
    const std::optional<Dims> starts = dimsArgument(op, "starts", 1);
    const std::optional<Dims> ends = dimsArgument(op, "ends", 2);
    const std::optional<Dims> steps = op.hasInput(4) ? op.dims(4) : Dims(starts ? starts->size() : 0, 1);
    const auto axes = starts ? axesForValues(op, input.shape, starts->size(), 3) : std::nullopt;
    if (!axes || !ends || !steps)
        return {rankAlone(input.shape), input.type};
    if (ends->size() != axes->size() || steps->size() != axes->size())
        return {op.fail("its starts, ends and steps differ in length"), input.type};
    std::vector<Slice> slices(input.shape.dims().size());
    for (std::size_t at = 0; at < axes->size(); ++at) {
        const std::int64_t axis = (*axes)[at];
        slices[static_cast<std::size_t>(axis)] =
            asPythonSlice((*starts)[at], (*ends)[at], (*steps)[at], input.shape[axis]);
    }
    return slice(op, input, slices);
}

std::optional<Number> fillerOfPad(RuleContext& op)
{
    if (op.textAttr("mode", "constant") != "constant")
        return std::nullopt;
    return op.hasInput(2) ? onlyValue(op.input(2)) : Number::real(op.floatAttr("value").value_or(0));
}

Facts padRule(RuleContext& op)
{
    const Facts& input = op.input(0);
    const std::optional<Dims> pads = dimsArgument(op, op.hasAttr("paddings") ? "paddings" : "pads", 1);
    if (!pads || !input.shape.hasRank())
        return {rankAlone(input.shape), input.type};
    const std::size_t count = op.hasInput(3) ? pads->size() / 2 : input.shape.dims().size();
    if (pads->size() != 2 * count)
        return {op.fail(say("it has %1, but needs %2", counted(std::ssize(*pads), "pad"), 2 * count)), input.type};
    const std::optional<Integers> axes = axesForValues(op, input.shape, count, 3);
    if (!axes)
        return {rankAlone(input.shape), input.type};
    std::vector<Margins> margins(input.shape.dims().size());
    for (std::size_t at = 0; at < count; ++at)
        margins[static_cast<std::size_t>((*axes)[at])] = {(*pads)[at], (*pads)[at + count]};
    return pad(op, input, margins, fillerOfPad(op));
}

Shape gatherElements(RuleContext& op)
{
    op.resolveAxis(op.intAttr("axis", 0), op.shape(0));
    return filledIn(op.shape(1), rankAlone(op.shape(0)));
}

// Packed weights hold two or four elements in each byte of their last axis.
Shape gatherQuantized(RuleContext& op)
{
    const Shape shape = gather(op, op.input(0), op.input(1), op.intAttr("gather_axis", 0)).shape;
    const Dim perByte = op.type(0) == DataType::UInt8 ? floorDiv(8, op.intAttr("bits", 4)) : 1;
    return shape.with(-1, shape[-1] * perByte);
}

// Before Range existed, PyTorch spelt arange(n) as the positions of n ones.
bool isAllOnes(const RuleContext& op, std::size_t input)
{
    if (!op.hasInput(input))
        return false;
    const Graph& graph = op.graph();
    const Op* source = &graph.op(graph.producer(op.node().inputs[input]));
    if (source->type->name == "Cast" && source->inputs.size() == 1 && source->inputs.front() != TensorId::None)
        source = &graph.op(graph.producer(source->inputs.front()));
    const Constant* value = source->attributeAs<const Constant*>("value").value_or(nullptr);
    return source->type->name == "ConstantOfShape" && value && onlyValue(Facts::of(*value)).toDim() == 1;
}

// Of the elements of an input that are not zero.
Dim countOfTrue(RuleContext& op, std::size_t input)
{
    const Facts& facts = op.input(input);
    if (isAllOnes(op, input))
        return facts.shape.elementCount();
    Dim count = facts.values.empty() ? Dim() : 0;
    for (const Number& truth : cast(facts, DataType::Bool).values)
        count = count + truth.toDim();
    return count.isKnown() ? count : op.dataDependent(facts.shape.elementCount());
}

// Runtimes disagree on whether a scalar has one index or none.
Shape nonZero(RuleContext& op)
{
    const std::int64_t rank = op.shape(0).rank();
    return {rank > 0 ? rank : Dim(), countOfTrue(op, 0)};
}

// Without an axis, the op works on the flattened input.
std::pair<Shape, std::optional<std::int64_t>> axisOrFlat(RuleContext& op)
{
    if (!op.hasAttr("axis"))
        return {Shape{op.shape(0).elementCount()}, 0};
    return {op.shape(0), op.resolveAxis(op.intAttr("axis"), op.shape(0))};
}

Shape compress(RuleContext& op)
{
    const auto [shape, axis] = axisOrFlat(op);
    if (!axis)
        return Shape::unknown();
    const Dim count = countOfTrue(op, 1);
    return shape.with(*axis, count.isInteger() ? minOf(count, shape[*axis]) : count);
}

void uniqueRule(RuleContext& op)
{
    const auto [shape, axis] = axisOrFlat(op);
    const Dim length = axis ? shape[*axis] : Dim();
    const Dim count = op.dataDependent(length);
    op.setOutputs({shape.with(axis.value_or(0), count), {count}, {length}, {count}});
}

Shape oneHotRule(RuleContext& op)
{
    op.explainUnknown(Reason::Values);
    return oneHot(op, op.shape(0), onlyValue(op.input(1)).truncated(), op.intAttr("axis", -1));
}

constexpr RuleRow layoutRows[] = {
    {"Identity", identityRule},
    {"Shape", shapeRule},
    {"Size", [](RuleContext& op) { return elementCountOf(op.shape(0), DataType::Int64); }},
    {"Reshape", reshapeRule},
    {"Flatten", [](RuleContext& op) { return flatten(op, op.input(0), op.intAttr("axis", 1)); }},
    {"Squeeze", squeezeRule},
    {"Unsqueeze", unsqueezeRule},
    {"Transpose", transposeRule},
    {"Expand", expandRule},
    {"Tile", tileOneAxis},
    {"Tile", [](RuleContext& op) { return tile(op, op.input(0), op.dims(1)); }, {}, 6},
    {"Concat", [](RuleContext& op) { return concat(op, op.inputs(), op.intAttr("axis", 1)); }},
    {"Concat", [](RuleContext& op) { return concat(op, op.inputs(), op.requiredInt("axis")); }, {}, 4},
    {"Split", splitRule},
    {"Slice DynamicSlice", sliceRule},
    {"Pad", padRule},
    {"DepthToSpace",
     [](RuleContext& op) { return depthToSpace(op, op.shapeOfRank(0, 4), op.requiredInt("blocksize"), 1, 2); }},
    {"SpaceToDepth",
     [](RuleContext& op) { return spaceToDepth(op, op.shapeOfRank(0, 4), op.requiredInt("blocksize"), 1, 2); }},
    {"ReverseSequence Trilu ScatterND TensorScatter", sameShapeRule},
    {"Gather", [](RuleContext& op) { return gather(op, op.input(0), op.input(1), op.intAttr("axis", 0)); }},
    {"GatherElements", gatherElements},
    {"GatherND", [](RuleContext& op) { return gatherNd(op, op.shape(0), op.shape(1), op.intAttr("batch_dims", 0)); }},
    {"OneHot", oneHotRule, "$2"},
    {"NonZero", nonZero, "int64"},
    {"Compress", compress},
    {"Unique", uniqueRule, "$0 int64"},
    {"NonMaxSuppression",
     [](RuleContext& op) {
         return Shape{op.dataDependent(), 3};
     },
     "int64"},
};

constexpr RuleRow microsoftLayoutRows[] = {
    {"ExpandDims", unsqueezeRule},
    {"Pad", padRule},
    {"Trilu", sameShapeRule},
    {"GatherND", [](RuleContext& op) { return gatherNd(op, op.shape(0), op.shape(1)); }},
    {"GatherBlockQuantized", gatherQuantized, "$2"},
    {"QLinearConcat", quantizedConcat},
};

} // namespace

void addLayoutRules(RuleTable& table)
{
    table.add(layoutRows);
    table.add(microsoftLayoutRows, microsoftDomain);
}

} // namespace twinscope::onnx
