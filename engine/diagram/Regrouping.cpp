#include "engine/diagram/Regrouping.h"

#include "engine/base/Parallel.h"
#include "engine/diagram/LayerNames.h"

#include <numeric>

namespace twinscope {
namespace {

// An exporter reshapes a table of positions once, in the first layer that needs it.
bool isSideLayout(const Document& document, OpRef ref)
{
    return categoryOf(document.graph(ref.side).kind(ref.op)) == OpCategory::Layout &&
           document.analysis(ref.side).flow().content(ref.op) < Content::Data;
}

// A sum, since the order of ops in a file may vary.
void addLook(Look& whole, const Look& part)
{
    whole = {whole.ops + hashMix(part.ops, 1), whole.sizes + hashMix(part.sizes, 1)};
}

} // namespace

bool Siblings::isChain() const
{
    return std::ranges::count_if(arcs, [](const Arc& arc) { return arc.from + 1 == arc.to; }) + 1 == size() &&
           std::ranges::all_of(arcs, [](const Arc& arc) { return arc.from < arc.to; });
}

void Siblings::sortArcs()
{
    const auto ends = [](const Arc& arc) { return std::pair(arc.from, arc.to); };
    if (!std::ranges::is_sorted(arcs, {}, ends))
        std::ranges::sort(arcs, {}, ends);
    arcs.erase(std::unique(arcs.begin(), arcs.end(),
                           [&](const Arc& one, const Arc& other) { return ends(one) == ends(other); }),
               arcs.end());
}

void Siblings::reorder(std::span<const int> order)
{
    std::vector<int> newPositions(nodes.size());
    const std::vector<NodeId> old = nodes;
    for (int at = 0; at < size(); ++at) {
        newPositions[order[at]] = at;
        nodes[at] = old[order[at]];
    }
    for (Arc& arc : arcs)
        arc = {newPositions[arc.from], newPositions[arc.to]};
    sortArcs();
}

std::pair<std::uint32_t, std::uint32_t> extentOf(const Siblings& siblings)
{
    if (siblings.isChain())
        return {siblings.size(), 1};
    std::vector<std::uint32_t> rows(siblings.nodes.size(), 0);
    for (const Arc& arc : siblings.arcs) {
        rows[arc.to] = std::max(rows[arc.to], rows[arc.from] + 1);
    }
    std::vector<std::uint32_t> counts(rows.empty() ? 1 : std::ranges::max(rows) + 1, 0);
    for (const std::uint32_t row : rows)
        ++counts[row];
    return {counts.size(), std::ranges::max(counts)};
}

Regrouping::Regrouping(Outline& outline, const OpLooks& opLooks)
    : m_outline(outline)
{
    const std::size_t count = outline.nodes().size();
    const auto fill = [count](auto& table, const auto& value) {
        reserveLarge(table, 2 * count); // For the groups that are added.
        table.assign(count, value);
    };
    fill(m_looks, Look());
    fill(m_ends, std::pair(NodeId::None, NodeId::None));
    const auto fillRest = [&] {
        fill(m_places, 0);
        for (const Side side : bothSides)
            fill(m_nameOf[side], nullptr);
    };
    NodeId middle = idAt<NodeId>(count / 2);
    while (middle != NodeId::Root && node(middle).parent != NodeId::Root)
        middle = node(middle).parent;
    const std::size_t split = std::max<std::size_t>(indexOf(middle), 1);
    inParallel([&] { findLooks(opLooks, split, count); },
               [&] {
                   findLooks(opLooks, 1, split);
                   fillRest();
               });
}

// Of whole subtrees under the root, which needs no look.
void Regrouping::findLooks(const OpLooks& opLooks, std::size_t first, std::size_t end)
{
    const Document& document = m_outline.document();
    for (std::size_t index = end; index-- > first;) {
        const auto id = idAt<NodeId>(index);
        const OutlineNode& own = node(id);
        const Side side = own.isOn(Side::Left) ? Side::Left : Side::Right;
        if (!own.isGroup() || m_ends[id].first == NodeId::None) {
            NodeId leaf = id;
            while (node(leaf).isGroup())
                leaf = idAt<NodeId>(indexOf(leaf) + 1);
            m_ends[id] = {leaf, leaf};
        }
        if (own.isPlumbing) // The first of several repeats holds the size arithmetic that they all share.
            continue;
        if (own.kind == NodeKind::Op) {
            const OpRef op = m_outline.opAt(id, side);
            m_looks[id] = opLooks.ops[op.side][op.op];
            if (m_outline.showsLayers() && isSideLayout(document, op) && node(own.parent).childCount > 1)
                continue;
        }
        // A layer looks the same with and without a box for its plumbing.
        const bool isMereBox = own.kind == NodeKind::Layer && m_ends[id].first == m_ends[id].second;
        if (isMereBox)
            m_looks[id] = m_looks[m_ends[id].first];
        if (own.parent != NodeId::Root) {
            addLook(m_looks[own.parent], m_looks[id]);
            std::pair<NodeId, NodeId>& ends = m_ends[own.parent];
            ends = {m_ends[id].first, ends.second == NodeId::None ? m_ends[id].second : ends.second};
        }
        if (own.kind == NodeKind::Scope && own.scopes[side] != ScopeId::None)
            m_looks[id].ops += opLooks.scopeNames[side][own.scopes[side]];
    }
}

const std::string& Regrouping::nameOf(NodeId id, Side side)
{
    const std::string*& name = m_nameOf[side][id];
    if (!name)
        name = &m_names.emplace_back(m_outline.shows(side) ? givenName(m_outline, id, side) : std::string());
    return *name;
}

NodeId Regrouping::addGroup(NodeId parent, std::span<const NodeId> members, Gathering gathering)
{
    OutlineNodes& nodes = m_outline.m_nodes;
    const NodeKind kind = gathering >= Gathering::Identical ? NodeKind::Stack : NodeKind::Block;
    const NodeId id = nodes.add({.kind = kind,
                                 .section = nodes[parent].section,
                                 .parent = parent,
                                 .scopes = nodes[parent].scopes,
                                 .gathering = gathering});
    Look look;
    BySide<std::string> names;
    BySide<bool> hasName;
    for (const NodeId member : members) {
        nodes[id].addCountsOf(nodes[member]);
        addLook(look, m_looks[member]);
        for (const Side side : m_outline.showsLayers() ? m_outline.sides() : std::span<const Side>()) {
            if (hasName[side] && names[side].empty())
                continue;
            // A nameless activation has no say, but a nameless member with weights leaves the whole nameless.
            const std::string& name = nameOf(member, side);
            if (!name.empty() || nodes[member].parameters[side] > 0)
                names[side] = std::exchange(hasName[side], true) ? sharedStart(names[side], name) : name;
        }
        nodes[member].parent = id;
    }
    for (const Side side : bothSides)
        m_nameOf[side].add(&m_names.emplace_back(std::move(names[side])));
    m_looks.add(look);
    m_ends.add({m_ends[members.front()].first, m_ends[members.back()].second});
    m_places.add(m_places[members.front()]);
    return id;
}

std::vector<Siblings> Regrouping::gather(Siblings& siblings, std::span<const SiblingRun> runs)
{
    if (runs.empty())
        return {};
    std::vector<Siblings> members;
    Siblings outer{siblings.parent};
    std::vector<int> newPositions(siblings.nodes.size());
    std::vector<int> runOf(siblings.nodes.size(), -1);
    for (int at = 0; at < siblings.size();) {
        const bool startsRun = members.size() < runs.size() && runs[members.size()].first == at;
        const int count = startsRun ? runs[members.size()].count : 1;
        const std::span<const NodeId> run = std::span(siblings.nodes).subspan(at, count);
        std::fill_n(newPositions.begin() + at, count, outer.size());
        outer.nodes.push_back(startsRun ? addGroup(siblings.parent, run, runs[members.size()].gathering) : run.front());
        if (startsRun) {
            std::fill_n(runOf.begin() + at, count, members.size());
            members.push_back({outer.nodes.back(), {run.begin(), run.end()}});
        }
        at += count;
    }
    for (const Arc& arc : siblings.arcs) {
        if (const int run = runOf[arc.from]; run >= 0 && run == runOf[arc.to])
            members[run].arcs.push_back({arc.from - runs[run].first, arc.to - runs[run].first});
        else
            outer.arcs.push_back({newPositions[arc.from], newPositions[arc.to]});
    }
    outer.sortArcs();
    siblings = std::move(outer);
    return members;
}

void Regrouping::settle(const Siblings& siblings)
{
    OutlineNode& parent = m_outline.m_nodes[siblings.parent];
    std::tie(parent.rows, parent.columns) = extentOf(siblings);
    for (int at = 0; at < siblings.size(); ++at)
        m_places[siblings.nodes[at]] = at;
    const auto isBlock = [this](NodeId id) { return node(id).kind == NodeKind::Block; };
    if (std::ranges::none_of(siblings.nodes, isBlock))
        return;
    // A name says something only if it tells the block from its siblings.
    for (const Side side : m_outline.sides()) {
        std::vector<std::string_view> names;
        for (const NodeId id : siblings.nodes)
            names.emplace_back(nameOf(id, side));
        std::ranges::sort(names);
        for (const NodeId id : siblings.nodes) {
            const std::string& name = nameOf(id, side);
            const auto next = std::ranges::lower_bound(names, name) + 1;
            if (isBlock(id) && !name.empty() && (next == names.end() || *next != name) &&
                (!parent.isGathered() || name != nameOf(siblings.parent, side)))
                m_outline.m_blockNames[id][side] = name;
        }
    }
}

} // namespace twinscope
