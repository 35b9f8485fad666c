// Where the parts of a box and the curves of an edge are, for painting and for telling what a click hit.
#pragma once

#include "engine/diagram/BoxText.h"

#include <QPainterPath>

namespace twinscope {

QPainterPath pathOf(const Route& route, FlowDirection direction = FlowDirection::Down);
// The middle of the side of a box at which edges arrive, and of that at which they leave.
QPointF entryOf(const QRectF& box, FlowDirection direction);
QPointF exitOf(const QRectF& box, FlowDirection direction);

// The middle of a box's title, which is line 0, and of its subtitle and notes.
QPointF headLineCentre(const QRectF& box, std::size_t line);
// The left end of the vertical centre of one of the lines below those.
QPointF lineStart(const QRectF& box, const BoxText& text, std::size_t line);

// Those of a band's steps, which share out its length.
std::vector<QRectF> stepRects(const QRectF& band, const BoxText& text, FlowDirection direction = FlowDirection::Down);
// Where the words of a step lie: in the middle of its box.
QRectF wordsRect(const QRectF& step, const BoxText& text);

// The fold arrow and title of an open box.
QRectF headerRect(const Scene& scene, int box, Side side);
// It lies on a stem that runs down, and above one that runs to the right.
QRectF stemLabelRect(const QRectF& box, const Stem& stem, const Phrase& label,
                     FlowDirection direction = FlowDirection::Down);

struct Hit {
    enum class Part : std::uint8_t { Nothing, Box, FoldArrow, Line, Label, Edge };

    Part part = Part::Nothing;
    int box = -1; // For an edge, where it starts.
    int edge = -1;
    BoxLine line;
    OpId step = OpId::None;           // In a band.
    TensorId tensor = TensorId::None; // Of a label.
    int axis = -1;                    // Of a label, where the point is on a dimension that is no number.
};

// For a scene that runs downwards. `slack` is how far from an edge the point may be.
Hit hitTest(const Scene& scene, Side side, QPointF point, double slack);

} // namespace twinscope
