// Grows an Outline's tree: a leaf for each box, under the scopes of the side that has more of them.
#pragma once

#include "engine/diagram/LayerGroups.h"
#include "engine/diagram/Outline.h"

namespace twinscope {

class OutlineTree {
public:
    explicit OutlineTree(Outline& outline);

    // This comes first, and needs nothing of the outline.
    void findDrawnScopes();
    // Afterwards a parent precedes its children.
    void grow();
    // Changes only parents and scopes. A node that is dropped has no parent.
    void dissolveWrappers();
    // Adds an Output for each of the model's outputs, with its link. Every op must have its node.
    void addOutputs();

private:
    void mapSecondaryScopes();
    void findBands();
    void addLeaves(Side side);
    NodeId homeOf(OpRef op);
    NodeId groupFor(Purpose section, Side side, ScopeId scope);
    NodeId groupFor(LayerRef layer);
    NodeId groupFor(BandId band);
    NodeId homeBesideFeeder(OpRef op) const;
    OpRef sharerOf(OpRef op) const;
    NodeId add(OutlineNode node);
    void dissolveLoneWrappers();
    void dissolveModelWrappers();

    Outline& m_outline;
    const Document& m_document;
    Side m_primary;
    BySide<IdVector<OpId, ScopeId>> m_drawnScopes;
    IdVector<ScopeId, ScopeId> m_primaryScopes;   // For each scope of the other side, or None.
    IdVector<ScopeId, ScopeId> m_secondaryScopes; // The way back.
    // A scope has a group in each section that it has ops in. Those are few, so they are chained.
    BySide<IdVector<ScopeId, NodeId>> m_latestGroups;
    IdVector<NodeId, NodeId> m_earlierGroups;
    BySide<IdVector<OpId, BandId>> m_bandOf; // Empty where there are no groups.
    IdVector<BandId, NodeId> m_bandNodes;
    FlatMap<OpId, OpId> m_sharers; // Where a group has one box on each side: the primary's op, by the other's.
    std::optional<LayerGroups> m_layerGroups;
    BySide<IdVector<LayerId, NodeId>> m_layerNodes;
};

} // namespace twinscope
