#include "engine/conversion/steps/Dataflow.h"

#include "engine/base/Hash.h"

#include <QHash>

#include <bit>

namespace twinscope::steps {
namespace {

std::uint64_t withNumber(std::uint64_t hash, Inexact number)
{
    return hashMix(hash, std::bit_cast<std::uint64_t>(number.value + 0.0));
}

// Learned numbers go by their identity, so that two layers stay apart even while their weights are equal.
std::uint64_t hashOfNumbers(const Numbers& numbers)
{
    if (numbers.isLearned || numbers.values.empty())
        return reinterpret_cast<std::uintptr_t>(&numbers);
    std::uint64_t hash = 0;
    for (const Inexact number : numbers.values)
        hash = withNumber(hash, number);
    return hash;
}

std::uint64_t hashOfStep(const Step& step)
{
    std::uint64_t hash = hashMix(hashMix(indexOf(step.kind), step.width), hashOf(step.curve));
    for (const StepSetting& setting : step.settings)
        hash = hashMix(hashMix(hash, hashText(setting.name)), qHash(setting.value));
    for (const Value& operand : step.operands) {
        hash = hashMix(hash, operand.isConstant() ? hashOfNumbers(*operand.numbers) : indexOf(operand.step));
        hash = hashMix(withNumber(withNumber(hash, operand.line.gain), operand.line.bias), operand.view.offset);
        for (const std::int64_t size : operand.sizes())
            hash = hashMix(hash, size);
        for (const Loop& loop : operand.view.walk)
            hash = hashMix(hashMix(hash, loop.size), loop.stride);
    }
    return hash;
}

} // namespace

StepId Dataflow::add(Step step)
{
    const auto next = idAt<StepId>(steps.size());
    if (step.kind > StepKind::Output && step.kind != StepKind::Opaque) {
        if (const auto [known, isNew] = m_byContent.tryEmplace(hashOfStep(step), next); !isNew)
            return *known;
    }
    for (Value& operand : step.operands)
        operand.margin = nullptr;
    step.op = step.op == OpId::None ? currentOp : step.op;
    step.lastOp = step.lastOp == OpId::None ? step.op : step.lastOp;
    step.plain = step.plain == StepId::None ? next : step.plain;
    return steps.add(std::move(step));
}

CurveTraits Dataflow::knownTraitsOf(const CurvePtr& curve)
{
    const auto [traits, isNew] = m_curves.tryEmplace(exactHashOf(curve));
    if (isNew)
        *traits = traitsOf(curve);
    return *traits;
}

bool Dataflow::mayHold(std::int64_t count)
{
    constexpr std::int64_t few = 1 << 14;
    constexpr std::int64_t mostHeld = 1 << 25;
    if (count > few && m_heldCount + count > mostHeld)
        return false;
    m_heldCount += count > few ? count : 0;
    return true;
}

} // namespace twinscope::steps
