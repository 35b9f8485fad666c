// Neighbouring names mostly start alike, so work on the start of one can be kept for the next.
#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>

namespace twinscope {

inline std::size_t sharedPrefixLength(std::string_view one, std::string_view other)
{
    constexpr std::size_t word = 8;
    const std::size_t most = std::min(one.size(), other.size());
    std::size_t length = 0;
    while (length + word <= most && std::memcmp(one.data() + length, other.data() + length, word) == 0)
        length += word;
    while (length < most && one[length] == other[length])
        ++length;
    return length;
}

} // namespace twinscope
