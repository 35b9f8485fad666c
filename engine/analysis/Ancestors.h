// Which ops a result depends on.
#pragma once

#include "engine/analysis/Analysis.h"

namespace twinscope {

enum class Dependence : std::uint8_t {
    Values,  // Those whose results it is computed from.
    Running, // Also those that it waits for, and all in the bodies that run.
};

// With the ops that give the results.
IdVector<OpId, bool> opsBehind(const Analysis& analysis, std::span<const TensorId> results, Dependence dependence);

} // namespace twinscope
