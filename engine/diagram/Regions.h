// Finds the runs of siblings that belong together by their wiring, their sizes or their names.
#pragma once

#include "engine/diagram/Regrouping.h"

namespace twinscope {

// Reorders the siblings so that each branch is a run, and a side branch comes just before the sibling that it feeds.
void sortInDataOrder(Siblings& siblings);

// Moves to the front what is prepared beside the main path and used all along it, and the values that nothing uses.
// Where there is room, only a long preparation with hardly any weights, such as that of a mask.
std::vector<SiblingRun> hoistSideInputs(const Regrouping& regrouping, Siblings& siblings, bool isCrowded);
// Regions with one way in and one way out, in which the path forks.
std::vector<SiblingRun> findForkedRegions(const Regrouping& regrouping, const Siblings& siblings);
// A layer that applies weights, with the norms, activations and reshapes that directly follow it.
std::vector<SiblingRun> findLayerRuns(const Regrouping& regrouping, const Siblings& siblings);
// Siblings whose names start alike, such as conv3_block1 and conv3_block2.
std::vector<SiblingRun> findNamedStages(Regrouping& regrouping, const Siblings& siblings);
// What lies between two changes of the image's height and width.
std::vector<SiblingRun> findSizedStages(const Regrouping& regrouping, const Siblings& siblings);
// As a last resort: at most `count` runs of about one length, cut where the fewest edges cross.
std::vector<SiblingRun> cutAtNarrowPlaces(const Siblings& siblings, int count);
// Makes one run of the lesser branches that start in the widest row, and leaves the `kept` heaviest as they are.
SiblingRun gatherLesserBranches(const Regrouping& regrouping, Siblings& siblings, int kept);

} // namespace twinscope
