#include "engine/frameworks/onnx/Formulas.h"

#include "engine/conversion/steps/Formulas.h"

#include <algorithm>
#include <numeric>

namespace twinscope::steps {
namespace {

// Later opsets moved many attributes to inputs.
Sizes listOrInput(Call& op, std::string_view attribute, std::size_t input)
{
    return op.hasInput(input) ? op.wholes(input) : op.integers(attribute);
}

Sizes axesOrFirst(Sizes axes, std::size_t count)
{
    if (axes.empty()) {
        axes.resize(count);
        std::iota(axes.begin(), axes.end(), 0);
    }
    require(axes.size() == count);
    return axes;
}

Value withFusedActivation(Call& op, const Value& x)
{
    const std::string_view name = op.text("activation");
    const FloatList list = op.op().attributeAs<FloatList>("activation_params").value_or(FloatList());
    const Settings settings{.scale = list.empty() ? op.number("activation_alpha") : list[0],
                            .offset = list.size() < 2 ? op.number("activation_beta") : list[1]};
    if (name == "Clip" && list.size() == 2)
        return clip(x, list[0], list[1]);
    require(name.empty() || name == "Relu" || name == "Sigmoid" || name == "Tanh" || name == "LeakyRelu" ||
            (name == "HardSigmoid" && settings.scale && settings.offset));
    return activate(op.settings().activation, x, settings);
}

Value onnxConv(Call& op)
{
    require(op.integers("output_shape").empty());
    Value x = convolutionOf(op, op.input(0), op.input(1), op.settings(), op.kind());
    if (op.hasInput(2))
        x = x + alongAxis(op.input(2), x, 1);
    return withFusedActivation(op, scaleAndShift(x, {}, op.optionalInput(3)));
}

Value gemm(Call& op)
{
    require(!op.flag("transBatchA") && !op.flag("transBatchB"));
    const auto turned = [&](std::size_t at, std::string_view flag) {
        return op.flag(flag) ? moveAxis(op.input(at), -1, -2) : op.input(at);
    };
    const Value x = matmul(turned(0, "transA"), turned(1, "transB")) * op.number("alpha").value_or(1);
    return withFusedActivation(op, op.hasInput(2) ? x + op.input(2) * op.number("beta").value_or(1) : x);
}

Value onnxSlice(Call& op)
{
    Value x = op.input(0);
    const Sizes starts = listOrInput(op, "starts", 1);
    const Sizes axes = axesOrFirst(listOrInput(op, "axes", 3), starts.size());
    const Sizes sizes = op.resultSizes();
    Sizes steps = op.wholes(4);
    steps.resize(starts.size(), 1);
    require(std::ssize(sizes) == x.rank());
    for (std::size_t at = 0; at < starts.size(); ++at)
        x = slice(x, axes[at], starts[at], sizes[x.axisOf(axes[at])], steps[at]);
    return x;
}

Value onnxPad(Call& op)
{
    const Value x = op.input(0);
    const Sizes given = listOrInput(op, "pads", 1);
    const Sizes axes = axesOrFirst(op.wholes(3), given.size() / 2);
    Sizes widths(2 * x.sizes().size());
    for (std::size_t at = 0; at < axes.size(); ++at) {
        widths[2 * x.axisOf(axes[at])] = given[at];
        widths[2 * x.axisOf(axes[at]) + 1] = given[at + axes.size()];
    }
    const std::string_view mode = op.text("mode");
    return pad(x, widths,
               mode == "reflect" ? PadMode::Reflect
               : mode == "edge"  ? PadMode::Edge
               : mode == "wrap"  ? PadMode::Wrap
                                 : PadMode::Constant,
               op.optionalInput(2) ? op.real(2) : op.number("value").value_or(0));
}

Value onnxResize(Call& op)
{
    constexpr int firstOpsetWithModes = 11;
    const bool isOld = op.op().type->opset < firstOpsetWithModes;
    const auto word = [&](std::string_view name, std::string_view usual) {
        return op.text(name).empty() ? usual : op.text(name);
    };
    const std::string_view mode = word("mode", "nearest");
    const std::string_view rounding = isOld ? "floor" : word("nearest_mode", "round_prefer_floor");
    const std::string_view corners = isOld ? "asymmetric" : word("coordinate_transformation_mode", "half_pixel");
    require(!op.flag("antialias") && !op.flag("exclude_outside") &&
            op.number("cubic_coeff_a").value_or(-0.75) == -0.75 && rounding != "ceil" && op.integers("axes").empty());
    require(corners == "asymmetric" || corners == "align_corners" || corners == "half_pixel" ||
            corners == "pytorch_half_pixel");
    const Interpolation how = mode == "cubic"                   ? Interpolation::Cubic
                              : mode != "nearest"               ? Interpolation::Linear
                              : rounding == "floor"             ? Interpolation::Floor
                              : rounding == "round_prefer_ceil" ? Interpolation::RoundUp
                                                                : Interpolation::RoundDown;
    const OptionalValue stated = op.optionalInput(isOld ? 1 : 2);
    const Sizes sizes = op.resultSizes();
    Value x = op.input(0);
    require(std::ssize(sizes) == x.rank() && (!stated || stated->isConstant()));
    for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
        const std::optional<Inexact> scale = stated ? scalarOf(pick(*stated, 0, axis)) : std::nullopt;
        const bool startsAtZero = corners == "asymmetric" || (corners == "pytorch_half_pixel" && sizes[axis] == 1);
        x = resize(x, axis, sizes[axis], how,
                   corners == "align_corners" ? Corners::Aligned
                   : startsAtZero             ? Corners::Asymmetric
                                              : Corners::HalfPixel,
                   scale ? std::optional(scale->value) : std::nullopt);
    }
    return x;
}

Value onnxRecurrence(Call& op)
{
    const bool isLstm = op.type() == "LSTM";
    const StringList activations = op.op().attributeAs<StringList>("activations").value_or(StringList());
    const bool usesRelu = !activations.empty() && std::ranges::count(activations, "Relu") == std::ssize(activations);
    require(activations.empty() ||
            (op.type() == "RNN" && (usesRelu || std::ranges::count(activations, "Tanh") == std::ssize(activations))));
    require(!op.flag("layout") && !op.flag("input_forget") && !op.number("clip") && !op.hasInput(7));
    const Value x = moveAxis(op.input(0), 1, 0);
    require(!op.hasInput(4) || isAll(op.input(4), static_cast<double>(x.size(1))));
    std::array<Values, 3> results;
    for (std::int64_t direction = 0; direction < op.input(1).size(0); ++direction) {
        const auto own = [&](std::size_t at) {
            return op.hasInput(at) ? OptionalValue(pick(op.input(at), 0, direction)) : std::nullopt;
        };
        const auto bias = [&](std::int64_t half) {
            return op.hasInput(3) ? OptionalValue(pick(reshape(pick(op.input(3), 0, direction), {2, -1}), 0, half))
                                  : std::nullopt;
        };
        const RecurrentResults one = recur(x, {.gates = isLstm               ? "iofc"
                                                        : op.type() == "GRU" ? "zrn"
                                                                             : "h",
                                               .weight = pick(op.input(1), 0, direction),
                                               .recurrentWeight = pick(op.input(2), 0, direction),
                                               .bias = bias(0),
                                               .recurrentBias = bias(1),
                                               .firstState = own(5),
                                               .firstCell = own(6),
                                               .isReversed = direction == 1 || op.text("direction") == "reverse",
                                               .resetsAfter = op.flag("linear_before_reset"),
                                               .usesRelu = usesRelu});
        results[0].push_back(one.sequence);
        results[1].push_back(insertAxis(one.lastState, 0));
        results[2].push_back(insertAxis(one.lastCell, 0));
    }
    op.give(1, concat(results[1], 0));
    op.give(2, concat(results[2], 0));
    const Sizes sizes = {x.size(0), x.size(1), op.input(1).size(0), -1};
    return transpose(reshape(concat(results[0], 2), sizes), {1, 2, 0, 3});
}

// A zero point or a step, laid along the op's axis if there are several.
Value factorOf(Call& op, std::size_t at)
{
    const Value factor = op.optionalInput(at).value_or(op.constant(0));
    require(!op.flag("block_size"));
    return factor.view.count() == 1 ? reshape(factor, {}) : alongAxis(factor, op.input(0), op.integer("axis", 1));
}

// Rounding is left out, and only noted.
Value quantize(Call& op)
{
    const Value x = op.input(0);
    op.traits.noteRounding(op.resultType());
    if (op.input(1).view.count() == 1)
        op.noteQuantized(x, op.resultType(), op.real(1), op.hasInput(2) ? op.real(2) : 0);
    return x / factorOf(op, 1) + factorOf(op, 2);
}

Value dequantize(Call& op)
{
    const Value x = op.input(0);
    return x.isConstant() && x.numbers->integers ? x : (x - factorOf(op, 2)) * factorOf(op, 1);
}

// The weights stay integers here, each up to half a step from its true value, and a later op scales the result.
Value integerProduct(Call& op)
{
    const auto centred = [&](std::size_t at) {
        Value x = op.input(at);
        if (x.isConstant())
            x = roundedToWholes(x);
        const Value zero = op.optionalInput(at + 2).value_or(op.constant(0));
        require(zero.view.count() == 1 || isAll(zero, 0) || (at == 1 && op.kind() == OpKind::MatMul));
        return isAll(zero, 0) ? x : x - zero;
    };
    return op.kind() == OpKind::MatMul ? matmul(centred(0), centred(1))
                                       : convolutionOf(op, centred(0), centred(1), op.settings(), op.kind());
}

// An operand that has its step and its zero point behind it, as real values.
Value realOperand(Call& op, std::size_t at)
{
    const Value x = op.input(at);
    return x.isConstant() && x.numbers->integers ? x
                                                 : (x + (op.hasInput(at + 2) ? -op.real(at + 2) : 0)) * op.real(at + 1);
}

Value asIntegers(Call& op, const Value& result, std::size_t stepAt)
{
    const double zeroPoint = op.hasInput(stepAt + 1) ? op.real(stepAt + 1) : 0;
    op.noteQuantized(result, op.resultType(), op.real(stepAt), zeroPoint);
    return result * (1 / op.real(stepAt)) + zeroPoint;
}

Value quantizedProduct(Call& op)
{
    if (op.kind() == OpKind::MatMul)
        return asIntegers(op, matmul(realOperand(op, 0), realOperand(op, 3)), 6);
    const Value x = convolutionOf(op, realOperand(op, 0), realOperand(op, 3), op.settings(), op.kind());
    const OptionalValue bias = op.optionalInput(8);
    require(!op.flag("channels_last") && (!bias || (bias->isConstant() && bias->numbers->integers)));
    return asIntegers(op, bias ? x + alongAxis(*bias, x, 1) : x, 6);
}

Value onnxAttention(Call& op)
{
    require(op.op().inputs.size() <= 4 && op.number("softcap").value_or(0) == 0);
    const bool isFlat = op.input(0).rank() == 3;
    const auto heads = [&](std::size_t at) {
        return isFlat ? splitHeads(op.input(at), op.integer(at == 0 ? "q_num_heads" : "kv_num_heads", 0))
                      : op.input(at);
    };
    OptionalValue mask = op.optionalInput(3);
    if (mask && op.inputType(3) == DataType::Bool)
        mask = maskOf(*mask);
    if (op.flag("is_causal"))
        mask = scaleAndShift(causalMask(heads(0), heads(1)), {}, mask);
    const Value result = attend(heads(0), heads(1), heads(2), op.number("scale"), mask);
    return isFlat ? joinHeads(result) : result;
}

// ONNX Runtime's, which has its projections inside, or in MultiHeadAttention only their biases.
Value runtimeAttention(Call& op)
{
    const bool projects = op.type() == "Attention";
    const std::size_t maskAt = projects ? 3 : 4;
    require(op.op().inputs.size() <= 6 && !(projects && op.hasInput(4)) && !op.flag("do_rotary"));
    const auto heads = [&](std::int64_t part) {
        const auto third = [&](const Value& all) {
            return slice(all, -1, part * (all.size(-1) / 3), all.size(-1) / 3);
        };
        const Sizes widths = op.integers("qkv_hidden_sizes");
        require(widths.empty() || std::ranges::count(widths, widths[0]) == 3);
        const Value x = projects ? matmul(op.input(0), third(op.input(1))) : op.input(part);
        const OptionalValue bias = op.optionalInput(projects ? 2 : 3);
        return splitHeads(bias ? x + third(*bias) : x, op.integer("num_heads", 0));
    };
    OptionalValue mask = op.optionalInput(5);
    if (const OptionalValue keeps = op.optionalInput(maskAt)) {
        require(keeps->rank() == 2);
        constexpr double farBelowAnyScore = -1e4;
        require(op.number("mask_filter_value").value_or(farBelowAnyScore) <= farBelowAnyScore);
        mask = scaleAndShift(maskOf(reshape(*keeps, {keeps->size(0), 1, 1, -1})), {}, mask);
    }
    if (op.flag("unidirectional"))
        mask = scaleAndShift(causalMask(heads(0), heads(1)), {}, mask);
    const std::optional<double> scale = op.number("scale");
    return joinHeads(attend(heads(0), heads(1), heads(2), scale == 0 ? std::nullopt : scale, mask));
}

Value skipNorm(Call& op)
{
    const bool centres = op.type() == "SkipLayerNormalization";
    const Value sum = scaleAndShift(op.input(0), {}, op.optionalInput(centres ? 4 : 3)) + op.input(1);
    op.give(3, sum);
    return scaleAndShift(normalize(sum, {-1}, op.number("epsilon").value_or(1e-12), centres), op.input(2),
                         centres ? op.optionalInput(3) : std::nullopt);
}

// The second output counts the ones of each row's mask, and only ONNX Runtime's own Attention reads it.
Value embedAndNormalize(Call& op)
{
    constexpr std::size_t positionsAt = 8;
    const Value ids = op.input(0);
    Value sum = gather(op.input(2), ids, 0);
    const Value places =
        gather(op.input(3), op.optionalInput(positionsAt).value_or(positions(op.flow, ids.size(1))), 0);
    if (op.hasInput(1))
        sum = sum + gather(op.input(4), op.input(1), 0);
    sum = sum + places;
    if (const OptionalValue mask = op.optionalInput(7))
        op.give(1, reshape(total(*mask, {1}), {-1}));
    op.give(2, sum);
    return scaleAndShift(normalize(sum, {-1}, op.number("epsilon").value_or(1e-12)), op.input(5), op.optionalInput(6));
}

Value onnxGatherNd(Call& op)
{
    require(!op.flag("batch_dims"));
    Values indices;
    for (std::int64_t axis = 0; axis < std::min(op.input(1).size(-1), op.input(0).rank()); ++axis)
        indices.push_back(pick(op.input(1), -1, axis));
    return gatherByAxes(op.input(0), indices);
}

Value trilu(Call& op)
{
    const Value x = op.input(0);
    const std::int64_t diagonal = op.hasInput(1) ? op.whole(1) : 0;
    return x * (op.flag("upper", true) ? negation(lowerTriangle(op.flow, x.size(-2), x.size(-1), diagonal - 1))
                                       : lowerTriangle(op.flow, x.size(-2), x.size(-1), diagonal));
}

Value constantOfShape(Call& op)
{
    const Constant* given = op.op().attributeAs<const Constant*>("value").value_or(nullptr);
    require(!given || !given->ints.empty() || !given->floats.empty());
    const double filler = !given ? 0 : given->ints.empty() ? given->floats[0] : static_cast<double>(given->ints[0]);
    return broadcast(scalar(op.flow, storedAs(filler, op.resultType())), op.resultSizes());
}

Value onnxTranspose(Call& op)
{
    Sizes order = axesOrFirst(op.integers("perm"), op.input(0).sizes().size());
    if (op.integers("perm").empty())
        std::ranges::reverse(order);
    return transpose(op.input(0), order);
}

const FormulaRow onnxFormulas[] = {
    {"MatMul Einsum Relu LeakyRelu PRelu Gelu Sigmoid HardSigmoid HardSwish Mish Tanh Softmax LogSoftmax Softplus Clip "
     "BatchNormalization LayerNormalization RMSNormalization SimplifiedLayerNormalization GroupNormalization "
     "InstanceNormalization MaxPool GlobalMaxPool GlobalAveragePool ReduceSum ReduceMean ReduceMax Dropout Reshape "
     "Flatten Squeeze Unsqueeze Concat Split Tile Expand Cast CastLike Add Sub Mul Div Pow Sqrt Reciprocal Neg "
     "Exp "
     "Erf Sin Cos Floor Max Min IsNaN Where",
     [](Call& op) {
         require(!op.flag("broadcast") || !op.number("axis")); // Before opset 7, it lined operands up in another way.
         return byKind(op);
     }},
    {"Conv ConvTranspose", onnxConv},
    {"Gemm", gemm},
    {"AveragePool", [](Call& op) { return poolOf(op, op.settings(), op.flag("count_include_pad")); }},
    {"Transpose", onnxTranspose},
    {"Slice", onnxSlice},
    {"Pad", onnxPad},
    {"Resize", onnxResize},
    {"LSTM GRU RNN", onnxRecurrence},
    {"Attention", onnxAttention},
    {"QuantizeLinear", quantize},
    {"DequantizeLinear", dequantize},
    {"MatMulInteger ConvInteger", integerProduct},
    {"DynamicQuantizeLinear",
     [](Call& op) {
         op.traits.noteRounding(op.resultType());
         op.give(1, op.constant(1));
         op.give(2, op.constant(0));
         return op.input(0);
     }},
    {"Gather",
     [](Call& op) {
         const bool isQuantized = op.input(0).isConstant() && op.input(0).numbers->integers; // A later op scales it.
         return gather(isQuantized ? roundedToWholes(op.input(0)) : op.input(0), op.input(1), op.integer("axis", 0));
     }},
    {"QLinearConv QLinearMatMul", quantizedProduct},
    {"GatherND", onnxGatherNd},
    {"GatherElements", [](Call& op) { return gatherElements(op.input(0), op.input(1), op.integer("axis", 0)); }},
    {"Trilu", trilu},
    {"ConstantOfShape", constantOfShape},
    {"Range", [](Call& op) { return positions(op.flow, countOf(op.resultSizes())) * op.input(2) + op.input(0); }},
    {"DepthToSpace",
     [](Call& op) { return depthToSpace(op.input(0), op.integer("blocksize", 0), op.text("mode") != "CRD"); }},
    {"SpaceToDepth", [](Call& op) { return spaceToDepth(op.input(0), op.integer("blocksize", 0), true); }},
    {"Elu", [](Call& op) { return elu(op.input(0), op.number("alpha").value_or(1)); }},
    {"Selu",
     [](Call& op) {
         return elu(op.input(0), op.number("alpha").value_or(1.67326324)) * op.number("gamma").value_or(1.05070099);
     }},
    {"Softsign", [](Call& op) { return op.input(0) / (absolute(op.input(0)) + 1); }},
    {"ReduceMin", [](Call& op) { return reduceAs(op, least, listOrInput(op, "axes", 1)); }},
    {"ReduceL2",
     [](Call& op) {
         const auto squares = [](const Value& x, const Sizes& axes) { return total(power(x, 2), axes); };
         return power(reduceAs(op, squares, listOrInput(op, "axes", 1)), 0.5);
     }},
    {"ArgMax",
     [](Call& op) {
         require(!op.flag("select_last_index"));
         return reshape(positionOfGreatest(op.input(0), op.integer("axis", 0)), op.resultSizes());
     }},
    {"CumSum",
     [](Call& op) {
         require(!op.flag("exclusive") && !op.flag("reverse"));
         return runningTotal(op.input(0), op.whole(1));
     }},
    {"Sum", sumOfAll},
    {"Abs", [](Call& op) { return absolute(op.input(0)); }},
    {"Log", elementwise<Function::Log>},
    {"Round", elementwise<Function::Round>},
    {"And", elementwise<Function::Multiply>},
    {"Or", elementwise<Function::Maximum>},
    {"Not", [](Call& op) { return negation(op.input(0)); }},
    {"Less", comparison<Relation::Less>},
    {"LessOrEqual", comparison<Relation::LessOrEqual>},
    {"Greater", comparison<Relation::Greater>},
    {"GreaterOrEqual", comparison<Relation::GreaterOrEqual>},
    {"Equal", comparison<Relation::Equal>},
};

const FormulaRow runtimeFormulas[] = {
    {"FusedConv", onnxConv},
    {"FusedGemm FusedMatMul", gemm},
    {"QuantizeLinear", quantize},
    {"DequantizeLinear", dequantize},
    {"Gelu BiasGelu FastGelu",
     [](Call& op) {
         const Value x = scaleAndShift(op.input(0), {}, op.optionalInput(1));
         return activate(LayerKind::Gelu, x, {.usesTanh = op.type() == "FastGelu"});
     }},
    {"QLinearAdd", [](Call& op) { return asIntegers(op, realOperand(op, 0) + realOperand(op, 3), 6); }},
    {"QuickGelu",
     [](Call& op) { return op.input(0) * apply(Function::Sigmoid, op.input(0) * op.number("alpha").value_or(1.702)); }},
    {"SkipLayerNormalization SkipSimplifiedLayerNormalization", skipNorm},
    {"EmbedLayerNormalization", embedAndNormalize},
    {"Attention MultiHeadAttention", runtimeAttention},
};

} // namespace
} // namespace twinscope::steps

twinscope::steps::Formula twinscope::onnx::formulaOf(const Op& op)
{
    static const steps::FormulaTable standard(steps::onnxFormulas);
    static const steps::FormulaTable runtime(steps::runtimeFormulas);
    const std::string_view domain = op.type->domain;
    return domain.empty()              ? standard.find(op.type->name)
           : domain == "com.microsoft" ? runtime.find(op.type->name)
                                       : nullptr;
}
