// Narrows a picture to the ops that matter for a question. Each result holds leaves and the groups around them.
#pragma once

#include "engine/diagram/Folding.h"

namespace twinscope {

enum class OpFilter : std::uint8_t { None, Differences, UnknownDimensions, Problems };

// The leaves that pass, and for differences their direct neighbours too, which say where a difference is.
NodeSet filterNodes(const Outline& outline, OpFilter filter);

// All that feeds a node or that it feeds. A trace from the model stays out of what is set aside.
NodeSet traceFrom(const Outline& outline, NodeId start, Direction direction);

// Everything on a path between two nodes, in either direction. No node is set where there is none.
NodeSet traceBetween(const Outline& outline, NodeId one, NodeId other);

// The next leaf, or with a step of -1 the previous one, that differs in a pair. It goes round, and a one-sided scope is
// one stop. None if nothing differs.
NodeId nextDifference(const Outline& outline, NodeId from, int step);

// Opens the kept groups, outermost first, for as long as the picture stays a readable size.
void openKept(const Outline& outline, const NodeSet& kept, NodeSet& open);

} // namespace twinscope
