// ONNX's convolutions, pools, and ops that resize or sample an image.
#include "engine/shapes/rules/common/Windows.h"
#include "engine/shapes/rules/onnx/OnnxRules.h"

#include <cmath>

namespace twinscope::onnx {
namespace {

constexpr std::size_t noInput = std::numeric_limits<std::size_t>::max();

Integers perAxis(RuleContext& op, std::string_view name, std::size_t count, std::int64_t fallback)
{
    Integers values = op.intsAttr(name).value_or(Integers());
    if (!values.empty() && values.size() != count)
        op.fail(say("%1 has %2, but needs %3", name, counted(std::ssize(values), "item"), count));
    values.resize(count, fallback);
    return values;
}

std::vector<Window> windowsOf(RuleContext& op, const Shape& kernel)
{
    const std::size_t count = kernel.dims().size();
    const std::string_view autoPad = op.textAttr("auto_pad");
    const bool isSame = autoPad.starts_with("SAME");
    const Integers strides = perAxis(op, "strides", count, 1);
    const Integers dilations = perAxis(op, "dilations", count, 1);
    const Integers pads = isSame || autoPad == "VALID" ? Integers(2 * count) : perAxis(op, "pads", 2 * count, 0);
    std::vector<Window> windows;
    for (const Dim size : kernel) {
        const std::size_t at = windows.size();
        windows.push_back({.size = size,
                           .stride = strides[at],
                           .dilation = dilations[at],
                           .padding = {pads[at], pads[at + count]},
                           .padsToSame = isSame,
                           .rounding = op.flag("ceil_mode") ? Rounding::UpIfStarted : Rounding::Down});
    }
    return windows;
}

// The attribute is optional where there are weights to tell.
Shape kernelOf(RuleContext& op, const Shape& weights)
{
    if (const std::optional<Integers> listed = op.intsAttr("kernel_shape"))
        return Shape::ofIntegers(*listed);
    return (weights.hasRank() ? weights : rankAlone(op.shape(0))).from(2);
}

bool hasChannelsLast(const RuleContext& op)
{
    return op.flag("channels_last") || op.node().type->name.starts_with("Nhwc");
}

void checkChannels(RuleContext& op, const Shape& input, std::int64_t axis, const Shape& weights)
{
    const std::int64_t groups = op.intAttr("group", 1);
    if (groups == 1)
        op.unify(input, axis, weights, 1);
    else
        op.unify(input[axis], weights[1] * groups, "the input's channels and those of all groups");
}

template <std::size_t Weights>
Shape convolution(RuleContext& op)
{
    const Shape& weights = op.shape(Weights);
    const Shape kernel = kernelOf(op, weights);
    if (!kernel.hasRank())
        return Shape::unknown();
    const Shape input = op.shapeOfRank(0, kernel.rank() + 2);
    const bool isLast = hasChannelsLast(op);
    if (!op.node().type->name.starts_with("Nhwc")) // Those ops transpose their weights too.
        checkChannels(op, input, isLast ? -1 : 1, weights);
    return slide(op, input, isLast ? 1 : 2, windowsOf(op, kernel)).with(isLast ? -1 : 1, weights[0]);
}

Shape slidBack(RuleContext& op, const Shape& kernel)
{
    Shape shape = op.shapeOfRank(0, kernel.rank() + 2);
    const std::vector<Window> windows = windowsOf(op, kernel);
    const Integers extra = perAxis(op, "output_padding", windows.size(), 0);
    for (std::size_t at = 0; at < windows.size(); ++at) {
        const auto axis = static_cast<std::int64_t>(at + 2);
        Window window = windows[at];
        const Dim size = slideBack(op, shape[axis], window, extra[at]);
        // SAME only ever trims, so a window that is narrower than its stride falls short of it.
        window.padsToSame = false;
        shape.set(axis, minOf(size, slideBack(op, shape[axis], window, extra[at])));
    }
    return shape;
}

Shape transposedConvolution(RuleContext& op)
{
    const Shape& weights = op.shape(1);
    const Shape kernel = kernelOf(op, weights);
    if (!kernel.hasRank())
        return Shape::unknown();
    op.unify(op.shape(0), 1, weights, 0);
    const Shape shape = slidBack(op, kernel).with(1, weights[1] * op.intAttr("group", 1));
    // Some exporters list the batch and the channels too.
    const Shape stated = Shape::ofIntegers(op.intsAttr("output_shape").value_or(Integers()));
    return stated.rank() == 0 ? shape : shape.before(2) + stated.from(stated.rank() - kernel.rank());
}

void pool(RuleContext& op)
{
    const Shape kernel = Shape::ofIntegers(op.requiredInts("kernel_shape"));
    const Shape input = op.shapeOfRank(0, kernel.rank() + 2);
    op.setAllOutputs(slide(op, input, hasChannelsLast(op) ? 1 : 2, windowsOf(op, kernel)));
}

Shape globalPool(RuleContext& op)
{
    Shape shape = op.shape(0);
    for (std::int64_t axis = 2; axis < shape.rank(); ++axis)
        shape.set(hasChannelsLast(op) ? axis - 1 : axis, 1);
    return shape;
}

Shape maxUnpool(RuleContext& op)
{
    if (op.hasInput(2))
        return filledIn(op.shapeFrom(2), op.shape(0).before(2) + rankAlone(op.shape(0)).from(2));
    return slidBack(op, Shape::ofIntegers(op.requiredInts("kernel_shape")));
}

Shape columnsToImage(RuleContext& op)
{
    const Shape columns = op.shapeOfRank(0, 3);
    const Dim channels = divideEvenly(op, columns[1], op.shapeFrom(2).elementCount(), "axis 1");
    return Shape{columns[0], channels} + op.shapeFrom(1);
}

Shape roiAlign(RuleContext& op)
{
    const Dim count = op.unify(op.shapeOfRank(1, 2), 0, op.shapeOfRank(2, 1), 0);
    return {count, op.shapeOfRank(0, 4)[1], op.intAttr("output_height", 1), op.intAttr("output_width", 1)};
}

Shape roiPool(RuleContext& op)
{
    return Shape{op.shapeOfRank(1, 2)[0], op.shape(0)[1]} + Shape::ofIntegers(op.requiredInts("pooled_shape"));
}

Shape gridSample(RuleContext& op)
{
    const Shape grid = filledIn(op.shape(1), rankAlone(op.shape(0)));
    return Shape{op.unify(op.shape(0), 0, grid, 0), op.shape(0)[1]} + grid.before(-1).from(1);
}

Shape affineGrid(RuleContext& op)
{
    const Shape image = op.shapeFrom(1);
    const Dim batch = op.unify(op.shapeOfRank(0, 3)[0], image[0], "the batch sizes");
    return Shape{batch} + image.from(2) + Shape{image.rank() - 2};
}

// Without a list of axes, there must be a value for each.
std::optional<Integers> resizedAxes(RuleContext& op, const Shape& shape, std::size_t count)
{
    if (!op.hasAttr("axes") && shape.hasRank() && shape.dims().size() != count) {
        op.fail(say("it has %1 for %2", counted(static_cast<std::int64_t>(count), "value"), op.phrase(shape)));
        return std::nullopt;
    }
    return axesForValues(op, shape, count, noInput);
}

// The input's shape, whose rank follows from the count of values where nothing else tells.
Shape shapeToResize(RuleContext& op, std::size_t count)
{
    return op.hasAttr("axes") ? op.shape(0) : filledIn(op.shape(0), Shape::ofRank(count));
}

Shape resizedBy(RuleContext& op, const std::optional<Numbers>& scales)
{
    Shape shape = scales ? shapeToResize(op, scales->size()) : op.shape(0);
    const std::optional<Integers> axes = scales ? resizedAxes(op, shape, scales->size()) : std::nullopt;
    if (!axes)
        return rankAlone(shape);
    op.explainUnknown(Reason::Values);
    for (std::size_t at = 0; at < axes->size(); ++at)
        shape.set((*axes)[at], scaled(shape[(*axes)[at]], (*scales)[at]));
    return shape;
}

// One scale for all axes, the smallest or the largest of those asked for. Runtimes work it out in single precision.
Dims keepingAspectRatio(const Dims& before, const Dims& wanted, bool takesSmallest)
{
    const std::optional<Integers> from = integersOf(before);
    const std::optional<Integers> to = integersOf(wanted);
    Dims sizes(before.size(), Dim::unknown(Reason::Values));
    if (!from || !to || from->empty() || std::ranges::count(*from, 0) > 0)
        return sizes;
    std::vector<float> scales(sizes.size());
    for (std::size_t at = 0; at < sizes.size(); ++at)
        scales[at] = static_cast<float>((*to)[at]) / static_cast<float>((*from)[at]);
    const float scale = takesSmallest ? std::ranges::min(scales) : std::ranges::max(scales);
    for (std::size_t at = 0; at < sizes.size(); ++at)
        sizes[at] = Number::real(std::round(scale * static_cast<float>((*from)[at]))).toDim();
    return sizes;
}

Shape resizedTo(RuleContext& op, std::optional<Dims> sizes)
{
    Shape shape = sizes ? shapeToResize(op, sizes->size()) : op.shape(0);
    const std::optional<Integers> axes = sizes ? resizedAxes(op, shape, sizes->size()) : std::nullopt;
    if (!axes)
        return rankAlone(shape);
    if (const std::string_view policy = op.textAttr("keep_aspect_ratio_policy", "stretch"); policy != "stretch") {
        Dims before(axes->size());
        std::ranges::transform(*axes, before.begin(), [&](std::int64_t axis) { return shape[axis]; });
        sizes = keepingAspectRatio(before, *sizes, policy == "not_larger");
    }
    for (std::size_t at = 0; at < axes->size(); ++at)
        shape.set((*axes)[at], (*sizes)[at]);
    return shape;
}

// Of scales and sizes, the one that is not used is left out or empty.
Shape resize(RuleContext& op)
{
    const bool hasSizes = op.hasInput(3) && op.shape(3).elementCount() != 0;
    return hasSizes ? resizedTo(op, op.dims(3)) : resizedBy(op, op.numbers(2));
}

Shape upsample(RuleContext& op)
{
    std::optional<std::vector<double>> listed = op.floatsAttr("scales");
    if (const auto height = op.floatAttr("height_scale"), width = op.floatAttr("width_scale"); height && width)
        listed = {1, 1, *height, *width};
    if (!listed)
        return resizedBy(op, op.numbers(1));
    Numbers scales(listed->size());
    std::ranges::transform(*listed, scales.begin(), Number::real);
    return resizedBy(op, scales);
}

// The border is left, top, right and bottom, and a scale is the height and width to keep.
Shape crop(RuleContext& op)
{
    const Shape input = op.shapeOfRank(0, 4);
    if (op.hasAttr("scale"))
        return input.before(2) + Shape::ofIntegers(perAxis(op, "scale", 2, 0));
    const Integers border = perAxis(op, "border", 4, 0);
    return {input[0], input[1], input[2] - border[1] - border[3], input[3] - border[0] - border[2]};
}

constexpr RuleRow windowRows[] = {
    {"Conv DeformConv", convolution<1>},
    {"ConvInteger", convolution<1>, "int32"},
    {"QLinearConv", convolution<3>, "$7"},
    {"ConvTranspose", transposedConvolution},
    {"MaxPool AveragePool LpPool", pool, "$0 int64"},
    {"GlobalAveragePool GlobalMaxPool GlobalLpPool", globalPool},
    {"MaxUnpool", maxUnpool},
    {"Col2Im", columnsToImage},
    {"RoiAlign", roiAlign},
    {"MaxRoiPool", roiPool},
    {"GridSample", gridSample},
    {"AffineGrid", affineGrid},
    {"Upsample Resize", upsample},
    {"Resize", resize, {}, 11},
    {"CenterCropPad", [](RuleContext& op) { return resizedTo(op, op.dims(1)); }},
    {"Crop", crop},
};

constexpr RuleRow microsoftWindowRows[] = {
    {"FusedConv NhwcConv NhwcFusedConv", convolution<1>},
    {"QLinearConv", convolution<3>, "$7"},
    {"NhwcMaxPool QLinearAveragePool", pool},
    {"QLinearGlobalAveragePool", globalPool},
    {"GridSample", gridSample},
    {"CropAndResize",
     [](RuleContext& op) {
         return Shape{op.shape(1)[0], op.shape(0)[1]} + op.shapeFrom(3);
     }},
};

} // namespace

void addWindowRules(RuleTable& table)
{
    table.add(windowRows);
    table.add(microsoftWindowRows, microsoftDomain);
}

} // namespace twinscope::onnx
