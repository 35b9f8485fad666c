// Parts of a tensor in another order of axes, and whether two such parts hold the same values but for rounding.
#pragma once

#include "engine/weights/DataFile.h"
#include "engine/weights/Statistics.h"
#include "engine/weights/WeightList.h"

namespace twinscope {

// How far a stored value may lie from the one that it was made from.
struct Rounding {
    double relative = 0;
    double absolute = 0;

    double at(double value) const;
    bool allows(double one, double other) const;
    Rounding operator+(Rounding more) const { return {relative + more.relative, absolute + more.absolute}; }
};

// A tensor whose values could be read. No transposing moves its first and last values, so they rule out most pairs.
struct MeasuredTensor {
    const Weight* weight = nullptr;
    std::int64_t count = 0;
    Statistics figures;
    Rounding rounding;
    double first = 0;
    double last = 0;
    DataType type = DataType::Unknown; // To which its values were rounded.

    const StoredTensor& real() const { return weight->dequantized ? *weight->dequantized : weight->tensor; }
    void takeAsRoundedTo(DataType narrow);
    double magnitude() const;
    bool isUniform() const { return figures.finite == count && figures.min == figures.max; }
    bool isNeutral() const { return isUniform() && (first == 0 || first == 1); }
};

// Empty tensors are left out, and so are those that cannot be read, with an error each. Throws ReadError.
std::vector<MeasuredTensor> measureTensors(std::span<const Weight* const> weights, std::vector<Error>& errors,
                                           OpenFiles& files);

struct TensorView {
    struct Axis {
        std::int64_t size = 1;
        std::int64_t stride = 1;
    };

    const MeasuredTensor* tensor = nullptr;
    std::int64_t start = 0;
    std::vector<Axis> axes; // None of size 1, unless it was sliced to that.

    static TensorView whole(const MeasuredTensor& tensor);
    static TensorView flat(const MeasuredTensor& tensor);
    TensorView sliced(std::size_t axis, std::int64_t first, std::int64_t size) const;
    // In every order of its axes, its own first.
    std::vector<TensorView> orders() const;

    std::int64_t count() const;
    // In the whole tensor, of the view's element with this row-major index.
    std::int64_t positionOf(std::int64_t index) const;
};

// What each value of a tensor was multiplied by. With no factors, by 1.
struct Scaling {
    std::vector<double> factors; // They repeat.
    std::int64_t stride = 1;

    double at(std::int64_t position) const;
};

// All of these throw ReadError.
std::vector<double> valuesAt(const MeasuredTensor& tensor, std::span<const std::int64_t> positions, OpenFiles& files);
std::vector<double> allValuesOf(const MeasuredTensor& tensor, OpenFiles& files);
// Up to `most` values, at indices that depend on the view's count alone.
std::vector<double> sampleOf(const TensorView& view, std::int64_t most, OpenFiles& files, const Scaling& scaling = {});

struct ViewMatch {
    bool isTransposed = false;
    double largestDifference = 0;
};
// Looks for an order of the source's axes in which every one of its values, once scaled, is the target's.
std::optional<ViewMatch> matchViews(const TensorView& source, const TensorView& target, Rounding rounding,
                                    OpenFiles& files, const Scaling& scaling = {});

} // namespace twinscope
