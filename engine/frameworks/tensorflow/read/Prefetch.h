// The processor does not fetch ahead across pages, so a walk through a long list of nodes asks for what comes next.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

namespace twinscope::tensorflow {

inline void prefetchLaterNode(std::span<const std::string_view> nodes, std::size_t position)
{
    constexpr std::size_t lookAhead = 8;
    constexpr std::size_t mostBytes = 512; // A longer node holds weights, which are not read.
    constexpr std::size_t cacheLine = 64;
    const std::string_view node = nodes[std::min(position + lookAhead, nodes.size() - 1)];
    for (std::size_t at = 0; at < std::min(node.size(), mostBytes); at += cacheLine)
        __builtin_prefetch(&node[at]);
}

} // namespace twinscope::tensorflow
