#include "engine/layers/Grouping.h"

namespace twinscope {

using patterns::Capture;

namespace {

// An activation that is fused into an op belongs to the layer, unless arithmetic follows it there.
bool takeFusedActivation(const patterns::Match& match, Settings& layer)
{
    const OpRoles& ops = match.ops;
    for (const OpId member : match.members) {
        const LayerKind activation = ops.statedSettings(member).activation;
        if (activation == LayerKind::Op)
            continue;
        layer.activation = activation;
        const auto computesLater = [&](OpId other) {
            return ops.position(other) > ops.position(member) && !ops.isCopy(other) &&
                   categoryOf(ops.kind(other)) != OpCategory::Layout;
        };
        if (std::ranges::any_of(match.members, computesLater) || std::ranges::any_of(match.parts, computesLater))
            return false;
    }
    return true;
}

} // namespace

Grouping::Grouping(const OpRoles& ops, LayerTable& table)
    : m_ops(ops)
    , m_table(table)
    , m_matcher(ops, table, [this](const patterns::Match& match) { return accept(match); })
    , m_marks(ops.graph().ops().size())
{
    table.innermost.assign(m_marks.size(), LayerId::None);
    table.ranks.reserve(m_marks.size());
    for (const OpId op : ops.graph().ops())
        table.ranks.push_back(ops.position(op));
    std::copy_if(ops.order().rbegin(), ops.order().rend(), std::back_inserter(m_workFromLast),
                 [&](OpId op) { return ops.role(op) == OpRole::Work; });
    table.layers.reserve(m_workFromLast.size());
}

void Grouping::apply(const patterns::RuleSet& rules, const std::stop_token& stop)
{
    patterns::OpKinds lastKinds;
    for (const patterns::Rule& rule : rules)
        lastKinds |= rule.pattern.node().kinds;
    for (auto op = m_workFromLast.begin(); op != m_workFromLast.end() && !stop.stop_requested(); ++op) {
        const std::size_t kind = indexOf(m_ops.kind(*op));
        if (!lastKinds[kind] || m_table.ranks[*op] != m_ops.position(*op))
            continue;
        const IdRange<TensorId> results = m_ops.graph().op(*op).outputs;
        if (results.empty() || m_ops.copied(results[0]) != TensorId::None)
            continue;
        m_last = *op;
        for (const patterns::Rule& rule : rules) {
            m_rule = &rule;
            if (rule.pattern.node().kinds[kind] && m_matcher.matches(rule.pattern, results[0]))
                break;
        }
    }
}

LayerId Grouping::addAlone(OpId op)
{
    m_inputs.clear();
    m_weights.clear();
    addOperandsOf(m_ops, op, m_inputs, m_weights);
    return add({.kind = m_matcher.kindAlone(op), .ops = {m_table.arena.make(op), 1}, .main = op});
}

bool Grouping::accept(const patterns::Match& match)
{
    gatherMembers(match);
    if (m_members.size() < 2)
        return false;
    const bool hasMain = match.has(Capture::Main);
    patterns::Recognised found{m_rule->kind, hasMain ? match.settings(Capture::Main) : Settings()};
    if (match.has(Capture::Epsilon))
        found.settings.epsilon = match.number(Capture::Epsilon);
    if ((m_rule->finish && !m_rule->finish(match, found)) || !takeFusedActivation(match, found.settings))
        return false;
    gatherOperands(match);
    const auto isMadeInside = [this](TensorId input) { return isMember(m_ops.graph().producer(input)); };
    if (std::ranges::any_of(m_inputs, isMadeInside))
        return false;
    takeLeadingCasts(categoryOf(found.kind) == OpCategory::Normalization);
    std::ranges::sort(m_members, {}, [this](OpId op) { return m_ops.position(op); });
    if (m_members.back() != m_last || !isConvex())
        return false;

    const std::vector<TensorId> inputs = m_inputs;
    const std::vector<LayerWeight> weights = m_weights;
    for (const OpId last : match.parts) {
        if (m_table.innermost[last] == LayerId::None)
            addAlone(last);
    }
    m_inputs = inputs;
    m_weights = weights;
    const LayerId id = add({.kind = found.kind,
                            .ops = m_table.arena.copyList(m_members),
                            .main = hasMain && isMember(match.op(Capture::Main)) ? match.op(Capture::Main) : m_last,
                            .recognised = &m_table.settings.emplace_back(std::move(found.settings))});
    for (const OpId last : match.parts)
        m_table.layers[m_table.innermost[last]].parent = id;
    return true;
}

void Grouping::addMember(OpId op)
{
    if (std::exchange(m_marks[op].member, m_attempt) != m_attempt)
        m_members.push_back(op);
}

void Grouping::gatherMembers(const patterns::Match& match)
{
    ++m_attempt;
    m_members.clear();
    for (const OpId op : match.members)
        addMember(op);
    for (const OpId last : match.parts) {
        addMember(last);
        if (const LayerId part = m_table.innermost[last]; part != LayerId::None)
            std::ranges::for_each(m_table.layers[part].ops, [this](OpId op) { addMember(op); });
    }
}

void Grouping::gatherOperands(const patterns::Match& match)
{
    m_weights.clear();
    if (match.has(Capture::Main) && match.parts.empty())
        addOperandsOf(m_ops, match.op(Capture::Main), m_inputs, m_weights);
    m_inputs.clear();
    constexpr std::array roles = {OperandRole::Bias, OperandRole::Scale, OperandRole::Mean, OperandRole::Variance,
                                  OperandRole::Weight};
    for (std::size_t name = 0; name < indexOf(Capture::Main); ++name) {
        const TensorId tensor = match.captures[name].tensor;
        if (tensor == TensorId::None)
            continue;
        if (name < indexOf(Capture::Bias) || m_ops.content(tensor) >= Content::Data)
            m_inputs.push_back(tensor);
        else
            m_weights.push_back({roles.at(name - indexOf(Capture::Bias)), tensor});
    }
}

// Exporters leave casts that change nothing, and a norm is computed in higher precision than its input has.
void Grouping::takeLeadingCasts(bool evenIfTheyConvert)
{
    for (TensorId& input : m_inputs) {
        const OpId cast = m_ops.graph().producer(input);
        const TensorId before = m_ops.copied(input);
        if (before == TensorId::None || m_ops.role(cast) != OpRole::Work || m_table.innermost[cast] != LayerId::None ||
            m_ops.analysis().isOutput(cast))
            continue;
        const bool isPrivate = std::ranges::all_of(m_ops.analysis().flow().consumers(cast),
                                                   [this](const Link& link) { return isMember(link.op); });
        if (isPrivate && (evenIfTheyConvert || m_ops.shapes().type(before) == m_ops.shapes().type(input))) {
            addMember(cast);
            input = before;
        }
    }
}

// Whatever reads an inner value, directly or through plumbing and copies, must rank after the last op. And the value
// itself, as against its shape, may go only to training, unless the rule shares it.
bool Grouping::isConvex()
{
    constexpr std::size_t mostLinks = 2048; // Keeps the work for each op bounded.
    const Analysis& analysis = m_ops.analysis();
    const std::uint32_t rank = m_ops.position(m_last);
    const bool isPrivate = !m_rule->sharesInnerValues;
    m_pending.clear();
    for (const OpId op : std::span(m_members).first(m_members.size() - 1))
        m_pending.emplace_back(op, isPrivate);

    std::size_t links = 0;
    while (!m_pending.empty()) {
        const auto [from, holdsPrivateValue] = m_pending.back();
        m_pending.pop_back();
        links += analysis.flow().consumers(from).size();
        if (links > mostLinks || (holdsPrivateValue && analysis.isOutput(from) && m_ops.role(from) == OpRole::Work))
            return false;
        for (const Link& link : analysis.flow().consumers(from)) {
            if (isMember(link.op))
                continue;
            const OpRole role = m_ops.role(link.op);
            const bool isEarly = m_table.ranks[link.op] < rank;
            const bool getsValue = holdsPrivateValue && !link.isControl() && role != OpRole::Plumbing &&
                                   analysis.purpose(link.op) < Purpose::StateUpdates;
            if (role == OpRole::Work || role == OpRole::Machinery || m_table.innermost[link.op] != LayerId::None) {
                if (isEarly || getsValue)
                    return false;
            } else if (getsValue || (isEarly && std::exchange(m_marks[link.op].visited, m_attempt) != m_attempt)) {
                m_pending.emplace_back(link.op, getsValue);
            }
        }
    }
    return true;
}

LayerId Grouping::add(Layer layer)
{
    const OpId last = layer.ops.back();
    const IdRange<TensorId> results = m_ops.graph().op(last).outputs;
    layer.result = results.empty() ? TensorId::None : results[0];
    layer.inputs = m_table.arena.copyList(m_inputs);
    layer.weights = m_table.arena.copyList(m_weights);
    const LayerId id = m_table.layers.add(layer);
    for (const OpId op : layer.ops) {
        m_table.ranks[op] = m_ops.position(last);
        if (m_table.innermost[op] == LayerId::None)
            m_table.innermost[op] = id;
    }
    return id;
}

} // namespace twinscope
