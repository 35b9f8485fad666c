#include "engine/diagram/AsideChoices.h"

namespace twinscope {

void applyChoices(const AsideChoices& choices, Side side, const Graph& graph, Sections& sections)
{
    const auto choose = [&](OpId op, bool setAside) { sections[op] = setAside ? Section::Chosen : Section::Main; };
    for (const OpId op : graph.ops()) {
        if (const auto type = choices.types.find(graph.op(op).type->name); type != choices.types.end())
            choose(op, type->second);
        else if (choices.broughtBack.contains(sections[op]))
            choose(op, false);
    }
    for (const auto& [op, setAside] : choices.ops[side])
        choose(op, setAside);
}

} // namespace twinscope
