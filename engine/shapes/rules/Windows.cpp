#include "engine/shapes/rules/Windows.h"

#include "engine/shapes/rules/Elementwise.h"

#include <cmath>

namespace twinscope {
namespace {

bool checkWindow(RuleContext& op, const Window& window)
{
    const std::pair<const char*, Dim> parts[] = {
        {"size", window.size}, {"stride", window.stride}, {"dilation", window.dilation}};
    return std::ranges::all_of(parts, [&](const auto& part) {
        const bool isValid = !provablyAtMost(part.second, 0);
        if (!isValid)
            op.fail(say("its window's %1 is %2, but must be at least 1", part.first, op.phrase(part.second)));
        return isValid;
    });
}

Dim extentOf(const Window& window)
{
    return (window.size - 1) * window.dilation + 1;
}

} // namespace

Dim slide(RuleContext& op, Dim input, const Window& window)
{
    if (!checkWindow(op, window))
        return {};
    if (window.padsToSame)
        return ceilDiv(input, window.stride);
    const Dim room = input + window.padding.before + window.padding.after - extentOf(window) + window.stride;
    const Dim limit = window.rounding == Rounding::UpIfStarted ? minOf(room, input + window.padding.before) : room;
    const Dim places =
        window.rounding == Rounding::Down ? floorDiv(limit, window.stride) : ceilDiv(limit, window.stride);
    if (places.isInteger() && places.constant() < 0)
        return op.clash(
            say("a window of %1 does not fit an axis of size %2", op.phrase(extentOf(window)), op.phrase(input)));
    op.assumeAtMost(1, places);
    return places;
}

Dim slideBack(RuleContext& op, Dim input, const Window& window, Dim outputPadding)
{
    if (!checkWindow(op, window))
        return {};
    if (window.padsToSame)
        return input * window.stride;
    return (input - 1) * window.stride + extentOf(window) - window.padding.before - window.padding.after +
           outputPadding;
}

Shape slide(RuleContext& op, Shape input, std::int64_t firstAxis, std::span<const Window> windows)
{
    for (const Window& window : windows) {
        input.set(firstAxis, slide(op, input[firstAxis], window));
        ++firstAxis;
    }
    return input;
}

Shape poolGlobally(Shape input, bool hasChannelsLast)
{
    for (std::int64_t axis = 2; axis < input.rank(); ++axis)
        input.set(hasChannelsLast ? axis - 1 : axis, 1);
    return input;
}

Shape columnsToImage(RuleContext& op, const Shape& columns, const Shape& window, const Shape& image)
{
    return Shape{columns[0], divideEvenly(op, columns[1], window.elementCount(), "a column")} + image;
}

Dim scaled(Dim size, const Number& scale)
{
    const Dim exact = calculate(Binary::Multiply, size, scale, DataType::Float32).floor();
    const std::optional<double> real = scale.toDouble();
    if (exact.isKnown() || !real)
        return exact;
    // A float that stands for a plain fraction gives that fraction's floor, for results up to 65,536. It may be above
    // the fraction, as 0.6 is, or so little below it that a whole product is rounded back up, as 0.7 is.
    constexpr int largestDenominator = 100;
    constexpr double lostInRounding = 0x1p-25;
    for (int denominator = 3; denominator <= largestDenominator; ++denominator) {
        const double numerator = std::round(*real * denominator);
        const double fraction = numerator / denominator;
        if (*real > fraction * (1 - lostInRounding) && *real == static_cast<float>(fraction))
            return floorDiv(size * Number::real(numerator).toDim(), denominator);
    }
    return exact;
}

} // namespace twinscope
