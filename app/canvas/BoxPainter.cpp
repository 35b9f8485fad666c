#include "app/canvas/BoxPainter.h"

#include "app/canvas/Geometry.h"
#include "app/canvas/PrimitiveSink.h"
#include "app/canvas/Typeface.h"

namespace twinscope {
namespace {

constexpr double cornerRadius = 7;
constexpr double cardStep = 4;
constexpr double bandMargin = 9;

class BoxPainter {
public:
    BoxPainter(QPainter& painter, const BoxText& text, const BoxState& state, const Theme& theme)
        : m_painter(painter)
        , m_text(text)
        , m_state(state)
        , m_theme(theme)
        , m_rect(state.rect)
    {
    }

    void paint()
    {
        paintOutline();
        if (m_state.isGhost)
            return;
        if (m_state.unfolds) {
            m_painter.setPen(Qt::NoPen);
            m_painter.setBrush(m_text.style == BoxStyle::Op ? m_theme.colourOf(m_text.category) : m_theme.mutedText);
            const QPointF centre(m_rect.left() + (m_text.style == BoxStyle::Terminal ? 13 : 10),
                                 headLineCentre(m_rect, 0).y());
            m_painter.drawPolygon(QPolygonF({{-2.5, -3.5}, {-2.5, 3.5}, {2.5, 0}}).translated(centre));
        }
        const QPointF corner = m_rect.topRight();
        if (m_text.op != OpId::None || m_state.direction == FlowDirection::Right)
            m_rect = wordsRect(m_rect, m_text);
        const bool isQuiet = m_text.style == BoxStyle::Plumbing || m_text.style == BoxStyle::Section;
        paintCentred(headLineCentre(m_rect, 0), m_text.title, TextRole::Title,
                     isQuiet ? blend(m_theme.text, m_theme.mutedText, 0.7) : m_theme.text);
        if (m_text.mark)
            drawBadge(m_painter, badgeRect(corner + QPointF(6, 1), signOf(*m_text.mark)), signOf(*m_text.mark),
                      m_state.theme->colourOf(*m_text.mark), m_theme);
        const double subtitleEnd = paintBadges();
        if (m_state.showsDetail)
            paintDetail(subtitleEnd);
    }

private:
    BoxLook unmarkedLook() const
    {
        if (m_state.shade)
            return *m_state.shade;
        switch (m_text.style) {
        case BoxStyle::Terminal:
            return {m_theme.box, m_theme.edge};
        case BoxStyle::Group:
            return {m_theme.group, blend(m_theme.boxBorder, m_theme.edge, 0.6)};
        case BoxStyle::Plumbing:
        case BoxStyle::Section:
            return {m_theme.panel, blend(m_theme.panel, m_theme.boxBorder, 0.8)};
        case BoxStyle::Op:
            break;
        }
        return m_theme.lookOf(m_text.category, m_state.isAmongMarks);
    }

    BoxLook look() const
    {
        BoxLook own = unmarkedLook();
        if (!m_state.mark) {
            own.border = m_state.isHovered ? m_theme.accent : own.border;
            return own;
        }
        own.border = m_state.theme->colourOf(*m_state.mark);
        if (m_theme.isGrey)
            own.borderWidth = 2.5;
        else if (!m_state.shade)
            own.fill = blend(m_theme.box, own.border, 0.11);
        return own;
    }

    void paintOutline()
    {
        const double radius = m_text.style == BoxStyle::Terminal ? std::min(m_rect.height() / 2, 16.0) : cornerRadius;
        m_painter.setBrush(Qt::NoBrush);
        if (m_state.ring.isValid()) {
            m_painter.setPen(QPen(m_state.ring, m_state.ring == m_theme.accent ? 2 : 3));
            drawRounded(m_painter, m_rect.adjusted(-3, -3, 3, 3), radius + 3);
        }
        if (m_state.isGhost) {
            m_painter.setPen(thinPen(blend(m_theme.canvas, m_theme.boxBorder, 0.75), m_state.zoom, Qt::DashLine));
            drawRounded(m_painter, m_rect, radius);
            return;
        }
        for (int card = m_state.isStack ? 2 : 0; card >= 0; --card)
            paintRounded(m_painter, m_rect.translated(cardStep * card, cardStep * card * 0.625), radius, look(),
                         m_state.zoom);
    }

    void paintCentred(QPointF centre, const Phrase& phrase, TextRole role, const QColor& colour)
    {
        if (!phrase.isEmpty())
            drawPhrase(m_painter, centre - QPointF(std::round(textWidth(phrase.text(), role) / 2), 0), phrase, role,
                       colour, m_theme);
    }

    // Returns the right end of the room that they leave for the subtitle.
    double paintBadges()
    {
        QPointF right(m_rect.right() - metrics::textRight + 3, headLineCentre(m_rect, 1).y() + 1);
        for (auto badge = m_text.badges.rbegin(); badge != m_text.badges.rend(); ++badge) {
            const QRectF pill = badgeRect(right, badge->text);
            drawBadge(m_painter, pill, badge->text, m_state.theme->colourOf(badge->mark), m_theme);
            right.rx() = pill.left() - metrics::badgeGap;
        }
        return m_text.badges.empty() ? m_rect.right() : right.x();
    }

    void paintDetail(double subtitleEnd)
    {
        paintCentred({(m_rect.left() + subtitleEnd) / 2, headLineCentre(m_rect, 1).y()}, m_text.subtitle,
                     TextRole::Detail, m_theme.mutedText);
        for (std::size_t note = 0; note < m_text.notes.size(); ++note)
            paintCentred(headLineCentre(m_rect, note + 2), m_text.notes[note], TextRole::Detail, m_theme.mutedText);
        if (m_text.lines.empty())
            return;
        const double ruleY = lineStart(m_rect, m_text, 0).y() - metrics::lineHeight / 2 - 1.5;
        m_painter.setPen(thinPen(blend(m_theme.box, m_theme.boxBorder, 0.55), m_state.zoom));
        m_painter.drawLine(QPointF(m_rect.left() + 7, ruleY), QPointF(m_rect.right() - 7, ruleY));
        for (std::size_t line = 0; line < m_text.lines.size(); ++line)
            paintLine(lineStart(m_rect, m_text, line), m_text.lines[line]);
    }

    void paintLine(QPointF start, const BoxLine& line)
    {
        if (m_state.selectedRow != OpId::None && line.op == m_state.selectedRow)
            m_painter.fillRect(
                QRectF(m_rect.left() + 2, start.y() - metrics::lineHeight / 2, m_rect.width() - 4, metrics::lineHeight),
                blend(m_theme.box, m_theme.accent, 0.2));
        const bool isStub = line.kind == BoxLine::Kind::StubIn || line.kind == BoxLine::Kind::StubOut;
        const QColor colour = isStub ? blend(m_theme.mutedText, m_theme.accent, 0.6) : m_theme.mutedText;
        if (line.mark)
            drawPhrase(m_painter, {m_rect.left() + 7, start.y()}, signOf(*line.mark), TextRole::Detail,
                       m_theme.colourOf(*line.mark), m_theme);
        drawPhrase(m_painter, start, line.name, TextRole::Detail, line.mark ? m_theme.colourOf(*line.mark) : colour,
                   m_theme);
        const double valueLeft = m_rect.right() - metrics::textRight - textWidth(line.value.text(), TextRole::Detail);
        drawPhrase(m_painter, {valueLeft, start.y()}, line.value, TextRole::Detail, isStub ? colour : m_theme.text,
                   m_theme);
    }

    QPainter& m_painter;
    const BoxText& m_text;
    const BoxState& m_state;
    const Theme& m_theme;
    QRectF m_rect;
};

// The tint says that the boxes on it do together what those on the other side's tint do.
void paintBand(QPainter& painter, const BoxText& text, const BoxState& state)
{
    const Theme& theme = *state.theme;
    const double side = state.direction == FlowDirection::Down ? bandMargin : bandMargin * 2 / 3;
    const QRectF ground = state.rect.adjusted(-side, -bandMargin / 2, side, bandMargin / 2);
    if (state.isRewritten || state.ring.isValid()) {
        const BoxLook look = bandLook(theme);
        painter.setBrush(state.isRewritten ? QBrush(look.fill) : Qt::NoBrush);
        painter.setPen(state.ring.isValid() ? QPen(state.ring, 2) : thinPen(look.border, state.zoom));
        drawRounded(painter, ground, cornerRadius + 3);
    }
    const std::vector<QRectF> rects = stepRects(state.rect, text, state.direction);
    for (std::size_t at = 0; at < rects.size(); ++at) {
        const BoxText& step = text.steps[at];
        BoxState own = state;
        own.rect = rects[at];
        own.unfolds = at == 0 && state.unfolds;
        own.isHovered = state.selectedRow == OpId::None ? state.isHovered : state.selectedRow == step.op;
        own.mark = step.mark;
        own.ring = QColor();
        paintClosedBox(painter, step, own);
        if (at == 0)
            continue;
        const QPointF tip = entryOf(rects[at], state.direction);
        painter.setPen(thinPen(theme.edge, state.zoom));
        painter.drawLine(exitOf(rects[at - 1], state.direction), tip);
        paintArrowhead(painter, tip, state.direction, theme.edge);
    }
}

} // namespace

void paintRounded(QPainter& painter, const QRectF& rect, double radius, const BoxLook& look, double zoom)
{
    QPen pen = thinPen(look.border, zoom, look.isDashed ? Qt::DashLine : Qt::SolidLine);
    if (look.borderWidth > 1)
        pen.setWidthF(look.borderWidth);
    pen.setJoinStyle(Qt::MiterJoin);
    painter.setPen(pen);
    painter.setBrush(look.fill);
    drawRounded(painter, rect, look.isSquare ? 0 : radius);
}

void paintArrowhead(QPainter& painter, QPointF tip, FlowDirection direction, const QColor& colour)
{
    const std::array head = {tip, tip + turned(QPointF(-3.6, -7), direction),
                             tip + turned(QPointF(3.6, -7), direction)};
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawConvexPolygon(head.data(), head.size());
}

void paintClosedBox(QPainter& painter, const BoxText& text, const BoxState& state)
{
    if (!text.steps.empty()) {
        paintBand(painter, text, state);
        return;
    }
    if (!state.shade) {
        BoxPainter(painter, text, state, *state.theme).paint();
        return;
    }
    Theme strong = *state.theme; // Muted or coloured text cannot be read on a strong fill.
    strong.mutedText = blend(strong.text, strong.mutedText, 0.2);
    for (QColor& mark : strong.marks)
        mark = blend(mark, strong.text, 0.6);
    BoxPainter(painter, text, state, strong).paint();
}

BoxLook bandLook(const Theme& theme)
{
    BoxLook look{theme.accent, theme.accent};
    look.fill.setAlphaF(0.09F);
    look.border.setAlphaF(0.25F);
    return look;
}

QPen thinPen(const QColor& colour, double zoom, Qt::PenStyle style)
{
    QPen pen(colour, zoom < 1 ? 0 : 1, style);
    if (style != Qt::SolidLine)
        pen.setDashPattern({4, 3});
    return pen;
}

} // namespace twinscope
