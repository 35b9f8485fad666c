#include "engine/analysis/Outputs.h"

#include "engine/analysis/PassThrough.h"
#include "engine/layers/Settings.h"

namespace twinscope {
namespace {

bool isUnreadResult(const Graph& graph, OpId id)
{
    constexpr std::array housekeeping = {OpCategory::Assign, OpCategory::Gradient, OpCategory::Optimizer,
                                         OpCategory::Saver, OpCategory::Summary};
    const Op& op = graph.op(id);
    return !op.inputs.empty() && graph.controlDependents(id).empty() &&
           std::ranges::count(housekeeping, op.category()) == 0 && !isIdleRead(graph, id) &&
           std::ranges::all_of(op.outputs, [&](TensorId tensor) { return graph.uses(tensor).empty(); });
}

class OutputFinder {
public:
    OutputFinder(const Shapes& shapes, const Flow& flow, const Purposes& purposes)
        : m_shapes(shapes)
        , m_graph(shapes.graph())
        , m_flow(flow)
        , m_purposes(purposes)
        , m_marks(m_graph.ops().size())
    {
        for (const OpId id : m_flow.order()) {
            m_trains = m_trains || m_purposes[id] == Purpose::Optimizers || m_purposes[id] == Purpose::Gradients;
            if (isInModel(id))
                m_order.push_back(id);
        }
        m_hasLoss = m_trains;
    }

    std::vector<TensorId> find() &&
    {
        markWhatFollowsWeights();
        markWhatLeadsOn();
        markScoring();
        markResults();
        markPredictions();
        std::vector<TensorId> outputs;
        for (const OpId id : m_graph.top().ops) {
            if (m_marks[id].isOutput)
                outputs.push_back(m_graph.op(id).outputs[0]);
        }
        return outputs;
    }

private:
    struct Marks {
        bool followsWeights : 1 = false; // Labels do not, though they too end at the loss.
        bool leadsToLayer : 1 = false;
        bool leadsToLoss : 1 = false;
        bool scores : 1 = false; // It is part of a loss or a metric.
        bool leadsToOutput : 1 = false;
        bool isPrediction : 1 = false;
        bool followsPrediction : 1 = false;
        bool isOutput : 1 = false;
    };

    bool isInModel(OpId id) const { return !isMachinery(m_purposes[id]); }
    bool carriesData(OpId id) const { return m_flow.content(id) == Content::Data && isInModel(id); }
    // No run can fetch what is inside a branch or a loop.
    bool canBeFetched(OpId id) const
    {
        const Op& op = m_graph.op(id);
        return op.body == BodyId::Top && !op.outputs.empty() && m_shapes.runs(id) == Runs::Always;
    }
    template <typename Test>
    bool hasNeighbour(OpId id, Direction direction, const Test& test) const
    {
        return std::ranges::any_of(m_flow.links(id, direction),
                                   [&](const Link& link) -> bool { return !link.isControl() && test(link.op); });
    }

    // A graph that is only evaluated, or whose gradients are yet to be added, ends in one number for the whole batch.
    bool looksLikeLoss(OpId id) const
    {
        if (!m_marks[id].followsWeights || !canBeFetched(id) || !isUnreadResult(m_graph, id))
            return false;
        const TensorId result = m_graph.op(id).outputs[0];
        return isFloat(m_shapes.type(result)) && m_shapes.shape(result).hasRank(0);
    }

    void markWhatFollowsWeights()
    {
        for (const OpId id : m_order) {
            const bool readsWeights = hasNeighbour(id, Direction::Up, [&](OpId from) {
                return m_marks[from].followsWeights || m_flow.content(from) == Content::Weight;
            });
            m_marks[id].followsWeights = m_flow.content(id) >= Content::Data &&
                                         (readsWeights || categoryOf(m_graph.kind(id)) == OpCategory::Layer);
            m_hasData = m_hasData || carriesData(id);
            m_hasLoss = m_hasLoss || looksLikeLoss(id);
        }
    }

    void markWhatLeadsOn()
    {
        for (auto id = m_order.rbegin(); id != m_order.rend(); ++id) {
            const OpCategory category = categoryOf(m_graph.kind(*id));
            if (category == OpCategory::Size)
                continue;
            m_marks[*id].leadsToLayer =
                category == OpCategory::Layer ||
                hasNeighbour(*id, Direction::Down, [&](OpId to) { return m_marks[to].leadsToLayer; });
            m_marks[*id].leadsToLoss =
                m_graph.kind(*id) == OpKind::OtherLoss ||
                hasNeighbour(*id, Direction::Down, [&](OpId to) { return m_marks[to].leadsToLoss; });
        }
    }

    // A loss or a metric that is written by hand starts where, past the last layer, a result meets the labels.
    // A sum compares nothing: it is a skip connection from the input.
    bool meetsLabels(OpId id) const
    {
        const Marks marks = m_marks[id];
        const Op& op = m_graph.op(id);
        const auto isLabel = [&](OpId from) { return carriesData(from) && !m_marks[from].followsWeights; };
        const auto isResult = [&](OpId from) { return carriesData(from) && m_marks[from].followsWeights; };
        return m_hasLoss && !marks.leadsToLayer && !marks.leadsToLoss && op.kind != OpKind::Add &&
               op.category() != OpCategory::Control && hasNeighbour(id, Direction::Up, isLabel) &&
               hasNeighbour(id, Direction::Up, isResult);
    }

    void markScoring()
    {
        for (const OpId id : m_order) {
            m_marks[id].scores = m_flow.content(id) >= Content::Data &&
                                 (m_purposes[id] == Purpose::Loss || meetsLabels(id) ||
                                  hasNeighbour(id, Direction::Up, [&](OpId from) { return m_marks[from].scores; }));
        }
    }

    // Frameworks leave many results unread: a shape for a check that was not needed, or the counter of a loop.
    bool isByProduct(OpId id, const FlatMap<ScopeId, bool>& loopsThatAreRead) const
    {
        const Op& op = m_graph.op(id);
        if (leavesLoop(id) && loopsThatAreRead.contains(op.scope))
            return true;
        const bool isCheck = (m_hasLoss || !op.controlInputs.empty()) && m_shapes.type(op.outputs[0]) == DataType::Bool;
        if (op.kind == OpKind::Input || isCheck)
            return true;
        if (m_trains)
            return !m_marks[id].followsWeights;
        return m_hasData && m_flow.content(id) == Content::Argument &&
               (op.category() == OpCategory::Size || op.category() == OpCategory::Fill);
    }

    bool leavesLoop(OpId id) const
    {
        if (categoryOf(m_graph.kind(id)) != OpCategory::Control)
            return false;
        const SettingsReader* reader = m_graph.dialect().settingsReader();
        return reader && reader->routing(m_graph.op(id)) == Routing::LeavesLoop;
    }

    void markResults()
    {
        FlatMap<ScopeId, bool> loopsThatAreRead;
        for (const OpId id : m_graph.top().ops) {
            if (leavesLoop(id) && !m_flow.consumers(id).empty())
                loopsThatAreRead[m_graph.op(id).scope] = true;
        }
        for (auto id = m_order.rbegin(); id != m_order.rend(); ++id) {
            const bool isOutput =
                canBeFetched(*id) && isUnreadResult(m_graph, *id) && !isByProduct(*id, loopsThatAreRead);
            m_marks[*id].isOutput = isOutput;
            m_marks[*id].leadsToOutput =
                carriesData(*id) && !m_marks[*id].scores &&
                (isOutput || hasNeighbour(*id, Direction::Down, [&](OpId to) { return m_marks[to].leadsToOutput; }));
        }
    }

    // The one op with data that this one reads, or None.
    OpId onlyDataSource(OpId id) const
    {
        OpId source = OpId::None;
        for (const Link& link : m_flow.producers(id)) {
            if (link.isControl() || m_flow.content(link.op) == Content::Argument)
                continue;
            if (source != OpId::None || !carriesData(link.op))
                return OpId::None;
            source = link.op;
        }
        return source;
    }

    // A loss may first put the prediction into another shape, or clip probabilities and take their logarithm.
    OpId predictionBehind(OpId scored) const
    {
        constexpr int longestPreparation = 8;
        if (m_graph.op(scored).kind == OpKind::Reshape && onlyDataSource(scored) != OpId::None)
            return onlyDataSource(scored);
        OpId id = scored;
        for (int step = 0; step < longestPreparation && id != OpId::None; ++step) {
            const Op& op = m_graph.op(id);
            if (op.kind == OpKind::Softmax || op.kind == OpKind::Sigmoid)
                return id;
            const bool prepares =
                op.category() == OpCategory::Math || op.kind == OpKind::Clip || op.flags().passesThrough;
            id = prepares ? onlyDataSource(id) : OpId::None;
        }
        return scored;
    }

    // A result that another output is made from needs no mention, nor does a hidden one that a penalty reads.
    void markPredictions()
    {
        const auto feedsLayer = [&](OpId to) { return m_marks[to].leadsToLayer; };
        for (const OpId id : m_graph.top().ops) {
            if (!carriesData(id) || !m_marks[id].followsWeights || m_marks[id].scores ||
                !hasNeighbour(id, Direction::Down, [&](OpId to) { return m_marks[to].scores; }) ||
                hasNeighbour(id, Direction::Down, feedsLayer))
                continue;
            m_marks[predictionBehind(id)].isPrediction = true;
        }
        // A loss that is written by hand works on the prediction in several ways before the labels come in.
        for (const OpId id : m_order) {
            Marks& marks = m_marks[id];
            marks.followsPrediction = !marks.leadsToLayer && hasNeighbour(id, Direction::Up, [&](OpId from) {
                return m_marks[from].isPrediction || m_marks[from].followsPrediction;
            });
            if (marks.isPrediction && !marks.followsPrediction && !marks.leadsToOutput && canBeFetched(id))
                marks.isOutput = true;
        }
    }

    const Shapes& m_shapes;
    const Graph& m_graph;
    const Flow& m_flow;
    const Purposes& m_purposes;
    std::vector<OpId> m_order; // Without machinery.
    IdVector<OpId, Marks> m_marks;
    bool m_trains = false;
    bool m_hasLoss = false;
    bool m_hasData = false;
};

} // namespace

std::vector<TensorId> findOutputs(const Shapes& shapes, const Flow& flow, const Purposes& purposes)
{
    const std::span<const TensorId> declared = shapes.graph().top().results;
    std::vector<TensorId> outputs(declared.begin(), declared.end());
    std::erase(outputs, TensorId::None);
    return outputs.empty() ? OutputFinder(shapes, flow, purposes).find() : outputs;
}

} // namespace twinscope
