// The ids by which commands and JSON refer to ops: unlike names, they are unique and never empty.
#pragma once

#include "engine/base/FlatMap.h"
#include "engine/graph/Graph.h"

namespace twinscope {

// An id is the op's name, or `name#i` with its position in the node list where the name is repeated or empty.
// An op that the reader added is `@name`, and an op in a body has its call's id and a slash in front.
class OpIds {
public:
    explicit OpIds(const Graph& graph);

    std::string operator[](OpId id) const;
    bool hasRepeatedName(OpId id) const { return m_repeated[id]; }
    // The first op of the top-level node list that has this name, or None.
    OpId named(std::string_view name) const;

private:
    const Graph& m_graph;
    OpsByName m_topLevel; // Empty if the graph has it.
    IdVector<OpId, bool> m_repeated;
};

// For people: the name, behind the scopes of its call if it is in a body. An op with no name is "Type#i".
std::string qualifiedName(const Graph& graph, OpId id);

} // namespace twinscope
