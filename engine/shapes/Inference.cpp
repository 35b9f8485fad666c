#include "engine/shapes/Inference.h"

#include "engine/graph/TopologicalOrder.h"
#include "engine/shapes/Schedule.h"
#include "engine/shapes/ShapeFindings.h"
#include "engine/shapes/rules/ControlFlow.h"

namespace twinscope {
namespace {

constexpr int maxPasses = 3;
constexpr int maxLoopRounds = 12;
// Nested loops multiply their rounds. Once inference has run this many ops for each op of the graph, loops give up.
constexpr std::size_t maxRunsPerOp = 24;
constexpr std::size_t spareRuns = 20'000;

bool awaitsAttributes(const Op& op)
{
    return op.body != BodyId::Top && std::ranges::any_of(op.attributes, [](const Attribute* attribute) {
               return std::holds_alternative<AttributeReference>(attribute->value);
           });
}

} // namespace

Inference::Inference(GraphPtr graph, const InferenceOptions& options)
    : m_graph(*graph)
    , m_options(options)
    , m_symbols(m_shapes->m_symbols)
    , m_records(m_shapes->m_tensors)
    , m_tensorReach(m_graph.tensors().size())
    , m_opReach(m_graph.ops().size())
{
    m_shapes->m_graph = std::move(graph);
    const RuleTable& rules = m_graph.dialect().shapeRules();
    for (const OpType* type : m_graph.opTypes()) {
        const RuleRow* own = rules.find(*type);
        m_ruleOfType.push_back(own ? own : rules.fallback());
    }
    for (const ShapeOverride& wanted : options.overrides)
        m_overrides[wanted.tensor] = &wanted;
}

ShapesPtr Inference::run() &&
{
    bindOverriddenNames();
    int passes = 0;
    do {
        m_needsAnotherPass = false;
        m_opsRun = 0;
        m_answerStarts = {};
        m_answers.clear();
        assignLarge(m_records, m_graph.tensors().size());
        runInputsFirst();
        for (const BodyId id : m_graph.bodies()) {
            if (m_graph.body(id).call == OpId::None)
                runBody(id, {}, id == BodyId::Top ? Reach() : Reach{.guardDepth = 1});
        }
    } while (m_needsAnotherPass && ++passes < maxPasses);
    if (m_options.stop.stop_requested())
        return nullptr;
    m_shapes->m_runs.reserve(m_graph.ops().size());
    for (const OpId id : m_graph.ops())
        m_shapes->m_runs.push_back(m_opReach[id].runs());
    collectLiveSymbols();
    m_shapes->m_sizeNames = SizeNames(*m_shapes);
    m_shapes->m_findings = shapeFindings(*m_shapes, m_problems);
    return std::move(m_shapes);
}

// Their symbols get the first pick of names, and are there for overrides to refer to.
void Inference::runInputsFirst()
{
    for (const OpId id : m_graph.top().ops) {
        const Op& op = m_graph.op(id);
        if (m_graph.kind(id) == OpKind::Input && op.inputs.empty() && op.controlInputs.empty() &&
            !m_overrides.contains(op.outputs[0]))
            runOp(id, {});
    }
}

std::vector<Facts> Inference::factsOf(std::span<const TensorId> tensors) const
{
    std::vector<Facts> list(tensors.size());
    std::ranges::transform(tensors, list.begin(), [&](TensorId id) { return factsOf(id) ? *factsOf(id) : Facts(); });
    return list;
}

void Inference::runBody(BodyId id, const std::vector<Facts>& parameters, Reach reach)
{
    const Body& body = m_graph.body(id);
    for (std::size_t at = 0; at < body.parameters.size(); ++at)
        m_parameters[body.parameters[at]] = intern(at < parameters.size() ? parameters[at] : Facts());
    if (std::ranges::none_of(body.order, [&](OpId op) { return m_graph.kind(op) == OpKind::NextIteration; })) {
        m_graph.forEach(body.order, [&](OpId op) { runOp(op, reach); });
        return;
    }
    const Schedule schedule = scheduleOf(m_graph, body);
    std::size_t start = 0;
    for (const std::size_t end : schedule.groupEnds) {
        runCycle(std::span(schedule.ops).subspan(start, end - start), reach);
        start = end;
    }
}

// A later round knows less of the loop's states, which would hide a problem that the first round is sure to meet.
void Inference::runLaterRound(BodyId id, const std::vector<Facts>& parameters, Reach reach)
{
    std::map<OpId, Problem> earlier;
    if (!m_problems.empty())
        collectProblems(id, reach.guardDepth, earlier);
    runBody(id, parameters, reach);
    m_problems.merge(earlier);
}

// Not those in a branch, which the first round may skip.
void Inference::collectProblems(BodyId id, int guardDepth, std::map<OpId, Problem>& found) const
{
    for (const OpId op : m_graph.body(id).ops) {
        if (m_opReach[op].guardDepth != guardDepth)
            continue;
        if (const auto entry = m_problems.find(op);
            entry != m_problems.end() && entry->second.kind != Problem::Kind::StoredMismatch)
            found.insert(*entry);
        for (const BodyId inner : m_graph.bodiesOf(op))
            collectProblems(inner, guardDepth, found);
    }
}

void Inference::runCycle(std::span<const OpId> ops, Reach reach)
{
    for (const OpId id : ops) {
        m_opReach[id] = {};
        for (const TensorId output : m_graph.op(id).outputs)
            m_records[output] = {};
    }
    Cycle outer = std::exchange(m_cycle, {});
    do {
        m_cycle.hasChanged = false;
        for (const OpId id : ops)
            runOp(id, reach);
        ++m_cycle.round;
    } while (m_cycle.hasChanged);
    m_cycle = std::move(outer);
}

Facts Inference::carry(OpId id, const Facts& incoming)
{
    if (isOutOfRounds(m_cycle.round))
        return {Shape::unknown(), incoming.type};
    const auto [state, isNew] = m_cycle.carried.try_emplace(id, incoming);
    Facts joined = either(state->second, incoming, Reason::Loop);
    m_cycle.hasChanged = m_cycle.hasChanged || isNew || !joined.isIdenticalTo(state->second);
    state->second = std::move(joined);
    return state->second;
}

bool Inference::isOutOfRounds(int rounds) const
{
    return rounds >= maxLoopRounds || m_opsRun > m_graph.ops().size() * maxRunsPerOp + spareRuns;
}

Reach Inference::reachBefore(const Op& op, Reach around) const
{
    const auto include = [&](Reach other) {
        around.guardDepth = std::max(around.guardDepth, other.guardDepth);
        around.isDead = around.isDead || other.isDead;
    };
    for (const TensorId input : op.inputs) {
        include(reachOf(input));
        around.distrustsStoredShapes = around.distrustsStoredShapes || reachOf(input).distrustsStoredShapes;
    }
    for (const OpId before : op.controlInputs)
        include(m_opReach[before]);
    return around;
}

void Inference::runOp(OpId id, Reach around)
{
    if (m_options.stop.stop_requested())
        return;
    ++m_opsRun;
    const Reach reach = m_hasLimitedReach ? reachBefore(m_graph.op(id), around) : around;
    const std::optional<std::uint64_t> question = questionOf(id, reach);
    if (question && repeatAnswer(*question, id))
        return;
    RuleContext op(*this, id, reach);
    op.m_bodyReach = around;
    op.m_readsUnknown = std::ranges::any_of(
        op.m_op.inputs, [&](TensorId input) { return factsOf(input) && m_records[input].cause != SymbolId::None; });
    applyRule(op);
    runOtherBodies(op);
    for (std::size_t output = 0; output < op.outputCount(); ++output)
        settle(op, output);
    m_opReach[id] = op.m_reach;
    m_hasLimitedReach = m_hasLimitedReach || !op.m_reach.isCertain() || op.m_reach.distrustsStoredShapes;
    if (question && !op.m_hasLookedAround && !op.m_problem)
        keepAnswer(*question, op.m_op);
    if (op.m_problem && !op.m_reach.isDead)
        m_problems[id] = std::move(*op.m_problem);
    else
        m_problems.erase(id);
}

void Inference::applyRule(RuleContext& op)
{
    const Op& node = op.m_op;
    const std::span<const BodyId> bodies = m_graph.bodiesOf(op.m_id);
    const RuleRow* row = m_ruleOfType[node.type->index];
    const bool isCall = bodies.size() == 1 && m_graph.body(bodies.front()).role == BodyRole::Call;
    if (const Facts* const* given =
            node.type->name == syntheticType::parameter ? m_parameters.find(node.outputs[0]) : nullptr) {
        op.setOutput(0, **given);
    } else if (awaitsAttributes(node)) {
        op.explainUnknown(Reason::Untold);
    } else if (row) {
        row->rule(op);
        op.applyTypes(row->types);
    } else if (const Constant* constant = node.constant()) {
        op.setOutput(0, Facts::of(*constant));
    } else if (isCall) {
        callRule(op);
    } else if (node.kind != OpKind::Input && node.kind != OpKind::Variable) {
        op.explainUnknown(Reason::NoRule);
    }
}

// A loop's arguments hold for its first round only, so without a rule they say nothing of its parameters.
void Inference::runOtherBodies(RuleContext& op)
{
    for (const BodyId id : m_graph.bodiesOf(op.m_id)) {
        const BodyRole role = m_graph.body(id).role;
        const bool isLoop = role == BodyRole::LoopBody || role == BodyRole::LoopCondition;
        if (!op.hasRun(id))
            op.run(id, isLoop ? std::vector<Facts>() : op.arguments(id), Runs::Maybe);
    }
}

void Inference::learn(Dim unknown, Dim value)
{
    const SymbolId id = unknown.asSymbol();
    if (id == SymbolId::None || m_symbols[id].guardDepth > 0 || !m_symbols.followsFromInputs(value) ||
        provablyLess(value, 0))
        return;
    const Reason reason = m_symbols[id].reason;
    if (reason != Reason::Input && reason < Reason::Contradiction && m_learnt.tryEmplace(id, value).second)
        m_needsAnotherPass = true;
}

// Those of earlier passes stay, since what was assumed from them hides them in later ones.
void Inference::noteDemand(const SizeDemand& demand)
{
    const std::uint64_t hash = hashMix(hashMix(demand.first.hash(), demand.second.hash()), indexOf(demand.kind));
    if (m_demanded.tryEmplace(hash).second)
        m_shapes->m_demands.push_back(demand);
}

void Inference::refine(const RuleContext& op, TensorId tensor, const Shape& shape)
{
    Facts facts = *m_records[tensor].facts;
    if (facts.shape.hasRank() || op.m_problem || !shape.hasRank())
        return; // Unifying two known ranks has already taught their symbols.
    m_given[tensor] = shape;
    facts.shape = shape;
    const Op& producer = m_graph.op(m_graph.producer(tensor));
    const bool isInput = producer.kind == OpKind::Input && producer.body == BodyId::Top;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        if (!shape[axis].isKnown())
            facts.shape.set(axis, symbolFor(op, tensor, axis, isInput ? Reason::Input : Reason::Untold));
    }
    m_records[tensor] = {.facts = intern(std::move(facts))};
    const std::span<const Use> uses = m_graph.uses(tensor);
    m_needsAnotherPass = m_needsAnotherPass || uses.size() != 1 || uses.front().op != op.id();
}

// Earlier rounds and passes leave symbols behind that no tensor has any more.
void Inference::collectLiveSymbols()
{
    for (const SymbolId id : m_symbols.ids()) {
        const Symbol& symbol = m_symbols[id];
        if (symbol.tensor == TensorId::None)
            continue;
        const Shapes::Record& birth = m_records[symbol.tensor];
        if (symbol.axis == Symbol::wholeRank ? birth.cause == id : birth.facts->shape[symbol.axis].asSymbol() == id)
            m_shapes->m_liveSymbols.push_back(id);
    }
}

} // namespace twinscope
