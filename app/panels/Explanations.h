// The parts of the inspector's page that say why. An exported web page has them too.
#pragma once

#include "app/panels/Report.h"
#include "engine/diagram/Selection.h"

namespace twinscope {

// Without its advice.
void reportFinding(Report& report, const Finding& finding, const Phrase& heading);
// Defines the names of sizes that the report has used so far.
void reportSizeNames(Report& report, const Document& document);

// The ops that do the same job in both files of a converted pair. Null if the selection is in no such group.
const OpGroup* groupAt(const Outline& outline, const Selection& selection);
// Why the selected op's name differs from its twin's, or why it has no twin. Returns false if there is nothing to say.
bool reportDifference(Report& report, const Outline& outline, const Selection& selection);

} // namespace twinscope
