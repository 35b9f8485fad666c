// Reaches the verdict on a pair: from the comparison of ops where that settles it, and else from their steps.
#pragma once

#include "engine/conversion/Conversion.h"
#include "engine/diff/Comparison.h"
#include "engine/diff/WeightComparison.h"
#include <functional>

namespace twinscope {

struct JudgedPair {
    const Comparison& ops;
    const WeightComparison& values;
    BySide<const ModelFile*> files;
    std::function<const WeightList&(Side)> weights; // Only the steps ask for them, so they may be listed then.
};

Conversion judgeGraphs(const JudgedPair& pair, const std::stop_token& stop = {});
Conversion judgeCheckpoints(const WeightComparison& values, const BySide<QString>& titles);

// Between the two graphs. Without the weights' values no rewrite can be checked, so the steps are then worth far less.
inline constexpr std::size_t mostOpsInSteps = 200'000;
inline constexpr std::size_t mostOpsInStepsWithoutValues = 10'000;

// The ways to the verdict on graphs. The first gives none where the steps can tell more, and are within their limit.
std::optional<Conversion> judgeByOps(const JudgedPair& pair);
// Where the ops are the same, a changed weight is a difference even if the steps cannot be followed.
std::optional<Conversion> judgeByChangedWeights(const JudgedPair& pair);
Conversion judgeBySteps(const JudgedPair& pair, const std::stop_token& stop);

// "Different: ..."
Conversion verdictOf(Verdict verdict, const Phrase& reason, std::vector<Phrase> details = {});

} // namespace twinscope
