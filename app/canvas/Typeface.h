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
TextRole roleOf(const QFont& font);

// May be called from any thread.
double textWidth(const QString& text, TextRole role);

// From the left end of the line's vertical centre. Returns the x at which the text ends.
double drawPhrase(QPainter& painter, QPointF start, const Phrase& phrase, TextRole role, const QColor& colour,
                  const Theme& theme);

// A pill with a mark's sign or count in it.
QRectF badgeRect(QPointF rightCentre, const QString& text);
void drawBadge(QPainter& painter, const QRectF& rect, const QString& text, const QColor& colour, const Theme& theme);

} // namespace twinscope
