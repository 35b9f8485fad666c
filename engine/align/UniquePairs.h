// Finds the unmatched ops that share a key with exactly one op of the other graph, and with none of their own.
#pragma once

#include "engine/align/Matching.h"
#include "engine/base/FlatMap.h"

namespace twinscope {

inline constexpr std::uint64_t noKey = 0;

// `keyOf(side, op)` gives noKey for an op that takes no part.
template <typename KeyOf>
std::vector<OpPair> uniquePairs(const Matching& matching, const KeyOf& keyOf)
{
    struct Holders {
        OpPair ops = {OpId::None, OpId::None};
        bool isRepeated = false;
    };
    const Side fewer =
        matching.freeOps(Side::Right).size() < matching.freeOps(Side::Left).size() ? Side::Right : Side::Left;
    FlatMap<std::uint64_t, Holders> holdersByKey;
    for (const Side side : {fewer, opposite(fewer)}) {
        for (const OpId id :
             side == fewer || !holdersByKey.empty() ? matching.freeOps(side) : std::span<const OpId>()) {
            const std::uint64_t key = matching.isFree(side, id) ? keyOf(side, id) : noKey;
            if (key == noKey)
                continue;
            if (Holders* holders = side == fewer ? &holdersByKey[key] : holdersByKey.find(key)) {
                holders->isRepeated |= holders->ops[side] != OpId::None;
                holders->ops[side] = id;
            }
        }
    }
    std::vector<OpPair> pairs;
    for (const auto& [key, holders] : holdersByKey) {
        if (!holders.isRepeated && holders.ops[opposite(fewer)] != OpId::None)
            pairs.push_back(holders.ops);
    }
    std::ranges::sort(pairs, {}, &OpPair::left);
    return pairs;
}

} // namespace twinscope
