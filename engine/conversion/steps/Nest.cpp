#include "engine/conversion/steps/Nest.h"

#include "engine/conversion/steps/Constants.h"

#include <algorithm>
#include <utility>

namespace twinscope::steps {
namespace {

struct SharedLoop {
    char role = role::place;
    std::int64_t size = 1;
    Sizes strides; // For each operand.
    Sizes order;   // Those of the data, without their signs.
    bool isReversed = false;
    std::int64_t resultStride = 0;

    bool isIdle() const { return role == role::place && std::ranges::count(strides, 0) == std::ssize(strides); }
};

struct Loops {
    std::vector<SharedLoop> shared;
    std::vector<Walk> own; // For each operand.
};

std::optional<Loops> loopsOf(const Values& operands, std::string_view roles)
{
    Loops loops;
    std::vector<std::vector<Walk>> byAxis(roles.size());
    for (const Value& operand : operands) {
        View view = operand.view;
        const std::int64_t ownCount = countOf(std::span(view.sizes).subspan(roles.size()));
        view.sizes.resize(roles.size());
        view.sizes.push_back(ownCount);
        const std::optional<std::vector<Walk>> walks = walksByAxis(view);
        if (!walks)
            return std::nullopt;
        for (std::size_t axis = 0; axis < roles.size(); ++axis)
            byAxis[axis].push_back((*walks)[axis]);
        loops.own.push_back(walks->back());
    }
    for (std::size_t axis = 0; axis < roles.size(); ++axis) {
        if (!splitAlike(byAxis[axis]))
            return std::nullopt;
        for (std::size_t at = 0; at < byAxis[axis].front().size(); ++at) {
            SharedLoop& loop = loops.shared.emplace_back(SharedLoop{roles[axis], byAxis[axis].front()[at].size});
            bool isDirected = false;
            for (std::size_t operand = 0; operand < operands.size(); ++operand) {
                const std::int64_t stride = byAxis[axis][operand][at].stride;
                loop.strides.push_back(stride);
                if (operands[operand].isConstant())
                    continue;
                if (stride != 0 && !std::exchange(isDirected, true))
                    loop.isReversed = stride < 0;
                loop.order.push_back(std::abs(stride));
            }
        }
    }
    return loops;
}

bool shareAxes(const Values& operands, std::ptrdiff_t count)
{
    return std::ranges::all_of(operands, [&](const Value& operand) {
        const auto first = operand.sizes().begin();
        return operand.rank() >= count && std::equal(first, first + count, operands.front().sizes().begin());
    });
}

View viewOfOperand(const View& old, std::size_t operand, const std::vector<SharedLoop*>& sorted, const Walk& own,
                   std::ptrdiff_t sharedCount)
{
    Sizes sizes = {1, 1};
    sizes.insert(sizes.end(), old.sizes.begin() + sharedCount, old.sizes.end());
    Walk walk;
    std::int64_t offset = old.offset;
    for (const SharedLoop* loop : sorted) {
        const std::int64_t stride = loop->strides[operand];
        sizes[loop->role == role::place ? 0 : 1] *= loop->size;
        walk.push_back({loop->size, loop->isReversed ? -stride : stride});
        offset += loop->isReversed ? (loop->size - 1) * stride : 0;
    }
    walk.insert(walk.end(), own.begin(), own.end());
    return viewOf(std::move(sizes), walk, offset);
}

} // namespace

std::optional<Nest> arranged(Step step, std::string_view roles)
{
    std::optional<Loops> loops =
        shareAxes(step.operands, std::ssize(roles)) ? loopsOf(step.operands, roles) : std::nullopt;
    if (!loops)
        return std::nullopt;
    const auto isInResult = [&](char each) { return each == role::place || step.kind == StepKind::Softmax; };
    std::vector<SharedLoop*> sorted;
    for (SharedLoop& loop : loops->shared) {
        if (!loop.isIdle())
            sorted.push_back(&loop);
    }
    std::ranges::stable_sort(sorted, [](const SharedLoop* a, const SharedLoop* b) {
        return a->role != b->role ? a->role == role::place : a->order > b->order;
    });
    step.count = step.width;
    for (auto loop = sorted.rbegin(); loop != sorted.rend(); ++loop) {
        if (isInResult((*loop)->role))
            (*loop)->resultStride = std::exchange(step.count, countOf(Sizes{step.count, (*loop)->size}));
    }

    Sizes sizes;
    for (std::size_t axis = 0; axis < roles.size(); ++axis) {
        if (isInResult(roles[axis]))
            sizes.push_back(step.operands.front().sizes()[axis]);
    }
    sizes.push_back(step.width);
    Walk walk;
    std::int64_t offset = 0;
    for (const SharedLoop& loop : loops->shared) {
        if (isInResult(loop.role))
            walk.push_back({loop.size, loop.isReversed ? -loop.resultStride : loop.resultStride});
        offset += loop.isReversed ? (loop.size - 1) * loop.resultStride : 0;
    }
    walk.push_back({step.width, 1});
    for (std::size_t at = 0; at < step.operands.size(); ++at)
        step.operands[at].view = viewOfOperand(step.operands[at].view, at, sorted, loops->own[at], std::ssize(roles));
    return Nest{std::move(step), viewOf(std::move(sizes), walk, offset)};
}

Nest arrangedOrCopied(Step step, std::string_view roles)
{
    for (Value& operand : step.operands)
        operand = settled(operand);
    std::optional<Nest> nest = arranged(step, roles);
    for (std::size_t at = 0; !nest && at < step.operands.size(); ++at) {
        if (step.operands[at].view.walk.size() > 1)
            step.operands[at] = copied(step.operands[at]);
        nest = arranged(step, roles);
    }
    if (!nest)
        throw NotUnderstood();
    return std::move(*nest);
}

Value addStep(Step step, std::string_view roles, const Sizes& widths)
{
    Dataflow& flow = *step.operands.front().flow;
    step.width = countOf(widths);
    Nest nest = arrangedOrCopied(std::move(step), roles);
    nest.result.sizes.pop_back();
    nest.result.sizes.insert(nest.result.sizes.end(), widths.begin(), widths.end());
    return flow.resultOf(flow.add(std::move(nest.step)), std::move(nest.result));
}

Value settled(const Value& value)
{
    if (!value.curve)
        return value;
    Value result = value;
    result.curve = nullptr;
    const auto [straight, isBoolean] = value.flow->knownTraitsOf(value.curve);
    if (straight) {
        result.line = value.line.after(*straight);
        return result;
    }
    result.line = {};
    result.view.sizes = {value.view.count()};
    result = addStep({.kind = StepKind::Curve,
                      .operands = {result},
                      .curve = value.curve,
                      .op = value.changedBy,
                      .isBoolean = isBoolean},
                     "p");
    result.view.sizes = value.sizes();
    result.line = value.line;
    result.changedBy = value.changedBy;
    return result;
}

Value copied(const Value& value)
{
    if (value.isConstant()) {
        Value result = derivedConstant(value.flow->mayHold(value.view.count()) ? readConstant(value) : std::nullopt,
                                       {value.view.count()}, {value});
        result.view.sizes = value.sizes();
        return result;
    }
    Value flat = value;
    flat.view.sizes = {value.view.count()};
    return addStep({.kind = StepKind::Copy, .operands = {flat}}, "", value.sizes());
}

} // namespace twinscope::steps
