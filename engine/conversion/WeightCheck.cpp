#include "engine/conversion/WeightCheck.h"

#include <algorithm>

namespace twinscope::steps {
namespace {

// Reads one side's weights a tile at a time, with the scales on both sides of them multiplied in.
class ScaledWeights {
public:
    ScaledWeights(const Weighing& weighing, Value weights)
        : m_weighing(weighing)
        , m_weights(std::move(weights))
        , m_scales(readConstant(slice(reshape(weighing.scale, {-1, m_weights.size(0)}), 0, 0, 1)))
        , m_shifts(m_weights.size(0))
    {
    }

    std::optional<std::vector<Inexact>> read(std::int64_t axis, std::int64_t start, std::int64_t count)
    {
        const Value tile = slice(m_weights, axis, start, count);
        std::optional<std::vector<Inexact>> values = m_scales ? readConstant(tile) : std::nullopt;
        if (!values || !m_scales)
            return std::nullopt;
        const std::vector<Line>& intake = m_weighing.intake;
        const std::int64_t perGroup = m_weighing.channelsPerGroup;
        const std::int64_t groups = std::max<std::int64_t>(std::ssize(intake) / perGroup, 1);
        const std::int64_t columns = tile.size(1);
        for (std::int64_t row = 0; row < tile.size(0); ++row) {
            const std::int64_t output = row + (axis == 0 ? start : 0);
            const Inexact scale = (*m_scales)[output];
            const std::int64_t firstChannel = output / (m_weights.size(0) / groups) * perGroup;
            for (std::int64_t column = 0; column < columns && (!scale.is(1) || !intake.empty()); ++column) {
                Inexact& value = (*values)[row * columns + column];
                value = value * scale;
                if (intake.empty())
                    continue;
                const Line& line = intake[firstChannel + (column + (axis == 1 ? start : 0)) % perGroup];
                m_shifts[output] = m_shifts[output] + value * line.bias;
                value = value * line.gain;
            }
        }
        return values;
    }

    // With what the intake's offsets add, once all weights have been read.
    Value offset() const
    {
        if (std::ranges::all_of(m_shifts, [](Inexact shift) { return shift.is(0); }))
            return m_weighing.offset;
        const Value shifts = derivedConstant(m_shifts, {m_weights.size(0)}, {m_weights});
        return reshape(reshape(m_weighing.offset, {-1, m_weights.size(0)}) + shifts, {-1});
    }

private:
    const Weighing& m_weighing;
    Value m_weights;
    std::optional<std::vector<Inexact>> m_scales;
    std::vector<Inexact> m_shifts;
};

// Of the first rows of two matrices. Factors for rows and columns leave the cross ratios of any four values as they
// are.
Rescaling rescalingOf(std::span<const Inexact> left, std::span<const Inexact> right, std::size_t columns)
{
    const auto magnitude = [](Inexact each) { return std::abs(each.value); };
    const auto pivot = static_cast<std::size_t>(std::ranges::max_element(left, {}, magnitude) - left.begin());
    const std::size_t pivotRow = pivot - pivot % columns;
    if (left[pivot].is(0) || right[pivot].is(0))
        return {};
    std::size_t mostStrays = left.size() / 50; // The errors of values near zero multiply, which their bounds leave out.
    Rescaling rescaling;
    for (std::size_t at = 0; at < left.size(); ++at) {
        const std::size_t inRow = at - at % columns + pivot % columns;
        const std::size_t inColumn = pivotRow + at % columns;
        if (!agree(right[at] * right[pivot] * left[inRow] * left[inColumn],
                   left[at] * left[pivot] * right[inRow] * right[inColumn]) &&
            mostStrays-- == 0)
            return {};
        if ((at == inRow || at == inColumn) && !agree(right[at] * left[pivot], left[at] * right[pivot]))
            (at == inRow ? rescaling.byOutput : rescaling.byInput) = true;
    }
    return rescaling;
}

struct Weighed {
    std::optional<Tally> tally;
    BySide<Value> offsets;
    Rescaling rescaling;
};

Weighed tallyWeights(const BySide<Weighing>& sides, Inexact gain)
{
    constexpr std::int64_t tileCount = 1 << 20;
    Weighed weighed{{}, {sides.left.offset, sides.right.offset}};
    if (!sides.left.weights || !sides.right.weights) {
        const Line intake = sides.right.intake.empty() ? Line() : sides.right.intake.front();
        Dataflow& flow = *sides.right.scale.flow;
        weighed.tally = tallyConstants(sides.left.scale, sides.right.scale * scalar(flow, intake.gain), {gain});
        weighed.rescaling.byOutput = weighed.tally && weighed.tally->differing > 1;
        weighed.offsets.right = sides.right.offset + sides.right.scale * scalar(flow, intake.bias);
        return weighed;
    }
    const Value& matrix = *sides.left.weights;
    ScaledWeights left(sides.left, matrix);
    ScaledWeights right(sides.right, *sides.right.weights);
    // Tiles follow the left file's order where that is plain.
    const std::int64_t axis = matrix.view.walk.size() == 2 && matrix.view.walk[0] == Loop{matrix.size(0), 1} ? 1 : 0;
    const std::int64_t step = std::max<std::int64_t>(tileCount / matrix.size(1 - axis), 1);
    Tally tally;
    for (std::int64_t start = 0; start < matrix.size(axis); start += step) {
        const std::int64_t count = std::min(step, matrix.size(axis) - start);
        const auto ours = left.read(axis, start, count);
        const auto theirs = ours ? right.read(axis, start, count) : std::nullopt;
        if (!ours || !theirs)
            return weighed;
        for (std::size_t at = 0; at < ours->size(); ++at)
            tally.add((*ours)[at] * gain, (*theirs)[at]);
        if (start == 0 && tally.differing > 1) {
            // Each group reads other channels, so the first must stand for all, unless it reads only one.
            const std::int64_t columns = axis == 0 ? matrix.size(1) : count;
            const std::int64_t rows = matrix.size(0) / (sides.left.channelsPerGroup > 1 ? sides.left.groups : 1);
            const auto size = static_cast<std::size_t>(std::min(rows * columns, std::ssize(*ours)));
            weighed.rescaling = rescalingOf(std::span(*ours).first(size), std::span(*theirs).first(size), columns);
        }
    }
    return {tally, {left.offset(), right.offset()}, weighed.rescaling};
}

bool shiftsPaddedData(const Weighing& side)
{
    return side.isPadded && !std::ranges::all_of(side.intake, [](const Line& line) { return agree(line.bias, {}); });
}

} // namespace

void Tally::add(Inexact left, Inexact right)
{
    if (count++ == 0)
        first = {left, right};
    const double gap = std::abs(left.value - right.value);
    const double error = left.error + right.error;
    if (!(gap <= error) && !agree(left, right) && differing++ == 0)
        firstDiffering = {left, right};
    if (left.isUnbounded() && right.isUnbounded())
        return;
    largestGap = std::max(largestGap, gap);
    largest = {std::max(largest.left, std::abs(left.value)), std::max(largest.right, std::abs(right.value))};
    m_sums = {m_sums.left + left.value, m_sums.right + right.value};
    m_squares = {m_squares.left + left.value * left.value, m_squares.right + right.value * right.value};
    m_products += left.value * right.value;
    m_errors += error;
    m_squaredErrors += error * error;
    m_weightedErrors += right.error * std::abs(left.value);
}

std::optional<Inexact> Tally::likelyGain() const
{
    if (!(m_squares.left > 0) || m_products == 0)
        return std::nullopt;
    const double gain = m_products / m_squares.left;
    const double residue = m_squares.right - gain * m_products;
    if (!(residue <= 4 * std::max(1.0, gain * gain) * m_squaredErrors + 1e-10 * m_squares.right))
        return std::nullopt;
    // Rounding errors mostly cancel over many values.
    const double share = std::min(1.0, 8 / std::sqrt(static_cast<double>(count)));
    return Inexact{gain, share * m_weightedErrors / m_squares.left + std::abs(gain) * roundingOf(DataType::Float32)};
}

bool Tally::looksShuffled() const
{
    return differing > 1 && std::abs(m_sums.left - m_sums.right) <= m_errors &&
           std::abs(std::sqrt(m_squares.left) - std::sqrt(m_squares.right)) <= std::sqrt(m_squaredErrors) / 4;
}

std::optional<Tally> tallyConstants(const Value& left, const Value& right, const Line& line)
{
    const Values shared = withoutSharedRepeats({left, right}).constants;
    const auto ours = readConstant(shared[0]);
    const auto theirs = ours ? readConstant(shared[1]) : std::nullopt;
    if (!ours || !theirs)
        return std::nullopt;
    Tally tally;
    for (std::size_t at = 0; at < ours->size(); ++at)
        tally.add(line((*ours)[at]), (*theirs)[at]);
    return tally;
}

WeighingCheck checkWeighings(const BySide<Weighing>& sides)
{
    Weighed weighed = tallyWeights(sides, {1});
    WeighingCheck check{.weights = weighed.tally, .rescaling = weighed.rescaling};
    const bool differs = weighed.tally && weighed.tally->differing > 0;
    if (const std::optional<Inexact> gain = differs ? weighed.tally->likelyGain() : std::nullopt) {
        if (const std::optional<Tally> scaled = tallyWeights(sides, *gain).tally; scaled && scaled->differing == 0) {
            check.unscaled = std::exchange(check.weights, scaled);
            check.line.gain = *gain;
        }
    }
    check.offsets = tallyConstants(weighed.offsets.left, weighed.offsets.right, check.line);
    if (check.offsets && check.offsets->differing > 0 && !check.offsets->first.left.isUnbounded()) {
        const Line shifted{check.line.gain, check.offsets->first.right - check.offsets->first.left};
        const std::optional<Tally> tally = tallyConstants(weighed.offsets.left, weighed.offsets.right, shifted);
        if (tally && tally->differing == 0) {
            check.unscaled = check.unscaled ? check.unscaled : check.offsets;
            check.offsets = tally;
            check.line = shifted;
        }
    }
    // Padding is not shifted with the data, so no bias can make up for such a shift.
    if (check.offsets && (shiftsPaddedData(sides.left) || shiftsPaddedData(sides.right)))
        check.offsets->differing = check.offsets->count;
    return check;
}

} // namespace twinscope::steps
