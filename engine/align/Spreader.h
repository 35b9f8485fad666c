// Takes candidates best first, and spreads each match to the neighbours of its two ops.
#pragma once

#include "engine/align/Evidence.h"

#include <queue>

namespace twinscope {

struct SpreadRules {
    Standard standard = Standard::Sure;
    bool bridgesGaps = false; // Looks past unmatched ops for the next ones that fit.
    bool breaksTies = false;  // Lets names, and then order, decide between ops that are otherwise alike.

    bool operator==(const SpreadRules&) const = default;
};

// Going best first is what gets an inserted layer right: matches spread towards it from above and from below, and
// the doubtful ones at its edge come last, when their ops are already taken.
class Spreader {
public:
    struct Member {
        OpId op = OpId::None;
        std::uint64_t key = 0; // Only members with equal keys can be matched.
        int bonus = 0;
    };
    using Group = BySide<std::span<Member>>;

    Spreader(Matching& matching, SpreadRules rules, std::stop_token stop);

    const Matching& matching() const { return m_matching; }

    // Going over all matches is most of what a pass costs. After this, only later ones spread.
    void skipEarlierMatches() { m_spreadCount = m_matching.pairs().size(); }
    void offer(const Candidate& candidate);
    // Offers those pairs of one kind in which each op is clearly the other's best. The members are reordered.
    void offerBestOf(Group group, MatchReason reason);
    // Matches at once, whatever the evidence.
    void impose(OpPair pair, MatchReason reason);
    // Spreads from all matches and offers, until no candidate meets the standard.
    void run();

private:
    struct Queued {
        int priority = 0;
        Candidate candidate;

        bool operator<(const Queued& other) const;
    };

    std::optional<int> priorityOf(const Candidate& candidate) const;
    void spreadFromNewPairs();
    void spreadFrom(std::size_t begin, std::size_t end);
    void offerNeighbours(OpPair pair, Direction direction);
    void offerAcrossGap(OpPair pair, Direction direction);
    void gatherBeyond(Side side, OpId start, Direction direction);
    void offerByKey(Group group, MatchReason reason, std::size_t level);
    void offerAlike(Group group, MatchReason reason, std::size_t level);
    void offerMutualBest(Group group, MatchReason reason);
    void breakTies(Group group);

    Matching& m_matching;
    SpreadRules m_rules;
    std::stop_token m_stop;
    std::vector<Queued> m_offers; // On their way into the queue.
    std::priority_queue<Queued> m_queue;
    std::size_t m_spreadCount = 0;         // Of the matching's pairs.
    BySide<std::vector<Member>> m_members; // Kept for its memory.
};

} // namespace twinscope
