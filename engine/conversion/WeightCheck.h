// Compares the constants of two steps value by value, and finds the one factor that sets them apart, if there is one.
#pragma once

#include "engine/conversion/steps/Operations.h"
#include "engine/graph/Side.h"

namespace twinscope::steps {

struct Tally {
    std::int64_t count = 0;
    std::int64_t differing = 0; // By more than rounding explains.
    double largestGap = 0;
    BySide<double> largest; // Magnitude.
    BySide<Inexact> first;
    BySide<Inexact> firstDiffering;

    void add(Inexact left, Inexact right);
    double relativeGap() const { return largest.left > 0 ? largestGap / largest.left : 0; }
    // The factor by which the right values may all be the left ones.
    std::optional<Inexact> likelyGain() const;
    // Whether they may be the same values in another order.
    bool looksShuffled() const;

private:
    BySide<double> m_sums;
    BySide<double> m_squares;
    double m_products = 0;
    double m_errors = 0;
    double m_squaredErrors = 0;
    double m_weightedErrors = 0;
};

// The left values go through `line` first. Empty if either side's are not at hand.
std::optional<Tally> tallyConstants(const Value& left, const Value& right, const Line& line = {});

// What a step with weights or a scale makes of its data: weights × (data × inScale + inOffset) × scale + offset.
struct Weighing {
    std::optional<Value> weights; // Outputs × inputs of one group.
    Value scale;                  // Both have an element for each of the result.
    Value offset;
    std::vector<Line> intake; // For each input channel. Empty stands for no change.
    std::int64_t channelsPerGroup = 1;
    std::int64_t groups = 1;
    bool isPadded = false;
};

// How the right weights follow from the left ones, where each is only multiplied by factors of its channels.
struct Rescaling {
    bool byOutput = false;
    bool byInput = false;
};

struct WeighingCheck {
    std::optional<Tally> weights; // Either is empty if values are absent.
    std::optional<Tally> offsets;
    Line line; // What turns the left result into the right one, where the tallies find nothing else.
    std::optional<Tally> unscaled; // Of the weights or offsets before `line` was fitted.

    Rescaling rescaling;

    bool holds() const { return (!weights || weights->differing == 0) && (!offsets || offsets->differing == 0); }
};

WeighingCheck checkWeighings(const BySide<Weighing>& sides);

} // namespace twinscope::steps
