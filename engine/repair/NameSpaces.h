// The sets of names in a graph's file that must not clash.
#pragma once

#include "engine/graph/Definitions.h"

namespace twinscope {

// The nodes of one body, or an ONNX model's values, of which only initializers can be renamed.
struct NameSpace {
    std::vector<OpId> ops;                    // Those that can be renamed, in the file's order. Never empty.
    std::vector<std::string_view> fixedNames; // Of parameters, of nodes that the file lacks, and so on.
    bool holdsValues = false;
};

std::vector<NameSpace> nameSpaces(const Graph& graph, const Definitions& definitions);

} // namespace twinscope
