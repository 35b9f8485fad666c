// Names that TensorFlow made by counting: who took which, and what has come to depend on them.
#pragma once

#include "engine/graph/Definitions.h"
#include "engine/graph/OpIds.h"
#include "engine/names/NameReport.h"

namespace twinscope::tensorflow {

// In the order of the file. Within a family, by counter.
std::vector<NameGroup> collisionFamilies(const Graph& graph, const Definitions& definitions,
                                         const std::stop_token& stop);

std::vector<FragileName> fragileNames(const Graph& graph, const OpIds& ids, std::span<const NameGroup> families);

// The variables of a model that was built several times in one graph, a list for each copy. Otherwise empty.
std::vector<std::vector<OpId>> modelCopies(const Graph& graph);

// A warning if there are such copies. It needs only the graph, and `counterFindings` includes it.
Findings builtTwiceFindings(const Graph& graph);

// Words a model that was built twice, fragile names and collision families.
Findings counterFindings(const Graph& graph, const NameReport& report);

} // namespace twinscope::tensorflow
