// Whether two models compute the same thing, which ops of one stand for which of the other, and what is left over.
#pragma once

#include "engine/findings/Finding.h"

namespace twinscope {

// From the best to the worst.
enum class Verdict : std::uint8_t { Identical, Equivalent, Approximate, Unknown, Different };

std::string_view nameOf(Verdict verdict); // "equivalent"
std::optional<Verdict> verdictNamed(std::string_view name);

// How the two sides of a group relate.
enum class Rewrite : std::uint8_t {
    None,       // One op for one op.
    Fused,      // The right side does in fewer ops what the left does in several.
    Decomposed, // The reverse.
    Folded,     // A BatchNorm or a scale went into the weights of the layer before it.
    Rearranged, // As many ops on each side, but other ones.
    Removed,    // Ops of one side that do nothing at inference, such as dropout.
    Changed,    // The same place in the model, but another result.
};

std::string_view nameOf(Rewrite rewrite); // "fused"

// A setting in the one spelling that serves every framework. A side that lacks it has no text.
struct SettingRow {
    QString name; // "stride"
    BySide<QString> values;
    bool differs = false;
};

// Ops of the two sides that do the same job. An op is in at most one group, and stored values are in none.
struct OpGroup {
    BySide<std::vector<OpId>> ops; // Producers first. One side's is empty if only the other does the job.
    Rewrite rewrite = Rewrite::None;
    QString title; // "Conv + BatchNorm + Relu"
    std::vector<SettingRow> settings;
};

// A stored tensor of the right side, and the one of the left that it was made from.
struct ConvertedWeight {
    BySide<QString> names;
    BySide<OpId> users{OpId::None, OpId::None}; // The ops that apply them.
    double largestDifference = 0;               // After any folding and transposing.
    double relativeError = 0;                   // The same, as a share of the largest magnitude.
};

struct Conversion {
    Verdict verdict = Verdict::Unknown;
    Phrase headline;             // "Equivalent: model.onnx is model.pt2 with its BatchNorms folded"
    std::vector<Phrase> details; // A few whole sentences that go under it.
    // What is left over, in order from the inputs, and then one for each kind of rewrite.
    Findings findings;

    // These three are empty where the comparison of ops settles the verdict, and for unrelated models.
    std::vector<OpGroup> groups;          // In order from the inputs.
    std::vector<BySide<OpId>> pairs;      // Ops whose results are the same value, or would be but for a change.
    std::vector<ConvertedWeight> weights; // The largest relative error first.

    bool areUnrelated = false;
    bool isFirstFindingTold = false; // The headline and the details are then its headline and its steps.
};

} // namespace twinscope
