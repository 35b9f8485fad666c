#include "engine/align/Seeds.h"

#include "engine/align/UniquePairs.h"
#include "engine/align/ValueHash.h"
#include "engine/analysis/PassThrough.h"
#include "engine/base/Parallel.h"
#include "engine/names/Naming.h"

#include <algorithm>
#include <functional>

namespace twinscope {
namespace {

constexpr int landmarkBonus = 8;
constexpr int twinScopeBonus = 4;
constexpr std::size_t mostLinksNear = 8;

std::uint64_t fingerprintOf(const Traits& traits, std::size_t level)
{
    return hashMix(hashMix(traits.look, traits.width), hashMix(traits.above[level], traits.below[level]));
}

bool carriesWeights(const Op& op)
{
    return op.kind == OpKind::Variable || startsLayer(op);
}

std::uint64_t valuesOfWeight(const Matching& matching, Side side, OpId id)
{
    const bool isStored =
        matching.content(side, id) == Content::Weight && matching.op(side, id).kind == OpKind::Constant;
    return isStored ? matching.traits(side, id).values : noKey;
}

// A variable, or the constant that it was frozen into.
bool holdsWeight(const Matching& matching, Side side, OpId id)
{
    return matching.content(side, id) == Content::Weight && matching.op(side, id).holdsValue();
}

template <typename IsMember>
void offerBestAmong(Spreader& spreader, const IsMember& isMember)
{
    const Matching& matching = spreader.matching();
    BySide<std::vector<Spreader::Member>> members;
    for (const Side side : bothSides) {
        for (const OpId id : matching.freeOps(side)) {
            if (matching.isFree(side, id) && matching.graph(side).top().ops.contains(id) &&
                isMember(matching.flow(side), id))
                members[side].push_back({id});
        }
    }
    spreader.offerBestOf({members.left, members.right}, MatchReason::Boundary);
}

// The free producer in each ordered slot of a matched op, where both twins have one.
template <typename Visit>
void forEachFreeProducerPair(const Matching& matching, OpPair pair, const Visit& visit)
{
    const Op& left = matching.op(Side::Left, pair.left);
    const Op& right = matching.op(Side::Right, pair.right);
    if (left.inputs.size() != right.inputs.size())
        return;
    for (std::size_t slot = 0; slot < left.inputs.size(); ++slot) {
        const OpPair producers = {matching.graph(Side::Left).producer(left.inputs[slot]),
                                  matching.graph(Side::Right).producer(right.inputs[slot])};
        if (producers.left != OpId::None && producers.right != OpId::None && matching.areFree(producers))
            visit(producers);
    }
}

// The nearest matched op of the forward pass that reads the op's value, or whose result is combined with that value.
OpId modelOpNear(const Matching& matching, Side side, OpId id, int steps)
{
    const Flow& flow = matching.flow(side);
    const auto isAnchor = [&](const Link& link) {
        return flow.content(link.op) == Content::Data && !matching.isFree(side, link.op);
    };
    for (const Link& link : flow.consumers(id).first(std::min(flow.consumers(id).size(), mostLinksNear))) {
        if (isAnchor(link))
            return link.op;
        const std::span<const Link> others = flow.producers(link.op);
        const auto other = others.size() == 2 ? std::ranges::find_if(others, isAnchor) : others.end();
        if (other != others.end())
            return other->op;
        const bool isRead = steps > 0 && matching.op(side, link.op).flags().passesThrough;
        if (const OpId found = isRead ? modelOpNear(matching, side, link.op, steps - 1) : OpId::None;
            found != OpId::None)
            return found;
    }
    return OpId::None;
}

// Tells a mean that starts at zero from a variance that starts at one.
std::uint64_t initialValueOf(const Matching& matching, Side side, OpId variable)
{
    for (const Link& link : matching.flow(side).consumers(variable)) {
        const std::span<const Link> inputs = matching.flow(side).producers(link.op);
        if (matching.op(side, link.op).category() != OpCategory::Assign || inputs.size() != 2)
            continue;
        if (const Constant* constant = matching.op(side, inputs.back().op).constant())
            return hashOf(constant);
    }
    return 0;
}

// The weight that holds a batch norm's mean or variance. In training it is no operand, and only meets a result.
OpId storedStatisticOf(const Matching& matching, Side side, OpId norm, OperandRole statistic)
{
    const Graph& graph = matching.graph(side);
    const Op& op = graph.op(norm);
    const auto weightBehind = [&](TensorId tensor) {
        const OpId source = sourceOf(graph, tensor);
        return source != OpId::None && holdsWeight(matching, side, source) ? source : OpId::None;
    };
    const std::size_t result = statistic == OperandRole::Mean ? 1 : 2;
    for (const Use& use : result < op.outputs.size() ? graph.uses(op.outputs[result]) : std::span<const Use>()) {
        const std::span<const TensorId> inputs = graph.op(use.op).inputs;
        if (const OpId weight = inputs.size() == 2 ? weightBehind(inputs[1 - use.input]) : OpId::None;
            weight != OpId::None)
            return weight;
    }
    for (std::size_t at = 0; at < op.inputs.size(); ++at) {
        if (const OpId weight = op.operand(at).role == statistic ? weightBehind(op.inputs[at]) : OpId::None;
            weight != OpId::None)
            return weight;
    }
    return OpId::None;
}

// The arguments that are made for unmatched ops of the forward pass alone, and are matched only if those are.
IdVector<OpId, bool> findWaitingArguments(const Matching& matching, Side side)
{
    const Flow& flow = matching.flow(side);
    IdVector<OpId, bool> isWaiting(flow.order().size(), false);
    std::for_each(flow.order().rbegin(), flow.order().rend(), [&](OpId id) {
        if (flow.content(id) != Content::Argument || !matching.isFree(side, id))
            return;
        const auto waits = [&](const Link& link) {
            return isWaiting[link.op] || (flow.content(link.op) == Content::Data && matching.isFree(side, link.op));
        };
        const auto allows = [&](const Link& link) { return waits(link) || flow.content(link.op) == Content::Training; };
        isWaiting[id] =
            std::ranges::any_of(flow.consumers(id), waits) && std::ranges::all_of(flow.consumers(id), allows);
    });
    return isWaiting;
}

bool readSameData(const Evidence& evidence)
{
    return evidence.above.shared > 0 && evidence.above.open == 0 && evidence.contents.left == evidence.contents.right &&
           evidence.contents.left != Content::Argument;
}

} // namespace

void seedBoundary(Spreader& spreader)
{
    const Matching& matching = spreader.matching();
    // Callers feed inputs by name, so a name that somebody chose settles it.
    const auto chosenInputName = [&](Side side, OpId id) -> std::uint64_t {
        const Op& op = matching.op(side, id);
        const bool isChosen = matching.content(side, id) == Content::Data && op.kind == OpKind::Input &&
                              op.body == BodyId::Top && op.label != op.type->name &&
                              !matching.graph(side).naming().splitCounter(op.name).counter;
        return isChosen ? matching.traits(side, id).name : noKey;
    };
    for (const OpPair pair : uniquePairs(matching, chosenInputName))
        spreader.impose(pair, MatchReason::Boundary);
    for (const Direction direction : bothDirections)
        offerBestAmong(spreader, [direction](const Flow& flow, OpId id) { return flow.isEnd(id, direction); });
}

void seedKeptWeights(Spreader& spreader)
{
    const Matching& matching = spreader.matching();
    // If all values are in both graphs, one that has moved was put into the wrong layer and says nothing about it.
    BySide<std::uint64_t> sums;
    for (const Side side : bothSides) {
        for (const OpId id : matching.graph(side).ops())
            sums[side] += valuesOfWeight(matching, side, id);
    }
    if (sums.left == sums.right)
        return;
    for (const OpPair pair : uniquePairs(matching, std::bind_front(valuesOfWeight, std::cref(matching))))
        spreader.offer({pair, MatchReason::Fingerprint, landmarkBonus});
}

void seedLandmarks(Spreader& spreader)
{
    const Matching& matching = spreader.matching();
    const auto weightValues = std::bind_front(valuesOfWeight, std::cref(matching));
    const auto nameWithoutNumbers = [&](Side side, OpId id) -> std::uint64_t {
        const Traits& traits = matching.traits(side, id);
        return carriesWeights(matching.op(side, id)) && traits.name != 0
                   ? hashMix(hashMix(traits.path, traits.kind), traits.block)
                   : noKey;
    };
    for (const auto& pairs : {uniquePairs(matching, weightValues), uniquePairs(matching, nameWithoutNumbers)}) {
        for (const OpPair pair : pairs)
            spreader.offer({pair, MatchReason::Fingerprint, landmarkBonus});
    }
    seedBoundary(spreader);
}

void seedFingerprints(Spreader& spreader)
{
    const Matching& matching = spreader.matching();
    for (const std::size_t level : {sightRadii.size() - 1, std::size_t{1}}) {
        const auto fingerprint = [&](Side side, OpId id) {
            const Traits& traits = matching.traits(side, id);
            // Its neighbours look past an op that only hands a value on, so its own view is short of theirs.
            const bool isTelling = matching.content(side, id) == Content::Data && !traits.followsLayer &&
                                   !nearlyPassesThrough(matching.op(side, id));
            return isTelling ? fingerprintOf(traits, level) : noKey;
        };
        for (const OpPair pair : uniquePairs(matching, fingerprint))
            spreader.offer({pair, MatchReason::Fingerprint});
    }
}

void seedStrandedVariables(Spreader& spreader)
{
    const Matching& matching = spreader.matching();
    for (std::size_t at = 0, count = matching.pairs().size(); at < count; ++at) { // The list grows meanwhile.
        const OpPair norms = matching.pairs()[at];
        if (matching.op(Side::Left, norms.left).kind != OpKind::BatchNorm)
            continue;
        for (const OperandRole statistic : {OperandRole::Mean, OperandRole::Variance}) {
            const OpPair stored = {storedStatisticOf(matching, Side::Left, norms.left, statistic),
                                   storedStatisticOf(matching, Side::Right, norms.right, statistic)};
            if (stored.left != OpId::None && stored.right != OpId::None)
                spreader.impose(stored, MatchReason::SameConsumers);
        }
    }
    const auto layerAndStart = [&](Side side, OpId id) {
        const OpId near =
            matching.op(side, id).kind == OpKind::Variable ? modelOpNear(matching, side, id, 1) : OpId::None;
        if (near == OpId::None)
            return noKey;
        const OpId anchor = side == Side::Left ? near : matching.twin(side, near);
        return hashMix(hashMix(indexOf(anchor), matching.traits(side, id).width), initialValueOf(matching, side, id));
    };
    for (const OpPair pair : uniquePairs(matching, layerAndStart))
        spreader.offer({pair, MatchReason::AcrossGap});
}

void seedNames(Spreader& spreader)
{
    const Matching& matching = spreader.matching();
    // A common op needs the same surroundings as well, since counters hand its name to whichever comes first.
    const auto likeness = [&](Side side, OpId id) -> std::uint64_t {
        const Traits& traits = matching.traits(side, id);
        // An exporter's names for its constants count on from each other, and stand for nothing.
        const bool isNamedWeight = holdsWeight(matching, side, id) && !matching.op(side, id).isSynthetic();
        return carriesWeights(matching.op(side, id)) || isNamedWeight ? traits.kind : fingerprintOf(traits, 1);
    };
    const auto nameInTwinScope = [&](Side side, OpId id) {
        const Op& op = matching.op(side, id);
        std::uint64_t path = hashText(op.label);
        ScopeId scope = op.scope;
        // A variable that nothing reads may be alone in its scope, which then has no twin yet.
        while (holdsWeight(matching, side, id) && scope != ScopeId::Root &&
               matching.twinScope(side, scope) == ScopeId::None) {
            path = hashMix(path, hashText(matching.graph(side).scope(scope).name));
            scope = matching.graph(side).scope(scope).parent;
        }
        scope = side == Side::Left ? scope : matching.twinScope(side, scope);
        return scope == ScopeId::None || op.name.empty() ? noKey
                                                         : hashMix(hashMix(indexOf(scope), path), likeness(side, id));
    };
    const auto wholeName = [&](Side side, OpId id) {
        const std::uint64_t name = matching.traits(side, id).name;
        return name == 0 ? noKey : hashMix(name, likeness(side, id));
    };
    const BySide<IdVector<OpId, bool>> isWaiting = {findWaitingArguments(matching, Side::Left),
                                                    findWaitingArguments(matching, Side::Right)};
    const auto pairsBy = [&](const auto& keyOf) {
        return uniquePairs(matching, [&](Side side, OpId id) { return isWaiting[side][id] ? noKey : keyOf(side, id); });
    };
    std::vector<OpPair> inTwinScopes;
    std::vector<OpPair> namesakes;
    inParallel([&] { inTwinScopes = pairsBy(nameInTwinScope); }, [&] { namesakes = pairsBy(wholeName); });
    // After a counter has shifted, the same name in the twin scope is the better guide.
    for (const OpPair pair : inTwinScopes)
        spreader.offer({pair, MatchReason::Name, twinScopeBonus});
    for (const OpPair pair : namesakes)
        spreader.offer({pair, MatchReason::Name});
}

void seedReplacements(Spreader& spreader)
{
    const Matching& matching = spreader.matching();
    const auto replaceIfFitting = [&](OpPair pair, bool feedTheSame) {
        const Evidence evidence = weigh(matching, {pair});
        const bool keepsName = evidence.namesAgree && matching.traits(Side::Left, pair.left).name != 0;
        if (matching.traits(Side::Left, pair.left).kind != matching.traits(Side::Right, pair.right).kind &&
            (readSameData(evidence) || (feedTheSame && keepsName)))
            spreader.impose(pair, MatchReason::Role);
    };
    for (std::size_t at = 0, count = matching.pairs().size(); at < count; ++at)
        forEachFreeProducerPair(matching, matching.pairs()[at], [&](OpPair pair) { replaceIfFitting(pair, true); });

    const auto sourceOfLastOp = [&](Side side, OpId id) {
        const Flow& flow = matching.flow(side);
        if (!flow.isEnd(id, Direction::Down) || flow.producers(id).empty())
            return noKey;
        const OpId source = flow.producers(id).front().op;
        return hashMix(0, indexOf(side == Side::Left ? source : matching.twin(side, source)));
    };
    for (const OpPair pair : uniquePairs(matching, sourceOfLastOp)) {
        if (matching.op(Side::Left, pair.left).category() == matching.op(Side::Right, pair.right).category())
            replaceIfFitting(pair, false);
    }
}

} // namespace twinscope
