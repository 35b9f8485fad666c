#include "engine/diagram/AsideChoices.h"

#include "engine/graph/OpIds.h"

namespace twinscope {

void applyChoices(const AsideChoices& choices, Side side, const Graph& graph, Purposes& sections)
{
    const auto choose = [&](OpId op, bool setAside) { sections[op] = setAside ? Purpose::SetAside : Purpose::Model; };
    for (const OpId op : choices.types.empty() && choices.broughtBack.empty() ? IdRange<OpId>() : graph.ops()) {
        if (const auto type = choices.types.find(graph.op(op).type->name); type != choices.types.end())
            choose(op, type->second);
        else if (choices.broughtBack.contains(sections[op]))
            choose(op, false);
    }
    for (const auto& [op, setAside] : choices.ops[side])
        choose(op, setAside);
}

std::map<OpId, bool> carryChoices(const std::map<OpId, bool>& choices, const Graph& from, const Graph& to)
{
    std::map<OpId, bool> carried;
    if (choices.empty())
        return carried;
    const OpIds ids(to);
    for (const auto& [op, setAside] : choices) {
        if (const OpId same = ids.named(from.op(op).name); same != OpId::None && from.op(op).body == BodyId::Top)
            carried[same] = setAside;
    }
    return carried;
}

} // namespace twinscope
