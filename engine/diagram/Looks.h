// Hashes by which one repeat of a layer is recognised as another.
#pragma once

#include "engine/document/Document.h"

namespace twinscope {

// Hashes of all that a node computes.
struct Look {
    std::uint64_t ops = 0; // Types and settings.
    std::uint64_t sizes = 0;
};

struct OpLooks {
    BySide<IdVector<OpId, Look>> ops;
    BySide<IdVector<ScopeId, std::uint32_t>> scopeNames; // Without their numbers.
};

OpLooks findOpLooks(const Document& document, std::span<const Side> sides);

} // namespace twinscope
