#include "app/export/Atlas.h"

#include "app/canvas/ScenePainter.h"
#include "app/canvas/Tooltip.h"
#include "app/export/Legend.h"
#include "app/export/SvgDevice.h"

#include <set>

namespace twinscope {
namespace {

constexpr std::size_t opsForAllBoxes = 50'000;
constexpr std::size_t innerPlateShare = 5; // No inner picture takes more than this part of the boxes.
constexpr double legendWidth = 1100;
constexpr double ringGap = 3;

std::size_t opCountOf(const OutlineNode& node)
{
    return node.kind == NodeKind::Output ? 0 : std::max(node.fileOpCounts.left, node.fileOpCounts.right);
}

// The lower, the sooner a group gets its picture: the model before its machinery, the first of several repeats before
// the others, scopes before layers, and the outer before the inner.
std::tuple<bool, bool, bool, int> urgencyOf(const Outline& outline, NodeId group)
{
    bool isRepeat = false;
    int depth = 0;
    for (NodeId id = group; id != NodeId::Root; id = outline.node(id).parent, ++depth) {
        const NodeId parent = outline.node(id).parent;
        isRepeat = isRepeat || (outline.node(parent).kind == NodeKind::Stack && indexOf(id) != indexOf(parent) + 1);
    }
    const OutlineNode& node = outline.node(group);
    return {node.section != Purpose::Model && node.kind != NodeKind::Section, isRepeat, node.kind == NodeKind::Layer,
            depth};
}

} // namespace

AtlasLimits AtlasLimits::forOps(std::size_t ops)
{
    return {.boxes = AtlasLimits().boxes * opsForAllBoxes / std::max(ops, opsForAllBoxes)};
}

Atlas::Atlas(const Board& board, const Picture& look, const SceneTools& tools, std::span<const OpRef> wanted,
             const AtlasLimits& limits)
    : m_board(board)
    , m_look(look)
    , m_tools(tools)
    , m_limits(limits)
    , m_placesOfNodes(board.sheets.size())
{
    for (int sheet = 0; sheet < std::ssize(board.sheets); ++sheet) {
        const ViewState& view = board.sheets[sheet].view;
        addPlate(addPlace(sheet, view.top, none), view, limits.boxes / board.sheets.size());
    }
    openClosedBoxes(wanted);
    addRows();
}

int Atlas::addPlace(int sheet, NodeId node, int picture)
{
    const Outline& outline = *m_board.sheets[sheet].outline;
    const Side side =
        outline.node(node).isOn(outline.sides().front()) ? outline.sides().front() : outline.sides().back();
    m_places.push_back({sheet, selectionOf(outline, side, node),
                        m_placesOfNodes[sheet].valueOr(outline.node(node).parent, none), picture});
    m_places.back().selection.node = node; // An output is a place of its own, beside the op that makes it.
    return m_placesOfNodes[sheet][node] = static_cast<int>(m_places.size()) - 1;
}

bool Atlas::addPlate(int top, ViewState view, std::size_t mostBoxes)
{
    const int sheet = m_places[top].sheet;
    const OutlinePtr& outline = m_board.sheets[sheet].outline;
    const std::vector<NodeId> nodes = visibleNodes(*outline, view);
    std::size_t count = std::min(nodes.size() - 1, mostBoxes);
    if (m_boxes + count > m_limits.boxes)
        return false;
    if (count + 1 < nodes.size()) {
        while (count > 1 && view.isOpen(*outline, nodes[count])) // Its frame would be empty.
            --count;
        view.kept.resize(outline->nodes().size(), true);
        std::fill(view.kept.begin() + indexOf(nodes[count + 1]),
                  view.kept.begin() + indexOf(outline->node(view.top).end), false);
        for (const NodeId cut : std::span(nodes).subspan(count + 1))
            m_opsLeftOut += view.isOpen(*outline, cut) ? 0 : opCountOf(outline->node(cut));
    }
    const ScenePtr scene = buildScene(outline, std::move(view), m_tools, m_look.stop);
    if (!scene)
        throw Stopped();
    const int picture = m_places[top].inside = static_cast<int>(m_plates.size());
    for (int box = 1; box < scene->firstBorderTerminal; ++box) {
        const int place = addPlace(sheet, scene->boxes[box].node, picture);
        if (scene->nodeOf(box).isGroup() && !scene->boxes[box].isOpen)
            m_closed.push_back(place);
    }
    Plate& plate = m_plates.emplace_back(Plate{.top = top, .boxesCut = nodes.size() - 1 - count});
    paintPlate(plate, scene, sheet);
    m_boxes += count;
    m_plainPieces += scene->plainPieces;
    m_bytes += plate.legend.size();
    for (const QByteArray& pane : plate.panes)
        m_bytes += pane.size();
    return true;
}

void Atlas::paintPlate(Plate& plate, const ScenePtr& scene, int sheet) const
{
    const auto placeAt = [&](int box) {
        return QString::number(m_placesOfNodes[sheet].valueOr(scene->boxes[box].node, none));
    };
    const auto groupOf = [&](const ScenePart& part) -> SvgGroup {
        using enum ScenePart::Kind;
        if (part.kind == Edge)
            return {{{"data-from", placeAt(scene->edges[part.index].from)},
                     {"data-to", placeAt(scene->edges[part.index].to)}}};
        if (part.kind == StemLabel)
            return {.tooltip = exportedTooltip(part)};
        if (part.kind == FrameTitle)
            return {{{"data-place", placeAt(part.index)}}, exportedTooltip(part)};
        return {{{"data-place", placeAt(part.index)},
                 {"class", part.kind == Frame                    ? "frame"
                           : scene->isBorderTerminal(part.index) ? "terminal"
                                                                 : "box"}},
                part.kind == Frame ? QString() : exportedTooltip(part),
                scene->boxes[part.index].rect.adjusted(-ringGap, -ringGap, ringGap, ringGap)};
    };
    plate.size = scene->bounds().size();
    const auto earliness = [&](const SceneBox& box) {
        return std::pair(box.isOpen || scene->outline->node(box.node).kind == NodeKind::Section,
                         turned(box.rect, scene->direction()).top());
    };
    plate.start = std::ranges::min_element(scene->boxes, {}, earliness)->rect.center();
    Picture picture = m_look;
    for (const Side side : scene->outline->sides()) {
        SvgDevice svg(plate.size, {.groupOf = groupOf});
        QPainter painter(&svg);
        ScenePainter(scene, side)
            .paint(painter, {.theme = m_look.theme,
                             .area = scene->bounds().adjusted(-20, -20, 20, 20),
                             .stop = m_look.stop,
                             .colouring = m_look.colouring});
        painter.end();
        plate.panes.push_back(svg.elements());
        picture.panes.push_back({scene, side});
    }
    if (!m_look.hasLegend)
        return;
    const double width =
        legendWidth / static_cast<double>(scene->direction() == FlowDirection::Down ? m_board.sheets.size() : 1);
    const Legend legend(picture, width);
    plate.legendSize = {width, legend.height()};
    SvgDevice svg(plate.legendSize, {});
    QPainter painter(&svg);
    legend.paint(painter, -1); // The page has a rule of its own.
    painter.end();
    plate.legend = svg.elements();
}

void Atlas::openClosedBoxes(std::span<const OpRef> wanted)
{
    std::set<std::pair<int, NodeId>> aroundWanted;
    for (const OpRef op : wanted) {
        const Outline& outline = *m_board.sheetOf(op.side).outline;
        for (NodeId id = outline.nodeOf(op); id != NodeId::None; id = outline.node(id).parent)
            aroundWanted.emplace(sheetOf(op.side), id);
    }
    std::set<std::tuple<bool, std::tuple<bool, bool, bool, int>, int>> waiting;
    for (bool hasRoom = true; !m_closed.empty() || !waiting.empty();) {
        for (const int closed : std::exchange(m_closed, {})) {
            const Place& place = m_places[closed];
            waiting.emplace(!aroundWanted.contains({place.sheet, place.selection.node}),
                            urgencyOf(outlineOf(place), place.selection.node), closed);
        }
        const int next = std::get<int>(waiting.extract(waiting.begin()).value());
        const Outline& outline = outlineOf(m_places[next]);
        const NodeId group = m_places[next].selection.node;
        if (hasRoom && m_bytes < m_limits.bytes / 3) {
            ViewState view = m_board.sheets[m_places[next].sheet].view;
            view.top = group;
            view.open = openingFoldsWithin(outline, group);
            hasRoom = addPlate(next, std::move(view), m_limits.boxes / innerPlateShare);
        }
        if (m_places[next].inside == none) {
            m_places[next].isLeftOut = true;
            m_opsLeftOut += opCountOf(outline.node(group));
        }
    }
}

// Twins share a place. There are no more of these than there may be boxes.
void Atlas::addRows()
{
    const std::size_t mostPlaces = m_places.size() + m_limits.boxes;
    for (const Side side : m_board.document->sides()) {
        const int sheet = sheetOf(side);
        const Outline& outline = *m_board.sheets[sheet].outline;
        for (const OpId op : outline.shows(side) ? m_board.document->graph(side).ops() : IdRange<OpId>()) {
            const NodeId leaf = outline.nodeOf({side, op});
            const int host = m_placesOfNodes[sheet].valueOr(leaf, none);
            if (host == none || outline.node(leaf).ops[side] == op)
                continue;
            const OpRef twin = m_board.document->twin({side, op});
            const int* shared =
                twin.isValid() && outline.shows(twin.side) ? m_placesOfRows[twin.side].find(twin.op) : nullptr;
            if (shared) {
                m_placesOfRows[side][op] = *shared;
            } else if (m_places.size() < mostPlaces) {
                m_placesOfRows[side][op] = static_cast<int>(m_places.size());
                m_places.push_back({sheet, {side, leaf, op}, host, m_places[host].picture, none, true});
            } else {
                ++m_opsLeftOut;
            }
        }
    }
}

int Atlas::placeOf(OpRef op) const
{
    if (const int* row = m_placesOfRows[op.side].find(op.op))
        return *row;
    const Outline& outline = *m_board.sheetOf(op.side).outline;
    for (NodeId id = outline.nodeOf(op); id != NodeId::None; id = outline.node(id).parent) {
        if (const int* place = m_placesOfNodes[sheetOf(op.side)].find(id))
            return m_places[*place].picture == none ? none : *place;
    }
    return none;
}

} // namespace twinscope
