// Finds the one-sided op that pushed a counter up, on the side where the counter is higher.
#pragma once

#include "engine/base/FlatMap.h"
#include "engine/diff/AlignedPair.h"

namespace twinscope {

class CulpritFinder {
public:
    CulpritFinder(const AlignedPair& pair, Side side);

    // Whether the exporter numbered all ops with one counter, as in Conv_12, Relu_13.
    bool hasGlobalCounter() const { return m_hasGlobalCounter; }
    // Under a global counter: the first of the latest one-sided ops before this one, or None.
    OpId latestInsertion(OpId op) const { return m_latestInsertions[op]; }

    // The op's name has `part` where its twin's has `wantedPart`. This goes to the op or scope that holds the wanted
    // name, from there to the holder of the name that that one wanted, and so on until it is one-sided. Else None.
    OpId followBack(OpId op, std::string_view part, std::string_view wantedPart);

private:
    struct Holder {
        OpId op = OpId::None; // For a scope, the op in it that says most about it.
        int rank = -1;
        bool isResolved = false;
        OpId culprit = OpId::None;
    };

    static std::uint64_t keyOf(BodyId body, std::string_view name);
    void indexHolders();
    std::optional<std::string_view> partWantedBy(OpId holder, std::size_t partStart) const;

    const AlignedPair& m_pair;
    Side m_side;
    bool m_hasGlobalCounter;
    IdVector<OpId, OpId> m_latestInsertions;
    FlatMap<std::uint64_t, Holder> m_holders; // By every name and every start of a name. Filled when first needed.
};

} // namespace twinscope
