// Helps to word a finding that has many instances.
#pragma once

#include "engine/findings/Finding.h"

namespace twinscope {

// Words the first instances as the finding's items, and counts the rest.
template <typename Range, typename Word>
void listItems(Finding& finding, const Range& instances, const Word& word)
{
    constexpr std::size_t wordedItems = 200;
    for (const auto& instance : instances) {
        if (finding.items.size() < wordedItems)
            finding.items.push_back(word(instance));
        else
            ++finding.itemsLeftOut;
    }
}

// "a, b and c", or "a, b, c and 7 more".
template <typename Range, typename Word>
Phrase inlineList(const Range& instances, const Word& word)
{
    const std::size_t count = std::size(instances);
    const std::size_t shown = count > 4 ? 3 : count;
    Phrase list;
    for (std::size_t at = 0; at < shown; ++at)
        list += Phrase(at == 0 ? "" : at + 1 == count ? " and " : ", ") + word(instances[at]);
    return shown == count ? list : say("%1 and %2 more", list, count - shown);
}

// "1 op has", "2 ops have"
inline QString howMany(std::size_t count, const char* singular, const char* plural = nullptr)
{
    return counted(static_cast<std::int64_t>(count), singular, plural);
}

inline void concernOps(Finding& finding, std::span<const OpId> ops, Side side = Side::Left)
{
    for (const OpId op : ops)
        finding.ops.push_back({side, op});
}

} // namespace twinscope
