// Draws one closed box: its outline, its words and its badges.
#pragma once

#include "app/canvas/Theme.h"
#include "engine/diagram/BoxText.h"

#include <QPainter>

namespace twinscope {

struct BoxState {
    const Theme* theme = nullptr;
    QRectF rect;
    double zoom = 1;
    FlowDirection direction = FlowDirection::Down;
    bool showsDetail = true; // Otherwise the title alone.
    bool isGhost = false;
    bool unfolds = false;
    bool isStack = false;
    bool isRewritten = false; // A band whose sides have different steps.
    bool isHovered = false;
    bool isAmongMarks = false; // In a pair, where the colours of marks must stand out from those of layers.
    std::optional<Mark> mark;  // One that colours the whole box.
    QColor ring;               // Invalid unless it is selected or lit.
    OpId selectedRow = OpId::None;
    std::optional<BoxLook> shade; // In place of its own look.
};

void paintClosedBox(QPainter& painter, const BoxText& text, const BoxState& state);
void paintRounded(QPainter& painter, const QRectF& rect, double radius, const BoxLook& look, double zoom = 1);
void paintArrowhead(QPainter& painter, QPointF tip, FlowDirection direction, const QColor& colour);

// It is painted over the edges, which show through.
BoxLook bandLook(const Theme& theme);
// A pen wider than a pixel costs three times as much, so only emphasis gets one.
QPen thinPen(const QColor& colour, double zoom, Qt::PenStyle style = Qt::SolidLine);

} // namespace twinscope
