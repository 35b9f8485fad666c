// A picture as a display list: the visible boxes and edges of an Outline, with their places. Both panes of a pair
// draw the same scene, each with its own side's words.
#pragma once

#include "engine/diagram/BoundsIndex.h"
#include "engine/diagram/Folding.h"
#include "engine/layout/ScopeLayout.h"

namespace twinscope {

class WorkerPool;

enum class FlowDirection : std::uint8_t { Down, Right };
enum class Labelling : std::uint8_t { Both, Names, Types };

// What an exported figure may choose. The window keeps these defaults.
struct SceneStyle {
    FlowDirection direction = FlowDirection::Down;
    Labelling labelling = Labelling::Both;
    bool showsShapes = true;

    bool operator==(const SceneStyle&) const = default;
};

// A picture that runs to the right is laid out downwards, with x and y exchanged. These go either way.
inline QPointF turned(QPointF point, FlowDirection direction)
{
    return direction == FlowDirection::Right ? point.transposed() : point;
}
inline QRectF turned(const QRectF& rect, FlowDirection direction)
{
    return direction == FlowDirection::Right ? QRectF(rect.topLeft().transposed(), rect.size().transposed()) : rect;
}

struct ViewState {
    NodeSet open;
    NodeSet kept;              // Empty to keep everything.
    NodeId top = NodeId::Root; // The group whose inside is drawn.
    bool showsControlEdges = true;
    SceneStyle style;

    bool isOpen(const Outline& outline, NodeId id) const
    {
        return outline.node(id).isGroup() && (id == top || open[id]);
    }
    bool operator==(const ViewState&) const = default;
};

// The nodes that get a box, in pre-order. The first is the top group.
std::vector<NodeId> visibleNodes(const Outline& outline, const ViewState& view);

// Where edges leave a box: a short line with the tensor's shape on it.
struct Stem {
    BySide<TensorId> tensors{TensorId::None, TensorId::None};        // Both None for control edges or a bundle.
    bool isBundle = false;                                           // Too many tensors to label.
    double offset = 0;                                               // From the box's centre.
    BySide<DataType> newTypes{DataType::Unknown, DataType::Unknown}; // Unknown where the box does not change the type.
};

// An edge that is named in its boxes instead of being drawn.
struct Stub {
    NodeId other = NodeId::None;  // The box at the other end, or the leaf there if that is not in the picture.
    NodeId target = NodeId::None; // A leaf at the other end, to jump to.
    bool isOutgoing = false;
    BySide<bool> isOn;
};

struct SceneBox {
    NodeId node = NodeId::None;
    int parent = -1;
    int depth = 0;
    int row = 0;
    bool isOpen = false;
    bool isPassedThrough = false; // On the side where it is a ghost, an edge runs through its place.
    QRectF rect;
    double titleOffset = 0; // Of an open box's title from its left, clear of the edges that come in.
    double axisOffset = 0;  // Of the straight way through an open box, from its centre.
    double lastEntry = 0;   // Likewise of the rightmost edge that comes in.
    std::vector<Stem> stems;
    std::vector<Stub> stubs;
};

struct SceneEdge {
    int from = 0;
    int to = 0;
    int stem = 0;
    BySide<TensorId> tensors{TensorId::None, TensorId::None}; // None for a control edge.
    BySide<bool> isOn;
    Route route;

    bool isControl(Side side) const { return tensors[isOn[side] ? side : opposite(side)] == TensorId::None; }
};

struct Scene {
    OutlinePtr outline;
    ViewState view;
    std::vector<SceneBox> boxes; // In pre-order. The first is the top group, which has a frame unless it is the root.
    // The boxes from here on are the ends of edges that cross the border of `view.top`. Their nodes lie outside it.
    int firstBorderTerminal = 0;
    std::vector<SceneEdge> edges;
    BoundsIndex boxIndex;
    BoundsIndex edgeIndex;
    int plainPieces = 0; // Parts that Graphviz failed on.

    bool isBorderTerminal(int box) const { return box >= firstBorderTerminal; }
    FlowDirection direction() const { return view.style.direction; }
    QRectF bounds() const { return boxes.front().rect; }
    const OutlineNode& nodeOf(int box) const { return outline->node(boxes[box].node); }
    // The node's own box or the closed one that hides it. -1 if it is not in the picture.
    int boxOf(NodeId node) const;
};

using ScenePtr = std::shared_ptr<const Scene>;

enum class TextRole : std::uint8_t { Title, Detail };
using TextMeasure = std::function<double(const QString&, TextRole)>;

// What the engine lacks for placing a scene. Both may be called from any thread.
struct SceneTools {
    TextMeasure measureText;
    WorkerPool* workers = nullptr;
};

// Null after a stop.
ScenePtr buildScene(OutlinePtr outline, ViewState view, const SceneTools& tools, const std::stop_token& stop = {});

// The sizes on which the layout and the painter must agree, in points.
namespace metrics {
inline constexpr double textLeft = 19;
inline constexpr double textRight = 11;
inline constexpr double textTop = 5;
inline constexpr double titleHeight = 18;
inline constexpr double lineHeight = 14;
inline constexpr double linesGap = 5; // Between the subtitle and the lines below it.
inline constexpr double textBottom = 6;
inline constexpr double columnGap = 10;
inline constexpr double markWidth = 6; // Before a line of a box, for its sign.
inline constexpr double badgePadding = 5;
inline constexpr double badgeGap = 3;
inline constexpr double stepGap = 14; // Between the steps of a band.
inline constexpr double stemHeight = 22;
inline constexpr double stemLead = 7; // Before a stem's label.
inline constexpr double frameHeader = 30;
inline constexpr double framePadding = 8;
inline constexpr double frameTitleLead = 24; // Room for the fold arrow.
} // namespace metrics

} // namespace twinscope
