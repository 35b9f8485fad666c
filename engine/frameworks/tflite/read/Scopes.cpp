#include "engine/frameworks/tflite/read/Scopes.h"

#include "engine/base/Text.h"
#include "engine/graph/GraphLimits.h"
#include "engine/names/Naming.h"

#include <array>

namespace twinscope::tflite {
namespace {

// Far above real names. They bound the work for each op and each edge.
constexpr std::size_t longestDirectory = 1024;
constexpr std::size_t longestFusedName = 16384;

// A directory ends with its slash, and the top level's is empty. One that is not set has no opinion.
using Directory = std::optional<std::string_view>;

std::string_view directoryOf(std::string_view path)
{
    return path.substr(0, path.rfind('/', longestDirectory) + 1);
}

std::string_view sharedStartOf(std::string_view one, std::string_view other)
{
    return {one.begin(), std::ranges::mismatch(one, other).in1};
}

Directory sharedDirectory(Directory one, Directory other)
{
    return one && other ? directoryOf(sharedStartOf(*one, *other)) : one ? one : other;
}

// Whether this is TensorFlow's name for the op that a fused op of the kind has at its heart.
bool namesCoreOf(OpKind kind, std::string_view name)
{
    constexpr auto cores =
        std::to_array<std::pair<OpKind, std::string_view>>({{OpKind::Conv, "convolution"},
                                                            {OpKind::Conv, "Conv2D"},
                                                            {OpKind::Conv, "Conv3D"},
                                                            {OpKind::DepthwiseConv, "depthwise"},
                                                            {OpKind::ConvTranspose, "conv_transpose"},
                                                            {OpKind::ConvTranspose, "conv2d_transpose"},
                                                            {OpKind::Linear, "MatMul"},
                                                            {OpKind::Linear, "Einsum"},
                                                            {OpKind::Add, "Add"},
                                                            {OpKind::Add, "add"},
                                                            {OpKind::Add, "BiasAdd"},
                                                            {OpKind::Mul, "Mul"},
                                                            {OpKind::Mul, "mul"}});
    return std::ranges::any_of(cores, [&](const auto& core) {
        return core.first == kind && name.starts_with(core.second) &&
               name.find_first_not_of("_0123456789", core.second.size()) == std::string_view::npos;
    });
}

// The converter names a tensor after the call that returns it, or after the op of its own that made it.
bool isMadeUp(std::string_view name)
{
    return name.find('/') == std::string_view::npos &&
           (name.empty() || name.starts_with("tfl.") || name.starts_with("arith.") ||
            name.find("PartitionedCall") != std::string_view::npos);
}

bool handsOn(const Op& op)
{
    return op.flags().nearlyPasses || op.flags().passesThrough;
}

// The last part of a name is no label if it stands for only one of several fused ops, or if it is just TensorFlow's
// type of the one op in a layer. The scope then names the box.
std::string_view labelOf(const Op& op, bool isAloneInScope)
{
    const std::string_view path = pathOf(op);
    const std::string_view last = lastPart(path);
    if (op.name.empty() || (op.isSynthetic() && !op.holdsValue()))
        return last.empty() ? op.name : last;
    const bool isInLayer = last.size() < path.size();
    const bool saysNothing = last.empty() || isMadeUp(path) || op.name.find(';') != std::string_view::npos ||
                             (isInLayer && op.category() == OpCategory::Layer && namesCoreOf(op.kind, last)) ||
                             (isInLayer && isAloneInScope && last.front() >= 'A' && last.front() <= 'Z');
    return saysNothing ? op.type->shownName() : last;
}

// A constant seldom has a name of its own, so it goes by what its first reader takes it for.
void labelConstants(BodyBuilder& body)
{
    IdVector<OpId, std::string_view> roles(body.ops().size());
    for (std::size_t at = roles.size(); at-- > 0;) {
        const auto id = idAt<OpId>(at);
        Op& op = body.op(id);
        if (op.holdsValue() && op.isSynthetic() && !roles[id].empty())
            op.label = roles[id];
        for (std::size_t input = 0; input < op.inputs.size(); ++input) {
            const Operand& operand = op.operand(input);
            const std::string_view own = operand.role == OperandRole::Data ? std::string_view() : operand.name;
            if (op.inputs[input] != TensorId::None)
                roles[body.tensor(op.inputs[input]).producer] = handsOn(op) ? roles[id] : own;
        }
    }
}

// An op whose name does not place it joins the innermost scope that holds its data's source and all its readers.
IdVector<OpId, Directory> directoriesOf(const BodyBuilder& body)
{
    IdVector<OpId, Directory> directories(body.ops().size());
    IdVector<OpId, bool> isPlaced(directories.size(), false);
    IdVector<OpId, bool> isStored(directories.size(), false);
    const auto source = [&](TensorId input) {
        return input == TensorId::None ? OpId::None : body.tensor(input).producer;
    };
    for (const OpId id : body.ops()) {
        const Op& op = body.op(id);
        const OpId first = op.inputs.empty() ? OpId::None : source(op.inputs.front());
        isStored[id] =
            op.holdsValue() || (op.inputs.size() == 1 && first != OpId::None && isStored[first] && handsOn(op));
        if (isStored[id])
            continue;
        isPlaced[id] = op.isSynthetic() || !directoryOf(pathOf(op)).empty();
        if (isPlaced[id])
            directories[id] = op.isSynthetic() ? std::string_view() : directoryOf(pathOf(op));
        for (std::size_t at = 0; at < op.inputs.size() && !directories[id]; ++at) {
            if (source(op.inputs[at]) != OpId::None)
                directories[id] = directories[source(op.inputs[at])];
        }
    }
    for (const TensorId result : body.results) {
        if (source(result) != OpId::None && !isPlaced[source(result)])
            directories[source(result)] = std::string_view();
    }
    for (std::size_t at = directories.size(); at-- > 0;) {
        for (const TensorId input : body.op(idAt<OpId>(at)).inputs) {
            if (const OpId from = source(input); from != OpId::None && !isPlaced[from])
                directories[from] = sharedDirectory(directories[from], directories[idAt<OpId>(at)]);
        }
    }
    return directories;
}

} // namespace

// Constants lend their names too, and layers share a bias of zeros, so another layer's core may be among the names.
// The op's own is the one that is most like the first name.
std::string_view pathOf(const Op& op)
{
    std::string_view first;
    std::string_view core;
    bool isTied = false;
    for (std::string_view rest = op.name.substr(0, longestFusedName); !rest.empty();) {
        const std::string_view name = takeUntil(rest, ';');
        first = first.empty() || (directoryOf(first).empty() && !directoryOf(name).empty()) ? name : first;
        if (directoryOf(name).empty() || !namesCoreOf(op.kind, lastPart(name)))
            continue;
        const std::size_t likeness = sharedStartOf(name, first).size();
        if (core.empty() || likeness > sharedStartOf(core, first).size()) {
            core = name;
            isTied = false;
        } else if (likeness == sharedStartOf(core, first).size() && directoryOf(name) != directoryOf(core)) {
            isTied = true;
        }
    }
    return core.empty() || isTied ? first : core;
}

void placeOps(BodyBuilder& body, std::string_view outerPath)
{
    const IdVector<OpId, Directory> directories = directoriesOf(body);
    FlatMap<std::string_view, int> opCounts;
    for (const OpId id : body.ops()) {
        if (!body.op(id).isSynthetic() && !isMadeUp(body.op(id).name))
            ++opCounts[directoryOf(pathOf(body.op(id)))];
    }
    const std::string outer = std::string(outerPath) + '/';
    for (const OpId id : body.ops()) {
        Op& op = body.op(id);
        std::string_view rest = directories[id].value_or("");
        rest.remove_prefix(sharedDirectory(rest, outer)->size());
        for (std::size_t depth = 0; !rest.empty() && depth < limits::scopeDepth; ++depth) {
            if (const std::string_view part = takeUntil(rest, '/'); !part.empty())
                op.scope = body.scopes().childScope(op.scope, part);
        }
        op.label = labelOf(op, opCounts[directories[id].value_or("")] == 1);
    }
    labelConstants(body);
}

} // namespace twinscope::tflite
