// Gathers runs of identical layers, so that 24 blocks are one box until someone asks for more.
#pragma once

#include "engine/diagram/Outline.h"

namespace twinscope {

// Appends a Stack node for each run, and makes it the parent of the run. Parents must precede their children.
// Identical means the same op types, settings and known sizes, and names that differ only in their numbers.
void stackIdenticalScopes(const Document& document, IdVector<NodeId, OutlineNode>& nodes);

} // namespace twinscope
