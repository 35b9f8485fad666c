// Puts an outline's nodes in the order in which a walk down its tree meets them.
#pragma once

#include "engine/diagram/Outline.h"

namespace twinscope {

// Renumbers the nodes, drops those with no parent, and sets `end` and `childCount`. Returns each node's new id.
// Siblings go by their places, or by their ids if there are none. Sections come last.
// `scratch` is left with the old nodes, whose memory a second sort can use.
IdVector<NodeId, NodeId> sortInPreOrder(OutlineNodes& nodes, const IdVector<NodeId, std::int64_t>& places,
                                        OutlineNodes& scratch);

} // namespace twinscope
