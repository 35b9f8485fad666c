// The element types of all frameworks, under one set of names.
#pragma once

#include <cstdint>
#include <string_view>

namespace twinscope {

enum class DataType : std::uint8_t {
    Unknown,
    Bool,
    Int2,
    Int4,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt2,
    UInt4,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Float4E2M1,
    Float8E4M3FN,
    Float8E4M3FNUZ,
    Float8E4M3B11FNUZ,
    Float8E5M2,
    Float8E5M2FNUZ,
    Float8E8M0,
    Float16,
    BFloat16,
    Float32,
    Float64,
    Complex64,
    Complex128,
    QInt8,
    QUInt8,
    QInt16,
    QUInt16,
    QInt32,
    String,
    Resource,
    Variant,
};

std::string_view nameOf(DataType type);        // NumPy's name where it has one: "float32".
DataType dataTypeNamed(std::string_view name); // Unknown for any other name.
int bitsOf(DataType type);                     // 0 where elements have no fixed size.

constexpr bool isInteger(DataType type)
{
    return type >= DataType::Int2 && type <= DataType::UInt64;
}

constexpr bool isFloat(DataType type)
{
    return type >= DataType::Float4E2M1 && type <= DataType::Float64;
}

} // namespace twinscope
