// Tells the forward pass from the machinery around it, so that a training graph opens as its model.
#pragma once

#include "engine/graph/Side.h"

#include <QString>

#include <map>
#include <set>

namespace twinscope {

// An op that serves several goes to the first of them.
enum class Section : std::uint8_t {
    Main,
    Optimizers,
    Gradients,
    Regularizers,
    Summaries,
    Savers,
    Initializers,
    Library,
    Chosen
};
inline constexpr std::array automaticSections = {Section::Gradients,    Section::Optimizers, Section::Regularizers,
                                                 Section::Initializers, Section::Savers,     Section::Summaries,
                                                 Section::Library};

// What the user has decided. True sets aside and false brings back; an op's own entry wins over its type's.
struct AsideChoices {
    std::set<Section> broughtBack;
    std::map<std::string, bool, std::less<>> types;
    BySide<std::map<OpId, bool>> ops;
};

IdVector<OpId, Section> findSections(const Graph& graph);
void applyChoices(const AsideChoices& choices, Side side, const Graph& graph, IdVector<OpId, Section>& sections);

QString titleOf(Section section);

} // namespace twinscope
