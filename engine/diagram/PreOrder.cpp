#include "engine/diagram/PreOrder.h"

#include "engine/base/Parallel.h"

namespace twinscope {
namespace {

// Nodes are large, so the order is worked out on the side, and each is then copied once.
struct NodeOrder {
    NodeOrder(const OutlineNodes& nodes, const IdVector<NodeId, std::int64_t>& places);

    IdVector<NodeId, NodeId> parents;
    Groups<NodeId, NodeId> children;
    IdVector<NodeId, std::uint32_t> sizes; // Of each subtree.
    IdVector<NodeId, NodeId> newIds;
    IdVector<NodeId, NodeId> oldIds;
};

NodeOrder::NodeOrder(const OutlineNodes& nodes, const IdVector<NodeId, std::int64_t>& places)
    : sizes(nodes.size(), 1)
    , newIds(nodes.size(), NodeId::None)
{
    parents.reserve(nodes.size());
    for (const OutlineNode& node : nodes)
        parents.push_back(node.parent);
    children = {nodes.size(), [&](const auto& add) {
                    for (const NodeId id : parents.ids()) {
                        if (parents[id] != NodeId::None)
                            add(parents[id], id);
                    }
                }};
    const auto placeOf = [&](NodeId id) {
        const bool isSection = parents[id] == NodeId::Root && nodes[id].kind == NodeKind::Section;
        return std::tuple(isSection, places.empty() ? 0 : places[id], id);
    };
    oldIds.reserve(nodes.size());
    for (std::vector<NodeId> pending{NodeId::Root}; !pending.empty();) {
        const NodeId id = pending.back();
        pending.pop_back();
        newIds[id] = oldIds.add(id);
        if (children[id].empty())
            continue;
        const auto added = pending.insert(pending.end(), children[id].rbegin(), children[id].rend());
        if (!std::ranges::is_sorted(added, pending.end(), std::greater(), placeOf))
            std::ranges::sort(added, pending.end(), std::greater(), placeOf);
    }
    std::for_each(oldIds.rbegin(), oldIds.rend() - 1, [&](NodeId id) { sizes[parents[id]] += sizes[id]; });
}

} // namespace

IdVector<NodeId, NodeId> sortInPreOrder(OutlineNodes& nodes, const IdVector<NodeId, std::int64_t>& places,
                                        OutlineNodes& scratch)
{
    OutlineNodes& sorted = scratch;
    std::optional<NodeOrder> order;
    inParallel([&] { order.emplace(nodes, places); },
               [&] {
                   reserveLarge(sorted, nodes.capacity());
                   sorted.resize(nodes.size());
               });
    sorted.resize(order->oldIds.size());
    inHalves(sorted.ids(), [&](IdRange<NodeId> part) {
        for (const NodeId id : part) {
            const NodeId old = order->oldIds[id];
            OutlineNode& node = sorted[id] = nodes[old];
            node.parent = id == NodeId::Root ? NodeId::None : order->newIds[order->parents[old]];
            node.childCount = static_cast<std::uint32_t>(order->children[old].size());
            node.end = idAt<NodeId>(indexOf(id) + order->sizes[old]);
        }
    });
    nodes.swap(sorted);
    return std::move(order->newIds);
}

} // namespace twinscope
