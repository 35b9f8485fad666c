#include "app/panels/Overview.h"

#include "engine/analysis/Summary.h"
#include "engine/diagram/BoxText.h"
#include "engine/diagram/Contents.h"
#include "engine/diagram/Titles.h"

#include <set>

namespace twinscope {
namespace {

constexpr std::size_t maxOverviewItems = 6;

void addFact(Report& report, const char* name, const Phrase& value)
{
    if (!value.isEmpty())
        report.row(name, {report.text(value)});
}

void addTensors(Report& report, const char* name, const Document& document, Side side,
                std::span<const TensorId> tensors)
{
    Report::Html list;
    for (const TensorId tensor : tensors.first(std::min(tensors.size(), maxOverviewItems)))
        list = list.above(report.text(tensorLink(document.graph(side), tensor, side) + " ") +
                          report.shape(document.shapes(side), side, tensor));
    if (tensors.size() > maxOverviewItems)
        list = list.above(report.muted(say("and %1 more", groupedNumber(std::ssize(tensors) - maxOverviewItems))));
    if (!list.isEmpty())
        report.row(name, {list});
}

void addTypes(Report& report, std::span<const TypeCount> types)
{
    Report::Html list;
    for (const TypeCount& type : types.first(std::min(types.size(), maxOverviewItems)))
        list = list.above(report.text(type.name) + report.muted(" " + groupedNumber(type.count)));
    if (types.size() > maxOverviewItems)
        list = list.above(report.muted(say("and %1 more", types.size() - maxOverviewItems)));
    report.row("types", {list});
}

void addFile(Report& report, const ModelFile& file)
{
    addFact(report, "format", QString(file.format.description));
    addFact(report, "producer", file.producer);
    addFact(report, "version", file.version);
}

} // namespace

void reportDocument(Report& report, const Document& document)
{
    for (const Side side : document.sides()) {
        const GraphSummary& summary = document.models[side]->summary();
        side == Side::Left ? report.title(document.titles[side]) : report.heading(document.titles[side]);
        addFile(report, document.models[side]->file);
        addFact(report, "ops", opCountText(document.graph(side), summary));
        addFact(report, "parameters", summary.parameters.text());
        addTensors(report, "inputs", document, side, document.analysis(side).inputs());
        // Where the file declares none they are the results that nothing reads, and the model's own tend to come last.
        const bool areDeclared = !document.graph(side).top().results.empty();
        addTensors(report, "outputs", document, side,
                   areDeclared ? document.analysis(side).outputs()
                               : std::vector(document.analysis(side).outputs().rbegin(),
                                             document.analysis(side).outputs().rend()));
        if (!document.isPair())
            addTypes(report, summary.types);
    }
    for (const Side side : document.checkpointSides()) {
        const ModelFile& file = *document.checkpoints[side];
        const QString& title = document.checkpointTitles[side];
        document.sides().empty() && side == Side::Left ? report.title(title) : report.heading(title);
        addFile(report, file);
        addFact(report, "keys", groupedNumber(std::ssize(file.checkpoint->entries)));
        addFact(report, "parameters", countParameters(*file.checkpoint).text());
    }
}

void reportGroup(Report& report, const Outline& outline, NodeId group, Side side)
{
    const Document& document = outline.document();
    const OutlineNode& node = outline.node(group);
    side = node.isOn(side) ? side : opposite(side);
    const BySide<std::string> names{fullName(outline, group, Side::Left), fullName(outline, group, Side::Right)};
    report.title(renameText(names.left, names.right));
    report.paragraph(report.muted(explainGroup(outline, group, side)));
    if (const QString parameters = parametersText(outline, group, side); !parameters.isEmpty())
        report.paragraph(report.text(parameters));
    for (const Side shown : outline.sides())
        report.row(document.isPair() ? document.titles[shown] : "ops",
                   {report.text(document.isPair() ? counted(node.fileOpCounts[shown], "op")
                                                  : groupedNumber(node.fileOpCounts[shown]))});
    for (const Badge& badge : badgesOf(node.marks, outline.sides()))
        report.row(badge.text, {report.text(meaningOf(badge.mark))}, badge.mark);

    std::set<TensorId> inputs;
    std::set<TensorId> outputs;
    for (const OutlineLink& link : outline.links()) {
        const bool comesFromInside = outline.contains(group, link.from);
        if (comesFromInside != outline.contains(group, link.to) && link.side == side && link.tensor != TensorId::None &&
            outline.node(link.from).section == outline.node(link.to).section)
            (comesFromInside ? outputs : inputs).insert(link.tensor);
    }
    addTensors(report, "inputs", document, side, std::vector(inputs.begin(), inputs.end()));
    addTensors(report, "outputs", document, side, std::vector(outputs.begin(), outputs.end()));

    const Graph& graph = document.graph(side);
    std::vector<TypeCount> types(graph.opTypes().size());
    for (const NodeId id : outline.descendantsOf(group)) {
        if (const OpId op = outline.node(id).ops[side]; op != OpId::None) {
            TypeCount& type = types[graph.op(op).type->index];
            if (type.count++ == 0)
                type.name = graph.op(op).type->shownName();
        }
    }
    std::erase_if(types, [](const TypeCount& type) { return type.count == 0; });
    std::ranges::stable_sort(types, std::greater(), &TypeCount::count);
    addTypes(report, types);
}

} // namespace twinscope
