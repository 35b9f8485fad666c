#include "engine/document/Document.h"

#include "engine/base/Parallel.h"
#include "engine/conversion/Judgement.h"
#include "engine/formats/Reader.h"

#include <future>

namespace twinscope {
namespace {

BySide<QString> checkpointTitlesOf(const Document& document)
{
    const BySide<CheckpointFilePtr>& files = document.checkpoints;
    if (document.hasTwoCheckpoints())
        return distinctTitles(*files.left, *files.right);
    return {files.left ? files.left->name : QString()};
}

BySide<QString> sideTitlesOf(const Document& document)
{
    const BySide<ModelPtr>& models = document.models;
    if (document.isPair())
        return distinctTitles(models.left->file, models.right->file);
    return {models.left ? models.left->file.name : document.checkpointTitles.left, document.checkpointTitles.right};
}

BySide<AnalysisPtr> analysesOfPair(const Document& document, const std::stop_token& stop)
{
    // The sides are seldom of one size, so the threads divide the work by its kind as well.
    const BySide<ModelPtr>& models = document.models;
    inParallel([&] { models.left->shapes(stop); }, [&] { models.left->flow(stop); },
               [&] { models.right->analysis(stop); });
    return {models.left->analysis(stop), models.right->analysis(stop)};
}

ComparisonPtr compareSides(const Document& document, const std::stop_token& stop)
{
    if (!document.isPair())
        return nullptr;
    const BySide<AnalysisPtr> analyses = analysesOfPair(document, stop);
    return compareGraphs({{document.titles.left, analyses.left}, {document.titles.right, analyses.right}}, stop);
}

// With an alignment, the other side's graph is the one that saved the checkpoint.
Status checkSide(RestoreReports& reports, const Document& document, Side side, const Alignment* alignment,
                 const std::stop_token& stop)
{
    Result<RestoreReport> report = checkRestore({.graph = document.graph(side),
                                                 .shapes = *document.models[side]->shapes(stop),
                                                 .checkpoint = document.checkpoints[side]->checkpoint,
                                                 .trainedWith = alignment ? &document.graph(opposite(side)) : nullptr,
                                                 .alignment = alignment,
                                                 .side = side},
                                                stop);
    if (stop.stop_requested())
        throw Stopped();
    if (!report)
        return report.error();
    reports[side] = std::move(*report);
    return Done();
}

// A comparison would cost more, and would match nothing in graphs that share little.
Status checkWithTrainingGraph(RestoreReports& reports, const Document& document, const std::stop_token& stop)
{
    const BySide<AnalysisPtr> analyses = analysesOfPair(document, stop);
    const Alignment alignment = alignGraphs({analyses.left.get(), analyses.right.get()}, stop);
    if (stop.stop_requested())
        throw Stopped();
    return checkSide(reports, document, Side::Left, &alignment, stop);
}

// The checkpoint need suit only one graph's framework. A graph that it restores in full is taken to have saved it.
Status checkSharedCheckpoint(RestoreReports& reports, const Document& document, const std::stop_token& stop)
{
    Status left = checkSide(reports, document, Side::Left, nullptr, stop);
    if (!checkSide(reports, document, Side::Right, nullptr, stop) && !left)
        return left;
    for (const Side trained : bothSides) {
        if (reports.left && reports.right && reports[trained]->failingCount() == 0)
            return checkSide(reports, document, opposite(trained), &document.comparison(stop)->alignment(), stop);
    }
    return Done();
}

Status checkOwnCheckpoints(RestoreReports& reports, const Document& document, const std::stop_token& stop)
{
    for (const Side side : document.sides()) {
        if (Status checked = checkSide(reports, document, side, nullptr, stop); !checked)
            return checked;
    }
    return Done();
}

Result<RestoreReports> checkCheckpoints(const Document& document, const std::stop_token& stop)
{
    RestoreReports reports;
    if (!document.checkpoints.left)
        return reports;
    const auto check = !document.isPair() || document.hasTwoCheckpoints() ? checkOwnCheckpoints
                       : document.isTrainedWithRight                      ? checkWithTrainingGraph
                                                                          : checkSharedCheckpoint;
    if (const Status checked = check(reports, document, stop); !checked)
        return checked.error();
    return reports;
}

// A pair's list is about the pair: what one graph has to say of itself must be grave, and says whose it is.
Findings gatherFindings(const Document& document, const std::stop_token& stop)
{
    Findings all;
    const auto add = [&](const Findings& findings, Side side, bool isOnItsSide) {
        for (const Finding& finding : findings) {
            if (document.isPair() && finding.severity < (isOnItsSide ? Severity::Warning : Severity::Error))
                continue;
            Finding& added = all.emplace_back(isOnItsSide ? finding : finding.onSide(side));
            if (document.isPair())
                added.headline = say("%1: %2", document.titles[side], added.headline);
        }
    };
    // Attaching a checkpoint asks about it, so its findings go first.
    for (const Side side : document.sides()) {
        if (const RestoreReport* report = document.restore(side, stop))
            add(report->findings, side, true);
    }
    if (document.isPair())
        std::ranges::copy(document.comparison(stop)->findings(), std::back_inserter(all));
    const std::size_t leadingCount = all.size();
    for (const Side side : document.sides()) {
        add(document.models[side]->shapes(stop)->findings(), side, false);
        add(document.models[side]->names(stop)->findings, side, false);
    }
    std::ranges::stable_sort(std::span(all).subspan(leadingCount), std::greater(), &Finding::severity);
    return all;
}

OnDemand<WeightList> weightsOf(const DocumentFiles& files, Side side)
{
    return OnDemand<WeightList>([&files, side](const std::stop_token& stop) {
        return listWeights(files.models[side] ? &files.models[side]->file : nullptr, files.checkpoints[side].get(),
                           stop);
    });
}

std::optional<RestoreReport> matchKeys(const Document& document, const std::stop_token& stop)
{
    if (!document.hasTwoCheckpoints())
        return std::nullopt;
    return matchCheckpoints(*document.checkpoints.left->checkpoint, document.checkpoints.right->checkpoint, stop);
}

WeightComparison compareWeightsOfSides(const Document& document, const std::stop_token& stop)
{
    if (!document.hasTwoSides())
        return {};
    // Analysing keeps both cores busy, and matching the ops leaves one free for listing the weights.
    if (document.isPair())
        analysesOfPair(document, stop);
    const auto hasCheckpoint = [&](Side side) {
        const ModelFile& file = document.models[side]->file;
        return document.checkpoints[side] || !file.dialect().reading().ownCheckpointOf(file).isEmpty();
    };
    if (document.isPair() && std::ranges::none_of(bothSides, hasCheckpoint))
        return compareConstants(
            {&document.models.left->file, &document.models.right->file}, document.titles,
            [&]() -> const Comparison& { return *document.comparison(stop); }, stop);
    auto sides = std::async(std::launch::async, [&] {
        return ComparedWeights{{&document.weights.left(stop), &document.weights.right(stop)}, document.titles};
    });
    if (const ComparisonPtr& graphs = document.comparison(stop))
        return compareWeights(sides.get(), *graphs, stop);
    const std::optional<RestoreReport>& keys = document.keyMatch(stop);
    return keys ? compareWeights(sides.get(), *keys, stop) : WeightComparison();
}

std::shared_ptr<const Conversion> judgeSides(const Document& document, const std::stop_token& stop)
{
    if (!document.hasTwoSides())
        return nullptr;
    const WeightComparison& values = document.weightComparison(stop);
    if (!document.isPair())
        return std::make_shared<const Conversion>(judgeCheckpoints(values, document.titles));
    return std::make_shared<const Conversion>(
        judgeGraphs({.ops = *document.comparison(stop),
                     .values = values,
                     .files = {&document.models.left->file, &document.models.right->file},
                     .weights = [&](Side side) -> const WeightList& { return document.weights[side](stop); }},
                    stop));
}

} // namespace

DocumentRequest DocumentRequest::ofPaths(const QStringList& paths)
{
    DocumentRequest request{.checkpoints = paths.mid(2)};
    for (const QString& path : paths.mid(0, 2))
        request.models.push_back({path});
    return request;
}

Document::Document(DocumentFiles opened)
    : DocumentFiles(std::move(opened))
    , checkpointTitles(checkpointTitlesOf(*this))
    , titles(sideTitlesOf(*this))
    , comparison([this](const auto& stop) { return compareSides(*this, stop); })
    , restores([this](const auto& stop) { return checkCheckpoints(*this, stop); })
    , findings([this](const auto& stop) { return gatherFindings(*this, stop); })
    , keyTable([this](const auto& stop) { return tabulateKeys(*this, stop); })
    , weights{weightsOf(*this, Side::Left), weightsOf(*this, Side::Right)}
    , keyMatch([this](const auto& stop) { return matchKeys(*this, stop); })
    , weightComparison([this](const auto& stop) { return compareWeightsOfSides(*this, stop); })
    , conversion([this](const auto& stop) { return judgeSides(*this, stop); })
{
}

const RestoreReport* Document::restore(Side side, const std::stop_token& stop) const
{
    const Result<RestoreReports>& reports = restores(stop);
    if (!reports)
        return nullptr;
    const std::optional<RestoreReport>& report = (*reports)[side];
    return report ? &*report : nullptr;
}

const KeyCheck* Document::keyCheck(OpRef ref) const
{
    const RestoreReport* report = restore(ref.side);
    return report ? report->checkOf(ref.op) : nullptr;
}

DocumentRequest Document::request() const
{
    DocumentRequest request{.isTrainedWithRight = isTrainedWithRight};
    for (const Side side : sides())
        request.models.push_back(models[side]->request);
    for (const Side side : checkpointSides()) {
        request.checkpoints << checkpoints[side]->path;
        request.loadsByName = checkpoints[side]->checkpoint->loadsByName;
    }
    return request;
}

QStringList Document::files() const
{
    QStringList all;
    for (const Side side : checkpointSides())
        all += checkpoints[side]->files;
    for (const Side side : sides())
        all += models[side]->file.files;
    return all;
}

} // namespace twinscope
