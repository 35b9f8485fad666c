// Quantizers scale a layer's channels and undo that in the next layer's weights. The factors are not checked, so such
// weights count only towards `unknown`.
#pragma once

#include "engine/conversion/StepComparison.h"

namespace twinscope::steps {

inline constexpr std::string_view rescaledChannels = "rescaled channels";

// Gives that subject to the differences in weights that may make up for each other, and takes away their certainty.
void doubtEqualizedWeights(std::vector<Discrepancy>& leftovers, const LoweredModel& left,
                           const IdVector<StepId, bool>& isLive);

} // namespace twinscope::steps
