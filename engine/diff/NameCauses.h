// Finds why each pair of twins has two names.
#pragma once

#include "engine/diff/AlignedPair.h"

namespace twinscope {

// All of it is kept under the left op of each pair.
struct NameCauses {
    IdVector<OpId, NameCause> causes;
    BySide<bool> hasGlobalCounter;

    // The pair where an inherited name started, or else the pair itself.
    OpId rootOf(OpId left) const;
};

NameCauses findNameCauses(const AlignedPair& pair, const std::stop_token& stop);

} // namespace twinscope
