#include "engine/analysis/Purpose.h"

#include "engine/analysis/PassThrough.h"
#include "engine/analysis/Signatures.h"
#include "engine/names/Naming.h"

namespace twinscope {
namespace {

class PurposeFinder {
public:
    explicit PurposeFinder(const Graph& graph)
        : m_graph(graph)
        , m_purposes(graph.ops().size(), Purpose::Model)
        , m_seesData(graph.ops().size(), false)
        , m_scopePurposes(graph.scopes().size(), Purpose::Model)
        , m_savesOrRestores(graph.ops().size(), false)
    {
        readScopeNames();
        findSavingCalls();
    }

    Purposes find() &&
    {
        for (const BodyId id : m_graph.bodies()) {
            const Body& body = m_graph.body(id);
            const Purpose outer = body.role == BodyRole::Uncalled ? Purpose::Unused
                                  : body.call == OpId::None       ? Purpose::Model
                                                                  : m_purposes[body.call];
            if (outer != Purpose::Model) {
                for (const OpId op : body.ops)
                    m_purposes[op] = outer;
                continue;
            }
            m_graph.forEach(body.order, [this](OpId op) { spreadDownTo(op); });
            for (auto op = body.order.rbegin(); op != body.order.rend(); ++op)
                spreadUpTo(*op);
        }
        return std::move(m_purposes);
    }

private:
    void readScopeNames()
    {
        for (const ScopeId id : m_graph.scopes()) {
            const Scope& scope = m_graph.scope(id);
            if (id == ScopeId::Root)
                continue;
            constexpr std::array purposeOfUse = {Purpose::Model, Purpose::Gradients, Purpose::Initializers,
                                                 Purpose::Regularizers};
            const Purpose outer = m_scopePurposes[scope.parent];
            m_scopePurposes[id] =
                outer != Purpose::Model ? outer : purposeOfUse.at(indexOf(m_graph.naming().useOfScope(scope.name)));
        }
    }

    void findSavingCalls()
    {
        for (std::size_t index = m_graph.ops().size(); index-- > m_graph.top().ops.size();) {
            const Op& op = m_graph.op(idAt<OpId>(index));
            const OpId call = m_graph.body(op.body).call;
            if (call != OpId::None && (op.category() == OpCategory::Saver || m_savesOrRestores[idAt<OpId>(index)]))
                m_savesOrRestores[call] = true;
        }
    }

    // A variable's first assignment is named after the variable.
    bool initializes(OpId id) const
    {
        const Op& op = m_graph.op(id);
        const OpId target = op.inputs.empty() ? OpId::None : m_graph.producer(op.inputs.front());
        if (op.category() != OpCategory::Assign || target == OpId::None || m_seesData[id])
            return false;
        return op.kind == OpKind::IsInitialized ||
               (op.kind == OpKind::Assign && parentPath(op.name) == m_graph.op(target).name);
    }

    Purpose ownPurpose(OpId id) const
    {
        const Op& op = m_graph.op(id);
        if (op.kind == OpKind::Optimizer)
            return Purpose::Optimizers;
        if (op.category() == OpCategory::Saver || m_savesOrRestores[id])
            return Purpose::Savers;
        if (op.category() == OpCategory::Summary && op.kind != OpKind::Print)
            return Purpose::Summaries;
        // A model with signatures names an op to run once it is loaded, even if that has nothing to do.
        if (!m_graph.signatures().empty() && op.predecessorCount() == 0 && op.outputs.empty() && op.body == BodyId::Top)
            return Purpose::Initializers;
        const Purpose named = m_scopePurposes[op.scope];
        if (named == Purpose::Regularizers || (named == Purpose::Model && op.kind == OpKind::WeightPenalty))
            return m_seesData[id] ? Purpose::Model : Purpose::Regularizers;
        return initializes(id) ? Purpose::Initializers : named;
    }

    // What reads from machinery belongs to it. So does what only waits for one and sees no data of its own.
    void spreadDownTo(OpId id)
    {
        const Op& op = m_graph.op(id);
        Purpose inherited = Purpose::SetAside;
        const auto inherit = [&](OpId from) {
            // A penalty is added to the loss, which stays in the model.
            if (m_purposes[from] != Purpose::Model && m_purposes[from] != Purpose::Regularizers)
                inherited = std::min(inherited, m_purposes[from]);
        };
        bool seesData = op.category() == OpCategory::Layer || op.kind == OpKind::Data ||
                        (op.kind == OpKind::Input && op.inputs.empty());
        for (const TensorId input : op.inputs) {
            if (const OpId from = m_graph.producer(input); from != OpId::None) {
                seesData = seesData || m_seesData[from];
                inherit(from);
            }
        }
        m_seesData[id] = seesData;
        if (inherited == Purpose::Gradients && op.category() == OpCategory::Assign)
            inherited = Purpose::Optimizers;
        if (!seesData)
            std::ranges::for_each(op.controlInputs, inherit);
        const Purpose own = ownPurpose(id);
        const bool mayInherit = own == Purpose::Model && op.kind != OpKind::Variable && inherited != Purpose::SetAside;
        m_purposes[id] = mayInherit ? inherited : own;
    }

    // What only serves machinery joins it, unless data has reached it: the loss serves only the gradients.
    void spreadUpTo(OpId id)
    {
        const Op& op = m_graph.op(id);
        if (m_purposes[id] != Purpose::Model || (m_seesData[id] && op.kind != OpKind::Input))
            return;
        Purpose first = Purpose::SetAside;
        for (const TensorId output : op.outputs) {
            for (const Use& use : m_graph.uses(output)) {
                if (!isIdleRead(m_graph, use.op))
                    first = std::min(first, m_purposes[use.op]);
            }
        }
        for (const OpId dependent : m_graph.controlDependents(id))
            first = std::min(first, m_purposes[dependent]);
        // A variable that is only saved is still the model's, unless the model is in functions that did not ask for it.
        const bool isMerelyKept =
            op.kind == OpKind::Variable && first >= Purpose::Regularizers && m_graph.bodies().size() == 1;
        if (first != Purpose::SetAside && !isMerelyKept)
            m_purposes[id] = first;
    }

    const Graph& m_graph;
    Purposes m_purposes;
    IdVector<OpId, bool> m_seesData;
    IdVector<ScopeId, Purpose> m_scopePurposes;
    IdVector<OpId, bool> m_savesOrRestores;
};

// For an op that is no machinery. Those of its producers are known.
Purpose purposeWithinModel(const Graph& graph, const Flow& flow, const Purposes& purposes, OpId id)
{
    const Op& op = graph.op(id);
    if (flow.content(id) != Content::Training)
        return graph.kind(id) == OpKind::Data ? Purpose::InputPipeline : Purpose::Model;
    const bool followsUpdate = std::ranges::any_of(
        flow.producers(id), [&](const Link& link) { return purposes[link.op] == Purpose::StateUpdates; });
    const bool followsLoss = std::ranges::any_of(
        flow.producers(id), [&](const Link& link) { return !link.isControl() && purposes[link.op] == Purpose::Loss; });
    const bool updates = op.category() == OpCategory::Assign || op.inputs.empty() || (followsUpdate && !followsLoss);
    return updates ? Purpose::StateUpdates : Purpose::Loss;
}

} // namespace

Purposes findPurposes(const Graph& graph, const Flow& flow)
{
    Purposes purposes = PurposeFinder(graph).find();
    setAsideWhatNoSignatureNeeds(graph, flow, purposes);
    for (const OpId id : flow.order()) {
        if (purposes[id] == Purpose::Model)
            purposes[id] = purposeWithinModel(graph, flow, purposes, id);
    }
    return purposes;
}

QString titleOf(Purpose purpose)
{
    constexpr std::array titles = {
        "Model",        "Input pipeline", "Loss",   "State updates", "Optimizers",          "Gradients",
        "Regularizers", "Summaries",      "Savers", "Initializers",  "Repeated signatures", "Unused functions",
        "Set aside"};
    return titles.at(static_cast<std::size_t>(purpose));
}

} // namespace twinscope
