// Runs independent pieces of one job side by side.
#pragma once

#include <array>
#include <future>

namespace twinscope {

// Returns once all have, and throws what any threw.
template <typename First, typename... Others>
void inParallel(const First& first, const Others&... others)
{
    std::array<std::future<void>, sizeof...(Others)> pending{std::async(std::launch::async, [&] { others(); })...};
    first();
    for (std::future<void>& other : pending)
        other.get();
}

} // namespace twinscope
