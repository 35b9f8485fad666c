// Counts the layers between matches. Where both sides have as many, a layer that differs was edited, not inserted.
#include "engine/align/Seeds.h"
#include "engine/align/UniquePairs.h"

#include <algorithm>

namespace twinscope {
namespace {

constexpr int samePlaceBonus = 6;

// The longest way from an op to a match, counted in layers and pools.
struct Bearing {
    bool isAnchored = false;
    std::uint32_t distance = 0;
    OpId anchor = OpId::None; // The match's left op.

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 trips over the comparison with 0 that this generates.
    auto operator<=>(const Bearing&) const = default;
};

struct Place {
    std::uint64_t gap = noKey; // The matches above and below. noKey for an op that is no unmatched layer.
    std::uint64_t spot = noKey;
};

IdVector<OpId, Bearing> bearingsOf(const Matching& matching, Side side, Direction direction)
{
    const Flow& flow = matching.flow(side);
    const std::span<const OpId> order = flow.order();
    IdVector<OpId, Bearing> bearings(order.size());
    for (std::size_t step = 0; step < order.size(); ++step) {
        const OpId id = order[direction == Direction::Up ? step : order.size() - 1 - step];
        if (flow.content(id) != Content::Data)
            continue;
        if (!matching.isFree(side, id)) {
            bearings[id] = {true, 0, side == Side::Left ? id : matching.twin(side, id)};
            continue;
        }
        for (const Link& link : flow.links(id, direction)) {
            if (!link.isControl())
                bearings[id] = std::max(bearings[id], bearings[link.op]);
        }
        const Op& op = matching.op(side, id);
        bearings[id].distance += startsLayer(op) || op.category() == OpCategory::Pooling ? 1 : 0;
    }
    return bearings;
}

using Places = FlatMap<OpId, Place>; // Of the unmatched layers.

// Empty unless both sides have some.
BySide<Places> placesOf(const Matching& matching)
{
    BySide<std::vector<OpId>> layers;
    for (const Side side : bothSides) {
        std::ranges::copy_if(matching.freeOps(side), std::back_inserter(layers[side]), [&](OpId id) {
            return matching.isFree(side, id) && matching.content(side, id) == Content::Data &&
                   startsLayer(matching.op(side, id));
        });
        if (layers[side].empty())
            return {};
    }
    BySide<Places> places;
    for (const Side side : bothSides) {
        const IdVector<OpId, Bearing> above = bearingsOf(matching, side, Direction::Up);
        const IdVector<OpId, Bearing> below = bearingsOf(matching, side, Direction::Down);
        for (const OpId id : layers[side]) {
            const std::uint64_t gap = hashMix(indexOf(above[id].anchor), indexOf(below[id].anchor));
            const std::uint64_t distances = hashMix(above[id].distance, below[id].distance);
            places[side][id] = {gap, hashMix(hashMix(gap, distances), matching.traits(side, id).kind)};
        }
    }
    return places;
}

// Widths are left out: in a wider model, each layer may have the sizes that the next one had.
using Likeness = std::uint64_t (*)(const Traits&);
constexpr auto likenesses = std::to_array<Likeness>({
    [](const Traits& traits) -> std::uint64_t { return traits.look; },
    [](const Traits& traits) { return hashMix(traits.look, traits.followers); },
});

// For each gap, how many layers have a lookalike on the other side with the same `where`.
FlatMap<std::uint64_t, int> lookalikesByGap(const Matching& matching, const BySide<Places>& places,
                                            std::uint64_t Place::*where, Likeness likeness)
{
    FlatMap<std::uint64_t, int> spareOnLeft;
    FlatMap<std::uint64_t, int> found;
    for (const Side side : bothSides) {
        for (const auto& [id, place] : places[side]) {
            int& spare = spareOnLeft[hashMix(place.*where, likeness(matching.traits(side, id)))];
            if (side == Side::Right && spare > 0)
                ++found[place.gap];
            spare += side == Side::Left ? 1 : -1;
        }
    }
    return found;
}

} // namespace

void seedLayersByPlace(Spreader& spreader)
{
    const Matching& matching = spreader.matching();
    const BySide<Places> places = placesOf(matching);
    // One layer put in and another taken out also leave the count as it was. A shift explains more there.
    FlatMap<std::uint64_t, bool> shiftedGaps;
    for (const Likeness likeness : likenesses) {
        const FlatMap<std::uint64_t, int> inPlace = lookalikesByGap(matching, places, &Place::spot, likeness);
        for (const auto& [gap, anywhere] : lookalikesByGap(matching, places, &Place::gap, likeness)) {
            if (anywhere != inPlace.valueOr(gap, 0))
                shiftedGaps[gap] = true;
        }
    }
    for (const OpPair pair :
         uniquePairs(matching, [&](Side side, OpId id) { return places[side].valueOr(id, {}).spot; })) {
        if (!shiftedGaps.contains(places.left.valueOr(pair.left, {}).gap))
            spreader.offer({pair, MatchReason::Place, samePlaceBonus});
    }
}

void seedLoneLayers(Spreader& spreader)
{
    const Matching& matching = spreader.matching();
    const BySide<Places> places = placesOf(matching);
    const auto lookInGap = [&](Side side, OpId id) {
        const std::uint64_t gap = places[side].valueOr(id, {}).gap;
        return gap == noKey ? noKey : hashMix(gap, likenesses.back()(matching.traits(side, id)));
    };
    for (const OpPair pair : uniquePairs(matching, lookInGap))
        spreader.offer({pair, MatchReason::Place, samePlaceBonus});
}

} // namespace twinscope
