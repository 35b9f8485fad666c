// Writes repairs for tests, and reads them back.
#pragma once

#include "engine/repair/Repair.h"

namespace twinscope::testing {

// Ends the test program if the repair cannot be written or read.
ModelFile repairedAt(const QString& output, const RenamePlan& plan, const ModelFile& file);

// Why the repair is refused. Empty if it is written.
QString repairRefusal(const RenamePlan& plan, const ModelFile& file, const RepairOptions& options);

RenamePlan stablePlan(const GraphPtr& left, const GraphPtr& right);
RenamePlan matchingPlan(const ModelFile& graph, const ModelFile& checkpoint);

// "old>new old>new"
QString planText(const RenamePlan& plan);

} // namespace twinscope::testing
