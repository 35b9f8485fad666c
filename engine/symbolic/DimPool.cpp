#include "engine/symbolic/DimPool.h"

namespace twinscope {
namespace {

constexpr std::uint32_t maxExpressionWeight = 160;

bool comesFirst(const Term& a, const Term& b)
{
    return std::ranges::lexicographical_compare(b.factors, a.factors, {}, &Atom::age, &Atom::age);
}

// Sorts the terms and adds up those with equal factors. False on an overflow.
bool combineLikeTerms(Terms& terms)
{
    std::ranges::sort(terms, comesFirst);
    for (std::size_t at = 1; at < terms.size(); ++at) {
        if (terms[at].factors != terms[at - 1].factors)
            continue;
        if (__builtin_add_overflow(terms[at].coefficient, std::exchange(terms[at - 1].coefficient, 0),
                                   &terms[at].coefficient))
            return false;
    }
    std::erase_if(terms, [](const Term& term) { return term.coefficient == 0; });
    return std::ranges::none_of(terms, [](const Term& term) { return term.coefficient == noLowerBound; });
}

std::uint32_t weightOf(const Terms& terms)
{
    std::uint32_t weight = 0;
    for (const Term& term : terms) {
        ++weight;
        for (const Atom* factor : term.factors)
            weight += factor->weight;
    }
    return weight;
}

std::vector<SymbolId> symbolsIn(const Terms& terms)
{
    std::vector<SymbolId> symbols;
    for (const Term& term : terms) {
        for (const Atom* factor : term.factors) {
            if (factor->kind == Atom::Kind::Symbol)
                symbols.push_back(factor->symbol);
            for (const Dim operand : factor->operands)
                symbols.insert(symbols.end(), operand.symbols().begin(), operand.symbols().end());
        }
    }
    std::ranges::sort(symbols);
    symbols.erase(std::unique(symbols.begin(), symbols.end()), symbols.end());
    return symbols;
}

} // namespace

bool DimPool::ByOperands::operator==(const ByOperands& other) const
{
    return atom->kind == other.atom->kind && atom->operands == other.atom->operands;
}

std::size_t DimPool::Hasher::operator()(ByContent key) const
{
    std::uint64_t hash = 0;
    for (const Term& term : *key.terms) {
        hash = hashMix(hash, static_cast<std::uint64_t>(term.coefficient));
        for (const Atom* factor : term.factors)
            hash = hashMix(hash, factor->age);
    }
    return hash;
}

std::size_t DimPool::Hasher::operator()(ByOperands key) const
{
    auto hash = static_cast<std::uint64_t>(key.atom->kind);
    for (const Dim operand : key.atom->operands)
        hash = hashMix(hash, operand.hash());
    return hash;
}

const Atom* DimPool::store(Atom made)
{
    made.age = static_cast<std::uint32_t>(m_atoms.size());
    for (const Dim operand : made.operands)
        made.weight += operand.isSymbolic() ? operand.terms()->weight : 1;
    return &m_atoms.emplace_back(std::move(made));
}

Dim DimPool::newSymbol(std::int64_t atLeast)
{
    const Dim symbol = sum({{1, {store({.symbol = m_ranges.add({.low = atLeast})})}}});
    symbol.terms()->lowerBound = atLeast;
    return symbol;
}

Dim DimPool::atom(Atom::Kind kind, Dims operands)
{
    Atom wanted{.kind = kind, .operands = std::move(operands)};
    const Atom* found = m_atomByOperands.valueOr({&wanted}, nullptr);
    if (!found) {
        found = store(std::move(wanted));
        m_atomByOperands.tryEmplace({found}, found);
    }
    return sum({{1, {found}}});
}

Dim DimPool::sum(Terms terms)
{
    if (!combineLikeTerms(terms))
        return Dim::unknown(Reason::Complex);
    std::int64_t constant = 0;
    if (!terms.empty() && terms.back().factors.empty()) {
        constant = terms.back().coefficient;
        terms.pop_back();
    }
    if (terms.empty())
        return constant;
    if (const Polynomial* known = m_polynomialByTerms.valueOr({&terms}, nullptr))
        return {known, constant};
    const std::uint32_t weight = weightOf(terms);
    if (weight > maxExpressionWeight)
        return Dim::unknown(Reason::Complex);
    Polynomial& made =
        m_polynomials.emplace_back(Polynomial{.terms = std::move(terms), .pool = this, .weight = weight});
    made.symbols = symbolsIn(made.terms);
    m_polynomialByTerms.tryEmplace({&made.terms}, &made);
    return {&made, constant};
}

Terms termsOf(Dim known)
{
    Terms terms = known.isSymbolic() ? known.terms()->terms : Terms();
    if (known.constant() != 0)
        terms.push_back({known.constant(), {}});
    return terms;
}

const Atom* loneAtom(const Term& term)
{
    return term.factors.size() == 1 ? term.factors.front() : nullptr;
}

DimPool& poolOf(Dim a, Dim b)
{
    return *(a.isSymbolic() ? a : b).terms()->pool;
}

Dim unknownOf(Dim a, Dim b)
{
    return a.isKnown() || (!b.isKnown() && b.reason() > a.reason()) ? b : a;
}

} // namespace twinscope
