// What `twinscope diff --json` prints.
#pragma once

#include "engine/diff/Comparison.h"

class QJsonObject;

namespace twinscope {

QJsonObject comparisonJson(const Comparison& comparison, const Findings& findings);

} // namespace twinscope
