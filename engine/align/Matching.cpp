#include "engine/align/Matching.h"

#include <algorithm>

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
        m_freeOps[side].assign(graph(side).ops().begin(), graph(side).ops().end());
        m_twinScopes[side].resize(graph(side).scopes().size(), ScopeId::None);
    }
}

void Matching::add(OpPair pair, MatchReason reason)
{
    m_agreeingNames += areSpeltAlike(traits(Side::Left, pair.left), traits(Side::Right, pair.right)) ? 1 : 0;
    m_pairs.push_back(pair);
    m_isClosed.emplace_back();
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

void Matching::listFreeOps()
{
    for (const Side side : bothSides) {
        if (m_freeOps[side].size() + m_pairs.size() > m_matches[side].size())
            std::erase_if(m_freeOps[side], [&](OpId id) { return !isFree(side, id); });
    }
}

bool Matching::isOpen(std::size_t position, Direction direction)
{
    bool& isClosed = m_isClosed[position][indexOf(direction)];
    for (const Side side : bothSides) {
        isClosed = isClosed || std::ranges::none_of(flow(side).links(m_pairs[position][side], direction),
                                                    [&](const Link& link) { return isFree(side, link.op); });
    }
    return !isClosed;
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
