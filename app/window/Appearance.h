// Applies a theme to the whole application.
#pragma once

#include "app/canvas/Theme.h"
#include "app/window/Preferences.h"

namespace twinscope {

const Theme& applyPalette(ThemeChoice choice);
// Under a style sheet, a widget that gets a parent restyles all that is in it. So a window is built before this is set.
void applyStyleSheet(const Theme& theme);

} // namespace twinscope
