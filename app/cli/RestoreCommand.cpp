// twinscope restore: a graph against a checkpoint.
#include "app/cli/ModelLoading.h"
#include "app/cli/RepairWriting.h"
#include "engine/align/Alignment.h"
#include "engine/findings/Listing.h"
#include "engine/restore/RestoreReport.h"
#include "engine/shapes/Shapes.h"

#include <QJsonArray>
#include <QJsonObject>

namespace twinscope {
namespace {

QJsonObject restoreReportJson(const RestoreReport& report)
{
    QJsonArray missing;
    QJsonArray mismatched;
    QJsonArray untrained;
    QJsonObject renames;
    QJsonObject crossed;
    QJsonObject candidates;
    for (const KeyCheck& check : report.keys) {
        const QString key = toQString(check.request.key);
        if (check.status == KeyStatus::Missing)
            missing.append(key);
        if (check.status == KeyStatus::Mismatched)
            mismatched.append(key);
        if (check.status == KeyStatus::Crossed && !check.proposed)
            untrained.append(key);
        if (check.proposed)
            (check.stored ? crossed : renames)[key] = toQString(check.proposed->key);
        QJsonArray tied;
        for (const CheckpointEntry* candidate : check.candidates)
            tied.append(toQString(candidate->key));
        if (!tied.isEmpty())
            candidates[key] = tied;
    }
    const auto unused = [&](std::optional<UnusedKind> kind) {
        QJsonArray keys;
        for (const UnusedKey& key : report.unused) {
            if (!kind || key.kind == kind)
                keys.append(toQString(key.entry->key));
        }
        return keys;
    };
    return {{"missing", missing},
            {"unused", unused(std::nullopt)},
            {"mismatched", mismatched},
            {"renames", renames},
            {"crossed", crossed},
            {"candidates", candidates},
            {"untrained", untrained},
            {"harmless", unused(UnusedKind::Harmless)},
            {"suspicious", unused(UnusedKind::Suspicious)},
            {"findings", findingsJson(report.findings)}};
}

class RestoreCommand final : public Command {
public:
    void declare(Syntax& syntax) override
    {
        syntax.positional("GRAPH", m_graphPath, "The graph that is to be restored");
        syntax.positional("CKPT", m_checkpointPath, "A checkpoint's prefix, folder or file, or a .params file");
        syntax.option("--trained-with", "GRAPH", m_trainingPath, "The graph that saved the checkpoint");
        m_loader.declare(syntax);
        m_writer.declare(syntax);
        syntax.flag("--all", m_all, "Show up to 200 items of each list");
        syntax.flag("--json", m_json, "Print JSON");
    }

    ExitCode run(Console& console) override
    {
        const QStringList paths =
            m_trainingPath.isEmpty() ? QStringList{m_graphPath} : QStringList{m_graphPath, m_trainingPath};
        const Result<std::vector<ModelFile>> graphs = m_loader.loadGraphs(paths, console);
        if (!graphs)
            return console.fail(graphs.error());
        const Result<ModelFile> checkpoint = ModelLoader::loadCheckpoint(m_checkpointPath, console);
        if (!checkpoint)
            return console.fail(checkpoint.error());
        const Result<RestoreReport> report = check(*graphs, checkpoint->checkpoint);
        if (!report)
            return console.fail(report.error());
        if (m_writer.isWanted()) {
            const Status written =
                m_writer.write(planMatchingCheckpoint(*report), *checkpoint, {&graphs->front(), &graphs->back()});
            if (!written)
                return console.fail(written.error());
        }
        print(*report, *checkpoint, console);
        return exitCodeFor(report->findings);
    }

private:
    static Result<RestoreReport> check(const std::vector<ModelFile>& files, const CheckpointPtr& checkpoint)
    {
        const GraphPtr& graph = files.front().graph;
        const ShapesPtr shapes = inferShapes(graph);
        if (files.size() == 1)
            return checkRestore({*graph, *shapes, checkpoint});
        const GraphPtr& trained = files.back().graph;
        const ShapesPtr trainedShapes = inferShapes(trained);
        const Alignment alignment = alignGraphs({{graph.get(), shapes.get()}, {trained.get(), trainedShapes.get()}});
        return checkRestore({*graph, *shapes, checkpoint, trained.get(), &alignment});
    }

    void print(const RestoreReport& report, const ModelFile& checkpoint, Console& console) const
    {
        if (m_json) {
            console.json(m_writer.addedTo(restoreReportJson(report)));
            return;
        }
        console.findings(report.findings, m_all);
        const std::size_t restoring = report.keys.size() - report.failingCount();
        console.line(say("The graph asks for %1, of which %2.", counted(report.keys.size(), "key"),
                         counted(restoring, "restores", "restore")));
        m_writer.print(console);
        m_writer.offer(console, report.findings, checkpoint);
    }

    ModelLoader m_loader;
    RepairWriter m_writer{Remedy::MatchingCheckpoint};
    QString m_graphPath;
    QString m_checkpointPath;
    QString m_trainingPath;
    bool m_all = false;
    bool m_json = false;
};

const bool registeredRestore =
    registerCommand<RestoreCommand>("restore", "Check a graph against a checkpoint, and write one that fits", 5);

} // namespace
} // namespace twinscope
