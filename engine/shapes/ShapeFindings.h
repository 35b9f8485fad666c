// Words what inference could not reconcile, and the ops for which it has no rule.
#pragma once

#include "engine/shapes/RuleContext.h"
#include "engine/shapes/Shapes.h"

#include <map>

namespace twinscope {

Findings shapeFindings(const Shapes& shapes, const std::map<OpId, Problem>& problems);

} // namespace twinscope
