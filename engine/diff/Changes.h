// Finds how twins differ in type, attributes, wiring, element type and shape, and where each difference starts.
#pragma once

#include "engine/base/FlatMap.h"
#include "engine/diff/AlignedPair.h"

namespace twinscope {

// All of it is kept under the left op of each pair.
struct Changes {
    IdVector<OpId, OpChanges> flags;
    // How many later ops differ as a result of the one where the difference starts.
    FlatMap<OpId, std::size_t> shapeFollowers;
    FlatMap<OpId, std::size_t> elementTypeFollowers;
};

Changes findChanges(const AlignedPair& pair, const std::stop_token& stop);

// Those that differ with defaults filled in. The framework's notes and the names of ops and functions do not count.
std::vector<std::string_view> differingAttributes(const AlignedPair& pair, OpId left);
// The same, without those that only restate a shape, an element type or the number of inputs.
std::vector<std::string_view> differingSettings(const AlignedPair& pair, OpId left);

// The first outputs of two twins that differ in the given way, if any do.
std::optional<BySide<TensorId>> outputsOfOtherShape(const AlignedPair& pair, OpId left);
std::optional<BySide<TensorId>> outputsOfOtherType(const AlignedPair& pair, OpId left);

// If the twins are wired differently: for each, a matched op that only it reads there, or None.
std::optional<BySide<OpRef>> rewiredInputs(const AlignedPair& pair, OpId left);

} // namespace twinscope
