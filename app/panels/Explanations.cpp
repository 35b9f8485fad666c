#include "app/panels/Explanations.h"

namespace twinscope {

void reportFinding(Report& report, const Finding& finding, const Phrase& heading)
{
    constexpr std::size_t maxFindingItems = 6;
    report.heading(heading);
    report.numbered(finding.steps);
    const std::size_t shown = std::min(finding.items.size(), maxFindingItems);
    for (const Phrase& item : std::span(finding.items).first(shown))
        report.paragraph(report.muted("• ") + report.text(item));
    if (const std::size_t rest = finding.items.size() - shown + finding.itemsLeftOut; rest > 0)
        report.paragraph(report.muted(say("and %1 more", groupedNumber(rest))));
}

void reportSizeNames(Report& report, const Document& document)
{
    for (const Side side : document.sides()) {
        if (report.definitions()[side].empty())
            continue;
        report.heading(document.isPair() ? say("Names of sizes in %1", document.titles[side]) : "Names of sizes");
        for (const SizeDefinition& definition : report.definitions()[side]) {
            report.paragraph(report.text({definition.name, SpanStyle::Symbol}) +
                             report.muted(definition.isFormula ? " = " : " is ") + report.text(definition.meaning) +
                             report.muted(definition.isFormula ? "" : " in text and JSON"));
        }
    }
}

const OpGroup* groupAt(const Outline& outline, const Selection& selection)
{
    const Band* band = outline.bandOf(selection.node);
    return band ? band->group : outline.counterparts().groupOf(selection.opRef());
}

bool reportDifference(Report& report, const Outline& outline, const Selection& selection)
{
    const Document& document = outline.document();
    const OpRef op = selection.opRef();
    if (!op.isValid() || !document.comparison() || document.comparison()->areUnrelated() || groupAt(outline, selection))
        return false;
    const std::vector<Phrase> steps = document.comparison()->explain(op);
    if (steps.empty())
        return false;
    report.heading(document.changes(op).renamed ? "Why the names differ" : "Why it has no twin");
    report.numbered(steps);
    return true;
}

} // namespace twinscope
