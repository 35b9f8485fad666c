// Owns the expressions of one inference, each of them once, and what is known of their bounds.
#pragma once

#include "engine/base/FlatMap.h"
#include "engine/symbolic/Dim.h"

#include <deque>
#include <functional>

namespace twinscope {

inline constexpr std::int64_t noLowerBound = std::numeric_limits<std::int64_t>::min();
inline constexpr std::int64_t noUpperBound = std::numeric_limits<std::int64_t>::max();

// What polynomials are made of. A remainder needs no atom: a % b is a - b * (a // b).
struct Atom {
    enum class Kind : std::uint8_t { Symbol, Quotient, Minimum, Maximum };

    Kind kind = Kind::Symbol;
    Dims operands;
    SymbolId symbol = SymbolId::None;
    std::uint32_t age = 0;    // Higher than that of any atom in its operands.
    std::uint32_t weight = 1; // About the length of its text, in names and numbers.
};

struct Term {
    std::int64_t coefficient = 0;
    std::vector<const Atom*> factors; // Youngest first. None for a constant.

    bool operator==(const Term&) const = default;
};

using Terms = std::vector<Term>;

class DimPool;

// An expression without its constant, so that `past` and `past+1` share one and share their bounds.
struct Polynomial {
    Terms terms; // In descending lexical order of their factors.
    DimPool* pool = nullptr;
    std::vector<SymbolId> symbols;
    std::uint32_t weight = 0;
    // The best bound so far, and the pool's count of assumptions when it was last searched for.
    mutable std::int64_t lowerBound = noLowerBound;
    mutable std::uint32_t searchedAt = 0;
};

class DimPool {
public:
    DimPool() = default;
    DimPool(const DimPool&) = delete;
    DimPool& operator=(const DimPool&) = delete;

    // Symbols are numbered in the order in which they are made.
    Dim newSymbol(std::int64_t atLeast);
    // Records a fact that later comparisons may use. One that is provably false is left out.
    static void assumeAtMost(Dim a, Dim b);

    // It rises with each fact that is recorded.
    std::uint32_t assumptionCount() const { return m_assumptions; }

    // The sum of any terms, in the normal form.
    Dim sum(Terms terms);
    Dim atom(Atom::Kind kind, Dims operands);

private:
    friend class BoundSearch;

    struct SymbolRange {
        std::int64_t low = 0;
        std::int64_t high = noUpperBound;
    };
    struct ByContent {
        const Terms* terms;
        bool operator==(const ByContent& other) const { return *terms == *other.terms; }
    };
    struct ByOperands {
        const Atom* atom;
        bool operator==(const ByOperands& other) const;
    };
    struct Hasher {
        std::size_t operator()(ByContent key) const;
        std::size_t operator()(ByOperands key) const;
    };

    const Atom* store(Atom made);
    void narrowSymbolOf(Dim atLeastZero);

    std::deque<Atom> m_atoms;
    std::deque<Polynomial> m_polynomials;
    FlatMap<ByOperands, const Atom*, Hasher> m_atomByOperands;
    FlatMap<ByContent, const Polynomial*, Hasher> m_polynomialByTerms;
    IdVector<SymbolId, SymbolRange> m_ranges;
    std::uint32_t m_assumptions = 1;
};

// With the constant as a last term, unless it is 0.
Terms termsOf(Dim known);
// The atom that a term holds alone, whatever its coefficient, or null.
const Atom* loneAtom(const Term& term);
// Of two dims of which at least one is symbolic.
DimPool& poolOf(Dim a, Dim b);
// The result of arithmetic on two dims of which at least one is unknown.
Dim unknownOf(Dim a, Dim b);
Dim evaluateWith(Dim dim, const std::function<std::int64_t(SymbolId)>& valueOf);

} // namespace twinscope
