#include "tests/support/Stages.h"

#include "engine/analysis/Summary.h"
#include "engine/checks/Check.h"
#include "engine/conversion/Judgement.h"
#include "engine/cost/CostRows.h"
#include "engine/diff/Comparison.h"
#include "engine/diff/WeightComparison.h"
#include "engine/formats/Reader.h"
#include "engine/graph/AttributeText.h"
#include "engine/layers/LayerText.h"
#include "engine/repair/Repair.h"
#include "engine/restore/RestoreReport.h"
#include "engine/shapes/Provenance.h"
#include "engine/weights/Values.h"
#include "engine/weights/WeightFindings.h"
#include "tests/support/Files.h"

#include <QDirIterator>

namespace twinscope::testing {
namespace {

constexpr std::size_t opsWorded = 200;

// Words what the inspector would show for the first ops.
void inspect(const Shapes& shapes, const Comparison& comparison)
{
    const Graph& graph = shapes.graph();
    for (const OpId id : IdRange<OpId>(0, std::min(opsWorded, graph.ops().size()))) {
        for (const Attribute* attribute : graph.op(id).attributes)
            attributeText(attribute->value);
        if (!graph.op(id).outputs.empty()) {
            shapes.text(graph.op(id).outputs[0]);
            storyOf(shapes, graph.op(id).outputs[0], 0);
        }
        comparison.explain({Side::Right, id});
    }
    comparison.allFindings();
    originsOf(shapes);
    summarize(*comparison.side(Side::Right).analysis);
}

void describeLayers(const ShapesPtr& shapes)
{
    const auto layers = std::make_shared<const Layers>(std::make_shared<Analysis>(shapes));
    for (const LayerId id : IdRange<LayerId>(0, std::min(opsWorded, layers->ids().size())))
        describe(*layers, id);
    const Cost cost(layers, summarize(Analysis(shapes)));
    costRows(cost);
    cost.total()[Measure::MultiplyAdds].counted.text(*shapes);
}

// A repair may refuse, but what it writes must open.
QString tryRepair(const Result<RenamePlan>& plan, const ModelFile& model)
{
    if (!plan || plan->renames.empty())
        return {};
    const QTemporaryDir folder;
    const QString output = folder.filePath("repaired");
    const Result<RepairOutcome> outcome = writeRepair(*plan, model, {.output = output});
    if (!outcome || outcome->files.isEmpty())
        return {};
    const Result<ModelFile> reread = readModel(output);
    return reread ? QString() : "The repaired file does not open. " + reread.error().text();
}

RenamePlan planToRenameOneKey(const Checkpoint& checkpoint)
{
    RenamePlan plan{.remedy = Remedy::MatchingCheckpoint};
    if (!checkpoint.entries.empty())
        plan.renames.push_back({.from = checkpoint.entries.back().key, .to = "renamed"});
    return plan;
}

// Returns the list of weights, having read all their values in each of the ways that there are.
WeightList readValues(const ModelFile& model)
{
    WeightList list = listWeights(model.graph ? &model : nullptr, model.graph ? nullptr : &model);
    const std::vector<WeightFigures> figures = figuresOf(list.weights);
    weightFindings(figures);
    for (const WeightFigures& each : std::span(figures).first(std::min(opsWorded, figures.size()))) {
        static_cast<void>(valuesOf(each.weight->tensor, std::array{ValueRun{1, 20, 3}}));
        if (each.stored)
            static_cast<void>(histogramOf(each.weight->tensor, Bins::covering(*each.stored, 10)));
    }
    return list;
}

QString runOnCheckpoint(const ModelFile& model, const ModelFile* graph)
{
    countParameters(*model.checkpoint);
    const QString problem = tryRepair(planToRenameOneKey(*model.checkpoint), model);
    if (!graph)
        return problem;
    const Result<RestoreReport> report = checkRestore({*graph->graph, *inferShapes(graph->graph), model.checkpoint});
    return report ? problem + tryRepair(planMatchingCheckpoint(*report), model) : problem;
}

} // namespace

QStringList allFixturePaths()
{
    QStringList paths;
    for (const QString& root : {dataPath({}), examplePath({})}) {
        for (QDirIterator files(root, QDir::Files, QDirIterator::Subdirectories); files.hasNext();)
            paths << QDir::cleanPath(files.next());
    }
    paths.sort();
    return paths;
}

Stages::Stages()
{
    const QDir project(dataPath("../.."));
    QStringList copies;
    for (const QString& path : allFixturePaths())
        copies << writeFile(m_folder.filePath(project.relativeFilePath(path)), readFile(path));
    for (const QString& path : copies) {
        if (const Result<ModelFile> model = readModel(path); model && model->files.front() == path)
            m_fixtures.push_back({*model, readFile(path)});
    }
}

QString Stages::run(std::string_view bytes) const
{
    FileFormat format = {};
    try {
        format = readModelBytes({.bytes = bytes}).format; // From memory, where a sanitizer sees a read past the end.
    } catch (const ReadError& error) {
        return error.cause.isEmpty() ? "The file was refused without a reason." : "";
    }
    const Fixture* twin = twinOf(format, bytes.size());
    if (!twin)
        return "No fixture is a " + QString(format.description);
    writeFile(twin->model.path, QByteArray(bytes.data(), std::ssize(bytes)));
    const Result<ModelFile> model = readModel(twin->model.path);
    const QString problem = model ? runOnFile(*model, twin->model) : QString();
    writeFile(twin->model.path, twin->bytes);
    return problem;
}

// The fixture of the nearest size is likely to be the one that the bytes were made from.
const Stages::Fixture* Stages::twinOf(FileFormat format, std::size_t size) const
{
    const auto nearest = std::ranges::min_element(m_fixtures, {}, [&](const Fixture& fixture) {
        return std::pair(fixture.model.format != format, std::abs(fixture.bytes.size() - static_cast<qsizetype>(size)));
    });
    return nearest != m_fixtures.end() && nearest->model.format == format ? &*nearest : nullptr;
}

// For a graph the checkpoint that lies nearest to it, and the other way round.
const ModelFile* Stages::partnerOf(const ModelFile& model) const
{
    const auto isPartner = [&](const Fixture& fixture) { return !fixture.model.graph != !model.graph; };
    const auto nearest = std::ranges::max_element(m_fixtures, {}, [&](const Fixture& fixture) {
        return std::pair(isPartner(fixture), std::ranges::mismatch(model.path, fixture.model.path).in1);
    });
    return isPartner(*nearest) ? &nearest->model : nullptr;
}

QString Stages::runOnFile(const ModelFile& model, const ModelFile& twin) const
{
    const ModelFile* partner = partnerOf(model);
    const WeightList weights = readValues(model);

    if (model.checkpoint) {
        compareWeights({{&weights, &weights}}, matchCheckpoints(*model.checkpoint, model.checkpoint));
        return runOnCheckpoint(model, partner);
    }

    const ShapesPtr shapes = inferShapes(model.graph);
    const ComparisonPtr comparison = compareGraphs(
        {{"twin", std::make_shared<Analysis>(inferShapes(twin.graph))}, {"input", std::make_shared<Analysis>(shapes)}});
    inspect(*shapes, *comparison);
    const WeightList twinWeights = listWeights(&twin, nullptr);
    judgeGraphs(
        {.ops = *comparison,
         .values = compareWeights({{&twinWeights, &weights}}, *comparison),
         .files = {&twin, &model},
         .weights = [&](Side side) -> const WeightList& { return side == Side::Left ? twinWeights : weights; }});
    describeLayers(shapes);
    checkStructure(Document({.models = {std::make_shared<const Model>(ModelRequest{model.path}, model)}}));
    if (partner)
        static_cast<void>(checkRestore({*model.graph, *shapes, partner->checkpoint}));
    return tryRepair(planUniqueNames(*model.graph), model) +
           tryRepair(planStableNames({twin.graph.get(), model.graph.get()}, comparison->alignment()), model);
}

} // namespace twinscope::testing
