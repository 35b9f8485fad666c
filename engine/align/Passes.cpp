#include "engine/align/Alignment.h"
#include "engine/graph/OpIds.h"

namespace twinscope {

Alignment alignGraphs(BySide<ShapedGraph> graphs, const std::stop_token& stop)
{
    const Graph& left = *graphs.left.graph;
    const Graph& right = *graphs.right.graph;
    BySide<IdVector<OpId, Match>> matches;
    matches.left.resize(left.ops().size());
    matches.right.resize(right.ops().size());
    const OpIds rightIds(right);
    for (const OpId id : left.top().ops) {
        const OpId twin = rightIds.named(left.op(id).name);
        if (stop.stop_requested() || twin == OpId::None || matches.right[twin].twin != OpId::None ||
            left.op(id).type->name != right.op(twin).type->name)
            continue;
        matches.left[id] = {twin, MatchReason::Name};
        matches.right[twin] = {id, MatchReason::Name};
    }
    return Alignment(std::move(matches));
}

} // namespace twinscope
