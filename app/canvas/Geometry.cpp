#include "app/canvas/Geometry.h"

#include "app/canvas/Typeface.h"
#include "engine/diagram/BoxSize.h"
#include "engine/diagram/ShapeLabel.h"

#include <QPainterPathStroker>

namespace twinscope {
namespace {

constexpr double turnDepth = 22;
constexpr double labelHeight = 13;
constexpr double labelPadding = 3;

int axisAt(const Phrase& label, double x)
{
    for (int span = 0; span < std::ssize(label.spans()); ++span) {
        x -= textWidth(label.spans()[span].text, TextRole::Detail);
        if (x < 0)
            return label.spans()[span].style == SpanStyle::Plain ? -1 : span / 2;
    }
    return -1;
}

Hit hitWords(int box, const QRectF& rect, const BoxText& text, QPointF point)
{
    for (std::size_t line = 0; line < text.lines.size(); ++line) {
        if (std::abs(point.y() - lineStart(rect, text, line).y()) <= metrics::lineHeight / 2 &&
            text.lines[line].kind != BoxLine::Kind::Note)
            return {.part = Hit::Part::Line, .box = box, .line = text.lines[line]};
    }
    return {.part = Hit::Part::Box, .box = box, .step = text.op};
}

Hit hitClosedBox(const Scene& scene, int index, Side side, QPointF point)
{
    const SceneBox& box = scene.boxes[index];
    for (const Stem& stem : box.stems) {
        const Phrase label = stemLabel(scene, stem, side);
        const QRectF rect = stemLabelRect(box.rect, stem, label);
        if (!label.isEmpty() && rect.contains(point)) {
            return {.part = Hit::Part::Label,
                    .box = index,
                    .tensor = stem.tensors[side],
                    .axis = axisAt(label, point.x() - rect.left() - labelPadding)};
        }
    }
    if (!box.rect.contains(point))
        return {};
    const QRectF arrow(box.rect.topLeft(), QSizeF(metrics::textLeft, metrics::textTop + metrics::titleHeight + 4));
    if (scene.nodeOf(index).isGroup() && !scene.isBorderTerminal(index) && arrow.contains(point))
        return {.part = Hit::Part::FoldArrow, .box = index};
    const BoxText text = boxText(scene, index, side);
    const std::vector<QRectF> steps = stepRects(box.rect, text);
    for (std::size_t at = 0; at < steps.size(); ++at) {
        if (point.y() <= steps[at].bottom() + metrics::stepGap / 2)
            return hitWords(index, wordsRect(steps[at], text.steps[at]), text.steps[at], point);
    }
    return hitWords(index, box.rect, text, point);
}

} // namespace

QPainterPath pathOf(const Route& route, FlowDirection direction)
{
    QPainterPath path(turned(route.front(), direction));
    double heading = 1;
    for (std::size_t at = 1; at < route.size(); ++at) {
        const QPointF from = turned(route[at - 1], direction);
        const QPointF to = turned(route[at], direction);
        const double drop = to.y() - from.y();
        if (std::abs(to.x() - from.x()) < 0.01) {
            path.lineTo(to);
        } else if (std::abs(drop) < 0.01) {
            path.cubicTo(from + QPointF(0, heading * turnDepth), to + QPointF(0, heading * turnDepth), to);
            heading = -heading;
        } else {
            // The curve is upright again before an arrowhead starts.
            const double straight = at + 1 == route.size() ? 5 : 0;
            const QPointF pull(0, (drop - straight) * 0.6);
            const QPointF end = to - QPointF(0, straight);
            path.cubicTo(from + pull, end - pull, end);
            path.lineTo(to);
        }
    }
    return direction == FlowDirection::Down ? path : QTransform(0, 1, 1, 0, 0, 0).map(path);
}

QPointF entryOf(const QRectF& box, FlowDirection direction)
{
    return direction == FlowDirection::Down ? QPointF(box.center().x(), box.top())
                                            : QPointF(box.left(), box.center().y());
}

QPointF exitOf(const QRectF& box, FlowDirection direction)
{
    return 2 * box.center() - entryOf(box, direction);
}

QPointF headLineCentre(const QRectF& box, std::size_t line)
{
    const double below =
        line == 0 ? 0
                  : (metrics::titleHeight - metrics::lineHeight) / 2 + metrics::lineHeight * static_cast<double>(line);
    return {box.center().x(), box.top() + metrics::textTop + metrics::titleHeight / 2 + below};
}

QPointF lineStart(const QRectF& box, const BoxText& text, std::size_t line)
{
    return box.topLeft() + QPointF(metrics::textRight + metrics::markWidth,
                                   metrics::textTop + text.headHeight() + metrics::linesGap +
                                       metrics::lineHeight * (static_cast<double>(line) + 0.5));
}

std::vector<QRectF> stepRects(const QRectF& band, const BoxText& text, FlowDirection direction)
{
    const auto lengthOf = [&](const BoxText& part) {
        return direction == FlowDirection::Down ? part.height() : boxSize(part, true, direction, textWidth).width();
    };
    const QRectF whole = turned(band, direction);
    std::vector<QRectF> rects;
    double top = whole.top();
    for (const BoxText& step : text.steps) {
        const double length =
            lengthOf(step) + (whole.height() - lengthOf(text)) / static_cast<double>(text.steps.size());
        rects.push_back(turned(QRectF(whole.left(), std::round(top), whole.width(), std::round(length)), direction));
        top += length + metrics::stepGap;
    }
    return rects;
}

QRectF wordsRect(const QRectF& step, const BoxText& text)
{
    return step.translated(0, std::floor((step.height() - text.height()) / 2));
}

QRectF headerRect(const Scene& scene, int box, Side side)
{
    const double width = metrics::frameTitleLead + textWidth(frameTitle(scene, box, side).text(), TextRole::Title);
    return {scene.boxes[box].rect.topLeft() + QPointF(scene.boxes[box].titleOffset, 0),
            QSizeF(width, metrics::frameHeader - 2)};
}

QRectF stemLabelRect(const QRectF& box, const Stem& stem, const Phrase& label, FlowDirection direction)
{
    const double width = textWidth(label.text(), TextRole::Detail) + 2 * labelPadding;
    if (direction == FlowDirection::Right)
        return {box.right() + metrics::stemLead, box.center().y() + stem.offset - labelHeight - 1.5, width,
                labelHeight};
    return {box.center().x() + stem.offset - width / 2, box.bottom() + metrics::stemLead, width, labelHeight};
}

Hit hitTest(const Scene& scene, Side side, QPointF point, double slack)
{
    const QRectF near(point - QPointF(slack, slack), QSizeF(2 * slack, 2 * slack));
    int frame = -1;
    for (const int box : scene.boxIndex.touching(near)) {
        if (!scene.boxes[box].isOpen) {
            if (Hit hit = hitClosedBox(scene, box, side, point); hit.part != Hit::Part::Nothing)
                return hit;
        } else if (scene.boxes[box].parent >= 0 && scene.boxes[box].rect.contains(point)) {
            frame = box;
        }
    }
    const QRectF header = frame < 0 ? QRectF() : headerRect(scene, frame, side);
    if (header.contains(point))
        return {.part = point.x() < header.left() + metrics::frameTitleLead ? Hit::Part::FoldArrow : Hit::Part::Box,
                .box = frame};
    QPainterPathStroker stroker;
    stroker.setWidth(2 * slack);
    for (const int index : scene.edgeIndex.touching(near)) {
        const SceneEdge& edge = scene.edges[index];
        if (edge.isOn[side] && stroker.createStroke(pathOf(edge.route)).contains(point))
            return {.part = Hit::Part::Edge, .box = edge.from, .edge = index, .tensor = edge.tensors[side]};
    }
    return {.part = frame < 0 ? Hit::Part::Nothing : Hit::Part::Box, .box = frame};
}

} // namespace twinscope
