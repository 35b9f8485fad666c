#include "engine/analysis/Ancestors.h"

#include <algorithm>

namespace twinscope {

IdVector<OpId, bool> opsBehind(const Analysis& analysis, std::span<const TensorId> results, Dependence dependence)
{
    const Graph& graph = analysis.graph();
    IdVector<OpId, bool> isBehind(graph.ops().size(), false);
    std::vector<OpId> pending;
    const auto reach = [&](OpId id) {
        if (id != OpId::None && !isBehind[id]) {
            isBehind[id] = true;
            pending.push_back(id);
        }
    };
    for (const TensorId result : results)
        reach(graph.producer(result));
    while (!pending.empty()) {
        const OpId id = pending.back();
        pending.pop_back();
        for (const Link& link : analysis.flow().producers(id)) {
            if (dependence == Dependence::Running || !link.isControl())
                reach(link.op);
        }
        for (const BodyId body : dependence == Dependence::Running ? graph.bodiesOf(id) : std::span<const BodyId>())
            std::ranges::for_each(graph.body(body).ops, reach);
    }
    return isBehind;
}

} // namespace twinscope
