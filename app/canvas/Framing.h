// Points a canvas's camera at what matters. The canvas must have a scene, and a box may be -1 for none.
#pragma once

#include "app/canvas/Canvas.h"

namespace twinscope {

// A long graph is never fitted, which would make it a hairline: it opens at its start, or at the selected box.
void frameOverview(const Canvas& canvas, int selected);

// Glides no further than is needed.
void bringIntoView(const Canvas& canvas, int box);

} // namespace twinscope
