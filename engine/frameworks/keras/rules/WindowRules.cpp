// Layers that work along the spatial axes: convolutions, pooling, padding, cropping and resizing.
#include "engine/frameworks/keras/rules/Rules.h"

namespace twinscope::keras {
namespace {

// A layer's input, with the places of its channels and its spatial axes.
struct Image {
    Image(RuleContext& op, std::int64_t spatialRank)
        : shape(op.shapeOfRank(0, spatialRank + 2))
        , rank(spatialRank)
        , channelAxis(hasChannelsFirst(op.node()) ? 1 : rank + 1)
        , firstAxis(hasChannelsFirst(op.node()) ? 2 : 1)
    {
    }
    explicit Image(RuleContext& op)
        : Image(op, spatialRankOf(op.node()))
    {
    }

    Dim channels() const { return shape[channelAxis]; }

    template <typename Resize>
    Shape resized(const Resize& sizeOf) const
    {
        Shape result = shape;
        for (std::int64_t axis = 0; axis < rank; ++axis)
            result.set(firstAxis + axis, sizeOf(axis, shape[firstAxis + axis]));
        return result;
    }

    Shape shape;
    std::int64_t rank;
    std::int64_t channelAxis;
    std::int64_t firstAxis;
};

Shape convolution(RuleContext& op)
{
    const Image image(op);
    const Shape window = perAxis(op, "kernel_size", image.rank, Dim());
    const Dim multiplier = op.intAttr("depth_multiplier", 1);
    const bool isDepthwise = op.node().kind == OpKind::DepthwiseConv;
    const Dim filters = isDepthwise ? image.channels() * multiplier : sizeAttr(op, "filters");
    const Dim inputs = divideEvenly(op, image.channels(), isDepthwise ? 1 : op.intAttr("groups", 1), "the channels");
    giveWeight(op, "kernel",
               op.textAttr("kernel_order") == "OIK" ? Shape{filters, inputs} + window
                                                    : window + Shape{inputs, isDepthwise ? multiplier : filters});
    giveWeight(op, "depthwise_kernel", window + Shape{image.channels(), multiplier});
    giveWeight(op, "pointwise_kernel", Shape::ofRank(image.rank, 1) + Shape{image.channels() * multiplier, filters});
    giveWeight(op, "bias", {filters});
    const Shape slid = slide(op, image.shape, image.firstAxis, windowsOf(op, image.rank, "kernel_size"));
    return activated(op, slid.with(image.channelAxis, filters));
}

Shape transposedConvolution(RuleContext& op)
{
    const Image image(op);
    const Dim filters = sizeAttr(op, "filters");
    giveWeight(op, "kernel", Shape(perAxis(op, "kernel_size", image.rank, Dim())) + Shape{filters, image.channels()});
    giveWeight(op, "bias", {filters});
    const std::vector<Window> windows = windowsOf(op, image.rank, "kernel_size");
    const Dims extras = perAxis(op, "output_padding", image.rank, Dim());
    const Shape grown = image.resized([&](std::int64_t axis, Dim size) {
        const Window& window = windows[axis];
        const Dim extent = (window.size - 1) * window.dilation + 1;
        if (!extras[axis].isKnown())
            return slideBack(op, size, window, maxOf(window.stride - extent, 0));
        return (size - 1) * window.stride + (window.padsToSame ? floorMod(extent, 2) : extent) + extras[axis];
    });
    return activated(op, grown.with(image.channelAxis, filters));
}

// The ops take an image of any rank.
Image imageOfAnyRank(RuleContext& op)
{
    return op.node().type->name.starts_with("ops.") && op.shape(0).rank() > 2 ? Image(op, op.shape(0).rank() - 2)
                                                                              : Image(op);
}

// The kernel is the second input. A separable convolution has a third.
Shape convolutionOp(RuleContext& op)
{
    if (op.shape(0).rank() < 3)
        return Shape::unknown();
    const Image image = imageOfAnyRank(op);
    const Shape kernel = op.shapeOfRank(1, image.rank + 2);
    std::vector<Window> windows = windowsOf(op, image.rank, "kernel_size");
    for (std::int64_t axis = 0; axis < image.rank; ++axis)
        windows[axis].size = kernel[axis];
    const Dim filters =
        op.node().type->name == "ops.depthwise_conv" ? kernel[-2] * kernel[-1] : op.shape(op.hasInput(2) ? 2 : 1)[-1];
    return slide(op, image.shape, image.firstAxis, windows).with(image.channelAxis, filters);
}

Shape patches(RuleContext& op)
{
    if (!op.shape(0).hasRank(4))
        return Shape::unknown();
    const Image image(op, 2);
    const std::vector<Window> windows = windowsOf(op, 2, "size");
    return slide(op, image.shape, image.firstAxis, windows)
        .with(image.channelAxis, image.channels() * windows[0].size * windows[1].size);
}

Shape pooling(RuleContext& op)
{
    const Image image = imageOfAnyRank(op);
    return slide(op, image.shape, image.firstAxis, windowsOf(op, image.rank, "pool_size"));
}

Shape globalPooling(RuleContext& op)
{
    const Image image(op);
    return op.flag("keepdims") ? poolGlobally(image.shape, image.firstAxis == 1)
                               : Shape{image.shape[0], image.channels()};
}

Shape adaptivePooling(RuleContext& op)
{
    const Image image = imageOfAnyRank(op);
    const Dims sizes = perAxis(op, "output_size", image.rank, Dim());
    return image.resized([&](std::int64_t axis, Dim) { return sizes[axis]; });
}

// Keras 1 gave one margin for both ends of each axis.
Shape withMargins(RuleContext& op, std::string_view name, std::int64_t sign)
{
    const Image image(op);
    const bool isSymmetric = std::ssize(op.intsAttr(name).value_or(Integers())) == image.rank;
    const Dims margins = perAxis(op, name, isSymmetric ? image.rank : 2 * image.rank, 0);
    return image.resized([&](std::int64_t axis, Dim size) {
        const Dim both = isSymmetric ? margins[axis] * 2 : margins[2 * axis] + margins[2 * axis + 1];
        return size + both * sign;
    });
}

Shape upSampling(RuleContext& op)
{
    const Image image(op);
    const Dims factors = perAxis(op, "size", image.rank, 2);
    return image.resized([&](std::int64_t axis, Dim size) { return size * factors[axis]; });
}

// These take one image as well as a batch of them.
Shape withImageSize(RuleContext& op, Dim height, Dim width)
{
    const std::int64_t first = hasChannelsFirst(op.node()) ? -2 : -3;
    return op.shape(0).with(first, height).with(first + 1, width);
}

Shape resizeOp(RuleContext& op)
{
    const Dims size = perAxis(op, "size", 2, Dim());
    return op.flag("preserve_aspect_ratio") ? withImageSize(op, {}, {}) : withImageSize(op, size[0], size[1]);
}

Shape blocksOf(RuleContext& op, decltype(depthToSpace) move)
{
    const Image image(op, 2);
    return move(op, image.shape, sizeAttr(op, "block_size"), image.channelAxis, image.firstAxis);
}

const RuleRow windowRows[] = {
    {"Conv1D Conv2D Conv3D DepthwiseConv1D DepthwiseConv2D SeparableConv1D SeparableConv2D", convolution, policyType},
    {"Conv1DTranspose Conv2DTranspose Conv3DTranspose", transposedConvolution, policyType},
    {"MaxPooling1D MaxPooling2D MaxPooling3D AveragePooling1D AveragePooling2D AveragePooling3D ops.max_pool "
     "ops.average_pool",
     pooling},
    {"GlobalMaxPooling1D GlobalMaxPooling2D GlobalMaxPooling3D GlobalAveragePooling1D GlobalAveragePooling2D "
     "GlobalAveragePooling3D",
     globalPooling},
    {"AdaptiveMaxPooling1D AdaptiveMaxPooling2D AdaptiveMaxPooling3D AdaptiveAveragePooling1D AdaptiveAveragePooling2D "
     "AdaptiveAveragePooling3D ops.adaptive_max_pool ops.adaptive_average_pool",
     adaptivePooling},
    {"ZeroPadding1D ZeroPadding2D ZeroPadding3D", [](RuleContext& op) { return withMargins(op, "padding", 1); }},
    {"Cropping1D Cropping2D Cropping3D", [](RuleContext& op) { return withMargins(op, "cropping", -1); }},
    {"UpSampling1D UpSampling2D UpSampling3D", upSampling},
    {"Resizing CenterCrop RandomCrop",
     [](RuleContext& op) { return withImageSize(op, sizeAttr(op, "height"), sizeAttr(op, "width")); }, policyType},
    {"ops.conv ops.depthwise_conv ops.separable_conv", convolutionOp},
    {"ops.extract_patches", patches},
    {"ops.resize", resizeOp},
    {"tf.image.resize",
     [](RuleContext& op) {
         return Facts(resizeOp(op), op.textAttr("method") == "nearest" ? op.type(0) : DataType::Float32);
     }},
    {"ops.depth_to_space tf.nn.depth_to_space", [](RuleContext& op) { return blocksOf(op, depthToSpace); }},
    {"ops.space_to_depth tf.nn.space_to_depth", [](RuleContext& op) { return blocksOf(op, spaceToDepth); }},
};

} // namespace

std::span<const RuleRow> windowRules()
{
    return windowRows;
}

} // namespace twinscope::keras
