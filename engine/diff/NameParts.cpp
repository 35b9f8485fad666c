#include "engine/diff/NameParts.h"

#include "engine/names/NameConventions.h"

#include <algorithm>

namespace twinscope {
namespace {

// A number belongs to the word before it, as in features.7, so a separator in front of a digit splits nothing.
bool splitsAt(std::string_view name, std::size_t at, std::string_view separators)
{
    const bool beforeDigit = at + 1 < name.size() && name[at + 1] >= '0' && name[at + 1] <= '9';
    return name[at] == '/' || (!beforeDigit && separators.find(name[at]) != std::string_view::npos);
}

std::string_view spanning(std::span<const std::string_view> parts)
{
    return parts.empty() ? std::string_view()
                         : std::string_view(parts.front().data(), parts.back().data() + parts.back().size());
}

} // namespace

std::vector<std::string_view> namePartsOf(Framework framework, const Op& op)
{
    const bool isOnnxValue = framework == Framework::Onnx && op.isSynthetic();
    const std::string_view separators = framework == Framework::MxNet ? "_." : isOnnxValue ? "." : "";
    std::vector<std::string_view> parts;
    std::size_t start = 0;
    for (std::size_t at = 0; at < op.name.size(); ++at) {
        if (splitsAt(op.name, at, separators)) {
            parts.push_back(op.name.substr(start, at - start));
            start = at + 1;
        }
    }
    parts.push_back(op.name.substr(start));
    return parts;
}

std::optional<Renumbering> renumberingOf(Framework framework, BySide<std::string_view> parts)
{
    const auto areSame = [framework](std::string_view a, std::string_view b) {
        return a.size() == b.size() && (a == b || collisionKey(framework, a) == collisionKey(framework, b));
    };
    // MXNet's counters need no separator, so its rule also finds the numbers that users and containers give.
    BySide<CountedName> split = {splitCounter(Framework::MxNet, parts.left),
                                 splitCounter(Framework::MxNet, parts.right)};
    // A name may have been counted twice, by Keras and then by TensorFlow: conv2d_3_1 and conv2d_4_1, or conv2d_95_1
    // and conv2d_1_2.
    const auto differsFurtherLeft = [&] {
        return split.left.counter && split.right.counter && !areSame(split.left.stem, split.right.stem) &&
               !areSame(parts.left, split.right.stem) && !areSame(parts.right, split.left.stem);
    };
    while ((split.left.counter && split.left.counter == split.right.counter) || differsFurtherLeft()) {
        for (const Side side : bothSides) {
            parts[side] = split[side].stem;
            split[side] = splitCounter(Framework::MxNet, parts[side]);
        }
    }
    for (const Side side : bothSides) {
        if (split[opposite(side)].counter && areSame(parts[side], split[opposite(side)].stem)) // relu6 and relu6_1
            split[side] = {parts[side], std::nullopt};
    }
    const BySide<std::int64_t> numbers = {split.left.counter.value_or(0), split.right.counter.value_or(0)};
    if (numbers.left == numbers.right || !areSame(split.left.stem, split.right.stem))
        return std::nullopt;
    return Renumbering{split.left.stem, numbers};
}

NameEdit nameEditOf(Framework framework, BySide<const Op*> ops)
{
    NameEdit edit{.parts = {namePartsOf(framework, *ops.left), namePartsOf(framework, *ops.right)}};
    edit.first = std::ranges::mismatch(edit.parts.left, edit.parts.right).in1 - edit.parts.left.begin();
    BySide<std::span<const std::string_view>> rest = {std::span(edit.parts.left).subspan(edit.first),
                                                      std::span(edit.parts.right).subspan(edit.first)};
    while (!rest.left.empty() && !rest.right.empty() &&
           (rest.left.back() == rest.right.back() || renumberingOf(framework, {rest.left.back(), rest.right.back()}))) {
        rest = {rest.left.first(rest.left.size() - 1), rest.right.first(rest.right.size() - 1)};
        edit.keepsLastPart = true;
    }
    edit.middle = {spanning(rest.left), spanning(rest.right)};
    return edit;
}

} // namespace twinscope
