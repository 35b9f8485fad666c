#include "engine/diagram/Placement.h"

#include "engine/diagram/BoxSize.h"
#include "engine/diagram/EdgeWeights.h"
#include "engine/diagram/ShapeLabel.h"
#include "engine/diagram/Wiring.h"
#include "engine/layout/WorkerPool.h"

#include <cmath>

namespace twinscope {
namespace {

constexpr double minStemWidth = 18;
constexpr double stemLabelGap = 14;
constexpr double bareStemHeight = 4;
constexpr double cornerClearance = 14;
constexpr double sideClearance = 7;   // The same on the short side of a box.
constexpr double stemPitch = 18;      // Where stems run to the right, each with its label above it.
constexpr int mostSpreadArrivals = 5; // The short side of a box grows to keep this many arrowheads apart.
constexpr double titleClearance = 8;
constexpr double edgeMargin = 24; // Around an edge's points, for U-turns and arrowheads.

// The stem of rank 0 is at the box's centre, so that the main path goes through without a step.
std::vector<double> stemOffsets(const std::vector<double>& widths, const std::vector<int>& ranks)
{
    const auto leftEdgeOf = [&](int rank) {
        double edge = 0;
        for (std::size_t at = 0; at < widths.size(); ++at)
            edge += ranks[at] < rank ? widths[at] : 0;
        return edge;
    };
    std::vector<double> offsets;
    offsets.reserve(ranks.size());
    for (const int rank : ranks)
        offsets.push_back((leftEdgeOf(rank) + leftEdgeOf(rank + 1) - leftEdgeOf(0) - leftEdgeOf(1)) / 2);
    return offsets;
}

// Until its last step, all places and sizes are those of a picture that runs downwards.
class ScenePlacer {
public:
    ScenePlacer(Scene& scene, const SceneTools& tools, const std::stop_token& stop)
        : m_scene(scene)
        , m_boxes(scene.boxes)
        , m_tools(tools)
        , m_stop(stop)
        , m_frameOfBox(m_boxes.size(), -1)
        , m_placeInParent(m_boxes.size(), 0)
        , m_arrivalCounts(m_boxes.size(), 0)
    {
    }

    void place()
    {
        for (int box = 0; box < std::ssize(m_boxes) && !m_stop.stop_requested(); ++box)
            addBox(box);
        const std::vector<std::int64_t> weights = edgeWeights(m_scene);
        for (std::size_t edge = 0; edge < m_scene.edges.size() && !m_stop.stop_requested(); ++edge) {
            m_lastPieces.push_back(addPieces(m_scene.edges[edge]));
            weigh(m_lastPieces.back(), weights[edge]);
            ++m_arrivalCounts[m_scene.edges[edge].to];
        }
        for (auto level = m_levels.begin(); level != m_levels.end() && !m_stop.stop_requested(); ++level)
            order(*level);
        for (auto frame = m_frames.rbegin(); frame != m_frames.rend() && !m_stop.stop_requested(); ++frame)
            placeContent(*frame);
        if (m_stop.stop_requested())
            return;
        positionBoxes();
        joinRoutes();
        for (SceneBox& box : m_boxes)
            box.rect = turned(box.rect, m_scene.direction());
    }

private:
    using End = ScopeProblem::End;

    struct Frame {
        int box = 0;
        std::vector<int> children;
        ScopeProblem problem;
        std::unique_ptr<ScopeLayout> layout;
        BoxShape shape; // As the scope around it sees it.
        ScopePlacement placement;
        QPointF contentOffset; // From the frame's corner.
    };
    // The part of an edge that lies in one frame.
    struct Piece {
        int frame = 0;
        int edge = 0;
        int previous = -1;
    };
    struct Port {
        int index = 0;
        int piece = -1; // The one that leads to it.
    };

    double widthOf(const Phrase& phrase, TextRole role) const { return m_tools.measureText(phrase.text(), role); }
    Frame& frameOf(int box) { return m_frames[m_frameOfBox[box]]; }
    ScopeProblem::Box& slotOf(int box) { return frameOf(m_boxes[box].parent).problem.boxes[m_placeInParent[box]]; }

    void addBox(int index)
    {
        SceneBox& box = m_boxes[index];
        if (box.isOpen) {
            m_frameOfBox[index] = static_cast<int>(m_frames.size());
            m_frames.push_back({index});
            m_levels.resize(std::max<std::size_t>(m_levels.size(), box.depth + 1));
            m_levels[box.depth].push_back(index);
        }
        if (box.parent < 0)
            return;
        std::vector<ScopeProblem::Box>& siblings = frameOf(box.parent).problem.boxes;
        m_placeInParent[index] = static_cast<int>(siblings.size());
        siblings.push_back({.row = box.row,
                            .outletCount = box.isOpen ? 0 : static_cast<int>(box.stems.size()),
                            .isAside = m_scene.nodeOf(index).kind == NodeKind::Section});
        frameOf(box.parent).children.push_back(index);
    }

    // The slot also holds the stems and their labels, which keeps other edges away from them.
    BoxShape sizeClosedBox(int index, const std::vector<int>& stemRanks)
    {
        QSizeF size(0, 0);
        std::vector<double> labelWidths(m_boxes[index].stems.size(), 0);
        for (const Side side : m_scene.outline->sides()) {
            size = size.expandedTo(boxSize(boxText(m_scene, index, side), m_scene.nodeOf(index).isGroup(),
                                           m_scene.direction(), m_tools.measureText));
            for (std::size_t at = 0; at < labelWidths.size(); ++at)
                labelWidths[at] = std::max(
                    labelWidths[at], widthOf(stemLabel(m_scene, m_boxes[index].stems[at], side), TextRole::Detail));
        }
        return m_scene.direction() == FlowDirection::Down ? slotWithStemsBelow(index, size, labelWidths, stemRanks)
                                                          : slotWithStemsBeside(index, size, labelWidths, stemRanks);
    }

    BoxShape slotWithStemsBeside(int index, QSizeF size, const std::vector<double>& labelWidths,
                                 const std::vector<int>& stemRanks)
    {
        SceneBox& box = m_boxes[index];
        BoxShape slot{.outlets = stemOffsets(std::vector(labelWidths.size(), stemPitch), stemRanks)};
        double outermost = 0;
        double length = bareStemHeight;
        for (std::size_t at = 0; at < box.stems.size(); ++at) {
            box.stems[at].offset = slot.outlets[at];
            outermost = std::max(outermost, std::abs(slot.outlets[at]));
            length = std::max(length, labelWidths[at] > 0 ? 2 * metrics::stemLead + std::ceil(labelWidths[at]) : 0);
        }
        const double spread = sideClearance * (std::min(m_arrivalCounts[index], mostSpreadArrivals) - 1);
        const double height = std::max(size.height(), 2 * std::max(outermost + 12, spread + sideClearance));
        box.rect.setSize({height, size.width()});
        slot.size = {std::max(height, 2 * (outermost + cornerClearance)), size.width() + length};
        slot.reach = height / 2 - sideClearance;
        return slot;
    }

    BoxShape slotWithStemsBelow(int index, QSizeF size, const std::vector<double>& labelWidths,
                                const std::vector<int>& stemRanks)
    {
        SceneBox& box = m_boxes[index];
        std::vector<double> widths;
        double stemsHeight = 0;
        for (const double width : labelWidths) {
            stemsHeight = std::max(stemsHeight, width > 0 ? metrics::stemHeight : bareStemHeight);
            widths.push_back(std::max(minStemWidth, 2 * std::ceil((width + stemLabelGap) / 2)));
        }
        BoxShape slot{.outlets = stemOffsets(widths, stemRanks)};
        double stemsWidth = 0;
        for (std::size_t at = 0; at < box.stems.size(); ++at) {
            const double offset = box.stems[at].offset = slot.outlets[at];
            size.setWidth(std::max(size.width(), 2 * (std::abs(offset) + cornerClearance)));
            stemsWidth = std::max(stemsWidth, 2 * std::abs(offset) + widths[at]);
        }
        box.rect.setSize(size);
        slot.size = {std::max(size.width(), stemsWidth), size.height() + stemsHeight};
        slot.reach = size.width() / 2 - 1.5 * cornerClearance;
        return slot;
    }

    int addPiece(int frameBox, End from, End to, int previous)
    {
        std::vector<ScopeProblem::Edge>& edges = frameOf(frameBox).problem.edges;
        m_pieces.push_back({m_frameOfBox[frameBox], static_cast<int>(edges.size()), previous});
        edges.push_back({from, to});
        return static_cast<int>(m_pieces.size()) - 1;
    }

    // All edges from one stem share a port on each border, and so the pieces up to it. Returns the edge's last piece.
    int addPieces(const SceneEdge& edge)
    {
        const auto [upper, lower] = siblingsAround(m_boxes, edge.from, edge.to);
        const auto portOn = [&](int frameBox) {
            return m_ports.tryEmplace(static_cast<std::uint64_t>(frameBox) << 34U |
                                      static_cast<std::uint64_t>(edge.from) << 2U | static_cast<unsigned>(edge.stem));
        };
        End from{m_placeInParent[edge.from], edge.stem};
        int previous = -1;
        for (int box = edge.from; box != upper;) {
            box = m_boxes[box].parent;
            const auto [port, isNew] = portOn(box);
            if (isNew) {
                port->index = slotOf(box).outletCount++;
                port->piece = addPiece(box, from, {ScopeProblem::border, port->index}, previous);
            }
            from = {m_placeInParent[box], port->index};
            previous = port->piece;
        }
        std::vector<int> entered;
        for (int box = edge.to; box != lower;)
            entered.push_back(box = m_boxes[box].parent);
        for (auto box = entered.rbegin(); box != entered.rend(); ++box) {
            const auto [port, isNew] = portOn(*box);
            if (isNew) {
                port->index = slotOf(*box).inletCount++;
                port->piece = addPiece(m_boxes[*box].parent, from, {m_placeInParent[*box], port->index}, previous);
            }
            from = {ScopeProblem::border, port->index};
            previous = port->piece;
        }
        return addPiece(m_boxes[edge.to].parent, from, {m_placeInParent[edge.to], 0}, previous);
    }

    // A piece that edges share has the weight of the heaviest.
    void weigh(int lastPiece, std::int64_t weight)
    {
        for (int at = lastPiece; at >= 0; at = m_pieces[at].previous) {
            std::int64_t& known = m_frames[m_pieces[at].frame].problem.edges[m_pieces[at].edge].weight;
            known = std::max(known, weight);
        }
    }

    void order(const std::vector<int>& level)
    {
        std::vector<DotJob> jobs;
        for (std::size_t at = 0; at < level.size() && !m_stop.stop_requested(); ++at) {
            Frame& frame = frameOf(level[at]);
            if (const int parent = m_boxes[frame.box].parent; parent >= 0) {
                frame.problem.entries = frameOf(parent).layout->inletRanks(m_placeInParent[frame.box]);
                frame.problem.exits = frameOf(parent).layout->outletRanks(m_placeInParent[frame.box]);
            }
            frame.layout = std::make_unique<ScopeLayout>(std::move(frame.problem), jobs);
        }
        const std::vector<DotResult> results = m_tools.workers->solve(jobs, m_stop);
        for (std::size_t at = 0; at < level.size() && !m_stop.stop_requested(); ++at)
            m_scene.plainPieces += frameOf(level[at]).layout->order(results);
    }

    // The frames inside it must have their sizes.
    void placeContent(Frame& frame)
    {
        std::vector<BoxShape> shapes;
        for (const int child : frame.children) {
            if (m_stop.stop_requested())
                return;
            shapes.push_back(m_boxes[child].isOpen
                                 ? frameOf(child).shape
                                 : sizeClosedBox(child, frame.layout->outletRanks(m_placeInParent[child])));
        }
        frame.placement = frame.layout->place(std::move(shapes));
        frame.layout.reset();
        sizeFrame(frame);
    }

    // The title takes the first stretch of the header that no edge crosses. Failing one, the content moves over.
    QSizeF frameAcrossEdges(Frame& frame, double titleWidth)
    {
        SceneBox& box = m_boxes[frame.box];
        const ScopePlacement& placement = frame.placement;
        std::vector<double> stops = placement.entries;
        std::ranges::sort(stops);
        const double firstStop = stops.empty() ? titleWidth : stops.front() + metrics::framePadding;
        stops.push_back(placement.size.width() + metrics::framePadding);
        double shift = std::max(0.0, std::ceil(titleWidth - firstStop));
        for (std::size_t at = 1; at < stops.size() && shift > titleWidth / 3; ++at) {
            if (stops[at] - stops[at - 1] >= titleWidth) {
                box.titleOffset = stops[at - 1] + metrics::framePadding;
                shift = 0;
            }
        }
        frame.contentOffset = {metrics::framePadding + shift,
                               metrics::frameHeader - (placement.entries.empty() ? 0 : 16)};
        const QSizeF size(
            std::max(titleWidth, frame.contentOffset.x() + placement.size.width() + metrics::framePadding),
            frame.contentOffset.y() + placement.size.height() + metrics::framePadding);
        box.lastEntry = placement.entries.empty() ? 0 : frame.contentOffset.x() + std::ranges::max(placement.entries);
        return size;
    }

    // Where the picture runs to the right, no edge crosses the header.
    static QSizeF frameAlongEdges(Frame& frame, double titleWidth)
    {
        const ScopePlacement& placement = frame.placement;
        frame.contentOffset = {metrics::frameHeader - 4, placement.entries.empty() ? cornerClearance : 0};
        return {frame.contentOffset.x() + placement.size.width() + metrics::framePadding,
                std::max(titleWidth, frame.contentOffset.y() + placement.size.height() + metrics::framePadding)};
    }

    void sizeFrame(Frame& frame)
    {
        SceneBox& box = m_boxes[frame.box];
        const ScopePlacement& placement = frame.placement;
        if (box.node == NodeId::Root) {
            box.rect.setSize(placement.size);
            return;
        }
        double titleWidth = 0;
        for (const Side side : m_scene.outline->sides())
            titleWidth = std::max(titleWidth, widthOf(frameTitle(m_scene, frame.box, side), TextRole::Title));
        titleWidth = std::ceil(titleWidth + metrics::frameTitleLead + titleClearance);

        const QSizeF size = m_scene.direction() == FlowDirection::Down ? frameAcrossEdges(frame, titleWidth)
                                                                       : frameAlongEdges(frame, titleWidth);
        box.rect.setSize(size);
        BoxShape& slot = frame.shape;
        slot.size = size;
        const auto fromCentre = [&](double x) { return frame.contentOffset.x() + x - size.width() / 2; };
        std::ranges::transform(placement.entries, std::back_inserter(slot.inlets), fromCentre);
        std::ranges::transform(placement.exits, std::back_inserter(slot.outlets), fromCentre);
        box.axisOffset = fromCentre(placement.axis);
    }

    QPointF originOf(const Frame& frame) const { return m_boxes[frame.box].rect.topLeft() + frame.contentOffset; }

    void positionBoxes()
    {
        for (std::size_t index = 0; index < m_boxes.size(); ++index) {
            SceneBox& box = m_boxes[index];
            QRectF slot = box.rect;
            if (box.parent >= 0) {
                const Frame& frame = frameOf(box.parent);
                slot = frame.placement.boxes[m_placeInParent[index]].translated(originOf(frame));
                box.rect.moveTo(slot.center().x() - box.rect.width() / 2, slot.top());
            }
            m_scene.boxIndex.add(turned(slot, m_scene.direction())
                                     .adjusted(-cornerClearance, -cornerClearance, cornerClearance, cornerClearance));
        }
    }

    void joinRoutes()
    {
        for (std::size_t index = 0; index < m_scene.edges.size(); ++index) {
            SceneEdge& edge = m_scene.edges[index];
            for (int at = m_lastPieces[index]; at >= 0; at = m_pieces[at].previous) {
                const Frame& frame = m_frames[m_pieces[at].frame];
                const Route& part = frame.placement.routes[m_pieces[at].edge];
                for (auto point = part.rbegin(); point != part.rend(); ++point)
                    edge.route.push_back(*point + originOf(frame));
            }
            edge.route.emplace_back(edge.route.back().x(), m_boxes[edge.from].rect.bottom());
            std::ranges::reverse(edge.route);
            for (QPointF& point : edge.route)
                point = turned(point, m_scene.direction());
            const auto [left, right] = std::ranges::minmax(edge.route, {}, &QPointF::x);
            const auto [top, bottom] = std::ranges::minmax(edge.route, {}, &QPointF::y);
            m_scene.edgeIndex.add(QRectF(QPointF(left.x(), top.y()), QPointF(right.x(), bottom.y()))
                                      .adjusted(-edgeMargin, -edgeMargin, edgeMargin, edgeMargin));
        }
    }

    Scene& m_scene;
    std::vector<SceneBox>& m_boxes;
    const SceneTools& m_tools;
    const std::stop_token& m_stop;
    std::vector<Frame> m_frames;
    std::vector<std::vector<int>> m_levels; // The open boxes at each depth.
    std::vector<int> m_frameOfBox;
    std::vector<int> m_placeInParent;
    std::vector<int> m_arrivalCounts;
    FlatMap<std::uint64_t, Port> m_ports;
    std::vector<Piece> m_pieces;
    std::vector<int> m_lastPieces;
};

} // namespace

void placeScene(Scene& scene, const SceneTools& tools, const std::stop_token& stop)
{
    ScenePlacer(scene, tools, stop).place();
}

} // namespace twinscope
