#include "engine/symbolic/DimText.h"

#include "engine/symbolic/DimPool.h"

namespace twinscope {
namespace {

class ExpressionWriter {
public:
    explicit ExpressionWriter(const SymbolNamer& nameOf)
        : m_nameOf(nameOf)
    {
    }

    std::string write(Dim dim) const
    {
        if (!dim.isSymbolic())
            return dim.isKnown() ? std::to_string(dim.constant()) : "?";
        if (auto folded = asOneQuotient(dim))
            return *folded;
        if (auto folded = asOneExtreme(dim))
            return *folded;
        return sum(termsOf(dim));
    }

private:
    // The normal forms (h+1)//2-1 and h-(h+3)//4 read better as (h-1)//2 and 3*h//4.
    std::optional<std::string> asOneQuotient(Dim dim) const
    {
        const Terms outside = termsOf(dim);
        const Atom* atom = loneAtom(outside.front());
        const std::int64_t sign = outside.front().coefficient;
        if (!atom || atom->kind != Atom::Kind::Quotient || !atom->operands[1].isInteger() || std::abs(sign) != 1)
            return std::nullopt;
        const Dim divisor = atom->operands[1];
        Terms inside = atom->operands[0].terms()->terms;
        for (Term& term : inside)
            term.coefficient *= sign;
        inside.push_back(
            {sign > 0 ? atom->operands[0].constant() : divisor.constant() - 1 - atom->operands[0].constant(), {}});
        for (const Term& term : std::span(outside).subspan(1)) {
            const auto like = std::ranges::find(inside, term.factors, &Term::factors);
            const Dim merged = like == inside.end() ? Dim() : divisor * term.coefficient + like->coefficient;
            if (!merged.isKnown())
                return std::nullopt;
            like->coefficient = merged.constant();
        }
        std::erase_if(inside, [](const Term& term) { return term.coefficient == 0; });
        return operand(inside) + "//" + write(divisor);
    }

    // Likewise max(a,5)-5 as max(a-5,0).
    std::optional<std::string> asOneExtreme(Dim dim) const
    {
        const Terms& terms = dim.terms()->terms;
        const Atom* atom = terms.size() == 1 && terms.front().coefficient == 1 ? loneAtom(terms.front()) : nullptr;
        if (!atom || (atom->kind != Atom::Kind::Minimum && atom->kind != Atom::Kind::Maximum) ||
            !std::ranges::all_of(atom->operands, [&](Dim part) { return (part + dim.constant()).isKnown(); }))
            return std::nullopt;
        return extreme(*atom, dim.constant());
    }

    std::string extreme(const Atom& atom, std::int64_t offset) const
    {
        std::string text = atom.kind == Atom::Kind::Minimum ? "min(" : "max(";
        for (const Dim part : atom.operands)
            text += write(part + offset) + ',';
        text.back() = ')';
        return text;
    }

    std::string operand(const Terms& terms) const
    {
        return terms.size() == 1 && terms.front().coefficient > 0 ? sum(terms) : '(' + sum(terms) + ')';
    }

    std::string factor(const Atom& atom, bool standsAlone) const
    {
        if (atom.kind == Atom::Kind::Symbol)
            return std::string(m_nameOf(atom.symbol));
        if (atom.kind != Atom::Kind::Quotient)
            return extreme(atom, 0);
        const Dim divisor = atom.operands[1];
        const bool isSimple = divisor.isInteger() || divisor.asSymbol() != SymbolId::None;
        const std::string text =
            operand(termsOf(atom.operands[0])) + "//" + (isSimple ? write(divisor) : '(' + write(divisor) + ')');
        return standsAlone ? text : '(' + text + ')';
    }

    // Oldest symbols first, then what is subtracted, then the constant.
    std::string sum(Terms terms) const
    {
        std::reverse(terms.begin(), terms.end());
        std::stable_partition(terms.begin(), terms.end(), [](const Term& term) { return !term.factors.empty(); });
        std::stable_partition(terms.begin(), terms.end(),
                              [](const Term& term) { return term.coefficient > 0 && !term.factors.empty(); });
        if (terms.front().coefficient < 0)
            std::stable_partition(terms.begin(), terms.end(), [](const Term& term) { return term.coefficient > 0; });
        std::string text;
        for (const Term& term : terms) {
            const bool isNegative = term.coefficient < 0;
            const bool hasNumber = term.factors.empty() || std::abs(term.coefficient) != 1;
            const bool standsAlone = !hasNumber && term.factors.size() == 1 && !(isNegative && text.empty());
            text += isNegative ? "-" : text.empty() ? "" : "+";
            if (hasNumber)
                text += std::to_string(term.coefficient).substr(isNegative ? 1 : 0) + '*';
            for (auto atom = term.factors.rbegin(); atom != term.factors.rend(); ++atom)
                text += factor(**atom, standsAlone) + '*';
            text.pop_back();
        }
        return text;
    }

    const SymbolNamer& m_nameOf;
};

} // namespace

std::string expressionText(Dim dim, const SymbolNamer& nameOf)
{
    return ExpressionWriter(nameOf).write(dim);
}

} // namespace twinscope
