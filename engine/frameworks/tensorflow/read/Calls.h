// Which functions an op runs, in what role, and how its inputs and outputs map onto theirs.
#pragma once

#include "engine/frameworks/tensorflow/read/GraphContext.h"

namespace twinscope::tensorflow {

bool mayCall(const OpType& type, AttributeList attributes);
// The op's inputs must have been set.
void addCalls(GraphContext& context, BodyBuilder& body, OpId op);

} // namespace twinscope::tensorflow
