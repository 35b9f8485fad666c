#include "engine/conversion/steps/Curve.h"
#include "engine/base/Hash.h"

#include <algorithm>
#include <bit>

namespace twinscope::steps {
namespace {

void addBends(const CurvePtr& curve, std::vector<double>& points)
{
    if (!curve)
        return;
    addBends(curve->first, points);
    addBends(curve->second, points);
    const double at = curve->constant.value;
    if (curve->function || at == 0 || curve->constant.isUnbounded())
        return;
    const double beside = std::max(std::abs(at) * 1e-3, 4 * curve->constant.error);
    points.insert(points.end(), {at - beside, at + beside, -at - beside, -at + beside});
    if (at == std::floor(at))
        points.insert(points.end(), {at, -at});
}

struct Sample {
    double x;
    Inexact from;
    Inexact to;
};

bool followsLine(const std::vector<Sample>& samples, const Line& line)
{
    constexpr double fewDigits = 2e-5; // People type constants such as 0.797885.
    constexpr double whereExpOverflows = 80;
    return std::ranges::all_of(samples, [&](const Sample& sample) {
        if (!std::isfinite(sample.from.value) || !std::isfinite(sample.to.value))
            return std::abs(sample.x) > whereExpOverflows ||
                   std::isfinite(sample.from.value) == std::isfinite(sample.to.value);
        Inexact expected = line(sample.from);
        expected.error +=
            fewDigits * (std::abs(expected.value) + std::min(std::abs(sample.x), 1.0) * std::abs(line.gain.value));
        return agree(expected, sample.to);
    });
}

} // namespace

std::uint64_t exactHashOf(const CurvePtr& curve)
{
    return curve ? hashMix(curve->hash, curve->errorHash) : 0;
}

CurvePtr flatCurve(Inexact constant)
{
    const std::uint64_t hash = hashMix(hashMix(1, std::bit_cast<std::uint64_t>(constant.value + 0.0)), 1);
    return std::make_shared<const Curve>(
        Curve{.constant = constant, .hash = hash, .errorHash = std::bit_cast<std::uint64_t>(constant.error)});
}

CurvePtr curveOf(Function function, CurvePtr first, CurvePtr second)
{
    const int size = 1 + (first ? first->size : 0) + (second ? second->size : 0);
    const std::uint64_t hash =
        hashMix(hashMix(hashMix(2, static_cast<std::uint64_t>(function)), hashOf(first)), hashOf(second));
    const std::uint64_t errorHash = hashMix(exactHashOf(first), exactHashOf(second));
    return std::make_shared<const Curve>(
        Curve{function, std::move(first), std::move(second), {}, size, hash, errorHash});
}

Inexact valueAt(const CurvePtr& curve, Inexact x)
{
    if (!curve)
        return x;
    return curve->function ? evaluate(*curve->function, valueAt(curve->first, x), valueAt(curve->second, x))
                           : curve->constant;
}

std::vector<double> samplePoints(const CurvePtr& a, const CurvePtr& b)
{
    std::vector<double> points = {0};
    for (double x = 1.1e-14; x < 1e12;) {
        points.insert(points.end(), {x, -x});
        x *= x < 0.01 || x > 10 ? 10 : 1.3;
    }
    addBends(a, points);
    addBends(b, points);
    return points;
}

std::optional<Line> lineBetween(const Sampler& from, const Sampler& to, const std::vector<double>& points)
{
    std::vector<Sample> samples;
    samples.reserve(points.size());
    for (const double x : points)
        samples.push_back({x, from(x), to(x)});
    if (followsLine(samples, {}))
        return Line();
    // The value nearest to zero fixes the bias best, and the farthest among modest arguments the gain.
    constexpr double modest = 10;
    const Sample* anchor = nullptr;
    const Sample* far = nullptr;
    const auto serves = [&](const Sample& sample) {
        return std::abs(sample.x) <= modest && std::isfinite(sample.from.value) && std::isfinite(sample.to.value);
    };
    for (const Sample& sample : samples) {
        if (serves(sample) && (!anchor || std::abs(sample.from.value) < std::abs(anchor->from.value)))
            anchor = &sample;
        if (serves(sample) && (!far || std::abs(sample.from.value) > std::abs(far->from.value)))
            far = &sample;
    }
    if (!far || !anchor || far->from.value == anchor->from.value || far->to.value == anchor->to.value)
        return std::nullopt;
    Line line{(far->to - anchor->to) / (far->from - anchor->from)};
    line.bias = anchor->to - line.gain * anchor->from;
    line.bias.error += 1e-12 * std::abs(far->to.value);
    return followsLine(samples, line) ? std::optional(line) : std::nullopt;
}

CurveTraits traitsOf(const CurvePtr& curve)
{
    const auto at = [&](double x) { return valueAt(curve, {x}); };
    const std::vector<double> points = samplePoints(curve);
    return {lineBetween([](double x) { return Inexact{x}; }, at, points),
            std::ranges::all_of(points, [&](double x) { return at(x).is(0) || at(x).is(1); })};
}

} // namespace twinscope::steps
