// The functions of keras.ops, and the tf functions that Keras 2 turned into layers.
#include "engine/base/Text.h"
#include "engine/frameworks/keras/rules/Rules.h"
#include "engine/shapes/rules/Joining.h"
#include "engine/shapes/rules/Matrices.h"
#include "engine/shapes/rules/Reduction.h"
#include "engine/shapes/rules/Sizes.h"
#include "engine/shapes/rules/Slicing.h"

#include <charconv>
#include <numeric>

namespace twinscope::keras {
namespace {

// Python's numbers take the type of the tensor that they meet, unless they are floats and it is not.
DataType promotedType(RuleContext& op, std::size_t first)
{
    DataType ofTensors = DataType::Unknown;
    bool hasFloatConstant = false;
    for (std::size_t at = first; at < op.inputCount(); ++at) {
        if (op.constantInput(at))
            hasFloatConstant = hasFloatConstant || isFloat(op.type(at));
        else if (op.type(at) == DataType::Unknown)
            return DataType::Unknown;
        else if (ofTensors == DataType::Unknown || std::pair(isFloat(op.type(at)), bitsOf(op.type(at))) >
                                                       std::pair(isFloat(ofTensors), bitsOf(ofTensors)))
            ofTensors = op.type(at);
    }
    return hasFloatConstant && !isFloat(ofTensors) ? DataType::Float32 : ofTensors;
}

template <auto Plain>
Facts promoting(RuleContext& op)
{
    return {Plain(op), promotedType(op, 0)};
}

// Sizes may be computed with these.
template <Binary Operation>
Facts exactArithmetic(RuleContext& op)
{
    const bool isOnSizes = isInteger(op.type(0)) && isInteger(op.type(1));
    Facts result = isOnSizes ? binaryRule<Operation>(op) : promoting<broadcastRule>(op);
    result.type = promotedType(op, 0);
    return result;
}

// Of an op that gives floats for integers too.
DataType floatTypeFor(DataType type)
{
    return isInteger(type) || type == DataType::Bool ? DataType::Float32 : type;
}

DataType countTypeFor(DataType type)
{
    return type == DataType::Bool ? DataType::Int32 : type;
}

// Sums and products of narrower integers are taken in 32 bits.
DataType totalTypeFor(DataType type)
{
    if (type == DataType::UInt8 || type == DataType::UInt16)
        return DataType::UInt32;
    return isInteger(type) && bitsOf(type) < 32 ? DataType::Int32 : countTypeFor(type);
}

template <auto Plain, DataType (*TypeFor)(DataType)>
Facts retyped(RuleContext& op)
{
    return {Facts(Plain(op)).shape, TypeFor(op.type(0))};
}

Facts division(RuleContext& op)
{
    return {broadcastRule(op), floatTypeFor(promotedType(op, 0))};
}

Facts reduction(RuleContext& op)
{
    const std::optional<Integers> axes = op.hasAttr("axes") ? op.intsAttr("axes") : op.intsAttr("axis");
    const bool keepsAxes = op.flag("keepdims");
    if (!axes && op.inputCount() > 1) // The axes are a tensor.
        return {Shape::unknown(), op.type(0)};
    return (axes ? reduce(op, op.input(0), axes, keepsAxes) : reduceAll(op, op.input(0), keepsAxes)).withoutValues();
}

// A size that Keras 2 took from a tensor is a gap in the list, and the next input.
Shape statedShape(RuleContext& op, std::string_view name)
{
    const std::optional<Integers> sizes = op.intsAttr(name);
    if (!sizes)
        return op.inputCount() == 2 ? op.shapeFrom(1) : Shape::unknown();
    Dims dims;
    std::size_t next = 1;
    for (const std::int64_t size : *sizes)
        dims.push_back(size != noneInList ? size : op.hasInput(next) ? op.scalar(next++) : Dim());
    return dims;
}

std::optional<Dim> boundIn(std::string_view text)
{
    std::int64_t number = 0;
    if (text.empty())
        return std::nullopt;
    return std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc()
               ? Dim(number)
               : Dim::unknown(Reason::Values);
}

// The attribute is the index as Python spells it: [:, 1:, None, ...].
Facts getItem(RuleContext& op)
{
    const Facts& input = op.input(0);
    std::string text(op.textAttr("index"));
    std::erase_if(text, [](char c) { return c == '[' || c == ']' || c == ' '; });
    std::vector<std::string_view> parts;
    for (std::string_view rest = text; !rest.empty();)
        parts.push_back(takeUntil(rest, ','));
    if (!input.shape.hasRank() || parts.empty() || std::ranges::count(parts, "?") > 0) {
        op.explainUnknown(Reason::Values);
        return {Shape::unknown(), input.type};
    }
    const std::int64_t elided =
        input.shape.rank() - std::ssize(parts) + std::ranges::count(parts, "None") + std::ranges::count(parts, "...");
    std::vector<Slice> slices;
    std::vector<std::optional<std::int64_t>> kept; // For each axis of the result its source, or none for a new one.
    for (std::string_view part : parts) {
        if (part == "None") {
            kept.emplace_back();
        } else if (part == "...") {
            for (std::int64_t axis = 0; axis < elided; ++axis) {
                kept.emplace_back(std::ssize(slices));
                slices.emplace_back();
            }
        } else if (part.find(':') == std::string_view::npos) {
            slices.push_back(sliceAt(op, boundIn(part).value_or(Dim()), input.shape[std::ssize(slices)]));
        } else {
            kept.emplace_back(std::ssize(slices));
            const std::optional<Dim> start = boundIn(takeUntil(part, ':'));
            const std::optional<Dim> stop = boundIn(takeUntil(part, ':'));
            slices.push_back({start, stop, boundIn(part).value_or(1)});
        }
    }
    const Facts sliced = slice(op, input, slices);
    Dims sizes;
    for (const std::optional<std::int64_t> axis : kept)
        sizes.push_back(axis ? sliced.shape[*axis] : 1);
    return sliced.reshaped(Shape(sizes) + sliced.shape.from(std::ssize(slices)));
}

Facts transposed(RuleContext& op)
{
    if (!op.hasAttr("axes"))
        return reverseAxisOrder(op, op.input(0));
    Integers order = op.requiredInts("axes");
    for (std::int64_t& axis : order)
        axis += axis < 0 && axis != noneInList ? std::ssize(order) : 0;
    return transpose(op, op.input(0), order);
}

Shape swappedAxes(RuleContext& op)
{
    const Shape& input = op.shape(0);
    const std::int64_t first = op.requiredInt("axis1");
    const std::int64_t second = op.requiredInt("axis2");
    return input.with(first, input[second]).with(second, input[first]);
}

Shape movedAxis(RuleContext& op)
{
    const Integers from = op.requiredInts("source");
    const Integers to = op.requiredInts("destination");
    if (from.size() != 1 || to.size() != 1)
        return rankAlone(op.shape(0));
    return op.shape(0).without(from[0]).withInserted(to[0], op.shape(0)[from[0]]);
}

// NumPy's split takes the places of the cuts, and TensorFlow's the sizes of the parts.
void splitOp(RuleContext& op)
{
    const std::int64_t axis = op.intAttr("axis", 0);
    const std::optional<IntList> cuts = op.node().attributeAs<IntList>("indices_or_sections");
    if (const std::optional<IntList> sizes = op.node().attributeAs<IntList>("num_or_size_splits"))
        return split(op, op.input(0), axis, Dims(sizes->begin(), sizes->end()));
    if (!cuts)
        return splitEvenly(op, op.input(0), axis);
    const std::optional<std::int64_t> along = op.resolveAxis(axis, op.shape(0));
    for (std::size_t part = 0; along && part <= cuts->size(); ++part) {
        std::vector<Slice> slices(*along + 1);
        slices.back() = {part > 0 ? std::optional<Dim>((*cuts)[part - 1]) : std::nullopt,
                         part < cuts->size() ? std::optional<Dim>((*cuts)[part]) : std::nullopt};
        op.setOutput(part, slice(op, op.input(0), slices));
    }
}

Shape padded(RuleContext& op)
{
    Shape shape = op.shape(0);
    const Integers widths = op.intsAttr("pad_width").value_or(Integers());
    if (widths.empty() || (widths.size() > 2 && std::ssize(widths) != 2 * shape.rank()))
        return rankAlone(shape);
    for (std::int64_t axis = 0; axis < shape.rank(); ++axis)
        shape.set(axis, shape[axis] + widths[2 * axis % widths.size()] + widths[(2 * axis + 1) % widths.size()]);
    return shape;
}

Shape tiled(RuleContext& op)
{
    const std::optional<Integers> repeats = op.intsAttr("repeats");
    Shape shape = op.shape(0);
    if (!repeats || !shape.hasRank())
        return rankAlone(shape);
    shape = Shape::ofRank(std::max<std::int64_t>(std::ssize(*repeats) - shape.rank(), 0), 1) + shape;
    for (std::int64_t axis = -std::ssize(*repeats); axis < 0; ++axis)
        shape.set(axis, shape[axis] * repeats->end()[axis]);
    return shape;
}

Shape repeated(RuleContext& op)
{
    const Shape shape = flatUnlessAxisIsGiven(op);
    const std::int64_t axis = op.intAttr("axis", 0);
    const Integers counts = op.intsAttr("repeats").value_or(Integers());
    const Dims each(counts.begin(), counts.end());
    return shape.with(axis, each.empty() ? Dim() : each.size() == 1 ? shape[axis] * each[0] : sumOf(each));
}

Shape tensorDot(RuleContext& op)
{
    const Integers stated = op.intsAttr("axes").value_or(Integers{2});
    if (stated.size() != 1) {
        const auto middle = stated.begin() + std::ssize(stated) / 2;
        return contract(op, op.shape(0), {stated.begin(), middle}, op.shape(1), {middle, stated.end()});
    }
    Integers ofA(std::clamp<std::int64_t>(stated[0], 0, limits::rank));
    Integers ofB(ofA.size());
    std::iota(ofA.begin(), ofA.end(), -std::ssize(ofA));
    std::iota(ofB.begin(), ofB.end(), 0);
    return contract(op, op.shape(0), ofA, op.shape(1), ofB);
}

Shape matmulOp(RuleContext& op)
{
    return matmul(op, op.shape(0), op.shape(1), op.flag("transpose_a"), op.flag("transpose_b"));
}

Shape dotOp(RuleContext& op)
{
    if (op.shape(0).hasRank(0) || op.shape(1).hasRank(0))
        return broadcastRule(op);
    return contract(op, op.shape(0), {-1}, op.shape(1), {op.shape(1).hasRank(1) ? -1 : -2});
}

Shape einsumOp(RuleContext& op)
{
    const std::string_view equation = op.textAttr("subscripts", op.textAttr("equation"));
    return equation.empty() ? Shape::unknown() : einsum(op, equation, true);
}

const RuleRow opRows[] = {
    {"ops.add tf.__operators__.add tf.math.add tf.raw_ops.AddV2 tf.raw_ops.Add", exactArithmetic<Binary::Add>},
    {"ops.subtract tf.math.subtract tf.raw_ops.Sub", exactArithmetic<Binary::Subtract>},
    {"ops.multiply tf.math.multiply tf.raw_ops.Mul", exactArithmetic<Binary::Multiply>},
    {"ops.floor_divide tf.compat.v1.floor_div tf.math.floordiv", exactArithmetic<Binary::FloorDivide>},
    {"ops.divide ops.true_divide ops.divide_no_nan ops.arctan2 ops.hypot ops.logaddexp tf.math.truediv tf.math.divide "
     "tf.realdiv tf.raw_ops.RealDiv",
     division},
    {"ops.power ops.maximum ops.minimum ops.fmax ops.fmin ops.mod ops.fmod ops.bitwise_and ops.bitwise_or "
     "ops.bitwise_xor tf.math.floormod tf.math.pow tf.math.maximum tf.math.minimum tf.math.squared_difference",
     promoting<broadcastRule>},
    {"ops.equal ops.not_equal ops.greater ops.greater_equal ops.less ops.less_equal ops.logical_and ops.logical_or "
     "ops.logical_xor ops.logical_not ops.isclose ops.isnan ops.isinf ops.isfinite tf.math.equal tf.math.not_equal "
     "tf.math.greater tf.math.greater_equal tf.math.less tf.math.less_equal",
     broadcastRule, "bool"},
    {"tf.__operators__.eq tf.__operators__.ne", // Keras 2 may save these without their second operand.
     [](RuleContext& op) { return op.hasInput(1) || op.hasAttr("other") ? broadcastRule(op) : Shape::unknown(); },
     "bool"},
    {"ops.where tf.where",
     [](RuleContext& op) { return op.hasInput(2) ? Facts(broadcastRule(op), promotedType(op, 1)) : Facts(); }},
    {"ops.abs ops.absolute ops.negative ops.sign ops.square ops.rsqrt ops.reciprocal ops.erf ops.erfc ops.erfinv "
     "ops.round ops.trunc ops.clip ops.nan_to_num ops.copy ops.stop_gradient ops.flip ops.roll ops.tril ops.triu "
     "ops.relu ops.relu6 ops.leaky_relu ops.elu ops.selu ops.celu ops.gelu ops.silu ops.sigmoid ops.log_sigmoid "
     "ops.hard_sigmoid ops.hard_silu ops.hard_tanh ops.softplus ops.softsign ops.softmax ops.log_softmax "
     "ops.sparsemax ops.threshold ops.normalize ops.batch_norm ops.layer_norm ops.rms_norm ops.slice_update "
     "tf.identity tf.stop_gradient tf.clip_by_value tf.math.abs tf.math.negative tf.math.square tf.math.sqrt "
     "tf.math.rsqrt tf.math.exp tf.math.log tf.math.sin tf.math.cos tf.math.tanh tf.math.sigmoid tf.math.softplus "
     "tf.math.erf tf.math.floor tf.math.l2_normalize tf.nn.relu tf.nn.relu6 tf.nn.leaky_relu tf.nn.elu tf.nn.gelu "
     "tf.nn.silu tf.nn.softmax tf.nn.log_softmax tf.nn.bias_add",
     sameShapeRule},
    {"ops.sqrt ops.exp ops.exp2 ops.expm1 ops.log ops.log2 ops.log10 ops.log1p ops.sin ops.cos ops.tan ops.sinh "
     "ops.cosh ops.tanh ops.arcsin ops.arccos ops.arctan ops.arcsinh ops.arccosh ops.arctanh ops.floor ops.ceil",
     retyped<sameShapeRule, floatTypeFor>},
    {"ops.cast ops.saturate_cast ops.convert_to_tensor ops.zeros_like ops.ones_like ops.full_like tf.cast "
     "tf.convert_to_tensor tf.zeros_like tf.ones_like",
     sameShapeRule, "dtype|$0"},
    {"ops.sort", flatUnlessAxisIsGiven},
    {"ops.cumsum ops.cumprod", retyped<flatUnlessAxisIsGiven, countTypeFor>},
    {"ops.argsort", flatUnlessAxisIsGiven, "int32"},
    {"ops.glu",
     [](RuleContext& op) {
         const std::int64_t axis = op.intAttr("axis", -1);
         return op.shape(0).with(axis, divideEvenly(op, op.shape(0)[axis], 2, "the axis"));
     }},
    {"ops.max ops.amax ops.min ops.amin ops.logsumexp tf.math.reduce_sum tf.math.reduce_mean tf.math.reduce_max "
     "tf.math.reduce_min tf.math.reduce_prod tf.math.reduce_std tf.math.reduce_variance",
     reduction},
    {"ops.mean ops.std ops.var ops.median ops.norm", retyped<reduction, floatTypeFor>},
    {"ops.sum ops.prod", retyped<reduction, totalTypeFor>},
    {"ops.any ops.all tf.math.reduce_any tf.math.reduce_all", reduction, "bool"},
    {"ops.argmax ops.argmin ops.count_nonzero", reduction, "int32"},
    {"ops.moments", [](RuleContext& op) { op.setAllOutputs(reduction(op).shape); }},
    {"ops.top_k", [](RuleContext& op) { op.setAllOutputs(topK(op, op.shape(0), sizeAttr(op, "k"), -1)); }, "$0 int32"},
    {"ops.one_hot tf.one_hot",
     [](RuleContext& op) { return oneHot(op, op.shape(0), sizeAttr(op, "num_classes"), op.intAttr("axis", -1)); },
     "dtype|float32"},
    {"ops.matmul tf.linalg.matmul", promoting<matmulOp>},
    {"ops.dot", promoting<dotOp>},
    {"ops.tensordot", promoting<tensorDot>},
    {"ops.einsum", promoting<einsumOp>},
    {"tf.compat.v1.shape", [](RuleContext& op) { return sizesOf(op.shape(0), DataType::Int32); }},
    {"ops.reshape tf.reshape", [](RuleContext& op) { return reshape(op, op.input(0), statedShape(op, "newshape")); }},
    {"ops.broadcast_to", [](RuleContext& op) { return statedShape(op, "shape"); }},
    {"ops.ravel", [](RuleContext& op) { return Shape{op.shape(0).elementCount()}; }},
    {"ops.squeeze tf.compat.v1.squeeze",
     [](RuleContext& op) {
         return op.hasAttr("axis") ? squeeze(op, op.input(0), op.intsAttr("axis")) : squeezeAll(op, op.input(0));
     }},
    {"ops.expand_dims tf.expand_dims", [](RuleContext& op) { return unsqueeze(op, op.input(0), op.intsAttr("axis")); }},
    {"ops.transpose tf.compat.v1.transpose", transposed},
    {"ops.swapaxes", swappedAxes},
    {"ops.moveaxis", movedAxis},
    {"ops.concatenate tf.concat", [](RuleContext& op) { return concat(op, op.inputs(), op.intAttr("axis", 0)); }},
    {"ops.stack tf.stack", [](RuleContext& op) { return stack(op, op.inputs(), op.intAttr("axis", 0)); }},
    {"ops.split tf.split", splitOp},
    {"ops.unstack tf.unstack", [](RuleContext& op) { op.setAllOutputs(op.shape(0).without(op.intAttr("axis", 0))); }},
    {"ops.get_item tf.__operators__.getitem", getItem},
    {"ops.pad tf.compat.v1.pad", padded},
    {"ops.tile tf.tile", tiled},
    {"ops.repeat tf.repeat", repeated},
    {"ops.take",
     [](RuleContext& op) {
         return gather(op, {flatUnlessAxisIsGiven(op), op.type(0)}, op.input(1), op.intAttr("axis", 0));
     }},
    {"ops.take_along_axis",
     [](RuleContext& op) {
         const std::int64_t axis = op.intAttr("axis", 0);
         return broadcast(op, flatUnlessAxisIsGiven(op).with(axis, 1), op.shape(1));
     }},
};

} // namespace

std::span<const RuleRow> opRules()
{
    return opRows;
}

} // namespace twinscope::keras
