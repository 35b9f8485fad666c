#include "engine/shapes/Schedule.h"

#include <algorithm>

namespace twinscope {
namespace {

// Tarjan's strongly connected components, over the edges from each op to its producers.
class CycleFinder {
public:
    CycleFinder(const Graph& graph, const Body& body)
        : m_graph(graph)
        , m_body(body)
        , m_marks(body.ops.size())
    {
        for (std::size_t at = 0; at < body.order.size(); ++at)
            markOf(body.order[at]).position = at;
    }

    Schedule run() &&
    {
        for (const OpId start : m_body.order) {
            if (markOf(start).number == 0)
                enter(start);
            while (!m_path.empty())
                step();
        }
        return std::move(m_schedule);
    }

private:
    struct Mark {
        std::size_t position = 0;
        std::size_t number = 0; // In the order of discovery, from 1.
        std::size_t lowest = 0;
        bool isPlaced = false;
    };
    struct Visit {
        OpId op;
        std::size_t nextEdge = 0;
    };

    Mark& markOf(OpId id) { return m_marks[m_body.ops.offsetOf(id)]; }

    void enter(OpId id)
    {
        markOf(id).number = markOf(id).lowest = ++m_discovered;
        m_path.push_back({id});
        m_unplaced.push_back(id);
    }

    void step()
    {
        const OpId id = m_path.back().op;
        const Op& op = m_graph.op(id);
        const std::size_t edge = m_path.back().nextEdge++;
        if (edge == op.predecessorCount())
            return leave(id);
        const OpId before = m_graph.predecessor(op, edge);
        if (before == OpId::None || markOf(before).isPlaced)
            return;
        if (markOf(before).number == 0)
            enter(before);
        else
            markOf(id).lowest = std::min(markOf(id).lowest, markOf(before).number);
    }

    void leave(OpId id)
    {
        m_path.pop_back();
        if (markOf(id).lowest < markOf(id).number) {
            Mark& parent = markOf(m_path.back().op);
            parent.lowest = std::min(parent.lowest, markOf(id).lowest);
            return;
        }
        const auto first = static_cast<std::ptrdiff_t>(m_schedule.ops.size());
        while (!markOf(id).isPlaced) {
            markOf(m_unplaced.back()).isPlaced = true;
            m_schedule.ops.push_back(m_unplaced.back());
            m_unplaced.pop_back();
        }
        std::ranges::sort(m_schedule.ops.begin() + first, m_schedule.ops.end(), {},
                          [&](OpId member) { return markOf(member).position; });
        m_schedule.groupEnds.push_back(m_schedule.ops.size());
    }

    const Graph& m_graph;
    const Body& m_body;
    std::vector<Mark> m_marks;
    std::vector<Visit> m_path;
    std::vector<OpId> m_unplaced;
    std::size_t m_discovered = 0;
    Schedule m_schedule;
};

} // namespace

Schedule scheduleOf(const Graph& graph, const Body& body)
{
    return CycleFinder(graph, body).run();
}

} // namespace twinscope
