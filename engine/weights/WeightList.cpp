#include "engine/weights/WeightList.h"

#include "engine/analysis/PassThrough.h"
#include "engine/analysis/Purpose.h"
#include "engine/analysis/Weights.h"
#include "engine/formats/Reader.h"
#include "engine/graph/Definitions.h"
#include "engine/graph/OpIds.h"
#include "engine/restore/KeyPath.h"
#include "engine/restore/KeyScheme.h"

namespace twinscope {
namespace {

std::string layerOfName(const Naming& naming, std::string_view name)
{
    const std::string path = KeyPath(naming, name).path;
    const std::string_view parent = parentPath(path);
    return parent.empty() ? path : std::string(parent);
}

// With no graph to give a tensor its role, the names that frameworks give to batch norm's variance tell it.
bool isNamedAsVariance(std::string_view name)
{
    return name.ends_with("moving_variance") || name.ends_with("moving_var") || name.ends_with("running_var");
}

void addEntries(WeightList& list, const ModelFile& file, const Graph* graph)
{
    const Naming& naming = file.dialect().naming();
    EntriesByKey entries;
    FlatMap<std::string_view, std::size_t> positions;
    for (const CheckpointEntry& entry : file.checkpoint->entries) {
        if (!entries.tryEmplace(entry.key, &entry).second || file.dialect().keyScheme()->isReserved(entry.key))
            continue;
        if (bitsOf(entry.type) == 0) {
            ++list.nonNumericCount;
            continue;
        }
        const std::string_view name = entry.variableName.empty() ? entry.key : entry.variableName;
        const std::optional<DerivedName> derived = naming.splitDerivedName(entry.key);
        const bool isVariance = isNamedAsVariance(naming.withoutKeyMarks(name)) && !derived;
        positions[entry.key] = list.weights.size();
        list.weights.push_back(
            {.tensor = entry.tensor(),
             .variableName = entry.variableName,
             .layer = layerOfName(naming, derived && entry.variableName.empty() ? derived->owner : name),
             .role = isVariance ? OperandRole::Variance : OperandRole::Data,
             .isTrainingState =
                 isTrainingState(naming, entry) || (derived && derived->kind == DerivedKind::OptimizerSlot)});
        if (entry.sharing == Sharing::Tied)
            list.weights.back().tiedTo = entry.sharedKey;
    }
    list.files += file.files + file.dataFiles;
    if (!graph || &graph->dialect() != &file.dialect())
        return;
    std::vector<KeyRequest> requests = keyRequests(*graph, nullptr, entries);
    file.dialect().keyScheme()->followObjects(requests, graph, *file.checkpoint);
    for (const KeyRequest& request : requests) {
        const std::size_t* position = positions.find(request.readKey());
        for (const OpId variable : request.variables) {
            if (position && list.byOp.tryEmplace(variable, *position).second)
                list.weights[*position].ops.push_back(variable);
        }
    }
}

void addConstants(WeightList& list, const ModelFile& file, const std::function<bool(OpId)>& wantsSetting)
{
    const Graph& graph = *file.graph;
    const Definitions definitions(graph);
    const std::optional<OpIds> ids = graph.bodies().size() > 1 ? std::optional<OpIds>(graph) : std::nullopt;
    FlatMap<std::string, bool> taken;
    for (const Weight& weight : list.weights)
        taken.tryEmplace(weight.tensor.name);
    for (const OpId id : graph.ops()) {
        const Op& op = graph.op(id);
        // A framework with no checkpoints has variables only for state.
        if (op.kind == OpKind::Variable && !list.byOp.contains(id) && graph.dialect().keyScheme())
            list.variablesWithoutValues.push_back(id);
        if (!op.constant() || bitsOf(op.constant()->type) == 0 || op.outputs.empty())
            continue;
        const bool isSetting = !isWeight(graph, id);
        if (isSetting && !wantsSetting(id))
            continue;
        // Copies of a function share a constant, unless each call gives its own.
        const OpId first = definitions.firstCopyOf(id);
        if (const std::size_t* known = list.byOp.find(first); known && graph.op(first).constant() == op.constant()) {
            list.weights[*known].ops.push_back(id);
            list.byOp.tryEmplace(id, *known);
            continue;
        }
        Weight weight{.tensor = file.tensorOf(*op.constant()), .ops = {id}, .isSetting = isSetting};
        const bool hasKey = op.isSynthetic() && !op.name.empty(); // The graph may call its value otherwise.
        weight.tensor.name = ids && op.body != BodyId::Top ? (*ids)[id]
                             : hasKey                      ? std::string(op.name)
                                                           : graph.tensorName(op.outputs[0]);
        while (!taken.tryEmplace(weight.tensor.name).second)
            weight.tensor.name += '#' + std::to_string(indexOf(id));
        list.byOp[id] = list.weights.size();
        list.weights.push_back(std::move(weight));
    }
    list.files += file.files + file.dataFiles;
}

// Exporters give constants made-up names, so a constant belongs to the scope of the first op that computes with it.
void noteUse(Weight& weight, const ModelFile& file, const Use& use)
{
    const Graph& graph = *file.graph;
    const Op& user = graph.op(use.op);
    if (const OperandRole role = user.operand(use.input).role; isLearned(role))
        weight.role = role;
    else if (user.kind == OpKind::MatMul && role == OperandRole::Data)
        weight.role = OperandRole::Weight;
    weight.isFirstValue |= user.category() == OpCategory::Assign && graph.op(weight.ops.front()).constant();
    if (weight.layer.empty() && !weight.isSetting && user.scope != ScopeId::Root)
        weight.layer = graph.scopePath(user.scope);
    if (!weight.dequantized && (!isFloat(weight.tensor.type) || bitsOf(weight.tensor.type) <= 8)) {
        if (std::optional<Quantization> quantization = file.dialect().reading().quantizationAt(file, use))
            weight.dequantized = dequantized(weight.tensor, std::move(*quantization));
    }
}

// All ops that read a listed tensor or a copy of one, and a few more. Most ops do not, and are never looked at.
std::vector<OpId> possibleUsersOf(const WeightList& list, const Graph& graph)
{
    IdVector<OpId, bool> isFound(graph.ops().size(), false);
    std::vector<OpId> users;
    std::vector<TensorId> pending;
    for (const auto& [holder, position] : list.byOp)
        std::ranges::copy(graph.op(holder).outputs, std::back_inserter(pending));
    while (!pending.empty()) {
        const std::span<const Use> uses = graph.uses(pending.back());
        pending.pop_back();
        for (const Use& use : uses) {
            if (isFound[use.op])
                continue;
            isFound[use.op] = true;
            users.push_back(use.op);
            std::ranges::copy_if(graph.op(use.op).outputs, std::back_inserter(pending),
                                 [&](TensorId result) { return copiedFrom(graph, result) != TensorId::None; });
            for (const BodyId body : graph.bodiesOf(use.op))
                std::ranges::copy(graph.body(body).parameters, std::back_inserter(pending));
        }
    }
    std::ranges::sort(users);
    return users;
}

void noteUses(WeightList& list, const ModelFile& file)
{
    const Graph& graph = *file.graph;
    for (const OpId id : possibleUsersOf(list, graph)) {
        const Op& op = graph.op(id);
        if (op.flags().passesThrough || op.category() == OpCategory::Call)
            continue;
        for (std::uint32_t input = 0; input < op.declaredInputs().size(); ++input) {
            if (const std::size_t* position = list.byOp.find(sourceOf(graph, op.inputs[input])))
                noteUse(list.weights[*position], file, {id, input});
        }
    }
    for (Weight& weight : list.weights) {
        if (weight.layer.empty())
            weight.layer = weight.isSetting ? weight.tensor.name : layerOfName(graph.naming(), weight.tensor.name);
    }
}

void setSpareVariablesApart(WeightList& list, const Graph& graph)
{
    if (list.variablesWithoutValues.empty())
        return;
    const Purposes purposes = findPurposes(graph, Flow(graph));
    const auto isSpare = [&](OpId id) { return purposes[id] != Purpose::Model; };
    std::ranges::copy_if(list.variablesWithoutValues, std::back_inserter(list.spareVariables), isSpare);
    std::erase_if(list.variablesWithoutValues, isSpare);
}

} // namespace

const Weight* WeightList::of(OpId op) const
{
    const std::size_t* position = byOp.find(op);
    return position ? &weights[*position] : nullptr;
}

const Weight* WeightList::named(std::string_view name) const
{
    auto found = std::ranges::find_if(weights, [&](const Weight& weight) { return weight.tensor.name == name; });
    if (found == weights.end() && !name.empty() && std::ranges::count(weights, name, &Weight::variableName) == 1)
        found = std::ranges::find(weights, name, &Weight::variableName);
    if (found == weights.end() && !name.ends_with(":0"))
        return named(std::string(name) + ":0");
    return found == weights.end() ? nullptr : &*found;
}

WeightList listWeights(const ModelFile* graph, const ModelFile* checkpoint, const std::stop_token& stop)
{
    WeightList list;
    if (checkpoint) {
        addEntries(list, *checkpoint, graph ? graph->graph.get() : nullptr);
    } else if (const QString path = graph ? graph->dialect().reading().ownCheckpointOf(*graph) : QString();
               !path.isEmpty()) {
        if (const Result<ModelFile> own = readCheckpointFile(path, {.stop = stop}))
            addEntries(list, *own, graph->graph.get());
        else
            list.checkpointError = own.error();
    }
    if (graph && !stop.stop_requested()) {
        const bool hasSavedVariables =
            !list.byOp.empty() && !graph->dialect().reading().ownCheckpointOf(*graph).isEmpty();
        addConstants(list, *graph, [](OpId) { return true; });
        noteUses(list, *graph);
        if (hasSavedVariables)
            setSpareVariablesApart(list, *graph->graph);
    }
    return list;
}

WeightList listWithFewSettings(const ModelFile& graph, const std::function<bool(OpId)>& wantsSetting)
{
    WeightList list;
    addConstants(list, graph, wantsSetting);
    noteUses(list, graph);
    return list;
}

} // namespace twinscope
