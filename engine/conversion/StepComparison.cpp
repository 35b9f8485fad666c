#include "engine/conversion/StepComparison.h"

#include "engine/conversion/LookingThrough.h"
#include "engine/conversion/OtherOrder.h"
#include "engine/conversion/steps/Nest.h"

#include <QStringList>

#include <algorithm>

namespace twinscope::steps {
namespace {

using Kind = Discrepancy::Kind;

// How an operand of the right step relates to the same one of the left.
struct OperandLink {
    std::size_t operand = 0;
    Line line;
    std::shared_ptr<const Discrepancy> cause;
};

class StepComparer {
public:
    StepComparer(const StepContext& context, BySide<StepId> ids, bool swaps, bool trustsWeights)
        : m_context(context)
        , m_ids(ids)
        , m_steps{(*context.models.left)[ids.left], (*context.models.right)[ids.right]}
        , m_kind(m_steps.left.kind)
        , m_trustsWeights(trustsWeights)
        , m_match{.twin = {ids.left, wholeView({m_steps.right.count})}}
    {
        if (swaps)
            std::swap(m_steps.right.operands[0], m_steps.right.operands[1]);
    }

    StepMatch run() &&
    {
        try {
            linkOperands();
            compareSettings();
            compareLayouts();
            compareValues();
        } catch (const NotUnderstood&) {
            note(Kind::Layout).isReal = false;
            m_match.twin.isLoose = true;
        }
        if (m_match.twin.line.isNearlyIdentity() || !m_match.twin.cause) {
            m_match.twin.line = {};
            m_match.twin.cause = nullptr;
        }
        return std::move(m_match);
    }

private:
    Discrepancy here(Kind kind) const { return {kind, m_ids, {m_steps.left.op, m_steps.right.op}}; }
    Discrepancy& note(Kind kind) { return m_match.discrepancies.emplace_back(here(kind)); }

    void linkOperands()
    {
        m_match.absorbed = lookThrough(m_context, m_steps);
        Discrepancy wiring = here(Kind::Wiring);
        const std::size_t count = std::max(m_steps.left.operands.size(), m_steps.right.operands.size());
        for (std::size_t at = 0; at < count; ++at) {
            const auto stepAt = [&](Side side) {
                return at < m_steps[side].operands.size() ? m_steps[side].operands[at].step : StepId::None;
            };
            const BySide<StepId> from = {stepAt(Side::Left), stepAt(Side::Right)};
            if (from.left != StepId::None && from.right != StepId::None &&
                m_context.twins[from.right].left == from.left) {
                link(at);
                continue;
            }
            for (const Side side : bothSides) {
                if (from[side] != StepId::None)
                    wiring.others[side].push_back(from[side]);
            }
        }
        m_match.linkedCount = m_links.size();
        m_isComparable = m_steps.left.operands.size() == m_steps.right.operands.size();
        m_match.areAllLinked = m_isComparable && wiring.others.left.empty() && wiring.others.right.empty();
        if (!m_match.areAllLinked)
            m_match.discrepancies.push_back(std::move(wiring));
    }

    void link(std::size_t at)
    {
        const Value& left = m_steps.left.operands[at];
        Value& right = m_steps.right.operands[at];
        const Twin& twin = m_context.twins[right.step];
        m_match.twin.isLoose = m_match.twin.isLoose || twin.isLoose;
        if (!twin.isLoose && !twin.map.isInOrder()) {
            const std::optional<View> view = composed(right.view, twin.map);
            if (!view)
                throw NotUnderstood();
            right.view = *view;
        }
        const Line theirs = right.line.after(twin.line);
        OperandLink link{at, {}, twin.cause};
        if (theirs != left.line && !twin.isOtherCurve) {
            link.line.gain = left.line.gain.is(0) && theirs.gain.is(0) ? Inexact{1} : theirs.gain / left.line.gain;
            link.line.bias = agree(theirs.bias, link.line.gain * left.line.bias) && theirs.bias.isUnbounded()
                                 ? Inexact()
                                 : theirs.bias - link.line.gain * left.line.bias;
            link.line.bias.error += 1e-12 * std::abs(theirs.bias.value);
        }
        if (!link.line.isNearlyIdentity())
            link.cause = causeOfLine(left, right, twin);
        m_links.push_back(std::move(link));
    }

    std::shared_ptr<const Discrepancy> causeOfLine(const Value& left, const Value& right, const Twin& twin) const
    {
        Discrepancy cause = twin.cause ? *twin.cause : here(Kind::Factor);
        const auto scaler = [](const Value& operand) {
            return operand.line.isNearlyIdentity() ? OpId::None : operand.changedBy;
        };
        const BySide<OpId> scalers = {scaler(left), scaler(right)};
        if (!twin.cause && (scalers.left != OpId::None || scalers.right != OpId::None))
            cause.ops = scalers;
        for (const Side side : bothSides) {
            if (twin.cause && cause.suspects.size() < mostSuspects)
                cause.suspects.push_back({side, scalers[side]});
        }
        return std::make_shared<const Discrepancy>(std::move(cause));
    }

    void compareSettings()
    {
        const std::vector<StepSetting>& left = m_steps.left.settings;
        const std::vector<StepSetting>& right = m_steps.right.settings;
        const bool followsResizing = m_match.twin.isLoose || !m_match.areAllLinked;
        for (std::size_t at = 0; at < std::min(left.size(), right.size()) && m_kind != StepKind::Opaque; ++at) {
            const bool followsFromSizes = left[at].name == resultSizeSetting || left[at].name.starts_with("padding");
            const bool followsFromOther =
                left[at].shown() == right[at].shown() && m_steps.left.count != m_steps.right.count;
            if (left[at] == right[at] || followsFromOther ||
                (followsFromSizes && followsResizing && m_steps.left.count != m_steps.right.count))
                continue;
            Discrepancy& setting = note(Kind::Setting);
            setting.subject = left[at].name;
            setting.values = {left[at].shown(), right[at].shown()};
            return; // The later ones often follow from it.
        }
        if (m_kind == StepKind::Opaque &&
            (left != right || !m_context.areSameOps({m_steps.left.op, m_steps.right.op}))) {
            note(Kind::Opaque).isReal = false;
            m_match.twin.isLoose = true;
        }
    }

    void compareLayouts()
    {
        bool areEqual = m_isComparable && m_steps.left.count == m_steps.right.count;
        if (m_isComparable && !m_match.twin.isLoose && !m_steps.right.operands.empty()) {
            std::optional<Nest> nest = arranged(m_steps.right, "pc");
            if (!nest)
                throw NotUnderstood();
            require(nest->result.count() == m_steps.right.count);
            m_match.twin.map = nest->result;
            m_steps.right.operands = std::move(nest->step.operands);
        }
        for (std::size_t at = 0; areEqual && at < m_steps.left.operands.size(); ++at) {
            const Value& left = m_steps.left.operands[at];
            const Value& right = m_steps.right.operands[at];
            areEqual = left.isConstant() && right.isConstant()
                           ? left.view.count() == right.view.count() || left.numbers->isAbsent()
                           : left.view == right.view;
        }
        if (areEqual || m_match.twin.isLoose)
            return;
        if (m_match.discrepancies.empty() && !noteWeightSizes())
            note(Kind::Layout).isReal = m_kind != StepKind::Copy;
        m_match.twin.isLoose = true;
        m_match.twin.map = wholeView({m_steps.right.count});
    }

    bool noteWeightSizes()
    {
        if (!hasWeights(m_kind) || weightMatrixOf(m_steps.left).sizes() == weightMatrixOf(m_steps.right).sizes())
            return false;
        const BySide<Sizes> sizes = {weightMatrixOf(m_steps.left).sizes(), weightMatrixOf(m_steps.right).sizes()};
        const std::size_t axis = sizes.left[0] != sizes.right[0] ? 0 : 1;
        if (axis == 1 && m_match.twin.isLoose)
            return true;
        Discrepancy& setting = note(Kind::Setting);
        setting.subject = axis == 0 ? "outputs" : m_kind == StepKind::Lookup ? "rows" : "inputs";
        setting.values = {QString::number(sizes.left[axis]), QString::number(sizes.right[axis])};
        return true;
    }

    // The lines of the operands are not undone here, so their causes are differences.
    void blameLines()
    {
        for (const OperandLink& link : m_links) {
            if (link.line.isNearlyIdentity())
                continue;
            Discrepancy& cause = m_match.discrepancies.emplace_back(*link.cause);
            cause.line = cause.kind == Kind::Factor ? link.line : cause.line;
        }
        m_match.twin.line = {};
    }

    void carry(const Line& line, std::optional<Discrepancy> own = std::nullopt)
    {
        m_match.twin.line = line;
        for (const OperandLink& link : m_links) {
            if (link.line.isNearlyIdentity())
                continue;
            if (!m_match.twin.cause) {
                m_match.twin.cause = link.cause;
                continue;
            }
            Discrepancy both = *m_match.twin.cause;
            for (const Side side : bothSides) {
                if (both.suspects.size() < mostSuspects)
                    both.suspects.push_back({side, link.cause->ops[side]});
            }
            m_match.twin.cause = std::make_shared<const Discrepancy>(std::move(both));
        }
        if (!m_match.twin.cause && own)
            m_match.twin.cause = std::make_shared<const Discrepancy>(std::move(*own));
    }

    Line firstLine() const { return !m_links.empty() && m_links[0].operand == 0 ? m_links[0].line : Line(); }

    void compareValues()
    {
        if (!m_isComparable)
            return;
        if (hasWeights(m_kind) || m_kind == StepKind::Affine) {
            compareWeighings();
        } else if (m_kind == StepKind::Curve) {
            compareCurves();
        } else {
            const std::optional<Line> line = lineOfResult();
            if (line)
                carry(*line);
            else
                blameLines();
            compareConstants(m_kind == StepKind::Concat ? line.value_or(Line()) : Line());
        }
    }

    // What the lines of the operands make of the result. Empty if that is no line.
    std::optional<Line> lineOfResult() const
    {
        const auto all = [&](const auto& holds) { return std::ranges::all_of(m_links, holds, &OperandLink::line); };
        if (all([](const Line& line) { return line.isNearlyIdentity(); }))
            return Line();
        const Line first = m_links.front().line;
        const bool areUnshifted = all([](const Line& line) { return agree(line.bias, {}); });
        const bool shareGain = all([&](const Line& line) { return agree(line.gain, first.gain); });
        const Line second = m_links.size() > 1 ? m_links[1].line : Line();
        const auto given = [](bool holds, const Line& line) { return holds ? std::optional(line) : std::nullopt; };
        switch (m_match.areAllLinked ? m_kind : StepKind::Opaque) {
        case StepKind::Sum:
            return given(shareGain, {first.gain, first.bias + second.bias});
        case StepKind::Product:
        case StepKind::Contraction:
            return given(areUnshifted, {first.gain * second.gain});
        case StepKind::Total:
            return Line{first.gain, first.bias * Inexact{static_cast<double>(m_steps.left.operands[0].size(1))}};
        case StepKind::Greatest:
        case StepKind::MaxPool:
            return given(first.gain.value > 0, first);
        case StepKind::AveragePool:
            return given(areUnshifted, first);
        case StepKind::Softmax:
            return given(agree(first.gain, {1}), {});
        case StepKind::Resize:
        case StepKind::Copy:
        case StepKind::Concat:
            return given(shareGain && all([&](const Line& line) { return agree(line.bias, first.bias); }), first);
        default:
            return std::nullopt;
        }
    }

    void compareConstants(const Line& line)
    {
        for (std::size_t at = 0; at < m_steps.left.operands.size(); ++at) {
            const Value& left = m_steps.left.operands[at];
            const Value& right = m_steps.right.operands[at];
            if (!left.isConstant() || !right.isConstant())
                continue;
            const bool isAbsent = left.numbers->isAbsent() || right.numbers->isAbsent();
            if (!isAbsent && left.view.count() != right.view.count())
                continue;
            const auto tally =
                isAbsent ? std::nullopt : tallyConstants(reshape(left, {-1}), reshape(right, {-1}), line);
            if (!tally) {
                noteAbsent(left, right);
            } else if (tally->differing > 0) {
                Discrepancy& other =
                    note(left.numbers->isLearned && m_kind == StepKind::Recurrence ? Kind::Weights : Kind::Constant);
                other.tally = tally;
                other.isReal = !mayBeRoundedSamples(*tally);
            }
        }
    }

    // A sample of a resize that lies just between two pixels takes either, as the runtime happens to round.
    bool mayBeRoundedSamples(const Tally& pixels) const
    {
        constexpr std::int64_t samplesPerTie = 10;
        return m_kind == StepKind::Gather && pixels.largestGap <= 1 &&
               (pixels.differing == 1 || pixels.differing * samplesPerTie <= pixels.count) &&
               std::ranges::any_of(bothSides, [&](Side side) {
                   return m_context.models[side]->graph().kind(m_steps[side].op) == OpKind::Resize;
               });
    }

    void noteAbsent(const Value& left, const Value& right)
    {
        Discrepancy& absent =
            note(m_kind == StepKind::Opaque && left.numbers->name.empty() ? Kind::Opaque : Kind::Absent);
        absent.isReal = false;
        const auto nameIfAbsent = [](const Value& value) {
            Value first = value;
            first.view = {};
            return scalarOf(first) ? QString() : QString::fromStdString(value.numbers->name);
        };
        absent.values = {nameIfAbsent(left), nameIfAbsent(right)};
    }

    void compareCurves()
    {
        const CurvePtr& left = m_steps.left.curve;
        const CurvePtr& right = m_steps.right.curve;
        const auto lineAfter = [&](const Line& before) {
            if (before.isIdentity() && hashOf(left) == hashOf(right))
                return std::optional(Line());
            std::uint64_t question = hashMix(exactHashOf(left), exactHashOf(right));
            for (const double part : {before.gain.value, before.gain.error, before.bias.value, before.bias.error})
                question = hashMix(question, std::bit_cast<std::uint64_t>(part));
            const auto [line, isNew] = m_context.linesBetweenCurves.tryEmplace(question);
            if (isNew)
                *line = lineBetween([&](double x) { return valueAt(left, {x}); },
                                    [&](double x) { return valueAt(right, before({x})); }, samplePoints(left, right));
            return *line;
        };
        std::optional<Line> line = lineAfter(firstLine());
        if (!line && !firstLine().isIdentity()) {
            blameLines();
            m_links.clear();
            line = lineAfter({});
        }
        if (line)
            carry(*line, here(Kind::Curve));
        else
            note(Kind::Curve);
        m_match.twin.isOtherCurve = !line;
    }

    void compareWeighings()
    {
        const bool wasNoted = std::ranges::any_of(m_match.discrepancies,
                                                  [](const Discrepancy& each) { return each.kind == Kind::Setting; });
        if (hasWeights(m_kind) && weightMatrixOf(m_steps.left).sizes() != weightMatrixOf(m_steps.right).sizes()) {
            if (!wasNoted)
                noteWeightSizes();
            m_match.twin.isLoose = true;
            return;
        }
        if (m_kind == StepKind::Lookup) {
            blameLines();
            m_links.clear();
        }
        const auto check = [&](const Line& line) {
            return checkWeighings(weighingsOf(m_steps, line, m_trustsWeights));
        };
        WeighingCheck outcome = check(firstLine());
        const bool fitsWeights = outcome.weights && outcome.weights->differing == 0 && outcome.line.gain.is(1) &&
                                 agree(firstLine().bias, {});
        if (!outcome.holds() && !fitsWeights && !firstLine().isNearlyIdentity()) {
            blameLines();
            m_links.clear();
            outcome = check({});
        }
        m_match.weights = outcome.weights;
        noteWeighing(outcome);
    }

    void noteWeighing(const WeighingCheck& outcome)
    {
        const std::size_t offsetAt = hasWeights(m_kind) ? 3 : 2;
        const BySide<const Value*> offsets = {&m_steps.left.operands[offsetAt], &m_steps.right.operands[offsetAt]};
        const bool weightsDiffer = (outcome.weights && outcome.weights->differing > 0) || !outcome.line.gain.is(1);
        Discrepancy own = here(weightsDiffer ? Kind::Weights : Kind::Bias);
        own.tally = outcome.holds() ? outcome.unscaled : weightsDiffer ? outcome.weights : outcome.offsets;
        own.line = outcome.line;
        own.rescaling = outcome.rescaling;
        own.suspects = {{Side::Left, m_steps.left.lastOp}, {Side::Right, m_steps.right.lastOp}};
        const auto isLearned = [&](Side side) {
            return m_steps[side].operands[1].numbers->isLearned || offsets[side]->numbers->isLearned;
        };
        if (m_kind == StepKind::Affine && !(isLearned(Side::Left) && isLearned(Side::Right)))
            own.kind = Kind::Constant;
        const bool lacksBias = isAll(*offsets.left, 0) != isAll(*offsets.right, 0) && !m_steps.left.hasBiasOfZeros &&
                               !m_steps.right.hasBiasOfZeros;
        if (own.kind == Kind::Bias && lacksBias)
            own.values[isAll(*offsets.left, 0) ? Side::Left : Side::Right] = "none";
        if (!outcome.weights || !outcome.offsets)
            outcome.weights ? noteAbsent(*offsets.left, *offsets.right)
                            : noteAbsent(m_steps.left.operands[1], m_steps.right.operands[1]);
        const bool isSymptom =
            m_match.twin.isLoose && (own.kind == Kind::Constant || (own.tally && own.tally->looksShuffled()));
        const bool lacksAbsentBias = !outcome.offsets && lacksBias && own.kind == Kind::Bias;
        if (outcome.holds() && !lacksAbsentBias)
            carry(outcome.line, own);
        else if (!isSymptom && !notesOtherOrder())
            m_match.discrepancies.push_back(std::move(own));
    }

    bool notesOtherOrder()
    {
        const bool mayBeCause = m_match.areAllLinked && !m_match.twin.isLoose && m_match.discrepancies.empty() &&
                                (m_kind == StepKind::Affine || (m_match.weights && m_match.weights->differing == 0));
        std::optional<Discrepancy> cause = mayBeCause ? otherOrderAt(m_context, m_ids, m_match.twin.map) : std::nullopt;
        if (!cause)
            return false;
        m_match.discrepancies.push_back(std::move(*cause));
        m_match.twin.isLoose = true;
        return true;
    }

    static constexpr std::size_t mostSuspects = 8;

    const StepContext& m_context;
    BySide<StepId> m_ids;
    BySide<Step> m_steps;
    StepKind m_kind;
    bool m_trustsWeights;
    bool m_isComparable = true;
    std::vector<OperandLink> m_links;
    StepMatch m_match;
};

} // namespace

bool StepMatch::isExact() const
{
    return std::ranges::all_of(discrepancies, [](const Discrepancy& each) { return each.kind == Kind::Absent; });
}

StepMatch compareSteps(const StepContext& context, BySide<StepId> steps, bool trustsWeights)
{
    StepMatch straight = StepComparer(context, steps, false, trustsWeights).run();
    if (straight.isExact() || !(*context.models.right)[steps.right].isCommutative)
        return straight;
    StepMatch swapped = StepComparer(context, steps, true, trustsWeights).run();
    const auto merit = [](const StepMatch& match) {
        return std::pair(match.linkedCount, -std::ssize(match.discrepancies));
    };
    return merit(swapped) > merit(straight) ? swapped : straight;
}

Value weightMatrixOf(const Step& step)
{
    const Value weights = pick(step.operands[1], 0, 0);
    return step.kind == StepKind::Linear ? transpose(weights, {1, 0}) : reshape(weights, {weights.size(1), -1});
}

QString sizesText(const Sizes& sizes)
{
    QStringList words;
    for (const std::int64_t size : sizes)
        words << QString::number(size);
    return sizes.empty() ? "one number" : words.join("×");
}

} // namespace twinscope::steps
