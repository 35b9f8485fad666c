#include "engine/diagram/Selection.h"

#include "engine/diagram/Titles.h"

namespace twinscope {
namespace {

NodeId counterpart(const Outline& from, const Selection& selection, const Outline& to)
{
    if (selection.isEmpty() || &from == &to)
        return selection.node;
    const bool sharesGraph = indexOf(selection.side) < to.document().sides().size() &&
                             &from.document().graph(selection.side) == &to.document().graph(selection.side);
    if (selection.op != OpId::None && sharesGraph)
        return to.nodeOf(selection.opRef());
    const OutlineNode& node = from.node(selection.node);
    const std::string name = fullName(from, selection.node, selection.side);
    for (const NodeId id : to.nodes()) {
        // A ghost goes by the other side's name, which on this side may be another op's.
        const OutlineNode& candidate = to.node(id);
        if (candidate.kind == node.kind && candidate.section == node.section &&
            candidate.isOn(selection.side) == node.isOn(selection.side) && fullName(to, id, selection.side) == name)
            return id;
    }
    return NodeId::None;
}

} // namespace

Selection selectionOf(const Outline& outline, OpRef op)
{
    return op.isValid() ? Selection{op.side, outline.nodeOf(op), op.op} : Selection();
}

Selection selectionOf(const Outline& outline, Side side, NodeId node)
{
    if (node == NodeId::None || outline.node(node).isGroup())
        return {side, node};
    return selectionOf(outline, outline.opAt(node, side));
}

Selection carrySelection(const Outline& from, const Selection& selection, const Outline& to)
{
    return selectionOf(to, selection.side, counterpart(from, selection, to));
}

NodeId twinNodeOf(const Outline& own, const Selection& selection, const Outline& other)
{
    if (selection.isEmpty() || &own == &other)
        return selection.node;
    if (selection.op != OpId::None)
        return other.nodeOf(selection.opRef());

    // A group stands for the innermost group around the twins of its ops.
    NodeId around = NodeId::None;
    for (const NodeId id : own.descendantsOf(selection.node)) {
        const NodeId twin = own.node(id).isGroup() ? NodeId::None : other.nodeOf(own.opAt(id, selection.side));
        around = around == NodeId::None ? twin : around;
        while (twin != NodeId::None && !other.contains(around, twin))
            around = other.node(around).parent;
    }
    return around == NodeId::Root ? NodeId::None : around;
}

void chooseSelected(AsideChoices& choices, const Outline& outline, const Selection& selection, bool setAside)
{
    for (const Side side : outline.document().sides()) {
        for (const OpId op : outline.document().graph(side).ops()) {
            if (outline.contains(selection.node, outline.nodeOf({side, op})))
                choices.ops[side][op] = setAside;
        }
    }
}

void chooseSelectedType(AsideChoices& choices, const Outline& outline, const Selection& selection, bool setAside)
{
    const Document& document = outline.document();
    const std::string_view type = document.op(selection.opRef()).type->name;
    choices.types[std::string(type)] = setAside;
    for (const Side side : document.sides())
        std::erase_if(choices.ops[side], [&](const auto& choice) {
            return document.op({side, choice.first}).type->name == type;
        });
}

} // namespace twinscope
