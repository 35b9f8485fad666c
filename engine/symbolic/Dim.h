// A size or an index: an integer, an expression over symbols, or unknown. Expressions have one normal form.
#pragma once

#include "engine/base/Ids.h"

#include <concepts>
#include <limits>
#include <optional>
#include <span>

namespace twinscope {

enum class SymbolId : std::uint32_t { None = noId };

// Why a dimension is not a number. Arithmetic hands it on, and the symbol that is born for the dimension keeps it.
enum class Reason : std::uint8_t {
    Input,    // The graph's caller chooses it.
    Data,     // The op counts something in its data, as Where does.
    Values,   // It is read from a tensor whose values are known only at run time.
    Branches, // Branches, or the items of a list, differ in it.
    Loop,     // It changes from one iteration to the next.
    Complex,  // Its expression grew too large.
    // Nothing can tell the rest, and they are shown as "?".
    Untold,    // Neither the rule nor the file says.
    Ambiguous, // The rank depends on whether a symbolic size is 1.
    NoRule,
    Inherited, // It follows from something else that nothing can tell, such as an input's rank.
    Contradiction,
    Overflow,
};

constexpr bool isOpaque(Reason reason)
{
    return reason >= Reason::Untold;
}

struct Polynomial;

// Integers need no allocation. An expression lives in a DimPool, and arithmetic on it adds to that pool.
class Dim {
public:
    constexpr Dim() = default;
    template <std::integral Integer>
    constexpr Dim(Integer value)
        : m_constant(static_cast<std::int64_t>(value))
        , m_isKnown(true)
    {
    }
    constexpr Dim(const Polynomial* terms, std::int64_t constant)
        : m_terms(terms)
        , m_constant(constant)
        , m_isKnown(true)
    {
    }
    static constexpr Dim unknown(Reason reason)
    {
        Dim dim;
        dim.m_reason = reason;
        return dim;
    }

    bool isKnown() const { return m_isKnown; }
    bool isInteger() const { return m_isKnown && !m_terms; }
    bool isSymbolic() const { return m_terms != nullptr; }
    std::optional<std::int64_t> toInteger() const { return isInteger() ? std::optional(m_constant) : std::nullopt; }
    Reason reason() const { return m_reason; } // Of an unknown one.
    std::span<const SymbolId> symbols() const; // Ascending.
    SymbolId asSymbol() const;                 // None unless it is one bare symbol.

    const Polynomial* terms() const { return m_terms; }
    std::int64_t constant() const { return m_constant; }

    // Whether both are known and have one form. Like a NaN, an unknown one does not equal itself.
    friend bool operator==(Dim a, Dim b) { return a.m_isKnown && a.isIdenticalTo(b); }
    bool isIdenticalTo(Dim other) const
    {
        return m_terms == other.m_terms && m_constant == other.m_constant && m_isKnown == other.m_isKnown &&
               m_reason == other.m_reason;
    }
    std::uint64_t hash() const;

private:
    const Polynomial* m_terms = nullptr;
    std::int64_t m_constant = 0;
    bool m_isKnown = false;
    Reason m_reason = Reason::Untold;
};

using Dims = std::vector<Dim>;

// An unknown operand, an overflow, a division by zero or too large an expression gives an unknown result.
Dim operator+(Dim a, Dim b);
Dim operator-(Dim a, Dim b);
Dim operator-(Dim a);
Dim operator*(Dim a, Dim b);
Dim floorDiv(Dim a, Dim b);
Dim ceilDiv(Dim a, Dim b);
Dim truncDiv(Dim a, Dim b);
Dim floorMod(Dim a, Dim b);
Dim minOf(Dim a, Dim b);
Dim maxOf(Dim a, Dim b);
Dim productOf(std::span<const Dim> dims);
Dim sumOf(std::span<const Dim> dims);

// 1 where the condition holds and 0 where it does not: an expression, if the symbols leave that open.
Dim oneIfLess(Dim a, Dim b);
Dim oneIfEqual(Dim a, Dim b);
Dim choose(Dim zeroOrOne, Dim ifOne, Dim ifZero);

// Each is true only if that holds for every value that the symbols may take.
bool provablyAtMost(Dim a, Dim b);
bool provablyLess(Dim a, Dim b);
bool provablyEqual(Dim a, Dim b);

// The value with each symbol replaced by `values[symbol]`.
Dim evaluate(Dim dim, const IdVector<SymbolId, std::int64_t>& values);

} // namespace twinscope
