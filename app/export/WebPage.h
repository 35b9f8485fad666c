// A board as one HTML file that works offline. Its markup, style and script are in resources/page.
#pragma once

#include "app/export/Atlas.h"
#include "app/export/PictureFile.h"

namespace twinscope {

// The board need not be drawn, and `look` has no panes. It reads the stored values, for the verdict and the findings.
// Throws Stopped.
Encoded encodeWebPage(const Board& board, const Picture& look, const SceneTools& tools, const AtlasLimits& limits);

} // namespace twinscope
