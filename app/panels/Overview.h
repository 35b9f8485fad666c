// The inspector's pages for a group, and for the whole document when nothing is selected.
#pragma once

#include "app/panels/Report.h"
#include "engine/diagram/Outline.h"

namespace twinscope {

void reportDocument(Report& report, const Document& document);
void reportGroup(Report& report, const Outline& outline, NodeId group, Side side);

} // namespace twinscope
