#include "engine/frameworks/pytorch/Formulas.h"

#include "engine/conversion/steps/Formulas.h"

#include <algorithm>
#include <numeric>

namespace twinscope::steps {
namespace {

// The next of the sizes that other ops work out, unless the file states it.
std::int64_t statedOrInput(Call& op, std::string_view name, std::size_t input)
{
    return op.op().attribute(name) || !op.hasInput(input) ? op.integer(name, 0) : op.whole(input);
}

Value withAlpha(Call& op)
{
    auto [a, b] = twoOperands(op);
    if (op.type() == "rsub" && op.hasInput(1))
        std::swap(a, b);
    return a + b * (op.number("alpha").value_or(1) * (op.type().starts_with("add") ? 1 : -1));
}

Value division(Call& op)
{
    const auto [a, b] = twoOperands(op);
    const std::string_view mode = op.type() == "floor_divide" ? "floor" : op.text("rounding_mode");
    return mode.empty() ? a / b : mode == "trunc" ? truncated(a / b) : apply(Function::Floor, a / b + 1e-9);
}

Value addedProduct(Call& op)
{
    return matmul(op.input(0), op.input(1)) * op.number("alpha").value_or(1) +
           op.input(2) * op.number("beta").value_or(1);
}

Value where(Call& op)
{
    const auto branch = [&](std::size_t at, std::string_view name) {
        return op.hasInput(at) ? op.input(at) : op.constant(op.required(name));
    };
    return choose(op.input(0), branch(1, op.type() == "where" ? "self" : "value"), branch(2, "other"));
}

Value filled(Call& op)
{
    const std::string_view type = op.type();
    double filler = type.find("ones") != std::string_view::npos || op.flag("fill_value") ? 1 : 0;
    if (type.find("full") != std::string_view::npos || type == "scalar_tensor") {
        require(op.op().attribute("fill_value") || op.op().attribute("s"));
        filler = op.number("fill_value").value_or(op.number("s").value_or(filler));
    }
    return broadcast(op.constant(filler), op.resultSizes());
}

// Of start and end, those that are no attribute are inputs, in that order.
Value range(Call& op)
{
    const bool startsAtInput = op.text("overload").starts_with("start") && !op.number("start");
    const double start = startsAtInput ? op.real(0) : op.number("start").value_or(0);
    require(op.op().inputs.size() == (startsAtInput ? 1U : 0U) + (op.number("end") ? 0U : 1U));
    return positions(op.flow, countOf(op.resultSizes())) * op.number("step").value_or(1) + start;
}

Value sliced(Call& op)
{
    const Value x = op.input(0);
    const std::int64_t axis = x.axisOf(op.integer("dim", 0));
    if (op.type().starts_with("select"))
        return pick(x, axis, statedOrInput(op, "index", 1));
    const Sizes sizes = op.resultSizes();
    require(std::ssize(sizes) == x.rank());
    const std::int64_t step = op.integer("step", 1);
    // A lone input is the start or the end, and only one of the two can give this many elements.
    const bool hasEnd = op.op().attribute("end") || op.op().attribute("length");
    if (op.op().attribute("start") || !op.hasInput(1) || op.hasInput(2) || hasEnd)
        return slice(x, axis, statedOrInput(op, "start", 1), sizes[axis], step);
    const std::int64_t given = std::clamp(op.whole(1), -x.size(axis), x.size(axis));
    const std::int64_t bound = given < 0 ? given + x.size(axis) : given;
    require(step == 1 && (bound == sizes[axis]) != (x.size(axis) - bound == sizes[axis]));
    return slice(x, axis, bound == sizes[axis] ? 0 : bound, sizes[axis]);
}

Value indexed(Call& op)
{
    Values indices;
    std::int64_t first = 0;
    for (std::size_t at = 1; at < op.op().inputs.size(); ++at) {
        require(op.inputType(at) != DataType::Bool);
        if (op.hasInput(at) || !indices.empty())
            indices.push_back(op.input(at));
        else
            ++first;
    }
    require(first == 0 || indices.size() == 1);
    return indices.size() == 1 ? gather(op.input(0), indices[0], first) : gatherByAxes(op.input(0), indices);
}

Value padded(Call& op)
{
    const Value x = op.input(0);
    const Sizes given = op.integers(op.op().attribute("pad") ? "pad" : "padding");
    Sizes widths(2 * x.sizes().size());
    require(given.size() <= widths.size() && given.size() % 2 == 0);
    std::size_t next = 1;
    for (std::size_t at = 0; at < given.size(); ++at)
        widths[widths.size() - 1 - (at ^ 1U)] = given[at] == noneInList ? op.whole(next++) : given[at];
    const std::string_view mode = op.type() == "pad" ? op.text("mode") : op.type();
    return pad(x, widths,
               mode.starts_with("reflect")    ? PadMode::Reflect
               : mode.starts_with("replicat") ? PadMode::Edge
               : mode == "circular"           ? PadMode::Wrap
                                              : PadMode::Constant,
               op.number("value").value_or(0));
}

Value adaptivePool(Call& op)
{
    const Value x = moveAxis(op.input(0), 1, -1);
    const Sizes sizes = op.resultSizes();
    require(x.rank() > 2 && std::ssize(op.integers("output_size")) == x.rank() - 2 && std::ssize(sizes) == x.rank());
    Window window{.resultSizes = Sizes(sizes.begin() + 2, sizes.end())};
    for (std::int64_t axis = 1; axis < x.rank() - 1; ++axis) {
        require(x.size(axis) % sizes[axis + 1] == 0);
        window.kernel.push_back(x.size(axis) / sizes[axis + 1]);
    }
    window.stride = window.kernel;
    return moveAxis((op.type().find("max") == std::string_view::npos ? averagePool : maxPool)(x, window), -1, 1);
}

Value upsampled(Call& op)
{
    Value x = op.input(0);
    const Sizes sizes = op.resultSizes();
    const bool isNearest = op.type().find("nearest") != std::string_view::npos;
    const bool isExact = op.type().find("exact") != std::string_view::npos;
    const FloatList scales = op.op().attributeAs<FloatList>("scale_factors").value_or(FloatList());
    require(std::ssize(sizes) == x.rank() && (scales.empty() || scales.size() + 2 == sizes.size()));
    const Interpolation how = isExact                          ? Interpolation::RoundUp
                              : isNearest                      ? Interpolation::Floor
                              : op.type().ends_with("cubic2d") ? Interpolation::Cubic
                                                               : Interpolation::Linear;
    const Corners corners = op.flag("align_corners") ? Corners::Aligned
                            : isNearest && !isExact  ? Corners::Asymmetric
                                                     : Corners::HalfPixel;
    for (std::int64_t axis = 2; axis < x.rank(); ++axis)
        x = resize(x, axis, sizes[axis], how, corners, scales.empty() ? std::nullopt : std::optional(scales[axis - 2]));
    return x;
}

Value attention(Call& op)
{
    OptionalValue mask = op.optionalInput(3);
    if (mask && op.inputType(3) == DataType::Bool)
        mask = maskOf(*mask);
    if (op.flag("is_causal"))
        mask = scaleAndShift(causalMask(op.input(0), op.input(1)), {}, mask);
    if (op.number("dropout_p").value_or(0) > 0)
        op.noteTraining();
    return attend(op.input(0), op.input(1), op.input(2), op.number("scale"), mask);
}

Value recurrence(Call& op)
{
    const bool isLstm = op.type() == "lstm";
    const std::int64_t layerCount = op.integer("num_layers", 1);
    const std::int64_t directions = op.flag("bidirectional") ? 2 : 1;
    const bool hasBiases = op.flag("has_biases");
    std::size_t next = isLstm ? 3 : 2;
    require(layerCount > 0 && std::ssize(op.op().inputs) - static_cast<std::int64_t>(next) ==
                                  countOf(Sizes{layerCount, directions, hasBiases ? 4 : 2}));
    if (op.flag("train") && op.number("dropout").value_or(0) > 0)
        op.noteTraining();
    const std::int64_t batchAxis = op.flag("batch_first") ? 0 : 1;
    Value x = moveAxis(op.input(0), batchAxis, 0);
    Values states;
    Values cells;
    for (std::int64_t layer = 0; layer < layerCount; ++layer) {
        Values sequences;
        for (std::int64_t direction = 0; direction < directions; ++direction, next += hasBiases ? 4 : 2) {
            const RecurrentResults results =
                recur(x, {.gates = isLstm               ? "ifco"
                                   : op.type() == "gru" ? "rzn"
                                                        : "h",
                          .weight = op.input(next),
                          .recurrentWeight = op.input(next + 1),
                          .bias = hasBiases ? op.optionalInput(next + 2) : std::nullopt,
                          .recurrentBias = hasBiases ? op.optionalInput(next + 3) : std::nullopt,
                          .firstState = pick(op.input(1), 0, std::ssize(states)),
                          .firstCell = isLstm ? OptionalValue(pick(op.input(2), 0, std::ssize(states))) : std::nullopt,
                          .isReversed = direction == 1,
                          .usesRelu = op.type() == "rnn_relu"});
            sequences.push_back(results.sequence);
            states.push_back(insertAxis(results.lastState, 0));
            cells.push_back(insertAxis(results.lastCell, 0));
        }
        x = concat(std::move(sequences), 2);
    }
    op.give(1, concat(std::move(states), 0));
    op.give(2, concat(std::move(cells), 0));
    return moveAxis(x, 0, batchAxis);
}

Value triangle(Call& op)
{
    const Value x = op.input(0);
    const std::int64_t diagonal = op.integer("diagonal", 0);
    require(!op.hasInput(1) && diagonal > noneInList);
    return x * (op.type().starts_with("tril") ? lowerTriangle(op.flow, x.size(-2), x.size(-1), diagonal)
                                              : negation(lowerTriangle(op.flow, x.size(-2), x.size(-1), diagonal - 1)));
}

Value rolled(Call& op)
{
    Value x = op.input(0);
    const Sizes shifts = op.integers("shifts");
    const Sizes axes = op.integers("dims");
    require(shifts.size() == axes.size() && !op.hasInput(1));
    for (std::size_t at = 0; at < axes.size(); ++at) {
        const std::int64_t length = x.size(axes[at]);
        if (const std::int64_t moved = (shifts[at] % length + length) % length; moved > 0)
            x = concat({slice(x, axes[at], -moved, moved), slice(x, axes[at], 0, length - moved)}, axes[at]);
    }
    return x;
}

Value rmsNorm(Call& op)
{
    const double epsilon = op.number("eps").value_or(std::numeric_limits<float>::epsilon());
    return scaleAndShift(normalize(op.data(), op.settings().axes, epsilon, false), op.operand(OperandRole::Scale), {});
}

Value norm(Call& op)
{
    require(op.number("ord").value_or(op.number("p").value_or(2)) == 2);
    return power(
        reduceAs(
            op, [](const Value& x, const Sizes& axes) { return total(power(x, 2), axes); }, op.integers("dim")),
        0.5);
}

Value spread(Call& op)
{
    const Value x = op.input(0);
    Sizes axes = op.integers("dim");
    if (axes.empty()) {
        axes.resize(x.sizes().size());
        std::iota(axes.begin(), axes.end(), 0);
    }
    const Value squares = total(power(x - mean(x, axes), 2), axes);
    const std::int64_t count = x.view.count() / squares.view.count();
    const double freedom =
        static_cast<double>(count) - op.number("correction").value_or(op.flag("unbiased", true) ? 1 : 0);
    require(freedom > 0);
    const Value variance = reshape(squares * (1 / freedom), op.resultSizes());
    if (op.type().ends_with("_mean"))
        op.give(1, reshape(mean(x, axes), op.resultSizes()));
    return op.type().starts_with("std") ? power(variance, 0.5) : variance;
}

const FormulaRow torchFormulas[] = {
    {"conv1d conv2d conv3d convolution _convolution conv_transpose1d conv_transpose2d conv_transpose3d linear matmul "
     "mm "
     "bmm mv dot einsum embedding relu relu6 leaky_relu selu gelu sigmoid hardsigmoid hardswish silu mish tanh softmax "
     "_softmax _safe_softmax log_softmax _log_softmax clamp clip clamp_min clamp_max hardtanh batch_norm "
     "_native_batch_norm_legit _native_batch_norm_legit_no_training _native_batch_norm_legit_functional layer_norm "
     "native_layer_norm group_norm native_group_norm max_pool1d max_pool2d max_pool3d max_pool2d_with_indices sum mean "
     "amax max view reshape _unsafe_view view_copy unflatten view_as reshape_as flatten ravel squeeze squeeze_copy "
     "unsqueeze unsqueeze_copy transpose permute t numpy_T mT swapaxes swapdims permute_copy transpose_copy t_copy cat "
     "concat concatenate split split_with_sizes chunk unbind unsafe_split unsafe_chunk repeat tile expand expand_as "
     "expand_copy broadcast_to index_select to _to_copy type_as dropout native_dropout feature_dropout alpha_dropout "
     "mul "
     "multiply pow square sqrt rsqrt reciprocal neg negative exp erf erfc sin cos floor maximum minimum isnan",
     byKind},
    {"add sub subtract rsub", withAlpha},
    {"div divide true_divide floor_divide", division},
    {"addmm baddbmm", addedProduct},
    {"where masked_fill", where},
    {"zeros ones full zeros_like ones_like full_like new_zeros new_ones new_full scalar_tensor", filled},
    {"arange", range},
    {"slice slice_copy narrow select select_copy", sliced},
    {"index _unsafe_index", indexed},
    {"gather", [](Call& op) { return gatherElements(op.input(0), op.input(1), op.integer("dim", 0)); }},
    {"stack", [](Call& op) { return stackAlong(op, op.integer("dim", 0)); }},
    {"pad constant_pad_nd reflection_pad1d reflection_pad2d replication_pad1d replication_pad2d", padded},
    {"avg_pool1d avg_pool2d avg_pool3d",
     [](Call& op) {
         require(!op.number("divisor_override"));
         return poolOf(op, op.settings(), op.flag("count_include_pad", true));
     }},
    {"adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d _adaptive_avg_pool2d adaptive_max_pool1d "
     "adaptive_max_pool2d",
     adaptivePool},
    {"upsample_nearest1d upsample_nearest2d upsample_nearest3d _upsample_nearest_exact2d upsample_linear1d "
     "upsample_bilinear2d upsample_trilinear3d upsample_bicubic2d",
     upsampled},
    {"scaled_dot_product_attention", attention},
    {"lstm gru rnn_tanh rnn_relu", recurrence},
    {"tril triu", triangle},
    {"roll", rolled},
    {"rms_norm", rmsNorm},
    {"linalg_vector_norm", norm},
    {"var std var_mean std_mean", spread},
    {"instance_norm",
     [](Call& op) {
         require(op.flag("use_input_stats", true));
         return byKind(op);
     }},
    {"prelu", [](Call& op) { return leakyRelu(op.input(0), alongAxis(op.input(1), op.input(0), 1)); }},
    {"elu",
     [](Call& op) {
         require(op.kind() == OpKind::Elu);
         return elu(op.input(0), op.required("alpha"));
     }},
    {"softplus",
     [](Call& op) { return apply(Function::Softplus, op.input(0) * op.required("beta")) * (1 / op.required("beta")); }},
    {"glu",
     [](Call& op) {
         const std::int64_t axis = op.integer("dim", -1);
         const std::int64_t half = op.input(0).size(axis) / 2;
         return slice(op.input(0), axis, 0, half) * apply(Function::Sigmoid, slice(op.input(0), axis, half, half));
     }},
    {"flip",
     [](Call& op) {
         Value x = op.input(0);
         for (const std::int64_t axis : op.integers("dims"))
             x = flip(x, axis);
         return x;
     }},
    {"repeat_interleave",
     [](Call& op) {
         require(op.number("repeats") && op.number("dim"));
         return repeatEach(op.input(0), op.integer("dim", 0), op.integer("repeats", 0));
     }},
    {"pixel_shuffle", [](Call& op) { return depthToSpace(op.input(0), op.integer("upscale_factor", 0), false); }},
    {"pixel_unshuffle", [](Call& op) { return spaceToDepth(op.input(0), op.integer("downscale_factor", 0), false); }},
    {"amin", [](Call& op) { return reduceAs(op, least, op.integers("dim")); }},
    {"argmax",
     [](Call& op) {
         require(op.number("dim").has_value());
         return reshape(positionOfGreatest(op.input(0), op.integer("dim", 0)), op.resultSizes());
     }},
    {"diff",
     [](Call& op) {
         require(op.integer("n", 1) == 1 && op.inputType(0) != DataType::Bool);
         const std::int64_t axis = op.integer("dim", -1);
         Values parts = {op.input(0)};
         if (op.hasInput(1))
             parts.insert(parts.begin(), op.input(1));
         if (op.hasInput(2))
             parts.push_back(op.input(2));
         const Value all = concat(std::move(parts), axis);
         return slice(all, axis, 1, all.size(axis) - 1) - slice(all, axis, 0, all.size(axis) - 1);
     }},
    {"cumsum", [](Call& op) { return runningTotal(op.input(0), op.integer("dim", 0)); }},
    {"abs", [](Call& op) { return absolute(op.input(0)); }},
    {"log", elementwise<Function::Log>},
    {"round", elementwise<Function::Round>},
    {"lt", comparison<Relation::Less>},
    {"le", comparison<Relation::LessOrEqual>},
    {"gt", comparison<Relation::Greater>},
    {"ge", comparison<Relation::GreaterOrEqual>},
    {"eq", comparison<Relation::Equal>},
    {"ne", comparison<Relation::NotEqual>},
    {"logical_and logical_or logical_not __and__ __or__ bitwise_and bitwise_or bitwise_not",
     [](Call& op) {
         require(op.inputType(0) == DataType::Bool && (!op.hasInput(1) || op.inputType(1) == DataType::Bool));
         if (op.type().find("not") != std::string_view::npos)
             return negation(op.input(0));
         const bool needsBoth = op.type().find("and") != std::string_view::npos;
         return apply(needsBoth ? Function::Multiply : Function::Maximum, op.input(0), op.input(1));
     }},
};

} // namespace
} // namespace twinscope::steps

twinscope::steps::Formula twinscope::pytorch::formulaOf(const Op& op)
{
    static const steps::FormulaTable table(steps::torchFormulas, '_');
    return table.find(op.type->name);
}
