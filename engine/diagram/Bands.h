// A band is one place in a pair's picture where each side has its own ops for the same job.
#pragma once

#include "engine/conversion/Conversion.h"
#include "engine/diagram/BoxedOps.h"

namespace twinscope {

enum class BandId : std::uint32_t { None = noId };

// A layer that lies wholly in the band, or a single op.
struct BandStep {
    OpId main = OpId::None;
    LayerId layer = LayerId::None;
};

struct BandSide {
    std::vector<BandStep> steps; // In the order of the data, and never empty.
    std::size_t lead = 0;        // The step that the whole is called after.
    bool isShortChain = false;   // Whether the steps can be drawn one under the other.
};

struct Band {
    const OpGroup* group = nullptr;
    BySide<BandSide> sides;

    bool isRewritten() const
    {
        return sides.left.steps.size() != sides.right.steps.size() || !sides.left.isShortChain ||
               group->rewrite == Rewrite::Folded;
    }
};

// For ops of which at least one has a box. `origins` is as findOrigins gives it.
BandSide bandSideOf(const Layers& layers, std::span<const OpId> ops, const IdVector<OpId, Appearance>& appearances,
                    const IdVector<OpId, OpId>& origins, bool showsLayers);

} // namespace twinscope
