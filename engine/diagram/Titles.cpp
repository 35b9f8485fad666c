#include "engine/diagram/Titles.h"

#include "engine/diagram/Contents.h"
#include "engine/diagram/LayerNames.h"
#include "engine/graph/OpIds.h"
#include "engine/layers/LayerText.h"
#include "engine/names/Naming.h"

namespace twinscope {
namespace {

Side namingSide(const OutlineNode& node, Side wanted)
{
    const bool isNamed =
        !node.isGroup() ? node.ops[wanted] != OpId::None : node.scopes[wanted] != ScopeId::None && node.isOn(wanted);
    const bool otherIsNamed = !node.isGroup() || node.scopes[opposite(wanted)] != ScopeId::None;
    return isNamed || !otherIsNamed ? wanted : opposite(wanted);
}

NodeId lastChildOf(const Outline& outline, NodeId group)
{
    NodeId last = idAt<NodeId>(indexOf(outline.node(group).end) - 1);
    while (outline.node(last).parent != group)
        last = outline.node(last).parent;
    return last;
}

// "layers.0 to 23". What both names start with is said once.
std::string rangeText(const Outline& outline, const std::string& first, const std::string& last)
{
    if (first == last)
        return first;
    const std::size_t beforeNumber = last.find_last_not_of("0123456789") + 1;
    const bool differInNumberOnly =
        beforeNumber < std::min(first.size(), last.size()) && first.starts_with(last.substr(0, beforeNumber));
    const std::size_t shared = outline.showsLayers() ? sharedStart(first, last).size() : 0;
    const bool sharesParts = shared > 0 && shared < std::min(first.size(), last.size());
    return first + " to " + last.substr(differInNumberOnly ? beforeNumber : sharesParts ? shared + 1 : 0);
}

// Empty unless the first and the last thing that the file names in a gathered group differ only in their numbers.
std::string numberedRange(const Outline& outline, NodeId group, Side side)
{
    const auto nameAtEnd = [&](bool isLast) {
        NodeId end = group;
        while (outline.node(end).isGathered() && outline.blockName(end, side).empty())
            end = isLast ? lastChildOf(outline, end) : idAt<NodeId>(indexOf(end) + 1);
        return outline.node(end).isGathered() ? std::string(outline.blockName(end, side))
                                              : givenName(outline, end, side);
    };
    const std::string first = nameAtEnd(false);
    const std::string last = nameAtEnd(true);
    const bool isRange = !first.empty() && first != last && hashWithoutNumbers(first) == hashWithoutNumbers(last);
    return isRange ? rangeText(outline, first, last) : std::string();
}

// What the names of stacked inputs or outputs start with: "key, value".
std::string terminalsTitle(const Outline& outline, NodeId stack, Side side)
{
    const char* plain = outline.node(stack).gathering == Gathering::Inputs ? "Inputs" : "Outputs";
    std::vector<std::string> stems;
    for (const NodeId member : outline.descendantsOf(stack)) {
        const std::string stem(beforeNumbers(plainTitle(outline, member, side)));
        if (std::ranges::find(stems, stem) == stems.end())
            stems.push_back(stem);
        if (stems.size() > 2 || stem.empty())
            return plain;
    }
    return stems.size() == 1 ? stems.front() : stems.front() + ", " + stems.back();
}

// A block with no name of its own goes by what it is, and a stage also by its place among the stages.
std::string blockTitle(const Outline& outline, NodeId block, Side side)
{
    const OutlineNode& node = outline.node(block);
    side = node.isOn(side) ? side : opposite(side);
    if (const std::string_view name = outline.blockName(block, side);
        !name.empty() && node.gathering != Gathering::OtherBranches)
        return std::string(name);
    if (std::string range = numberedRange(outline, block, side);
        !range.empty() && (node.gathering == Gathering::Run || node.gathering == Gathering::Stage))
        return range;
    const std::vector<NodeId> siblings =
        node.gathering == Gathering::Stage ? outline.childrenOf(node.parent) : std::vector<NodeId>();
    const auto isStage = [&](NodeId id) {
        return outline.node(id).gathering == Gathering::Stage && outline.blockName(id, side).empty();
    };
    if (std::ranges::count_if(siblings, isStage) * 2 <= std::ssize(siblings))
        return blockKindText(outline, block, side).toStdString();
    return "Stage " +
           std::to_string(std::count_if(siblings.begin(), std::ranges::upper_bound(siblings, block), isStage));
}

// Callers know it by its key in a signature, where it has one.
std::string outputTitle(const Graph& graph, TensorId output)
{
    const auto entry = std::ranges::find_if(
        graph.signatures(), [&](const SignatureEntry& each) { return each.isOutput && each.tensor == output; });
    const std::string name = entry == graph.signatures().end() ? graph.tensorName(output) : std::string(entry->key);
    return onlyRepeats(name, "") ? "output " + name : name; // An exporter may give it a bare number.
}

// Empty for an op that goes by its own label, as in a picture of ops.
std::string layerTitle(const Outline& outline, NodeId id, Side side)
{
    const OutlineNode& node = outline.node(id);
    if (node.kind == NodeKind::Layer && layerShown(outline, id, side) == LayerId::None)
        side = node.layerSide;
    const LayerId layer = layerShown(outline, id, side);
    return layer == LayerId::None ? std::string()
                                  : stepTitle(outline, id, side, {outline.layers(side)[layer].main, layer});
}

std::string stackTitle(const Outline& outline, NodeId stack, Side side)
{
    if (std::string range = numberedRange(outline, stack, side); !range.empty())
        return range;
    return rangeText(outline, plainTitle(outline, idAt<NodeId>(indexOf(stack) + 1), side),
                     plainTitle(outline, lastChildOf(outline, stack), side));
}

} // namespace

std::string stepTitle(const Outline& outline, NodeId id, Side side, BandStep step)
{
    const Op& main = outline.document().op({side, step.main});
    if (step.layer == LayerId::None)
        return std::string(main.label.empty() ? main.type->shownName() : main.label);
    const Layers& layers = outline.layers(side);
    if (std::string name = givenName(outline, id, side, step.layer); !name.empty())
        return name;
    return layers[step.layer].ops.size() > 1 || main.label.empty() ? kindName(layers, step.layer).toStdString()
                                                                   : std::string(main.label);
}

std::string plainTitle(const Outline& outline, NodeId id, Side side)
{
    const OutlineNode& node = outline.node(id);
    if (id == NodeId::Root)
        return outline.document().titles[outline.shows(side) ? side : opposite(side)].toStdString();
    if (node.kind == NodeKind::Section)
        return titleOf(node.section).toStdString();
    if (node.kind == NodeKind::Stack)
        return node.isTerminal() ? terminalsTitle(outline, id, side) : stackTitle(outline, id, side);

    if (node.kind == NodeKind::Block)
        return blockTitle(outline, id, side);
    if (const Band* band = outline.bandOf(id))
        return stepTitle(outline, id, side, band->sides[side].steps[band->sides[side].lead]);
    side = namingSide(node, side);
    if (std::string name = layerTitle(outline, id, side); !name.empty() || node.kind == NodeKind::Layer)
        return name;
    const Graph& graph = outline.document().graph(side);
    if (node.kind == NodeKind::Output)
        return outputTitle(graph, node.outputs[side]);
    const ScopeId outer = outline.node(node.parent).scopes[side];
    if (node.kind == NodeKind::Scope) {
        const Scope& scope = graph.scope(node.scopes[side]);
        const std::string_view name =
            scope.name.empty() && scope.call != OpId::None ? graph.op(scope.call).type->name : scope.name;
        return behindDissolvedScopes(outline, side, name, scope.parent, outer);
    }
    const Op& op = graph.op(node.ops[side]);
    if (node.isInput && !op.name.empty())
        return std::string(op.name);
    return behindDissolvedScopes(outline, side, op.label.empty() ? op.type->shownName() : op.label, op.scope, outer);
}

Phrase title(const Outline& outline, NodeId id, Side side)
{
    const std::string own = plainTitle(outline, id, side);
    const OutlineNode& node = outline.node(id);
    if (node.marks.renamed == 0 || id == NodeId::Root)
        return own;
    if (outline.sides().size() == 2)
        return nameAgainst(own, plainTitle(outline, id, opposite(side)));
    const OpRef twin = node.kind == NodeKind::Op ? outline.twin(outline.opAt(id, side)) : OpRef();
    const std::string_view label = twin.isValid() ? outline.document().op(outline.opAt(id, side)).label : "";
    if (label.empty() || !own.ends_with(label))
        return own;
    return own.substr(0, own.size() - label.size()) + nameAgainst(label, outline.document().op(twin).label);
}

std::string fullName(const Outline& outline, NodeId id, Side side)
{
    const OutlineNode& node = outline.node(id);
    if (id == NodeId::Root || node.isGathered() || node.kind == NodeKind::Section || node.kind == NodeKind::Output)
        return plainTitle(outline, id, side);
    if (const Band* band = outline.bandOf(id))
        return qualifiedName(outline.document().graph(side), band->sides[side].steps[band->sides[side].lead].main);
    if (node.kind == NodeKind::Layer) {
        const LayerId layer = layerShown(outline, id, side);
        side = layer == LayerId::None ? node.layerSide : side;
        return qualifiedName(outline.document().graph(side),
                             outline.layers(side)[layer == LayerId::None ? node.layer : layer].main);
    }
    side = namingSide(node, side);
    const Graph& graph = outline.document().graph(side);
    return node.kind == NodeKind::Op ? qualifiedName(graph, node.ops[side]) : graph.scopePath(node.scopes[side]);
}

Phrase renameText(std::string_view left, std::string_view right)
{
    if (left == right)
        return left;
    const std::string_view shared(left.begin(), std::ranges::mismatch(left, right).in1);
    const std::size_t scopes = shared.rfind('/') + 1;
    return say("%1 → %2", nameAgainst(left, right), nameAgainst(right.substr(scopes), left.substr(scopes)));
}

} // namespace twinscope
