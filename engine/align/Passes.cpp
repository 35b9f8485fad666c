// The passes of an alignment, surest first. Each offers seeds, and matches then spread from them under its rules.
#include "engine/align/ConflictingMatches.h"
#include "engine/align/NamesByScope.h"
#include "engine/align/NumberedBlocks.h"
#include "engine/align/Seeds.h"
#include "engine/base/FlatMap.h"

#include <future>

namespace twinscope {
namespace {

struct Pass {
    void (*seed)(Spreader&);
    SpreadRules rules;
    bool revisitsMatches = true; // Whether the matches of earlier passes spread again, or only its own seeds.
};

constexpr SpreadRules sureOnly = {Standard::Sure};
constexpr SpreadRules acrossEdits = {.standard = Standard::Likely, .bridgesGaps = true};
constexpr SpreadRules throughTies = {.standard = Standard::Likely, .bridgesGaps = true, .breaksTies = true};

constexpr auto passes = std::to_array<Pass>({
    {seedUncalledFunctions, {Standard::SameValues}},
    {seedKeptWeights, {Standard::SameValues}},
    {seedLandmarks, {Standard::SureAndNamed}},
    {seedNamesByScope, {Standard::SureAndNamed}, false},
    {seedLandmarks, sureOnly},
    {seedLayersByPlace, sureOnly},
    {seedFingerprints, sureOnly},
    {seedNamesByScope, {Standard::Likely}, false},
    {seedLayersByPlace, {.standard = Standard::Alike, .bridgesGaps = true}},
    {seedLoneLayers, sureOnly, false},
    {seedLayersByPlace, acrossEdits},
    {seedStrandedVariables, acrossEdits},
    {seedBoundary, acrossEdits},
    {seedBoundary, throughTies},
    {seedEqualBodies, throughTies, false},
    {seedNames, throughTies},
    {seedReplacements, throughTies},
    {seedVariablesByScope, sureOnly, false},
});

Matching runPasses(const TraitGraph& left, const TraitGraph& right, const std::stop_token& stop)
{
    Matching matching(left, right);
    const SpreadRules* exhausted = nullptr; // The matches so far are known to lead nowhere under these.
    for (const Pass& pass : passes) {
        if (stop.stop_requested() || matching.pairs().size() == std::min(left.traits.size(), right.traits.size()))
            break;
        Spreader spreader(matching, pass.rules, stop);
        if (!pass.revisitsMatches || (exhausted && *exhausted == pass.rules))
            spreader.skipEarlierMatches();
        const std::size_t matchedBefore = matching.pairs().size();
        matching.listFreeOps();
        pass.seed(spreader);
        spreader.run();
        if (matching.pairs().size() > matchedBefore)
            exhausted = nullptr;
        else if (pass.revisitsMatches)
            exhausted = &pass.rules;
    }
    return matching;
}

// A weight is what its layer reads, whatever it is called. Where names have said otherwise, they lose their say.
Matching matchGraphs(BySide<TraitGraph*> graphs, const std::stop_token& stop)
{
    markNumberedBlocks(graphs);
    Matching matching = runPasses(*graphs.left, *graphs.right, stop);
    const BySide<std::vector<OpId>> conflicting = findConflictingMatches(matching);
    if (conflicting.left.empty())
        return matching;
    for (const Side side : bothSides) {
        for (const OpId id : conflicting[side])
            graphs[side]->traits[id].name = 0;
    }
    return runPasses(*graphs.left, *graphs.right, stop);
}

// Any two networks have some layers in common. Versions of one have much of the smaller one's forward pass.
std::size_t alikeOpsOfKin(const TraitGraph& left, const TraitGraph& right)
{
    const auto forwardOps = [](const TraitGraph& side) {
        return std::ranges::count_if(side.graph.ops(), [&](OpId id) { return side.flow.content(id) == Content::Data; });
    };
    return (std::min(forwardOps(left), forwardOps(right)) + 3) / 4;
}

// Ops are alike only if they share a look or a name. Where too few could, no search is needed.
bool mayBeKin(const TraitGraph& left, const TraitGraph& right, std::size_t needed)
{
    std::size_t most = 0;
    const auto reachesBy = [&](auto Traits::*trait) {
        FlatMap<std::uint64_t, int> spare;
        for (const Traits& traits : right.traits)
            ++spare[traits.*trait];
        return std::ranges::any_of(left.graph.ops(), [&](OpId id) {
            int* count = left.flow.content(id) == Content::Data ? spare.find(left.traits[id].*trait) : nullptr;
            return count && (*count)-- > 0 && ++most >= needed;
        });
    };
    return needed == 0 || reachesBy(&Traits::look) || reachesBy(&Traits::name);
}

std::size_t countAlike(const Matching& matching)
{
    std::size_t alike = 0;
    for (const OpPair pair : matching.pairs()) {
        const Traits& left = matching.traits(Side::Left, pair.left);
        const Traits& right = matching.traits(Side::Right, pair.right);
        const bool sameWeights = left.width != 0 && left.width == right.width;
        const bool sameContext = left.above[2] == right.above[2] || left.below[2] == right.below[2];
        if (matching.content(Side::Left, pair.left) == Content::Data &&
            (left.name == right.name || (left.look == right.look && (sameWeights || sameContext))))
            ++alike;
    }
    return alike;
}

BySide<IdVector<OpId, Match>> noMatches(BySide<const Analysis*> graphs)
{
    return {IdVector<OpId, Match>(graphs.left->graph().ops().size()),
            IdVector<OpId, Match>(graphs.right->graph().ops().size())};
}

// For graphs that list the same ops in the same order, where any search could only go astray among lookalikes.
Alignment alignInOrder(const Graph& graph)
{
    IdVector<OpId, Match> matches;
    matches.reserve(graph.ops().size());
    for (const OpId id : graph.ops())
        matches.push_back({id, graph.op(id).name.empty() ? MatchReason::Order : MatchReason::Name});
    return Alignment({matches, matches});
}

} // namespace

Alignment alignGraphs(BySide<const Analysis*> graphs, const std::stop_token& stop)
{
    if (&graphs.left->graph().dialect() != &graphs.right->graph().dialect())
        return Alignment(noMatches(graphs));
    std::future<TraitGraph> pending = std::async(std::launch::async, [&] { return TraitGraph(*graphs.right, stop); });
    TraitGraph left(*graphs.left, stop);
    TraitGraph right = pending.get();
    if (left.digest == right.digest && left.traits.size() == right.traits.size() && !stop.stop_requested())
        return alignInOrder(left.graph);
    nameOpsByScope({&left, &right});

    // The passes see the two graphs in an order of their own, so that swapping the files mirrors the answer exactly.
    const bool isSwapped = right.digest < left.digest;
    const BySide<TraitGraph*> ordered = {isSwapped ? &right : &left, isSwapped ? &left : &right};
    const std::size_t needed = alikeOpsOfKin(left, right);
    if (!mayBeKin(*ordered.left, *ordered.right, needed))
        return Alignment(noMatches(graphs));
    const Matching matching = matchGraphs(ordered, stop);
    if (countAlike(matching) < needed)
        return Alignment(noMatches(graphs));
    const BySide<IdVector<OpId, Match>>& matches = matching.matches();
    return Alignment({matches[isSwapped ? Side::Right : Side::Left], matches[isSwapped ? Side::Left : Side::Right]});
}

} // namespace twinscope
