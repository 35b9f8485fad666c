// How much room the words of a box need.
#pragma once

#include "engine/diagram/BoxText.h"

namespace twinscope {

// The steps of a band follow each other in the direction of the picture. A box that unfolds has room for its arrow.
QSizeF boxSize(const BoxText& text, bool unfolds, FlowDirection direction, const TextMeasure& measure);

} // namespace twinscope
