#include "engine/base/FlatMap.h"
#include "engine/findings/Listing.h"
#include "engine/names/NameFindings.h"

namespace twinscope {
namespace {

struct OddityWords {
    Oddity::Kind oddity;
    std::string_view kind;
    Severity severity;
    const char* singular; // Follows the count of ops.
    const char* plural;
    const char* step;
    const char* item; // %1 is the op, %2 the oddity's detail and %3 the op's type.
    const char* advice;
};

constexpr auto oddityWords = std::to_array<OddityWords>({
    {Oddity::Kind::MissingInput, "missing-input", Severity::Error, "op reads something that the file lacks",
     "ops read something that the file lacks",
     "No node makes these inputs, so the framework will refuse the graph. Each is drawn as a missing op:",
     "%1 reads %2", "If the file was edited or pruned, put the nodes back or correct the inputs."},
    {Oddity::Kind::AmbiguousInput, "ambiguous-input", Severity::Error, "op reads a name that several nodes make",
     "ops read a name that several nodes make",
     "The file does not say which one is meant, so these edges may be wrong:", "%1 reads %2",
     "Give the nodes different names in the code that builds the graph."},
    {Oddity::Kind::MissingFunction, "missing-function", Severity::Error, "op calls a function that the file lacks",
     "ops call a function that the file lacks", "The graph cannot run without it:", "%1 calls %2",
     "Export the graph again with its function library."},
    {Oddity::Kind::Cycle, "cycle", Severity::Error, "op is on a cycle", "ops are on a cycle",
     "An op that depends on its own result, outside a loop, can never run:", "%1 (%3)",
     "If the file was edited, check the inputs of these ops."},
    {Oddity::Kind::ForeignOp, "foreign-op", Severity::Note, "op has a type that the framework lacks",
     "ops have a type that the framework lacks",
     "They are custom ops, or were written for another runtime, which has to supply them:", "%3, such as %1", ""},
    {Oddity::Kind::CallNotExpanded, "call-not-expanded", Severity::Note, "call cannot be opened",
     "calls cannot be opened", "The function calls itself, or lies past the limit on nesting or on ops:", "%1 calls %2",
     ""},
});

Finding oddityFinding(const Graph& graph, const OddityWords& words)
{
    Finding finding{.kind = words.kind,
                    .severity = words.severity,
                    .mark = words.severity == Severity::Note ? Mark::Info : Mark::Problem,
                    .steps = {words.step},
                    .advice = words.advice};
    FlatMap<OpId, bool> seenOps;
    FlatMap<const OpType*, bool> seenTypes;
    std::vector<Oddity> listed;
    for (const Oddity& oddity : graph.oddities()) {
        if (oddity.kind != words.oddity)
            continue;
        if (seenOps.tryEmplace(oddity.op).second)
            finding.ops.push_back({Side::Left, oddity.op});
        if (oddity.kind != Oddity::Kind::ForeignOp || seenTypes.tryEmplace(graph.op(oddity.op).type).second)
            listed.push_back(oddity);
    }
    finding.headline = counted(finding.ops.size(), words.singular, words.plural);
    finding.impact = counted(finding.ops.size(), "op");
    listItems(finding, listed, [&](const Oddity& oddity) {
        return say(words.item, opLink(graph, oddity.op), Phrase(oddity.detail, SpanStyle::Name),
                   graph.op(oddity.op).type->shownName());
    });
    return finding;
}

} // namespace

Findings oddityFindings(const Graph& graph)
{
    Findings findings;
    for (const OddityWords& words : oddityWords) {
        if (Finding finding = oddityFinding(graph, words); !finding.ops.empty())
            findings.push_back(std::move(finding));
    }
    return findings;
}

} // namespace twinscope
