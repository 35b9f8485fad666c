// A place in a picture, and the same place in another picture.
#pragma once

#include "engine/diagram/Outline.h"

namespace twinscope {

// A node of one side's sheet and, unless it is a group, the op in it: the box's own or one of its rows.
struct Selection {
    Side side = Side::Left;
    NodeId node = NodeId::None;
    OpId op = OpId::None;

    bool isEmpty() const { return node == NodeId::None; }
    OpRef opRef() const { return {side, op}; }
    bool operator==(const Selection&) const = default;
};

// Empty for an op that is not valid, and for no node.
Selection selectionOf(const Outline& outline, OpRef op);
Selection selectionOf(const Outline& outline, Side side, NodeId node);

// In another outline of the same graph, or by name in one of a newer version of its file. Empty if it is gone.
Selection carrySelection(const Outline& from, const Selection& selection, const Outline& to);

// The node that stands for it in the outline of the pair's other side, or None.
NodeId twinNodeOf(const Outline& own, const Selection& selection, const Outline& other);

// Sets aside or brings back all that is selected, or every op of the selected op's type.
void chooseSelected(AsideChoices& choices, const Outline& outline, const Selection& selection, bool setAside);
void chooseSelectedType(AsideChoices& choices, const Outline& outline, const Selection& selection, bool setAside);

} // namespace twinscope
