// Hashes that are the same on every run, so that results which depend on them repeat.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace twinscope {

inline std::uint64_t hashText(std::string_view text)
{
    return std::hash<std::string_view>{}(text);
}

// Order matters: mixing a then b differs from mixing b then a.
constexpr std::uint64_t hashMix(std::uint64_t seed, std::uint64_t value)
{
    std::uint64_t mixed = (seed ^ (seed >> 29U)) * 0xbf58476d1ce4e5b9ULL + value + 0x9e3779b97f4a7c15ULL;
    mixed = (mixed ^ (mixed >> 32U)) * 0x94d049bb133111ebULL;
    return mixed ^ (mixed >> 31U);
}

} // namespace twinscope
