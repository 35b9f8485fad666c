// Operations that move elements and compute none.
#include "engine/conversion/steps/Joins.h"
#include "engine/conversion/steps/Nest.h"
#include "engine/conversion/steps/Operations.h"

#include <algorithm>
#include <numeric>

namespace twinscope::steps {
namespace {

Value selected(const Value& x, const View& selection)
{
    std::optional<View> view = composed(selection, x.view);
    Value result = view ? x : copied(x);
    if (!view)
        view = composed(selection, result.view);
    if (!view)
        throw NotUnderstood();
    result.view = std::move(*view);
    result.margin = nullptr;
    return selection.count() < x.view.count() ? fromItsPart(result) : result;
}

// Padding stays known through a reshape that only adds or drops axes of size 1.
std::shared_ptr<const Margin> marginAfterReshape(const Value& x, const Sizes& sizes)
{
    Margin margin{.filler = x.margin->filler};
    Sizes innerSizes;
    std::int64_t old = 0;
    for (const std::int64_t size : sizes) {
        while (size > 1 && x.size(old) == 1)
            ++old;
        if (size > 1 && x.size(old) != size)
            return nullptr;
        innerSizes.push_back(size > 1 ? x.margin->inner.size(old) : 1);
        for (const std::int64_t end : {0, 1})
            margin.widths.push_back(size > 1 ? x.margin->widths[2 * old + end] : 0);
        old += size > 1 ? 1 : 0;
    }
    margin.inner = reshape(x.margin->inner, innerSizes);
    return std::make_shared<const Margin>(std::move(margin));
}

// Of parts that are joined along their last axis.
Value concatConstants(const Values& parts, const Sizes& sizes)
{
    if (!parts.front().flow->mayHold(countOf(sizes)))
        return derivedConstant(std::nullopt, sizes, parts);
    std::vector<Inexact> values(countOf(sizes));
    std::int64_t start = 0;
    for (const Value& part : parts) {
        const std::optional<std::vector<Inexact>> read = readConstant(part);
        if (!read)
            return derivedConstant(std::nullopt, sizes, parts);
        const std::int64_t width = part.size(-1);
        for (std::int64_t at = 0; at < std::ssize(*read); ++at)
            values[at / width * sizes.back() + start + at % width] = (*read)[at];
        start += width;
    }
    return derivedConstant(std::move(values), sizes, parts);
}

// These three take from the rows of a matrix, and give rows × indices.
Value gatherKnown(const Value& matrix, const Value& indices)
{
    const std::optional<std::vector<Inexact>> read = readConstant(indices);
    if (!read)
        throw NotUnderstood();
    const std::int64_t length = matrix.size(1);
    Sizes columns;
    for (const Inexact index : *read) {
        require(index.value >= -static_cast<double>(length) && index.value < static_cast<double>(length));
        columns.push_back(static_cast<std::int64_t>(index.value) + (index.value < 0 ? length : 0));
    }
    const Sizes sizes = {matrix.size(0), std::ssize(columns)};
    if (std::optional<Walk> walk = walkThrough(columns)) {
        walk->insert(walk->begin(), {sizes[0], length});
        return selected(matrix, viewOf(sizes, *walk, columns.front()));
    }
    if (!matrix.isConstant()) {
        const Value known = broadcast(wholeNumbers(*matrix.flow, columns), sizes);
        return addStep({.kind = StepKind::Gather, .operands = {matrix, known}}, "p", {sizes[1]});
    }
    Values parts;
    for (const std::int64_t column : columns)
        parts.push_back(slice(matrix, 1, column, 1));
    return concat(std::move(parts), 1);
}

Value lookUp(const Value& table, Value indices)
{
    // Exporters wrap negative indices round or clip them, which changes no valid one.
    const auto length = static_cast<double>(table.size(1));
    const auto keeps = [&](double point) {
        const double index = std::clamp(std::floor(point), 0.0, length - 1);
        return indices.line(valueAt(indices.curve, {index})).is(index);
    };
    if (indices.curve && std::ranges::all_of(samplePoints(indices.curve), keeps)) {
        indices.curve = nullptr;
        indices.line = {};
    }
    const std::int64_t count = indices.view.count();
    const Value weight = broadcast(insertAxis(table, 1), {count, table.size(0), 1, table.size(1)});
    Step step{.kind = StepKind::Lookup, .operands = {indices, weight}};
    addNeutralScale(step, {count}, table.size(0));
    return transpose(addStep(std::move(step), "p", {table.size(0)}), {1, 0});
}

Value gatherColumns(const Value& matrix, const Value& indices)
{
    if (indices.isConstant())
        return gatherKnown(matrix, indices);
    if (matrix.isConstant())
        return lookUp(matrix, indices);
    const Value each = broadcast(indices, {matrix.size(0), indices.size(0)});
    return addStep({.kind = StepKind::Gather, .operands = {matrix, each}}, "p", {indices.size(0)});
}

Value wrappedRound(const Value& indices, std::int64_t length)
{
    return indices.isConstant() ? indices + apply(Function::Less, indices, 0) * static_cast<double>(length) : indices;
}

// As in x[rows[:, None], columns], where each index is constant and runs along its own axis alone. Otherwise empty.
Values linesOfGrid(const Values& indices)
{
    Values lines;
    for (const Value& index : indices) {
        if (!index.isConstant() || index.rank() != std::ssize(indices))
            return {};
        Value line = index;
        for (std::int64_t axis = 0; axis < index.rank(); ++axis)
            line = axis == std::ssize(lines) ? line : slice(line, axis, 0, 1);
        const auto all = readConstant(index);
        const auto repeated = readConstant(broadcast(line, index.sizes()));
        const auto isLonger = [&](const Value& other) {
            return other.rank() == index.rank() && other.size(std::ssize(lines)) > line.view.count();
        };
        if (!all || !repeated || !std::ranges::equal(*all, *repeated, {}, &Inexact::value, &Inexact::value) ||
            std::ranges::any_of(indices, isLonger))
            return {};
        lines.push_back(reshape(line, {-1}));
    }
    return lines;
}

Value border(const Value& x, std::int64_t axis, std::int64_t width, bool isAfter, PadMode mode, double filler)
{
    const std::int64_t length = x.size(axis);
    const std::int64_t skipped = mode == PadMode::Reflect ? 1 : 0;
    Sizes sizes = x.sizes();
    sizes[axis] = width;
    if (mode == PadMode::Constant)
        return broadcast(scalar(*x.flow, filler), sizes);
    if (mode == PadMode::Edge)
        return broadcast(slice(x, axis, isAfter ? -1 : 0, 1), sizes);
    require(width + skipped <= length);
    if (mode == PadMode::Wrap)
        return slice(x, axis, isAfter ? 0 : length - width, width);
    return flip(slice(x, axis, isAfter ? length - skipped - width : skipped, width), axis);
}

} // namespace

Value reshape(const Value& x, Sizes sizes)
{
    if (const auto open = std::ranges::find(sizes, -1); open != sizes.end()) {
        *open = 1;
        require(countOf(sizes) > 0);
        *open = x.view.count() / countOf(sizes);
    }
    require(countOf(sizes) == x.view.count());
    Value result = x;
    result.margin = x.margin ? marginAfterReshape(x, sizes) : nullptr;
    result.view.sizes = std::move(sizes);
    return result;
}

Value transpose(const Value& x, const Sizes& order)
{
    const Sizes oldStrides = stridesOf(x.sizes());
    Sizes sizes;
    Sizes strides;
    Sizes widths;
    std::vector<bool> isTaken(x.sizes().size());
    require(std::ssize(order) == x.rank());
    for (const std::int64_t given : order) {
        const std::int64_t axis = x.axisOf(given);
        require(!isTaken[axis]);
        isTaken[axis] = true;
        sizes.push_back(x.size(axis));
        strides.push_back(oldStrides[axis]);
        if (x.margin)
            widths.insert(widths.end(), {x.margin->widths[2 * axis], x.margin->widths[2 * axis + 1]});
    }
    Value result = selected(x, stridedView(sizes, strides));
    if (x.margin)
        result.margin =
            std::make_shared<const Margin>(Margin{transpose(x.margin->inner, order), widths, x.margin->filler});
    return result;
}

Value moveAxis(const Value& x, std::int64_t from, std::int64_t to)
{
    Sizes order(x.sizes().size());
    std::iota(order.begin(), order.end(), 0);
    order.erase(order.begin() + x.axisOf(from));
    order.insert(order.begin() + x.axisOf(to), x.axisOf(from));
    return transpose(x, order);
}

Value insertAxis(const Value& x, std::int64_t axis)
{
    require(axis >= -x.rank() - 1 && axis <= x.rank());
    Sizes sizes = x.sizes();
    sizes.insert(sizes.begin() + (axis < 0 ? axis + x.rank() + 1 : axis), 1);
    return reshape(x, sizes);
}

Sizes broadcastSizes(const Sizes& a, const Sizes& b)
{
    Sizes sizes = a.size() > b.size() ? a : b;
    const Sizes& shorter = a.size() > b.size() ? b : a;
    std::transform(shorter.rbegin(), shorter.rend(), sizes.rbegin(), sizes.rbegin(),
                   [](std::int64_t one, std::int64_t other) { return std::max(one, other); });
    return sizes;
}

Value broadcast(const Value& x, const Sizes& sizes)
{
    if (x.sizes() == sizes)
        return x;
    require(x.rank() <= std::ssize(sizes));
    Sizes old = x.sizes();
    old.insert(old.begin(), sizes.size() - old.size(), 1);
    Sizes strides = stridesOf(old);
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        require(old[axis] == 1 || old[axis] == sizes[axis]);
        strides[axis] *= old[axis] == 1 ? 0 : 1;
    }
    return selected(x, stridedView(sizes, strides));
}

Value tile(const Value& x, const Sizes& sizes)
{
    require(x.rank() <= std::ssize(sizes));
    Sizes old = x.sizes();
    old.insert(old.begin(), sizes.size() - old.size(), 1);
    Sizes single;
    Sizes repeated;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        single.insert(single.end(), {1, old[axis]});
        repeated.insert(repeated.end(), {sizes[axis] / old[axis], old[axis]});
    }
    return reshape(broadcast(reshape(x, single), repeated), sizes);
}

Value repeatEach(const Value& x, std::int64_t axis, std::int64_t times)
{
    const std::int64_t at = x.axisOf(axis);
    const Value single = insertAxis(x, at + 1);
    Sizes repeated = single.sizes();
    repeated[at + 1] = times;
    Sizes sizes = x.sizes();
    sizes[at] = -1;
    return reshape(broadcast(single, repeated), sizes);
}

Value slice(const Value& x, std::int64_t axis, std::int64_t start, std::int64_t count, std::int64_t step)
{
    const std::int64_t length = x.size(axis);
    start = std::clamp<std::int64_t>(start < 0 ? start + length : start, 0, step < 0 ? length - 1 : length);
    step = count == 1 ? 1 : step;
    require(count > 0 && count <= length && step > -length - 1 && step <= length && step != 0);
    require(count - 1 <= (step < 0 ? start : length - 1 - start) / std::abs(step) && start < length);
    Sizes sizes = x.sizes();
    Sizes strides = stridesOf(sizes);
    const std::int64_t offset = start * strides[x.axisOf(axis)];
    sizes[x.axisOf(axis)] = count;
    strides[x.axisOf(axis)] *= step;
    return selected(x, stridedView(sizes, strides, offset));
}

Value pick(const Value& x, std::int64_t axis, std::int64_t index)
{
    Sizes sizes = x.sizes();
    sizes.erase(sizes.begin() + x.axisOf(axis));
    return reshape(slice(x, axis, index, 1), sizes);
}

Value flip(const Value& x, std::int64_t axis)
{
    return slice(x, axis, -1, x.size(axis), -1);
}

Value concat(Values parts, std::int64_t axis)
{
    require(!parts.empty());
    if (parts.size() == 1)
        return parts.front();
    Sizes sizes = moveAxis(parts.front(), axis, -1).sizes();
    sizes.back() = 0;
    for (Value& part : parts) {
        part = moveAxis(part, axis, -1);
        require(part.rank() == std::ssize(sizes) && std::equal(sizes.begin(), sizes.end() - 1, part.sizes().begin()));
        sizes.back() += part.size(-1);
    }
    if (std::ranges::all_of(parts, &Value::isConstant))
        return moveAxis(concatConstants(parts, sizes), -1, axis);
    if (const std::optional<Value> whole = rolledUp(parts))
        return moveAxis(reshape(moveAxis(*whole, 0, -2), sizes), -1, axis);
    const std::string roles(sizes.size() - 1, role::place);
    return moveAxis(addStep({.kind = StepKind::Concat, .operands = std::move(parts)}, roles, {sizes.back()}), -1, axis);
}

Value gather(const Value& x, const Value& indices, std::int64_t axis)
{
    const std::int64_t at = x.axisOf(axis);
    const Value matrix = reshape(moveAxis(x, at, -1), {-1, x.size(at)});
    const Value taken = gatherColumns(matrix, reshape(indices, {-1}));
    const std::int64_t before = countOf(std::span(x.sizes()).first(at));
    Sizes sizes = x.sizes();
    sizes.insert(sizes.erase(sizes.begin() + at), indices.sizes().begin(), indices.sizes().end());
    return reshape(transpose(reshape(taken, {before, -1, taken.size(1)}), {0, 2, 1}), sizes);
}

Value gatherElements(const Value& x, const Value& indices, std::int64_t axis)
{
    require(indices.rank() == x.rank());
    Values all;
    for (std::int64_t each = 0; each < x.rank(); ++each) {
        Sizes sizes(x.sizes().size(), 1);
        sizes[each] = indices.size(each);
        all.push_back(each == x.axisOf(axis) ? indices : reshape(positions(*x.flow, sizes[each]), sizes));
    }
    return gatherByAxes(x, all);
}

Value gatherByAxes(const Value& x, const Values& indices)
{
    require(!indices.empty() && std::ssize(indices) <= x.rank());
    if (const Values lines = linesOfGrid(indices); !lines.empty()) {
        Value taken = x;
        for (std::int64_t axis = 0; axis < std::ssize(lines); ++axis)
            taken = gather(taken, lines[axis], axis);
        return taken;
    }
    Value flat = wrappedRound(indices.front(), x.size(0));
    for (std::int64_t axis = 1; axis < std::ssize(indices); ++axis)
        flat = flat * static_cast<double>(x.size(axis)) + wrappedRound(indices[axis], x.size(axis));
    Sizes sizes(x.sizes().begin() + std::ssize(indices) - 1, x.sizes().end());
    sizes.front() = -1;
    return gather(reshape(x, sizes), flat, 0);
}

Value positions(Dataflow& flow, std::int64_t count)
{
    require(count > 0 && flow.mayHold(count));
    Sizes numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return wholeNumbers(flow, numbers);
}

Value pad(const Value& x, const Sizes& widths, PadMode mode, double filler)
{
    require(std::ssize(widths) == 2 * x.rank());
    Margin margin{x, widths, filler};
    for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
        const auto cropOf = [&](std::int64_t end) {
            require(widths[2 * axis + end] > -x.size(axis) && countOf(Sizes{std::abs(widths[2 * axis + end])}) >= 0);
            margin.widths[2 * axis + end] = std::max<std::int64_t>(widths[2 * axis + end], 0);
            return margin.widths[2 * axis + end] - widths[2 * axis + end];
        };
        const std::int64_t before = cropOf(0);
        margin.inner = slice(margin.inner, axis, before, x.size(axis) - before - cropOf(1));
    }
    Value result = margin.inner;
    for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
        Values parts = {result};
        if (const std::int64_t width = margin.widths[2 * axis]; width > 0)
            parts.insert(parts.begin(), border(result, axis, width, false, mode, filler));
        if (const std::int64_t width = margin.widths[2 * axis + 1]; width > 0)
            parts.push_back(border(result, axis, width, true, mode, filler));
        result = concat(std::move(parts), axis);
    }
    if (mode == PadMode::Constant)
        result.margin = std::make_shared<const Margin>(std::move(margin));
    return result;
}

} // namespace twinscope::steps
