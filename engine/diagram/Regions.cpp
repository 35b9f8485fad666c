#include "engine/diagram/Regions.h"

#include "engine/diagram/LayerNames.h"
#include "engine/layers/LayerText.h"
#include "engine/layout/Components.h"

#include <numeric>

namespace twinscope {
namespace {

using Neighbours = Groups<std::size_t, int>;

constexpr int largestRegion = 96; // In siblings. An edge that spans more is a long skip, and closes no region.

Neighbours producersOf(const Siblings& siblings)
{
    return {siblings.nodes.size(), [&](const auto& add) {
                for (const Arc& arc : siblings.arcs)
                    add(arc.to, arc.from);
            }};
}

// The length of the longest path to each sibling, where the siblings are in the order of the data.
std::vector<int> depthsOf(const Siblings& siblings)
{
    std::vector<int> depths(siblings.nodes.size(), 0);
    for (const Arc& arc : siblings.arcs) {
        depths[arc.to] = std::max(depths[arc.to], depths[arc.from] + 1);
    }
    return depths;
}

OpCategory categoryAt(const Regrouping& regrouping, NodeId id)
{
    const OutlineNode& node = regrouping.node(id);
    const Outline& outline = regrouping.outline();
    const OpRef first = regrouping.firstOp(id);
    const Side side = node.kind == NodeKind::Layer ? node.layerSide : first.side;
    const LayerId layer =
        node.kind == NodeKind::Layer ? layerShown(outline, id, side) : outline.layers(side).layerOf(first.op);
    if (layer == LayerId::None)
        return outline.document().op(first).category();
    // A softmax ends the model, and not just the layer before it.
    const LayerKind kind = outline.layers(side)[layer].kind;
    return kind == LayerKind::Softmax || kind == LayerKind::LogSoftmax ? OpCategory::Loss
                                                                       : categoryOf(outline.layers(side), layer);
}

// Null unless the node ends in an image: a tensor of four or more axes that has not been pooled to a point.
const Shape* imageOf(const Regrouping& regrouping, NodeId id)
{
    const OpRef last = regrouping.lastOp(id);
    const Document& document = regrouping.outline().document();
    if (document.op(last).outputs.empty())
        return nullptr;
    const Shape& shape = document.shapes(last.side).shape(document.op(last).outputs[0]);
    return shape.rank() >= 4 && std::count(shape.begin() + 1, shape.end(), Dim(1)) < 2 ? &shape : nullptr;
}

// A layer that changes only the channels changes one axis, and a transpose changes none of the sizes.
bool isResized(const Shape* before, const Shape* after)
{
    if (!before || !after || before->rank() != after->rank() ||
        std::is_permutation(before->begin(), before->end(), after->begin()))
        return false;
    return std::inner_product(before->begin(), before->end(), after->begin(), 0, std::plus(), std::not_equal_to()) >= 2;
}

// For each sibling, how often the image has changed its size on the way there.
std::vector<int> resizeCounts(const Regrouping& regrouping, const Siblings& siblings)
{
    const Neighbours producers = producersOf(siblings);
    std::vector<int> counts(siblings.nodes.size(), 0);
    std::vector<const Shape*> images(siblings.nodes.size(), nullptr);
    for (int at = 0; at < siblings.size(); ++at) {
        const Shape* own = images[at] = imageOf(regrouping, siblings.nodes[at]);
        for (const int producer : producers[at]) {
            counts[at] = std::max(counts[at], counts[producer] + (isResized(images[producer], own) ? 1 : 0));
            images[at] = images[at] ? images[at] : images[producer];
        }
    }
    return counts;
}

// Whether each sibling's result is read all along the path, as a mask or an encoder's output is.
std::vector<bool> findBroadcasters(const Siblings& siblings)
{
    constexpr int farApart = 4; // In rows.
    const std::vector<int> depths = depthsOf(siblings);
    std::vector<bool> isBroadcast(siblings.nodes.size(), false);
    int lastDepth = 0;
    int distantReaders = 0;
    for (std::size_t at = 0; at < siblings.arcs.size(); ++at) {
        const Arc& arc = siblings.arcs[at];
        if (at == 0 || siblings.arcs[at - 1].from != arc.from)
            std::tie(lastDepth, distantReaders) = std::pair(depths[arc.from], 0);
        if (depths[arc.to] >= lastDepth + farApart)
            std::tie(lastDepth, distantReaders) = std::pair(depths[arc.to], distantReaders + 1);
        isBroadcast[arc.from] = distantReaders >= 3;
    }
    return isBroadcast;
}

double parametersOf(const OutlineNode& node)
{
    return static_cast<double>(std::max(node.parameters.left, node.parameters.right));
}

bool isUnusedValue(const Regrouping& regrouping, NodeId id)
{
    const OpRef ref = regrouping.firstOp(id);
    const Document& document = regrouping.outline().document();
    return !regrouping.node(id).isGroup() && document.op(ref).holdsValue() &&
           document.analysis(ref.side).flow().consumers(ref.op).empty();
}

// In a pair, one graph's edge past the layers that only the other has looks like a fork, and is none.
bool isInsertion(const Regrouping& regrouping, std::span<const NodeId> region)
{
    const auto isShared = [&](NodeId id) {
        return regrouping.node(id).isOn(Side::Left) && regrouping.node(id).isOn(Side::Right);
    };
    return std::ranges::count_if(region, isShared) == 1 && isShared(region.back());
}

bool isOneLayer(const OutlineNode& node)
{
    return node.layerCount == 1 && !node.isGathered();
}

// Makes a run of each stretch of two or more siblings between starts, unless it is all of them.
std::vector<SiblingRun> runsBetween(std::vector<int> starts, int size, Gathering gathering)
{
    std::vector<SiblingRun> runs;
    starts.push_back(size);
    for (std::size_t at = 1; at < starts.size(); ++at) {
        if (const int count = starts[at] - starts[at - 1]; count >= 2 && count < size)
            runs.push_back({starts[at - 1], count, gathering});
    }
    return runs;
}

} // namespace

void sortInDataOrder(Siblings& siblings)
{
    Siblings asListed = siblings;
    asListed.sortArcs();
    if (asListed.isChain()) {
        siblings = std::move(asListed);
        return;
    }
    const std::vector<int> rows = rankBoxes(siblings.nodes.size(), siblings.arcs);
    std::vector<int> order(siblings.nodes.size());
    std::iota(order.begin(), order.end(), 0);
    std::vector<int> byRow = order;
    std::ranges::stable_sort(byRow, {}, [&](int at) { return rows[at]; });
    std::erase_if(siblings.arcs, [&](const Arc& arc) { return rows[arc.from] >= rows[arc.to]; });

    // A depth-first walk up from the ends, which takes the longest way first.
    const Neighbours unsorted = producersOf(siblings);
    std::vector<int> depths(siblings.nodes.size(), 0);
    for (const int at : byRow) {
        for (const int producer : unsorted[at])
            depths[at] = std::max(depths[at], depths[producer] + 1);
    }
    std::ranges::stable_sort(siblings.arcs, std::greater(), [&](const Arc& arc) { return depths[arc.from]; });
    const Neighbours producers = producersOf(siblings);
    std::vector<bool> isTaken(siblings.nodes.size(), false);
    std::vector<std::pair<int, std::size_t>> path;
    std::vector<bool> isEnd(siblings.nodes.size(), true);
    for (const Arc& arc : siblings.arcs)
        isEnd[arc.from] = false;
    for (const int end : std::exchange(order, {})) {
        if (isEnd[end])
            path.emplace_back(end, 0);
        while (!path.empty()) {
            auto& [at, next] = path.back();
            if (next == producers[at].size()) {
                order.push_back(at);
                path.pop_back();
            } else if (const int producer = producers[at][next++]; !isTaken[producer]) {
                isTaken[producer] = true;
                path.emplace_back(producer, 0);
            }
        }
    }
    siblings.reorder(order);
}

std::vector<SiblingRun> hoistSideInputs(const Regrouping& regrouping, Siblings& siblings, bool isCrowded)
{
    if (siblings.isChain() && regrouping.node(siblings.nodes.front()).layerCount > 0)
        return {};
    // The main path is the one with the most parameters, and then layers. All that follows from its start is main.
    struct Path {
        std::pair<double, std::uint32_t> weight;
        int start = 0;
    };
    const Neighbours producers = producersOf(siblings);
    std::vector<Path> heaviest;
    for (int at = 0; at < siblings.size(); ++at) {
        Path best{.start = at};
        for (const int producer : producers[at])
            best = heaviest[producer].weight > best.weight ? heaviest[producer] : best;
        const OutlineNode& node = regrouping.node(siblings.nodes[at]);
        heaviest.push_back(
            {{best.weight.first + parametersOf(node), best.weight.second + node.layerCount}, best.start});
    }
    std::vector<bool> isMain(siblings.nodes.size(), false);
    isMain[std::ranges::max(heaviest, {}, &Path::weight).start] = true;
    for (const Arc& arc : siblings.arcs)
        isMain[arc.to] = isMain[arc.to] || isMain[arc.from];

    Components sides(siblings.nodes.size());
    for (const Arc& arc : siblings.arcs) {
        if (!isMain[arc.to])
            sides.join(arc.from, arc.to);
    }
    struct SideInput {
        int readers = 0;
        int size = 0;
        std::size_t ops = 0;
        double parameters = 0;
    };
    std::vector<SideInput> inputs(siblings.nodes.size());
    for (const Arc& arc : siblings.arcs)
        inputs[sides.rootOf(arc.from)].readers += isMain[arc.to] && !isMain[arc.from] ? 1 : 0;
    for (int at = 0; at < siblings.size(); ++at) {
        SideInput& input = inputs[sides.rootOf(at)];
        ++input.size;
        const OutlineNode& node = regrouping.node(siblings.nodes[at]);
        input.ops += node.kind == NodeKind::Layer ? std::max(node.opCounts.left, node.opCounts.right) : 1;
        input.parameters += parametersOf(node);
    }
    constexpr int longPreparation = 4;
    constexpr std::size_t manyFoldedOps = 16;
    constexpr int unused = -1;
    const int inPlace = siblings.size();
    std::vector<int> keys;
    for (int at = 0; at < siblings.size(); ++at) {
        const int side = sides.rootOf(at);
        const SideInput& input = inputs[side];
        const bool isLongPreparation =
            input.readers >= 1 && (input.size >= longPreparation || (input.size > 2 && input.ops >= manyFoldedOps)) &&
            input.parameters * 100 <= parametersOf(regrouping.node(siblings.parent));
        const bool isHoisted = isLongPreparation || (isCrowded && input.readers >= 2);
        keys.push_back(isMain[at]  ? inPlace
                       : isHoisted ? side
                       : isCrowded && input.size == 1 && input.readers == 0 &&
                               isUnusedValue(regrouping, siblings.nodes[at])
                           ? unused
                           : inPlace);
    }
    std::vector<int> order(siblings.nodes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int at) { return keys[at]; });
    siblings.reorder(order);

    std::vector<SiblingRun> runs;
    std::ranges::sort(keys);
    for (auto first = keys.begin(); first != keys.end() && *first != inPlace;) {
        const auto last = std::upper_bound(first, keys.end(), *first);
        if (last - first >= 2)
            runs.push_back({static_cast<int>(first - keys.begin()), static_cast<int>(last - first),
                            *first == unused ? Gathering::UnusedValues : Gathering::SideInput});
        first = last;
    }
    return runs;
}

std::vector<SiblingRun> findForkedRegions(const Regrouping& regrouping, const Siblings& siblings)
{
    const std::vector<int> resizes = resizeCounts(regrouping, siblings);
    const std::vector<bool> isBroadcast = findBroadcasters(siblings);
    const Neighbours producers = producersOf(siblings);
    std::vector<int> reach(siblings.nodes.size(), 0); // The last sibling that reads each, but for long skips.
    std::vector<int> readerCounts(siblings.nodes.size(), 0);
    for (const Arc& arc : siblings.arcs) {
        const bool isSideInput =
            producers[arc.from].empty() && arc.from + 1 < siblings.size() && producers[arc.from + 1].empty();
        if (isSideInput || isBroadcast[arc.from] || arc.to - arc.from > largestRegion ||
            resizes[arc.to] - resizes[arc.from] >= 2)
            continue;
        reach[arc.from] = std::max(reach[arc.from], arc.to);
        ++readerCounts[arc.from];
    }

    std::vector<SiblingRun> regions;
    int farthest = 0;
    bool hasFork = false;
    for (int first = 0, at = 0; at < siblings.size(); ++at) {
        if (farthest <= at) { // Every way on leads through this sibling.
            const bool isSum =
                regrouping.outline().document().op(regrouping.firstOp(siblings.nodes[at])).kind == OpKind::Add;
            int last = at;
            const auto finishesIt = [&](int next) {
                const OpCategory category = categoryAt(regrouping, siblings.nodes[next]);
                return isOneLayer(regrouping.node(siblings.nodes[next])) &&
                       (category == OpCategory::Activation ||
                        (category == OpCategory::Normalization &&
                         categoryAt(regrouping, siblings.nodes[first]) != category));
            };
            while (at > first && last + 1 < siblings.size() && reach[last] == last + 1 &&
                   producers[last + 1].size() == 1 && finishesIt(last + 1))
                ++last;
            const int count = last - first + 1;
            if (hasFork && !isInsertion(regrouping, std::span(siblings.nodes).subspan(first, at - first + 1)) &&
                at > first && count <= largestRegion && count * 4 <= siblings.size() * 3)
                regions.push_back({first, count, isSum ? Gathering::Residual : Gathering::Branches});
            first = (at = last) + 1;
            hasFork = false;
        }
        farthest = std::max(farthest, reach[at]);
        hasFork = hasFork || readerCounts[at] > 1;
    }
    return regions;
}

std::vector<SiblingRun> findLayerRuns(const Regrouping& regrouping, const Siblings& siblings)
{
    const Neighbours producers = producersOf(siblings);
    std::vector<int> readerCounts(siblings.nodes.size(), 0);
    for (const Arc& arc : siblings.arcs)
        ++readerCounts[arc.from];
    std::vector<int> starts;
    bool isInRun = false;
    for (int at = 0; at < siblings.size(); ++at) {
        const NodeId id = siblings.nodes[at];
        const OpCategory category = categoryAt(regrouping, id);
        const bool isFollower = category != OpCategory::Layer && category != OpCategory::Pooling &&
                                category != OpCategory::Reduction && category != OpCategory::Loss;
        const bool isChained =
            producers[at].size() == 1 && producers[at].front() == at - 1 && readerCounts[at - 1] == 1;
        if (isInRun && isChained && isFollower && isOneLayer(regrouping.node(id)))
            continue;
        starts.push_back(at);
        isInRun = category == OpCategory::Layer && isOneLayer(regrouping.node(id));
    }
    return runsBetween(starts, siblings.size(), Gathering::Run);
}

std::vector<SiblingRun> findNamedStages(Regrouping& regrouping, const Siblings& siblings)
{
    const Side side = regrouping.outline().sides().front();
    std::vector<int> starts;
    std::string_view stage;
    for (int at = 0; at < siblings.size(); ++at) {
        const std::string_view name = regrouping.nameOf(siblings.nodes[at], side);
        const std::string_view own = numberedStart(name);
        if (at == 0 || (name.empty() ? stage.empty() : own.empty() || own != stage))
            starts.push_back(at);
        stage = name.empty() ? stage : own;
    }
    return runsBetween(starts, siblings.size(), Gathering::Stage);
}

std::vector<SiblingRun> findSizedStages(const Regrouping& regrouping, const Siblings& siblings)
{
    const std::vector<int> resizes = resizeCounts(regrouping, siblings);
    std::vector<int> starts = {0};
    for (int at = 1, highest = resizes.front(); at < siblings.size(); ++at) {
        // A pooling ends the stage before it, and a strided layer starts its own.
        const bool endsStage = categoryAt(regrouping, siblings.nodes[at]) == OpCategory::Pooling &&
                               isOneLayer(regrouping.node(siblings.nodes[at]));
        const bool leavesImages = at + 1 < siblings.size() && !imageOf(regrouping, siblings.nodes[at]) &&
                                  imageOf(regrouping, siblings.nodes[at - 1]);
        if (resizes[at] > highest || leavesImages)
            starts.push_back(std::max(starts.back(), endsStage && !leavesImages ? at + 1 : at));
        highest = std::max(highest, resizes[at]);
    }
    return runsBetween(starts, siblings.size(), Gathering::Stage);
}

std::vector<SiblingRun> cutAtNarrowPlaces(const Siblings& siblings, int count)
{
    std::vector<int> crossing(siblings.nodes.size() + 1, 0); // Just before each sibling.
    for (const Arc& arc : siblings.arcs) {
        ++crossing[arc.from + 1];
        --crossing[arc.to + 1];
    }
    std::partial_sum(crossing.begin(), crossing.end(), crossing.begin());
    const int length = (siblings.size() + count - 1) / count;
    std::vector<int> starts = {0};
    for (int even = length; even < siblings.size(); even += length) {
        const auto first = crossing.begin() + even - length / 3;
        const auto last = crossing.begin() + std::min(even + length / 3 + 1, siblings.size());
        starts.push_back(static_cast<int>(std::min_element(first, last) - crossing.begin()));
    }
    return runsBetween(starts, siblings.size(), Gathering::Run);
}

SiblingRun gatherLesserBranches(const Regrouping& regrouping, Siblings& siblings, int kept)
{
    const std::vector<int> depths = depthsOf(siblings);
    std::vector<std::vector<int>> rows(std::ranges::max(depths) + 1);
    for (int at = 0; at < siblings.size(); ++at)
        rows[depths[at]].push_back(at);
    std::vector<int>& widest = *std::ranges::max_element(rows, {}, [](const auto& row) { return row.size(); });

    // A branch weighs as much as the heaviest path from it: its parameters, and then its layers.
    const Neighbours producers = producersOf(siblings);
    std::vector<std::pair<double, std::uint32_t>> weights(siblings.nodes.size());
    for (int at = siblings.size(); at-- > 0;) {
        const OutlineNode& node = regrouping.node(siblings.nodes[at]);
        weights[at] = {weights[at].first + parametersOf(node), weights[at].second + node.layerCount};
        for (const int producer : producers[at])
            weights[producer] = std::max(weights[producer], weights[at]);
    }
    std::ranges::stable_sort(widest, std::greater(), [&](int at) { return weights[at]; });

    enum class Part : std::uint8_t { Before, Gathered, After };
    std::vector<Part> parts(siblings.nodes.size(), Part::Before);
    for (const int at : std::span(widest).subspan(kept))
        parts[at] = Part::Gathered;
    const auto isGathered = [&](int at) { return parts[at] == Part::Gathered; };
    for (int at = 0; at < siblings.size(); ++at) {
        if (depths[at] > depths[widest.front()])
            parts[at] = std::ranges::all_of(producers[at], isGathered) ? Part::Gathered : Part::After;
    }
    std::vector<int> order(siblings.nodes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int at) { return parts[at]; });
    siblings.reorder(order);
    return {static_cast<int>(std::ranges::count(parts, Part::Before)),
            static_cast<int>(std::ranges::count(parts, Part::Gathered)), Gathering::OtherBranches};
}

} // namespace twinscope
