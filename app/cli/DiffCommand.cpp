// twinscope diff: which op is which in two graphs, what differs, and why.
#include "app/cli/ArrivalJson.h"
#include "app/cli/ComparisonJson.h"
#include "app/cli/ConversionJson.h"
#include "app/cli/GraphOption.h"
#include "app/cli/RepairWriting.h"
#include "engine/conversion/PairFindings.h"

#include <QJsonObject>

namespace twinscope {
namespace {

// A terminal shows a few items of each finding, so that a training graph against its serving graph fits a screen.
constexpr std::size_t diffItemsShown = 3;

Findings withFewItems(Findings findings)
{
    for (Finding& finding : findings) {
        if (finding.kind != "more" && finding.kind != "changed-weights" &&
            finding.items.size() + finding.itemsLeftOut > diffItemsShown + 1) {
            finding.itemsLeftOut += finding.items.size() - diffItemsShown;
            finding.items.resize(diffItemsShown);
        }
    }
    return findings;
}

// Changed weights come after what breaks or changes the model, and before the notes.
Findings joined(Findings ofGraphs, const Findings& ofWeights)
{
    ofGraphs.insert(std::ranges::find(ofGraphs, Severity::Note, &Finding::severity), ofWeights.begin(),
                    ofWeights.end());
    return ofGraphs;
}

Phrase lastLine(const Comparison* graphs, const WeightComparison& weights, bool isClean)
{
    const QString compared = counted(weights.comparedCount(), "weight");
    if (!graphs && isClean && weights.comparedCount() == 0)
        return "No differences in the keys.";
    if (!graphs)
        return isClean ? say("No differences in %1.", compared)
                       : say("%1 compared · %2 changed", compared, groupedNumber(weights.changedCount()));
    if (!isClean)
        return graphs->summary(countsWithWeights(*graphs, weights));
    return say(weights.comparedCount() == 0 ? "No differences in %1." : "No differences in %1 and %2.",
               counted(graphs->counts().matched, "op"), compared);
}

class DiffCommand final : public Command {
public:
    void declare(Syntax& syntax) override
    {
        syntax.positional("LEFT", m_paths.left, "The first graph or checkpoint, such as the older or the training one");
        syntax.positional("RIGHT", m_paths.right, "The second graph or checkpoint");
        m_graphOption.declare(syntax);
        m_writer.declare(syntax);
        syntax.option("--require", "VERDICT", m_required,
                      "Exit 1 only if the verdict is worse than identical, equivalent, approximate or unknown");
        syntax.flag("--all", m_all, "List every finding and every op in it");
        syntax.flag("--json", m_json, "Print JSON, with every pair of ops");
    }

    ExitCode run(Console& console) override
    {
        if (!m_required.isEmpty() && !verdictNamed(m_required.toStdString()))
            return console.fail({displayText(m_required) + " is no verdict.",
                                 "--require takes identical, equivalent, approximate, unknown or different."});
        const Result<DocumentPtr> opened = m_graphOption.openTwoSides(m_paths, console);
        if (!opened)
            return console.fail(opened.error());
        const Document& document = **opened;
        if (!document.hasTwoSides())
            return runOnWeightsAndGraph(document, console);
        if (const Status written = writeStableNames(document); !written)
            return console.fail(written.error());
        const WeightComparison& weights = document.weightComparison();
        const ComparisonPtr& comparison = document.comparison();
        const Findings findings = joined(!comparison ? Findings()
                                         : m_all     ? comparison->allFindings()
                                                     : comparison->findings(),
                                         weights.findings);
        const Conversion& conversion = *document.conversion();
        if (m_json) {
            const Findings all = withVerdict(findings, conversion, Shown::Everything);
            const QJsonObject json = comparison ? m_writer.addedTo(comparisonJson(*comparison, weights, all))
                                                : weightComparisonJson(weights, all);
            console.json(withConversion(json, conversion, comparison.get()));
        } else {
            print(document, findings, console);
        }
        return exitCodeOf(conversion.verdict, findings.empty());
    }

private:
    ExitCode exitCodeOf(Verdict verdict, bool isClean) const
    {
        const std::optional<Verdict> required = verdictNamed(m_required.toStdString());
        return (required ? verdict <= *required : isClean) ? ExitCode::Clean : ExitCode::Reported;
    }

    void print(const Document& document, const Findings& ofOps, Console& console) const
    {
        const Conversion& conversion = *document.conversion();
        const WeightComparison& weights = document.weightComparison();
        const ComparisonPtr& comparison = document.comparison();
        console.heading(conversion.headline);
        // Names change no result, so a good verdict would otherwise pass over what fails a restore or a fetch.
        if (const auto rename = std::ranges::find_if(ofOps, breaksNames);
            rename != ofOps.end() && conversion.verdict <= Verdict::Approximate && !conversion.details.empty())
            console.line(say("  The names differ, though. %1.", rename->headline));
        // What could not be checked takes one line, so that what did change comes early.
        const bool isBrief = conversion.verdict == Verdict::Unknown && conversion.details.size() == 2;
        for (const Phrase& detail :
             isBrief ? std::vector{say("%1 %2", conversion.details[0], conversion.details[1])} : conversion.details)
            console.line("  " + detail);
        const Findings findings = withVerdict(ofOps, conversion, m_all ? Shown::Everything : Shown::Causes);
        const bool areOpsMatched = !comparison || (!comparison->areUnrelated() && (m_all || !conversion.areUnrelated));
        if (!areOpsMatched && findings.empty())
            return;
        console.line();
        console.findings(m_all ? findings : withFewItems(findings), m_all);
        if (!areOpsMatched)
            return;
        console.findings(m_all ? weights.notes : withFewItems(weights.notes), m_all);
        console.line(lastLine(comparison.get(), weights, ofOps.empty()));
        if (m_writer.isWanted())
            m_writer.print(console);
        else
            adviseOn(ofOps, document, console);
    }

    ExitCode runOnWeightsAndGraph(const Document& document, Console& console) const
    {
        if (m_writer.isWanted())
            return console.fail({"Weights alone have no ops to rename."});
        const Result<ArrivalReportPtr> traced = traceArrivals(*document.checkpoints.left, document.models.left->file);
        if (!traced)
            return console.fail(traced.error());
        const ArrivalReport& report = **traced;
        if (m_json) {
            const bool isGraphLeft = document.models.left->request.path == m_paths.left;
            console.json(arrivalJson(report, isGraphLeft ? Side::Right : Side::Left));
        } else {
            console.heading(report.headline);
            console.line();
            console.findings(m_all ? report.findings : withFewItems(report.findings), m_all);
            console.line("Only the weights were compared, since a checkpoint says nothing of layers and settings.");
        }
        return exitCodeOf(report.verdict, report.verdict == Verdict::Identical);
    }

    Status writeStableNames(const Document& document)
    {
        if (!m_writer.isWanted())
            return Done();
        if (!document.isPair())
            return Error{"Two checkpoints have no ops to rename.",
                         "twinscope restore LEFT RIGHT --write OUT gives the right one the keys of the left."};
        const Comparison& comparison = *document.comparison();
        if (comparison.areUnrelated())
            return Error{"The two graphs are not versions of one model, so there are no names to carry over."};
        const BySide<const Graph*> graphs = {&document.graph(Side::Left), &document.graph(Side::Right)};
        return m_writer.write(planStableNames(graphs, comparison.alignment()), document.models.right->file,
                              {&document.models.left->file});
    }

    QString graphFlags() const
    {
        return m_graphOption.choices().isEmpty() ? QString() : " --graph " + m_graphOption.choices().join(" --graph ");
    }

    void adviseOn(const Findings& findings, const Document& document, Console& console) const
    {
        const auto calledFor = [&](Remedy remedy) {
            return std::ranges::find(findings, remedy, &Finding::remedy) != findings.end();
        };
        const auto command = [](const QString& text) { return Phrase("twinscope " + text, SpanStyle::Command); };
        if (calledFor(Remedy::MatchingCheckpoint))
            console.line(
                say("To make a checkpoint fit: %1",
                    command("restore " + m_paths.right + " CKPT --trained-with " + m_paths.left + " --write OUT")));
        else if (calledFor(Remedy::StableNames) && document.models.right->file.format.isRepairable)
            console.line(say("To give both the same names: %1",
                             command("diff " + m_paths.left + ' ' + m_paths.right + graphFlags() + " --write OUT")));
    }

    GraphOption m_graphOption;
    RepairWriter m_writer{Remedy::StableNames};
    BySide<QString> m_paths;
    QString m_required;
    bool m_all = false;
    bool m_json = false;
};

const bool registeredDiff =
    registerCommand<DiffCommand>("diff", "Say which op is which in two graphs, and why they differ", 4);

} // namespace
} // namespace twinscope
