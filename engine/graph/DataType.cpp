#include "engine/graph/DataType.h"

#include <algorithm>
#include <iterator>

namespace twinscope {
namespace {

struct DataTypeRow {
    std::string_view name;
    int bits;
};

// In the order of the enum.
constexpr DataTypeRow dataTypeRows[] = {
    {"unknown", 0},
    {"bool", 8},
    {"int2", 2},
    {"int4", 4},
    {"int8", 8},
    {"int16", 16},
    {"int32", 32},
    {"int64", 64},
    {"uint2", 2},
    {"uint4", 4},
    {"uint8", 8},
    {"uint16", 16},
    {"uint32", 32},
    {"uint64", 64},
    {"float4_e2m1fn", 4},
    {"float8_e4m3fn", 8},
    {"float8_e4m3fnuz", 8},
    {"float8_e4m3b11fnuz", 8},
    {"float8_e5m2", 8},
    {"float8_e5m2fnuz", 8},
    {"float8_e8m0fnu", 8},
    {"float16", 16},
    {"bfloat16", 16},
    {"float32", 32},
    {"float64", 64},
    {"complex64", 64},
    {"complex128", 128},
    {"qint8", 8},
    {"quint8", 8},
    {"qint16", 16},
    {"quint16", 16},
    {"qint32", 32},
    {"string", 0},
    {"resource", 0},
    {"variant", 0},
};
static_assert(std::size(dataTypeRows) == static_cast<std::size_t>(DataType::Variant) + 1);

} // namespace

std::string_view nameOf(DataType type)
{
    return dataTypeRows[static_cast<std::size_t>(type)].name;
}

DataType dataTypeNamed(std::string_view name)
{
    const auto* row = std::ranges::find(dataTypeRows, name, &DataTypeRow::name);
    return row == std::end(dataTypeRows) ? DataType::Unknown : static_cast<DataType>(row - dataTypeRows);
}

int bitsOf(DataType type)
{
    return dataTypeRows[static_cast<std::size_t>(type)].bits;
}

} // namespace twinscope
