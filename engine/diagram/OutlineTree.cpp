#include "engine/diagram/OutlineTree.h"

#include "engine/diagram/LayerNames.h"
#include "engine/names/Naming.h"

namespace twinscope {
namespace {

// The scope that is named like the op and holds what it is computed from, or else the op's own.
ScopeId namesakeScope(const Graph& graph, const Op& op)
{
    for (std::size_t at = 0; at < op.predecessorCount(); ++at) {
        const OpId source = graph.predecessor(op, at);
        if (source == OpId::None || graph.kind(source) == OpKind::Constant)
            continue;
        ScopeId scope = graph.op(source).scope;
        while (scope > op.scope && graph.scope(scope).parent != op.scope)
            scope = graph.scope(scope).parent;
        if (scope > op.scope && graph.scope(scope).name == op.label && graph.scope(scope).call == OpId::None)
            return scope;
    }
    return op.scope;
}

// A call is drawn inside the scope that holds its bodies, below their results. Likewise a framework may name the result
// of a composite after its scope, and drawing it outside would often make a cycle.
IdVector<OpId, ScopeId> drawnScopes(const Graph& graph)
{
    const bool namesSpellScopes = graph.naming().style().namesSpellScopes;
    IdVector<ScopeId, bool> mayHoldNamesake(graph.scopes().size(), false);
    IdVector<OpId, ScopeId> drawn(graph.ops().size(), ScopeId::None);
    for (const ScopeId id : graph.scopes()) {
        const Scope& scope = graph.scope(id);
        if (scope.call != OpId::None)
            drawn[scope.call] = id;
        else if (namesSpellScopes && id != ScopeId::Root)
            mayHoldNamesake[scope.parent] = true;
    }
    for (const OpId id : graph.ops()) {
        const Op& op = graph.op(id);
        if (drawn[id] == ScopeId::None)
            drawn[id] = mayHoldNamesake[op.scope] ? namesakeScope(graph, op) : op.scope;
    }
    return drawn;
}

// A copy that nobody named, of a value that the model goes on with.
bool isStrayCopy(const Analysis& analysis, OpId id)
{
    const Op& op = analysis.graph().op(id);
    return op.flags().passesThrough && onlyRepeats(op.label, op.type->name) && op.inputs.size() == 1 &&
           op.inputs.front() != TensorId::None &&
           std::ranges::any_of(analysis.graph().uses(op.inputs.front()), [&](const Use& use) {
               return use.op != id && analysis.flow().content(use.op) == Content::Data;
           });
}

// A converter's scopes only echo those of its source, which is usually on the left.
Side primarySideOf(const Outline& outline)
{
    if (outline.counterparts().goesByGroups())
        return outline.sides().front();
    return *std::ranges::max_element(outline.sides(), {},
                                     [&](Side side) { return outline.document().graph(side).scopes().size(); });
}

// The scope that a converter puts around all layers, though not around the ops that it adds at the ends.
ScopeId wrapperOfModel(const Outline& outline, Side side)
{
    const Graph& graph = outline.document().graph(side);
    std::vector<OpId> scoped;
    std::ranges::copy_if(graph.ops(), std::back_inserter(scoped), [&](OpId op) {
        return graph.op(op).scope != ScopeId::Root && outline.counterparts().groupOf({side, op});
    });
    return scoped.empty() ? ScopeId::Root : scopeAround(graph, scoped);
}

} // namespace

OutlineTree::OutlineTree(Outline& outline)
    : m_outline(outline)
    , m_document(outline.document())
    , m_primary(primarySideOf(outline))
{
}

void OutlineTree::findDrawnScopes()
{
    for (const Side side : m_outline.sides())
        m_drawnScopes[side] = drawnScopes(m_document.graph(side));
}

void OutlineTree::grow()
{
    std::size_t likelyNodes = 0;
    for (const Side side : m_outline.sides()) {
        const Graph& graph = m_document.graph(side);
        m_latestGroups[side].assign(graph.scopes().size(), NodeId::None);
        if (m_outline.showsLayers())
            m_layerNodes[side].assign(m_outline.layers(side).ids().size(), NodeId::None);
        likelyNodes += graph.ops().size() + graph.scopes().size();
    }
    reserveLarge(m_outline.m_nodes, 2 * likelyNodes); // With layers, blocks and outputs. Untouched pages cost nothing.
    m_outline.m_nodes.add({.scopes = {ScopeId::Root, ScopeId::Root}});
    if (m_outline.sides().size() == 2) {
        mapSecondaryScopes();
        findBands();
    }
    if (m_outline.showsLayers()) {
        BySide<LayerGroups::SideOps> ops;
        for (const Side side : m_outline.sides()) {
            const Outline::SideParts& parts = m_outline.m_parts[side];
            ops[side] = {&parts.appearances, &parts.origins, &parts.pinned, &parts.sections};
        }
        m_layerGroups.emplace(m_document, m_outline.counterparts(), m_primary, ops);
    }
    addLeaves(m_primary);
    if (m_outline.sides().size() == 2)
        addLeaves(opposite(m_primary));
}

void OutlineTree::dissolveWrappers()
{
    dissolveLoneWrappers();
    if (m_outline.showsLayers())
        dissolveModelWrappers();
}

// A scope maps to where most of its ops' twins are, and passes that vote on to its parent.
void OutlineTree::mapSecondaryScopes()
{
    const Side secondary = opposite(m_primary);
    const Graph& own = m_document.graph(secondary);
    const Graph& other = m_document.graph(m_primary);
    m_primaryScopes.assign(own.scopes().size(), ScopeId::None);
    m_secondaryScopes.assign(other.scopes().size(), ScopeId::None);
    IdVector<ScopeId, int> leads(own.scopes().size(), 0);
    const auto vote = [&](ScopeId scope, ScopeId candidate) {
        if (leads[scope] == 0)
            m_primaryScopes[scope] = candidate;
        leads[scope] += m_primaryScopes[scope] == candidate ? 1 : -1;
    };
    for (const OpId op : own.ops()) {
        if (const OpRef twin = m_outline.counterparts().across({secondary, op}); twin.isValid())
            vote(m_drawnScopes[secondary][op], m_drawnScopes[m_primary][twin.op]);
    }
    for (std::size_t index = own.scopes().size(); index-- > 1;) {
        const auto scope = idAt<ScopeId>(index);
        const ScopeId mapped = m_primaryScopes[scope];
        if (mapped == ScopeId::None)
            continue;
        vote(own.scope(scope).parent, mapped == ScopeId::Root ? mapped : other.scope(mapped).parent);
        m_secondaryScopes[mapped] = scope;
    }
    m_primaryScopes[ScopeId::Root] = ScopeId::Root;
    if (m_outline.counterparts().goesByGroups())
        m_outline.m_nodes[NodeId::Root].scopes[secondary] = wrapperOfModel(m_outline, secondary);
}

void OutlineTree::findBands()
{
    const Counterparts& counterparts = m_outline.counterparts();
    if (!counterparts.conversion())
        return;
    FlatMap<const OpGroup*, BySide<std::vector<OpId>>> boxes;
    for (const Side side : bothSides) {
        const Outline::SideParts& parts = m_outline.m_parts[side];
        m_bandOf[side].assign(parts.sections.size(), BandId::None);
        for (const OpId op : m_document.analysis(side).flow().order()) {
            const OpGroup* group = counterparts.groupOf({side, op});
            if (hasBothSides(group) && parts.appearances[op] == Appearance::Box && parts.sections[op] == Purpose::Model)
                boxes[group][side].push_back(op);
        }
    }
    for (const auto& [group, ops] : boxes) {
        if (ops.left.size() == 1 && ops.right.size() == 1) {
            m_sharers[ops[opposite(m_primary)].front()] = ops[m_primary].front();
            continue;
        }
        Band band{group};
        for (const Side side : bothSides) {
            const Outline::SideParts& parts = m_outline.m_parts[side];
            std::vector<OpId> working = ops[side];
            std::erase_if(working, [&](OpId op) { return m_outline.layers(side).hostOf(op) != OpId::None; });
            if (!ops[side].empty())
                band.sides[side] = bandSideOf(m_outline.layers(side), working.empty() ? ops[side] : working,
                                              parts.appearances, parts.origins, m_outline.showsLayers());
        }
        if (band.sides.left.steps.empty() || band.sides.right.steps.empty())
            continue;
        const BandId id = m_outline.m_bands.add(std::move(band));
        m_bandNodes.add(NodeId::None);
        for (const Side side : bothSides) {
            for (const OpId op : ops[side])
                m_bandOf[side][op] = id;
        }
    }
}

// The op of the primary side whose leaf this one shares.
OpRef OutlineTree::sharerOf(OpRef op) const
{
    const OpId* sharer = m_sharers.find(op.op);
    return sharer ? OpRef{m_primary, *sharer} : m_outline.twin(op);
}

void OutlineTree::addLeaves(Side side)
{
    const Graph& graph = m_document.graph(side);
    Outline::SideParts& parts = m_outline.m_parts[side];
    parts.nodes.assign(graph.ops().size(), NodeId::None);
    for (const BodyId body : graph.bodies()) {
        for (const OpId op : graph.body(body).order) {
            if (parts.appearances[op] != Appearance::Box)
                continue;
            const OpRef twin = side == m_primary ? OpRef() : sharerOf({side, op});
            parts.nodes[op] =
                twin.isValid()
                    ? m_outline.m_parts[m_primary].nodes[twin.op]
                    : add({.kind = NodeKind::Op, .section = parts.sections[op], .parent = homeOf({side, op})});
            OutlineNode& leaf = m_outline.m_nodes[parts.nodes[op]];
            leaf.ops[side] = op;
            if (m_layerGroups && !twin.isValid()) {
                leaf.isPlumbing = m_outline.bandOf(leaf.parent) ? m_outline.layers(side).hostOf(op) != OpId::None
                                                                : m_layerGroups->isFolded({side, op});
                leaf.isInput = leaf.parent == NodeId::Root && m_document.analysis(side).isInput(op);
            }
        }
    }
}

NodeId OutlineTree::homeOf(OpRef op)
{
    const Outline::SideParts& parts = m_outline.m_parts[op.side];
    if (!m_bandOf[op.side].empty() && m_bandOf[op.side][op.op] != BandId::None)
        return groupFor(m_bandOf[op.side][op.op]);
    if (m_layerGroups && parts.sections[op.op] == Purpose::Model) {
        if (m_document.analysis(op.side).isInput(op.op))
            return NodeId::Root;
        if (const LayerRef layer = m_layerGroups->around(op); layer.layer != LayerId::None)
            return groupFor(layer);
    }
    const NodeId home = homeBesideFeeder(op);
    return home != NodeId::None ? home : groupFor(parts.sections[op.op], op.side, m_drawnScopes[op.side][op.op]);
}

// With no scopes to map, or those of another framework, an op of the secondary side joins what feeds it.
NodeId OutlineTree::homeBesideFeeder(OpRef op) const
{
    const Graph& graph = m_document.graph(op.side);
    const Outline::SideParts& parts = m_outline.m_parts[op.side];
    if (op.side == m_primary || (graph.scopes().size() > 1 && !m_outline.counterparts().goesByGroups()))
        return NodeId::None;
    for (const TensorId input : graph.op(op.op).inputs) {
        const NodeId feeder =
            input == TensorId::None ? NodeId::None : parts.nodes[parts.origins[graph.producer(input)]];
        if (feeder == NodeId::None || m_outline.node(feeder).section != parts.sections[op.op])
            continue;
        NodeId home = m_outline.node(feeder).parent;
        while (m_outline.node(home).kind == NodeKind::Layer)
            home = m_outline.node(home).parent;
        return home;
    }
    return NodeId::None;
}

// Each section has its own copy of the scopes that it has ops in.
NodeId OutlineTree::groupFor(Purpose section, Side side, ScopeId scope)
{
    if (side != m_primary && m_primaryScopes[scope] != ScopeId::None)
        return groupFor(section, m_primary, m_primaryScopes[scope]);
    if (scope == ScopeId::Root && section == Purpose::Model)
        return NodeId::Root;
    if (m_layerGroups && section == Purpose::Model && isPlainCall(m_document.graph(side), scope))
        return groupFor(section, side, m_document.graph(side).scope(scope).parent);
    for (NodeId known = m_latestGroups[side][scope]; known != NodeId::None; known = m_earlierGroups[known]) {
        if (m_outline.node(known).section == section)
            return known;
    }

    OutlineNode group{.kind = NodeKind::Section, .section = section, .parent = NodeId::Root};
    group.scopes = {ScopeId::Root, ScopeId::Root};
    if (scope != ScopeId::Root) {
        group.kind = NodeKind::Scope;
        group.parent = groupFor(section, side, m_document.graph(side).scope(scope).parent);
        group.scopes[side] = scope;
        group.scopes[opposite(side)] =
            side == m_primary && !m_secondaryScopes.empty() ? m_secondaryScopes[scope] : ScopeId::None;
    }
    const NodeId id = add(group);
    m_earlierGroups.resize(indexOf(id) + 1);
    m_earlierGroups[id] = std::exchange(m_latestGroups[side][scope], id);
    return id;
}

NodeId OutlineTree::groupFor(LayerRef layer)
{
    if (const NodeId known = m_layerNodes[layer.side][layer.layer]; known != NodeId::None)
        return known;
    const ScopeId scope = m_layerGroups->scopeOf(layer);
    const LayerRef outer = m_layerGroups->around(layer);
    // A call stays with its bodies, whatever plumbing it hosts.
    const OpId main = m_outline.layers(layer.side)[layer.layer].main;
    const ScopeId home = m_document.graph(layer.side).bodiesOf(main).empty() ? scope : m_drawnScopes[layer.side][main];
    OutlineNode group{.kind = NodeKind::Layer,
                      .parent =
                          outer.layer == LayerId::None ? groupFor(Purpose::Model, layer.side, home) : groupFor(outer),
                      .layer = layer.layer,
                      .layerSide = layer.side};
    group.scopes[layer.side] = scope;
    if (layer.side == m_primary && !m_secondaryScopes.empty())
        group.scopes[opposite(layer.side)] = m_secondaryScopes[scope];
    return m_layerNodes[layer.side][layer.layer] = add(group);
}

NodeId OutlineTree::groupFor(BandId band)
{
    if (m_bandNodes[band] == NodeId::None) {
        // It goes where its main layer is, though it may have taken in a reshape from far away.
        const BandSide& own = m_outline.m_bands[band].sides[m_primary];
        const BandStep& lead = own.steps[own.lead];
        const ScopeId scope = scopeAround(m_document.graph(m_primary),
                                          lead.layer == LayerId::None ? std::span(&lead.main, 1)
                                                                      : m_outline.layers(m_primary)[lead.layer].ops);
        m_bandNodes[band] = add({.kind = NodeKind::Layer,
                                 .parent = groupFor(Purpose::Model, m_primary, scope),
                                 .band = band,
                                 .layerSide = m_primary});
    }
    return m_bandNodes[band];
}

void OutlineTree::addOutputs()
{
    FlatMap<std::uint64_t, NodeId> outputOfSource;
    for (const Side side : m_outline.sides()) {
        const Analysis& analysis = m_document.analysis(side);
        const Graph& graph = analysis.graph();
        const Outline::SideParts& parts = m_outline.m_parts[side];
        for (const TensorId output : analysis.outputs()) {
            const OpId op = graph.producer(output);
            const TensorId shown = shownTensor(graph, parts.appearances, output);
            const NodeId source = parts.nodes[graph.producer(shown)];
            // Of the results that nothing reads, only some are worth a box.
            const bool isWanted = !graph.top().results.empty() || (analysis.flow().content(op) == Content::Data &&
                                                                   !analysis.isInput(op) && !isStrayCopy(analysis, op));
            if (!isWanted || m_outline.node(source).section != Purpose::Model)
                continue;
            const NodeId around = m_outline.node(source).parent;
            NodeId& node =
                *outputOfSource
                     .tryEmplace(indexOf(m_outline.bandOf(around) ? around : source) << 32U | graph.outputIndex(shown),
                                 NodeId::None)
                     .first;
            if (node == NodeId::None || m_outline.node(node).isOn(side))
                node = add({.kind = NodeKind::Output, .parent = NodeId::Root});
            OutlineNode& end = m_outline.m_nodes[node];
            end.ops[side] = op;
            end.outputs[side] = output;
            end.opCounts[side] = 1;
            m_outline.m_links.push_back({source, node, shown, side});
        }
    }
}

NodeId OutlineTree::add(OutlineNode node)
{
    ++m_outline.m_nodes[node.parent].childCount;
    return m_outline.m_nodes.add(node);
}

// A scope around a single box is only a longer name for it, and the section Gradients needs no frame "gradients".
void OutlineTree::dissolveLoneWrappers()
{
    IdVector<NodeId, OutlineNode>& nodes = m_outline.m_nodes;
    IdVector<NodeId, NodeId> heirs(nodes.size(), NodeId::Root); // Who holds a node's children from now on.
    for (const NodeId id : IdRange<NodeId>(1, nodes.size() - 1)) {
        OutlineNode& node = nodes[id];
        const NodeId parentId = heirs[node.parent];
        OutlineNode& parent = nodes[parentId];
        const bool isNamedLikeIt = parent.section == Purpose::Gradients || parent.section == Purpose::Savers ||
                                   parent.section == Purpose::Unused;
        const bool fillsSection =
            parent.kind == NodeKind::Section && parent.childCount == 1 && isNamedLikeIt && node.parent == parentId;
        const bool dissolves = node.kind == NodeKind::Scope && (node.childCount == 1 || fillsSection);
        if (dissolves && fillsSection) {
            parent.scopes = node.scopes;
            parent.childCount = node.childCount;
        }
        heirs[id] = dissolves ? parentId : id;
        node.parent = dissolves ? NodeId::None : parentId;
    }
}

// A scope that holds the whole model says nothing about it.
void OutlineTree::dissolveModelWrappers()
{
    OutlineNodes& nodes = m_outline.m_nodes;
    for (;;) {
        std::vector<NodeId> parts;
        std::ranges::copy_if(nodes.ids(), std::back_inserter(parts), [&](NodeId id) {
            return nodes[id].parent == NodeId::Root && nodes[id].section == Purpose::Model && !nodes[id].isInput;
        });
        if (parts.size() != 1 || nodes[parts.front()].kind != NodeKind::Scope)
            return;
        nodes[NodeId::Root].scopes = nodes[parts.front()].scopes;
        nodes[parts.front()].parent = NodeId::None;
        for (OutlineNode& node : nodes)
            node.parent = node.parent == parts.front() ? NodeId::Root : node.parent;
    }
}

} // namespace twinscope
