// An op's typed parameters. Everything here is a view into the arena of its graph.
#pragma once

#include "engine/graph/DataType.h"

#include <limits>
#include <optional>
#include <span>
#include <variant>

namespace twinscope {

// A dimension as the file states it.
struct StoredDim {
    std::int64_t size = -1;  // -1 when it is not a number.
    std::string_view symbol; // ONNX's name for such a dimension, if it has one.
};

struct StoredShape {
    bool hasRank = false;
    std::span<const StoredDim> dims;
};

// Empty for a negative dimension or an overflow.
std::optional<std::int64_t> elementCountOf(std::span<const std::int64_t> dims);

// A tensor that is stored in the file. Large numeric payloads are stepped over and leave all three lists empty.
// A list that is shorter than the tensor repeats its last element.
struct Constant {
    DataType type = DataType::Unknown;
    std::span<const std::int64_t> dims;
    std::span<const std::int64_t> ints; // Integers and booleans.
    std::span<const double> floats;
    std::span<const std::string_view> strings;
    // Of the payload, or of samples from a large one. Different digests mean different values; 0 means not known.
    std::uint64_t digest = 0;

    std::optional<std::int64_t> elementCount() const { return elementCountOf(dims); }
    bool hasValues() const { return !ints.empty() || !floats.empty() || !strings.empty(); }
};

// The name of a function or subgraph. Its ops are found through Graph::bodiesOf.
struct FunctionRef {
    std::string_view name;
};

// Stands for an attribute of the enclosing function's call. It remains only where no call gives that attribute.
struct AttributeReference {
    std::string_view name;
};

using IntList = std::span<const std::int64_t>;
using FloatList = std::span<const double>;
using StringList = std::span<const std::string_view>;
using TypeList = std::span<const DataType>;
using ShapeList = std::span<const StoredShape>;
using FunctionList = std::span<const FunctionRef>;

// Python's None inside an IntList, as in the bounds of an MXNet slice.
inline constexpr std::int64_t noneInList = std::numeric_limits<std::int64_t>::min();

// The empty state is None, or a value of a kind that we do not read. An empty list of no stated type is an IntList.
using AttributeValue =
    std::variant<std::monostate, bool, std::int64_t, double, std::string_view, DataType, StoredShape, const Constant*,
                 FunctionRef, AttributeReference, IntList, FloatList, StringList, TypeList, ShapeList, FunctionList>;

struct Attribute {
    std::string_view name;
    AttributeValue value;
};

// Ops share equal attributes, so they hold pointers.
using AttributeList = std::span<const Attribute* const>;

const AttributeValue* findAttribute(AttributeList attributes, std::string_view name);

} // namespace twinscope
