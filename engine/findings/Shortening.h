// Fits a Phrase into a box, a menu or a line.
#pragma once

#include "engine/findings/Phrase.h"

namespace twinscope {

// Cuts the middle out, because the end of a name is what differs. A part that is picked out stays whole if it can.
Phrase shortened(const Phrase& phrase, qsizetype maxLength);

} // namespace twinscope
