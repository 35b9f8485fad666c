#include "engine/symbolic/Number.h"

#include "engine/base/Hash.h"

#include <bit>
#include <cmath>

namespace twinscope {
namespace {

constexpr double largestExactWhole = 9007199254740992.0; // 2^53
constexpr std::int64_t finestExactStep = 256;            // A size times 1/256 still fits a float32 exactly.

Dim wholeOf(double value)
{
    return std::abs(value) <= largestExactWhole ? Dim(static_cast<std::int64_t>(value)) : Dim::unknown(Reason::Values);
}

} // namespace

Number Number::real(double value)
{
    Number number = value == std::trunc(value) ? wholeOf(value) : Number();
    if (!number.isKnown() && std::isfinite(value))
        number.m_real = value;
    return number;
}

Number Number::fraction(Dim numerator, Dim denominator)
{
    const Dim quotient = floorDiv(numerator, denominator);
    if (!quotient.isKnown() || quotient * denominator == numerator)
        return quotient;
    Number number = numerator;
    number.m_denominator = denominator;
    return number;
}

// Unknown if a float would hold only a rounded value, as it does of 0.1 and of height / 3.
Number Number::exactFraction() const
{
    if (!m_real) {
        const bool isBinary = std::has_single_bit(static_cast<std::uint64_t>(m_denominator.toInteger().value_or(0)));
        return isBinary ? *this : Number();
    }
    Number exact = real(*m_real * finestExactStep).toDim();
    exact.m_denominator = finestExactStep;
    return exact;
}

Dim Number::toDim() const
{
    return m_denominator == 1 ? m_numerator : Dim::unknown(Reason::Values);
}

std::optional<double> Number::toDouble() const
{
    return toDim().isInteger() ? static_cast<double>(m_numerator.constant()) : m_real;
}

Dim Number::floor() const
{
    return m_real ? wholeOf(std::floor(*m_real)) : floorDiv(m_numerator, m_denominator);
}

Dim Number::ceil() const
{
    return m_real ? wholeOf(std::ceil(*m_real)) : ceilDiv(m_numerator, m_denominator);
}

Dim Number::truncated() const
{
    if (m_real)
        return wholeOf(std::trunc(*m_real));
    return m_denominator == 1 ? m_numerator : truncDiv(m_numerator, m_denominator);
}

Number operator+(const Number& a, const Number& b)
{
    if (a.toDouble() && b.toDouble())
        return Number::real(*a.toDouble() + *b.toDouble());
    const Number x = a.exactFraction();
    const Number y = b.exactFraction();
    return Number::fraction(x.m_numerator * y.m_denominator + y.m_numerator * x.m_denominator,
                            x.m_denominator * y.m_denominator);
}

Number operator*(const Number& a, const Number& b)
{
    if (a.toDouble() && b.toDouble())
        return Number::real(*a.toDouble() * *b.toDouble());
    const Number x = a.exactFraction();
    const Number y = b.exactFraction();
    if (!x.isKnown() || !y.isKnown()) // Zero times an unknown float may be a NaN.
        return {};
    return Number::fraction(x.m_numerator * y.m_numerator, x.m_denominator * y.m_denominator);
}

Number operator/(const Number& a, const Number& b)
{
    if (a.toDouble() && b.toDouble())
        return b.toDim() == 0 ? Number() : Number::real(*a.toDouble() / *b.toDouble());
    const Number x = a.exactFraction();
    const Number y = b.exactFraction();
    return Number::fraction(x.m_numerator * y.m_denominator, x.m_denominator * y.m_numerator);
}

Number operator-(const Number& a)
{
    if (a.m_real)
        return Number::real(-*a.m_real);
    Number negated = a;
    negated.m_numerator = -a.m_numerator;
    return negated;
}

bool Number::isIdenticalTo(const Number& other) const
{
    return m_numerator.isIdenticalTo(other.m_numerator) && m_denominator.isIdenticalTo(other.m_denominator) &&
           m_real == other.m_real;
}

std::uint64_t Number::hash() const
{
    return m_real ? std::bit_cast<std::uint64_t>(*m_real) : hashMix(m_numerator.hash(), m_denominator.hash());
}

} // namespace twinscope
