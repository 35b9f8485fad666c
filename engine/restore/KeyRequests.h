// The keys that a graph asks a checkpoint for.
#pragma once

#include "engine/restore/RestoreReport.h"

namespace twinscope {

using EntriesByKey = FlatMap<std::string_view, const CheckpointEntry*>;

// From the graph's restore ops, or from its variables where it has none. Sorted by key, with no key twice.
// Where a framework takes several spellings of a key, the one in `stored` is chosen. `shapes` may be null.
std::vector<KeyRequest> keyRequests(const Graph& graph, const Shapes* shapes, const EntriesByKey& stored);

// For an op that saves or restores, the constant that lists its keys. Otherwise None.
OpId keyListOf(const Graph& graph, OpId op);

// Whether an entry has the shape and type that a request needs, as far as the graph tells them.
bool fits(const KeyRequest& request, const CheckpointEntry& entry);

} // namespace twinscope
