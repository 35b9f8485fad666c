// All that inference knows of one value: its shape and type, its elements if it is small, and what it holds.
#pragma once

#include "engine/graph/Graph.h"
#include "engine/symbolic/Number.h"
#include "engine/symbolic/Shape.h"

#include <functional>

namespace twinscope {

namespace limits {
inline constexpr std::int64_t trackedValues =
    256; // Elements of a tensor, or items of a container, followed one by one.
inline constexpr std::int64_t rank = 64;
} // namespace limits

enum class Holding : std::uint8_t {
    Unknown, // A plain tensor, or a container of which nothing is known.
    Each,    // `items` lists what it holds: a handle's variable, a queue's components, a short sequence.
    Any,     // A list of `length` items, which items[0] describes. No item means that none has been put in.
};

struct Facts {
    Facts() = default;
    Facts(Shape knownShape, DataType knownType = DataType::Unknown, Numbers knownValues = {});
    static Facts of(const Constant& constant);
    static Facts of(const StoredType& stored);
    static Facts ofScalar(Number value, DataType type = DataType::Unknown);
    static Facts ofVector(const Dims& values, DataType type = DataType::Unknown);
    // A container is a scalar. An unknown dimension of an item gets a new symbol each time that an item is taken out.
    static Facts holdingEach(std::vector<Facts> items, DataType type = DataType::Variant);
    static Facts holdingAny(std::optional<Facts> item, Dim length, DataType type = DataType::Variant);

    // One for each element, known or not. Empty unless the elements are few and their count is known.
    std::optional<Numbers> elements() const;
    // The same elements in the same order, under another shape.
    Facts reshaped(Shape other) const { return {std::move(other), type, values}; }
    Facts withoutValues() const { return {shape, type}; }
    // What holds for the item at a position, or for whichever item. Nothing, if there is no such item.
    Facts item(std::size_t position) const;
    Facts anyItem() const;

    bool isIdenticalTo(const Facts& other) const;
    std::uint64_t hash() const;

    Shape shape;
    DataType type = DataType::Unknown;
    Numbers values; // In row-major order. Empty where none is known.
    Holding holding = Holding::Unknown;
    std::vector<Facts> items;
    Dim length;
};

using FactsList = std::vector<const Facts*>;

Shape shapeOf(const StoredShape& stored);
// The count of elements, if it is a number small enough for them to be followed.
std::optional<std::size_t> trackedCount(const Shape& shape);

// What holds whichever of the two it is. A dimension in which they differ is unknown for the given reason.
Facts either(const Facts& a, const Facts& b, Reason reason = Reason::Branches);
// `known`, with what it leaves unknown taken from `more`.
Shape filledIn(Shape known, const Shape& more);
// Makes unknown whatever mentions one of the chosen symbols.
Facts forgetting(Facts facts, const std::function<bool(SymbolId)>& isChosen, Reason reason);
bool mentions(const Facts& facts, SymbolId symbol);

} // namespace twinscope
