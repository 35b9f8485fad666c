#include "engine/analysis/Summary.h"

#include "engine/analysis/Weights.h"
#include "engine/base/FlatMap.h"
#include "engine/base/Text.h"
#include "engine/graph/Definitions.h"

namespace twinscope {
namespace {

void countOps(const Graph& graph, const Definitions& definitions, GraphSummary& summary)
{
    std::vector<std::size_t> counts(graph.opTypes().size());
    summary.bodyCount = definitions.all().size() - 1;
    for (const OpId id : graph.ops()) {
        const Op& op = graph.op(id);
        if (op.isSynthetic() || definitions.firstCopyOf(id) != id)
            continue;
        ++counts[op.type->index];
        summary.bodyOpCount += op.body == BodyId::Top ? 0 : 1;
    }
    FlatMap<std::string, std::size_t> byName;
    for (const OpType* type : graph.opTypes()) {
        if (counts[type->index] > 0)
            byName[std::string(type->domain).append(type->domain.empty() ? "" : ".").append(type->name)] +=
                counts[type->index];
    }
    for (const auto& [name, count] : byName)
        summary.types.push_back({name, count});
    std::ranges::sort(summary.types, [](const TypeCount& a, const TypeCount& b) {
        return std::tie(b.count, a.name) < std::tie(a.count, b.name);
    });
}

// A traced function is handed its variables as inputs.
bool holdsParameters(const Shapes& shapes, OpId id)
{
    const Op& op = shapes.graph().op(id);
    if (const OpKind kind = shapes.graph().kind(id); kind != OpKind::Variable && kind != OpKind::Input)
        return false;
    // A file may say that a variable is not learned, or that it is another one under a second name.
    if (op.body != BodyId::Top || op.outputs.empty() || op.attributeAs<bool>("is_parameter") == false ||
        op.attribute("tied_to"))
        return false;
    return (op.kind == OpKind::Variable || shapes.type(op.outputs[0]) == DataType::Resource) &&
           !isOptimizerState(shapes.graph(), id);
}

void countGraphParameters(const Analysis& analysis, const Definitions& definitions, GraphSummary& summary)
{
    const Shapes& shapes = analysis.shapes();
    const Graph& graph = shapes.graph();
    const auto add = [&](OpId id, std::optional<std::int64_t> size) {
        summary.parameters.add(size);
        summary.parametersHeld[id] = size.value_or(0);
    };
    for (const OpId id : graph.top().ops) {
        const bool isSpareCopy = !graph.signatures().empty() && isMachinery(analysis.purpose(id));
        if (!holdsParameters(shapes, id) || isSpareCopy)
            continue;
        const Facts& variable = shapes.variableBehind(graph.op(id).outputs[0]);
        const auto dims = variable.type == DataType::Resource ? std::nullopt : variable.shape.toIntegers();
        add(id, dims ? elementCountOf(*dims) : std::nullopt);
    }
    if (!summary.parametersHeld.empty())
        return;
    for (const OpId id : graph.ops()) {
        if (graph.op(id).constant() && isWeight(graph, id) && definitions.firstCopyOf(id) == id)
            add(id, graph.op(id).constant()->elementCount());
    }
}

} // namespace

void ParameterCount::add(std::optional<std::int64_t> size)
{
    const bool fits = size && *size <= std::numeric_limits<std::int64_t>::max() - values;
    values += fits ? *size : 0;
    ++(fits ? tensors : unsized);
}

QString ParameterCount::text() const
{
    const QString known = groupedNumber(values) + " in " + counted(tensors, "tensor");
    const QString rest = counted(unsized, "tensor") + " of unknown size";
    if (unsized == 0)
        return tensors == 0 ? "none" : known;
    return tensors == 0 ? rest : known + ", and " + rest;
}

GraphSummary summarize(const Analysis& analysis)
{
    const Graph& graph = analysis.graph();
    const Definitions definitions(graph);
    GraphSummary summary;
    countGraphParameters(analysis, definitions, summary);
    countOps(graph, definitions, summary);

    return summary;
}

QString opCountText(const Graph& graph, const GraphSummary& summary)
{
    const QString inBodies = ", and " + groupedNumber(summary.bodyOpCount) + " in " +
                             counted(summary.bodyCount, "function or subgraph", "functions and subgraphs");
    return groupedNumber(graph.fileOpCount()) + (summary.bodyCount > 0 ? inBodies : QString());
}

ParameterCount countParameters(const Checkpoint& checkpoint)
{
    ParameterCount count;
    for (const CheckpointEntry& entry : checkpoint.entries) {
        if (entry.type != DataType::String && entry.sharing == Sharing::None)
            count.add(elementCountOf(entry.dims));
    }
    return count;
}

} // namespace twinscope
