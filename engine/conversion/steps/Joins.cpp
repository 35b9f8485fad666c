#include "engine/conversion/steps/Joins.h"

#include "engine/conversion/steps/Constants.h"
#include "engine/conversion/steps/Nest.h"
#include "engine/conversion/steps/Operations.h"

#include <algorithm>
#include <map>

namespace twinscope::steps {
namespace {

bool holdSameNumbers(const Value& a, const Value& b)
{
    if (a.numbers == b.numbers && a.view == b.view && a.line == b.line)
        return true;
    const auto areEqual = [](const Values& both) {
        const auto ours = readConstant(both[0]);
        const auto theirs = ours ? readConstant(both[1]) : std::nullopt;
        return ours && theirs && std::ranges::equal(*ours, *theirs, agree);
    };
    Values firsts = {a, b};
    for (Value& first : firsts)
        first.view = {.offset = first.view.offset};
    return areEqual(firsts) && areEqual(withoutSharedRepeats({a, b}).constants);
}

// With `count` copies of the view along a new first axis, each `gap` after the last.
View repeated(const View& view, std::int64_t count, std::int64_t gap)
{
    Sizes sizes = view.sizes;
    Walk walk = view.walk;
    sizes.insert(sizes.begin(), count);
    walk.insert(walk.begin(), {count, gap});
    return viewOf(std::move(sizes), walk, view.offset);
}

class LoopRoller {
public:
    std::optional<Value> roll(const Values& parts)
    {
        Value whole = parts.front();
        whole.margin = nullptr;
        const auto isAlike = [&](const Value& part) {
            if (part.sizes() != whole.sizes() || part.isConstant() != whole.isConstant())
                return false;
            return part.isConstant()
                       ? holdSameNumbers(whole, part)
                       : part.view.walk == whole.view.walk && hashOf(part.curve) == hashOf(whole.curve) &&
                             agree(part.line.gain, whole.line.gain) && agree(part.line.bias, whole.line.bias);
        };
        if (!std::ranges::all_of(parts, isAlike))
            return std::nullopt;
        const std::int64_t gap = whole.isConstant() ? 0 : parts[1].view.offset - whole.view.offset;
        std::vector<StepId> ids;
        for (const Value& part : whole.isConstant() ? Values() : parts) {
            if (part.view.offset != whole.view.offset + gap * std::ssize(ids))
                return std::nullopt;
            ids.push_back(part.step);
        }
        if (std::ranges::count(ids, whole.step) == std::ssize(ids)) {
            whole.view = repeated(whole.view, std::ssize(parts), gap);
            return whole;
        }
        const std::optional<Value> results = gap == 0 ? resultsOf(*whole.flow, ids) : std::nullopt;
        const std::optional<View> view =
            results
                ? composed(repeated(whole.view, std::ssize(parts), whole.flow->steps[whole.step].count), results->view)
                : std::nullopt;
        if (!results || !view || !results->line.isIdentity())
            return std::nullopt;
        whole.step = results->step;
        whole.view = *view;
        return whole;
    }

private:
    std::optional<Value> resultsOf(Dataflow& flow, const std::vector<StepId>& ids)
    {
        if (const auto known = m_rolled.find(ids); known != m_rolled.end())
            return known->second;
        Step step = flow.steps[ids.front()];
        const auto isAlike = [&](StepId id) {
            const Step& other = flow.steps[id];
            return other.kind == step.kind && other.settings == step.settings && other.count == step.count &&
                   other.width == step.width && hashOf(other.curve) == hashOf(step.curve) &&
                   other.operands.size() == step.operands.size();
        };
        if (m_stepsLeft-- <= 0 || step.kind <= StepKind::Output || step.kind == StepKind::Opaque ||
            !std::ranges::all_of(ids, isAlike))
            return std::nullopt;
        // The weights come last, and tell most steps apart at once.
        for (std::size_t at = step.operands.size(); at-- > 0;) {
            Values operands;
            for (const StepId id : ids)
                operands.push_back(flow.steps[id].operands[at]);
            const std::optional<Value> whole = roll(operands);
            if (!whole)
                return std::nullopt;
            step.operands[at] = *whole;
        }
        // The step before it may now take in a scale.
        if (step.kind == StepKind::Affine)
            return m_rolled[ids] = step.operands[0] * step.scale() + step.offset();
        step.plain = StepId::None;
        step.asWritten = {};
        const Sizes widths = {step.width};
        return m_rolled[ids] = addStep(std::move(step), "ppc", widths);
    }

    std::map<std::vector<StepId>, Value> m_rolled;
    int m_stepsLeft = 256; // This also limits the depth of the recursion.
};

} // namespace

Value fromItsPart(const Value& x)
{
    constexpr std::size_t mostParts = 1024;
    if (x.isConstant() || x.flow->steps[x.step].kind != StepKind::Concat)
        return x;
    const Step& join = x.flow->steps[x.step];
    const std::int64_t column = x.view.offset % join.width;
    std::int64_t lowest = column;
    std::int64_t highest = column;
    for (const Loop& loop : x.view.walk)
        (loop.stride < 0 ? lowest : highest) += loop.stride % join.width == 0 ? 0 : (loop.size - 1) * loop.stride;
    if (lowest < 0 || highest >= join.width || join.operands.size() > mostParts)
        return x;
    std::int64_t start = 0;
    auto part = join.operands.begin();
    for (; start + part->size(-1) <= lowest; ++part)
        start += part->size(-1);
    const std::int64_t width = part->size(-1);
    if (highest >= start + width || (x.curve && (part->isConstant() || !part->line.isIdentity())))
        return x;
    Walk walk = x.view.walk;
    for (Loop& loop : walk)
        loop.stride = loop.stride % join.width == 0 ? loop.stride / join.width * width : loop.stride;
    const std::optional<View> view =
        composed(viewOf(x.sizes(), walk, x.view.offset / join.width * width + column - start), part->view);
    if (!view)
        return x;
    Value inner = *part;
    inner.view = *view;
    inner.curve = x.curve;
    inner.line = x.line.after(part->line);
    inner.changedBy = x.changedBy == OpId::None ? part->changedBy : x.changedBy;
    return inner;
}

std::optional<Value> rolledUp(const Values& parts)
{
    return parts[0].step == parts[1].step ? std::nullopt : LoopRoller().roll(parts);
}

} // namespace twinscope::steps
