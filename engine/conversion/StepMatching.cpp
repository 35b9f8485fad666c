#include "engine/conversion/StepMatching.h"

#include "engine/base/Hash.h"
#include "engine/conversion/Outlooks.h"

#include <algorithm>
#include <tuple>

namespace twinscope::steps {
namespace {

class StepMatcher {
public:
    StepMatcher(Models models, const std::function<bool(BySide<OpId>)>& areSameOps)
        : m_left(*models.left)
        , m_right(*models.right)
        , m_outlooks{Outlooks(m_left), Outlooks(m_right)}
        , m_result{.models = models, .twins = IdVector<StepId, Twin>(m_right.flow.steps.size())}
        , m_context{models, m_result.twins, areSameOps}
        , m_isClaimed(m_left.flow.steps.size())
        , m_anchors(m_right.flow.steps.size())
    {
        for (const Side side : bothSides) {
            const Outlooks& outlooks = outlooksOf(side);
            m_result.isLive[side] = outlooks.isLive;
            m_result.isAccountedFor[side].resize(outlooks.isLive.size());
            for (const StepId id : outlooks.isLive.ids()) {
                if (outlooks.isLive[id] && !m_byFuture[side].tryEmplace(futureOf(side, id), id).second)
                    m_byFuture[side][futureOf(side, id)] = StepId::None;
            }
        }
    }

    StepMatching run(const std::vector<InputPair>& inputs, const std::stop_token& stop) &&
    {
        for (const InputPair& pair : inputs)
            matchInputs(pair);
        for (const bool live : {true, false}) {
            for (const StepId id : m_right.flow.steps.ids()) {
                if (stop.stop_requested() || m_right[id].kind <= StepKind::Output || m_result.isLive.right[id] != live)
                    continue;
                live ? matchLive(id) : matchUnused(id);
            }
            if (live)
                matchOutputs(std::ranges::any_of(inputs, [](const InputPair& pair) { return !pair.order.empty(); }));
        }
        return std::move(m_result);
    }

private:
    struct Candidate {
        StepId id;
        std::size_t distance;
    };

    struct Candidates {
        std::vector<StepId> ids;
        bool areAll = true;
    };
    struct Reach {
        std::ptrdiff_t before;
        std::ptrdiff_t after;
    };
    static constexpr Reach nextInLine = {0, 16};
    static constexpr Reach farthest = {256, 768};

    const Outlooks& outlooksOf(Side side) const { return m_outlooks.at(indexOf(side)); }

    std::uint64_t futureOf(Side side, StepId id) const
    {
        return hashMix(outlooksOf(side).hashes[id].back(), indexOf((*m_result.models[side])[id].kind));
    }

    // How far ahead the two look alike.
    std::ptrdiff_t agreement(StepId left, StepId right) const
    {
        const auto& ours = outlooksOf(Side::Left).hashes[left];
        return std::ranges::mismatch(ours, outlooksOf(Side::Right).hashes[right]).in1 - ours.begin();
    }

    void accept(StepId right, StepMatch match)
    {
        const StepId left = match.twin.left;
        if (m_result.isLive.right[right]) {
            const auto isInWeights = [](const Discrepancy& each) {
                return each.kind == Discrepancy::Kind::Weights || each.kind == Discrepancy::Kind::Bias ||
                       each.kind == Discrepancy::Kind::Absent;
            };
            m_result.alikeCount += std::ranges::all_of(match.discrepancies, isInWeights) ? 1 : 0;
            m_result.hasLooseTwins = m_result.hasLooseTwins || match.twin.isLoose;
            if (match.weights && m_left[left].operands[1].numbers->isLearned)
                m_result.weights.push_back({{left, right}, *match.weights});
            std::ranges::move(match.discrepancies, std::back_inserter(m_result.discrepancies));
            match.absorbed.left.push_back(left);
            match.absorbed.right.push_back(right);
            for (const Side side : bothSides) {
                for (const StepId id : match.absorbed[side])
                    m_result.isAccountedFor[side][id] = true;
            }
            if (hasWeights(m_left[left].kind) && haveEqualScales(left, right))
                m_plainTwins[m_right[right].plain] = m_left[left].plain;
            m_isClaimed[left] = true;
        }
        if (m_left[left].kind != StepKind::Input)
            noteAsLastReader(left);
        m_result.twins[right] = std::move(match.twin);
    }

    void noteAsLastReader(StepId left)
    {
        const Values& operands = m_left[left].operands;
        for (const Value& operand : operands) {
            if (!operand.isConstant() && std::ssize(outlooksOf(Side::Left).consumers[operand.step]) > nextInLine.after)
                m_lastReaders[operand.step] = left;
        }
        if (std::ranges::all_of(operands, &Value::isConstant))
            m_lastReaders[StepId::None] = left;
    }

    bool haveEqualScales(StepId left, StepId right) const
    {
        const auto scaleOf = [](const Step& step) { return reshape(slice(step.scale(), 1, 0, 1), {-1}); };
        try {
            const auto tally = m_left[left].count == m_right[right].count
                                   ? tallyConstants(scaleOf(m_left[left]), scaleOf(m_right[right]))
                                   : std::nullopt;
            return tally && tally->differing == 0;
        } catch (const NotUnderstood&) {
            return false;
        }
    }

    void matchInputs(const InputPair& pair)
    {
        const StepId left = m_left.inputs.valueOr(pair.tensors.left, StepId::None);
        const StepId right = m_right.inputs.valueOr(pair.tensors.right, StepId::None);
        if (left == StepId::None || right == StepId::None)
            return;
        const BySide<const Shapes*> shapes = {&m_left.layers.shapes(), &m_right.layers.shapes()};
        StepMatch match{.twin = {left, wholeView({m_right[right].count})}};
        const std::optional<Sizes> sizes = shapes.left->shape(pair.tensors.left).toIntegers();
        if (!pair.fits || m_left[left].count != m_right[right].count) {
            match.twin.isLoose = true;
            match.discrepancies.push_back(
                {.kind = Discrepancy::Kind::Input,
                 .steps = {left, right},
                 .ops = {m_left[left].op, m_right[right].op},
                 .values = {shapes.left->text(pair.tensors.left), shapes.right->text(pair.tensors.right)},
                 .isReal = !pair.fits});
        } else if (sizes && !pair.order.empty() && m_left[left].count > 1) {
            Value input{.view = wholeView(*sizes)};
            match.twin.map = transpose(input, pair.order).view;
        }
        accept(right, std::move(match));
    }

    // The left steps that read this one, or with None those that read none. Of very many it gives those around the last
    // that found a twin, since two files mostly keep their order, and a fork must not take quadratic time.
    std::span<const StepId> readersOf(StepId left, Reach reach) const
    {
        const Outlooks& outlooks = outlooksOf(Side::Left);
        const std::span<const StepId> all = left == StepId::None ? outlooks.sources : outlooks.consumers[left];
        if (std::ssize(all) <= reach.before + reach.after)
            return all;
        const StepId* last = m_lastReaders.find(left);
        const std::ptrdiff_t middle = last ? std::ranges::lower_bound(all, *last) - all.begin() : 0;
        const std::ptrdiff_t start =
            std::clamp<std::ptrdiff_t>(middle - reach.before, 0, std::ssize(all) - reach.before - reach.after);
        return all.subspan(start, reach.before + reach.after);
    }

    // The left steps of its kind that read the twins of all that it reads, the likeliest first.
    Candidates directCandidates(StepId right, bool live, Reach reach) const
    {
        const Outlooks& left = outlooksOf(Side::Left);
        StepId leastRead = StepId::None;
        std::vector<StepId> wanted;
        for (const Value& operand : m_right[right].operands) {
            if (operand.isConstant())
                continue;
            const StepId twin = wanted.emplace_back(m_result.twins[operand.step].left);
            if (twin == StepId::None)
                return {};
            if (leastRead == StepId::None || left.consumers[twin].size() < left.consumers[leastRead].size())
                leastRead = twin;
        }
        const std::span<const StepId> readers = readersOf(leastRead, reach);
        std::vector<std::tuple<bool, std::ptrdiff_t, bool, StepId>> ranked;
        for (const StepId id : readers) {
            const auto readsIt = [&](StepId twin) { return std::ranges::binary_search(left.consumers[twin], id); };
            if (m_left[id].kind == m_right[right].kind && (!live || left.isLive[id]) &&
                std::ranges::all_of(wanted, readsIt))
                ranked.emplace_back(m_isClaimed[id], -agreement(id, right),
                                    hashOf(m_left[id].curve) != hashOf(m_right[right].curve), id);
        }
        std::ranges::sort(ranked);
        Candidates found{.areAll =
                             readers.size() == (wanted.empty() ? left.sources : left.consumers[leastRead]).size()};
        for (const auto& each : ranked)
            found.ids.push_back(std::get<StepId>(each));
        return found;
    }

    // In a wide fork, the twin is usually the next step in line. This tries that, where nothing could be likelier.
    bool acceptsNextInLine(StepId right)
    {
        const Candidates next = directCandidates(right, true, nextInLine);
        if (next.areAll || next.ids.empty() || m_isClaimed[next.ids[0]] ||
            agreement(next.ids[0], right) < static_cast<std::ptrdiff_t>(Outlooks::depths))
            return false;
        StepMatch match = compareSteps(m_context, {next.ids[0], right});
        if (!match.isExact())
            return false;
        accept(right, std::move(match));
        return true;
    }

    // The nearest left steps that are known to come before it.
    const std::vector<StepId>& anchorsOf(StepId right)
    {
        constexpr std::size_t mostAnchors = 4;
        std::vector<StepId>& anchors = m_anchors[right];
        for (const Value& operand : m_right[right].operands) {
            if (operand.isConstant())
                continue;
            const StepId twin = m_result.twins[operand.step].left;
            for (const StepId each : twin != StepId::None ? std::vector{twin} : m_anchors[operand.step]) {
                if (anchors.size() < mostAnchors && std::ranges::count(anchors, each) == 0)
                    anchors.push_back(each);
            }
        }
        return anchors;
    }

    // The free left steps of its kind that lie shortly after its anchors, or have just the same steps ahead.
    std::vector<Candidate> nearbyCandidates(StepId right)
    {
        constexpr std::size_t mostVisited = 96;
        constexpr std::size_t mostTried = 6;
        std::vector<Candidate> visited;
        for (const StepId anchor : anchorsOf(right))
            visited.push_back({anchor, 0});
        for (std::size_t at = 0; at < visited.size() && visited.size() < mostVisited; ++at) {
            for (const StepId next : readersOf(visited[at].id, farthest)) {
                if (visited.size() < mostVisited && m_result.isLive.left[next] && !m_isClaimed[next] &&
                    std::ranges::count(visited, next, &Candidate::id) == 0)
                    visited.push_back({next, visited[at].distance + 1});
            }
        }
        const StepId lookalike = m_byFuture.left.valueOr(futureOf(Side::Right, right), StepId::None);
        std::erase_if(visited, [&](const Candidate& each) { return each.id == lookalike; });
        if (lookalike != StepId::None)
            visited.push_back({lookalike, 1});
        std::erase_if(visited, [&](const Candidate& each) {
            return m_isClaimed[each.id] || m_left[each.id].kind != m_right[right].kind;
        });
        std::ranges::stable_sort(
            visited, {}, [&](const Candidate& each) { return std::pair(each.distance, -agreement(each.id, right)); });
        visited.resize(std::min(visited.size(), mostTried));
        return visited;
    }

    bool isPlausible(StepId right, const StepMatch& match) const
    {
        const StepId left = match.twin.left;
        if (match.hasEqualWeights())
            return true;
        // A later step with just the same steps ahead has the better claim.
        const StepId rival = m_byFuture.right.valueOr(futureOf(Side::Left, left), StepId::None);
        if (rival != StepId::None && rival > right)
            return false;
        const std::ptrdiff_t needed = match.areAllLinked ? 0 : match.linkedCount > 0 ? 1 : 2;
        return agreement(left, right) >= needed && (match.areAllLinked || m_left[left].kind != StepKind::Opaque);
    }

    void matchLive(StepId right)
    {
        constexpr std::size_t mostCompared = 256;
        if (acceptsNextInLine(right))
            return;
        std::vector<StepMatch> near;
        const auto tryStep = [&](StepId left) {
            StepMatch match = compareSteps(m_context, {left, right});
            if (match.isExact())
                accept(right, std::move(match));
            else if (!m_isClaimed[left])
                near.push_back(std::move(match));
            return m_result.twins[right].left != StepId::None;
        };
        Candidates found = directCandidates(right, true, farthest);
        std::vector<StepId> direct = std::move(found.ids);
        const bool triesAll = found.areAll && direct.size() <= mostCompared;
        direct.resize(std::min(direct.size(), mostCompared));
        if (std::ranges::any_of(direct, tryStep))
            return;
        for (const Candidate& each : nearbyCandidates(right)) {
            if (std::ranges::count(direct, each.id) == 0 && tryStep(each.id))
                return;
        }
        std::erase_if(near, [&](const StepMatch& match) { return !isPlausible(right, match); });
        const auto best = std::ranges::max_element(near, {}, [&](const StepMatch& match) {
            const bool isClose = match.weights && match.weights->differing * 2 < match.weights->count;
            return std::tuple(match.hasEqualWeights(), isClose, match.areAllLinked, match.linkedCount,
                              agreement(match.twin.left, right), -std::ssize(match.discrepancies));
        });
        if (best == near.end())
            return;
        for (Discrepancy& each : best->discrepancies)
            each.isReal = each.isReal && triesAll;
        accept(right, std::move(*best));
    }

    // A value that only pairs ops, such as a product before its bias. No weight is read again for it.
    void matchUnused(StepId right)
    {
        constexpr std::size_t mostCompared = 32;
        const bool isWeighted = hasWeights(m_right[right].kind);
        const StepId plainTwin = m_plainTwins.valueOr(m_right[right].plain, StepId::None);
        if (isWeighted && plainTwin == StepId::None)
            return;
        if (isWeighted)
            noteAsLastReader(plainTwin);
        const auto tryStep = [&](StepId left) {
            StepMatch match = compareSteps(m_context, {left, right}, isWeighted);
            if (isWeighted) // Its twin is known, and any other setting has been reported.
                std::erase_if(match.discrepancies,
                              [](const Discrepancy& each) { return each.kind == Discrepancy::Kind::Setting; });
            if (match.isExact())
                accept(right, std::move(match));
            return m_result.twins[right].left != StepId::None;
        };
        for (const Reach reach : {nextInLine, farthest}) {
            Candidates found = directCandidates(right, false, reach);
            std::erase_if(found.ids, [&](StepId left) { return isWeighted && m_left[left].plain != plainTwin; });
            found.ids.resize(std::min(found.ids.size(), mostCompared));
            if (std::ranges::any_of(found.ids, tryStep) || found.areAll)
                return;
        }
    }

    // Where the inputs' channels have moved, an output's may have moved with them.
    bool hasMovedChannels(StepId left, StepId right) const
    {
        const Value& ours = m_left[left].operands[0];
        const Value& theirs = m_right[right].operands[0];
        if (ours.isConstant() || theirs.isConstant() || ours.rank() < 4 || ours.rank() != theirs.rank())
            return false;
        const std::optional<View> view = composed(theirs.view, m_result.twins[theirs.step].map);
        try {
            // The batch axis is gone where it has a size of 1.
            return std::ranges::any_of(Sizes{2, 3}, [&](std::int64_t first) {
                return view == moveAxis(ours, first, -1).view || view == moveAxis(ours, -1, first).view;
            });
        } catch (const NotUnderstood&) {
            return false;
        }
    }

    std::optional<StepMatch> bestOutputFor(StepId right, std::span<const StepId> candidates, bool movesChannels) const
    {
        std::optional<StepMatch> best;
        const auto merit = [&](const StepMatch& match) {
            return std::tuple(match.isExact(), match.areAllLinked,
                              m_left[match.twin.left].operands[0].sizes() == m_right[right].operands[0].sizes());
        };
        for (const StepId left : candidates) {
            if (m_isClaimed[left])
                continue;
            StepMatch match = compareSteps(m_context, {left, right});
            if (movesChannels && match.areAllLinked && hasMovedChannels(left, right))
                std::erase_if(match.discrepancies,
                              [](const Discrepancy& each) { return each.kind == Discrepancy::Kind::Layout; });
            if (!best || merit(match) > merit(*best))
                best = std::move(match);
            if (best->isExact())
                break;
        }
        return best;
    }

    void matchOutputs(bool movesChannels)
    {
        constexpr std::size_t mostWeighed = 64;
        m_lastReaders = {};
        for (const StepId right : m_right.outputs) {
            for (const Reach reach : {nextInLine, farthest}) {
                const Candidates found = directCandidates(right, true, reach);
                std::optional<StepMatch> match = bestOutputFor(right, found.ids, movesChannels);
                if (match && match->isExact())
                    accept(right, std::move(*match));
                if (found.areAll || m_result.twins[right].left != StepId::None)
                    break;
            }
        }
        std::span<const StepId> free = m_left.outputs;
        for (const StepId right : m_right.outputs) {
            while (!free.empty() && m_isClaimed[free.front()])
                free = free.subspan(1);
            if (m_result.twins[right].left != StepId::None)
                continue;
            // Among very many, a difference may only be that of an output whose twin was not found.
            const bool weighsAll = free.size() <= mostWeighed;
            if (std::optional<StepMatch> match =
                    bestOutputFor(right, weighsAll ? free : free.first(1), movesChannels)) {
                for (Discrepancy& each : match->discrepancies)
                    each.isReal = each.isReal &&
                                  (weighsAll || m_left.outputs.size() <= static_cast<std::size_t>(farthest.before));
                accept(right, std::move(*match));
            }
        }
        m_lastReaders = {};
        std::vector<StepId> order;
        for (const StepId right : m_right.outputs)
            order.push_back(m_result.twins[right].left);
        m_result.areOutputsReordered = !std::ranges::is_sorted(order);
        for (const Side side : bothSides) {
            for (const StepId id : m_result.models[side]->outputs) {
                if (m_result.isAccountedFor[side][id])
                    continue;
                Discrepancy& lone = m_result.discrepancies.emplace_back(Discrepancy{Discrepancy::Kind::Output});
                lone.steps[side] = id;
                lone.ops[side] = (*m_result.models[side])[id].op;
            }
        }
    }

    const LoweredModel& m_left;
    const LoweredModel& m_right;
    std::array<Outlooks, 2> m_outlooks;
    StepMatching m_result;
    StepContext m_context;
    IdVector<StepId, bool> m_isClaimed;
    IdVector<StepId, std::vector<StepId>> m_anchors;
    BySide<FlatMap<std::uint64_t, StepId>> m_byFuture; // None where several have the same steps ahead.
    FlatMap<StepId, StepId> m_lastReaders;             // Of each left step with many, the last that found a twin.
    FlatMap<StepId, StepId> m_plainTwins;              // Steps whose weights agree before any scale.
};

} // namespace

StepMatching matchSteps(Models models, const std::vector<InputPair>& inputs,
                        const std::function<bool(BySide<OpId>)>& areSameOps, const std::stop_token& stop)
{
    return StepMatcher(models, areSameOps).run(inputs, stop);
}

} // namespace twinscope::steps
