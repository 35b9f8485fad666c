// All that is known about a pair before any of it is put into words.
#pragma once

#include "engine/base/Parallel.h"
#include "engine/diff/Changes.h"
#include "engine/diff/NameCauses.h"
#include "engine/diff/OneSidedOps.h"

namespace twinscope {

struct Differences {
    Differences(BySide<ComparedGraph> graphs, const std::stop_token& stop)
        : pair(std::move(graphs), stop)
    {
        inParallel([&] { changes = findChanges(pair, stop); }, [&] { names = findNameCauses(pair, stop); },
                   [&] { oneSided = areUnrelated() ? OneSidedOps() : findOneSidedOps(pair, stop); });
    }

    bool areUnrelated() const
    {
        return pair.alignment().pairCount() == 0 && !pair.graph(Side::Left).ops().empty() &&
               !pair.graph(Side::Right).ops().empty();
    }

    AlignedPair pair;
    Changes changes;
    OneSidedOps oneSided; // Empty for unrelated graphs, where that is all ops.
    NameCauses names;
};

} // namespace twinscope
