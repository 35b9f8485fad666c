#include "engine/symbolic/Shape.h"

#include <algorithm>

namespace twinscope {

Shape::Shape(Dims dims)
    : m_dims(std::move(dims))
    , m_hasRank(true)
{
}

Shape::Shape(std::initializer_list<Dim> dims)
    : Shape(Dims(dims))
{
}

std::optional<std::size_t> Shape::position(std::int64_t axis, std::int64_t limit) const
{
    const std::int64_t counted = axis < 0 ? axis + rank() : axis;
    return m_hasRank && counted >= 0 && counted < limit ? std::optional<std::size_t>(counted) : std::nullopt;
}

Dim Shape::operator[](std::int64_t axis) const
{
    const auto at = position(axis, rank());
    return at ? m_dims[*at] : Dim();
}

void Shape::set(std::int64_t axis, Dim dim)
{
    if (const auto at = position(axis, rank()))
        m_dims[*at] = dim;
}

Shape Shape::with(std::int64_t axis, Dim dim) const
{
    Shape changed = position(axis, rank()) ? *this : unknown();
    changed.set(axis, dim);
    return changed;
}

Shape Shape::without(std::int64_t axis) const
{
    const auto at = position(axis, rank());
    return at ? before(axis) + from(static_cast<std::int64_t>(*at) + 1) : unknown();
}

Shape Shape::withInserted(std::int64_t axis, Dim dim) const
{
    if (axis < -rank() - 1)
        return unknown();
    const std::int64_t at = axis < 0 ? axis + rank() + 1 : axis;
    return before(at) + Shape{dim} + from(at);
}

Shape Shape::before(std::int64_t axis) const
{
    const auto at = position(axis, rank() + 1);
    return at ? Dims(begin(), begin() + static_cast<std::ptrdiff_t>(*at)) : unknown();
}

Shape Shape::from(std::int64_t axis) const
{
    const auto at = position(axis, rank() + 1);
    return at ? Dims(begin() + static_cast<std::ptrdiff_t>(*at), end()) : unknown();
}

Shape operator+(Shape front, const Shape& back)
{
    if (!front.hasRank() || !back.hasRank())
        return Shape::unknown();
    front.m_dims.insert(front.end(), back.begin(), back.end());
    return front;
}

Dim Shape::elementCount() const
{
    return m_hasRank ? productOf(m_dims) : Dim();
}

std::optional<std::vector<std::int64_t>> Shape::toIntegers() const
{
    return m_hasRank ? integersOf(m_dims) : std::nullopt;
}

bool Shape::isIdenticalTo(const Shape& other) const
{
    return m_hasRank == other.m_hasRank &&
           std::ranges::equal(m_dims, other.m_dims, [](Dim a, Dim b) { return a.isIdenticalTo(b); });
}

std::optional<std::vector<std::int64_t>> integersOf(std::span<const Dim> dims)
{
    if (!std::ranges::all_of(dims, &Dim::isInteger))
        return std::nullopt;
    std::vector<std::int64_t> integers(dims.size());
    std::ranges::transform(dims, integers.begin(), &Dim::constant);
    return integers;
}

} // namespace twinscope
