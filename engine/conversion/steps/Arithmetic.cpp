// Arithmetic on each element, in a normal form: numbers go into a value's line, functions of one value into its curve,
// and constant tensors into the scale and the offset of a step.
#include "engine/conversion/steps/Nest.h"
#include "engine/conversion/steps/Operations.h"
#include "engine/conversion/steps/Producer.h"

#include <algorithm>

namespace twinscope::steps {
namespace {

Value withLine(Value x, const Line& line)
{
    if (line.isIdentity())
        return x;
    x.line = line.after(x.line);
    x.changedBy = x.flow->currentOp;
    x.margin = nullptr;
    return x;
}

CurvePtr wholeCurveOf(const Value& x)
{
    if (const std::optional<Inexact> number = scalarOf(x))
        return flatCurve(*number);
    const CurvePtr scaled = x.line.gain.is(1) ? x.curve : curveOf(Function::Multiply, x.curve, flatCurve(x.line.gain));
    return x.line.bias.is(0) ? scaled : curveOf(Function::Add, scaled, flatCurve(x.line.bias));
}

bool haveSameElements(const Value& a, const Value& b)
{
    return !a.isConstant() && a.step == b.step && a.view == b.view;
}

// Each operand is a number or depends on the same elements.
Value alongCurve(Function function, const Value& a, const Value& b)
{
    constexpr int longestFormula = 200;
    Value result = a.isConstant() ? b : a;
    result.curve = curveOf(function, wholeCurveOf(a), wholeCurveOf(b));
    result.line = {};
    result.changedBy = a.flow->currentOp;
    result.margin = nullptr;
    if (a.flow->steps[result.step].isBoolean) { // Through two points there is always a line.
        const Inexact ifFalse = valueAt(result.curve, {0});
        result.line = {valueAt(result.curve, {1}) - ifFalse, ifFalse};
        result.curve = nullptr;
    }
    return result.curve && result.curve->size > longestFormula ? settled(result) : result;
}

std::string eachAPlace(const Value& x)
{
    std::string roles(x.sizes().size(), role::place);
    return roles;
}

// A scale or an offset of a step, with one element for each of its result.
Value overResult(const Value& constant)
{
    return reshape(slice(constant, 1, 0, 1), {-1});
}

bool takesIn(const Step& producer, const Step& affine)
{
    const View& view = affine.operands.front().view;
    if (!view.isInOrder() || view.count() != producer.count)
        return false;
    if (!hasWeights(producer.kind))
        return producer.kind == StepKind::Affine;
    const std::int64_t features = producer.operands[1].size(2);
    const auto walks = walksByAxis(reshape(affine.scale(), {-1, features}).view);
    return walks && View{.walk = walks->front()}.isUniform();
}

Value scaledAndShifted(const Value& data, Value scale, Value offset)
{
    Dataflow& flow = *data.flow;
    Value x = settled(data);
    if (!x.line.bias.isUnbounded()) { // The offset would drown in a mask's.
        offset = offset + scale * scalar(flow, x.line.bias);
        scale = scale * scalar(flow, x.line.gain);
        x.line = {};
    }
    const Values operands = {x, broadcast(scale, x.sizes()), broadcast(offset, x.sizes())};
    Nest nest = arrangedOrCopied({.kind = StepKind::Affine, .operands = operands}, eachAPlace(x));
    const Value& input = nest.step.operands.front();
    if (input.line.isIdentity() && takesIn(flow.steps[input.step], nest.step)) {
        Step merged = flow.steps[input.step];
        const Value factor = overResult(nest.step.scale());
        const auto spreadLike = [](const Value& flat, const Value& old) {
            Sizes sizes = old.sizes();
            sizes[1] = 1;
            return broadcast(reshape(flat, sizes), old.sizes());
        };
        const Value shifted = overResult(merged.offset()) * factor + overResult(nest.step.offset());
        merged.operands.end()[-2] = spreadLike(overResult(merged.scale()) * factor, merged.scale());
        merged.operands.back() = spreadLike(shifted, merged.offset());
        merged.lastOp = flow.currentOp;
        merged.isBoolean = false;
        merged.limits.reset();
        nest.step = std::move(merged);
    }
    nest.result.sizes = x.sizes();
    nest.step.asWritten = nest.result;
    return flow.resultOf(flow.add(std::move(nest.step)), std::move(nest.result));
}

Value withConstant(Function function, const Value& x, const Value& constant)
{
    const bool adds = function == Function::Add;
    if (const std::optional<Inexact> number = scalarOf(constant)) {
        if (!adds && number->is(0) && x.isConstant())
            return constant;
        // A huge bias would swallow the values of a constant, where a later product may need them.
        if (!x.isConstant() || !number->isUnbounded())
            return withLine(x, adds ? Line{.bias = *number} : Line{.gain = *number});
    }
    if (isAll(constant, adds ? 0 : 1)) {
        if (adds && !x.isConstant() && constant.numbers->isLearned)
            x.flow->steps[x.step].hasBiasOfZeros = true;
        return x;
    }
    if (x.isConstant())
        return evaluateConstants(function, x, constant);
    return adds ? scaledAndShifted(x, scalar(*x.flow, 1.0), constant)
                : scaledAndShifted(x, constant, scalar(*x.flow, 0.0));
}

// A constant has no step, and a curve stands between `x` and its step.
Values operandsBehind(const Value& x, StepKind kind)
{
    return x.isConstant() || x.curve ? Values() : inputsOf(x, kind);
}

// x = factor × first × second + offset
struct Factored {
    Values factors;
    Value factor;
    Value offset;
};

Factored factoredOf(const Value& x)
{
    Factored parts{operandsBehind(x, StepKind::Product), scalar(*x.flow, x.line.gain), scalar(*x.flow, x.line.bias)};
    if (const Values affine = operandsBehind(x, StepKind::Affine); !affine.empty() && scalarOf(affine[1]))
        return {operandsBehind(affine[0], StepKind::Product), parts.factor * affine[1],
                parts.factor * affine[2] + parts.offset};
    return parts;
}

// TensorFlow multiplies a norm out, as x·p + (offset - mean·p) with p = scale / deviation. This takes p out again.
std::optional<Value> withoutCommonFactor(const Value& a, const Value& b)
{
    const Factored first = factoredOf(a);
    const Factored second = factoredOf(b);
    for (std::size_t i = 0; i < first.factors.size(); ++i) {
        for (std::size_t k = 0; k < second.factors.size(); ++k) {
            const Value& common = first.factors[i];
            if (!haveSameElements(common, second.factors[k]) || common.line != second.factors[k].line)
                continue;
            const Value sum = first.factors[1 - i] * first.factor + second.factors[1 - k] * second.factor;
            const Values scaled = operandsBehind(common, StepKind::Affine);
            const bool isScaled = !scaled.empty() && common.line.isIdentity() && isAll(scaled[2], 0);
            return (isScaled ? sum * scaled[0] * scaled[1] : sum * common) + (first.offset + second.offset);
        }
    }
    return std::nullopt;
}

Value sumOrProduct(Function function, const Value& a, const Value& b)
{
    if (a.isConstant() && (!b.isConstant() || (scalarOf(a) && !scalarOf(b))))
        return withConstant(function, b, a);
    if (b.isConstant())
        return withConstant(function, a, b);
    if (haveSameElements(a, b))
        return alongCurve(function, a, b);
    if (const auto factored = function == Function::Add ? withoutCommonFactor(a, b) : std::nullopt)
        return *factored;
    const StepKind kind = function == Function::Add ? StepKind::Sum : StepKind::Product;
    return addStep({.kind = kind, .operands = {a, b}, .isCommutative = true}, eachAPlace(a));
}

const char* nameOfPairwise(Function function)
{
    return function == Function::Power     ? "power"
           : function == Function::Maximum ? "maximum"
           : function == Function::Minimum ? "minimum"
           : function == Function::Less    ? "less"
                                           : "equal";
}

} // namespace

Value apply(Function function, const Value& a, const Value& b)
{
    if (a.sizes() != b.sizes()) {
        const Sizes sizes = broadcastSizes(a.sizes(), b.sizes());
        return apply(function, broadcast(a, sizes), broadcast(b, sizes));
    }
    if (function == Function::Add || function == Function::Multiply)
        return sumOrProduct(function, a, b);
    if (a.isConstant() && b.isConstant())
        return evaluateConstants(function, a, b);
    if (scalarOf(a) || scalarOf(b) || haveSameElements(a, b))
        return alongCurve(function, a, b);
    return addStep({.kind = StepKind::Pairwise,
                    .operands = {a, b},
                    .settings = {{"function", nameOfPairwise(function)}},
                    .isCommutative = function != Function::Power && function != Function::Less},
                   eachAPlace(a));
}

Value apply(Function function, const Value& a, double b)
{
    return apply(function, a, scalar(*a.flow, b));
}

Value operator+(const Value& a, const Value& b)
{
    return apply(Function::Add, a, b);
}

Value operator-(const Value& a, const Value& b)
{
    return a + -b;
}

Value operator*(const Value& a, const Value& b)
{
    return apply(Function::Multiply, a, b);
}

Value operator/(const Value& a, const Value& b)
{
    return a * power(b, -1);
}

Value operator+(const Value& a, double b)
{
    return apply(Function::Add, a, b);
}

Value operator*(const Value& a, double b)
{
    return apply(Function::Multiply, a, b);
}

Value operator-(const Value& a)
{
    return a * -1;
}

Value power(const Value& x, double exponent)
{
    return apply(Function::Power, x, scalar(*x.flow, Inexact{exponent}));
}

Value minimum(const Value& a, const Value& b)
{
    return apply(Function::Minimum, a, b);
}

Value clip(const Value& x, double low, double high)
{
    const Value raised = low > -unbounded ? apply(Function::Maximum, x, low) : x;
    return high < unbounded ? minimum(raised, scalar(*x.flow, high)) : raised;
}

Value negation(const Value& truth)
{
    return -truth + 1;
}

Value choose(const Value& truth, const Value& then, const Value& otherwise)
{
    // To put minus infinity in a score's place is to add it.
    const auto masks = [](const Value& filler, const Value& kept) {
        return !kept.isConstant() && scalarOf(filler).value_or(Inexact()).isUnbounded();
    };
    if (masks(otherwise, then))
        return then + negation(truth) * otherwise;
    if (masks(then, otherwise))
        return otherwise + truth * then;
    const Sizes sizes = broadcastSizes(truth.sizes(), broadcastSizes(then.sizes(), otherwise.sizes()));
    if (const std::optional<Inexact> always = scalarOf(truth))
        return broadcast(always->is(0) ? otherwise : then, sizes);
    if (isAll(otherwise, 0) || isAll(then, 0))
        return broadcast(isAll(then, 0) ? negation(truth) * otherwise : truth * then, sizes);
    return truth * then + negation(truth) * otherwise;
}

Value truncated(const Value& x)
{
    // A quotient that should be whole may have come out a hair below.
    const auto down = [](const Value& each) { return apply(Function::Floor, each * (1 + 1e-12)); };
    return down(clip(x, 0, unbounded)) - down(clip(-x, 0, unbounded));
}

// Each row is the one above it, moved along by one, so one list of numbers serves all.
Value lowerTriangle(Dataflow& flow, std::int64_t rows, std::int64_t columns, std::int64_t diagonal)
{
    const double edge = static_cast<double>(rows) + static_cast<double>(diagonal);
    Value triangle = apply(Function::Less, positions(flow, rows + columns - 1), edge);
    if (triangle.view.isUniform())
        return broadcast(pick(triangle, 0, 0), {rows, columns});
    triangle.view = stridedView({rows, columns}, {-1, 1}, rows - 1);
    return triangle;
}

} // namespace twinscope::steps
