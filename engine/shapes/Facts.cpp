#include "engine/shapes/Facts.h"

#include "engine/base/Hash.h"

#include <algorithm>

namespace twinscope {
namespace {

constexpr std::size_t trackedFloats = 16; // Scales and ranges. Longer lists of floats are weights.

Dim eitherDim(Dim a, Dim b, Reason reason)
{
    return !a.isKnown() || provablyEqual(a, b) ? a : Dim::unknown(reason);
}

Shape eitherShape(const Shape& a, const Shape& b, Reason reason)
{
    if (!a.hasRank() || !b.hasRank(a.rank()))
        return Shape::unknown();
    Shape common = a;
    for (std::int64_t axis = 0; axis < a.rank(); ++axis)
        common.set(axis, eitherDim(a[axis], b[axis], reason));
    return common;
}

void joinContents(Facts& joined, const Facts& a, const Facts& b, Reason reason)
{
    if (a.holding == Holding::Unknown || b.holding == Holding::Unknown)
        return;
    joined.length = eitherDim(a.length, b.length, reason);
    if (a.holding == Holding::Each && b.holding == Holding::Each && a.items.size() == b.items.size()) {
        joined.holding = Holding::Each;
        for (std::size_t at = 0; at < a.items.size(); ++at)
            joined.items.push_back(either(a.items[at], b.items[at], reason));
        return;
    }
    joined.holding = Holding::Any;
    if (!a.items.empty() && !b.items.empty())
        joined.items = {either(a.anyItem(), b.anyItem(), reason)};
    else if (!a.items.empty() || !b.items.empty())
        joined.items = {(a.items.empty() ? b : a).anyItem()};
}

} // namespace

Facts::Facts(Shape knownShape, DataType knownType, Numbers knownValues)
    : shape(std::move(knownShape))
    , type(knownType)
    , values(std::move(knownValues))
{
}

Facts Facts::of(const Constant& constant)
{
    Facts facts(Shape::ofIntegers(constant.dims), constant.type);
    const std::size_t count = trackedCount(facts.shape).value_or(0);
    for (std::size_t at = 0; at < count; ++at) {
        if (!constant.ints.empty())
            facts.values.emplace_back(constant.ints[std::min(at, constant.ints.size() - 1)]);
        else if (!constant.floats.empty() && count <= trackedFloats && isFloat(constant.type))
            facts.values.push_back(Number::real(constant.floats[std::min(at, constant.floats.size() - 1)]));
    }
    return facts;
}

Facts Facts::of(const StoredType& stored)
{
    Facts tensor(shapeOf(stored.shape), stored.type);
    if (stored.container != Container::Sequence && stored.container != Container::Map)
        return tensor;
    return holdingAny(std::move(tensor), Dim::unknown(Reason::Data));
}

Facts Facts::ofScalar(Number value, DataType type)
{
    return {Shape::scalar(), type, {value}};
}

Facts Facts::ofVector(const Dims& values, DataType type)
{
    return {Shape{values.size()}, type, Numbers(values.begin(), values.end())};
}

Facts Facts::holdingEach(std::vector<Facts> items, DataType type)
{
    Facts container(Shape::scalar(), type);
    container.holding = Holding::Each;
    container.length = items.size();
    container.items = std::move(items);
    return container;
}

Facts Facts::holdingAny(std::optional<Facts> item, Dim length, DataType type)
{
    Facts container(Shape::scalar(), type);
    container.holding = Holding::Any;
    container.length = length;
    if (item)
        container.items.push_back(std::move(*item));
    return container;
}

std::optional<Numbers> Facts::elements() const
{
    const std::optional<std::size_t> count = trackedCount(shape);
    if (!count)
        return std::nullopt;
    return values.size() == *count ? values : Numbers(*count);
}

Facts Facts::item(std::size_t position) const
{
    if (holding == Holding::Each)
        return position < items.size() ? items[position] : Facts();
    return anyItem();
}

Facts Facts::anyItem() const
{
    Facts common = items.empty() ? Facts() : items.front();
    for (std::size_t at = 1; at < items.size(); ++at)
        common = either(common, items[at]);
    return common;
}

bool Facts::isIdenticalTo(const Facts& other) const
{
    const auto areIdentical = [](const auto& a, const auto& b) { return a.isIdenticalTo(b); };
    return type == other.type && holding == other.holding && shape.isIdenticalTo(other.shape) &&
           length.isIdenticalTo(other.length) && std::ranges::equal(values, other.values, areIdentical) &&
           std::ranges::equal(items, other.items, areIdentical);
}

std::uint64_t Facts::hash() const
{
    std::uint64_t mixed = hashMix(static_cast<std::uint64_t>(type), length.hash());
    for (const Dim dim : shape)
        mixed = hashMix(mixed, dim.hash());
    for (const Number& value : values)
        mixed = hashMix(mixed, value.hash());
    for (const Facts& held : items)
        mixed = hashMix(mixed, held.hash());
    return mixed;
}

Shape shapeOf(const StoredShape& stored)
{
    Dims dims;
    for (const StoredDim& dim : stored.dims)
        dims.push_back(dim.size < 0 ? Dim() : dim.size);
    return stored.hasRank ? dims : Shape::unknown();
}

std::optional<std::size_t> trackedCount(const Shape& shape)
{
    if (!std::ranges::all_of(shape, &Dim::isInteger))
        return std::nullopt;
    const std::int64_t count = shape.elementCount().toInteger().value_or(-1);
    return count >= 0 && count <= limits::trackedValues ? std::optional<std::size_t>(count) : std::nullopt;
}

Facts either(const Facts& a, const Facts& b, Reason reason)
{
    Facts joined(eitherShape(a.shape, b.shape, reason), a.type == DataType::Unknown ? b.type : a.type);
    if (a.values.size() == b.values.size() && trackedCount(joined.shape)) {
        for (std::size_t at = 0; at < a.values.size(); ++at)
            joined.values.push_back(a.values[at].isIdenticalTo(b.values[at]) ? a.values[at] : Number());
    }
    joinContents(joined, a, b, reason);
    return joined;
}

Shape filledIn(Shape known, const Shape& more)
{
    if (!known.hasRank())
        return more;
    for (std::int64_t axis = 0; more.hasRank(known.rank()) && axis < known.rank(); ++axis) {
        if (!known[axis].isKnown() && more[axis].isKnown())
            known.set(axis, more[axis]);
    }
    return known;
}

Facts forgetting(Facts facts, const std::function<bool(SymbolId)>& isChosen, Reason reason)
{
    const auto isLost = [&](Dim dim) { return std::ranges::any_of(dim.symbols(), isChosen); };
    for (std::int64_t axis = 0; axis < facts.shape.rank(); ++axis) {
        if (isLost(facts.shape[axis]))
            facts.shape.set(axis, Dim::unknown(reason));
    }
    for (Number& value : facts.values) {
        if (isLost(value.numerator()) || isLost(value.denominator()))
            value = {};
    }
    if (isLost(facts.length))
        facts.length = Dim::unknown(reason);
    for (Facts& held : facts.items)
        held = forgetting(std::move(held), isChosen, reason);
    return facts;
}

bool mentions(const Facts& facts, SymbolId symbol)
{
    const auto has = [&](Dim dim) { return std::ranges::binary_search(dim.symbols(), symbol); };
    return std::ranges::any_of(facts.shape, has) || has(facts.length) ||
           std::ranges::any_of(
               facts.values, [&](const Number& value) { return has(value.numerator()) || has(value.denominator()); }) ||
           std::ranges::any_of(facts.items, [&](const Facts& held) { return mentions(held, symbol); });
}

} // namespace twinscope
