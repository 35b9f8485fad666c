#include "engine/layers/Matcher.h"

namespace twinscope::patterns {
namespace {

bool ignoresOrder(OpKind kind)
{
    return kind == OpKind::Add || kind == OpKind::Mul || kind == OpKind::Maximum || kind == OpKind::Minimum ||
           kind == OpKind::SquaredDifference;
}

bool mayFit(const Pattern& pattern, OpKind kind)
{
    return pattern.node().kinds[indexOf(kind)];
}

} // namespace

Matcher::Matcher(const OpRoles& ops, const LayerTable& table, std::function<bool(const Match&)> accept)
    : m_ops(ops)
    , m_table(table)
    , m_accept(std::move(accept))
    , m_kindsAlone(ops.graph().ops().size(), LayerKind::Op)
    , m_match{ops}
{
    for (const OpId op : ops.graph().ops()) {
        if (ops.role(op) == OpRole::Work)
            m_kindsAlone[op] = twinscope::kindAlone(ops, op);
    }
}

bool Matcher::matches(const Pattern& pattern, TensorId result)
{
    return solve(pattern, {.value = {result}, .kind = kindOf({result})}, nullptr);
}

OpKind Matcher::kindOf(Value value) const
{
    return value.tensor == TensorId::None ? OpKind::Constant
                                          : m_ops.kind(m_ops.graph().producer(m_ops.original(value.tensor)));
}

Matcher::KnownOperands Matcher::operandsOf(OpId op)
{
    KnownOperands& known = m_recent[indexOf(op) % m_recent.size()];
    if (known.op != op) {
        known = {op, m_ops.operands(op)};
        std::ranges::transform(known.operands.first, known.kinds.begin(), [this](TensorId id) { return kindOf({id}); });
    }
    return known;
}

bool Matcher::solve(const Pattern& pattern, const Goal& instead, const Goal* next)
{
    const Goal goal{&pattern.node(), instead.value, instead.kind, next};
    return mayFit(pattern, goal.kind) && solve(&goal);
}

// Each step leaves the match as it found it, whether or not it succeeds.
bool Matcher::solve(const Goal* goal)
{
    if (!goal)
        return m_accept(m_match);
    const Node& node = *goal->node;
    switch (node.type) {
    case Node::Type::Op:
    case Node::Type::OpOn:
        return solveOp(*goal);
    case Node::Type::Part:
        return solvePart(*goal);
    case Node::Type::Number:
    case Node::Type::Scalar:
    case Node::Type::Test:
        return fitsAsLeaf(node, goal->value) && solve(goal->next);
    case Node::Type::Named:
        return solveNamed(*goal);
    case Node::Type::Either:
        for (const Pattern& choice : node.children) {
            if (mayFit(choice, goal->kind) && solve(choice, *goal, goal->next))
                return true;
        }
        return false;
    case Node::Type::Both: {
        const Goal second{&node.children[1].node(), goal->value, goal->kind, goal->next};
        return solve(node.children[0], *goal, &second);
    }
    }
    return false;
}

// True for a pattern that goes on to other ops.
bool Matcher::fitsAsLeaf(const Node& node, Value value) const
{
    const TensorId tensor = value.tensor;
    switch (node.type) {
    case Node::Type::Number: {
        const std::optional<double> number = m_match.number(value);
        return number &&
               isNear(*number, node.number, tensor == TensorId::None ? DataType::Float32 : m_ops.shapes().type(tensor));
    }
    case Node::Type::Scalar:
        return m_match.number(value).has_value();
    case Node::Type::Test:
        return !node.condition || (tensor != TensorId::None && node.condition(m_ops, m_ops.original(tensor)));
    case Node::Type::Named:
        return fitsAsLeaf(node.children.front().node(), value);
    default:
        return true;
    }
}

bool Matcher::solveNamed(const Goal& goal)
{
    Value& captured = m_match.captures[indexOf(goal.node->name)];
    const Value before = captured;
    if (!before.isSet())
        captured = goal.value;
    else if (!isSame(before, goal.value))
        return false;
    const bool isSolved = solve(goal.node->children.front(), goal, goal.next);
    captured = before;
    return isSolved;
}

bool Matcher::solveOp(const Goal& goal)
{
    const TensorId result = m_ops.original(goal.value.tensor);
    const OpId id = m_ops.graph().producer(result);
    if (id == OpId::None || !goal.node->kinds[indexOf(goal.kind)] ||
        (goal.kind != OpKind::Split && m_ops.graph().outputIndex(result) != 0))
        return false;
    const std::size_t count = m_match.members.size();
    const bool isSolved = take(id) && takeCopiesBefore(goal.value.tensor) && solveOperands(goal, id);
    m_match.members.resize(count);
    return isSolved;
}

bool Matcher::solveOperands(const Goal& goal, OpId id)
{
    const std::vector<Pattern>& wanted = goal.node->children;
    if (goal.node->type == Node::Type::OpOn) {
        const Value input{m_ops.operandAs(id, OperandRole::Data)};
        return solve(wanted.front(), {.value = input, .kind = kindOf(input)}, goal.next);
    }

    auto [op, operands, kinds] = operandsOf(id);
    std::array<Value, 3> values = {Value{operands.first[0]}, Value{operands.first[1]}, Value{operands.first[2]}};
    if (operands.count > 0 && operands.count + 1 == wanted.size()) {
        const Settings settings = m_ops.statedSettings(id);
        if (!settings.constant)
            return false;
        values[operands.count].holder = id;
        if (settings.isConstantFirst) {
            std::swap(values[operands.count - 1], values[operands.count]);
            std::swap(kinds[operands.count - 1], kinds[operands.count]);
        }
    } else if (operands.count != wanted.size()) {
        return false;
    }

    std::array<Goal, 3> goals;
    for (std::size_t at = 0; at < wanted.size(); ++at)
        goals[at] = {&wanted[at].node(), values[at], kinds[at], at + 1 < wanted.size() ? &goals[at + 1] : goal.next};
    const auto solveAll = [&] {
        for (std::size_t at = 0; at < wanted.size(); ++at) {
            // A later operand that is no fit spares the search behind the first.
            if (!mayFit(wanted[at], goals[at].kind) || (at > 0 && !fitsAsLeaf(wanted[at].node(), goals[at].value)))
                return false;
        }
        return solve(goals.data());
    };
    if (solveAll())
        return true;
    if (!ignoresOrder(goal.kind) || goals[0].value.tensor == goals[1].value.tensor)
        return false;
    std::swap(goals[0].value, goals[1].value);
    std::swap(goals[0].kind, goals[1].kind);
    return solveAll();
}

bool Matcher::solvePart(const Goal& goal)
{
    const TensorId result = m_ops.original(goal.value.tensor);
    const OpId last = m_ops.graph().producer(result);
    if (last == OpId::None)
        return false;
    const LayerId id = m_table.innermost[last];
    const Layer* layer = id == LayerId::None ? nullptr : &m_table.layers[id];
    if ((goal.node->layerKinds >> indexOf(layer ? layer->kind : m_kindsAlone[last]) & 1U) == 0)
        return false;
    if (layer && (layer->parent != LayerId::None || layer->result != result || layer->inputs.empty()))
        return false;

    const Value input{layer ? layer->inputs.front() : m_ops.operandAs(last, OperandRole::Data)};
    const std::size_t count = m_match.members.size();
    m_match.parts.push_back(last);
    const bool isSolved = takeCopiesBefore(goal.value.tensor) &&
                          solve(goal.node->children.front(), {.value = input, .kind = kindOf(input)}, goal.next);
    m_match.parts.pop_back();
    m_match.members.resize(count);
    return isSolved;
}

// Plumbing may be a part of a formula, as in a BatchNorm's folded factor, but never of a layer.
bool Matcher::take(OpId op)
{
    const OpRole role = m_ops.role(op);
    if (role == OpRole::Plumbing)
        return true;
    if (role == OpRole::Machinery || m_table.innermost[op] != LayerId::None)
        return false;
    m_match.members.push_back(op);
    return true;
}

bool Matcher::takeCopiesBefore(TensorId tensor)
{
    for (const TensorId original = m_ops.original(tensor); tensor != original; tensor = m_ops.copied(tensor)) {
        if (!take(m_ops.graph().producer(tensor)))
            return false;
    }
    return true;
}

bool Matcher::isSame(Value a, Value b) const
{
    if (a.tensor != TensorId::None && m_ops.original(a.tensor) == m_ops.original(b.tensor))
        return true;
    const std::optional<double> number = m_match.number(a);
    return number && number == m_match.number(b);
}

} // namespace twinscope::patterns
