#include "engine/shapes/rules/common/Elementwise.h"

#include "engine/shapes/rules/common/Elements.h"

#include <cmath>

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

// The value as the type holds it.
Number fitted(const Number& value, DataType type)
{
    constexpr int bitsOfAnySize = 32;
    constexpr std::int64_t exactInAnyFloat = 256;
    const Dim whole = value.toDim();
    if (isFloat(type)) {
        const std::optional<double> constant = value.toDouble();
        if (type == DataType::Float32 && constant)
            return std::abs(*constant) <= std::numeric_limits<float>::max()
                       ? Number::real(static_cast<float>(*constant))
                       : Number();
        const bool isSmall = provablyAtMost(-exactInAnyFloat, whole) && provablyAtMost(whole, exactInAnyFloat);
        return bitsOf(type) >= bitsOfAnySize || (isSmall && bitsOf(type) == bitsOfAnySize / 2) ? value : Number();
    }
    if (!isInteger(type))
        return type == DataType::Bool || type == DataType::Unknown ? value : Number();
    const bool isSigned = type <= DataType::Int64;
    const std::int64_t highest =
        std::numeric_limits<std::int64_t>::max() >> std::max(0, 64 - bitsOf(type) - (isSigned ? 0 : 1));
    if (!whole.isKnown() || (whole.isSymbolic() && isSigned && bitsOf(type) >= bitsOfAnySize))
        return whole;
    const bool isSize = whole.isSymbolic() && bitsOf(type) >= bitsOfAnySize;
    if (provablyAtMost(isSigned ? -highest - 1 : 0, whole) && (isSize || provablyAtMost(whole, highest)))
        return whole;
    return whole.isInteger() ? Dim::unknown(Reason::Overflow) : Number();
}

Dim oneIfBelow(const Number& a, const Number& b)
{
    if (a.toDouble() && b.toDouble() && !(a.toDim().isKnown() && b.toDim().isKnown()))
        return *a.toDouble() < *b.toDouble();
    return a.toDim().isKnown() ? oneIfLess(a.toDim(), b.ceil()) : oneIfLess(a.floor(), b.toDim());
}

Number extremeOf(bool wantsLarger, const Number& a, const Number& b)
{
    if (a.toDim().isKnown() && b.toDim().isKnown())
        return wantsLarger ? maxOf(a.toDim(), b.toDim()) : minOf(a.toDim(), b.toDim());
    const Dim isBelow = oneIfBelow(a, b);
    return !isBelow.isInteger() ? Number() : (isBelow == 1) == wantsLarger ? b : a;
}

Number powerOf(const Number& base, const Number& exponent, DataType type)
{
    constexpr std::int64_t maxExponent = 64;
    if (isFloat(type) && base.toDouble() && exponent.toDouble())
        return Number::real(std::pow(*base.toDouble(), *exponent.toDouble()));
    const std::int64_t count = exponent.toDim().toInteger().value_or(-1);
    return count < 0 || count > maxExponent ? Number() : productOf(Dims(count, base.toDim()));
}

Number unaryValue(Unary operation, const Number& value, DataType type)
{
    const std::optional<double> constant = value.toDouble();
    switch (operation) {
    case Unary::Negate:
        return -value;
    case Unary::Abs:
        return extremeOf(true, value, -value);
    case Unary::Sign:
        return oneIfBelow(0, value) - oneIfBelow(value, 0);
    case Unary::Square:
        return calculate(Binary::Multiply, value, value, type);
    case Unary::Sqrt:
        return constant ? Number::real(std::sqrt(*constant)) : Number();
    case Unary::Reciprocal:
        return calculate(Binary::Divide, 1, value, type);
    case Unary::Floor:
        return value.floor();
    case Unary::Ceil:
        return value.ceil();
    case Unary::Round:
        return constant && isFloat(type) ? Number::real(std::nearbyint(*constant)) : value.toDim();
    case Unary::Relu:
        return extremeOf(true, value, 0);
    case Unary::Not:
        return oneIfEqual(value.toDim(), 0);
    }
    return {};
}

Number binaryValue(Binary operation, const Number& a, const Number& b, DataType type)
{
    const Dim x = a.toDim();
    const Dim y = b.toDim();
    const bool isReal = isFloat(type);
    switch (operation) {
    case Binary::Add:
        return isReal ? a + b : x + y;
    case Binary::Subtract:
        return isReal ? a - b : x - y;
    case Binary::Multiply:
        return isReal ? a * b : x * y;
    case Binary::Divide:
        return isReal ? a / b : truncDiv(x, y);
    case Binary::FloorDivide:
        return x.isKnown() && y.isKnown() ? floorDiv(x, y) : fitted(a / b, type).floor();
    case Binary::FloorModulo:
        return floorMod(x, y);
    case Binary::TruncateModulo:
        return x - y * truncDiv(x, y);
    case Binary::Power:
        return powerOf(a, b, type);
    case Binary::Minimum:
    case Binary::Maximum:
        return extremeOf(operation == Binary::Maximum, a, b);
    case Binary::Equal:
        return 1 - oneIfBelow(a, b) - oneIfBelow(b, a);
    case Binary::NotEqual:
    case Binary::Xor:
        return oneIfBelow(a, b) + oneIfBelow(b, a);
    case Binary::Less:
        return oneIfBelow(a, b);
    case Binary::LessEqual:
        return 1 - oneIfBelow(b, a);
    case Binary::Greater:
        return oneIfBelow(b, a);
    case Binary::GreaterEqual:
        return 1 - oneIfBelow(a, b);
    case Binary::And:
        return x == 0 || y == 0 ? 0 : minOf(x, y);
    case Binary::Or:
        return x == 1 || y == 1 ? 1 : maxOf(x, y);
    }
    return {};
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

Number calculate(Binary operation, const Number& a, const Number& b, DataType type)
{
    return fitted(binaryValue(operation, a, b, type), operation >= Binary::Equal ? DataType::Bool : type);
}

Facts binary(RuleContext& op, Binary operation, const Facts& a, const Facts& b)
{
    const DataType type = a.type == DataType::Unknown ? b.type : a.type;
    Facts result(broadcast(op, a.shape, b.shape), operation >= Binary::Equal ? DataType::Bool : type);
    if (a.values.empty() && b.values.empty())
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
        result.values.push_back(fitted(unaryValue(operation, value, input.type), input.type));
    return result;
}

Facts cast(const Facts& input, DataType type)
{
    Facts result(input.shape, type);
    for (const Number& value : input.values) {
        if (type == DataType::Bool)
            result.values.push_back(calculate(Binary::NotEqual, value, 0, input.type));
        else if (type != DataType::Unknown)
            result.values.push_back(fitted(isInteger(type) ? value.truncated() : value, type));
    }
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
