// Whether a step of the right model computes what one of the left does, given the twins of the steps before it.
#pragma once

#include "engine/conversion/WeightCheck.h"
#include "engine/conversion/steps/Lowering.h"

namespace twinscope::steps {

using Models = BySide<const LoweredModel*>;

struct Discrepancy {
    enum class Kind : std::uint8_t {
        Setting,
        Curve,
        Weights,
        Bias,
        Constant,
        Factor, // A value is scaled or shifted on one side, and nothing makes up for it.
        Layout,
        Wiring, // Leftovers.h tells these two from it.
        OneSided,
        Replaced,
        Opaque,
        Absent,
        Training,
        Input,
        Output,
    };

    Kind kind = Kind::Setting;
    BySide<StepId> steps{StepId::None, StepId::None};
    BySide<OpId> ops{OpId::None, OpId::None};
    std::string_view subject;
    BySide<QString> values;
    std::optional<Tally> tally;
    Line line;
    Rescaling rescaling;
    BySide<std::vector<StepId>> others; // The operands that are no twins, and later all the steps behind them.
    std::vector<OpRef> suspects;        // Further ops that may be the cause.
    bool isReal = true;                 // False where it may be a rewrite that no rule covers.
};

struct Twin {
    StepId left = StepId::None;
    View map;  // For each element of the right result, its position in the left one.
    Line line; // The right result as a function of the left. A later step may undo it, as for attention's scale.
    std::shared_ptr<const Discrepancy> cause; // Of the line, should nothing undo it.
    bool isLoose = false;                     // After a difference in sizes or layout, the map is not known.
    bool isOtherCurve = false;                // A factor after it is then part of that difference.
};

struct StepMatch {
    Twin twin;
    std::vector<Discrepancy> discrepancies;
    std::optional<Tally> weights;
    BySide<std::vector<StepId>> absorbed; // Steps before it that went into its weights, or into a quantized range.
    std::size_t linkedCount = 0;          // Of the operands that are twins.
    bool areAllLinked = true;

    bool isExact() const;
    bool hasEqualWeights() const { return weights && weights->differing == 0 && weights->largest.left > 0; }
};

struct StepContext {
    Models models;
    const IdVector<StepId, Twin>& twins;
    std::function<bool(BySide<OpId>)> areSameOps; // For opaque ones.
    // Sampling two curves is slow, and a model repeats its activations. By a hash of the curves and the line before
    // them.
    mutable FlatMap<std::uint64_t, std::optional<Line>> linesBetweenCurves;
};

// With `trustsWeights`, the weights themselves are taken to be equal, and only their scales and offsets are compared.
StepMatch compareSteps(const StepContext& context, BySide<StepId> steps, bool trustsWeights = false);

// Outputs × inputs of one group.
Value weightMatrixOf(const Step& step);
QString sizesText(const Sizes& sizes);

} // namespace twinscope::steps
