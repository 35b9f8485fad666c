// What the picture picks out for a search or for the story of a dimension.
#pragma once

#include "engine/diagram/Folding.h"

namespace twinscope {

struct Spotlight {
    NodeSet nodes; // With the groups around them, so that a closed scope shows what it hides.
    BySide<IdVector<TensorId, bool>> tensors;

    bool lights(NodeId node) const { return indexOf(node) < nodes.size() && nodes[node]; }
    bool lights(Side side, TensorId tensor) const
    {
        return indexOf(tensor) < tensors[side].size() && tensors[side][tensor];
    }
};

} // namespace twinscope
