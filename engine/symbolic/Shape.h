// A tensor's dimensions, or an unknown rank. No index is out of bounds: it reads as unknown and takes no writes.
#pragma once

#include "engine/symbolic/Dim.h"

#include <initializer_list>

namespace twinscope {

class Shape {
public:
    Shape() = default; // Unknown rank.
    Shape(Dims dims);
    Shape(std::initializer_list<Dim> dims);
    static Shape unknown() { return {}; }
    static Shape scalar() { return Dims(); }
    static Shape ofRank(std::size_t rank, Dim each = {}) { return Dims(rank, each); }
    static Shape ofIntegers(std::span<const std::int64_t> sizes) { return Dims(sizes.begin(), sizes.end()); }

    bool hasRank() const { return m_hasRank; }
    bool hasRank(std::int64_t wanted) const { return m_hasRank && rank() == wanted; }
    std::int64_t rank() const { return static_cast<std::int64_t>(m_dims.size()); } // 0 when it is unknown.
    const Dims& dims() const { return m_dims; }
    auto begin() const { return m_dims.begin(); }
    auto end() const { return m_dims.end(); }

    // A negative axis counts from the end, here and below.
    Dim operator[](std::int64_t axis) const;
    void set(std::int64_t axis, Dim dim);

    // Each gives an unknown rank if this rank is unknown or the axis is out of range.
    Shape with(std::int64_t axis, Dim dim) const;
    Shape without(std::int64_t axis) const;
    Shape withInserted(std::int64_t axis, Dim dim) const; // The axis is the result's, so -1 appends.
    Shape before(std::int64_t axis) const;                // Python's [:axis]
    Shape from(std::int64_t axis) const;                  // Python's [axis:]
    friend Shape operator+(Shape front, const Shape& back);

    Dim elementCount() const;
    std::optional<std::vector<std::int64_t>> toIntegers() const;

    bool isIdenticalTo(const Shape& other) const;

private:
    std::optional<std::size_t> position(std::int64_t axis, std::int64_t limit) const;

    Dims m_dims;
    bool m_hasRank = false;
};

// Empty unless each is an integer.
std::optional<std::vector<std::int64_t>> integersOf(std::span<const Dim> dims);

} // namespace twinscope
