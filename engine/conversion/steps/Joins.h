// Two ways in which a converter writes one tensor as a join of parts.
#pragma once

#include "engine/conversion/steps/Dataflow.h"

namespace twinscope::steps {

// Where all the elements of `x` come from one part of a Concat, the same elements of that part. Otherwise `x`.
Value fromItsPart(const Value& x);

// Where a loop was unrolled, the parts come from like steps on even slices of one tensor. This runs those steps once
// on the whole, and gives the parts along a new first axis.
std::optional<Value> rolledUp(const Values& parts);

} // namespace twinscope::steps
