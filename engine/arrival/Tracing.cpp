#include "engine/arrival/Tracing.h"
#include "engine/weights/HiddenRounding.h"

#include <algorithm>
#include <utility>

namespace twinscope {

Tracing::Tracing(ArrivalReport& report, const std::stop_token& stop)
    : files(stop)
    , m_report(report)
{
    std::vector<const Weight*> weights;
    for (const Weight& weight : report.checkpoint.weights) {
        const bool isLearned = !weight.isTrainingState && std::ranges::count(weight.tensor.dims, 0) == 0 &&
                               (isFloat(weight.tensor.type) || !weight.tensor.dims.empty());
        report.arrivals.push_back({&weight, isLearned ? Fate::Unread : Fate::NotLearned});
        if (isLearned)
            weights.push_back(&weight);
    }
    sources = measureTensors(weights, report.errors, files);
    for (const MeasuredTensor& source : sources)
        arrivalOf(source).fate = Fate::Missing;

    const std::vector<const Weight*> learned = std::exchange(weights, {});
    for (const Weight& weight : report.graph.weights) {
        if (!weight.isTrainingState)
            weights.push_back(&weight);
    }
    targets = measureTensors(weights, report.errors, files);
    const std::optional<HiddenRounding> hidden = hiddenRoundingOf({learned, weights});
    for (MeasuredTensor& target : targets) {
        m_targetsByCount[target.count].push_back(&target);
        if (hidden && hidden->side == Side::Right && target.type == DataType::Float32)
            target.takeAsRoundedTo(hidden->type);
    }
}

TensorArrival& Tracing::arrivalOf(const MeasuredTensor& source)
{
    return m_report.arrivals[source.weight - m_report.checkpoint.weights.data()];
}

std::span<const MeasuredTensor* const> Tracing::targetsOfCount(std::int64_t count) const
{
    const std::vector<const MeasuredTensor*>* found = m_targetsByCount.find(count);
    return found ? std::span(*found) : std::span<const MeasuredTensor* const>();
}

Handling& Tracing::note(const MeasuredTensor& source, const MeasuredTensor& target, ViewMatch match)
{
    m_claimed.tryEmplace(&target);
    TensorArrival& arrival = arrivalOf(source);
    arrival.fate = Fate::Arrived;
    if (std::ranges::count(arrival.targets, target.weight) == 0)
        arrival.targets.push_back(target.weight);
    arrival.handling.isTransposed = arrival.handling.isTransposed || match.isTransposed;
    arrival.largestDifference = std::max(arrival.largestDifference, match.largestDifference);
    if (target.magnitude() > 0)
        arrival.relativeError = std::max(arrival.relativeError, match.largestDifference / target.magnitude());
    const bool isCoarser = target.weight->dequantized || target.rounding.relative > source.rounding.relative;
    if (isCoarser && match.largestDifference > 0)
        arrival.handling.lowerType = target.type;
    return arrival.handling;
}

} // namespace twinscope
