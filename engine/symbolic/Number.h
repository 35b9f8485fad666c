// One element of a small tensor: a Dim, a real constant, or a fraction of Dims such as float(height) / 32.
#pragma once

#include "engine/symbolic/Dim.h"

namespace twinscope {

class Number {
public:
    Number() = default; // Known only at run time.
    Number(Dim whole)
        : m_numerator(whole)
    {
    }
    template <std::integral Integer>
    Number(Integer whole)
        : m_numerator(whole)
    {
    }
    static Number real(double value);

    bool isKnown() const { return m_real || m_numerator.isKnown(); }
    Dim toDim() const; // Unknown unless it is whole.
    std::optional<double> toDouble() const;
    Dim floor() const;
    Dim ceil() const;
    Dim truncated() const;

    // Floating-point arithmetic. With symbols it is followed only while rounding cannot change a floor or a ceiling.
    friend Number operator+(const Number& a, const Number& b);
    friend Number operator*(const Number& a, const Number& b);
    friend Number operator/(const Number& a, const Number& b);
    friend Number operator-(const Number& a);
    friend Number operator-(const Number& a, const Number& b) { return a + -b; }

    Dim numerator() const { return m_numerator; }
    Dim denominator() const { return m_denominator; }
    bool isIdenticalTo(const Number& other) const;
    std::uint64_t hash() const;

private:
    static Number fraction(Dim numerator, Dim denominator);
    Number exactFraction() const;

    Dim m_numerator = Dim::unknown(Reason::Values);
    Dim m_denominator = 1;
    std::optional<double> m_real; // A finite constant that is not a small whole number.
};

using Numbers = std::vector<Number>;

} // namespace twinscope
