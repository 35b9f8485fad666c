#include "engine/frameworks/mxnet/Naming.h"

#include "engine/frameworks/mxnet/read/VariableRoles.h"
#include "engine/names/NameFindings.h"
#include "engine/shapes/Shapes.h"

namespace twinscope::mxnet {
namespace {

constexpr NamingStyle namingStyle = {
    .separators = "_.",
    .valueSeparators = "_.",
    .counterNeedsUnderscore = false,
    .unnamedVariablesHaveKeys = true,
    .layerOpSuffix = "fwd", // Gluon's
    .clashes = {
        .repeatBreaks = "MXNet runs the graph, since its edges are positions, but a look-up by name fails or finds the "
                        "wrong op, and an export to ONNX is miswired:",
        .unnamedBreaks =
            "MXNet runs the graph, since its edges are positions, but their outputs cannot be looked up by name:"}};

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

bool isRunningStatistic(const Graph& graph, const Op& variable)
{
    return std::ranges::any_of(graph.uses(variable.outputs[0]), [&](const Use& use) {
        return isAuxiliaryState(graph.op(use.op).operand(use.input).role);
    });
}

std::optional<std::vector<std::int64_t>> inferredDims(const Shapes* shapes, TensorId tensor)
{
    if (!shapes || !shapes->shape(tensor).hasRank())
        return std::nullopt;
    std::vector<std::int64_t> dims;
    for (const Dim& dim : shapes->shape(tensor).dims())
        dims.push_back(dim.toInteger().value_or(-1));
    return dims;
}

} // namespace

MxNetNaming::MxNetNaming()
    : Naming(namingStyle)
{
}

std::string_view MxNetNaming::withoutKeyMarks(std::string_view key) const
{
    return key.starts_with("arg:") || key.starts_with("aux:") ? key.substr(key.find(':') + 1) : key;
}

bool MxNetNaming::isNamedAfterType(const Op& op) const
{
    return op.name == op.type->name && op.name != "null";
}

// MXNet counts every op, renamed or not, and no variable.
std::string MxNetNaming::defaultName(const Op& /*op*/, std::size_t opsBefore) const
{
    return "node_" + std::to_string(opsBefore);
}

void MxNetNaming::checkNames(const Graph& graph, const Definitions& /*definitions*/, const OpIds& /*ids*/,
                             NameReport& report, const std::stop_token& /*stop*/) const
{
    if (!report.namedAfterType.empty())
        report.findings.push_back(namedAfterTypeFinding(graph, report.namedAfterType));
}

const char* MxNetKeys::secondBuildAdvice() const
{
    return "Counters go on counting when a model is built a second time in one process. If this one was, build it "
           "first, or give it a prefix of its own.";
}

std::vector<KeyRequest> MxNetKeys::requests(const Graph& graph, const Shapes* shapes, const EntriesByKey& stored) const
{
    const bool hasRoles = std::any_of(stored.begin(), stored.end(), [&](const auto& entry) {
        return graph.naming().withoutKeyMarks(entry.first) != entry.first;
    });
    std::vector<KeyRequest> requests;
    for (const OpId id : graph.top().ops) {
        const Op& op = graph.op(id);
        if ((op.kind != OpKind::Variable && op.kind != OpKind::Input) || op.outputs.empty())
            continue;
        // Only its op knows that a state is auxiliary, and that op may be a custom or a fused one.
        std::string key(op.name);
        if (hasRoles)
            key.insert(0, isRunningStatistic(graph, op) || stored.contains("aux:" + key) ? "aux:" : "arg:");
        if (op.kind == OpKind::Variable || stored.contains(key))
            requests.push_back({key, {id}, DataType::Unknown, inferredDims(shapes, op.outputs[0]), true});
    }
    return requests;
}

} // namespace twinscope::mxnet
