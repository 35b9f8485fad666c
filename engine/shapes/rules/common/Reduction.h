// Ops that reduce axes to one element, and products of matrices and tensors.
#pragma once

#include "engine/shapes/rules/common/Elementwise.h"

namespace twinscope {

// Empty axes are unknown ones; an empty list reduces nothing. The values are followed if the operation is given.
Facts reduce(RuleContext& op, const Facts& input, const std::optional<Integers>& axes, bool keepsAxes,
             std::optional<Binary> operation = std::nullopt);
Facts reduceAll(RuleContext& op, const Facts& input, bool keepsAxes, std::optional<Binary> operation = std::nullopt);

// NumPy's matmul: leading axes broadcast, and a vector is a row on the left and a column on the right.
Shape matmul(RuleContext& op, const Shape& a, const Shape& b, bool transposesA = false, bool transposesB = false);

// Over all inputs. Where labels broadcast, a size of 1 fits any other; an ellipsis always does.
Shape einsum(RuleContext& op, std::string_view equation, bool labelsBroadcast);

} // namespace twinscope
