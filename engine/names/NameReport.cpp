#include "engine/names/NameReport.h"

#include "engine/graph/Definitions.h"
#include "engine/graph/OpIds.h"
#include "engine/names/NameFindings.h"
#include "engine/names/Naming.h"

namespace twinscope {
namespace {

void checkUniqueness(const Graph& graph, const OpIds& ids, const Body& body, NameReport& report)
{
    FlatMap<std::string_view, std::vector<OpId>> repeated;
    for (const OpId id : body.ops) {
        const Op& op = graph.op(id);
        if (op.isSynthetic())
            continue;
        if (graph.naming().isNamedAfterType(op))
            report.namedAfterType.push_back(id);
        if (op.name.empty())
            report.unnamed.push_back(id);
        else if (ids.hasRepeatedName(id))
            repeated[op.name].push_back(id);
    }
    for (const auto& [name, ops] : repeated)
        report.repeated.push_back({name, ops});
}

void markProblems(const Graph& graph, const Definitions& definitions, NameReport& report)
{
    for (const Finding& finding : report.findings) {
        if (finding.mark != Mark::Problem)
            continue;
        for (const OpRef op : finding.ops)
            report.hasProblem[op.op] = true;
    }
    for (const OpId id : IdRange<OpId>(graph.top().ops.size(), graph.ops().size() - graph.top().ops.size()))
        report.hasProblem[id] = report.hasProblem[id] || report.hasProblem[definitions.firstCopyOf(id)];
}

} // namespace

NameReport checkNames(const Graph& graph, const std::stop_token& stop)
{
    const Definitions definitions(graph);
    const OpIds ids(graph);
    NameReport report;
    report.hasProblem.resize(graph.ops().size());
    const auto addFindings = [&](Findings more) { std::ranges::move(more, std::back_inserter(report.findings)); };

    for (const BodyId body : definitions.all()) {
        if (stop.stop_requested())
            return report;
        checkUniqueness(graph, ids, graph.body(body), report);
    }
    std::ranges::sort(report.repeated, {}, [](const NameGroup& group) { return group.ops.front(); });
    addFindings(uniquenessFindings(graph, report));
    addFindings(oddityFindings(graph));

    graph.naming().checkNames(graph, definitions, ids, report, stop);
    std::ranges::stable_sort(report.findings, std::greater(), &Finding::severity);
    markProblems(graph, definitions, report);
    return report;
}

} // namespace twinscope
