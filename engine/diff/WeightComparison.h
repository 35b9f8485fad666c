// Which weights of two models differ, and by how much. It reads every value, so it is kept apart from Comparison.
#pragma once

#include "engine/findings/Finding.h"
#include "engine/weights/Difference.h"
#include "engine/weights/WeightList.h"

namespace twinscope {

class Comparison;
struct RestoreReport;

// One side is null where the other has no twin, or a twin without values.
struct WeightPair {
    BySide<const Weight*> weights;
    std::optional<Difference> difference; // Empty if they were not compared.
    std::optional<Error> error;           // Where that is because a tensor cannot be read.

    bool isChanged() const { return difference && difference->differing > 0; }
    bool isEqual() const { return difference && difference->differing == 0; }
    bool hasBoth() const { return weights.left && weights.right; }
};

// It points into the two lists of weights.
struct WeightComparison {
    std::vector<WeightPair> pairs; // The changed ones first: those that became NaN or infinite, then by relative size.
    BySide<FlatMap<OpId, std::size_t>> byOp;
    std::size_t absentCount = 0; // Matched variables for which a side has no values.
    Findings findings;           // The differences.
    Findings notes;              // What was not compared, and why.

    BySide<std::shared_ptr<const WeightList>> ownLists; // Where it has made the lists itself.

    // For a constant or a variable. Null if it has no values, or they are settings that the graphs' comparison covers.
    const WeightPair* of(OpRef op) const;
    std::size_t comparedCount() const;
    std::size_t changedCount() const;
};

struct ComparedWeights {
    BySide<const WeightList*> lists;
    BySide<QString> titles;
};

// Pairs the weights of matched ops.
WeightComparison compareWeights(const ComparedWeights& sides, const Comparison& graphs,
                                const std::stop_token& stop = {});
// The same for two graphs without checkpoints. It lists only what it compares, which is few of their constants, and
// does so while `compareOps` runs.
WeightComparison compareConstants(BySide<const ModelFile*> files, const BySide<QString>& titles,
                                  const std::function<const Comparison&()>& compareOps,
                                  const std::stop_token& stop = {});
// Pairs the keys of two checkpoints, of which the left was the wanted one.
WeightComparison compareWeights(const ComparedWeights& sides, const RestoreReport& keys,
                                const std::stop_token& stop = {});

} // namespace twinscope
