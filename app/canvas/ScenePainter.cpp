#include "app/canvas/ScenePainter.h"

#include "app/canvas/BoxPainter.h"
#include "app/canvas/Geometry.h"
#include "app/canvas/PrimitiveSink.h"
#include "app/canvas/ShadeColour.h"
#include "app/canvas/Typeface.h"
#include "engine/diagram/Contents.h"
#include "engine/diagram/ShapeLabel.h"

namespace twinscope {
namespace {

constexpr double detailZoom = 0.5; // Below it, titles alone.
constexpr double titleZoom = 0.3;  // Below it, plain fills and straight lines.
constexpr double frameRadius = 10;
constexpr qsizetype maxRememberedWords = 5000;

} // namespace

ScenePainter::ScenePainter(ScenePtr scene, Side side)
    : m_scene(std::move(scene))
    , m_side(side)
{
}

void ScenePainter::paint(QPainter& painter, const PaintState& state)
{
    m_painter = &painter;
    m_state = state;
    painter.setRenderHint(QPainter::Antialiasing, state.zoom >= titleZoom);
    const std::vector<int> boxes = m_scene->boxIndex.touching(state.area);
    for (const int box : boxes) {
        if (m_scene->boxes[box].isOpen && m_scene->boxes[box].node != NodeId::Root)
            paintFrame(box);
    }
    const double progress = state.transition ? state.transition->progress : 1;
    painter.setOpacity(std::pow(progress, 4));
    paintEdges();
    for (const int box : boxes) {
        if (state.stop.stop_requested())
            break;
        const NodeId node = m_scene->boxes[box].node;
        painter.setOpacity(progress == 1 || state.transition->starts.contains(node) ? 1 : progress * progress);
        if (m_scene->boxes[box].isOpen) {
            if (node != NodeId::Root)
                paintFrameTitle(box);
        } else if (state.zoom < titleZoom) {
            paintDistantBox(box);
        } else {
            paintBox(box);
            paintStemLabels(box);
        }
    }
    painter.setOpacity(1);
}

const ScenePainter::Words& ScenePainter::wordsOf(int box)
{
    if (const auto known = m_words.constFind(box); known != m_words.constEnd())
        return *known;
    if (m_words.size() > maxRememberedWords)
        m_words.clear();
    Words words{boxText(*m_scene, box, m_side)};
    for (const Stem& stem : m_scene->boxes[box].stems)
        words.stemLabels.push_back(stemLabel(*m_scene, stem, m_side));
    return *m_words.insert(box, words);
}

QRectF ScenePainter::rectOf(int box) const
{
    const QRectF& end = m_scene->boxes[box].rect;
    const QRectF* start = m_state.transition ? m_state.transition->starts.find(m_scene->boxes[box].node) : nullptr;
    if (!start)
        return end;
    const double share = m_state.transition->progress;
    return {start->topLeft() * (1 - share) + end.topLeft() * share, start->size() * (1 - share) + end.size() * share};
}

bool ScenePainter::isGhost(int box) const
{
    return !m_scene->nodeOf(box).isOn(m_side);
}

// What colours a group: that all of it is on this side alone.
std::optional<Mark> ScenePainter::markOf(int box) const
{
    const OutlineNode& node = m_scene->nodeOf(box);
    return node.marks.only[m_side] == node.opCounts[m_side] ? std::optional(oneSidedMark(m_side)) : std::nullopt;
}

std::optional<BoxLook> ScenePainter::shadeOf(int box) const
{
    const Shade* shade = m_state.colouring ? m_state.colouring->shadeOf(*m_scene, box, m_side) : nullptr;
    return shade ? std::optional(lookOf(*shade, *m_state.theme)) : std::nullopt;
}

void ScenePainter::paintFrame(int box)
{
    const Theme& theme = *m_state.theme;
    const QRectF rect = rectOf(box);
    if (std::max(rect.width(), rect.height()) * m_state.zoom < 8)
        return;
    const PartScope part(*m_painter, {*m_scene, m_side, ScenePart::Kind::Frame, box});
    const QColor fill = theme.frameAt(std::max(m_scene->boxes[box].depth, 1));
    // What we gather has a dotted frame, and the file's own scopes a solid one.
    const bool isOurs = m_scene->nodeOf(box).kind == NodeKind::Layer || m_scene->nodeOf(box).kind == NodeKind::Block;
    QColor border = blend(theme.frame, theme.boxBorder, 0.7);
    if (box == m_state.selected)
        border = theme.accent;
    else if (!isGhost(box) && markOf(box))
        border = blend(theme.frame, theme.colourOf(oneSidedMark(m_side)), 0.7);
    // Filling a frame far larger than the view as a curved shape is slow, and its corners are out of sight anyway.
    const double overhang = 4 * frameRadius;
    const QRectF shown = rect & m_state.area.adjusted(-overhang, -overhang, overhang, overhang);
    const bool isRound = m_state.zoom >= titleZoom;
    if (!isGhost(box)) {
        const double inset = isRound ? frameRadius : 0;
        m_painter->fillRect(shown.adjusted(inset, 0, -inset, 0), fill);
        m_painter->setPen(Qt::NoPen);
        m_painter->setBrush(fill);
        for (const double left : {shown.left(), shown.right() - 3 * inset})
            drawRounded(*m_painter, QRectF(left, shown.top(), 3 * inset, shown.height()), inset);
    }
    QPen pen = thinPen(isOurs && box != m_state.selected ? blend(border, theme.mutedText, 0.4) : border, m_state.zoom,
                       isGhost(box) ? Qt::DashLine : Qt::SolidLine);
    if (isOurs && !isGhost(box))
        pen.setDashPattern({1, 2});
    m_painter->setPen(pen);
    m_painter->setBrush(Qt::NoBrush);
    isRound ? drawRounded(*m_painter, shown, frameRadius) : m_painter->drawRect(shown);
}

// From far away the title grows to stay readable, for as long as its frame is wide enough.
void ScenePainter::paintFrameTitle(int box)
{
    const QRectF rect = rectOf(box);
    if (isGhost(box) || rect.width() * m_state.zoom < 50)
        return;
    const Theme& theme = *m_state.theme;
    const Phrase title = frameTitle(*m_scene, box, m_side);
    const QPointF corner = rect.topLeft() + QPointF(m_scene->boxes[box].titleOffset, 0);
    const double width = metrics::frameTitleLead + textWidth(title.text(), TextRole::Title);
    const double scale = m_state.zoom >= titleZoom ? 1 : 0.8 / m_state.zoom;
    if (scale > 1 && (m_scene->boxes[box].depth > 1 || corner.x() + width * scale > rect.right()))
        return;
    const PartScope part(*m_painter, {*m_scene, m_side, ScenePart::Kind::FrameTitle, box});
    m_painter->save();
    m_painter->translate(corner);
    m_painter->scale(scale, scale);
    const QColor colour = box == m_state.selected ? theme.accent : blend(theme.text, theme.mutedText, 0.3);
    const double middle = metrics::frameHeader / 2;
    m_painter->setPen(Qt::NoPen);
    m_painter->setBrush(colour);
    m_painter->drawPolygon(QPolygonF({{10, middle - 2.5}, {18, middle - 2.5}, {14, middle + 3}}));
    drawPhrase(*m_painter, {metrics::frameTitleLead, middle}, title, TextRole::Title, colour, theme);
    m_painter->restore();
    if (m_state.zoom >= detailZoom)
        paintFrameNote(box, corner.x() + width);
}

// Only where no title, edge or box is in the way.
void ScenePainter::paintFrameNote(int box, double titleEnd)
{
    const Phrase note = frameNote(*m_scene, box, m_side);
    const QRectF rect = rectOf(box);
    const double width = textWidth(note.text(), TextRole::Detail);
    const double left = rect.right() - metrics::textRight - width;
    const QRectF room(left, rect.top(), width, metrics::frameHeader - metrics::framePadding);
    const auto isInTheWay = [&](int other) { return other > box && m_scene->boxes[other].rect.intersects(room); };
    if (!note.isEmpty() &&
        left > std::max(titleEnd, rect.left() + m_scene->boxes[box].lastEntry) + metrics::columnGap &&
        std::ranges::none_of(m_scene->boxIndex.touching(room), isInTheWay))
        drawPhrase(*m_painter, {left, rect.top() + metrics::frameHeader / 2}, note, TextRole::Detail,
                   m_state.theme->mutedText, *m_state.theme);
}

QColor ScenePainter::edgeColour(const SceneEdge& edge) const
{
    const Theme& theme = *m_state.theme;
    const Side other = opposite(m_side);
    const Outline& outline = *m_scene->outline;
    // Two frameworks seldom wire the same job alike, and the sides of an open band never do.
    const bool mayDiffer = outline.counterparts().goesByGroups() || outline.bandOf(m_scene->nodeOf(edge.from).parent) ||
                           outline.bandOf(m_scene->nodeOf(edge.to).parent);
    if (outline.shows(other) && !edge.isOn[other] && !mayDiffer)
        return blend(theme.edge, theme.colourOf(oneSidedMark(m_side)), 0.7);
    return theme.edge;
}

void ScenePainter::paintEdges()
{
    std::vector<int> edges = m_scene->edgeIndex.touching(m_state.area);
    std::erase_if(edges, [this](int edge) { return !m_scene->edges[edge].isOn[m_side]; });
    const auto emphasisOf = [this](int index) {
        const SceneEdge& edge = m_scene->edges[index];
        if (m_state.spotlight && m_state.spotlight->lights(m_side, edge.tensors[m_side]))
            return m_state.theme->spotlight;
        return edge.from == m_state.selected || edge.to == m_state.selected ? m_state.theme->accent : QColor();
    };
    if (m_state.zoom < titleZoom) {
        paintDistantEdges(edges);
        return;
    }
    // One-sided edges go first, so that a stretch which they share with others looks shared.
    std::stable_partition(edges.begin(), edges.end(),
                          [this](int edge) { return edgeColour(m_scene->edges[edge]) != m_state.theme->edge; });
    for (const int edge : edges)
        paintEdge(edge, edgeColour(m_scene->edges[edge]), 1);
    for (const int edge : edges) {
        if (const QColor colour = emphasisOf(edge); colour.isValid())
            paintEdge(edge, colour, colour == m_state.theme->accent ? 1.6 : 2.4);
    }
}

// A label that lies on its stem hides that stretch, unless there is no colour to hide it with.
QPainterPath ScenePainter::pathAroundLabel(const SceneEdge& edge)
{
    if (!m_state.isTransparent || m_scene->direction() == FlowDirection::Right || isGhost(edge.from) ||
        wordsOf(edge.from).stemLabels[edge.stem].isEmpty())
        return pathOf(edge.route, m_scene->direction());
    const SceneBox& box = m_scene->boxes[edge.from];
    const QRectF label = stemLabelRect(box.rect, box.stems[edge.stem], {});
    QPainterPath path(edge.route.front());
    path.lineTo(edge.route.front().x(), label.top());
    Route rest = edge.route;
    rest.front().setY(label.bottom());
    path.addPath(pathOf(rest));
    return path;
}

void ScenePainter::paintEdge(int index, const QColor& colour, double width)
{
    if (m_state.stop.stop_requested())
        return;
    const SceneEdge& edge = m_scene->edges[index];
    const PartScope part(*m_painter, {*m_scene, m_side, ScenePart::Kind::Edge, index});
    QPen pen = thinPen(colour, m_state.zoom, edge.isControl(m_side) ? Qt::DashLine : Qt::SolidLine);
    if (width > 1)
        pen.setWidthF(width);
    QPainterPath path = pathAroundLabel(edge);
    if (isGhost(edge.to))
        path.lineTo(exitOf(m_scene->boxes[edge.to].rect, m_scene->direction()));
    m_painter->strokePath(path, pen);
    if (m_state.zoom >= detailZoom && !isGhost(edge.to))
        paintArrowhead(*m_painter, edge.route.back(), m_scene->direction(), colour);
}

void ScenePainter::paintDistantEdges(const std::vector<int>& edges)
{
    const double shortest = 2 / m_state.zoom;
    std::vector<QLineF> lines;
    for (const int index : edges) {
        const Route& route = m_scene->edges[index].route;
        QPointF from = route.front();
        for (const QPointF& to : route) {
            if ((to - from).manhattanLength() >= shortest)
                lines.emplace_back(std::exchange(from, to), to);
        }
    }
    m_painter->setPen(QPen(blend(m_state.theme->canvas, m_state.theme->edge, 0.6), 0));
    m_painter->drawLines(lines.data(), static_cast<int>(lines.size()));
}

void ScenePainter::paintDistantBox(int box)
{
    if (isGhost(box))
        return;
    const Theme& theme = *m_state.theme;
    const OutlineNode& node = m_scene->nodeOf(box);
    const std::optional<Mark> mark = gravestMark(node.marks, m_side);
    QColor colour = mark ? theme.colourOf(*mark) : theme.boxBorder;
    if (box == m_state.selected)
        colour = theme.accent;
    else if (m_state.spotlight && m_state.spotlight->lights(m_scene->boxes[box].node))
        colour = theme.spotlight;
    else if (const std::optional<BoxLook> shade = shadeOf(box))
        colour = blend(shade->fill, theme.text, 0.08);
    else if (!mark && (node.kind == NodeKind::Op || node.kind == NodeKind::Layer))
        colour = blend(theme.canvas, theme.colourOf(categoryShown(*m_scene->outline, m_scene->boxes[box].node, m_side)),
                       0.45);
    const QRectF rect = rectOf(box);
    m_painter->fillRect(QRectF(rect.topLeft(), rect.size().expandedTo(QSizeF(1, 1) / m_state.zoom)), colour);
}

void ScenePainter::paintBox(int box)
{
    if (isGhost(box) && m_scene->boxes[box].isPassedThrough && box != m_state.selected)
        return;
    const OutlineNode& node = m_scene->nodeOf(box);
    const BoxText& text = wordsOf(box).text;
    const Band* band = m_scene->outline->bandOf(m_scene->boxes[box].node);
    const bool isLit = !isGhost(box) && m_state.spotlight && m_state.spotlight->lights(m_scene->boxes[box].node);
    const PartScope part(*m_painter, {*m_scene, m_side, ScenePart::Kind::Box, box});
    paintClosedBox(*m_painter, text,
                   {.theme = m_state.theme,
                    .rect = rectOf(box),
                    .zoom = m_state.zoom,
                    .direction = m_scene->direction(),
                    .showsDetail = m_state.zoom >= detailZoom,
                    .isGhost = isGhost(box),
                    .unfolds = node.isGroup() && !m_scene->isBorderTerminal(box),
                    .isStack = node.kind == NodeKind::Stack && !m_scene->isBorderTerminal(box),
                    .isRewritten = band && band->isRewritten(),
                    .isHovered = box == m_state.hovered,
                    .isAmongMarks = m_scene->outline->document().isPair(),
                    .mark = node.isGroup()   ? markOf(box)
                            : text.markIsOwn ? text.mark
                                             : std::nullopt,
                    .ring = box == m_state.selected ? m_state.theme->accent
                            : isLit                 ? m_state.theme->spotlight
                                                    : QColor(),
                    .selectedRow = box == m_state.selected ? m_state.selectedRow : OpId::None,
                    .shade = shadeOf(box)});
}

void ScenePainter::paintStemLabels(int index)
{
    if (isGhost(index) || m_state.zoom < detailZoom)
        return;
    const Theme& theme = *m_state.theme;
    const SceneBox& box = m_scene->boxes[index];
    const int depth =
        m_scene->boxes[box.parent].node == NodeId::Root ? 0 : std::max(m_scene->boxes[box.parent].depth, 1);
    for (std::size_t at = 0; at < box.stems.size(); ++at) {
        const Phrase& label = wordsOf(index).stemLabels[at];
        if (label.isEmpty())
            continue;
        const PartScope part(*m_painter, {*m_scene, m_side, ScenePart::Kind::StemLabel, index, static_cast<int>(at)});
        const QRectF rect = stemLabelRect(rectOf(index), box.stems[at], label, m_scene->direction());
        const bool isLit = m_state.spotlight && m_state.spotlight->lights(m_side, box.stems[at].tensors[m_side]);
        if (!m_state.isTransparent && m_scene->direction() == FlowDirection::Down)
            m_painter->fillRect(rect,
                                isLit ? blend(theme.frameAt(depth), theme.spotlight, 0.25) : theme.frameAt(depth));
        const double left = rect.center().x() - textWidth(label.text(), TextRole::Detail) / 2;
        drawPhrase(*m_painter, {left, rect.center().y()}, label, TextRole::Detail,
                   blend(theme.text, theme.mutedText, 0.55), theme);
    }
}

} // namespace twinscope
