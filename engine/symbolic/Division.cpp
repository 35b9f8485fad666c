// The normal form of a quotient. Chains of strides collapse here: ((h+1)//2+1)//2 is (h+3)//4.
#include "engine/symbolic/DimPool.h"

#include <numeric>

namespace twinscope {
namespace {

std::int64_t floorQuotient(std::int64_t a, std::int64_t b)
{
    return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

std::int64_t positiveRemainder(std::int64_t a, std::int64_t positive)
{
    return a % positive + (a % positive < 0 ? positive : 0);
}

// p // k is also -((k-1-p) // k). The form whose first deciding coefficient is nearer above a multiple of k is ours.
// Halves decide nothing, so both h//2 and (h+1)//2 stay: writing either as h minus the other would be hard to read.
bool prefersMirror(const Terms& terms, std::int64_t divisor)
{
    for (const Term& term : terms) {
        const std::int64_t above = positiveRemainder(term.coefficient, divisor);
        if (above != 0 && above != divisor - above)
            return above > divisor - above;
    }
    return terms.front().coefficient < 0;
}

// (u // j + rest) // k is (u + j*rest) // (j*k).
std::optional<Dim> collapseNested(Dim dividend, std::int64_t divisor)
{
    for (const Term& term : dividend.terms()->terms) {
        const Atom* inner = loneAtom(term);
        if (!inner || inner->kind != Atom::Kind::Quotient || !inner->operands[1].isInteger() ||
            std::abs(term.coefficient) != 1)
            continue;
        const Dim innerDivisor = inner->operands[1];
        const Dim innerDividend = term.coefficient > 0 ? inner->operands[0] : innerDivisor - 1 - inner->operands[0];
        const Dim rest = dividend - dividend.terms()->pool->sum({term});
        const Dim outerDivisor = innerDivisor * divisor;
        return outerDivisor.isKnown() ? floorDiv(innerDividend + innerDivisor * rest, outerDivisor)
                                      : Dim::unknown(Reason::Complex);
    }
    return std::nullopt;
}

// Of a dividend that holds no multiple of the divisor any more.
Dim reducedQuotient(Dim dividend, std::int64_t divisor)
{
    if (!dividend.isSymbolic())
        return floorDiv(dividend, divisor);
    DimPool& pool = *dividend.terms()->pool;
    Terms terms = dividend.terms()->terms;
    std::int64_t common = divisor;
    for (const Term& term : terms)
        common = std::gcd(common, term.coefficient);
    if (common > 1) {
        for (Term& term : terms)
            term.coefficient /= common;
        return floorDiv(pool.sum(std::move(terms)) + dividend.constant() / common, divisor / common);
    }
    if (const std::optional<Dim> collapsed = collapseNested(dividend, divisor))
        return *collapsed;
    if (provablyLess(dividend, divisor) && provablyAtMost(0, dividend))
        return 0;
    return pool.atom(Atom::Kind::Quotient, {dividend, divisor});
}

Dim divideByNumber(Dim dividend, std::int64_t divisor)
{
    if (prefersMirror(dividend.terms()->terms, divisor))
        return -floorDiv(divisor - 1 - dividend, divisor);
    Terms whole = termsOf(dividend);
    Terms rest = whole;
    for (std::size_t at = 0; at < whole.size(); ++at) {
        const std::int64_t above = positiveRemainder(whole[at].coefficient, divisor);
        const bool roundsUp = !whole[at].factors.empty() && above > divisor - above;
        rest[at].coefficient = roundsUp ? above - divisor : above;
        whole[at].coefficient = floorQuotient(whole[at].coefficient, divisor) + (roundsUp ? 1 : 0);
    }
    DimPool& pool = *dividend.terms()->pool;
    return pool.sum(std::move(whole)) + reducedQuotient(pool.sum(std::move(rest)), divisor);
}

std::optional<Term> termQuotient(const Term& dividend, const Term& divisor)
{
    if (dividend.coefficient % divisor.coefficient != 0 ||
        !std::ranges::includes(dividend.factors, divisor.factors, std::greater(), &Atom::age, &Atom::age))
        return std::nullopt;
    Term quotient{dividend.coefficient / divisor.coefficient, {}};
    std::ranges::set_difference(dividend.factors, divisor.factors, std::back_inserter(quotient.factors), std::greater(),
                                &Atom::age, &Atom::age);
    return quotient;
}

// Long division, which succeeds only if nothing is left over.
std::optional<Dim> polynomialQuotient(Dim dividend, Dim divisor)
{
    Dim quotient = 0;
    while (dividend.isSymbolic() && quotient.isKnown()) {
        const std::optional<Term> next = termQuotient(dividend.terms()->terms.front(), divisor.terms()->terms.front());
        if (!next)
            return std::nullopt;
        const Dim step = divisor.terms()->pool->sum({*next});
        quotient = quotient + step;
        dividend = dividend - step * divisor;
    }
    return dividend == 0 ? std::optional(quotient) : std::nullopt;
}

Term commonFactor(const Terms& terms, Term common)
{
    for (const Term& term : terms) {
        Term shared{std::gcd(common.coefficient, term.coefficient), {}};
        std::ranges::set_intersection(common.factors, term.factors, std::back_inserter(shared.factors), std::greater(),
                                      &Atom::age, &Atom::age);
        common = std::move(shared);
    }
    return common;
}

Dim withoutFactor(DimPool& pool, Terms terms, const Term& factor)
{
    for (Term& term : terms)
        term = *termQuotient(term, factor);
    return pool.sum(std::move(terms));
}

Dim divideByExpression(Dim dividend, Dim divisor)
{
    if (dividend.constant() == noLowerBound || divisor.constant() == noLowerBound)
        return Dim::unknown(Reason::Complex);
    DimPool& pool = *divisor.terms()->pool;
    const Terms below = termsOf(divisor);
    const Term content{commonFactor(below, below.front()).coefficient, {}};
    if (const std::optional<Dim> exact = polynomialQuotient(dividend, withoutFactor(pool, below, content)))
        return floorDiv(*exact, content.coefficient);
    const Terms above = termsOf(dividend);
    const Term common = commonFactor(above, commonFactor(below, below.front()));
    if (common.coefficient > 1 || !common.factors.empty())
        return floorDiv(withoutFactor(pool, above, common), withoutFactor(pool, below, common));
    if (provablyLess(dividend, divisor) && provablyAtMost(0, dividend))
        return 0;
    return pool.atom(Atom::Kind::Quotient, {dividend, divisor});
}

} // namespace

Dim floorDiv(Dim a, Dim b)
{
    if (!a.isKnown() || !b.isKnown())
        return unknownOf(a, b);
    if (b.isSymbolic())
        return divideByExpression(a, b);
    if (b == 0)
        return {};
    if (b == 1 || b == -1)
        return a * b;
    if (a.isInteger())
        return floorQuotient(a.constant(), b.constant());
    return b.constant() < 0 ? floorDiv(-a, -b) : divideByNumber(a, b.constant());
}

Dim ceilDiv(Dim a, Dim b)
{
    if (a.isSymbolic() && provablyAtMost(1, b))
        return floorDiv(a + b - 1, b);
    return -floorDiv(-a, b);
}

Dim truncDiv(Dim a, Dim b)
{
    if (provablyLess(b, 0))
        return -truncDiv(a, -b);
    if (a.isKnown() && b.isKnown() && !provablyAtMost(0, b))
        return Dim::unknown(Reason::Complex);
    return floorDiv(maxOf(a, 0), b) - floorDiv(maxOf(-a, 0), b);
}

Dim floorMod(Dim a, Dim b)
{
    return a - b * floorDiv(a, b);
}

} // namespace twinscope
