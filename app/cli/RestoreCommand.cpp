// twinscope restore: a graph against a checkpoint.
#include "app/cli/GraphOption.h"
#include "app/cli/RepairWriting.h"
#include "engine/findings/Listing.h"
#include "engine/restore/RestoreReport.h"

#include <QJsonArray>
#include <QJsonObject>

namespace twinscope {
namespace {

QJsonObject restoreReportJson(const RestoreReport& report)
{
    const KeyScheme& scheme = *report.checkpoint->dialect->keyScheme();
    QJsonArray missing;
    QJsonArray mismatched;
    QJsonArray untrained;
    QJsonObject renames;
    QJsonObject crossed;
    QJsonObject candidates;
    QJsonObject aliases;
    for (const KeyCheck& check : report.keys) {
        const QString key = toQString(check.request.key);
        if (check.status == KeyStatus::Missing && !check.isExcused)
            missing.append(key);
        if (check.status == KeyStatus::Mismatched)
            mismatched.append(key);
        if (check.status == KeyStatus::Crossed && !check.proposed)
            untrained.append(key);
        const bool isCrossed = check.status == KeyStatus::Crossed || (check.stored && !scheme.alwaysChecksShapes());
        if (check.proposed)
            (isCrossed ? crossed : renames)[key] = toQString(check.proposed->key);
        if (check.stored && !check.request.aliasKey.empty())
            aliases[key] = toQString(check.stored->key);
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
            {"aliases", aliases},
            {"untrained", untrained},
            {"harmless", unused(UnusedKind::Harmless)},
            {"suspicious", unused(UnusedKind::Suspicious)},
            {"findings", findingsJson(report.findings)}};
}

Result<const RestoreReport*> reportOf(const Document& document)
{
    if (const std::optional<RestoreReport>& report = document.keyMatch()) {
        if (&document.checkpoints.left->dialect() == &document.checkpoints.right->dialect())
            return &*report;
        return Error{"The two checkpoints are from different frameworks.", "twinscope diff compares their values."};
    }
    if (const RestoreReport* report = document.restore(Side::Left))
        return report;
    return document.restores().error();
}

class RestoreCommand final : public Command {
public:
    void declare(Syntax& syntax) override
    {
        syntax.positional("GRAPH", m_graphPath,
                          "The graph that is to be restored, or a checkpoint with the wanted keys");
        syntax.positional("CKPT", m_checkpointPath,
                          "A file of weights from any framework, or a checkpoint's prefix or folder");
        syntax.option("--trained-with", "GRAPH", m_trainingPath, "The graph that saved the checkpoint");
        syntax.flag("--by-name", m_byName, "Load a legacy Keras file by its layers' names, and not by their order");
        m_graphOption.declare(syntax);
        m_writer.declare(syntax);
        syntax.flag("--all", m_all, "Show up to 200 items of each list");
        syntax.flag("--json", m_json, "Print JSON");
    }

    ExitCode run(Console& console) override
    {
        const Result<DocumentPtr> opened =
            m_trainingPath.isEmpty() && !m_byName
                ? m_graphOption.openGraphsOrCheckpoints(request(), {m_graphPath, m_checkpointPath}, console)
                : m_graphOption.open(request(), console);
        if (!opened)
            return console.fail(opened.error());
        const Document& document = **opened;
        const Result<const RestoreReport*> report = reportOf(document);
        if (!report)
            return console.fail(report.error());
        const ModelFile& checkpoint = *document.checkpoints[document.checkpointSides().back()];
        if (m_writer.isWanted()) {
            std::vector<const ModelFile*> otherInputs = {&document.firstFile()};
            if (document.isPair())
                otherInputs.push_back(&document.models.right->file);
            if (const Status written = m_writer.write(planMatchingCheckpoint(**report), checkpoint, otherInputs);
                !written)
                return console.fail(written.error());
        }
        print(**report, document.models.left ? "graph" : "wanted checkpoint", checkpoint, console);
        return exitCodeFor((*report)->findings);
    }

private:
    DocumentRequest request() const
    {
        DocumentRequest request{.checkpoints = {m_checkpointPath},
                                .needsGraphs = true,
                                .isTrainedWithRight = !m_trainingPath.isEmpty(),
                                .loadsByName = m_byName};
        request.models.push_back({m_graphPath});
        if (request.isTrainedWithRight)
            request.models.push_back({m_trainingPath});
        return request;
    }

    void print(const RestoreReport& report, const char* asker, const ModelFile& checkpoint, Console& console) const
    {
        if (m_json) {
            console.json(m_writer.addedTo(restoreReportJson(report)));
            return;
        }
        console.findings(report.findings, m_all);
        const std::size_t restoring = report.keys.size() - report.failingCount();
        console.line(say("The %1 asks for %2, of which %3.", asker, counted(report.keys.size(), "key"),
                         counted(restoring, "restores", "restore")));
        m_writer.print(console);
        m_writer.offer(console, report.findings, checkpoint);
    }

    GraphOption m_graphOption;
    RepairWriter m_writer{Remedy::MatchingCheckpoint};
    QString m_graphPath;
    QString m_checkpointPath;
    QString m_trainingPath;
    bool m_byName = false;
    bool m_all = false;
    bool m_json = false;
};

const bool registeredRestore =
    registerCommand<RestoreCommand>("restore", "Check a graph against a checkpoint, and write one that fits", 5);

} // namespace
} // namespace twinscope
