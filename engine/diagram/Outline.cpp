#include "engine/diagram/Outline.h"

#include "engine/base/Parallel.h"
#include "engine/diagram/Blocks.h"
#include "engine/diagram/OutlineTree.h"
#include "engine/diagram/PinnedOps.h"
#include "engine/diagram/PreOrder.h"

#include <future>

namespace twinscope {

namespace {

std::int64_t saturatedSum(std::int64_t one, std::int64_t other)
{
    return one + std::min(other, std::numeric_limits<std::int64_t>::max() - one);
}

} // namespace

MarkCounts& MarkCounts::operator+=(const MarkCounts& more)
{
    renamed += more.renamed;
    changed += more.changed;
    hasWarning = hasWarning || more.hasWarning;
    for (const Side side : bothSides) {
        only[side] += more.only[side];
        problems[side] += more.problems[side];
    }
    return *this;
}

void OutlineNode::addCountsOf(const OutlineNode& child)
{
    if (child.kind == NodeKind::Output && gathering != Gathering::Outputs)
        return; // Its op is counted where it is made.
    marks += child.marks;
    for (const Side side : bothSides) {
        opCounts[side] += child.opCounts[side];
        fileOpCounts[side] += child.fileOpCounts[side];
    }
    if (child.kind == NodeKind::Section)
        return;
    layerCount = kind == NodeKind::Layer ? 1 : layerCount + child.layerCount;
    for (const Side side : bothSides) {
        parameters[side] = saturatedSum(parameters[side], child.parameters[side]);
    }
}

Outline::Outline(DocumentPtr document, std::span<const Side> sides, const AsideChoices& choices,
                 Granularity granularity, const Conversion* conversion)
    : m_document(std::move(document))
    , m_counterparts(*m_document, conversion)
    , m_sides(sides.begin(), sides.end())
    , m_granularity(granularity)
{
    OutlineTree tree(*this);
    std::future<void> scopes = std::async(std::launch::async, [&] { tree.findDrawnScopes(); });
    std::future<OpLooks> looks = std::async(std::launch::async, [this] { return findOpLooks(*m_document, m_sides); });
    classify(choices);
    scopes.get();
    tree.grow();
    inParallel([&] { tree.dissolveWrappers(); },
               [this] {
                   for (const Side side : m_sides) {
                       findProblems(side);
                       hostFoldedOps(side);
                   }
               });
    inParallel([this] { count(); },
               [this] {
                   for (const Side side : m_sides)
                       link(side);
               });
    if (showsLayers())
        tree.addOutputs();
    OutlineNodes scratch;
    sortNodes({}, scratch);
    sortNodes(arrangeSiblings(*this, looks.get()), scratch);
}

void Outline::sortNodes(const IdVector<NodeId, std::int64_t>& places, OutlineNodes& scratch)
{
    const IdVector<NodeId, NodeId> newIds = sortInPreOrder(m_nodes, places, scratch);
    for (const Side side : m_sides) {
        for (NodeId& node : m_parts[side].nodes)
            node = newIds[node];
    }
    for (OutlineLink& link : m_links)
        link = {newIds[link.from], newIds[link.to], link.tensor, link.side};
    for (const auto& [block, names] : std::exchange(m_blockNames, {}))
        m_blockNames[newIds[block]] = names;
}

std::string_view Outline::blockName(NodeId block, Side side) const
{
    const BySide<std::string>* names = m_blockNames.find(block);
    return names ? (*names)[side] : std::string_view();
}

// Twins share a node, so they must agree: the more visible role wins.
void Outline::classify(const AsideChoices& choices)
{
    const auto agree = [this](auto SideParts::*roles) {
        if (m_sides.size() < 2)
            return;
        for (const OpId left : m_document->graph(Side::Left).ops()) {
            if (const OpId right = twin({Side::Left, left}).op; right != OpId::None) {
                auto& own = (m_parts.left.*roles)[left];
                auto& other = (m_parts.right.*roles)[right];
                // A row against a read is left alone: neither has a node.
                if (std::is_same_v<decltype(own), Purpose&> || indexOf(std::min(own, other)) == 0)
                    own = other = std::min(own, other);
            }
        }
    };
    for (const Side side : m_sides)
        m_parts[side].sections = m_document->analysis(side).purposes();
    for (const Side side : m_sides)
        std::ranges::replace_if(m_parts[side].sections, std::not_fn(isMachinery), Purpose::Model);
    agree(&SideParts::sections);
    for (const Side side : m_sides) {
        applyChoices(choices, side, m_document->graph(side), m_parts[side].sections);
        SideParts& parts = m_parts[side];
        parts.appearances = findAppearances(m_document->graph(side), parts.sections);
        if (!showsLayers())
            continue;
        parts.pinned = pinnedOps(*m_document, side);
        hideCopies(m_document->analysis(side), layers(side), parts.sections, parts.pinned, parts.appearances);
    }
    agree(&SideParts::appearances);
    for (const Side side : m_sides)
        m_parts[side].origins =
            findOrigins(m_document->graph(side), m_document->analysis(side).flow(), m_parts[side].appearances);
}

void Outline::findProblems(Side side)
{
    IdVector<OpId, bool>& problems = m_parts[side].problems = m_document->models[side]->names()->hasProblem;
    for (const Finding& finding : m_document->shapes(side).findings()) {
        if (finding.severity != Severity::Note && !finding.ops.empty())
            problems[finding.ops.front().op] = true;
    }
    if (!m_document->restore(side))
        return;
    for (const KeyCheck& check : m_document->restore(side)->keys) {
        for (const OpId variable : check.request.variables)
            problems[variable] = problems[variable] || check.status != KeyStatus::Restores;
    }
}

// A row lives with its first user, in its own section if it can. A read lives with what it reads.
void Outline::hostFoldedOps(Side side)
{
    const Graph& graph = m_document->graph(side);
    SideParts& parts = m_parts[side];
    std::vector<TensorId> scratch;
    const auto hostRowsOf = [&](OpId op) {
        for (const TensorId operand : operandsOf(graph, op, scratch)) {
            const OpId row =
                operand == TensorId::None ? OpId::None : graph.producer(shownTensor(graph, parts.appearances, operand));
            if (row == OpId::None || parts.appearances[row] != Appearance::Row)
                continue;
            NodeId& host = parts.nodes[row];
            if (host == NodeId::None ||
                (m_nodes[host].section != parts.sections[row] && parts.sections[op] == parts.sections[row]))
                host = parts.nodes[parts.origins[op]];
        }
    };
    for (const OpId op : graph.ops()) {
        if (parts.appearances[parts.origins[op]] == Appearance::Box) // A hidden copy may have operands of its own.
            hostRowsOf(op);
    }
    for (const OpId op : graph.ops())
        parts.nodes[op] = parts.nodes[parts.origins[op]];
}

MarkCounts Outline::marksOf(OpRef op) const
{
    const OpChanges changes = m_counterparts.changes(op);
    MarkCounts marks{.renamed = changes.renamed, .changed = changes.isChanged()};
    marks.only[op.side] = changes.oneSided;
    marks.problems[op.side] = m_parts[op.side].problems[op.op];
    return marks;
}

void Outline::count()
{
    for (const Side side : m_sides) {
        const Graph& graph = m_document->graph(side);
        const bool hasOnlyFileOps = graph.fileOpCount() == graph.ops().size();
        for (const OpId op : graph.ops()) {
            OutlineNode& node = m_nodes[m_parts[side].nodes[op]];
            node.layerCount = node.isInput ? 0 : 1;
            if (m_document->isPair() || m_parts[side].problems[op]) {
                MarkCounts marks = marksOf({side, op});
                if (side != m_sides.front())
                    marks.renamed = marks.changed = 0;
                node.marks += marks;
            }
            ++node.opCounts[side];
            node.fileOpCounts[side] += hasOnlyFileOps || !graph.op(op).isSynthetic() ? 1 : 0;
        }
        if (!showsLayers())
            continue;
        for (const auto& [op, held] : m_document->models[side]->summary().parametersHeld) {
            std::int64_t& parameters = m_nodes[m_parts[side].nodes[op]].parameters[side];
            parameters = saturatedSum(parameters, held);
        }
    }
    for (const Finding& finding : m_document->findings()) {
        for (const OpRef op : finding.ops) {
            // A note on many ops, such as the names that counters made, is about the graph as a whole.
            if (shows(op.side) && (finding.severity != Severity::Note || op == finding.ops.front()))
                m_nodes[nodeOf(op)].marks.hasWarning = true;
        }
    }
    for (std::size_t index = m_nodes.size(); index-- > 1;) {
        const OutlineNode& node = m_nodes[idAt<NodeId>(index)];
        if (node.parent != NodeId::None)
            m_nodes[node.parent].addCountsOf(node);
    }
}

OpId Outline::rowFor(OpRef consumer, TensorId operand) const
{
    if (operand == TensorId::None)
        return OpId::None;
    const SideParts& parts = m_parts[consumer.side];
    const Graph& graph = m_document->graph(consumer.side);
    const OpId origin = graph.producer(shownTensor(graph, parts.appearances, operand));
    // A saver would otherwise put a stub on every variable that has a box.
    const bool servesAnotherSection = graph.kind(origin) == OpKind::Variable &&
                                      parts.sections[consumer.op] != parts.sections[origin] &&
                                      parts.sections[consumer.op] != Purpose::Model;
    return parts.appearances[origin] == Appearance::Row || servesAnotherSection ? origin : OpId::None;
}

void Outline::link(Side side)
{
    const Graph& graph = m_document->graph(side);
    const SideParts& parts = m_parts[side];
    std::vector<TensorId> scratch;
    reserveLarge(m_links, m_links.size() + 2 * graph.ops().size());
    for (const OpId op : graph.ops()) {
        if (parts.appearances[op] != Appearance::Box)
            continue;
        for (const TensorId operand : operandsOf(graph, op, scratch)) {
            if (operand != TensorId::None && rowFor({side, op}, operand) == OpId::None) {
                const TensorId shown = shownTensor(graph, parts.appearances, operand);
                m_links.push_back({parts.nodes[graph.producer(shown)], parts.nodes[op], shown, side});
            }
        }
        for (const OpId before : graph.op(op).controlInputs) {
            if (parts.appearances[before] == Appearance::Box)
                m_links.push_back({parts.nodes[before], parts.nodes[op], TensorId::None, side});
        }
    }
}

std::vector<NodeId> Outline::childrenOf(NodeId id) const
{
    std::vector<NodeId> children;
    children.reserve(m_nodes[id].childCount);
    for (auto child = idAt<NodeId>(indexOf(id) + 1); child < m_nodes[id].end; child = m_nodes[child].end)
        children.push_back(child);
    return children;
}

NodeId Outline::nodeOf(OpRef op) const
{
    if (op.isValid() && !shows(op.side))
        op = m_counterparts.across(op);
    return op.isValid() ? m_parts[op.side].nodes[op.op] : NodeId::None;
}

OpRef Outline::opAt(NodeId leaf, Side wanted) const
{
    const Side side = m_nodes[leaf].ops[wanted] == OpId::None ? opposite(wanted) : wanted;
    return {side, m_nodes[leaf].ops[side]};
}

} // namespace twinscope
