#include "engine/conversion/PairFindings.h"

#include <algorithm>
#include <array>

namespace twinscope {

bool breaksNames(const Finding& finding)
{
    return finding.kind == "collision" || (finding.remedy != Remedy::None && finding.severity >= Severity::Warning);
}

Findings withVerdict(Findings ofOps, const Conversion& conversion, Shown shown)
{
    constexpr auto symptoms = std::to_array<std::string_view>(
        {"one-sided", "changed-type", "changed-attributes", "changed-wiring", "changed-constant", "changed-weights",
         "changed-element-type", "missing-bias", "run-time-size", "training-ops", "more"});
    const bool hasSteps = !conversion.groups.empty() || conversion.areUnrelated;
    const bool isExplained = shown == Shown::Causes && hasSteps && conversion.verdict <= Verdict::Approximate;
    std::erase_if(ofOps, [&](const Finding& finding) {
        return (hasSteps && finding.kind == "unrelated") || (shown == Shown::Causes && conversion.areUnrelated) ||
               (isExplained && finding.severity < Severity::Error && std::ranges::count(symptoms, finding.kind) > 0);
    });
    if (isExplained)
        std::stable_partition(ofOps.begin(), ofOps.end(), breaksNames);
    Findings findings = conversion.findings;
    if (shown == Shown::Causes) {
        // Where ops were matched one to one, their own findings tell the rest.
        if (!ofOps.empty() && conversion.verdict > Verdict::Approximate)
            return ofOps;
        if (conversion.isFirstFindingTold && findings.front().items.empty()) {
            findings.erase(findings.begin());
        } else if (conversion.isFirstFindingTold) {
            findings.front().headline = "The later places";
            findings.front().steps.clear();
        }
        std::erase_if(findings,
                      [](const Finding& finding) { return finding.items.empty() && finding.mark == Mark::Info; });
    }
    findings.insert(findings.end(), ofOps.begin(), ofOps.end());
    return findings;
}

} // namespace twinscope
