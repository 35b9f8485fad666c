#include "engine/symbolic/Dim.h"

#include "engine/symbolic/DimPool.h"

#include <numeric>

namespace twinscope {
namespace {

// Only a number can be said to overflow. An expression may still be small for the sizes that occur.
Dim overflowOf(Dim a, Dim b)
{
    return Dim::unknown(a.isInteger() && b.isInteger() ? Reason::Overflow : Reason::Complex);
}

Dim evaluateAtom(const Atom& atom, const std::function<std::int64_t(SymbolId)>& valueOf)
{
    if (atom.kind == Atom::Kind::Symbol)
        return valueOf(atom.symbol);
    const auto combine = atom.kind == Atom::Kind::Quotient  ? floorDiv
                         : atom.kind == Atom::Kind::Minimum ? minOf
                                                            : maxOf;
    Dim value = evaluateWith(atom.operands.front(), valueOf);
    for (const Dim operand : std::span(atom.operands).subspan(1))
        value = combine(value, evaluateWith(operand, valueOf));
    return value;
}

} // namespace

std::span<const SymbolId> Dim::symbols() const
{
    return m_terms ? m_terms->symbols : std::span<const SymbolId>();
}

SymbolId Dim::asSymbol() const
{
    if (!m_terms || m_constant != 0 || m_terms->terms.size() != 1 || m_terms->terms.front().coefficient != 1)
        return SymbolId::None;
    const Atom* atom = loneAtom(m_terms->terms.front());
    return atom ? atom->symbol : SymbolId::None;
}

std::uint64_t Dim::hash() const
{
    return hashMix(std::hash<const Polynomial*>{}(m_terms), static_cast<std::uint64_t>(m_constant));
}

Dim operator+(Dim a, Dim b)
{
    if (!a.isKnown() || !b.isKnown())
        return unknownOf(a, b);
    std::int64_t constant = 0;
    if (__builtin_add_overflow(a.constant(), b.constant(), &constant))
        return overflowOf(a, b);
    if (!a.isSymbolic() || !b.isSymbolic())
        return {a.isSymbolic() ? a.terms() : b.terms(), constant};
    Terms terms = a.terms()->terms;
    terms.insert(terms.end(), b.terms()->terms.begin(), b.terms()->terms.end());
    return poolOf(a, b).sum(std::move(terms)) + constant;
}

Dim operator-(Dim a, Dim b)
{
    if (!a.isKnown() || !b.isKnown() || a.terms() != b.terms())
        return a + -b;
    std::int64_t difference = 0;
    return __builtin_sub_overflow(a.constant(), b.constant(), &difference) ? overflowOf(a, b) : difference;
}

Dim operator-(Dim a)
{
    return a * -1;
}

Dim operator*(Dim a, Dim b)
{
    if (a == 0 || b == 1)
        return a;
    if (b == 0 || a == 1)
        return b;
    if (!a.isKnown() || !b.isKnown())
        return unknownOf(a, b);
    if (a.isInteger() && b.isInteger()) {
        std::int64_t product = 0;
        return __builtin_mul_overflow(a.constant(), b.constant(), &product) ? overflowOf(a, b) : product;
    }
    Terms products;
    const Terms rightTerms = termsOf(b);
    for (const Term& left : termsOf(a)) {
        for (const Term& right : rightTerms) {
            Term& product = products.emplace_back();
            if (__builtin_mul_overflow(left.coefficient, right.coefficient, &product.coefficient))
                return overflowOf(a, b);
            product.factors.resize(left.factors.size() + right.factors.size());
            std::ranges::merge(left.factors, right.factors, product.factors.begin(), std::greater(), &Atom::age,
                               &Atom::age);
        }
    }
    return poolOf(a, b).sum(std::move(products));
}

Dim productOf(std::span<const Dim> dims)
{
    return std::accumulate(dims.begin(), dims.end(), Dim(1), std::multiplies());
}

Dim sumOf(std::span<const Dim> dims)
{
    return std::accumulate(dims.begin(), dims.end(), Dim(0));
}

Dim oneIfLess(Dim a, Dim b)
{
    if (a.isInteger() && b.isInteger())
        return a.constant() < b.constant();
    return minOf(maxOf(b - a, 0), 1);
}

Dim oneIfEqual(Dim a, Dim b)
{
    return 1 - oneIfLess(a, b) - oneIfLess(b, a);
}

Dim choose(Dim zeroOrOne, Dim ifOne, Dim ifZero)
{
    if (zeroOrOne.isInteger())
        return zeroOrOne == 0 ? ifZero : ifOne;
    return ifZero + zeroOrOne * (ifOne - ifZero);
}

Dim evaluateWith(Dim dim, const std::function<std::int64_t(SymbolId)>& valueOf)
{
    if (!dim.isSymbolic())
        return dim;
    Dim total = dim.constant();
    for (const Term& term : dim.terms()->terms) {
        Dim product = term.coefficient;
        for (const Atom* factor : term.factors)
            product = product * evaluateAtom(*factor, valueOf);
        total = total + product;
    }
    return total;
}

Dim evaluate(Dim dim, const IdVector<SymbolId, std::int64_t>& values)
{
    return evaluateWith(dim, [&](SymbolId symbol) { return values[symbol]; });
}

} // namespace twinscope
