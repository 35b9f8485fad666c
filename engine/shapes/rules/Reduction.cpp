#include "engine/shapes/rules/Reduction.h"

#include "engine/shapes/rules/Elements.h"
#include "engine/shapes/rules/Layout.h"

#include <numeric>

namespace twinscope {
namespace {

Number neutralOf(Binary operation)
{
    if (operation == Binary::Add || operation == Binary::Or)
        return 0;
    return operation == Binary::Multiply || operation == Binary::And ? 1 : Number();
}

// `kept` is the input's shape with 1 for each reduced axis.
Numbers reducedValues(const Facts& input, const Shape& kept, Binary operation)
{
    const std::optional<Numbers> elements = input.elements();
    const std::optional<std::size_t> count = trackedCount(kept);
    if (!elements || !count || (input.values.empty() && !elements->empty()))
        return {};
    Numbers results(*count, neutralOf(operation));
    std::vector<bool> hasBegun(*count, false);
    const Integers targets = broadcastPositions(kept, input.shape);
    for (std::size_t at = 0; at < targets.size(); ++at) {
        Number& result = results[targets[at]];
        result = hasBegun[targets[at]] ? calculate(operation, result, (*elements)[at], input.type) : (*elements)[at];
        hasBegun[targets[at]] = true;
    }
    return results;
}

} // namespace

Facts reduce(RuleContext& op, const Facts& input, const std::optional<Integers>& axes, bool keepsAxes,
             std::optional<Binary> operation)
{
    const auto chosen = chosenAxes(op, input.shape, axes);
    if (!input.shape.hasRank() || (!chosen && !keepsAxes))
        return {Shape::unknown(), input.type};
    Shape kept = input.shape;
    Dims remaining;
    for (std::int64_t axis = 0; axis < kept.rank(); ++axis) {
        if (!chosen || (*chosen)[axis])
            kept.set(axis, chosen || kept[axis] == 1 ? Dim(1) : Dim());
        else
            remaining.push_back(kept[axis]);
    }
    return {keepsAxes ? kept : remaining, input.type, operation ? reducedValues(input, kept, *operation) : Numbers()};
}

Facts reduceAll(RuleContext& op, const Facts& input, bool keepsAxes, std::optional<Binary> operation)
{
    if (!input.shape.hasRank())
        return {keepsAxes ? Shape::unknown() : Shape::scalar(), input.type};
    Integers axes(input.shape.dims().size());
    std::iota(axes.begin(), axes.end(), 0);
    return reduce(op, input, axes, keepsAxes, operation);
}

} // namespace twinscope
