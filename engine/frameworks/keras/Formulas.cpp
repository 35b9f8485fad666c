#include "engine/frameworks/keras/Formulas.h"

#include "engine/analysis/PassThrough.h"
#include "engine/base/Text.h"
#include "engine/conversion/steps/Formulas.h"
#include "engine/frameworks/keras/Settings.h"
#include "engine/frameworks/keras/read/ModelDetails.h"
#include "engine/frameworks/keras/rules/Rules.h"

#include <algorithm>
#include <charconv>

namespace twinscope::steps {
namespace {

std::int64_t channelsOf(Call& op)
{
    return keras::hasChannelsFirst(op.op()) ? 1 : -1;
}

OptionalValue ownWeight(Call& op, std::string_view name)
{
    const TensorId weight = keras::weightNamed(op.graph(), op.op(), name);
    for (std::size_t at = 0; weight != TensorId::None && at < op.op().inputs.size(); ++at) {
        if (sourceOf(op.graph(), op.op().inputs[at]) == op.graph().producer(weight)) // In a wrapper it is a parameter.
            return op.optionalInput(at);
    }
    return std::nullopt;
}

Value neededWeight(Call& op, std::string_view name)
{
    const OptionalValue weight = ownWeight(op, name);
    if (!weight)
        throw NotUnderstood();
    return *weight;
}

Value withActivation(Call& op, const Value& x)
{
    const std::string_view name = op.text("activation");
    const LayerKind kind = keras::activationLayerOf(op.op());
    if (name == "softsign")
        return x / (absolute(x) + 1);
    if (name == "exponential")
        return apply(Function::Exp, x);
    require(kind != LayerKind::Op || name.empty() || name == "linear");
    return activate(kind, x, {.scale = kind == LayerKind::LeakyRelu ? 0.2 : op.number("hard_sigmoid_slope")});
}

// Weights beyond the usual ones are those of LoRA or of quantization.
Value kerasLayer(Call& op)
{
    require(op.op().inputs.size() <= 3);
    const Settings settings = op.settings();
    const Value x = op.input(0);
    const OptionalValue bias = op.optionalInput(2);
    if (op.kind() == OpKind::Linear)
        return withActivation(op, scaleAndShift(matmul(x, op.input(1)), {}, bias));
    if (op.kind() == OpKind::Einsum)
        return withActivation(op, scaleAndShift(einsum(settings.equation, x, op.input(1)), {}, bias));
    require(settings.weightOrder != "OIK" && op.integers("output_padding").empty()); // Theano flips its kernels.
    const Value result = convolutionOf(op, x, op.input(1), settings, op.kind());
    return withActivation(op, bias ? result + alongAxis(*bias, result, channelsOf(op)) : result);
}

Value separableConv(Call& op)
{
    Settings window{.weightOrder = "KIO",
                    .stride = op.integers("strides"),
                    .dilation = op.integers("dilation_rate"),
                    .samePadding =
                        op.text("padding") == "same" ? Settings::SamePadding::MoreAfter : Settings::SamePadding::No,
                    .hasChannelsLast = channelsOf(op) < 0};
    require(op.text("padding") != "causal");
    const Value each =
        moveAxis(convolutionOf(op, op.input(0), op.input(1), window, OpKind::DepthwiseConv), channelsOf(op), -1);
    const Value mixed = matmul(each, reshape(op.input(2), {each.size(-1), -1}));
    return withActivation(op, moveAxis(scaleAndShift(mixed, {}, op.optionalInput(3)), -1, channelsOf(op)));
}

Value kerasRelu(Call& op)
{
    require(op.number("threshold").value_or(0) == 0);
    const Value x = op.input(0);
    return clip(x, 0, op.number("max_value").value_or(unbounded)) +
           clip(x, -unbounded, 0) * op.number("negative_slope").value_or(0);
}

Value multiHeadAttention(Call& op)
{
    const Sizes axes = op.integers("attention_axes");
    require(!op.flag("masks") && op.input(0).rank() == 3 && (axes.empty() || axes == Sizes{1}) &&
            !op.flag("use_gate") && op.integers("sliding_window").empty());
    const auto project = [&](const std::string& name, const Value& x) {
        const Value kernel = neededWeight(op, name + "/kernel");
        const Value heads = scaleAndShift(einsum("abc,cde->abde", x, kernel), {}, ownWeight(op, name + "/bias"));
        return moveAxis(heads, 2, 1);
    };
    const Value query = project("query", op.input(0));
    const Value key = project("key", op.optionalInput(2).value_or(op.input(1)));
    const OptionalValue mask = op.flag("use_causal_mask") ? OptionalValue(causalMask(query, key)) : std::nullopt;
    const Value mixed = attend(query, key, project("value", op.input(1)), std::nullopt, mask);
    return scaleAndShift(einsum("acbd,cde->abe", mixed, neededWeight(op, "output/kernel")), {},
                         ownWeight(op, "output/bias"));
}

// One direction, whose weights have names that start with `prefix`.
RecurrentResults runCell(Call& op, const std::string& prefix, bool isReversed, bool resetsAfter)
{
    const std::string_view inner = op.text("recurrent_activation");
    const bool usesRelu = op.kind() == OpKind::Rnn && op.text("activation") == "relu";
    require(!op.flag("stateful") && !op.flag("masks") && !op.flag("time_major") &&
            (usesRelu || op.text("activation") == "tanh") && (inner.empty() || inner == "sigmoid"));
    Recurrent layer{.gates = op.kind() == OpKind::Lstm  ? "ifco"
                             : op.kind() == OpKind::Gru ? "zrn"
                                                        : "h",
                    .weight = transpose(neededWeight(op, prefix + "kernel"), {1, 0}),
                    .recurrentWeight = transpose(neededWeight(op, prefix + "recurrent_kernel"), {1, 0}),
                    .bias = ownWeight(op, prefix + "bias"),
                    .isReversed = isReversed,
                    .resetsAfter = resetsAfter,
                    .usesRelu = usesRelu};
    if (const OptionalValue both = layer.bias; both && both->rank() == 2) {
        layer.bias = pick(*both, 0, 0);
        layer.recurrentBias = pick(*both, 0, 1);
    }
    return recur(op.input(0), layer);
}

Value kerasRecurrence(Call& op)
{
    require(op.op().inputs.size() <= 4);
    const RecurrentResults results = runCell(op, {}, op.flag("go_backwards"), op.flag("reset_after"));
    op.give(1, results.lastState);
    op.give(2, results.lastCell);
    return !op.flag("return_sequences") ? results.lastState
           : op.flag("go_backwards")    ? flip(results.sequence, 1)
                                        : results.sequence;
}

Value bidirectional(Call& op)
{
    const auto isWeight = [&](TensorId input) {
        return input == TensorId::None || op.graph().op(sourceOf(op.graph(), input)).kind == OpKind::Variable;
    };
    require(op.integers("units").size() == 2 && op.kind() != OpKind::OtherLayer && !op.flag("go_backwards") &&
            !op.op().attribute("backward_activation") && !op.op().attribute("backward_recurrent_activation") &&
            op.hasInput(0) && std::ranges::all_of(op.op().inputs.subspan(1), isWeight));
    Sizes resetsAfter = op.integers("reset_after");
    resetsAfter.resize(2);
    const std::string_view mode = op.text("merge_mode");
    Values both;
    std::size_t nextOutput = mode.empty() ? 2 : 1;
    for (const bool isReversed : {false, true}) {
        const RecurrentResults results =
            runCell(op, isReversed ? "backward/" : "forward/", isReversed, resetsAfter[both.size()] != 0);
        both.push_back(op.flag("return_sequences") ? results.sequence : results.lastState);
        op.give(nextOutput++, results.lastState);
        if (op.kind() == OpKind::Lstm)
            op.give(nextOutput++, results.lastCell);
    }
    if (mode.empty()) {
        op.give(1, both[1]);
        return both[0];
    }
    require(mode == "concat" || mode == "mul" || mode == "sum" || mode == "ave");
    return mode == "concat" ? concat(both, -1)
           : mode == "mul"  ? both[0] * both[1]
                            : (both[0] + both[1]) * (mode == "ave" ? 0.5 : 1);
}

// Each sample of the first input against the same sample of the second.
Value batchDot(Call& op)
{
    const Sizes axes = op.integers("axes");
    require(!axes.empty() && axes.size() <= 2 && !op.flag("masks"));
    const double largestInverse = keras::detailsOf(op.graph()).isBeforeKeras3 ? 1e6 : 1e7;
    const auto rows = [&](std::size_t at, std::int64_t axis) {
        Value x = moveAxis(op.input(at), axis, -1);
        if (op.flag("normalize"))
            x = x * clip(power(total(power(x, 2), {-1}), -0.5), -unbounded, largestInverse);
        return reshape(x, {x.size(0), -1, x.size(-1)});
    };
    return reshape(matmul(rows(0, axes.front()), moveAxis(rows(1, axes.back()), 1, 2)), op.resultSizes());
}

// A number, or one for each channel.
Value statedFactor(Call& op, std::string_view name)
{
    Values parts;
    for (const double each : op.op().attributeAs<FloatList>(name).value_or(FloatList()))
        parts.push_back(reshape(op.constant(each), {1}));
    for (const std::int64_t each : op.op().attributeAs<IntList>(name).value_or(IntList()))
        parts.push_back(wholeNumbers(op.flow, {each}));
    return parts.empty() ? op.constant(op.required(name)) : concat(std::move(parts), 0);
}

Value normalization(Call& op)
{
    const Sizes axes = op.integers("axis");
    require(axes.size() <= 1 && !op.flag("invert"));
    const auto figure = [&](std::size_t at, std::string_view name) {
        const Value all = op.hasInput(at) ? op.input(at) : statedFactor(op, name);
        return axes.empty() ? all : alongAxis(all, op.input(0), axes[0]);
    };
    return (op.input(0) - figure(1, "mean")) / clip(power(figure(2, "variance"), 0.5), 1e-7, unbounded);
}

Value withMargins(Call& op)
{
    const bool crops = op.kind() == OpKind::Slice;
    const Value x = moveAxis(op.input(0), channelsOf(op), -1);
    const Sizes given = op.integers(crops ? "cropping" : "padding");
    require(std::ssize(given) == 2 * (x.rank() - 2) && std::ranges::count(given, noneInList) == 0);
    Sizes widths(2 * x.sizes().size());
    std::ranges::transform(given, widths.begin() + 2, [&](std::int64_t width) { return crops ? -width : width; });
    return moveAxis(pad(x, widths), -1, channelsOf(op));
}

Value kerasResize(Call& op)
{
    const std::string_view how = op.text("interpolation").empty() ? "nearest" : op.text("interpolation");
    require((how == "nearest" || how == "bilinear") && !op.flag("crop_to_aspect_ratio") &&
            !op.flag("pad_to_aspect_ratio") && !op.flag("antialias"));
    Value x = op.input(0);
    const Sizes sizes = op.resultSizes();
    require(std::ssize(sizes) == x.rank());
    for (std::int64_t axis = 0; axis < x.rank(); ++axis)
        x = resize(x, axis, sizes[axis], how == "nearest" ? Interpolation::RoundUp : Interpolation::Linear,
                   Corners::HalfPixel);
    return x;
}

// The attribute is the index as Python spells it: [:, 1:, None, ...].
Value kerasItem(Call& op)
{
    std::string text(op.text("index"));
    std::erase_if(text, [](char c) { return c == '[' || c == ']' || c == ' '; });
    require(text.find('?') == std::string::npos);
    std::vector<std::string_view> parts;
    for (std::string_view rest = text; !rest.empty();)
        parts.push_back(takeUntil(rest, ','));
    const auto numberOr = [](std::string_view word, std::int64_t usual) {
        std::from_chars(word.data(), word.data() + word.size(), usual);
        return usual;
    };
    Value x = op.input(0);
    const Sizes sizes = op.resultSizes();
    const std::int64_t elided = x.rank() - std::ssize(parts) + std::ranges::count(parts, "None") + 1;
    std::int64_t axis = 0;
    for (std::string_view part : parts) {
        if (part == "...") {
            axis += elided;
        } else if (part == "None") {
            x = insertAxis(x, axis++);
        } else if (part.find(':') == std::string_view::npos) {
            x = pick(x, axis, numberOr(part, 0));
        } else {
            const std::string_view start = takeUntil(part, ':');
            takeUntil(part, ':');
            const std::int64_t step = numberOr(part, 1);
            require(axis >= 0 && axis < std::ssize(sizes));
            x = slice(x, axis, numberOr(start, step < 0 ? -1 : 0), sizes[axis], step);
            ++axis;
        }
    }
    return x;
}

Value unmasked(Call& op)
{
    require(!op.flag("masks") && !op.flag("rms_scaling") && !op.flag("renorm"));
    return byKind(op);
}

const FormulaRow kerasFormulas[] = {
    {"BatchNormalization SyncBatchNormalization LayerNormalization GroupNormalization RMSNormalization LeakyReLU PReLU "
     "Softmax MaxPooling1D MaxPooling2D MaxPooling3D AveragePooling1D AveragePooling2D AveragePooling3D "
     "GlobalMaxPooling1D GlobalMaxPooling2D GlobalMaxPooling3D GlobalAveragePooling1D GlobalAveragePooling2D "
     "GlobalAveragePooling3D Dropout SpatialDropout1D SpatialDropout2D SpatialDropout3D AlphaDropout Reshape Permute "
     "Concatenate Add Subtract Multiply Maximum Minimum ops.matmul ops.einsum ops.relu ops.relu6 ops.leaky_relu "
     "ops.selu "
     "ops.gelu ops.sigmoid ops.hard_sigmoid ops.hard_silu ops.silu ops.tanh ops.softmax ops.log_softmax ops.softplus "
     "ops.clip ops.sum ops.mean ops.max ops.amax ops.reshape ops.ravel ops.squeeze ops.expand_dims ops.transpose "
     "ops.concatenate ops.split ops.tile ops.broadcast_to ops.cast ops.add ops.subtract ops.multiply ops.divide "
     "ops.true_divide ops.power ops.square ops.sqrt ops.rsqrt ops.reciprocal ops.negative ops.exp ops.erf ops.sin "
     "ops.cos "
     "ops.floor ops.maximum ops.minimum ops.where tf.linalg.matmul tf.nn.relu tf.nn.relu6 tf.nn.gelu tf.math.sigmoid "
     "tf.math.tanh tf.nn.softmax tf.math.reduce_sum tf.math.reduce_mean tf.math.reduce_max tf.reshape tf.expand_dims "
     "tf.compat.v1.squeeze tf.compat.v1.transpose tf.concat tf.cast tf.__operators__.add tf.math.add tf.math.subtract "
     "tf.math.multiply tf.math.truediv",
     unmasked},
    {"Dense EinsumDense Conv1D Conv2D Conv3D Conv1DTranspose Conv2DTranspose Conv3DTranspose DepthwiseConv1D "
     "DepthwiseConv2D",
     kerasLayer},
    {"SeparableConv1D SeparableConv2D", separableConv},
    {"Embedding",
     [](Call& op) {
         require(op.op().inputs.size() == 2 && !op.flag("mask_zero"));
         return byKind(op);
     }},
    {"Flatten", [](Call& op) { return reshape(moveAxis(op.input(0), channelsOf(op), -1), op.resultSizes()); }},
    {"Activation", [](Call& op) { return withActivation(op, op.input(0)); }},
    {"ReLU", kerasRelu},
    {"ELU ops.elu", [](Call& op) { return elu(op.input(0), op.number("alpha").value_or(1)); }},
    {"MultiHeadAttention GroupQueryAttention", multiHeadAttention},
    {"LSTM GRU SimpleRNN", kerasRecurrence},
    {"Bidirectional", bidirectional},
    {"Dot", batchDot},
    {"Rescaling",
     [](Call& op) {
         require(op.number("scale") || channelsOf(op) < 0);
         return op.input(0) * statedFactor(op, "scale") + statedFactor(op, "offset");
     }},
    {"Normalization", normalization},
    {"UnitNormalization",
     [](Call& op) {
         const Value squares = total(power(op.input(0), 2), op.integers("axis"));
         return op.input(0) * clip(power(squares, -0.5), -unbounded, 1e12);
     }},
    {"ZeroPadding1D ZeroPadding2D ZeroPadding3D Cropping1D Cropping2D Cropping3D", withMargins},
    {"UpSampling1D UpSampling2D UpSampling3D Resizing", kerasResize},
    {"RepeatVector", [](Call& op) { return broadcast(insertAxis(op.input(0), 1), op.resultSizes()); }},
    {"Average", [](Call& op) { return sumOfAll(op) * (1 / static_cast<double>(op.inputs().size())); }},
    {"ops.get_item tf.__operators__.getitem", kerasItem},
    {"ops.stack tf.stack", [](Call& op) { return stackAlong(op, op.integer("axis", 0)); }},
    {"ops.abs ops.absolute tf.math.abs", [](Call& op) { return absolute(op.input(0)); }},
    {"ops.log tf.math.log", elementwise<Function::Log>},
    {"ActivityRegularization GaussianNoise GaussianDropout RandomBrightness RandomContrast RandomFlip RandomRotation "
     "RandomTranslation RandomZoom",
     [](Call& op) {
         if (op.flag("training"))
             op.noteTraining();
         return op.input(0);
     }},
};

} // namespace
} // namespace twinscope::steps

twinscope::steps::Formula twinscope::keras::formulaOf(const Op& op)
{
    static const steps::FormulaTable table(steps::kerasFormulas);
    return table.find(op.type->name);
}
