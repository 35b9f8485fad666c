#include "engine/base/FlatMap.h"
#include "engine/findings/Listing.h"
#include "engine/names/NameConventions.h"
#include "engine/names/NameFindings.h"

#include <map>

namespace twinscope {
namespace {

struct UniquenessWords {
    Severity repeatSeverity;
    const char* repeatBreaks;
    const char* repeatImpact;
    Severity unnamedSeverity;
    const char* unnamedBreaks;
};

const UniquenessWords& uniquenessWordsFor(Framework framework)
{
    static constexpr std::array<UniquenessWords, 3> words = {{
        {Severity::Error, "TensorFlow refuses to import a graph in which two nodes have one name:", "does not load",
         Severity::Error, "TensorFlow refuses to import a node that has no name:"},
        {Severity::Error, "ONNX Runtime refuses to load a graph in which two nodes have one name:", "does not load",
         Severity::Warning,
         "ONNX allows that, but error messages, profiles and tools that pick nodes by name cannot tell them apart:"},
        {Severity::Warning,
         "MXNet runs the graph, since its edges are positions, but a look-up by name fails or finds the wrong op, and "
         "an export to ONNX is miswired:",
         "breaks look-ups", Severity::Warning,
         "MXNet runs the graph, since its edges are positions, but their outputs cannot be looked up by name:"},
    }};
    return words.at(static_cast<std::size_t>(framework));
}

enum class RepeatCause : std::uint8_t { Variables, SharedBlock, CounterRestarted, SharedPrefix, Unknown };

const char* repeatCauseText(RepeatCause cause)
{
    constexpr std::array<const char*, 5> texts = {
        "They are variables, so a checkpoint has one key for all that share a name.",
        "They use the same weights, so a block was probably called more than once, and each call repeated its names.",
        "The names end in a counter that probably began again, as it does when layers are added to a loaded model.",
        "Probably a block without weights was called more than once, or several blocks were given one prefix.",
        "Probably one name was given twice, or two graphs were joined without a prefix.",
    };
    return texts.at(static_cast<std::size_t>(cause));
}

bool shareAWeight(const Graph& graph, OpId first, OpId second)
{
    const std::span<const TensorId> firstInputs = graph.op(first).inputs;
    const std::span<const TensorId> secondInputs = graph.op(second).inputs;
    for (std::size_t at = 1; at < std::min(firstInputs.size(), secondInputs.size()); ++at) {
        const OpId producer = graph.producer(firstInputs[at]);
        if (firstInputs[at] == secondInputs[at] && producer != OpId::None &&
            (graph.op(producer).family == OpFamily::Variable ||
             graph.op(producer).type->name == syntheticType::initializer))
            return true;
    }
    return false;
}

RepeatCause repeatCauseOf(const Graph& graph, const NameGroup& group)
{
    if (std::ranges::count(group.ops, OpFamily::Variable, [&](OpId id) { return graph.op(id).family; }) > 1)
        return RepeatCause::Variables;
    if (shareAWeight(graph, group.ops[0], group.ops[1]))
        return RepeatCause::SharedBlock;
    if (splitCounter(graph.framework(), group.name).counter)
        return RepeatCause::CounterRestarted;
    const bool isGluonLayer = graph.framework() == Framework::MxNet && group.name.ends_with("fwd");
    return isGluonLayer ? RepeatCause::SharedPrefix : RepeatCause::Unknown;
}

// "Convolution #12": the name is no help here.
Phrase linkByPosition(const Graph& graph, OpId id)
{
    const Op& op = graph.op(id);
    Phrase link(QStringLiteral("%1 #%2").arg(toQString(op.type->shownName()), QString::number(op.position)),
                SpanStyle::Name, {{Side::Left, id}});
    return op.body == BodyId::Top ? link : say("%1 in %2", link, graph.scopePath(graph.body(op.body).scope));
}

Finding repeatFinding(const Graph& graph, RepeatCause cause, const std::vector<const NameGroup*>& groups)
{
    const UniquenessWords& words = uniquenessWordsFor(graph.framework());
    Finding finding{.kind = "duplicate-name",
                    .severity = words.repeatSeverity,
                    .mark = Mark::Problem,
                    .steps = {repeatCauseText(cause), words.repeatBreaks},
                    .remedy = Remedy::UniqueNames};
    for (const NameGroup* group : groups)
        concernOps(finding, group->ops);
    const QString ops = counted(finding.ops.size(), "op");
    finding.headline = groups.size() == 1 ? say("%1 is the name of %2", opLink(graph, groups[0]->ops[0]), ops)
                                          : say("%1 are repeated, on %2", counted(groups.size(), "name"), ops);
    finding.impact = QStringLiteral("%1 · %2").arg(words.repeatImpact, ops);
    listItems(finding, groups, [&](const NameGroup* group) {
        return say("%1: %2", Phrase(group->name, SpanStyle::Name),
                   inlineList(group->ops, [&](OpId id) { return linkByPosition(graph, id); }));
    });
    if (cause == RepeatCause::Variables) {
        finding.advice = "Name them apart in the code that builds the graph: a checkpoint relies on these names.";
        finding.remedy = Remedy::None;
    }
    return finding;
}

Finding findingOnOps(const Graph& graph, Finding finding, std::span<const OpId> ops)
{
    concernOps(finding, ops);
    listItems(finding, ops, [&](OpId id) { return linkByPosition(graph, id); });
    finding.impact = counted(ops.size(), "op");
    finding.remedy = Remedy::UniqueNames;
    return finding;
}

Finding unnamedFinding(const Graph& graph, std::span<const OpId> ops)
{
    const UniquenessWords& words = uniquenessWordsFor(graph.framework());
    return findingOnOps(graph,
                        {.kind = "empty-name",
                         .severity = words.unnamedSeverity,
                         .mark = graph.framework() == Framework::Onnx ? Mark::Info : Mark::Problem,
                         .headline = counted(ops.size(), "op has no name", "ops have no name"),
                         .steps = {words.unnamedBreaks}},
                        ops);
}

Finding namedAfterTypeFinding(const Graph& graph, std::span<const OpId> ops)
{
    return findingOnOps(
        graph,
        {.kind = "named-after-op",
         .severity = Severity::Warning,
         .mark = Mark::Problem,
         .headline = counted(ops.size(), "node is named after its op", "nodes are named after their op"),
         .steps = {"They were probably recorded in imperative mode by a build of MXNet from late 2020, which kept the "
                   "op's name where later ones write node_N.",
                   "All nodes of one op then share a name, so a look-up by name fails or finds the wrong one:"}},
        ops);
}

} // namespace

Findings uniquenessFindings(const Graph& graph, const NameReport& report)
{
    std::map<RepeatCause, std::vector<const NameGroup*>> byCause;
    for (const NameGroup& group : report.repeated) {
        if (!std::ranges::all_of(group.ops, [&](OpId id) { return isNamedAfterType(graph, id); }))
            byCause[repeatCauseOf(graph, group)].push_back(&group);
    }
    Findings findings;
    for (const auto& [cause, groups] : byCause)
        findings.push_back(repeatFinding(graph, cause, groups));
    if (!report.namedAfterType.empty())
        findings.push_back(namedAfterTypeFinding(graph, report.namedAfterType));
    if (!report.unnamed.empty())
        findings.push_back(unnamedFinding(graph, report.unnamed));
    return findings;
}

} // namespace twinscope
