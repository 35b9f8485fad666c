// What training has left in a graph that is meant for serving.
#include "engine/analysis/Ancestors.h"
#include "engine/analysis/PassThrough.h"
#include "engine/checks/GraphChecks.h"
#include "engine/findings/Listing.h"

namespace twinscope {
namespace {

enum class GraphUse : std::uint8_t { Training, Serving, Either };

// A graph with variables that names no outputs may be one whose optimizer is yet to be added.
GraphUse useOf(const Analysis& analysis)
{
    const Graph& graph = analysis.graph();
    bool hasVariables = false;
    for (const OpId id : graph.ops()) {
        const Purpose purpose = analysis.purpose(id);
        if (purpose == Purpose::Optimizers || (purpose == Purpose::Gradients && graph.op(id).inputs.size() > 1))
            return GraphUse::Training;
        hasVariables = hasVariables || graph.op(id).kind == OpKind::Variable;
    }
    return !hasVariables || !graph.signatures().empty() || !graph.top().results.empty() ? GraphUse::Serving
                                                                                        : GraphUse::Either;
}

bool usesBatchStatistics(const Layers& layers, LayerId id)
{
    const Layer& layer = layers[id];
    // Layer, group and instance norms are written with the same op, on a tensor that is reshaped to a batch of one.
    const LayerKind outer = layer.parent == LayerId::None ? LayerKind::Op : layers[layer.parent].kind;
    const bool isBatchOfOne = !layer.inputs.empty() && layers.ops().shape(layer.inputs.front())[0] == 1 &&
                              layers.ops().kind(sourceOf(layers.graph(), layer.inputs.front())) == OpKind::Reshape;
    return layer.kind == LayerKind::BatchNorm && outer != LayerKind::LayerNorm && !isBatchOfOne &&
           layers.settings(id).isTraining;
}

// Dropout that is spelt out as a random mask has no mode. A rate that is fed may be 0.
bool dropsValues(const Layers& layers, LayerId id)
{
    if (layers[id].kind != LayerKind::Dropout)
        return false;
    const Settings settings = layers.settings(id);
    return (layers[id].ops.size() > 1 || settings.isTraining) && settings.rate.value_or(0) > 0;
}

struct ModeCheck {
    Fault fault;
    bool (*applies)(const Layers&, LayerId);
    const char* ofOne;
    const char* ofMany;
    const char* consequence;
    const char* impact;
};

constexpr auto modeChecks = std::to_array<ModeCheck>({
    {Fault::BatchNormInTraining, usesBatchStatistics, "The batch norm %1 is in training mode",
     "%1 batch norms are in training mode",
     "In that mode a batch norm takes the mean and variance of each batch, and not those that were learned. So a "
     "sample's result depends on the rest of its batch",
     "wrong results"},
    {Fault::DropoutInTraining, dropsValues, "The dropout %1 is in training mode", "%1 dropouts are in training mode",
     "In that mode dropout sets values to zero at random, so two runs on one input give different results",
     "random results"},
});

// The constant that an op is given in place of a variable, if it is. A branch is handed its variables through a fork.
OpId constantAssignedBy(const Graph& graph, const Op& op)
{
    const bool assigns = op.category() == OpCategory::Assign || op.kind == OpKind::Optimizer;
    if (!assigns || op.declaredInputs().empty() || op.operand(0).role != OperandRole::Variable)
        return OpId::None;
    constexpr int deepestBranch = 16;
    const SettingsReader* reader = graph.dialect().settingsReader();
    OpId target = sourceOf(graph, op.inputs.front());
    for (int depth = 0; reader && target != OpId::None && depth < deepestBranch; ++depth) {
        const Op& fork = graph.op(target);
        const Routing routing = reader->routing(fork);
        if ((routing != Routing::Forks && routing != Routing::EntersLoop) || fork.inputs.empty())
            break;
        target = sourceOf(graph, fork.inputs.front());
    }
    const Constant* constant = target == OpId::None ? nullptr : graph.op(target).constant();
    return constant && constant->type != DataType::Resource ? target : OpId::None;
}

} // namespace

Findings trainingModeFindings(const Layers& layers)
{
    const GraphUse use = useOf(layers.analysis());
    if (use == GraphUse::Training)
        return {};
    const Graph& graph = layers.graph();
    // Keras makes the dropout masks of a recurrent layer in every mode, and applies them only in training.
    const IdVector<OpId, bool> matters = opsBehind(layers.analysis(), layers.analysis().outputs(), Dependence::Values);
    Findings findings;
    for (const ModeCheck& check : modeChecks) {
        std::vector<OpId> ops;
        for (const LayerId id : layers.ids()) {
            const OpId main = layers[id].main;
            if (matters[main] && layers.analysis().purpose(main) == Purpose::Model &&
                layers.shapes().runs(main) == Runs::Always && check.applies(layers, id))
                ops.push_back(main);
        }
        if (ops.empty())
            continue;
        std::ranges::sort(ops);
        const bool isOne = ops.size() == 1;
        Finding finding{.kind = "training-mode",
                        .severity = use == GraphUse::Serving ? Severity::Warning : Severity::Note,
                        .mark = use == GraphUse::Serving ? Mark::Problem : Mark::Info,
                        .headline = isOne ? say(check.ofOne, opLink(graph, ops.front()))
                                          : say(check.ofMany, groupedNumber(ops.size())),
                        .advice = adviceOn(check.fault, graph, ops.front()),
                        .impact = use == GraphUse::Serving ? check.impact : ""};
        if (use == GraphUse::Either)
            finding.steps.emplace_back("That is as it should be if the graph is yet to be trained.");
        finding.steps.push_back(say(isOne ? "%1." : "%1:", check.consequence));
        if (!isOne)
            listItems(finding, ops, [&](OpId op) { return opLink(graph, op); });
        concernOps(finding, ops);
        findings.push_back(std::move(finding));
    }
    return findings;
}

Findings assignedConstantFindings(const Layers& layers)
{
    const Graph& graph = layers.graph();
    std::vector<OpId> ops;
    for (const OpId id : graph.ops()) {
        if (constantAssignedBy(graph, graph.op(id)) != OpId::None)
            ops.push_back(id);
    }
    if (ops.empty())
        return {};
    Finding finding{.kind = "assigned-constant",
                    .severity = Severity::Error,
                    .mark = Mark::Problem,
                    .headline = counted(ops.size(), "op assigns to a constant", "ops assign to constants"),
                    .steps = {say("Freezing turned the variables into constants, and kept the ops that update them. "
                                  "%1 refuses such a graph:",
                                  graph.dialect().name())},
                    .advice = adviceOn(Fault::AssignedConstant, graph, ops.front()),
                    .impact = QStringLiteral("does not load")};
    listItems(finding, ops, [&](OpId op) {
        return say("%1 assigns to %2", opLink(graph, op), opLink(graph, constantAssignedBy(graph, graph.op(op))));
    });
    concernOps(finding, ops);
    return {finding};
}

} // namespace twinscope
