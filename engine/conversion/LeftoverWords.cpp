#include "engine/conversion/LeftoverWords.h"

#include "engine/conversion/Equalization.h"
#include "engine/conversion/OtherOrder.h"
#include "engine/conversion/StepNames.h"
#include "engine/conversion/steps/Constants.h"
#include "engine/findings/Listing.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace twinscope::steps {
namespace {

// It adds something so far below any score that a softmax ignores the place.
bool isMask(const Step& step)
{
    constexpr double farBelowAnyScore = -1e4;
    if (step.kind != StepKind::Affine)
        return false;
    const auto offsets = readConstant(withoutSharedRepeats({step.offset()}).constants.front());
    return offsets && std::ranges::any_of(*offsets, [](Inexact each) { return each.value <= farBelowAnyScore; });
}

class LeftoverWriter {
public:
    using Kind = Discrepancy::Kind;

    LeftoverWriter(const Discrepancy& leftover, Models models, const BySide<QString>& titles)
        : m_leftover(leftover)
        , m_models(models)
        , m_titles(titles)
        , m_side(leftover.ops.left != OpId::None ? Side::Left : Side::Right)
        , m_place(link(m_side, leftover.ops[m_side]))
    {
    }

    Finding word() const
    {
        Finding finding = wordByKind();
        finding.severity = m_leftover.isReal ? Severity::Warning : Severity::Note;
        finding.mark = m_leftover.kind == Kind::OneSided ? oneSidedMark(m_side) : Mark::Changed;
        finding.impact = m_leftover.isReal ? "changes the outputs" : "not accounted for";
        finding.ops = opsOf(m_leftover, m_models);
        const bool isOnBoth = m_leftover.ops.left != OpId::None && m_leftover.ops.right != OpId::None;
        if (const Phrase twin = isOnBoth ? link(Side::Right, m_leftover.ops.right) : m_place;
            twin.text() != m_place.text() && m_leftover.kind != Kind::Absent && finding.kind != "opaque-op")
            finding.steps.push_back(say("In %1 it is called %2.", m_titles.right, twin));
        if (!m_leftover.isReal && m_leftover.kind != Kind::Absent && finding.kind != "opaque-op")
            finding.steps.emplace_back(
                "This may change the outputs, or be part of a rewrite that Twinscope cannot check.");
        return finding;
    }

private:
    const Step& step(Side side) const { return (*m_models[side])[m_leftover.steps[side]]; }

    Phrase link(Side side, OpId op) const { return shortLink(*m_models[side], {side, op}); }

    Phrase inEach(const Phrase& left, const Phrase& right) const
    {
        return say("%1 in %2 and %3 in %4", left, m_titles.left, right, m_titles.right);
    }

    Finding wordByKind() const
    {
        switch (m_leftover.kind) {
        case Kind::Setting:
            return wordSetting();
        case Kind::Curve:
            return wordCurve();
        case Kind::Weights:
        case Kind::Bias:
        case Kind::Constant:
            return wordValues();
        case Kind::Factor:
            return {.kind = "other-factor", .headline = say("%1 %2", m_place, lineText())};
        case Kind::Layout:
            return wordLayout();
        case Kind::Wiring:
            return {.kind = "other-operand",
                    .headline = say("%1 reads %2", m_place, inEach(operands(Side::Left), operands(Side::Right)))};
        case Kind::Training:
            return wordTraining();
        case Kind::Absent:
            return wordAbsent();
        case Kind::Input:
            return {.kind = "other-input",
                    .headline =
                        say("the input %1 is %2", m_place, inEach(m_leftover.values.left, m_leftover.values.right))};
        case Kind::Output:
            return {.kind = "other-output", .headline = say("only %1 has the output %2", m_titles[m_side], m_place)};
        default:
            return wordStrangers();
        }
    }

    Finding wordSetting() const
    {
        const auto& [left, right] = m_leftover.values;
        const std::string_view subject = m_leftover.subject;
        const bool isCount = subject == "outputs" || subject == "inputs" || subject == "rows" || subject == "groups";
        Finding finding{.kind = "other-setting"};
        const bool isResizing = subject == "resizes" || subject == "samples";
        finding.headline = subject == "window" ? say("%1 pools %2", m_place, inEach(left, right))
                           : isResizing        ? say("%1 resizes %2", m_place, inEach(left, right))
                           : isCount           ? say("%1 has %2", m_place, inEach(say("%1 %2", left, subject), right))
                                               : say("%1 has the %2 %3", m_place, subject, inEach(left, right));
        if (subject.starts_with("padding"))
            finding.steps.emplace_back("The figures are for the start and the end of each axis.");
        return finding;
    }

    Finding wordCurve() const
    {
        const BySide<CurveName> names = {nameOfCurve(*m_models.left, m_leftover.steps.left),
                                         nameOfCurve(*m_models.right, m_leftover.steps.right)};
        if (names.left.epsilon && names.right.epsilon)
            return {.kind = "other-setting",
                    .headline = say("%1 has the epsilon %2", m_place,
                                    inEach(numberText(*names.left.epsilon), numberText(*names.right.epsilon)))};
        Finding finding{.kind = "other-function"};
        const auto named = [](const CurveName& curve) {
            return curve.name.isEmpty() ? "another function" : curve.name;
        };
        finding.headline = names.left.name == names.right.name
                               ? say("%1 applies another function in %2", m_place, m_titles.right)
                               : say("%1 applies %2", m_place, inEach(named(names.left), named(names.right)));
        return finding;
    }

    Phrase lineText() const
    {
        const auto& [gain, bias] = m_leftover.line;
        if (agree(gain, {-1}))
            return say("has the opposite sign in %1", m_titles.right);
        if (agree(gain, {1}))
            return say("gives %1 %2 in %3", numberText(std::abs(bias.value)), bias.value < 0 ? "less" : "more",
                       m_titles.right);
        return say("is scaled by another factor in %1, %2 times that in %3", m_titles.right, numberText(gain.value),
                   m_titles.left);
    }

    // With the batch norm or the like that is part of its weights.
    Phrase placeWithScale() const
    {
        const Step& own = step(Side::Left);
        const OpId last = own.lastOp;
        const bool isScaled = last != own.op && hasWeights(own.kind) && own.scale().numbers->isLearned;
        return isScaled ? say("%1 with %2", m_place, link(Side::Left, last)) : m_place;
    }

    Finding wordValues() const
    {
        const Kind kind = m_leftover.kind;
        for (const Side side : bothSides) {
            if (kind == Kind::Bias && !m_leftover.values[side].isEmpty())
                return {.kind = "other-bias",
                        .headline = say("%1 lacks the bias that %2 adds after %3", m_titles[side],
                                        m_titles[opposite(side)], placeWithScale())};
        }
        if (m_leftover.subject == rescaledChannels)
            return {.kind = "rescaled-weights",
                    .headline =
                        say("%1 has its weights rescaled for each channel in %2", placeWithScale(), m_titles.right),
                    .steps = {"A neighbouring layer seems to make up for it, as after weight equalization."}};
        const Tally tally = m_leftover.tally.value_or(Tally());
        Finding finding{.kind = kind == Kind::Weights ? "other-weights"
                                : kind == Kind::Bias  ? "other-bias"
                                                      : "other-constant"};
        finding.headline = say("%1 has %2 in %3", placeWithScale(),
                               kind == Kind::Weights ? "other weights"
                               : kind == Kind::Bias  ? "another bias"
                                                     : "another constant, mask or table",
                               m_titles.right);
        if (!m_leftover.line.gain.is(1))
            finding.steps = {say("All are %1 times as large.", numberText(m_leftover.line.gain.value))};
        else if (kind == Kind::Weights && tally.looksShuffled())
            finding.steps = {"They seem to be the same values in another order, as after a missing transpose or a "
                             "flatten of other axes."};
        else if (tally.differing == 1 || kind == Kind::Constant)
            finding.steps = {
                say("%1 of %2 %3. The first is %4.", groupedNumber(tally.differing), counted(tally.count, "value"),
                    tally.differing == 1 ? "differs" : "differ",
                    inEach(numberText(tally.firstDiffering.left.value), numberText(tally.firstDiffering.right.value)))};
        else
            finding.steps = {say("%1 of %2 differ, by up to %3.", groupedNumber(tally.differing),
                                 counted(tally.count, "value"), numberText(tally.largestGap))};
        return finding;
    }

    Finding wordLayout() const
    {
        if (m_leftover.subject == swappedOperands)
            return {.kind = "other-layout",
                    .headline = say(isMask(step(Side::Left)) ? "%1 has its queries and keys swapped in %2"
                                                             : "%1 has its operands swapped in %2",
                                    m_place, m_titles.right),
                    .steps = {"The product comes out transposed, and meets the same mask or bias as before."}};
        if (m_leftover.subject == reorderedInput)
            return {
                .kind = "other-layout",
                .headline = say("%1 gets its input in another order in %2", m_place, m_titles.right),
                .steps = {"Its mask, bias or table is the same. The cause is a transpose or a reshape before it, such "
                          "as one that swaps height and width."}};
        const StepKind kind = step(Side::Left).kind;
        const bool combines = kind >= StepKind::Total && kind <= StepKind::Softmax;
        const char* pattern = kind == StepKind::Output
                                  ? "the output %1 has other elements, or another shape or order, in %2"
                              : combines ? "%1 works along other axes in %2"
                                         : "%1 takes other elements of its input, or in another order, in %2";
        Finding finding{.kind = "other-layout", .headline = say(pattern, m_place, m_titles.right)};
        finding.steps = {"The cause is its own axes, or a transpose, a reshape or a slice just before it."};
        return finding;
    }

    Phrase operands(Side side) const
    {
        const auto name = [&](StepId id) { return link(side, (*m_models[side])[id].lastOp); };
        return m_leftover.others[side].empty() ? Phrase("a constant") : inlineList(m_leftover.others[side], name);
    }

    Phrase strangers(Side side) const
    {
        std::vector<QString> names;
        for (const StepId id : m_leftover.others[side]) {
            const bool isPart = (*m_models[side])[id].kind == StepKind::Curve && m_leftover.others[side].size() > 1;
            const QString name = isMask((*m_models[side])[id]) ? "a mask"
                                 : isPart                      ? layerNameOf(*m_models[side], (*m_models[side])[id].op)
                                                               : stepNameOf(*m_models[side], id);
            if (std::ranges::count(names, name) == 0)
                names.push_back(name);
        }
        return inlineList(names);
    }

    Finding wordStrangers() const
    {
        for (const Side side : bothSides) {
            const LoweredModel& model = *m_models[side];
            const std::vector<StepId> all =
                m_leftover.kind == Kind::Opaque ? std::vector{m_leftover.steps[side]} : m_leftover.others[side];
            const auto opaque = std::ranges::find(all, StepKind::Opaque, [&](StepId id) { return model[id].kind; });
            if (opaque != all.end())
                return {.kind = "opaque-op",
                        .headline = say("Twinscope cannot check what %1 (%2) computes in %3",
                                        link(side, model[*opaque].op), stepNameOf(model, *opaque), m_titles[side])};
        }
        if (m_leftover.kind == Kind::Replaced)
            return {.kind = "other-layer",
                    .headline = say("%1 is %2", m_place, inEach(strangers(Side::Left), strangers(Side::Right)))};
        if ((*m_models[m_side])[m_leftover.others[m_side].front()].kind == StepKind::Input)
            return {.kind = "other-input", .headline = say("only %1 reads the input %2", m_titles[m_side], m_place)};
        const Step& next = step(m_side);
        return {
            .kind = "one-sided-layer",
            .headline = say("only %1 has %2, at %3", m_titles[m_side], strangers(m_side), m_place),
            .steps = {next.kind == StepKind::Output ? Phrase("That is just before an output.")
                      : next.op == m_leftover.ops[m_side]
                          ? say("That is just before its %1.", stepNameOf(*m_models[m_side], m_leftover.steps[m_side]))
                          : say("That is just before %1.", link(m_side, next.op))}};
    }

    Finding wordTraining() const
    {
        const bool isNorm = m_leftover.subject == "norm";
        const std::size_t count = m_leftover.suspects.size();
        return {.kind = "training-mode",
                .headline = say(
                    "%1 %2 in training mode in %3%4", count == 1 ? m_place : say("%1 and %2 more", m_place, count - 1),
                    count == 1 ? "is" : "are", m_titles[m_side], m_leftover.isReal ? "" : ", as in the other file"),
                .steps = {isNorm ? "A batch norm then uses the mean and variance of each batch, and not the statistics "
                                   "that it learned."
                                 : "Dropout then zeroes values at random, so no two runs agree."}};
    }

    Finding wordAbsent() const
    {
        const auto& [left, right] = m_leftover.values;
        const Phrase files = left.isEmpty() == right.isEmpty()
                                 ? Phrase("either file")
                                 : Phrase(left.isEmpty() ? m_titles.right : m_titles.left);
        return {.kind = "absent-weights", .headline = say("the weights of %1 cannot be read from %2", m_place, files)};
    }

    const Discrepancy& m_leftover;
    Models m_models;
    const BySide<QString>& m_titles;
    Side m_side;
    Phrase m_place;
};

} // namespace

std::vector<OpRef> opsOf(const Discrepancy& leftover, Models models)
{
    std::vector<OpRef> ops = {{Side::Left, leftover.ops.left}, {Side::Right, leftover.ops.right}};
    ops.insert(ops.end(), leftover.suspects.begin(), leftover.suspects.end());
    for (const Side side : bothSides) {
        for (const StepId id :
             leftover.kind == Discrepancy::Kind::Wiring ? std::vector<StepId>() : leftover.others[side])
            ops.push_back({side, (*models[side])[id].op});
    }
    for (const Side side : bothSides) { // Where steps without twins meet a matched one again.
        if (leftover.steps[side] != StepId::None && (*models[side])[leftover.steps[side]].kind != StepKind::Output)
            ops.push_back({side, (*models[side])[leftover.steps[side]].op});
    }
    std::erase_if(ops, [](OpRef op) { return !op.isValid(); });
    return ops;
}

Findings wordLeftovers(const std::vector<Discrepancy>& leftovers, Models models, const BySide<QString>& titles)
{
    constexpr std::size_t mostWorded = 200;
    Findings findings;
    std::map<std::tuple<Discrepancy::Kind, std::string_view, bool>, std::size_t> firstOfItsKind;
    for (const Discrepancy& leftover : leftovers) {
        const auto [first, isNew] =
            firstOfItsKind.try_emplace({leftover.kind, leftover.subject, leftover.isReal}, findings.size());
        if (isNew) {
            findings.push_back(LeftoverWriter(leftover, models, titles).word());
            continue;
        }
        Finding& finding = findings[first->second];
        std::ranges::copy(opsOf(leftover, models), std::back_inserter(finding.ops));
        if (finding.items.size() < mostWorded)
            finding.items.push_back(LeftoverWriter(leftover, models, titles).word().headline);
        else
            ++finding.itemsLeftOut;
    }
    for (Finding& finding : findings) {
        const std::size_t more = finding.items.size() + finding.itemsLeftOut;
        if (more > 0 && finding.kind == "absent-weights") {
            finding.steps.push_back(say("The same holds for %1.", counted(more, "later layer")));
            finding.items.clear();
            finding.itemsLeftOut = 0;
        } else if (more > 0) {
            finding.steps.push_back(say("Something similar is found in %1.", counted(more, "later place")));
        }
    }
    // An opaque op is the likely cause of any doubt around it, and a doubtful bias is most likely a symptom.
    std::ranges::stable_sort(findings, std::greater(), [](const Finding& finding) {
        const bool isSymptom = finding.severity == Severity::Note && finding.kind == "other-bias";
        return std::tuple(finding.severity, finding.kind == "opaque-op", !isSymptom);
    });
    return findings;
}

} // namespace twinscope::steps
