// Gathers neighbouring children of a group under new nodes, and keeps what is needed to decide which.
#pragma once

#include "engine/diagram/Looks.h"
#include "engine/diagram/Outline.h"
#include "engine/layout/Ranking.h"

namespace twinscope {

// The children of one group, producers first. No path leaves a run of them and returns, so any run can be one box.
struct Siblings {
    NodeId parent = NodeId::Root;
    std::vector<NodeId> nodes;
    std::vector<Arc> arcs; // Between positions in `nodes`, sorted and each once. Those that close a loop are left out.

    int size() const { return static_cast<int>(nodes.size()); }
    // Whether each feeds the next, which leaves no other order.
    bool isChain() const;
    void sortArcs();
    // Puts the nodes at these old positions in this order.
    void reorder(std::span<const int> order);
};

struct SiblingRun {
    int first = 0;
    int count = 0;
    Gathering gathering = Gathering::Run;
};

class Regrouping {
public:
    // The outline's nodes must be in pre-order. Those that are added here are not.
    Regrouping(Outline& outline, const OpLooks& opLooks);

    const Outline& outline() const { return m_outline; }
    const OutlineNode& node(NodeId id) const { return m_outline.node(id); }
    const Look& lookOf(NodeId id) const { return m_looks[id]; }
    // The first and the last op of a node that is no plumbing.
    OpRef firstOp(NodeId id) const { return m_outline.opAt(m_ends[id].first, Side::Left); }
    OpRef lastOp(NodeId id) const { return m_outline.opAt(m_ends[id].second, Side::Left); }
    // What the file calls a node, or for a gathered one what all its members' names start with. It may be empty.
    const std::string& nameOf(NodeId id, Side side);

    // The runs are ascending and apart. Each becomes one of the siblings. Returns the members of each.
    std::vector<Siblings> gather(Siblings& siblings, std::span<const SiblingRun> runs);
    // Fixes the order of the siblings, and the names of the blocks among them.
    void settle(const Siblings& siblings);
    void place(NodeId id, std::int64_t place) { m_places[id] = place; }
    IdVector<NodeId, std::int64_t> takePlaces() { return std::move(m_places); }

private:
    void findLooks(const OpLooks& opLooks, std::size_t first, std::size_t end);
    NodeId addGroup(NodeId parent, std::span<const NodeId> members, Gathering gathering);

    Outline& m_outline;
    IdVector<NodeId, Look> m_looks;
    IdVector<NodeId, std::pair<NodeId, NodeId>> m_ends;
    IdVector<NodeId, std::int64_t> m_places;
    std::deque<std::string> m_names;
    BySide<IdVector<NodeId, const std::string*>> m_nameOf; // Null until it is asked for.
};

// The most rows that the siblings need, and the most of them in one row.
std::pair<std::uint32_t, std::uint32_t> extentOf(const Siblings& siblings);

} // namespace twinscope
