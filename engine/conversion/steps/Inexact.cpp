#include "engine/conversion/steps/Inexact.h"

#include <algorithm>

namespace twinscope::steps {
namespace {

double exactly(Function function, double a, double b)
{
    constexpr double whereSoftplusIsStraight = 40;
    switch (function) {
    case Function::Add:
        return a + b;
    case Function::Multiply: // A choice is written as a product with 0 or 1, which must drop an infinity too.
        return a == 0 || b == 0 ? 0 : a * b;
    case Function::Power:
        return std::pow(a, b);
    case Function::Maximum:
        return std::max(a, b);
    case Function::Minimum:
        return std::min(a, b);
    case Function::Exp:
        return std::exp(a);
    case Function::Log:
        return std::log(a);
    case Function::Erf:
        return std::erf(a);
    case Function::Tanh:
        return std::tanh(a);
    case Function::Sigmoid:
        return 1 / (1 + std::exp(-a));
    case Function::Softplus:
        return a > whereSoftplusIsStraight ? a : std::log1p(std::exp(a));
    case Function::Sin:
        return std::sin(a);
    case Function::Cos:
        return std::cos(a);
    case Function::Less:
        return a < b ? 1 : 0;
    case Function::Equal:
        return a == b ? 1 : 0;
    case Function::Floor:
        return std::floor(a);
    case Function::Round:
        return std::nearbyint(a);
    case Function::IsNan:
        return std::isnan(a) ? 1 : 0;
    }
    return a;
}

} // namespace

bool agree(Inexact a, Inexact b)
{
    constexpr double ownRounding = 1e-12;
    if (std::abs(a.value - b.value) <= a.error + b.error + ownRounding * std::abs(a.value))
        return std::isfinite(a.value);
    if (a.isUnbounded() && b.isUnbounded())
        return (a.value < 0) == (b.value < 0);
    return std::isnan(a.value) && std::isnan(b.value);
}

double roundingOf(DataType type)
{
    switch (type) {
    case DataType::Float64:
    case DataType::Float32:
        return 4e-7;
    case DataType::Float16:
        return 5e-4;
    case DataType::BFloat16: // Some converters cut it off instead of rounding.
        return 8e-3;
    case DataType::Float8E4M3FN:
    case DataType::Float8E4M3FNUZ:
    case DataType::Float8E4M3B11FNUZ:
        return 0.07;
    default:
        return isFloat(type) ? 0.15 : 0;
    }
}

Inexact storedAs(double value, DataType type)
{
    constexpr double largestHalf = 65504;
    constexpr double smallestHalf = 1.3e-7; // Converters raise what is smaller to this, so that it stays above zero.
    const bool isHalf = type == DataType::Float16;
    if (std::abs(value) >= (isHalf ? largestHalf : unbounded))
        return {std::copysign(unbounded, value)};
    return {value, std::abs(value) * roundingOf(type) + (isHalf ? smallestHalf : 0)};
}

Inexact evaluate(Function function, Inexact a, Inexact b)
{
    // What falls short of a whole number only by its constants' rounding is meant to be whole, as 49.5 × (50 / 99) is.
    constexpr double mostShortfall = 1e-3;
    if (function == Function::Floor)
        a.value += std::min(a.error, mostShortfall);
    const double value = exactly(function, a.value, b.value);
    if (function >= Function::Less)
        return {value};
    const auto shift = [&](double onA, double onB) {
        const double gap = std::abs(exactly(function, a.value + onA, b.value + onB) - value);
        return std::isfinite(gap) ? gap : 0;
    };
    return {value, (a.error > 0 ? std::max(shift(a.error, 0), shift(-a.error, 0)) : 0) +
                       (b.error > 0 ? std::max(shift(0, b.error), shift(0, -b.error)) : 0)};
}

} // namespace twinscope::steps
