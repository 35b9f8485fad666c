#include "engine/conversion/Updates.h"

#include "engine/analysis/PassThrough.h"

#include <algorithm>

namespace twinscope::steps {

Updates updatesOf(const JudgedPair& pair)
{
    const BySide<const Analysis*> sides = {pair.ops.side(Side::Left).analysis.get(),
                                           pair.ops.side(Side::Right).analysis.get()};
    if (!sides.left->outputs().empty() || !sides.right->outputs().empty())
        return {};
    Updates updates;
    FlatMap<OpId, bool> isListed;
    for (const Side side : bothSides) {
        const Graph& graph = sides[side]->graph();
        for (const OpId id : graph.top().ops) {
            const Op& op = graph.op(id);
            if (op.category() != OpCategory::Assign || isMachinery(sides[side]->purpose(id)))
                continue;
            const OpChanges changes = pair.ops.changes({side, id});
            if (changes.oneSided || changes.type || changes.attributes || changes.wiring || op.inputs.size() != 2 ||
                std::ranges::count(op.inputs, TensorId::None) > 0)
                return {};
            updates.values[side].push_back(op.inputs[1]);
            const OpId variable = sourceOf(graph, op.inputs[0]);
            const OpId twin = pair.ops.alignment().twin({side, variable});
            if (side == Side::Left && twin != OpId::None && !pair.weights(Side::Left).of(variable) &&
                !pair.weights(Side::Right).of(twin) && isListed.tryEmplace(variable).second)
                updates.variables.push_back(
                    {{graph.op(variable).outputs[0], sides.right->graph().op(twin).outputs[0]}});
        }
    }
    return updates;
}

} // namespace twinscope::steps
