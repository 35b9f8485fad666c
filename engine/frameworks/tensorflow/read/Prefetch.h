// The processor does not fetch ahead across pages, so a walk through a long list of nodes asks for what comes next.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

namespace twinscope::tensorflow {

inline void prefetch(std::string_view bytes)
{
    constexpr std::size_t cacheLine = 64;
    for (std::size_t at = 0; at < bytes.size(); at += cacheLine)
        __builtin_prefetch(&bytes[at]);
}

inline void prefetchLaterNode(std::span<const std::string_view> nodes, std::size_t position)
{
    constexpr std::size_t lookAhead = 8;
    constexpr std::size_t mostBytes = 512; // A longer node holds weights, which are not read.
    prefetch(nodes[std::min(position + lookAhead, nodes.size() - 1)].substr(0, mostBytes));
}

// For the first walk, in which a node's start is known only from the one before.
inline void prefetchAfter(std::string_view node, std::string_view graphDef)
{
    constexpr std::size_t distance = 2048;
    constexpr std::size_t span = 256;
    const std::size_t start = static_cast<std::size_t>(node.data() - graphDef.data()) + distance;
    prefetch(graphDef.substr(std::min(start, graphDef.size()), span));
}

} // namespace twinscope::tensorflow
