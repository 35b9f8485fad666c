#include "app/state/Assessment.h"

#include "engine/arrival/Arrival.h"
#include "engine/checks/Check.h"
#include "engine/conversion/PairFindings.h"
#include "engine/diagram/Counterparts.h"
#include "engine/document/Opening.h"

namespace twinscope {
namespace {

Findings followedBy(Findings first, const Findings& second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

} // namespace

Findings findingsOfConversion(const Document& document, const Conversion& conversion, const Findings& ofWeights)
{
    const bool areExplained = conversion.verdict <= Verdict::Approximate; // By a rewrite.
    return withVerdict(followedBy(document.findings(), areExplained ? Findings() : ofWeights), conversion,
                       Shown::Everything);
}

Assessment assess(const Document& document, const std::stop_token& stop)
{
    if (document.hasTwoSides()) {
        const WeightComparison& weights = document.weightComparison(stop);
        const Findings ofWeights = followedBy(weights.findings, weights.notes);
        const Conversion& conversion = *document.conversion(stop);
        if (rearrangesPicture(document, conversion))
            return {conversion.verdict, conversion.headline, conversion.details,
                    findingsOfConversion(document, conversion, ofWeights)};
        return {conversion.verdict, conversion.headline, {}, followedBy(document.findings(), ofWeights)};
    }
    if (!holdsConvertedWeights(document))
        return {.findings = withValuesChecked(checkStructure(document, stop), document, stop)};
    const Result<ArrivalReportPtr> traced = traceArrivals(*document.checkpoints.left, document.models.left->file, stop);
    if (!traced)
        return {Verdict::Unknown,
                say("The weights were not compared: %1", traced.error().message),
                {},
                document.findings()};
    return {(*traced)->verdict, (*traced)->headline, {}, followedBy((*traced)->findings, document.findings())};
}

} // namespace twinscope
