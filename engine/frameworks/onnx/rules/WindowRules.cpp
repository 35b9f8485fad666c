// ONNX's convolutions and pools.
#include "engine/frameworks/onnx/rules/OnnxRules.h"
#include "engine/shapes/rules/Windows.h"

namespace twinscope::onnx {
namespace {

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
    const bool mayBeTransposed = op.node().type->name.starts_with("Nhwc"); // Files differ in that.
    return (weights.hasRank() && !mayBeTransposed ? weights : rankAlone(op.shape(0))).from(2);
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
    return poolGlobally(op.shape(0), hasChannelsLast(op));
}

Shape maxUnpool(RuleContext& op)
{
    if (op.hasInput(2))
        return filledIn(op.shapeFrom(2), op.shape(0).before(2) + rankAlone(op.shape(0)).from(2));
    return slidBack(op, Shape::ofIntegers(op.requiredInts("kernel_shape")));
}

constexpr RuleRow windowRows[] = {
    {"Conv DeformConv", convolution<1>},
    {"ConvInteger", convolution<1>, "int32"},
    {"QLinearConv", convolution<3>, "$7"},
    {"ConvTranspose", transposedConvolution},
    {"MaxPool AveragePool LpPool", pool, "$0 int64"},
    {"GlobalAveragePool GlobalMaxPool GlobalLpPool", globalPool},
    {"MaxUnpool", maxUnpool},
    {"Col2Im",
     [](RuleContext& op) { return columnsToImage(op, op.shapeOfRank(0, 3), op.shapeFrom(2), op.shapeFrom(1)); }},
};

constexpr RuleRow microsoftWindowRows[] = {
    {"FusedConv NhwcConv NhwcFusedConv", convolution<1>},
    {"QLinearConv", convolution<3>, "$7"},
    {"NhwcMaxPool QLinearAveragePool", pool},
    {"QLinearGlobalAveragePool", globalPool},
};

} // namespace

void addWindowRules(RuleTable& table)
{
    table.add(windowRows);
    table.add(microsoftWindowRows, microsoftDomain);
}

} // namespace twinscope::onnx
