// An alignment while it is being made: the pairs so far, and what they have shown about the two graphs' names.
#pragma once

#include "engine/align/Traits.h"

namespace twinscope {

using OpPair = BySide<OpId>;

class Matching {
public:
    Matching(const TraitGraph& left, const TraitGraph& right);

    const Graph& graph(Side side) const { return m_sides[side]->graph; }
    const Flow& flow(Side side) const { return m_sides[side]->flow; }
    const Op& op(Side side, OpId id) const { return graph(side).op(id); }
    const Traits& traits(Side side, OpId id) const { return m_sides[side]->traits[id]; }
    Content content(Side side, OpId id) const { return flow(side).content(id); }
    bool haveGradients() const { return m_sides.left->hasGradients && m_sides.right->hasGradients; }

    OpId twin(Side side, OpId id) const { return m_matches[side][id].twin; }
    bool isFree(Side side, OpId id) const { return twin(side, id) == OpId::None; }
    bool areFree(OpPair pair) const { return isFree(Side::Left, pair.left) && isFree(Side::Right, pair.right); }
    const std::vector<OpPair>& pairs() const { return m_pairs; }
    const BySide<IdVector<OpId, Match>>& matches() const { return m_matches; }
    void add(OpPair pair, MatchReason reason);
    // The ops that were unmatched when they were last listed, ascending.
    std::span<const OpId> freeOps(Side side) const { return m_freeOps[side]; }
    void listFreeOps();
    // Whether both ops of the pair at this position have an unmatched neighbour, which a match needs in order to
    // spread.
    bool isOpen(std::size_t position, Direction direction);

    // The scope that held the twin of the first op matched in this one, or None.
    ScopeId twinScope(Side side, ScopeId scope) const { return m_twinScopes[side][scope]; }
    bool shareScope(OpPair pair) const;
    // Whether the names are the same but for numbers and for the scopes that are known to be renamed.
    bool namesAgree(OpPair pair) const;
    // Whether they have agreed so far nearly always, so that a disagreement is evidence.
    bool trustsNames() const;

private:
    BySide<const TraitGraph*> m_sides;
    BySide<IdVector<OpId, Match>> m_matches;
    BySide<IdVector<ScopeId, ScopeId>> m_twinScopes;
    std::vector<OpPair> m_pairs;
    std::vector<std::array<bool, 2>> m_isClosed; // For each pair and direction, once that has been seen.
    BySide<std::vector<OpId>> m_freeOps;
    std::size_t m_agreeingNames = 0;
};

} // namespace twinscope
