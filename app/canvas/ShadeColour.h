// The fill that stands for a Shade. Text in the colour of the theme can be read on each.
#pragma once

#include "app/canvas/Theme.h"
#include "engine/diagram/Colouring.h"

namespace twinscope {

QColor fillOf(const Shade& shade, const Theme& theme);
BoxLook lookOf(const Shade& shade, const Theme& theme);

} // namespace twinscope
