// Why the names of two twins differ.
#pragma once

#include "engine/graph/Side.h"

namespace twinscope {

enum class CauseKind : std::uint8_t {
    None,      // The names are equal.
    Collision, // Another op took the name first.
    Counter,   // A counter in the name, or in that of a scope around it, has drifted.
    Scope,     // A scope was renamed, added or removed.
    Inherited, // The name is built from that of another renamed op.
    Rename,    // None of these.
};

struct NameCause {
    CauseKind kind = CauseKind::None;
    OpRef culprit;            // The one-sided op that started the shift, where the file has one.
    OpId origin = OpId::None; // For an inherited name: the left op that it comes from.
};

std::string_view nameOf(CauseKind kind); // "collision". Scripts rely on it.

} // namespace twinscope
