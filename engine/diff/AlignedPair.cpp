#include "engine/diff/AlignedPair.h"

#include <algorithm>

namespace twinscope {

AlignedPair::AlignedPair(BySide<ComparedGraph> sides, const std::stop_token& stop)
    : m_sides(std::move(sides))
    , m_alignment(
          alignGraphs({{&graph(Side::Left), &shapes(Side::Left)}, {&graph(Side::Right), &shapes(Side::Right)}}, stop))
    , m_flows{Flow(graph(Side::Left)), Flow(graph(Side::Right))}
{
    for (const Side each : bothSides) {
        for (const OpId id : graph(each).top().ops) {
            if (graph(each).op(id).family == OpFamily::Variable)
                m_variables[each].tryEmplace(graph(each).op(id).name, id);
        }
    }
}

bool AlignedPair::isInput(OpRef ref) const
{
    return op(ref).family == OpFamily::Input && op(ref).body == BodyId::Top && op(ref).inputs.empty();
}

// ONNX's callers know values, not ops. The others fetch an op, and any that ends the forward pass may be the one.
bool AlignedPair::isOutput(OpRef ref) const
{
    const auto isUsed = [&](const Link& link) { return stream({ref.side, link.op}) == Stream::Data; };
    return framework() != Framework::Onnx && op(ref).body == BodyId::Top && stream(ref) == Stream::Data &&
           op(ref).controlInputs.empty() && op(ref).family != OpFamily::Input &&
           std::ranges::none_of(flow(ref.side).consumers(ref.op), isUsed);
}

} // namespace twinscope
