#include "engine/shapes/rules/Elementwise.h"

#include "engine/shapes/rules/Elements.h"

namespace twinscope {
namespace {

Dim broadcastAxis(RuleContext& op, const Shape& a, const Shape& b, std::int64_t axisFromEnd)
{
    const Dim x = -axisFromEnd > a.rank() ? 1 : a[axisFromEnd];
    const Dim y = -axisFromEnd > b.rank() ? 1 : b[axisFromEnd];
    if (x == y || y == 1)
        return x;
    if (x == 1)
        return y;
    if (x.isInteger() && y.isInteger())
        return op.clash("inputs must broadcast", a, axisFromEnd, b, axisFromEnd);
    op.demand(SizeDemand::Kind::Broadcast, x, y);
    if (x.isInteger() || y.isInteger())
        return x.isInteger() ? x : y;
    // A size above 1 is never the one that is repeated.
    if (provablyAtMost(2, x) || provablyEqual(x, y))
        return x;
    if (provablyAtMost(2, y))
        return y;
    if (op.isOpaque(x) || op.isOpaque(y))
        return Dim::unknown(Reason::Inherited);
    if (provablyAtMost(1, x) && provablyAtMost(1, y))
        return maxOf(x, y);
    // 0 and 1 broadcast to 0.
    const bool isWorthSpelling = op.followsFromInputs(x) && op.followsFromInputs(y);
    return isWorthSpelling ? maxOf(x, y) * minOf(minOf(x, y), 1) : Dim::unknown(Reason::Data);
}

Numbers valuesBroadcastTo(const Facts& input, const Shape& shape)
{
    return picked(input, shape, broadcastPositions(input.shape, shape)).values;
}

} // namespace

Shape broadcast(RuleContext& op, const Shape& a, const Shape& b)
{
    if (!a.hasRank() || !b.hasRank())
        return Shape::unknown();
    Dims dims(std::max(a.dims().size(), b.dims().size()));
    for (std::int64_t axis = 0; axis < std::ssize(dims); ++axis)
        dims[axis] = broadcastAxis(op, a, b, axis - std::ssize(dims));
    return dims;
}

Facts broadcastTo(RuleContext& op, const Facts& input, const Shape& target)
{
    if (target.hasRank() && input.shape.rank() > target.rank())
        return {op.fail(say("%1 has too many axes to broadcast to %2", op.phrase(input.shape), op.phrase(target))),
                input.type};
    Shape shape = target;
    for (std::int64_t axis = -input.shape.rank(); target.hasRank() && axis < 0; ++axis) {
        if (provablyAtMost(2, input.shape[axis]))
            shape.set(axis, op.unify(input.shape, axis, target, axis));
    }
    return {shape, input.type, valuesBroadcastTo(input, shape)};
}

Facts identityRule(RuleContext& op)
{
    return op.input(0);
}

Shape sameShapeRule(RuleContext& op)
{
    return op.shape(0);
}

void sameShapeForAllRule(RuleContext& op)
{
    op.setAllOutputs(op.shape(0));
}

Shape equalShapesRule(RuleContext& op)
{
    Shape common = op.shape(0);
    for (const Facts* other : op.inputs(1))
        common = op.unify(common, other->shape);
    return common;
}

Shape broadcastRule(RuleContext& op)
{
    Shape common = op.shape(0);
    for (const Facts* other : op.inputs(1))
        common = broadcast(op, common, other->shape);
    return common;
}

void scalarsRule(RuleContext& op)
{
    op.setAllOutputs(Shape::scalar());
}

Facts binary(RuleContext& op, Binary operation, const Facts& a, const Facts& b)
{
    const DataType type = a.type == DataType::Unknown ? b.type : a.type;
    Facts result(broadcast(op, a.shape, b.shape), operation >= Binary::Equal ? DataType::Bool : type);
    // One integer or truth value may settle a result, as in 0 * x, but one float never does.
    if (isFloat(type) ? a.values.empty() || b.values.empty() : a.values.empty() && b.values.empty())
        return result;
    const Numbers left = valuesBroadcastTo(a, result.shape);
    const Numbers right = valuesBroadcastTo(b, result.shape);
    for (std::size_t at = 0; at < left.size(); ++at)
        result.values.push_back(calculate(operation, left[at], right[at], type));
    return result;
}

Facts foldInputs(RuleContext& op, Binary operation)
{
    Facts result = op.input(0);
    for (const Facts* other : op.inputs(1))
        result = binary(op, operation, result, *other);
    return result;
}

Facts unary(Unary operation, const Facts& input)
{
    Facts result = input.withoutValues();
    for (const Number& value : input.values)
        result.values.push_back(calculate(operation, value, input.type));
    return result;
}

Facts cast(const Facts& input, DataType type)
{
    Facts result(input.shape, type);
    if (type == DataType::Unknown)
        return result;
    for (const Number& value : input.values)
        result.values.push_back(converted(value, input.type, type));
    return result;
}

Facts select(RuleContext& op, const Facts& condition, const Facts& ifTrue, const Facts& ifFalse)
{
    Facts result(broadcast(op, broadcast(op, condition.shape, ifTrue.shape), ifFalse.shape), ifTrue.type);
    const Numbers conditions = valuesBroadcastTo(condition, result.shape);
    const Numbers first = valuesBroadcastTo(ifTrue, result.shape);
    const Numbers second = valuesBroadcastTo(ifFalse, result.shape);
    for (std::size_t at = 0; at < conditions.size(); ++at) {
        const Dim holds = conditions[at].toDim();
        if (holds.isInteger())
            result.values.push_back(holds == 0 ? second[at] : first[at]);
        else
            result.values.emplace_back(choose(holds, first[at].toDim(), second[at].toDim()));
    }
    return result;
}

} // namespace twinscope
