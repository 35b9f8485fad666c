// A mask, a bias or a table seems to differ when it is the same, but meets its data in another order.
#pragma once

#include "engine/conversion/StepComparison.h"

namespace twinscope::steps {

// The subjects of such a difference in layout.
inline constexpr std::string_view swappedOperands = "operands";
inline constexpr std::string_view reorderedInput = "input";

// For steps whose scales or offsets differ once they are lined up by `map`. Empty unless both files write the same
// ones.
std::optional<Discrepancy> otherOrderAt(const StepContext& context, BySide<StepId> ids, const View& map);

} // namespace twinscope::steps
