#include "engine/align/Matching.h"

namespace twinscope {
namespace {

bool areSpeltAlike(const Traits& left, const Traits& right)
{
    return left.path == right.path || (left.label == right.label && left.folder == right.folder);
}

} // namespace

Matching::Matching(const TraitGraph& left, const TraitGraph& right)
    : m_sides{&left, &right}
{
    for (const Side side : bothSides) {
        m_matches[side].resize(graph(side).ops().size());
        m_twinScopes[side].resize(graph(side).scopes().size(), ScopeId::None);
    }
}

void Matching::add(OpPair pair, MatchReason reason)
{
    m_agreeingNames += areSpeltAlike(traits(Side::Left, pair.left), traits(Side::Right, pair.right)) ? 1 : 0;
    m_pairs.push_back(pair);
    for (const Side side : bothSides) {
        const Side other = opposite(side);
        m_matches[side][pair[side]] = {pair[other], reason};
        ScopeId own = op(side, pair[side]).scope;
        ScopeId theirs = op(other, pair[other]).scope;
        while (own != ScopeId::None && theirs != ScopeId::None && m_twinScopes[side][own] == ScopeId::None) {
            m_twinScopes[side][own] = theirs;
            own = graph(side).scope(own).parent;
            theirs = graph(other).scope(theirs).parent;
        }
    }
}

bool Matching::shareScope(OpPair pair) const
{
    const ScopeId left = op(Side::Left, pair.left).scope;
    const ScopeId right = op(Side::Right, pair.right).scope;
    return twinScope(Side::Left, left) == right || twinScope(Side::Right, right) == left;
}

bool Matching::namesAgree(OpPair pair) const
{
    const Traits& left = traits(Side::Left, pair.left);
    const Traits& right = traits(Side::Right, pair.right);
    return areSpeltAlike(left, right) || (left.label == right.label && shareScope(pair));
}

bool Matching::trustsNames() const
{
    return m_agreeingNames * 3 >= m_pairs.size() * 2;
}

} // namespace twinscope
