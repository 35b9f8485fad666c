// The two fonts of a picture, and text that is measured and drawn in them.
#pragma once

#include "app/canvas/Theme.h"
#include "engine/diagram/Scene.h"

#include <QFont>

class QPainter;

namespace twinscope {

inline constexpr const char* fontFamily = "Inter";

// They are unhinted and unkerned, so that a text's width is the sum of its letters' at every zoom.
const QFont& fontFor(TextRole role);

// May be called from any thread.
double textWidth(const QString& text, TextRole role);

// A paint engine that keeps text as text takes it whole through this, and no glyphs are looked up.
class TextSink {
public:
    virtual ~TextSink() = default;
    // The point is in the device's coordinates.
    virtual void writeText(QPointF baseline, const QString& text, const QFont& font, const QColor& colour) = 0;
};

// From the left end of the line's vertical centre. Returns the x at which the text ends.
double drawPhrase(QPainter& painter, QPointF start, const Phrase& phrase, TextRole role, const QColor& colour,
                  const Theme& theme);

// A pill with a mark's sign or count in it.
QRectF badgeRect(QPointF rightCentre, const QString& text);
void drawBadge(QPainter& painter, const QRectF& rect, const QString& text, const QColor& colour, const Theme& theme);

} // namespace twinscope
