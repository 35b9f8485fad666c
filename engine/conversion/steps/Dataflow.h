// What a model computes at fixed sizes, as a few kinds of steps that no framework owns. A fused op is several steps,
// and an op that only moves, scales or shifts its input is none.
#pragma once

#include "engine/base/FlatMap.h"
#include "engine/conversion/steps/Curve.h"
#include "engine/conversion/steps/View.h"
#include "engine/graph/Graph.h"
#include "engine/weights/DataFile.h"
#include "engine/weights/StoredTensor.h"

#include <QString>

namespace twinscope::steps {

class Dataflow;
struct Margin;
enum class StepId : std::uint32_t { None = noId };

// The numbers behind a constant: in memory, in a file, or in neither if they are absent.
struct Numbers {
    std::vector<Inexact> values;
    std::optional<StoredTensor> stored;
    std::optional<StoredTensor> quantum; // For each stored value, the gap between two quantized ones.
    DataType type = DataType::Unknown;   // The narrowest that went into them.
    bool isLearned = false;
    std::optional<StoredTensor> integers; // As the file has them, where `stored` is their real values.
    std::string name;                     // Of the stored tensor that they come from.

    bool isAbsent() const { return values.empty() && !stored; }
};

// A tensor: line(curve(elements of a step's result or of a constant)).
struct Value {
    Dataflow* flow = nullptr;
    StepId step = StepId::None;
    std::shared_ptr<const Numbers> numbers; // Null unless it is a constant.
    View view;
    CurvePtr curve;
    Line line;
    OpId changedBy = OpId::None;          // The last op to alter the curve or the line.
    std::shared_ptr<const Margin> margin; // Where it is another tensor with padding, which a window may take over.

    bool isConstant() const { return numbers != nullptr; }
    const Sizes& sizes() const { return view.sizes; }
    std::int64_t rank() const { return view.rank(); }
    std::int64_t size(std::int64_t axis) const { return view.sizes[axisOf(axis)]; }
    // A negative one counts from the end. Throws if there is no such axis.
    std::int64_t axisOf(std::int64_t axis) const
    {
        require(axis >= -rank() && axis < rank());
        return axis < 0 ? axis + rank() : axis;
    }
};

using Values = std::vector<Value>;

struct Margin {
    Value inner;
    Sizes widths; // Before and after each axis in turn.
    double filler = 0;
};

enum class StepKind : std::uint8_t {
    Input,
    Output,
    // These four take data, weights, and a scale and an offset for the result. So a bias or a batch norm is part of
    // one.
    Linear,
    Conv,
    ConvTranspose,
    Lookup,
    Affine, // Takes data, a scale and an offset.
    Curve,
    Sum,
    Product,
    Pairwise, // Any other function of two tensors.
    Contraction,
    Total,
    Greatest,
    Softmax,
    Scan, // Depends on the order along one axis, as a running sum does.
    MaxPool,
    AveragePool,
    Resize,
    Recurrence,
    Concat,
    Gather,
    Copy,   // A movement that no view can express.
    Opaque, // A result of an op that has no formula.
};

constexpr bool hasWeights(StepKind kind)
{
    return kind >= StepKind::Linear && kind <= StepKind::Lookup;
}

// The name of a setting that follows from the sizes of the inputs, which may be those of a trial.
inline constexpr std::string_view resultSizeSetting = "result size";

struct StepSetting {
    std::string_view name;
    QString value;
    QString stated; // Where the file's figures go beyond what has an effect.

    const QString& shown() const { return stated.isEmpty() ? value : stated; }
    bool operator==(const StepSetting& other) const { return name == other.name && value == other.value; }
};

// The first axis of each operand runs over places that are computed apart, and the second over elements that are
// combined in no particular order. Any further axes are the operand's own. Nest.h puts the first two in a normal order.
struct Step {
    StepKind kind = StepKind::Opaque;
    Values operands; // None has a curve.
    std::vector<StepSetting> settings;
    CurvePtr curve;
    std::int64_t width = 1; // How many elements of the result each place gives.
    std::int64_t count = 1; // Of the result.
    bool isCommutative = false;
    bool isPadded = false;

    // The rest does not affect the result.
    OpId op = OpId::None;
    OpId lastOp = OpId::None;    // The last whose scale or offset it has taken in.
    StepId plain = StepId::None; // The same step before it took in any.
    View asWritten;              // Of the result, in the order of the op that gave it its scale or offset.
    bool padsToSame = false;
    bool hasBiasOfZeros = false;
    bool isBoolean = false;
    std::optional<std::pair<Inexact, Inexact>> limits; // To which quantization clips the result.

    const Value& scale() const { return operands[operands.size() - 2]; }
    const Value& offset() const { return operands.back(); }
};

class Dataflow {
public:
    explicit Dataflow(const std::stop_token& stop)
        : files(stop)
    {
    }

    // An equal step that is already there is used again.
    StepId add(Step step);
    Value resultOf(StepId id, View view) { return {.flow = this, .step = id, .view = std::move(view)}; }
    // Sampling a curve costs more than all else about a step, and a model has few that differ.
    CurveTraits knownTraitsOf(const CurvePtr& curve);
    // False once constants that are worked out in memory would take too much of it.
    bool mayHold(std::int64_t count);

    IdVector<StepId, Step> steps; // Producers first.
    OpenFiles files;
    OpId currentOp = OpId::None;   // The one that is being put into steps.
    bool keepsEveryResize = false; // Even one by the nearest pixel is then a step, and no mere view.

private:
    FlatMap<std::uint64_t, StepId> m_byContent;
    FlatMap<std::uint64_t, CurveTraits> m_curves;
    std::int64_t m_heldCount = 0;
};

} // namespace twinscope::steps
