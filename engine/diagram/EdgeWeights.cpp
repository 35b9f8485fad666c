#include "engine/diagram/EdgeWeights.h"

#include "engine/layout/Ranking.h"

#include <future>

namespace twinscope {
namespace {

constexpr std::int64_t learnedOpLength = 1000;

// Of the top group's descendants, and then of one place for all that leads into it and one for all that it leads to.
std::vector<std::int64_t> leafLengths(const Outline& outline, IdRange<NodeId> inside)
{
    std::vector<std::int64_t> lengths(inside.size() + 2, 1);
    for (const Side side : outline.sides()) {
        const Flow& flow = outline.document().analysis(side).flow();
        const auto isFromWeight = [&](const Link& link) { return flow.content(link.op) == Content::Weight; };
        for (const NodeId id : inside) {
            const OpId op = outline.node(id).kind == NodeKind::Op ? outline.node(id).ops[side] : OpId::None;
            if (op != OpId::None && flow.content(op) == Content::Data &&
                std::ranges::any_of(flow.producers(op), isFromWeight))
                lengths[inside.offsetOf(id)] = learnedOpLength;
        }
    }
    return lengths;
}

// Control edges, sizes and weights are never the main path.
bool carriesData(const Outline& outline, const OutlineLink& link)
{
    const Analysis& analysis = outline.document().analysis(link.side);
    return link.tensor != TensorId::None && link.from != link.to &&
           analysis.flow().content(analysis.graph().producer(link.tensor)) >= Content::Data;
}

std::uint64_t keyOfEnds(std::size_t source, int box)
{
    return source << 32U | static_cast<std::uint32_t>(box);
}

} // namespace

std::vector<std::int64_t> edgeWeights(const Scene& scene)
{
    const Outline& outline = *scene.outline;
    std::vector<const OutlineLink*> links;
    std::vector<Arc> arcs;
    // Paths end at the top group's border, so the picture of a small scope costs little in a huge graph.
    const IdRange<NodeId> inside = outline.descendantsOf(scene.view.top);
    const auto placeOf = [&](NodeId leaf, std::size_t outside) {
        return static_cast<int>(inside.contains(leaf) ? inside.offsetOf(leaf) : inside.size() + outside);
    };
    auto lengths = std::async(std::launch::async, [&] { return leafLengths(outline, inside); });
    for (const OutlineLink& link : outline.links()) {
        if ((inside.contains(link.from) || inside.contains(link.to)) && carriesData(outline, link)) {
            links.push_back(&link);
            arcs.push_back({placeOf(link.from, 0), placeOf(link.to, 1)});
        }
    }
    const std::vector<std::int64_t> through = longestPathsThrough(lengths.get(), arcs);

    FlatMap<std::uint64_t, std::int64_t> byBoxes;
    BySide<FlatMap<std::uint64_t, std::int64_t>> byTensor;
    for (std::size_t at = 0; at < links.size(); ++at) {
        const int from = scene.boxOf(links[at]->from);
        const int to = scene.boxOf(links[at]->to);
        if (from == to)
            continue;
        for (std::int64_t* weight :
             {&byBoxes[keyOfEnds(from, to)], &byTensor[links[at]->side][keyOfEnds(indexOf(links[at]->tensor), to)]})
            *weight = std::max(*weight, through[at]);
    }
    std::vector<std::int64_t> weights;
    weights.reserve(scene.edges.size());
    for (const SceneEdge& edge : scene.edges) {
        const bool isBundle = scene.boxes[edge.from].stems[edge.stem].isBundle;
        std::int64_t weight = isBundle ? byBoxes.valueOr(keyOfEnds(edge.from, edge.to), 0) : 0;
        for (const Side side : outline.sides())
            weight = std::max(weight, byTensor[side].valueOr(keyOfEnds(indexOf(edge.tensors[side]), edge.to), 0));
        weights.push_back(weight);
    }
    return weights;
}

} // namespace twinscope
