// A function of one number, such as an activation. Curves are compared by their values, so no spelling needs a rule.
#pragma once

#include "engine/conversion/steps/Inexact.h"

#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace twinscope::steps {

struct Curve;
using CurvePtr = std::shared_ptr<const Curve>; // Null is the argument itself.

struct Curve {
    std::optional<Function> function; // Empty for a constant.
    CurvePtr first;
    CurvePtr second;
    Inexact constant;
    int size = 1;                // Of the formula written out.
    std::uint64_t hash = 0;      // Equal for equal formulas.
    std::uint64_t errorHash = 0; // Of the bounds on its constants' rounding.
};

inline std::uint64_t hashOf(const CurvePtr& curve)
{
    return curve ? curve->hash : 0;
}

// Equal only where `valueAt` gives the same values with the same bounds.
std::uint64_t exactHashOf(const CurvePtr& curve);

CurvePtr flatCurve(Inexact constant);
CurvePtr curveOf(Function function, CurvePtr first, CurvePtr second);
Inexact valueAt(const CurvePtr& curve, Inexact x);

// gain × x + bias
struct Line {
    Inexact gain{1};
    Inexact bias;

    Inexact operator()(Inexact x) const { return gain * x + bias; }
    Line after(const Line& inner) const { return {gain * inner.gain, (*this)(inner.bias)}; }
    bool isIdentity() const { return gain.is(1) && bias.is(0); }
    bool isNearlyIdentity() const { return agree(gain, {1}) && agree(bias, {}); }
    bool operator==(const Line&) const = default;
};

// Numbers of every magnitude, and those beside each constant of the curves, where they may bend or jump.
std::vector<double> samplePoints(const CurvePtr& a, const CurvePtr& b = nullptr);

using Sampler = std::function<Inexact(double)>;
// The line that turns each value of `from` into that of `to`: the identity if that will do. Empty if none does.
std::optional<Line> lineBetween(const Sampler& from, const Sampler& to, const std::vector<double>& points);

struct CurveTraits {
    std::optional<Line> straight; // Where it is no more than that.
    bool isBoolean = false;
};
CurveTraits traitsOf(const CurvePtr& curve);

} // namespace twinscope::steps
