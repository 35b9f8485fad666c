#include "engine/align/Spreader.h"

#include "engine/base/FlatMap.h"
#include "engine/base/Parallel.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>

namespace twinscope {
namespace {

using Member = Spreader::Member;
using Group = Spreader::Group;

constexpr std::size_t mostPairsWeighed = 100; // A larger group is split by its members' traits first.
constexpr std::size_t longestBridge = 32;     // In ops.

constexpr int sameNameBonus = 2;
constexpr int rivalsPenalty = -3;
constexpr int tiePenalty = -12;
constexpr int otherReadersPenalty = -20;
constexpr int trainingPenalty = -28;
constexpr int mergedArgumentPenalty = -45;
constexpr int looseArgumentPenalty = -60;
constexpr int skippedLayerPenalty = -3;

// Ever finer ways to split a large group.
using SplitKey = std::uint64_t (*)(const Traits&);
constexpr auto splitKeys = std::to_array<SplitKey>({
    [](const Traits& traits) -> std::uint64_t { return traits.look; },
    [](const Traits& traits) { return hashMix(traits.width, traits.operands); },
    [](const Traits& traits) { return hashMix(traits.above[1], traits.below[1]); },
    [](const Traits& traits) { return hashMix(traits.above.back(), traits.below.back()); },
});

// Calls `visit` with the members of each key that both sides have. They keep their order.
template <typename Visit>
void forEachSharedKey(Group group, const Visit& visit)
{
    for (const Side side : bothSides) {
        if (!std::ranges::is_sorted(group[side], {}, &Member::key))
            std::ranges::stable_sort(group[side], {}, &Member::key);
    }
    while (!group.left.empty() && !group.right.empty()) {
        const std::uint64_t key = std::min(group.left.front().key, group.right.front().key);
        Group part;
        for (const Side side : bothSides) {
            const auto end =
                std::ranges::find_if(group[side], [key](const Member& member) { return member.key != key; });
            part[side] = {group[side].begin(), end};
            group[side] = {end, group[side].end()};
        }
        if (!part.left.empty() && !part.right.empty())
            visit(part);
    }
}

template <typename KeyOf>
void setKeys(const Matching& matching, Group group, const KeyOf& keyOf)
{
    for (const Side side : bothSides) {
        for (Member& member : group[side])
            member.key = keyOf(matching.traits(side, member.op));
    }
}

bool isSingle(Group group)
{
    return group.left.size() == 1 && group.right.size() == 1;
}

Candidate candidateOf(const Member& left, const Member& right, MatchReason reason, int bonus = 0)
{
    return {{left.op, right.op}, reason, left.bonus + right.bonus + bonus};
}

// A gradient follows its forward op and an argument the op that it feeds, so those go first.
int delayOf(const Evidence& evidence)
{
    if (evidence.mayBeInserted) // Matches that spread from below get there first.
        return otherReadersPenalty;
    if (evidence.contents.left != Content::Argument)
        return evidence.contents.left == Content::Training ? trainingPenalty : 0;
    if (evidence.below.shared == 0)
        return looseArgumentPenalty;
    // An optimizer merges equal arguments into one, which keeps the name of one of them.
    return evidence.below.open > 0 && !evidence.sameName ? mergedArgumentPenalty : 0;
}

// The unmatched constant that the op hands on after quantizing and dequantizing it, or None.
OpId quantizedConstant(const Matching& matching, Side side, OpId op)
{
    OpId source = op;
    for (int step = 0; step < 2 && matching.op(side, source).category() == OpCategory::Quantization; ++step) {
        const std::span<const Link> producers = matching.flow(side).producers(source);
        source = producers.empty() ? source : producers.front().op;
    }
    return source != op && matching.op(side, source).constant() && matching.isFree(side, source) ? source : OpId::None;
}

// The highest of some scores, and whether it stands alone.
struct Best {
    int score = std::numeric_limits<int>::min();
    std::size_t position = 0;
    bool isTied = false;

    void consider(int otherScore, std::size_t otherPosition)
    {
        if (otherScore > score)
            *this = {otherScore, otherPosition, false};
        else if (otherScore == score)
            isTied = true;
    }
};

} // namespace

bool Spreader::Queued::operator<(const Queued& other) const
{
    return std::tie(priority, other.candidate.ops.left, other.candidate.ops.right) <
           std::tie(other.priority, candidate.ops.left, candidate.ops.right);
}

Spreader::Spreader(Matching& matching, SpreadRules rules, std::stop_token stop)
    : m_matching(matching)
    , m_rules(rules)
    , m_stop(std::move(stop))
{
}

void Spreader::offer(const Candidate& candidate)
{
    if (const std::optional<int> priority = priorityOf(candidate))
        m_offers.push_back({*priority, candidate});
}

void Spreader::offerBestOf(Group group, MatchReason reason)
{
    setKeys(m_matching, group, [](const Traits& traits) { return traits.kind; });
    offerByKey(group, reason, 0);
}

void Spreader::impose(OpPair pair, MatchReason reason)
{
    if (m_matching.areFree(pair))
        m_matching.add(pair, reason);
}

void Spreader::run()
{
    for (spreadFromNewPairs(); !m_queue.empty() && !m_stop.stop_requested(); spreadFromNewPairs()) {
        const Queued best = m_queue.top();
        m_queue.pop();
        // The matches made since it was offered may speak against it.
        const std::optional<int> priority = priorityOf(best.candidate);
        if (priority && *priority < best.priority)
            m_queue.push({*priority, best.candidate});
        else if (priority)
            m_matching.add(best.candidate.ops, best.candidate.reason);
    }
}

std::optional<int> Spreader::priorityOf(const Candidate& candidate) const
{
    if (!m_matching.areFree(candidate.ops) || m_stop.stop_requested())
        return std::nullopt;
    const Evidence evidence = weigh(m_matching, candidate);
    if (!meets(m_rules.standard, evidence, candidate))
        return std::nullopt;
    return evidence.score + (evidence.sameName ? sameNameBonus : 0) + delayOf(evidence);
}

// Spreading only offers, and matches nothing, so two threads can share a long list.
void Spreader::spreadFromNewPairs()
{
    constexpr std::size_t worthAThread = 4096;
    const std::size_t end = m_matching.pairs().size();
    const std::size_t begin = std::exchange(m_spreadCount, end);
    if (end - begin < worthAThread) {
        spreadFrom(begin, end);
    } else {
        Spreader second(m_matching, m_rules, m_stop);
        const std::size_t middle = std::midpoint(begin, end);
        inParallel([&] { spreadFrom(begin, middle); }, [&] { second.spreadFrom(middle, end); });
        std::ranges::copy(second.m_offers, std::back_inserter(m_offers));
    }
    for (const Queued& offered : m_offers)
        m_queue.push(offered);
    m_offers.clear();
}

void Spreader::spreadFrom(std::size_t begin, std::size_t end)
{
    for (std::size_t at = begin; at < end && !m_stop.stop_requested(); ++at) {
        const OpPair pair = m_matching.pairs()[at];
        for (const Direction direction : bothDirections) {
            if (!m_matching.isOpen(at, direction))
                continue;
            offerNeighbours(pair, direction);
            if (m_rules.bridgesGaps)
                offerAcrossGap(pair, direction);
        }
    }
}

void Spreader::offerNeighbours(OpPair pair, Direction direction)
{
    // An input that one op lacks moves the later ones along.
    const Op& left = m_matching.op(Side::Left, pair.left);
    const bool slotsMatter = direction == Direction::Down || left.category() == OpCategory::Saver ||
                             left.inputs.size() == m_matching.op(Side::Right, pair.right).inputs.size();
    for (const Side side : bothSides) {
        std::vector<Member>& members = m_members[side];
        members.clear();
        for (const Link& link : m_matching.flow(side).links(pair[side], direction)) {
            const bool isFollowed =
                direction == Direction::Down || !link.isListing() || (link.isControl() && m_rules.breaksTies);
            if (!isFollowed || !m_matching.isFree(side, link.op))
                continue;
            const std::uint64_t role = slotsMatter || link.isControl() ? hashMix(link.slot, link.port) : 0;
            const std::uint64_t key = hashMix(role, m_matching.traits(side, link.op).kind);
            if (members.empty() || members.back().op != link.op || members.back().key != key) // As in x * x.
                members.push_back({link.op, key});
            if (const OpId source =
                    direction == Direction::Up ? quantizedConstant(m_matching, side, link.op) : OpId::None;
                source != OpId::None)
                members.push_back({source, hashMix(role, m_matching.traits(side, source).kind)});
        }
        if (members.empty())
            return;
    }
    offerByKey({m_members.left, m_members.right},
               direction == Direction::Up ? MatchReason::SameConsumers : MatchReason::SameInputs, 0);
}

void Spreader::offerAcrossGap(OpPair pair, Direction direction)
{
    for (const Side side : bothSides) {
        gatherBeyond(side, pair[side], direction);
        if (m_members[side].empty())
            return;
    }
    offerBestOf({m_members.left, m_members.right}, MatchReason::AcrossGap);
}

// The nearest unmatched ops in one direction, in the same content. Data and weights count as one here.
void Spreader::gatherBeyond(Side side, OpId start, Direction direction)
{
    const Flow& flow = m_matching.flow(side);
    const auto strays = [own = flow.content(start)](Content content) {
        return content != own && (own == Content::Argument || own == Content::Training ||
                                  content == Content::Argument || content == Content::Training);
    };
    std::vector<Member>& members = m_members[side];
    members.clear();
    const auto stepFrom = [&](OpId from, int bonus) {
        for (const Link& link : flow.links(from, direction)) {
            if (members.size() == longestBridge)
                return;
            if (!link.isControl() && !strays(flow.content(link.op)) && m_matching.isFree(side, link.op) &&
                std::ranges::find(members, link.op, &Member::op) == members.end())
                members.push_back({.op = link.op, .bonus = bonus});
        }
    };
    stepFrom(start, 0);
    for (std::size_t at = 0; at < members.size() && members.size() < longestBridge; ++at) {
        const Member from = members[at];
        stepFrom(from.op, from.bonus + (startsLayer(m_matching.op(side, from.op)) ? skippedLayerPenalty : 0));
    }
}

void Spreader::offerByKey(Group group, MatchReason reason, std::size_t level)
{
    forEachSharedKey(group, [&](Group part) { offerAlike(part, reason, level); });
}

void Spreader::offerAlike(Group group, MatchReason reason, std::size_t level)
{
    if (isSingle(group)) {
        offer(candidateOf(group.left[0], group.right[0], reason, level == 0 ? 0 : rivalsPenalty));
    } else if (group.left.size() * group.right.size() <= mostPairsWeighed) {
        offerMutualBest(group, reason);
    } else if (level < splitKeys.size()) {
        setKeys(m_matching, group, splitKeys[level]);
        offerByKey(group, reason, level + 1);
    } else if (m_rules.breaksTies && reason != MatchReason::AcrossGap) {
        breakTies(group);
    }
}

void Spreader::offerMutualBest(Group group, MatchReason reason)
{
    BySide<std::vector<Best>> best = {std::vector<Best>(group.left.size()), std::vector<Best>(group.right.size())};
    for (std::size_t left = 0; left < group.left.size(); ++left) {
        for (std::size_t right = 0; right < group.right.size(); ++right) {
            const int score = weigh(m_matching, candidateOf(group.left[left], group.right[right], reason)).score;
            best.left[left].consider(score, right);
            best.right[right].consider(score, left);
        }
    }
    BySide<std::vector<Member>> tied;
    for (const Side side : bothSides) {
        for (std::size_t at = 0; at < group[side].size(); ++at) {
            const Best& own = best[side][at];
            const Best& theirs = best[opposite(side)][own.position];
            if (own.score != theirs.score)
                continue;
            if (own.isTied || theirs.isTied)
                tied[side].push_back(group[side][at]);
            else if (side == Side::Left)
                offer(candidateOf(group.left[at], group.right[own.position], reason, rivalsPenalty));
        }
    }
    if (m_rules.breaksTies && reason != MatchReason::AcrossGap) {
        const Group ties = {tied.left, tied.right};
        setKeys(m_matching, ties, splitKeys.front());
        forEachSharedKey(ties, [this](Group part) { breakTies(part); });
    }
}

// Equal names go first. What is left goes by order, but only if the counts agree: else any of them could be the new
// one.
void Spreader::breakTies(Group group)
{
    BySide<std::vector<Member>> inOrder = {{group.left.begin(), group.left.end()},
                                           {group.right.begin(), group.right.end()}};
    BySide<FlatMap<OpId, bool>> named;
    setKeys(m_matching, group, [](const Traits& traits) { return traits.name; });
    forEachSharedKey(group, [&](Group part) {
        if (!isSingle(part) || part.left[0].key == 0)
            return;
        offer(candidateOf(part.left[0], part.right[0], MatchReason::Name, tiePenalty));
        for (const Side side : bothSides)
            named[side][part[side][0].op] = true;
    });
    if (inOrder.left.size() != inOrder.right.size())
        return;
    for (const Side side : bothSides)
        std::erase_if(inOrder[side], [&](const Member& member) { return named[side].contains(member.op); });
    for (std::size_t at = 0; at < inOrder.left.size(); ++at)
        offer(candidateOf(inOrder.left[at], inOrder.right[at], MatchReason::Order, tiePenalty));
}

} // namespace twinscope
