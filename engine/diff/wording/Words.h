// Pieces of wording that several kinds of findings share.
#pragma once

#include "engine/diff/AlignedPair.h"

namespace twinscope {

// "3 ops"
inline QString countOf(std::size_t count, const char* singular, const char* plural = nullptr)
{
    return counted(static_cast<std::int64_t>(count), singular, plural);
}

// "a", "a and b", "a, b and c". Past `most`, "a, b and 7 more".
Phrase listOf(std::span<const Phrase> items, std::size_t most = 4);

// "Conv, 2 Add and Relu", in the order in which the types first occur.
Phrase typesOf(const Graph& graph, std::span<const OpId> ops);

// "3 in before.pb and 5 in after.pb"
Phrase onEachSide(const AlignedPair& pair, const BySide<Phrase>& values);

// The name of one twin, with the part that differs from the other's picked out.
Phrase twinName(const AlignedPair& pair, OpId left, Side side);

// "dense_1/kernel -> dense_2/kernel"
Phrase renameLine(const AlignedPair& pair, OpId left);

// Whether a checkpoint holds the op's value under its name.
bool isSavedVariable(const AlignedPair& pair, OpRef ref);

template <typename Range, typename Word>
void setItems(Finding& finding, const Range& instances, std::size_t limit, const Word& word)
{
    for (const auto& instance : instances) {
        if (finding.items.size() == limit)
            break;
        finding.items.push_back(word(instance));
    }
    finding.itemsLeftOut = std::size(instances) - finding.items.size();
}

} // namespace twinscope
