// Which groups of an Outline are open.
#pragma once

#include "engine/diagram/Outline.h"
#include "engine/diagram/PinnedOps.h"

namespace twinscope {

// A flag for each node.
using NodeSet = IdVector<NodeId, bool>;

// Where a picture starts: at what is left over of a conversion, or else where its document does.
OpRef openingOp(const Outline& outline);

// The picture that a document opens with: enough unfolded to show the model's parts, and a pair's first finding.
NodeSet openingFolds(const Outline& outline);
NodeSet openingFoldsWithin(const Outline& outline, NodeId top);

inline constexpr int allLevels = -1; // Layers and what is set aside open too.

// Opens the groups in `from` down to that many levels, and closes the rest. A stack is no level.
NodeSet foldsToDepth(const Outline& outline, NodeId from, int depth);

// Opens the groups around a node. Returns whether any was closed.
bool reveal(const Outline& outline, NodeId node, NodeSet& open);

// The same groups in another outline of the same or a changed file, going by their names.
NodeSet carryFolds(const Outline& from, const NodeSet& open, const Outline& to);

// The group with this path or title, or None. The model's goes before one of that name that is set aside.
// "Branches#2" is the second with that title.
NodeId scopeNamed(const Outline& outline, std::string_view name);
// A sentence that lists the scopes with this title, or nothing where there is at most one.
QString ambiguityOfScope(const Outline& outline, std::string_view name);
// A sentence that offers scopes in place of one that is not there.
QString similarScopes(const Outline& outline, std::string_view name);

} // namespace twinscope
