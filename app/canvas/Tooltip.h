// What hovering over a part of the picture says.
#pragma once

#include "app/canvas/Geometry.h"
#include "app/canvas/PrimitiveSink.h"

namespace twinscope {

// Rich text in which everything from the file is escaped. Empty where there is nothing to say.
QString tooltipFor(const Scene& scene, Side side, const Hit& hit);

// Qt guesses whether a tooltip is markup, so text from a file must always go through this.
QString plainTooltip(const QStringList& lines);
// Plain text, with nothing about clicks.
QString exportedTooltip(const ScenePart& part);

} // namespace twinscope
