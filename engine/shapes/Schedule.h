// The order in which inference visits a body that has TensorFlow 1 loops.
#pragma once

#include "engine/graph/Graph.h"

namespace twinscope {

// Each group is one op, or all the ops of a cycle with producers first. A group comes after every group that feeds it,
// so what follows a loop sees the loop only once it has settled.
struct Schedule {
    std::vector<OpId> ops;
    std::vector<std::size_t> groupEnds;
};

Schedule scheduleOf(const Graph& graph, const Body& body);

} // namespace twinscope
