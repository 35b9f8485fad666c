// Proves inequalities by finding a lower bound of their difference.
#include "engine/symbolic/DimPool.h"

namespace twinscope {

// Writes an expression as slope * atom + rest for its youngest atom. Where the slope has one sign, the atom can be
// replaced by an estimate from the right side, which leaves an expression over older atoms.
class BoundSearch {
public:
    std::int64_t lower(Dim dim)
    {
        if (!dim.isSymbolic())
            return dim.toInteger().value_or(noLowerBound);
        const Polynomial& polynomial = *dim.terms();
        if (polynomial.searchedAt != polynomial.pool->m_assumptions && m_stepsLeft > 0) {
            const bool isOutermost = m_stepsLeft-- == maxSteps;
            polynomial.lowerBound = std::max(polynomial.lowerBound, search(polynomial));
            if (m_stepsLeft > 0 || isOutermost)
                polynomial.searchedAt = polynomial.pool->m_assumptions;
        }
        return knownLower(dim);
    }

    static std::int64_t knownLower(Dim symbolic)
    {
        const std::int64_t bound = symbolic.terms()->lowerBound;
        return bound == noLowerBound ? bound : (Dim(bound) + symbolic.constant()).toInteger().value_or(noLowerBound);
    }

private:
    static constexpr int maxSteps = 200; // Each min and max doubles the cases.

    struct Line {
        Dim slope;
        Dim rest;
        bool rises = true;
    };

    std::int64_t search(const Polynomial& polynomial)
    {
        const Atom& atom = *polynomial.terms.front().factors.front();
        Terms slope;
        Terms rest;
        for (Term term : polynomial.terms) {
            const bool hasAtom = term.factors.front() == &atom;
            if (hasAtom)
                term.factors.erase(term.factors.begin());
            (hasAtom ? slope : rest).push_back(std::move(term));
        }
        Line line{polynomial.pool->sum(std::move(slope)), polynomial.pool->sum(std::move(rest))};
        line.rises = lower(line.slope) >= 0;
        if (!line.rises && lower(-line.slope) < 0)
            return noLowerBound;
        if (atom.kind == Atom::Kind::Symbol) {
            const DimPool::SymbolRange range = polynomial.pool->m_ranges[atom.symbol];
            return line.rises || range.high != noUpperBound ? at(line, line.rises ? range.low : range.high)
                                                            : noLowerBound;
        }
        return atom.kind == Atom::Kind::Quotient ? alongQuotient(line, atom.operands[0], atom.operands[1])
                                                 : alongExtreme(line, atom);
    }

    std::int64_t at(const Line& line, Dim estimate) { return lower(line.slope * estimate + line.rest); }

    Dim boundOf(Dim dim, bool fromBelow)
    {
        const std::int64_t bound = lower(fromBelow ? dim : -dim);
        return bound == noLowerBound ? Dim() : Dim(fromBelow ? bound : -bound);
    }

    std::int64_t alongQuotient(const Line& line, Dim dividend, Dim divisor)
    {
        if (divisor.isSymbolic())
            return lower(dividend) >= 0 && lower(divisor) >= 0 ? at(line, line.rises ? 0 : dividend) : noLowerBound;
        const std::int64_t byRange = at(line, floorDiv(boundOf(dividend, line.rises), divisor));
        const Dim scaled = line.slope * (line.rises ? dividend - divisor + 1 : dividend) + line.rest * divisor;
        return std::max(byRange, ceilDiv(boundOf(scaled, true), divisor).toInteger().value_or(noLowerBound));
    }

    std::int64_t alongExtreme(const Line& line, const Atom& atom)
    {
        const bool anyOperandBounds = line.rises == (atom.kind == Atom::Kind::Maximum);
        std::int64_t bound = anyOperandBounds ? noLowerBound : noUpperBound;
        for (const Dim operand : atom.operands)
            bound = anyOperandBounds ? std::max(bound, at(line, operand)) : std::min(bound, at(line, operand));
        return bound;
    }

    int m_stepsLeft = maxSteps;
};

bool provablyAtMost(Dim a, Dim b)
{
    if (!a.isKnown() || !b.isKnown())
        return false;
    if (a.terms() == b.terms())
        return a.constant() <= b.constant();
    const Dim gap = b - a;
    return (gap.isSymbolic() && BoundSearch::knownLower(gap) >= 0) || BoundSearch().lower(gap) >= 0;
}

bool provablyLess(Dim a, Dim b)
{
    return provablyAtMost(a + 1, b);
}

bool provablyEqual(Dim a, Dim b)
{
    return a == b || (provablyAtMost(a, b) && provablyAtMost(b, a));
}

void DimPool::assumeAtMost(Dim a, Dim b)
{
    if (provablyAtMost(a, b) || provablyLess(b, a))
        return;
    const Dim gap = b - a;
    if (!gap.isSymbolic() || gap.constant() == noLowerBound)
        return;
    gap.terms()->lowerBound = -gap.constant();
    DimPool& pool = *gap.terms()->pool;
    if (gap.symbols().size() == 1)
        pool.narrowSymbolOf(gap);
    ++pool.m_assumptions;
}

// From (h-3)//2 >= 1 it follows that h >= 5, which helps every other expression over h.
void DimPool::narrowSymbolOf(Dim atLeastZero)
{
    constexpr std::int64_t maxTries = 512;
    SymbolRange& range = m_ranges[atLeastZero.symbols().front()];
    if ((atLeastZero.constant() - atLeastZero).asSymbol() != SymbolId::None) {
        range.high = std::min(range.high, atLeastZero.constant());
        return;
    }
    for (std::int64_t tried = 0; tried < maxTries && range.low < range.high; ++tried, ++range.low) {
        if (!provablyLess(evaluateWith(atLeastZero, [&](SymbolId) { return range.low; }), 0))
            return;
    }
}

} // namespace twinscope
