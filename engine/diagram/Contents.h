// Says what a folded group holds, in layers and parameters rather than in ops.
#pragma once

#include "engine/diagram/Outline.h"

namespace twinscope {

// "12 ops", or "2 values" where the file lists none of them as a node.
QString sizeText(const OutlineNode& group, Side side);
// "Attention · Gated MLP · 2 RMSNorm": the few kinds of layer that say most. For a stack, those of one repeat.
QString contentsText(const Outline& outline, NodeId group, Side side);

// What to call a Block that has no name: "Residual block", "Branches".
QString blockKindText(const Outline& outline, NodeId block, Side side);

// "15.5k parameters · 88%". Empty for a node that has none.
QString parametersText(const Outline& outline, NodeId node, Side side);

// How the repeats of a stack differ: "sizes from 64×56×56 to 512×7×7". Empty if they do not.
Phrase resizingText(const Outline& outline, NodeId stack, Side side);

// A line for the inspector on why the members of a group are together.
Phrase explainGroup(const Outline& outline, NodeId group, Side side);

// That of the layer or op that a node shows. Other for a group of them.
OpCategory categoryShown(const Outline& outline, NodeId node, Side side);

} // namespace twinscope
