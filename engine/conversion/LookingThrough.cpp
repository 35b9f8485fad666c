#include "engine/conversion/LookingThrough.h"

#include "engine/conversion/steps/Producer.h"

#include <algorithm>

namespace twinscope::steps {
namespace {

// The line that the curve follows within the limits, if beyond them it gives nothing that they would let through.
std::optional<Line> lineWithin(const CurvePtr& curve, const std::pair<Inexact, Inexact>& limits)
{
    const double low = limits.first.value + limits.first.error;
    const double high = limits.second.value - limits.second.error;
    const std::vector<double> all = samplePoints(curve);
    std::vector<double> within = {low, high};
    std::ranges::copy_if(all, std::back_inserter(within), [&](double x) { return x > low && x < high; });
    const auto line =
        lineBetween([](double x) { return Inexact{x}; }, [&](double x) { return valueAt(curve, {x}); }, within);
    const bool isClipped = line && std::ranges::all_of(all, [&](double x) {
                               const double before = ((valueAt(curve, {x}) - line->bias) / line->gain).value;
                               return x < low ? before <= low : x <= high || before >= high;
                           });
    return isClipped ? line : std::nullopt;
}

bool areTwins(const StepContext& context, StepId left, StepId right)
{
    return left != StepId::None && right != StepId::None && context.twins[right].left == left;
}

void lookThroughClip(const StepContext& context, BySide<Value*> operands, BySide<std::vector<StepId>>& absorbed)
{
    for (const Side side : bothSides) {
        Value& clipped = *operands[side];
        const auto& limits = (*context.models[opposite(side)])[operands[opposite(side)]->step].limits;
        const Values before = limits ? inputsOf(clipped, StepKind::Curve) : Values();
        if (!limits || before.empty())
            continue;
        BySide<StepId> ids = {operands.left->step, operands.right->step};
        ids[side] = before[0].step;
        if (!areTwins(context, ids.left, ids.right) || !context.twins[ids.right].line.isIdentity())
            continue;
        if (const std::optional<Line> line = lineWithin((*context.models[side])[clipped.step].curve, *limits)) {
            absorbed[side].push_back(std::exchange(clipped.step, before[0].step));
            clipped.view = before[0].view;
            clipped.line = clipped.line.after(*line);
            return;
        }
    }
}

std::int64_t channelCountOf(const Step& step)
{
    return step.operands[0].size(-1);
}

bool variesOnlyByChannel(const Value& constant)
{
    const auto walks = walksByAxis(reshape(constant, {-1, constant.size(-1)}).view);
    return walks && View{.walk = walks->front()}.isUniform();
}

void lookThroughAffine(const StepContext& context, BySide<Step>& steps, BySide<std::vector<StepId>>& absorbed)
{
    for (const Side side : bothSides) {
        Values& operands = steps[side].operands;
        const Values before = inputsOf(operands[0], StepKind::Affine);
        BySide<StepId> ids = {steps.left.operands[0].step, steps.right.operands[0].step};
        ids[side] = before.empty() ? StepId::None : before[0].step;
        if (!areTwins(context, ids.left, ids.right) || !variesOnlyByChannel(before[1]) ||
            !variesOnlyByChannel(before[2]))
            continue;
        const Line& line = operands[0].line;
        operands[4] = before[1] * scalar(*before[1].flow, line.gain);
        operands[5] = before[2] * scalar(*before[1].flow, line.gain) + scalar(*before[1].flow, line.bias);
        absorbed[side].push_back(operands[0].step);
        operands[0] = before[0];
        return;
    }
}

std::vector<Line> intakeOf(const Step& step, const Line& line)
{
    const auto perChannel = [&](std::size_t at) {
        return readConstant(slice(reshape(step.operands[at], {-1, channelCountOf(step)}), 0, 0, 1));
    };
    if (line.isIdentity() && isAll(step.operands[4], 1) && isAll(step.operands[5], 0))
        return {};
    const auto scales = perChannel(4);
    const auto offsets = perChannel(5);
    if (!scales || !offsets)
        throw NotUnderstood();
    std::vector<Line> intake;
    for (std::size_t at = 0; at < scales->size(); ++at)
        intake.push_back(Line{(*scales)[at], (*offsets)[at]}.after(line));
    return intake;
}

} // namespace

BySide<std::vector<StepId>> lookThrough(const StepContext& context, BySide<Step>& steps)
{
    BySide<std::vector<StepId>> absorbed;
    const auto areStrangers = [&](std::size_t at) {
        const Value& left = steps.left.operands[at];
        const Value& right = steps.right.operands[at];
        return !left.isConstant() && !right.isConstant() && !areTwins(context, left.step, right.step);
    };
    for (std::size_t at = 0; at < std::min(steps.left.operands.size(), steps.right.operands.size()); ++at) {
        if (areStrangers(at))
            lookThroughClip(context, {&steps.left.operands[at], &steps.right.operands[at]}, absorbed);
    }
    if (!hasWeights(steps.left.kind))
        return absorbed;
    for (const Side side : bothSides) {
        const Value data = steps[side].operands[0];
        for (const double neutral : {1.0, 0.0})
            steps[side].operands.push_back(broadcast(scalar(*data.flow, neutral), data.sizes()));
    }
    if (steps.left.kind != StepKind::Lookup && areStrangers(0))
        lookThroughAffine(context, steps, absorbed);
    return absorbed;
}

BySide<Weighing> weighingsOf(const BySide<Step>& steps, const Line& line, bool withoutWeights)
{
    BySide<Weighing> sides;
    const bool isWeighted = hasWeights(steps.left.kind);
    for (const Side side : bothSides) {
        const Step& step = steps[side];
        const Line own = side == Side::Right ? line : Line();
        const auto overResult = [&](std::size_t at) {
            const Value flat = reshape(slice(step.operands[at], 1, 0, 1), {-1});
            if (steps.left.count == steps.right.count)
                return flat;
            // After a change of sizes, what repeats for each place can still be compared.
            return isWeighted ? slice(flat, 0, 0, step.operands[1].size(2)) : broadcast(scalar(*flat.flow, 0.0), {1});
        };
        sides[side] = {
            .scale = overResult(isWeighted ? 2 : 1), .offset = overResult(isWeighted ? 3 : 2), .intake = {own}};
        if (!isWeighted || withoutWeights)
            continue;
        sides[side].weights = weightMatrixOf(step);
        sides[side].intake = intakeOf(step, own);
        sides[side].channelsPerGroup = step.operands[1].size(step.kind == StepKind::Linear ? 1 : -1);
        if (step.kind == StepKind::Conv || step.kind == StepKind::ConvTranspose)
            sides[side].groups = channelCountOf(step) / sides[side].channelsPerGroup;
        sides[side].isPadded = step.isPadded;
    }
    return sides;
}

} // namespace twinscope::steps
