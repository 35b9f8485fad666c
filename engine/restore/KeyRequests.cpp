#include "engine/restore/KeyRequests.h"

#include "engine/names/NameConventions.h"
#include "engine/shapes/Shapes.h"

#include <charconv>

namespace twinscope {
namespace {

using KeyDims = std::optional<std::vector<std::int64_t>>;

// Far more than lie between a restore op and its variable, and an end to a walk round a cycle.
constexpr int mostHops = 64;

// The op that makes a value, looking through Identity ops and out of functions.
OpId originOf(const Graph& graph, TensorId tensor)
{
    for (int hop = 0; hop < mostHops && tensor != TensorId::None; ++hop) {
        const Op& op = graph.op(graph.producer(tensor));
        if (op.family == OpFamily::Identity && graph.outputIndex(tensor) < op.inputs.size())
            tensor = op.inputs[graph.outputIndex(tensor)];
        else if (const std::span<const TensorId> argument = graph.argumentOf(tensor); !argument.empty())
            tensor = argument.front();
        else
            break;
    }
    return graph.producer(tensor);
}

StringList stringsInto(const Graph& graph, const Op& op, std::size_t input)
{
    const OpId origin = input < op.inputs.size() ? originOf(graph, op.inputs[input]) : OpId::None;
    const Constant* constant = origin == OpId::None ? nullptr : graph.op(origin).constant();
    return constant ? constant->strings : StringList();
}

KeyDims declaredDims(const Op& variable)
{
    const std::optional<StoredShape> shape = variable.attributeAs<StoredShape>("shape");
    // The oldest variable op cannot tell a scalar from an unknown shape.
    if (!shape || !shape->hasRank || (shape->dims.empty() && variable.type->name == "Variable"))
        return std::nullopt;
    std::vector<std::int64_t> dims;
    for (const StoredDim& dim : shape->dims)
        dims.push_back(dim.size);
    return dims;
}

// "40 8 0,20:0,8" is the shape of the whole, and then the slice.
std::vector<std::int64_t> dimsOfWhole(std::string_view slice)
{
    std::vector<std::int64_t> dims;
    for (std::size_t space = 0; (space = slice.find(' ')) != std::string_view::npos; slice.remove_prefix(space + 1))
        std::from_chars(slice.data(), slice.data() + space, dims.emplace_back(-1));
    return dims;
}

// Follows a restored value to the variable that it is assigned to.
void addDestination(const Graph& graph, TensorId value, KeyRequest& request)
{
    bool isReshaped = false;
    for (int hop = 0; hop < mostHops && !graph.uses(value).empty(); ++hop) {
        const Op& user = graph.op(graph.uses(value).front().op);
        if (user.family == OpFamily::Assign) {
            const OpId variable = originOf(graph, user.inputs.front());
            if (variable == OpId::None || graph.op(variable).family != OpFamily::Variable)
                return;
            request.variables = {variable};
            request.isOwnName = wholeOfPartition(graph.op(variable).name) == request.key;
            if (!request.dims && !isReshaped)
                request.dims = declaredDims(graph.op(variable));
            return;
        }
        isReshaped |= user.type->name == "Reshape";
        if ((user.family != OpFamily::Identity && user.type->name != "Reshape" && user.type->name != "Cast") ||
            user.outputs.empty())
            return;
        value = user.outputs[0];
    }
}

void addRequestsOf(const Graph& graph, const Op& restore, std::vector<KeyRequest>& requests)
{
    const StringList keys = stringsInto(graph, restore, 1);
    const StringList slices = stringsInto(graph, restore, 2);
    const TypeList types = restore.attributeAs<TypeList>("dtypes").value_or(TypeList());
    for (std::size_t at = 0; at < keys.size(); ++at) {
        KeyRequest& request = requests.emplace_back(KeyRequest{.key = std::string(keys[at])});
        request.type = at < types.size() ? types[at] : restore.attributeAs<DataType>("dt").value_or(DataType::Unknown);
        if (at < slices.size() && !slices[at].empty())
            request.dims = dimsOfWhole(slices[at]);
        if (at < restore.outputs.size())
            addDestination(graph, restore.outputs[at], request);
    }
}

// A warm start also restores, but as a variable's initializer and from another checkpoint.
bool isSaverRestore(const Op& op)
{
    return op.family == OpFamily::Saver && op.type->name.starts_with("Restore") &&
           !lastPart(op.name).starts_with("checkpoint_initializer");
}

KeyRequest requestByName(const Graph& graph, OpId variable)
{
    const Op& op = graph.op(variable);
    KeyRequest request{std::string(wholeOfPartition(op.name)),
                       {variable},
                       op.attributeAs<DataType>("dtype").value_or(DataType::Unknown),
                       declaredDims(op),
                       true};
    if (request.key != op.name && request.dims) // A part's shape tells only the rank of the whole.
        std::ranges::fill(*request.dims, -1);
    return request;
}

std::vector<KeyRequest> tensorFlowRequests(const Graph& graph)
{
    std::vector<KeyRequest> requests;
    for (const OpId id : graph.ops()) {
        if (isSaverRestore(graph.op(id)))
            addRequestsOf(graph, graph.op(id), requests);
    }
    if (!requests.empty())
        return requests;
    for (const OpId id : graph.top().ops) {
        if (graph.op(id).family == OpFamily::Variable)
            requests.push_back(requestByName(graph, id));
    }
    return requests;
}

bool isRunningStatistic(const Graph& graph, const Op& variable)
{
    constexpr std::uint32_t meanInput = 3;
    return std::ranges::any_of(graph.uses(variable.outputs[0]), [&](const Use& use) {
        return graph.op(use.op).family == OpFamily::Normalization &&
               (use.input == meanInput || use.input == meanInput + 1);
    });
}

KeyDims inferredDims(const Shapes* shapes, TensorId tensor)
{
    if (!shapes || !shapes->shape(tensor).hasRank())
        return std::nullopt;
    std::vector<std::int64_t> dims;
    for (const Dim& dim : shapes->shape(tensor).dims())
        dims.push_back(dim.toInteger().value_or(-1));
    return dims;
}

std::vector<KeyRequest> mxNetRequests(const Graph& graph, const Shapes* shapes, const EntriesByKey& stored)
{
    const bool hasRoles = std::any_of(stored.begin(), stored.end(),
                                      [](const auto& entry) { return withoutKeyMarks(entry.first) != entry.first; });
    std::vector<KeyRequest> requests;
    for (const OpId id : graph.top().ops) {
        const Op& op = graph.op(id);
        if ((op.family != OpFamily::Variable && op.family != OpFamily::Input) || op.outputs.empty())
            continue;
        // Only its op knows that a state is auxiliary, and that op may be a custom or a fused one.
        std::string key(op.name);
        if (hasRoles)
            key.insert(0, isRunningStatistic(graph, op) || stored.contains("aux:" + key) ? "aux:" : "arg:");
        if (op.family == OpFamily::Variable || stored.contains(key))
            requests.push_back({key, {id}, DataType::Unknown, inferredDims(shapes, op.outputs[0]), true});
    }
    return requests;
}

// Several savers, or the parts of one variable, ask for the same key.
std::vector<KeyRequest> mergedByKey(std::vector<KeyRequest> requests)
{
    std::ranges::stable_sort(requests, {}, &KeyRequest::key);
    std::vector<KeyRequest> merged;
    for (KeyRequest& request : requests) {
        if (merged.empty() || merged.back().key != request.key) {
            merged.push_back(std::move(request));
            continue;
        }
        KeyRequest& first = merged.back();
        first.variables.insert(first.variables.end(), request.variables.begin(), request.variables.end());
        first.isOwnName |= request.isOwnName;
        if (!first.dims)
            first.dims = request.dims;
    }
    for (KeyRequest& request : merged) {
        std::ranges::sort(request.variables);
        request.variables.erase(std::unique(request.variables.begin(), request.variables.end()),
                                request.variables.end());
    }
    return merged;
}

} // namespace

std::vector<KeyRequest> keyRequests(const Graph& graph, const Shapes* shapes, const EntriesByKey& stored)
{
    return mergedByKey(graph.framework() == Framework::MxNet ? mxNetRequests(graph, shapes, stored)
                                                             : tensorFlowRequests(graph));
}

OpId keyListOf(const Graph& graph, OpId op)
{
    const Op& saver = graph.op(op);
    const bool hasKeys =
        isSaverRestore(saver) || (saver.family == OpFamily::Saver && saver.type->name.starts_with("Save"));
    return hasKeys && saver.inputs.size() > 1 ? originOf(graph, saver.inputs[1]) : OpId::None;
}

bool fits(const KeyRequest& request, const CheckpointEntry& entry)
{
    const auto agree = [](std::int64_t asked, std::int64_t stored) { return asked < 0 || asked == stored; };
    return (request.type == DataType::Unknown || entry.type == DataType::Unknown || request.type == entry.type) &&
           (!request.dims || std::ranges::equal(*request.dims, entry.dims, agree));
}

} // namespace twinscope
