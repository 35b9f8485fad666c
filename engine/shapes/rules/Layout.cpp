#include "engine/shapes/rules/Layout.h"

#include "engine/shapes/rules/Elements.h"

#include <numeric>

namespace twinscope {
namespace {

// Equal sizes cancel first, which keeps both products small.
std::pair<Dim, Dim> productsWithoutCommonSizes(Dims above, const Dims& below)
{
    Dim rest = 1;
    for (const Dim size : below) {
        const auto same =
            std::ranges::find_if(above, [&](Dim other) { return size != 0 && provablyEqual(size, other); });
        if (same == above.end())
            rest = rest * size;
        else
            above.erase(same);
    }
    return {productOf(above), rest};
}

Dim reportMisfit(RuleContext& op, const Shape& input, const Shape& target)
{
    return op.clash(say("the elements of %1 do not fill the shape %2", op.phrase(input), op.phrase(target)));
}

Dim sizeThatIsLeft(RuleContext& op, const Shape& input, const Shape& target, std::int64_t openAxis)
{
    if (!input.hasRank())
        return {};
    const auto [total, others] = productsWithoutCommonSizes(input.dims(), target.without(openAxis).dims());
    if (total.isInteger() && others.isInteger() && others != 0 && floorMod(total, others) != 0)
        return reportMisfit(op, input, target);
    if (others != 1 && (total.isSymbolic() || others.isSymbolic()))
        op.demand(SizeDemand::Kind::Multiple, total, others);
    return floorDiv(total, others);
}

// Reports a list that has not one item for each axis.
bool fitsRank(RuleContext& op, const Shape& shape, std::size_t count, const char* what)
{
    if (shape.hasRank() && shape.dims().size() != count)
        op.fail(say("it has %1 for %2, but its input is %3", what, counted(count, "axis", "axes"), op.phrase(shape)));
    return !shape.hasRank() || shape.dims().size() == count;
}

Facts withUnknownSizes(const Facts& input)
{
    return {rankAlone(input.shape), input.type};
}

// For each element of `shape`, the position in `input` that `source(axis, index)` leads to, or -1 where it leads
// outside.
template <typename Source>
Integers positionsByAxis(const Shape& input, const Shape& shape, const Source& source)
{
    const Integers strides = stridesOf(input);
    Integers positions(trackedCount(input).value_or(0) > 0 ? trackedCount(shape).value_or(0) : 0, 0);
    for (std::size_t element = 0; element < positions.size(); ++element) {
        auto rest = static_cast<std::int64_t>(element);
        for (std::int64_t axis = shape.rank() - 1; axis >= 0 && positions[element] >= 0; --axis) {
            const std::int64_t index = source(axis, rest % shape[axis].constant()).toInteger().value_or(-1);
            positions[element] =
                index < 0 || index >= input[axis].constant() ? -1 : positions[element] + index * strides[axis];
            rest /= shape[axis].constant();
        }
    }
    return positions;
}

} // namespace

Shape rankAlone(const Shape& shape)
{
    return shape.hasRank() ? Shape::ofRank(shape.dims().size()) : shape;
}

Shape flatUnlessAxisIsGiven(RuleContext& op)
{
    return op.hasAttr("axis") ? op.shape(0) : Shape{op.shape(0).elementCount()};
}

Facts reshape(RuleContext& op, const Facts& input, Shape target)
{
    const auto isOpen = [](Dim size) { return size == -1 || !size.isKnown(); };
    if (std::ranges::count(target, Dim(-1)) > 1)
        return {op.fail(say("the shape %1 has more than one -1", op.phrase(target))), input.type};
    const std::int64_t openCount = std::ranges::count_if(target, isOpen);
    const Shape asked = target;
    for (std::int64_t axis = 0; axis < target.rank(); ++axis) {
        if (!isOpen(asked[axis]) || (!asked[axis].isKnown() && asked[axis].reason() == Reason::Overflow))
            continue;
        if (openCount == 1)
            target.set(axis, sizeThatIsLeft(op, input.shape, asked, axis));
        else if (asked[axis] == -1)
            target.set(axis, {});
    }
    if (openCount == 0 && target.hasRank() && input.shape.hasRank()) {
        const auto [given, wanted] = productsWithoutCommonSizes(input.shape.dims(), target.dims());
        if (given.isInteger() && wanted.isInteger() && given != wanted)
            reportMisfit(op, input.shape, target);
        else if (given.terms() != wanted.terms() && op.followsFromInputs(wanted))
            op.unify(given, wanted, "the counts of elements");
    }
    return input.reshaped(std::move(target));
}

Facts flatten(RuleContext& op, const Facts& input, std::int64_t axis)
{
    if (axis != input.shape.rank())
        op.resolveAxis(axis, input.shape);
    return input.reshaped(
        {axis == 0 ? 1 : input.shape.before(axis).elementCount(), input.shape.from(axis).elementCount()});
}

std::optional<std::vector<bool>> chosenAxes(RuleContext& op, const Shape& shape, const std::optional<Integers>& axes,
                                            std::int64_t extraAxes)
{
    if (!axes || !shape.hasRank())
        return std::nullopt;
    std::vector<bool> chosen(shape.rank() + extraAxes, false);
    for (const std::int64_t requested : *axes) {
        const std::optional<std::int64_t> axis = op.resolveAxis(requested, shape, extraAxes);
        if (!axis)
            return std::nullopt;
        chosen[*axis] = true;
    }
    return chosen;
}

Facts squeeze(RuleContext& op, const Facts& input, const std::optional<Integers>& axes)
{
    const auto chosen = chosenAxes(op, input.shape, axes);
    if (!chosen)
        return input.reshaped(Shape::unknown());
    Dims kept;
    for (std::int64_t axis = 0; axis < input.shape.rank(); ++axis) {
        if (!(*chosen)[axis])
            kept.push_back(input.shape[axis]);
        else if (input.shape[axis].isInteger() && input.shape[axis] != 1)
            op.clash(say("axis %1 of %2 cannot be squeezed: its size is not 1", axis, op.phrase(input.shape)));
    }
    return input.reshaped(std::move(kept));
}

Facts squeezeAll(RuleContext& op, const Facts& input)
{
    Dims kept = input.shape.dims();
    std::erase_if(kept, [](Dim size) { return provablyEqual(size, 1); });
    const bool isCertain = std::ranges::all_of(kept, [](Dim size) { return oneIfEqual(size, 1) == 0; });
    if (!isCertain)
        op.explainUnknown(Reason::Ambiguous);
    return input.reshaped(input.shape.hasRank() && isCertain ? kept : Shape::unknown());
}

Facts unsqueeze(RuleContext& op, const Facts& input, const std::optional<Integers>& axes)
{
    const auto chosen = chosenAxes(op, input.shape, axes, axes ? std::ssize(*axes) : 0);
    if (!chosen)
        return input.reshaped(Shape::unknown());
    if (std::ranges::count(*chosen, true) != std::ssize(*axes))
        return {op.fail("an axis is listed twice"), input.type};
    Dims dims;
    std::int64_t next = 0;
    for (const bool isNew : *chosen)
        dims.push_back(isNew ? 1 : input.shape[next++]);
    return input.reshaped(std::move(dims));
}

Facts transpose(RuleContext& op, const Facts& input, const std::optional<Integers>& permutation)
{
    if (!permutation || !fitsRank(op, input.shape, permutation->size(), "a permutation"))
        return withUnknownSizes(input);
    const Shape shape = filledIn(input.shape, Shape::ofRank(permutation->size()));
    const auto chosen = chosenAxes(op, shape, permutation);
    if (!chosen || std::ranges::count(*chosen, false) > 0)
        return {op.fail("its permutation lists an axis twice"), input.type};
    const Integers strides = stridesOf(shape);
    Dims dims;
    Integers moved;
    for (const std::int64_t axis : *permutation) {
        dims.push_back(shape[axis]);
        moved.push_back(strides[axis < 0 ? axis + shape.rank() : axis]);
    }
    return picked(input, dims, input.values.empty() ? Integers() : positionsOf(dims, moved));
}

Facts reverseAxisOrder(RuleContext& op, const Facts& input)
{
    Integers permutation(input.shape.dims().size());
    std::iota(permutation.rbegin(), permutation.rend(), 0);
    return input.shape.hasRank() ? transpose(op, input, permutation) : input;
}

Facts flip(RuleContext& op, const Facts& input, const std::optional<Integers>& axes)
{
    const auto chosen = chosenAxes(op, input.shape, axes);
    if (!chosen)
        return input.withoutValues();
    const auto source = [&](std::int64_t axis, Dim index) {
        return (*chosen)[axis] ? input.shape[axis] - 1 - index : index;
    };
    return picked(input, input.shape, positionsByAxis(input.shape, input.shape, source));
}

Facts tile(RuleContext& op, const Facts& input, const std::optional<Dims>& repeats)
{
    if (!repeats || !fitsRank(op, input.shape, repeats->size(), "repeats"))
        return withUnknownSizes(input);
    Dims dims = *repeats;
    for (std::int64_t axis = 0; axis < std::ssize(dims); ++axis)
        dims[axis] = input.shape[axis] * dims[axis];
    const auto source = [&](std::int64_t axis, Dim index) { return floorMod(index, input.shape[axis]); };
    return picked(input, dims, positionsByAxis(input.shape, dims, source));
}

std::vector<Margins> marginsFromPairs(const Dims& amounts)
{
    std::vector<Margins> margins(amounts.size() / 2);
    for (std::size_t axis = 0; axis < margins.size(); ++axis)
        margins[axis] = {amounts[2 * axis], amounts[2 * axis + 1]};
    return margins;
}

Facts pad(RuleContext& op, const Facts& input, const std::optional<std::vector<Margins>>& margins,
          const std::optional<Number>& filler)
{
    if (!margins || !fitsRank(op, input.shape, margins->size(), "padding"))
        return withUnknownSizes(input);
    Dims dims;
    for (const Margins& margin : *margins)
        dims.push_back(input.shape[std::ssize(dims)] + margin.before + margin.after);
    if (!filler || !std::ranges::all_of(*margins, &Dim::isInteger, &Margins::before))
        return {dims, input.type};
    const Integers positions = positionsByAxis(
        input.shape, dims, [&](std::int64_t axis, Dim index) { return index - (*margins)[axis].before; });
    Facts padded = picked(input, dims, positions);
    for (std::size_t at = 0; at < positions.size(); ++at)
        padded.values[at] = positions[at] < 0 ? *filler : padded.values[at];
    return padded;
}

Dim divideEvenly(RuleContext& op, Dim size, Dim parts, const char* what)
{
    if (provablyAtMost(parts, 0) || (size.isInteger() && parts.isInteger() && floorMod(size, parts) != 0))
        return op.clash(say("%1 must divide by %2, but the size is %3", what, op.phrase(parts), op.phrase(size)));
    const Dim each = floorDiv(size, parts);
    op.assumeAtMost(size, each * parts);
    return each;
}

Shape depthToSpace(RuleContext& op, const Shape& input, Dim block, std::int64_t channelAxis, std::int64_t heightAxis)
{
    return input.with(channelAxis, divideEvenly(op, input[channelAxis], block * block, "the channels"))
        .with(heightAxis, input[heightAxis] * block)
        .with(heightAxis + 1, input[heightAxis + 1] * block);
}

Shape spaceToDepth(RuleContext& op, const Shape& input, Dim block, std::int64_t channelAxis, std::int64_t heightAxis)
{
    const Dim height = divideEvenly(op, input[heightAxis], block, "the height");
    return input.with(channelAxis, input[channelAxis] * block * block)
        .with(heightAxis, height)
        .with(heightAxis + 1, divideEvenly(op, input[heightAxis + 1], block, "the width"));
}

} // namespace twinscope
