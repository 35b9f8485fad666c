#include "engine/conversion/Judgement.h"

#include "engine/conversion/steps/Inexact.h"
#include "engine/weights/HiddenRounding.h"

#include <algorithm>

namespace twinscope {
namespace {

std::optional<HiddenRounding> hiddenRoundingIn(const WeightComparison& values)
{
    BySide<std::vector<const Weight*>> weights;
    for (const WeightPair& pair : values.pairs) {
        for (const Side side : pair.isChanged() ? std::span(bothSides) : std::span<const Side>())
            weights[side].push_back(pair.weights[side]);
    }
    return hiddenRoundingOf(weights);
}

// Where one side has fewer digits, and every value differs by no more than that explains.
bool isOnlyRounded(const WeightPair& pair, const std::optional<HiddenRounding>& hidden)
{
    BySide<DataType> types = {pair.weights.left->tensor.type, pair.weights.right->tensor.type};
    if (hidden && types[hidden->side] == DataType::Float32)
        types[hidden->side] = hidden->type;
    const double rounding = std::max(steps::roundingOf(types.left), steps::roundingOf(types.right));
    const Difference difference = pair.difference.value_or(Difference());
    // No value is larger than the norm of all.
    return types.left != types.right && difference.nonFinite == 0 && difference.relative() <= rounding &&
           difference.largest <= rounding * std::sqrt(static_cast<double>(difference.leftSquares));
}

bool mayBeOneRewrite(const Conversion& stepped, const WeightComparison& values)
{
    const std::optional<HiddenRounding> hidden = hiddenRoundingIn(values);
    return std::ranges::count(stepped.findings, "rescaled-weights", &Finding::kind) > 0 ||
           std::ranges::all_of(
               values.pairs, [&](const WeightPair& pair) { return !pair.isChanged() || isOnlyRounded(pair, hidden); });
}

} // namespace

Conversion verdictOf(Verdict verdict, const Phrase& reason, std::vector<Phrase> details)
{
    QString word = toQString(nameOf(verdict));
    word[0] = word[0].toUpper();
    return {.verdict = verdict, .headline = say("%1: %2", word, reason), .details = std::move(details)};
}

Conversion judgeGraphs(const JudgedPair& pair, const std::stop_token& stop)
{
    std::optional<Conversion> settled = judgeByOps(pair);
    if (settled)
        return std::move(*settled);
    Conversion stepped = judgeBySteps(pair, stop);
    if (stepped.verdict == Verdict::Unknown && !mayBeOneRewrite(stepped, pair.values))
        settled = judgeByChangedWeights(pair);
    return settled ? std::move(*settled) : std::move(stepped);
}

Conversion judgeCheckpoints(const WeightComparison& values, const BySide<QString>& titles)
{
    const auto nameOfPair = [](const WeightPair& pair) {
        return Phrase(std::string_view((pair.weights.left ? pair.weights.left : pair.weights.right)->tensor.name),
                      SpanStyle::Name);
    };
    const auto first = [&](const auto& test) {
        const auto found = std::ranges::find_if(values.pairs, test);
        return found == values.pairs.end() ? nullptr : &*found;
    };
    const std::optional<HiddenRounding> hidden = hiddenRoundingIn(values);
    const auto isChanged = [&](const WeightPair& pair) { return pair.isChanged() && !isOnlyRounded(pair, hidden); };
    if (const WeightPair* changed = first(isChanged)) {
        const auto count = std::ranges::count_if(values.pairs, isChanged);
        return verdictOf(Verdict::Different,
                         count == 1
                             ? say("%1 holds other values in %2", nameOfPair(*changed), titles.right)
                             : say("%1 of %2 hold other values in %3, most of all %4", groupedNumber(count),
                                   counted(values.comparedCount(), "tensor"), titles.right, nameOfPair(*changed)));
    }
    if (const WeightPair* lone = first([](const WeightPair& pair) { return !pair.hasBoth(); }))
        return verdictOf(Verdict::Different,
                         say("only %1 has %2", lone->weights.left ? titles.left : titles.right, nameOfPair(*lone)));
    if (const WeightPair* resized = first([](const WeightPair& pair) { return !pair.difference && !pair.error; }))
        return verdictOf(Verdict::Different, say("%1 has another shape in %2", nameOfPair(*resized), titles.right));
    if (const WeightPair* unread = first([](const WeightPair& pair) { return pair.error.has_value(); }))
        return verdictOf(Verdict::Unknown, say("the values of %1 cannot be read", nameOfPair(*unread)));
    if (const WeightPair* rounded = first([](const WeightPair& pair) { return pair.isChanged(); }))
        return verdictOf(
            Verdict::Approximate,
            hidden ? say("%1 is %2 rounded to %3", titles[hidden->side], titles[opposite(hidden->side)],
                         nameOf(hidden->type))
                   : say("%1 is %2 in %3", titles.right, titles.left, nameOf(rounded->weights.right->tensor.type)),
            {say("The largest error is %1% of a tensor's norm, in %2.",
                 QString::number(100 * rounded->difference.value_or(Difference()).relative(), 'g', 2),
                 nameOfPair(*rounded))});
    if (!values.notes.empty())
        return verdictOf(Verdict::Unknown, say("%1 and %2 hold the same numbers, but not all could be compared",
                                               titles.left, titles.right));
    return verdictOf(Verdict::Identical, say("%1 and %2 hold the same values", titles.left, titles.right));
}

} // namespace twinscope
