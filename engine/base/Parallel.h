// Runs independent pieces of one job side by side.
#pragma once

#include "engine/base/Ids.h"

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

// Calls `work(part)` for the two halves of the ids side by side, or once for all if they are few.
template <typename Id, typename Work>
void inHalves(IdRange<Id> ids, const Work& work)
{
    constexpr std::size_t worthAThread = 20'000;
    if (ids.size() < worthAThread)
        return work(ids);
    const std::size_t half = ids.size() / 2;
    inParallel([&] { work(IdRange<Id>(indexOf(ids[0]), half)); },
               [&] { work(IdRange<Id>(indexOf(ids[half]), ids.size() - half)); });
}

} // namespace twinscope
