// ONNX's ops that resize, crop or sample an image.
#include "engine/frameworks/onnx/rules/OnnxRules.h"
#include "engine/shapes/rules/Windows.h"

#include <cmath>
#include <numeric>

namespace twinscope::onnx {
namespace {

constexpr std::size_t noInput = std::numeric_limits<std::size_t>::max();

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
        op.fail(say("it has %1 for %2", counted(count, "value"), op.phrase(shape)));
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
    if (!before.empty() && std::ranges::all_of(before, [&](Dim size) { return provablyEqual(size, before[0]); }) &&
        provablyAtMost(1, before[0]))
        return Dims(before.size(),
                    std::accumulate(wanted.begin(), wanted.end(), wanted[0], takesSmallest ? minOf : maxOf));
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

constexpr RuleRow imageRows[] = {
    {"RoiAlign", roiAlign},
    {"MaxRoiPool", roiPool},
    {"GridSample", gridSample},
    {"AffineGrid", affineGrid},
    {"Upsample Resize", upsample},
    {"Resize", resize, {}, 11},
    {"CenterCropPad", [](RuleContext& op) { return resizedTo(op, op.dims(1)); }},
    {"Crop", crop},
};

constexpr RuleRow microsoftImageRows[] = {
    {"GridSample", gridSample},
    {"CropAndResize",
     [](RuleContext& op) {
         return Shape{op.shape(1)[0], op.shape(0)[1]} + op.shapeFrom(3);
     }},
};

} // namespace

void addImageRules(RuleTable& table)
{
    table.add(imageRows);
    table.add(microsoftImageRows, microsoftDomain);
}

} // namespace twinscope::onnx
