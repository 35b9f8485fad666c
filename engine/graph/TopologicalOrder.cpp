#include "engine/graph/TopologicalOrder.h"

#include <algorithm>

namespace twinscope {

TopologicalOrder topologicalOrder(const Graph& graph, IdRange<OpId> ops)
{
    enum class State : std::uint8_t { New, Open, Placed };
    struct Visit {
        OpId op;
        std::size_t nextEdge = 0;
    };
    std::vector<State> states(ops.size(), State::New);
    std::vector<Visit> stack;
    TopologicalOrder order;
    order.ops.reserve(ops.size());

    const auto enter = [&](OpId id) {
        states[ops.offsetOf(id)] = State::Open;
        stack.push_back({id});
    };
    const auto isPlaced = [&](OpId id) { return id == OpId::None || states[ops.offsetOf(id)] == State::Placed; };
    const auto isReady = [&](const Op& op) {
        return std::ranges::all_of(op.inputs, [&](TensorId input) { return isPlaced(graph.producer(input)); }) &&
               std::ranges::all_of(op.controlInputs, isPlaced);
    };
    for (const OpId start : ops) {
        if (states[ops.offsetOf(start)] != State::New)
            continue;
        if (isReady(graph.op(start))) { // Most files list nearly all ops after their producers.
            states[ops.offsetOf(start)] = State::Placed;
            order.ops.push_back(start);
            continue;
        }
        enter(start);
        while (!stack.empty()) {
            const OpId id = stack.back().op;
            const Op& op = graph.op(id);
            const std::size_t edge = stack.back().nextEdge++;
            if (edge == op.predecessorCount()) {
                states[ops.offsetOf(id)] = State::Placed;
                order.ops.push_back(id);
                stack.pop_back();
                continue;
            }
            const OpId before = graph.predecessor(op, edge);
            if (isPlaced(before) || graph.op(before).kind == OpKind::NextIteration)
                continue;
            if (states[ops.offsetOf(before)] == State::New)
                enter(before);
            else if (order.onCycles.empty() || order.onCycles.back() != id)
                order.onCycles.push_back(id);
        }
    }
    return order;
}

} // namespace twinscope
