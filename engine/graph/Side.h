// The two graphs of a pair. A graph that is shown alone is the left one.
#pragma once

#include "engine/graph/Graph.h"

#include <array>

namespace twinscope {

enum class Side : std::uint8_t { Left, Right };
inline constexpr std::array<Side, 2> bothSides = {Side::Left, Side::Right};

constexpr Side opposite(Side side)
{
    return side == Side::Left ? Side::Right : Side::Left;
}

template <typename Value>
struct BySide {
    Value left{};
    Value right{};

    Value& operator[](Side side) { return side == Side::Left ? left : right; }
    const Value& operator[](Side side) const { return side == Side::Left ? left : right; }
    bool operator==(const BySide&) const = default;
};

struct OpRef {
    Side side = Side::Left;
    OpId op = OpId::None;

    bool isValid() const { return op != OpId::None; }
    bool operator==(const OpRef&) const = default;
};

} // namespace twinscope
