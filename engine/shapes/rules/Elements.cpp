#include "engine/shapes/rules/Elements.h"

namespace twinscope {

Integers stridesOf(const Shape& shape)
{
    Integers strides(shape.dims().size(), 0);
    if (trackedCount(shape).value_or(0) == 0)
        return strides;
    std::int64_t stride = 1;
    for (std::int64_t axis = shape.rank() - 1; axis >= 0; --axis)
        strides[axis] = std::exchange(stride, stride * shape[axis].constant());
    return strides;
}

Integers positionsOf(const Shape& shape, const Integers& strides, std::int64_t offset)
{
    Integers positions(trackedCount(shape).value_or(0), offset);
    std::size_t filled = 1; // Each axis repeats the positions of those after it, a stride further on each time.
    for (std::int64_t axis = shape.rank() - 1; axis >= 0 && !positions.empty(); --axis) {
        const std::size_t inner = std::exchange(filled, filled * shape[axis].constant());
        for (std::size_t element = inner; element < filled; ++element)
            positions[element] = positions[element - inner] + strides[axis];
    }
    return positions;
}

Integers broadcastPositions(const Shape& from, const Shape& to)
{
    if (from.rank() > to.rank())
        return {};
    Integers strides = stridesOf(from);
    for (std::int64_t axis = 0; axis < from.rank(); ++axis)
        strides[axis] = from[axis] == 1 ? 0 : strides[axis];
    strides.insert(strides.begin(), to.rank() - from.rank(), 0);
    return positionsOf(to, strides);
}

Facts picked(const Facts& source, Shape shape, const Integers& positions)
{
    Facts result(std::move(shape), source.type);
    result.values.reserve(positions.size());
    for (const std::int64_t position : positions)
        result.values.push_back(position >= 0 && position < std::ssize(source.values) ? source.values[position]
                                                                                      : Number());
    return result;
}

} // namespace twinscope
