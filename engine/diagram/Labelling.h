// What boxes are called by their type, and what they say in a figure that has only names or only types.
#pragma once

#include "engine/diagram/BoxText.h"

namespace twinscope {

// An op's type, or its kind where the file gives it none.
std::string typeText(const Op& op);

// Whether a layer says no more than its one op does.
bool isPlainOp(const Outline& outline, Side side, LayerId layer);
QString kindOfStep(const Outline& outline, Side side, BandStep step);

// "Conv", "Input", "Attention · Gated MLP". It holds none of the file's names. A ghost has the other side's.
Phrase typeTitle(const Outline& outline, NodeId id, Side side);

// Takes the words of a box that has both its name and its type, and leaves those that are asked for.
void applyLabelling(BoxText& text, const Outline& outline, NodeId id, Side side, Labelling labelling);

} // namespace twinscope
