// Weights that were rounded to 16 bits and then stored as float32 again. Only their values tell.
#pragma once

#include "engine/graph/Side.h"
#include "engine/weights/WeightList.h"

namespace twinscope {

struct HiddenRounding {
    Side side = Side::Right;
    DataType type = DataType::Float16;
};

// Empty unless some float32 weights of one side have just the digits of that type, and none of the other's do.
// It reads the first values of the first tensors.
std::optional<HiddenRounding> hiddenRoundingOf(const BySide<std::vector<const Weight*>>& weights);

} // namespace twinscope
