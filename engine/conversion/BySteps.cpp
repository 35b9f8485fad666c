// The verdict from putting both models into steps and matching those.
#include "engine/conversion/Judgement.h"
#include "engine/conversion/Kinship.h"
#include "engine/conversion/LeftoverWords.h"
#include "engine/conversion/Rewrites.h"
#include "engine/conversion/StepNames.h"
#include "engine/conversion/Updates.h"
#include "engine/findings/Listing.h"
#include "engine/weights/HiddenRounding.h"

#include <algorithm>
#include <future>

namespace twinscope::steps {
namespace {

// Both models at one choice of sizes.
struct Trial {
    Trial(const JudgedPair& pair, const Probe& probe, std::vector<InputPair> inputs, const Updates& updates,
          DataType roundedTo, bool keepsEveryResize, const std::stop_token& stop)
    {
        const auto lower = [&](Side side) {
            layers[side] = std::make_unique<const Layers>(probe.analyses[side], stop);
            LoweringRequest request{*pair.files[side], *layers[side],   pair.weights(side), updates.values[side], {},
                                    roundedTo,         keepsEveryResize};
            if (request.outputs.empty())
                request.outputs = outputsToCompare(*pair.ops.side(side).analysis, inputs, side);
            for (const InputPair& variable : updates.variables)
                request.state.push_back(variable.tensors[side]);
            std::ranges::sort(request.state);
            models[side] = std::make_unique<LoweredModel>(request, stop);
        };
        std::future<void> right = std::async(std::launch::async, lower, Side::Right);
        lower(Side::Left);
        right.get();
        inputs.insert(inputs.end(), updates.variables.begin(), updates.variables.end());
        const auto areSameOps = [&](BySide<OpId> ops) {
            return pair.ops.alignment().twin({Side::Left, ops.left}) == ops.right && isUnchanged(pair, ops.left);
        };
        matching = matchSteps({models.left.get(), models.right.get()}, inputs, areSameOps, stop);
        leftovers = leftoversOf(matching);
    }

    // With all that it runs. Calls have a limited depth.
    static bool isUnchanged(const JudgedPair& pair, OpId left)
    {
        const Graph& graph = *pair.files.left->graph;
        const OpChanges changes = pair.ops.changes({Side::Left, left});
        const WeightPair* values = pair.values.of({Side::Left, left});
        const bool isInner = graph.op(left).body != BodyId::Top;
        return !changes.oneSided && !changes.type && !changes.attributes && !changes.definition && !changes.bodies &&
               !(isInner && changes.wiring) && !changes.elementType && (!values || values->isEqual()) &&
               std::ranges::all_of(graph.bodiesOf(left), [&](BodyId body) {
                   return std::ranges::all_of(graph.body(body).ops, [&](OpId op) { return isUnchanged(pair, op); });
               });
    }

    bool hasOtherValues() const
    {
        return std::ranges::any_of(leftovers, [](const Discrepancy& each) { return each.tally.has_value(); });
    }

    // Those that say only that steps or their elements do not pair, and name no setting or value.
    std::ptrdiff_t vagueCount() const
    {
        return std::ranges::count_if(leftovers, [](const Discrepancy& each) {
            return each.kind == Discrepancy::Kind::Constant ||
                   (each.kind >= Discrepancy::Kind::Layout && each.kind <= Discrepancy::Kind::Replaced);
        });
    }

    bool resizes(Side side) const
    {
        return std::ranges::any_of(models[side]->results, [&](const auto& result) {
            return layers[side]->ops().kind(result.first) == OpKind::Resize;
        });
    }

    bool pairsEveryResize() const
    {
        return std::ranges::all_of(bothSides, [&](Side side) {
            return std::ranges::none_of(models[side]->flow.steps.ids(), [&](StepId id) {
                return (*models[side])[id].kind == StepKind::Resize && matching.isLive[side][id] &&
                       !matching.isAccountedFor[side][id];
            });
        });
    }

    bool hasStrides() const
    {
        return std::ranges::any_of(models.left->flow.steps, [](const Step& step) {
            return std::ranges::any_of(step.settings, [](const StepSetting& setting) {
                return setting.name == "stride" && !QString(setting.value).remove(u'1').remove(u'×').isEmpty();
            });
        });
    }

    // Two ways of padding or rounding may agree at one size and not at another.
    bool dependsOnSizes() const { return hasStrides() || resizes(Side::Left) || resizes(Side::Right); }

    BySide<std::unique_ptr<const Layers>> layers;
    BySide<std::unique_ptr<LoweredModel>> models;
    StepMatching matching;
    std::vector<Discrepancy> leftovers;
};

std::optional<HiddenRounding> hiddenRoundingIn(const JudgedPair& pair)
{
    BySide<std::vector<const Weight*>> weights;
    for (const Side side : bothSides) {
        for (const Weight& weight : pair.weights(side).weights)
            weights[side].push_back(&weight);
    }
    return hiddenRoundingOf(weights);
}

QString percentText(double share)
{
    return QString::number(100 * share, 'g', 2) + '%';
}

class StepJudge {
public:
    StepJudge(const JudgedPair& pair, const std::stop_token& stop)
        : m_titles{pair.ops.side(Side::Left).name, pair.ops.side(Side::Right).name}
        , m_stated{pair.ops.side(Side::Left).analysis, pair.ops.side(Side::Right).analysis}
        , m_inputs(pairInputs({m_stated.left.get(), m_stated.right.get()}))
        , m_updates(updatesOf(pair))
        , m_hasRenames(pair.ops.counts().renamed > 0)
        , m_probe(probeSizes(m_stated, m_inputs, false, stop))
    {
        const auto attempt = [&](const Probe& probe, const std::optional<HiddenRounding>& rounding,
                                 bool keepsEveryResize = false) {
            return std::make_unique<Trial>(pair, probe, m_inputs, m_updates,
                                           rounding ? rounding->type : DataType::Float32, keepsEveryResize, stop);
        };
        // As a view, a resize by the nearest pixel equals a repeat. As a step, it can be told from another resize.
        const auto sharpened = [&](std::unique_ptr<Trial> trial, const Probe& probe) {
            if (trial->vagueCount() == 0 || !trial->resizes(Side::Left) || !trial->resizes(Side::Right))
                return trial;
            auto second = attempt(probe, m_rounding, true);
            return std::move(second->pairsEveryResize() && second->vagueCount() < trial->vagueCount() ? second : trial);
        };
        m_trial = attempt(m_probe, std::nullopt);
        // Rounding is only assumed where it explains something, so that it hides no small change elsewhere.
        if (const auto rounding = m_trial->hasOtherValues() ? hiddenRoundingIn(pair) : std::nullopt) {
            if (auto lenient = attempt(m_probe, rounding); lenient->leftovers.size() < m_trial->leftovers.size()) {
                m_trial = std::move(lenient);
                m_rounding = rounding;
            }
        }
        m_trial = sharpened(std::move(m_trial), m_probe);
        if (!m_trial->leftovers.empty() || !m_probe.choseSizes || !m_trial->dependsOnSizes())
            return;
        if (Probe odd = probeSizes(m_stated, m_inputs, true, stop); odd.isSound) {
            auto second = sharpened(attempt(odd, m_rounding), odd);
            if (std::ranges::any_of(second->leftovers, &Discrepancy::isReal)) {
                m_probe = std::move(odd);
                m_trial = std::move(second);
            } else {
                m_doubtsOddSizes = !second->leftovers.empty();
            }
        }
    }

    Conversion judge() &&
    {
        if (areUnrelated(m_trial->matching, m_trial->leftovers))
            return unrelatedVerdict();
        if (!m_updates.values.left.empty() && m_trial->leftovers.empty() && m_probe.isSound && !m_rounding)
            return verdictOf(Verdict::Equivalent, // The twins of the ops tell the rest, so it has no groups.
                             say("%1 updates its variables as %2 does%3", m_titles.right, m_titles.left,
                                 m_hasRenames ? ", under other names" : ""));
        const StepMatching& matching = m_trial->matching;
        groupOps(m_result, matching, m_trial->leftovers);
        listWeights();
        const RewriteEvidence evidence{matching, m_inputs, {m_stated.left.get(), m_stated.right.get()}, m_titles};
        const Findings rewrites = findRewrites(m_result.groups, evidence);
        m_result.findings = wordLeftovers(m_trial->leftovers, matching.models, m_titles);
        concernWholeGroups();
        Conversion words = m_result.findings.empty() ? claim(fixedSizesOf(evidence, Side::Right)) : leftoverVerdict();
        for (const Finding& rewrite : rewrites) {
            if (words.verdict <= Verdict::Approximate)
                words.details.push_back(rewrite.headline + ".");
        }
        if (m_probe.choseSizes && words.verdict != Verdict::Unknown)
            words.details.push_back(say("Sizes that both leave free were checked with %1.", chosenSizes()));
        if (m_doubtsOddSizes && words.verdict != Verdict::Unknown)
            words.details.emplace_back("At odd sizes the check could not be completed, so the two may differ there.");
        if (words.verdict == Verdict::Approximate && largestError() > 0)
            m_result.findings.push_back(rankedErrors());
        m_result.findings.insert(m_result.findings.end(), rewrites.begin(), rewrites.end());
        m_result.verdict = words.verdict;
        m_result.isFirstFindingTold = !m_trial->leftovers.empty();
        m_result.headline = std::move(words.headline);
        m_result.details = std::move(words.details);
        return std::move(m_result);
    }

private:
    const LoweredModel& model(Side side) const { return *m_trial->models[side]; }

    Conversion unrelatedVerdict() const
    {
        const Phrase reason =
            say("%1 and %2 have too little in common to be versions of one model", m_titles.left, m_titles.right);
        Conversion conversion =
            verdictOf(Verdict::Different, reason,
                      {outlineOf(model(Side::Left), m_titles.left), outlineOf(model(Side::Right), m_titles.right)});
        conversion.findings = {{.kind = "unrelated",
                                .severity = Severity::Warning,
                                .headline = reason,
                                .steps = conversion.details,
                                .impact = "nothing matched"}};
        conversion.areUnrelated = true;
        conversion.isFirstFindingTold = true;
        return conversion;
    }

    void listWeights()
    {
        for (const auto& [ids, tally] : m_trial->matching.weights) {
            ConvertedWeight& weight = m_result.weights.emplace_back(
                ConvertedWeight{.largestDifference = tally.largestGap, .relativeError = tally.relativeGap()});
            for (const Side side : bothSides) {
                weight.names[side] = QString::fromStdString(model(side)[ids[side]].operands[1].numbers->name);
                weight.users[side] = model(side)[ids[side]].op;
            }
        }
        std::ranges::stable_sort(m_result.weights, std::greater(), &ConvertedWeight::relativeError);
    }

    // A finding lights all that does the job, such as the transposes before the op that it names.
    void concernWholeGroups()
    {
        BySide<FlatMap<OpId, const OpGroup*>> groupOf;
        for (const OpGroup& group : m_result.groups) {
            for (const Side side : bothSides) {
                for (const OpId op : group.ops[side])
                    groupOf[side][op] = &group;
            }
        }
        for (Finding& finding : m_result.findings) {
            BySide<FlatMap<OpId, bool>> isListed;
            const auto add = [&](OpRef op) {
                if (isListed[op.side].tryEmplace(op.op).second)
                    finding.ops.push_back(op);
            };
            const std::vector<OpRef> named = std::exchange(finding.ops, {});
            std::ranges::for_each(named, add);
            FlatMap<const OpGroup*, bool> isAdded;
            for (const OpRef op : named) {
                const OpGroup* group = groupOf[op.side].valueOr(op.op, nullptr);
                for (const Side side :
                     group&& isAdded.tryEmplace(group).second ? std::span(bothSides) : std::span<const Side>())
                    std::ranges::for_each(group->ops[side], [&](OpId member) { add({side, member}); });
            }
        }
    }

    double largestError() const
    {
        constexpr double float32Rounding = 2e-6;
        const double error = m_result.weights.empty() ? 0 : m_result.weights.front().relativeError;
        return error > float32Rounding ? error : 0;
    }

    Finding rankedErrors() const
    {
        Finding finding{.kind = "rounding-errors",
                        .headline = "The layers whose weights lost most, as a share of their largest value",
                        .impact = percentText(largestError()) + " at most"};
        std::vector<ConvertedWeight> rounded = m_result.weights;
        std::erase_if(rounded, [](const ConvertedWeight& weight) { return weight.relativeError < 2e-6; });
        listItems(finding, rounded, [&](const ConvertedWeight& weight) {
            return say("%1: %2", shortLink(model(Side::Left), {Side::Left, weight.users.left}),
                       percentText(weight.relativeError));
        });
        for (const ConvertedWeight& weight : rounded)
            finding.ops.push_back({Side::Left, weight.users.left});
        return finding;
    }

    Phrase precisionOf(Side side) const
    {
        const DataType weights = model(side).weightType;
        const DataType activations = model(side).traits.activationType;
        if (m_rounding && m_rounding->side == side && weights == DataType::Unknown && activations == DataType::Unknown)
            return say("with its weights rounded to %1", nameOf(m_rounding->type));
        if (activations == DataType::Unknown)
            return weights == DataType::Unknown ? Phrase("in full precision") : say("with %1 weights", nameOf(weights));
        return weights == activations || weights == DataType::Unknown
                   ? say("in %1", nameOf(activations))
                   : say("with %1 weights and %2 activations", nameOf(weights), nameOf(activations));
    }

    Conversion claim(const Phrase& fixedSizes) const
    {
        for (const Side side : bothSides) {
            if (const Shapes& shapes = m_probe.analyses[side]->shapes(); shapes.hasContradiction())
                return verdictOf(Verdict::Unknown, say("the shapes of %1 do not fit: %2", m_titles[side],
                                                       shapes.findings().front().headline.onSide(side)));
            if (model(side).outputs.empty())
                return verdictOf(Verdict::Unknown,
                                 say("%1 and %2 have other ops, and %3 gives no result by which to judge them",
                                     m_titles.left, m_titles.right, m_titles[side]));
        }
        const auto isQuantized = [&](Side side) { return isInteger(model(side).traits.activationType); };
        const bool isApproximate = precisionOf(Side::Left).text() != precisionOf(Side::Right).text() ||
                                   isQuantized(Side::Right) || m_rounding ||
                                   (largestError() > 0 && model(Side::Right).weightType != DataType::Unknown);
        const Phrase sizes = fixedSizes.isEmpty() ? Phrase() : ", with " + fixedSizes;
        if (!isApproximate)
            return verdictOf(Verdict::Equivalent,
                             say("%1 computes what %2 does%3", m_titles.right, m_titles.left, sizes),
                             {say("Every layer and weight that reaches an output was checked: %1 in all.",
                                  counted(layerCount(), "layer"))});
        Conversion conversion = verdictOf(
            Verdict::Approximate, say("%1 is %2 %3%4", m_titles.right, m_titles.left, precisionOf(Side::Right), sizes));
        if (largestError() > 0)
            conversion.details.push_back(
                say("The largest error in a weight is %1 of its tensor's largest value, in %2.",
                    percentText(largestError()),
                    shortLink(model(Side::Left), {Side::Left, m_result.weights.front().users.left})));
        if (isQuantized(Side::Left) || isQuantized(Side::Right))
            conversion.details.emplace_back(
                "The ranges of quantized activations are taken on trust, since only data can test them.");
        return conversion;
    }

    std::size_t layerCount() const
    {
        return std::ranges::count_if(m_result.groups, [&](const OpGroup& group) {
            return group.rewrite != Rewrite::Changed &&
                   std::ranges::any_of(group.ops.left, [&](OpId op) { return computes(model(Side::Left), op); });
        });
    }

    Conversion leftoverVerdict() const
    {
        const Finding& first = m_result.findings.front();
        const bool isReal = first.severity == Severity::Warning;
        Conversion conversion = verdictOf(isReal ? Verdict::Different : Verdict::Unknown, first.headline, first.steps);
        constexpr std::size_t mostAlsoNamed = 2;
        const auto rest = std::span(m_result.findings).subspan(1);
        for (const Finding& finding : rest.first(std::min(rest.size(), mostAlsoNamed))) {
            if (finding.severity == Severity::Warning)
                conversion.details.push_back(say("Also, %1.", finding.headline));
        }
        const auto isAbsent = [](const Discrepancy& each) { return each.kind == Discrepancy::Kind::Absent; };
        const QString layers = counted(layerCount(), "layer");
        if (std::ranges::all_of(m_trial->leftovers, isAbsent))
            conversion.details.push_back(say("Apart from their values, all %1 match.", layers));
        else if (m_trial->leftovers.size() == 1 && layerCount() > 0 && !m_trial->matching.hasLooseTwins)
            conversion.details.push_back(say("Everything else is equivalent: %1.", layers));
        else if (m_trial->leftovers.size() == 1 && layerCount() > 0)
            conversion.details.push_back(
                say("No other setting or weight differs in the %1 that could be paired.", layers));
        return conversion;
    }

    Phrase chosenSizes() const
    {
        return inlineList(m_inputs, [&](const InputPair& pair) {
            return say("%1 at %2", tensorLink(model(Side::Left).graph(), pair.tensors.left),
                       m_probe.analyses.left->shapes().text(pair.tensors.left));
        });
    }

    BySide<QString> m_titles;
    BySide<AnalysisPtr> m_stated;
    std::vector<InputPair> m_inputs;
    Updates m_updates;
    bool m_hasRenames;
    bool m_doubtsOddSizes = false;
    Probe m_probe;
    std::unique_ptr<Trial> m_trial;
    std::optional<HiddenRounding> m_rounding;
    Conversion m_result;
};

} // namespace
} // namespace twinscope::steps

twinscope::Conversion twinscope::judgeBySteps(const JudgedPair& pair, const std::stop_token& stop)
{
    try {
        return steps::StepJudge(pair, stop).judge();
    } catch (const steps::NotUnderstood&) {
        return verdictOf(Verdict::Unknown, "a tensor has sizes that Twinscope cannot follow");
    }
}
