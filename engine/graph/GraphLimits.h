// Bounds on a graph, far above real use. They keep a hostile file from taking all memory or the whole stack.
#pragma once

#include <cstddef>

namespace twinscope::limits {

inline constexpr std::size_t scopeDepth = 64; // Within one body. Deeper levels stay part of an op's label.
inline constexpr std::size_t callDepth = 32;
inline constexpr std::size_t expandedOps = 2'000'000;   // In all copies of bodies. Calls past it stay closed.
inline constexpr std::size_t expandedEdges = 8'000'000; // Their inputs, outputs and attributes, likewise.

} // namespace twinscope::limits
