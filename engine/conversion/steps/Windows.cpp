// Operations that slide a window over an image.
#include "engine/conversion/steps/Nest.h"
#include "engine/conversion/steps/Operations.h"

#include <QStringList>

#include <algorithm>
#include <numeric>

namespace twinscope::steps {
namespace {

QString listText(const Sizes& numbers, const char* separator = "×")
{
    QStringList words;
    for (const std::int64_t number : numbers)
        words << QString::number(number);
    return words.join(separator);
}

// "1+1, 0+1": before and after each axis.
QString paddingText(const Sizes& padding)
{
    QStringList axes;
    for (std::size_t at = 0; at < padding.size(); at += 2)
        axes << listText({padding[at], padding[at + 1]}, "+");
    return axes.join(", ");
}

bool isAllOf(const Sizes& numbers, std::int64_t wanted)
{
    return std::ranges::count(numbers, wanted) == std::ssize(numbers);
}

void completeWindow(Window& window, const Value& image)
{
    constexpr std::int64_t largest = 1 << 24;
    const std::size_t count = window.kernel.size();
    require(count > 0 && image.sizes().size() == count + 2 && window.resultSizes.size() == count);
    window.stride.resize(count, 1);
    window.dilation.resize(count, 1);
    window.padding.resize(2 * count, 0);
    for (const Sizes* numbers : {&window.kernel, &window.stride, &window.dilation, &window.resultSizes})
        require(std::ranges::min(*numbers) > 0 && std::ranges::max(*numbers) < largest);
    require(std::ranges::min(window.padding) >= 0 && std::ranges::max(window.padding) < largest);
    for (std::size_t axis = 0; axis < count; ++axis)
        window.dilation[axis] = window.kernel[axis] == 1 ? 1 : window.dilation[axis];
}

// Padding that an earlier op added becomes the window's own.
Value withoutMargin(const Value& image, Window& window, double filler)
{
    if (!image.margin || !agree({image.margin->filler}, {filler}))
        return image;
    const Sizes& widths = image.margin->widths;
    if (widths[0] + widths[1] + widths.end()[-2] + widths.back() > 0)
        return image;
    std::transform(window.padding.begin(), window.padding.end(), widths.begin() + 2, window.padding.begin(),
                   std::plus());
    return image.margin->inner;
}

// The padding after an axis counts only as far as a window reaches.
Sizes reachedPadding(const Value& image, const Window& window)
{
    Sizes padding = window.padding;
    for (std::size_t axis = 0; axis < window.kernel.size(); ++axis) {
        const std::int64_t end = (window.resultSizes[axis] - 1) * window.stride[axis] +
                                 (window.kernel[axis] - 1) * window.dilation[axis] + 1;
        padding[2 * axis + 1] = std::max<std::int64_t>(end - padding[2 * axis] - image.sizes()[axis + 1], 0);
    }
    return padding;
}

// Converters run a layer over one axis as one over two, of which the first has a size of 1.
Value withoutIdleAxes(const Value& image, Window& window)
{
    Sizes sizes = image.sizes();
    for (std::ptrdiff_t axis = std::ssize(window.kernel) - 1; axis >= 0; --axis) {
        if (sizes[axis + 1] > 1 || window.kernel[axis] > 1 || window.resultSizes[axis] > 1 ||
            window.kernel.size() == 1 || window.padding[2 * axis] > 0)
            continue;
        sizes.erase(sizes.begin() + axis + 1);
        for (Sizes* numbers : {&window.kernel, &window.stride, &window.dilation, &window.resultSizes})
            numbers->erase(numbers->begin() + axis);
        window.padding.erase(window.padding.begin() + 2 * axis, window.padding.begin() + 2 * axis + 2);
    }
    return reshape(image, sizes);
}

Step windowStep(StepKind kind, const Value& image, const Window& window)
{
    const Sizes padding = kind == StepKind::ConvTranspose ? window.padding : reachedPadding(image, window);
    const bool pools = kind == StepKind::MaxPool || kind == StepKind::AveragePool;
    return {.kind = kind,
            .operands = {image},
            .settings = {{pools ? "window" : "kernel", listText(window.kernel)},
                         {"stride", listText(window.stride)},
                         {"dilation", listText(window.dilation)},
                         {"padding", paddingText(padding), paddingText(window.padding)},
                         {resultSizeSetting, listText(window.resultSizes)}},
            .isPadded = kind == StepKind::ConvTranspose || !isAllOf(padding, 0),
            .padsToSame = window.padsToSame};
}

Sizes imageSizes(std::int64_t batch, Sizes places, std::int64_t channels)
{
    places.insert(places.begin(), batch);
    places.push_back(channels);
    return places;
}

Value convolution(StepKind kind, const Value& given, const Value& weight, Window window)
{
    const std::int64_t batch = given.size(0);
    const std::int64_t outputs = weight.size(0);
    const std::int64_t groups = given.size(-1) / weight.size(-1);
    require(groups * weight.size(-1) == given.size(-1) && outputs % groups == 0);
    require(weight.isConstant() && !given.isConstant());
    const Sizes sizes = imageSizes(batch, window.resultSizes, outputs);
    if (isAllOf(window.kernel, 1) && isAllOf(window.stride, 1) && isAllOf(window.padding, 0) &&
        imageSizes(batch, window.resultSizes, given.size(-1)) == given.sizes()) {
        if (groups == 1)
            return linear(given, reshape(weight, {outputs, -1}));
        if (groups == outputs && groups == given.size(-1))
            return given * reshape(weight, {outputs});
    }
    const Value image = withoutIdleAxes(given, window);
    Step step = windowStep(kind, image, window);
    step.settings.push_back({"groups", QString::number(groups)});
    const Value kernels = reshape(weight, {outputs, -1, weight.size(-1)});
    step.operands.push_back(broadcast(kernels, {batch, outputs, kernels.size(1), kernels.size(2)}));
    const std::int64_t width = countOf(sizes) / batch;
    addNeutralScale(step, {batch}, width);
    return reshape(addStep(std::move(step), "p", {width}), sizes);
}

Value pooling(StepKind kind, const Value& given, Window window)
{
    const Sizes sizes = imageSizes(given.size(0), window.resultSizes, given.size(-1));
    const bool isPadded = !isAllOf(reachedPadding(given, window), 0);
    if (!isPadded && isAllOf(window.kernel, 1)) {
        Value picked = given;
        for (std::int64_t axis = 0; axis < std::ssize(window.kernel); ++axis)
            picked = slice(picked, axis + 1, 0, window.resultSizes[axis], window.stride[axis]);
        return picked;
    }
    if (!isPadded && imageSizes(given.size(0), window.kernel, given.size(-1)) == given.sizes()) {
        Sizes axes(window.kernel.size());
        std::iota(axes.begin(), axes.end(), 1);
        return kind == StepKind::MaxPool ? greatest(given, axes) : mean(given, axes);
    }
    const Value image = withoutIdleAxes(given, window);
    Step step = windowStep(kind, image, window);
    step.operands.front() = moveAxis(image, -1, 1);
    if (kind == StepKind::AveragePool) {
        Sizes counted = reachedPadding(image, window);
        for (std::size_t at = 0; at < counted.size(); ++at)
            counted[at] = window.countsPadding ? std::min(counted[at], window.padding[at]) : 0;
        step.settings.push_back({"padding in the average", paddingText(counted)});
    }
    return reshape(moveAxis(addStep(std::move(step), "pp", window.resultSizes), 1, -1), sizes);
}

Sizes nearestPixels(std::int64_t length, std::int64_t count, double start, double spacing, Interpolation rounding)
{
    constexpr double hair = 1e-9;
    const double nudge = rounding == Interpolation::Floor     ? hair
                         : rounding == Interpolation::RoundUp ? 0.5 + hair
                                                              : 0.5 - hair;
    Sizes pixels;
    for (std::int64_t at = 0; at < count; ++at) {
        const double place = std::floor(start + spacing * static_cast<double>(at) + nudge);
        pixels.push_back(static_cast<std::int64_t>(std::clamp(place, 0.0, static_cast<double>(length - 1))));
    }
    return pixels;
}

struct InterpolationWords {
    const char* method;
    const char* rounding = "";
};

InterpolationWords wordsFor(Interpolation interpolation)
{
    constexpr const char* nearest = "by the nearest pixel";
    switch (interpolation) {
    case Interpolation::Floor:
        return {nearest, ", rounding down"};
    case Interpolation::RoundUp:
        return {nearest, ", rounding halves up"};
    case Interpolation::RoundDown:
        return {nearest, ", rounding halves down"};
    case Interpolation::Linear:
        return {"by linear interpolation"};
    case Interpolation::Cubic:
        break;
    }
    return {"by cubic interpolation"};
}

const char* wordsFor(Corners corners)
{
    if (corners == Corners::Aligned)
        return "with aligned corners";
    return corners == Corners::HalfPixel ? "with half-pixel centres" : "from the first pixel";
}

} // namespace

Value convolve(const Value& image, const Value& weight, Window window)
{
    completeWindow(window, image);
    const Value inner = withoutMargin(image, window, 0);
    return convolution(StepKind::Conv, inner, weight, std::move(window));
}

Value convolveTransposed(const Value& image, const Value& weight, Window window)
{
    completeWindow(window, image);
    for (std::size_t axis = 0; axis < window.kernel.size(); ++axis) { // What is cut off after follows from the size.
        const std::int64_t full =
            (image.sizes()[axis + 1] - 1) * window.stride[axis] + (window.kernel[axis] - 1) * window.dilation[axis] + 1;
        window.padding[2 * axis + 1] = full - window.padding[2 * axis] - window.resultSizes[axis];
    }
    return convolution(StepKind::ConvTranspose, image, weight, std::move(window));
}

Value maxPool(const Value& image, Window window)
{
    completeWindow(window, image);
    const Value inner = withoutMargin(image, window, -unbounded);
    return pooling(StepKind::MaxPool, inner, std::move(window));
}

Value averagePool(const Value& image, Window window)
{
    completeWindow(window, image);
    window.countsPadding = window.countsPadding || isAllOf(window.padding, 0);
    const Value inner = window.countsPadding ? withoutMargin(image, window, 0) : image;
    return pooling(StepKind::AveragePool, inner, std::move(window));
}

Value resize(const Value& x, std::int64_t axis, std::int64_t size, Interpolation interpolation, Corners corners,
             std::optional<double> scale)
{
    const auto length = static_cast<double>(x.size(axis));
    double spacing = scale ? 1 / *scale : length / static_cast<double>(size);
    if (corners == Corners::Aligned)
        spacing = size > 1 ? (length - 1) / static_cast<double>(size - 1) : 0;
    const double start = corners == Corners::HalfPixel ? (spacing - 1) / 2 : 0;
    require(spacing >= 0 && spacing <= length && x.flow->mayHold(size));
    if (size == x.size(axis) && spacing == 1)
        return x;
    const bool isNearest = interpolation < Interpolation::Linear;
    const Sizes nearest = isNearest ? nearestPixels(x.size(axis), size, start, spacing, interpolation) : Sizes();
    if (isNearest && !x.flow->keepsEveryResize)
        return gather(x, wholeNumbers(*x.flow, nearest), axis);
    const QString places = QString("%1 apart from %2").arg(spacing).arg(start);
    const auto [method, rounding] = wordsFor(interpolation);
    Step step{.kind = StepKind::Resize, .operands = {moveAxis(x, axis, -1)}};
    step.settings = {{"resizes", method},
                     {resultSizeSetting, QString::number(size)},
                     {"samples", isNearest ? listText(nearest) : places,
                      QString("%1 (samples %2%3)").arg(wordsFor(corners), places, rounding)}};
    return moveAxis(addStep(std::move(step), std::string(x.rank() - 1, role::place), {size}), -1, axis);
}

} // namespace twinscope::steps
