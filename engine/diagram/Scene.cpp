#include "engine/diagram/Scene.h"

#include "engine/diagram/Placement.h"
#include "engine/diagram/ShapeLabel.h"
#include "engine/diagram/Wiring.h"

namespace twinscope {

std::vector<NodeId> visibleNodes(const Outline& outline, const ViewState& view)
{
    std::vector<NodeId> nodes;
    for (NodeId id = view.top; id < outline.node(view.top).end;) {
        const bool isKept = id == view.top || view.kept.empty() || view.kept[id];
        if (isKept)
            nodes.push_back(id);
        id = isKept && view.isOpen(outline, id) ? idAt<NodeId>(indexOf(id) + 1) : outline.node(id).end;
    }
    return nodes;
}

int Scene::boxOf(NodeId node) const
{
    if (node == NodeId::None || !outline->contains(view.top, node) || (!view.kept.empty() && !view.kept[node]))
        return -1;
    return static_cast<int>(
               std::ranges::upper_bound(boxes.begin(), boxes.begin() + firstBorderTerminal, node, {}, &SceneBox::node) -
               boxes.begin()) -
           1;
}

ScenePtr buildScene(OutlinePtr outline, ViewState view, const SceneTools& tools, const std::stop_token& stop)
{
    const auto scene = std::make_shared<Scene>(Scene{std::move(outline), std::move(view)});
    wireScene(*scene, stop);
    if (!stop.stop_requested())
        markTypeChanges(*scene);
    if (!stop.stop_requested())
        placeScene(*scene, tools, stop);
    return stop.stop_requested() ? nullptr : scene;
}

} // namespace twinscope
