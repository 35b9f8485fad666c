#include "engine/weights/HiddenRounding.h"

#include "engine/weights/Values.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <set>

namespace twinscope {
namespace {

// The narrow type whose last digit is the last that these values use. Whole numbers and zeros fit any type.
DataType typeShownBy(const StoredTensor& tensor)
{
    constexpr std::int64_t mostRead = 256;
    constexpr std::size_t fewestToTell = 4;
    const ValueRun first{0, std::min(elementCountOf(tensor.dims).value_or(0), mostRead)};
    const Result<std::vector<long double>> values = valuesOf(tensor, std::span(&first, 1));
    std::set<std::uint32_t> seen;
    std::uint32_t usedBits = 0;
    for (const long double value : values ? *values : std::vector<long double>()) {
        if (value != std::floor(value))
            usedBits |= *seen.insert(std::bit_cast<std::uint32_t>(static_cast<float>(value))).first;
    }
    const int unusedBits = seen.size() < fewestToTell ? 0 : std::countr_zero(usedBits);
    return unusedBits == 13 ? DataType::Float16 : unusedBits == 16 ? DataType::BFloat16 : tensor.type;
}

struct ShownTypes {
    std::set<DataType> stored;
    std::set<DataType> hidden;

    explicit ShownTypes(std::span<const Weight* const> weights)
    {
        int readsLeft = 512;
        for (const Weight* weight : weights) {
            if (weight->isSetting || weight->isTrainingState)
                continue;
            stored.insert(weight->tensor.type);
            if (weight->tensor.type == DataType::Float32 && readsLeft-- > 0)
                hidden.insert(typeShownBy(weight->tensor));
        }
    }
};

} // namespace

std::optional<HiddenRounding> hiddenRoundingOf(const BySide<std::vector<const Weight*>>& weights)
{
    const std::array sides = {ShownTypes(weights.left), ShownTypes(weights.right)};
    for (const DataType type : {DataType::BFloat16, DataType::Float16}) {
        for (const Side side : bothSides) {
            const ShownTypes& other = sides.at(indexOf(opposite(side)));
            if (sides.at(indexOf(side)).hidden.contains(type) && !other.hidden.contains(type) &&
                !other.stored.contains(type))
                return HiddenRounding{side, type};
        }
    }
    return std::nullopt;
}

} // namespace twinscope
