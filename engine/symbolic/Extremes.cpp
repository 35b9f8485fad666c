// The normal form of min and max: flat, without an operand that cannot win, and with common parts taken outside.
#include "engine/symbolic/DimPool.h"

#include <numeric>

namespace twinscope {
namespace {

Atom::Kind mirrorOf(Atom::Kind kind)
{
    return kind == Atom::Kind::Minimum ? Atom::Kind::Maximum : Atom::Kind::Minimum;
}

// max(2*max(a, b) + 1, c) has the operands 2*a+1, 2*b+1 and c.
void addFlattened(Atom::Kind kind, Dim operand, Dims& operands)
{
    const Term* term =
        operand.isSymbolic() && operand.terms()->terms.size() == 1 ? operand.terms()->terms.data() : nullptr;
    const Atom* inner = term ? loneAtom(*term) : nullptr;
    if (!inner || inner->kind != (term->coefficient > 0 ? kind : mirrorOf(kind))) {
        operands.push_back(operand);
        return;
    }
    for (const Dim part : inner->operands)
        operands.push_back(part * term->coefficient + operand.constant());
}

bool neverBeats(Atom::Kind kind, Dim a, Dim b)
{
    return kind == Atom::Kind::Maximum ? provablyAtMost(a, b) : provablyAtMost(b, a);
}

Dims contenders(Atom::Kind kind, const Dims& operands)
{
    Dims kept;
    for (const Dim operand : operands) {
        if (std::ranges::any_of(kept, [&](Dim other) { return neverBeats(kind, operand, other); }))
            continue;
        std::erase_if(kept, [&](Dim other) { return neverBeats(kind, other, operand); });
        kept.push_back(operand);
    }
    return kept;
}

// Expressions by their terms, then the one number. No two contenders have the same terms.
bool isListedBefore(Dim a, Dim b)
{
    if (!a.isSymbolic() || !b.isSymbolic())
        return a.isSymbolic();
    return std::ranges::lexicographical_compare(a.terms()->terms, b.terms()->terms, [](const Term& x, const Term& y) {
        if (x.factors == y.factors)
            return x.coefficient < y.coefficient;
        return std::ranges::lexicographical_compare(x.factors, y.factors, {}, &Atom::age, &Atom::age);
    });
}

// Negative if every expression leads with a minus.
std::int64_t commonScale(const Dims& operands, std::int64_t offset)
{
    std::int64_t scale = 0;
    bool allFall = true;
    for (const Dim operand : operands) {
        const Dim shifted = operand - offset;
        if (!shifted.isKnown() || shifted.constant() == noLowerBound)
            return 1;
        for (const Term& term : termsOf(shifted))
            scale = std::gcd(scale, term.coefficient);
        allFall = allFall && (!operand.isSymbolic() || operand.terms()->terms.front().coefficient < 0);
    }
    return allFall ? -scale : scale;
}

Dim normalExtreme(Atom::Kind kind, Dims operands)
{
    if (!std::ranges::all_of(operands, &Dim::isKnown))
        return Dim::unknown(Reason::Complex);
    if (operands.size() == 1)
        return operands.front();
    std::ranges::sort(operands, isListedBefore);
    const std::int64_t offset = operands.front().constant();
    const std::int64_t scale = commonScale(operands, offset);
    if (offset == 0 && scale == 1)
        return operands.front().terms()->pool->atom(kind, operands);
    for (Dim& operand : operands)
        operand = floorDiv(operand - offset, scale);
    return normalExtreme(scale < 0 ? mirrorOf(kind) : kind, std::move(operands)) * scale + offset;
}

Dim extreme(Atom::Kind kind, Dim a, Dim b)
{
    if (!a.isKnown() || !b.isKnown())
        return unknownOf(a, b);
    if (neverBeats(kind, b, a))
        return a;
    if (neverBeats(kind, a, b))
        return b;
    Dims operands;
    addFlattened(kind, a, operands);
    addFlattened(kind, b, operands);
    return normalExtreme(kind, contenders(kind, operands));
}

} // namespace

Dim minOf(Dim a, Dim b)
{
    return extreme(Atom::Kind::Minimum, a, b);
}

Dim maxOf(Dim a, Dim b)
{
    return extreme(Atom::Kind::Maximum, a, b);
}

} // namespace twinscope
