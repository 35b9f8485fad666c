// twinscope weights: the figures of the stored tensors, or their values.
#include "app/cli/GraphOption.h"
#include "app/cli/WeightsOutput.h"
#include "engine/formats/Reader.h"
#include "engine/weights/NumpyExport.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QJsonObject>

namespace twinscope {
namespace {

class WeightsCommand final : public Command {
public:
    void declare(Syntax& syntax) override
    {
        syntax.positional("FILE", m_path, "A model or a checkpoint");
        syntax.optionalPositional("CKPT", m_checkpointPath, "The checkpoint of a graph that keeps its variables apart");
        syntax.option("--key", "NAME", m_key, "Only this tensor");
        syntax.option("-o,--output", "OUT", m_output, "Write the values to a .npy or .npz file");
        syntax.flag("--dequantize", m_dequantizes, "With -o, multiply quantized values out with their scales");
        m_graphOption.declare(syntax);
        syntax.flag("--all", m_all, "Also list the constants that are sizes, axes and factors");
        syntax.flag("--json", m_json, "Print JSON, with every tensor");
    }

    ExitCode run(Console& console) override
    {
        const Result<DocumentPtr> document = m_graphOption.open(
            {.models = {{m_path}},
             .checkpoints = m_checkpointPath.isEmpty() ? QStringList() : QStringList(m_checkpointPath),
             .needsGraphs = !m_checkpointPath.isEmpty()},
            console);
        if (!document)
            return console.fail(document.error());
        const WeightList& list = (*document)->weights.left();
        if (list.checkpointError)
            return console.fail(*list.checkpointError);
        std::span<const Weight> weights = list.weights;
        if (!m_key.isEmpty()) {
            const Weight* weight = list.named(m_key.toStdString());
            if (!weight)
                return console.fail({say("%1 stores no numbers under the name %2.", m_path, m_key).text(),
                                     "twinscope weights FILE --all lists the names."});
            weights = {weight, 1};
        }
        if (const Status written = write(weights, list); !written)
            return console.fail(written.error());
        return report(figuresOf(weights), m_key.isEmpty() ? list.variablesWithoutValues.size() : 0, console);
    }

private:
    Status write(std::span<const Weight> weights, const WeightList& list) const
    {
        if (m_output.isEmpty())
            return Done();
        const QFileInfo output(m_output);
        if (output.exists() &&
            std::ranges::any_of(list.files, [&](const QString& file) { return QFileInfo(file) == output; }))
            return Error{displayText(m_output) + " is one of the model's own files.", "Write to another path."};
        std::vector<const StoredTensor*> tensors;
        for (const Weight& weight : weights)
            tensors.push_back(m_dequantizes && weight.dequantized ? &*weight.dequantized : &weight.tensor);
        return exportTensors(tensors, m_output);
    }

    ExitCode report(std::vector<WeightFigures> figures, std::size_t absentCount, Console& console) const
    {
        if (!m_key.isEmpty() && !figures.front().stored && !m_json)
            return console.fail(figures.front().stored.error());
        Findings findings = weightFindings(figures);
        if (absentCount > 0)
            findings.push_back(
                {.kind = "absent-weights",
                 .headline = counted(absentCount, "variable has no values here", "variables have no values here"),
                 .advice =
                     m_checkpointPath.isEmpty() ? "Give their checkpoint after the graph, or in its place." : ""});
        if (m_json) {
            QJsonObject json{{"tensors", weightFiguresJson(figures)}, {"findings", findingsJson(findings)}};
            if (!m_output.isEmpty())
                json["written"] = m_output;
            console.json(json);
            return exitCodeFor(findings);
        }
        const std::size_t count = figures.size();
        const std::size_t tiedCount =
            std::ranges::count_if(figures, [](const WeightFigures& each) { return !each.weight->tiedTo.empty(); });
        if (!m_all && m_key.isEmpty())
            std::erase_if(figures, [](const WeightFigures& each) { return each.weight->isSetting; });
        if (!figures.empty())
            printWeightTable(figures, console);
        if (!m_key.isEmpty())
            printWeightValues(*figures.front().weight, console);
        console.findings(findings, m_all);
        if (!m_output.isEmpty())
            console.heading(say("Wrote %1 to %2.", counted(count, "tensor"), m_output));
        else if (count > figures.size())
            console.line(say("%1, and %2 that --all lists.", counted(figures.size(), "tensor"),
                             counted(count - figures.size(), "other constant")));
        else if (m_key.isEmpty() && tiedCount > 0)
            console.line(
                say("%1 under %2, since some are tied.", counted(count - tiedCount, "tensor"), counted(count, "key")));
        else if (m_key.isEmpty())
            console.line(say("%1.", counted(count, "tensor")));
        return exitCodeFor(findings);
    }

    GraphOption m_graphOption;
    QString m_path;
    QString m_checkpointPath;
    QString m_key;
    QString m_output;
    bool m_dequantizes = false;
    bool m_all = false;
    bool m_json = false;
};

const bool registeredWeights = registerCommand<WeightsCommand>(
    "weights", "Show the range and spread of each stored tensor, or write its values", 5);

} // namespace

} // namespace twinscope
