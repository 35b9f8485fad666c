// Helps to word a finding that has many instances.
#pragma once

#include "engine/findings/Finding.h"

#include <functional>

namespace twinscope {

// Words the first instances as the finding's items, and counts the rest.
template <typename Range, typename Word>
void listItems(Finding& finding, const Range& instances, std::size_t most, const Word& word)
{
    for (const auto& instance : instances) {
        if (finding.items.size() == most)
            break;
        finding.items.push_back(word(instance));
    }
    finding.itemsLeftOut = std::size(instances) - finding.items.size();
}

template <typename Range, typename Word>
void listItems(Finding& finding, const Range& instances, const Word& word)
{
    constexpr std::size_t wordedItems = 200;
    listItems(finding, instances, wordedItems, word);
}

// "a", "a and b", "a, b and c". Past `most`, "a, b, c and 7 more".
template <typename Range, typename Word = std::identity>
Phrase inlineList(const Range& instances, const Word& word = {}, std::size_t most = 4)
{
    const std::size_t count = std::size(instances);
    const std::size_t shown = count > most ? most - 1 : count;
    Phrase list;
    for (std::size_t at = 0; at < shown; ++at)
        list += Phrase(at == 0 ? "" : at + 1 == count ? " and " : ", ") + word(instances[at]);
    return shown == count ? list : say("%1 and %2 more", list, count - shown);
}

inline void concernOps(Finding& finding, std::span<const OpId> ops, Side side = Side::Left)
{
    for (const OpId op : ops)
        finding.ops.push_back({side, op});
}

} // namespace twinscope
