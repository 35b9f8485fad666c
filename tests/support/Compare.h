// Compares two graphs that a test states as text, as the files "a" and "b".
#pragma once

#include "engine/diff/Comparison.h"

namespace twinscope::testing {

// The texts are in the notation of GraphText.h.
ComparisonPtr compareTexts(Framework framework, const QString& left, const QString& right);

// The qualified name of the op's twin, or "-".
QString twinNameOf(const Comparison& comparison, OpRef op);

} // namespace twinscope::testing
