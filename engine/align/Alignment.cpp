#include "engine/align/Alignment.h"

#include <algorithm>

namespace twinscope {
namespace {

struct ReasonWords {
    std::string_view name;
    const char* description;
};

constexpr std::array<ReasonWords, 10> reasonWords = {{
    {"none", "The other graph has no such op"},
    {"boundary", "Same op: the same input or output of the model"},
    {"fingerprint", "Same op: no other in either graph is built like it"},
    {"same-inputs", "Same op: it reads the same inputs"},
    {"same-consumers", "Same op: it feeds the same op"},
    {"across-gap", "Same op: the next that fits, past ops that only one graph has"},
    {"place", "Same op: the same place in a run of layers"},
    {"name", "Same op: the same type and, renames aside, the same name"},
    {"order", "Same op: the same turn among ops that look alike"},
    {"role", "Another type of op in the same place"},
}};

} // namespace

Alignment::Alignment(BySide<IdVector<OpId, Match>> matches)
    : m_matches(std::move(matches))
    , m_pairCount(std::ranges::count_if(m_matches.left, [](const Match& match) { return match.twin != OpId::None; }))
{
}

std::string_view nameOf(MatchReason reason)
{
    return reasonWords.at(static_cast<std::size_t>(reason)).name;
}

QString describe(MatchReason reason)
{
    return reasonWords.at(static_cast<std::size_t>(reason)).description;
}

} // namespace twinscope
