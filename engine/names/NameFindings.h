// Words what a name report has found.
#pragma once

#include "engine/names/NameReport.h"

namespace twinscope {

// One finding for each kind of oddity that the graph has.
Findings oddityFindings(const Graph& graph);

// Repeated names, by cause; empty names; and nodes that are named after their op.
Findings uniquenessFindings(const Graph& graph, const NameReport& report);

// A model that was built twice, fragile names and collision families.
Findings counterFindings(const Graph& graph, const NameReport& report);

} // namespace twinscope
