#include "engine/diagram/Contents.h"

#include "engine/analysis/PassThrough.h"
#include "engine/diagram/LayerNames.h"
#include "engine/layers/LayerText.h"

namespace twinscope {
namespace {

constexpr qsizetype longestContents = 40;
constexpr int mostKinds = 3;

struct KindCount {
    LayerId first = LayerId::None;
    std::size_t count = 0;
    int rank = 0; // The lower, the more the kind says.
};

int rankOf(const Layers& layers, LayerId id)
{
    if (layers[id].kind == LayerKind::Attention)
        return 0;
    switch (categoryOf(layers, id)) {
    case OpCategory::Layer:
        return 1;
    case OpCategory::Normalization:
    case OpCategory::Pooling:
    case OpCategory::Loss:
        return 2;
    case OpCategory::Activation:
        return 3;
    case OpCategory::Layout:
    case OpCategory::Control:
    case OpCategory::Other:
        return 5;
    default:
        return 4;
    }
}

// The outermost layers in a group, by kind, in the order of the data.
std::vector<KindCount> kindsIn(const Outline& outline, NodeId group, Side side)
{
    const Layers& layers = outline.layers(side);
    FlatMap<std::uint64_t, KindCount> byKind;
    const auto count = [&](LayerId layer) {
        if (layer == LayerId::None)
            return;
        const bool isPlain = layers[layer].kind == LayerKind::Op;
        const std::uint64_t key = isPlain ? (outline.document().op({side, layers[layer].main}).type->index + 1) << 8U
                                          : indexOf(layers[layer].kind);
        ++byKind.tryEmplace(key, {layer, 0, rankOf(layers, layer)}).first->count;
    };
    for (NodeId id = group; id < outline.node(group).end;) {
        const Band* band = outline.bandOf(id);
        const LayerId layer = band ? LayerId::None : layerShown(outline, id, side);
        count(layer);
        for (const BandStep& step : band ? band->sides[side].steps : std::span<const BandStep>())
            count(step.layer);
        id = band || layer != LayerId::None ? outline.node(id).end : idAt<NodeId>(indexOf(id) + 1);
    }
    std::vector<KindCount> kinds;
    for (const auto& [key, kind] : byKind)
        kinds.push_back(kind);
    std::ranges::stable_sort(kinds, {}, &KindCount::rank);
    return kinds;
}

bool makesAMask(const Outline& outline, NodeId block, Side side)
{
    constexpr std::size_t firstMask = 3; // After the query, the key and the value.
    const Layers& layers = outline.layers(side);
    const auto comesFromBlock = [&](TensorId input) {
        // A layer may slice or cast the mask before it uses it.
        for (OpId op = sourceOf(layers.graph(), input); op != OpId::None;) {
            if (outline.contains(block, outline.nodeOf({side, op})))
                return true;
            const Op& step = layers.graph().op(op);
            const OpId before = step.category() == OpCategory::Layout && !step.inputs.empty()
                                    ? sourceOf(layers.graph(), step.inputs.front())
                                    : OpId::None;
            op = before < op ? before : OpId::None;
        }
        return false;
    };
    return std::ranges::any_of(layers.ids(), [&](LayerId id) {
        const Layer& layer = layers[id];
        return layer.kind == LayerKind::Attention && layer.inputs.size() > firstMask &&
               std::ranges::any_of(layer.inputs.subspan(firstMask), comesFromBlock);
    });
}

// "15.5k", "25.6M"
QString roundedCount(std::int64_t count)
{
    constexpr std::array suffixes = {"", "k", "M", "B", "T"};
    auto scaled = static_cast<double>(count);
    std::size_t step = 0;
    for (; scaled >= 999.5 && step + 1 < suffixes.size(); ++step)
        scaled /= 1000;
    return QString::number(scaled, 'f', step == 0 || scaled >= 99.95 ? 0 : 1) + suffixes.at(step);
}

NodeId firstChildOf(NodeId group)
{
    return idAt<NodeId>(indexOf(group) + 1);
}

TensorId resultOf(const Outline& outline, NodeId id, Side side)
{
    for (std::size_t at = indexOf(outline.node(id).end); at-- > indexOf(id);) {
        const OutlineNode& node = outline.node(idAt<NodeId>(at));
        if (node.ops[side] != OpId::None && !node.isPlumbing &&
            !outline.document().op({side, node.ops[side]}).outputs.empty())
            return outline.document().op({side, node.ops[side]}).outputs[0];
    }
    return TensorId::None;
}

} // namespace

QString sizeText(const OutlineNode& group, Side side)
{
    const bool hasOnlyValues = group.fileOpCounts[side] == 0 && group.isOn(side);
    return hasOnlyValues ? counted(group.opCounts[side], "value") : counted(group.fileOpCounts[side], "op");
}

QString contentsText(const Outline& outline, NodeId group, Side side)
{
    const Layers& layers = outline.layers(side);
    std::vector<KindCount> kinds =
        kindsIn(outline, outline.node(group).kind == NodeKind::Stack ? firstChildOf(group) : group, side);
    if (kinds.empty() || (outline.node(group).gathering == Gathering::SideInput && kinds.front().rank >= 4))
        return sizeText(outline.node(group), side);
    // Projections go without saying beside attention, and arithmetic and reshapes beside any real layer.
    const int best = kinds.front().rank;
    std::erase_if(kinds, [&](const KindCount& kind) {
        return (best == 0 && layers[kind.first].kind == LayerKind::Linear) || (best <= 2 && kind.rank >= 4);
    });
    const bool hasOneMainLayer = best == 1 && kinds.front().count == 1 && (kinds.size() == 1 || kinds[1].rank > 1) &&
                                 outline.node(group).gathering != Gathering::Resized;
    QStringList parts;
    for (const KindCount& kind : kinds) {
        const QString whole = parts.isEmpty() && hasOneMainLayer ? describe(layers, kind.first).text() : QString();
        const QString part = !whole.isEmpty() ? whole
                                              : (kind.count > 1 ? groupedNumber(kind.count) + ' ' : QString()) +
                                                    kindName(layers, kind.first);
        if (!parts.isEmpty() && (parts.size() == mostKinds || parts.join(" · ").size() + part.size() > longestContents))
            break;
        parts << part;
    }
    return parts.join(" · ");
}

QString blockKindText(const Outline& outline, NodeId block, Side side)
{
    const std::vector<KindCount> kinds = kindsIn(outline, block, side);
    const Gathering gathering = outline.node(block).gathering;
    if (gathering == Gathering::UnusedValues)
        return "Unused values";
    if (gathering == Gathering::OtherBranches)
        return "Other branches";
    if (gathering == Gathering::SideInput)
        return makesAMask(outline, block, side) ? "Mask" : "Side input";

    if (!kinds.empty() && kinds.front().rank == 0)
        return "Attention block";
    if (gathering == Gathering::Residual || gathering == Gathering::Branches)
        return gathering == Gathering::Residual ? "Residual block" : "Branches";
    const std::vector<NodeId> members = outline.childrenOf(block);
    if (std::ranges::all_of(members, [&](NodeId id) { return outline.node(id).gathering == Gathering::Residual; }))
        return "Residual blocks";
    return kinds.empty() ? "Block" : kindName(outline.layers(side), kinds.front().first) + " block";
}

QString parametersText(const Outline& outline, NodeId node, Side side)
{
    const std::int64_t own = outline.node(node).parameters[side];
    if (own == 0)
        return {};
    const double share =
        100 * static_cast<double>(own) / static_cast<double>(outline.node(NodeId::Root).parameters[side]);
    const QString percent = share < 0.5                    ? "under 1%"
                            : share >= 99.5 && share < 100 ? "over 99%"
                                                           : QString::number(qRound(share)) + '%';
    return roundedCount(own) + (own == 1 ? " parameter · " : " parameters · ") + percent;
}

Phrase resizingText(const Outline& outline, NodeId stack, Side side)
{
    if (outline.node(stack).gathering != Gathering::Resized)
        return {};
    const Shapes& shapes = outline.document().shapes(side);
    const BySide<TensorId> ends = {resultOf(outline, firstChildOf(stack), side), resultOf(outline, stack, side)};
    if (ends.left == TensorId::None || ends.right == TensorId::None)
        return "sizes differ";
    const Shape& first = shapes.shape(ends.left);
    const Shape& last = shapes.shape(ends.right);
    BySide<QStringList> sizes;
    for (std::int64_t axis = 0; axis < first.rank() && first.rank() == last.rank(); ++axis) {
        if (first[axis].isInteger() && last[axis].isInteger() && first[axis] != last[axis]) {
            sizes.left << shapes.text(first[axis]);
            sizes.right << shapes.text(last[axis]);
        }
    }
    if (!sizes.left.isEmpty())
        return say("sizes from %1 to %2", sizes.left.join(u'×'), sizes.right.join(u'×'));
    const BySide<std::int64_t> parameters = {outline.node(firstChildOf(stack)).parameters[side],
                                             outline.node(outline.childrenOf(stack).back()).parameters[side]};
    if (parameters.left != parameters.right)
        return say("from %1 to %2 parameters each", roundedCount(parameters.left), roundedCount(parameters.right));
    return first.isIdenticalTo(last) ? "inner sizes differ" : "free sizes differ";
}

Phrase explainGroup(const Outline& outline, NodeId group, Side side)
{
    constexpr std::array gatherings = {"A path, and a skip around it",
                                       "Paths that part from one place",
                                       "The lesser paths of a row that would be too wide",
                                       "Layers that follow each other",
                                       "Layers that work at one size, or whose names start alike",
                                       "Layers beside the main path, whose result is used all along it",
                                       "Stored values that nothing reads",
                                       "Repeats with the same ops, settings and sizes",
                                       "Repeats with the same ops and settings, but other sizes",
                                       "Inputs of the model",
                                       "Outputs of the model"};
    const OutlineNode& node = outline.node(group);
    if (node.isGathered())
        return say("%1. This group is Twinscope's, and not in the file.", gatherings.at(indexOf(node.gathering)));
    if (const Band* band = outline.bandOf(group))
        return band->group->title;
    if (const LayerId layer = layerShown(outline, group, side); layer != LayerId::None) {
        const Phrase description = describe(outline.layers(side), layer);
        return description.isEmpty() ? kindName(outline.layers(side), layer) : description;
    }
    return node.kind == NodeKind::Section ? "Set aside. In the window, View ▸ Set Aside brings it back."
           : node.kind == NodeKind::Layer ? "Layer"
                                          : "Scope";
}

OpCategory categoryShown(const Outline& outline, NodeId node, Side side)
{
    if (const LayerId layer = layerShown(outline, node, side); layer != LayerId::None)
        return categoryOf(outline.layers(side), layer);
    const OpId op = outline.node(node).ops[side];
    return op == OpId::None ? OpCategory::Other : outline.document().op({side, op}).category();
}

} // namespace twinscope
