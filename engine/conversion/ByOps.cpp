// The verdicts that follow from the one-to-one comparison alone, at next to no cost.
#include "engine/analysis/Ancestors.h"
#include "engine/conversion/Judgement.h"
#include "engine/weights/Values.h"

#include <algorithm>

namespace twinscope {
namespace {

// The ops of one side that an output depends on.
struct Needed {
    IdVector<OpId, bool> isNeeded;
    OpId firstChanged = OpId::None;
    OpId firstNoise = OpId::None;  // One that the other side lacks.
    OpId firstAbsent = OpId::None; // A weight whose values were not compared.
    std::size_t absentCount = 0;

    Needed(const JudgedPair& pair, Side side)
    {
        const Analysis& analysis = *pair.ops.side(side).analysis;
        const Graph& graph = analysis.graph();
        std::vector<TensorId> offered = analysis.outputs();
        for (const SignatureEntry& entry : graph.signatures())
            offered.push_back(entry.tensor);
        isNeeded = opsBehind(analysis, offered, Dependence::Running);
        for (const OpId id : analysis.flow().order()) {
            if (isNeeded[id] || (analysis.outputs().empty() && analysis.purpose(id) == Purpose::Model))
                note(pair, {side, id}, graph.op(id));
        }
    }

    void note(const JudgedPair& pair, OpRef ref, const Op& op)
    {
        OpChanges changes = pair.ops.changes(ref);
        changes.device = false;
        if ((changes.oneSided || changes.isChanged()) && firstChanged == OpId::None)
            firstChanged = ref.op;
        if (changes.oneSided && op.category() == OpCategory::Random && op.kind != OpKind::Dropout &&
            firstNoise == OpId::None)
            firstNoise = ref.op;
        if (!op.holdsValue())
            return;
        const WeightPair* values = pair.values.of(ref);
        const bool isUnread = values && values->hasBoth()   ? values->error.has_value()
                              : op.kind == OpKind::Variable ? !values || !changes.oneSided
                                                            : false;
        const bool isState = op.kind == OpKind::Variable && !pair.files[ref.side]->dialect().keyScheme();
        if (isUnread && !isState && absentCount++ == 0)
            firstAbsent = ref.op;
    }
};

bool hasFinding(const Findings& findings, std::initializer_list<std::string_view> kinds)
{
    return std::ranges::any_of(findings,
                               [&](const Finding& finding) { return std::ranges::count(kinds, finding.kind) > 0; });
}

bool haveTwinOutputs(const Comparison& ops)
{
    const BySide<const Analysis*> sides = {ops.side(Side::Left).analysis.get(), ops.side(Side::Right).analysis.get()};
    BySide<std::vector<std::pair<OpId, std::size_t>>> outputs;
    for (const Side side : bothSides) {
        for (const TensorId output : sides[side]->outputs()) {
            const OpId op = sides[side]->graph().producer(output);
            outputs[side].emplace_back(side == Side::Left ? op : ops.alignment().twin({side, op}),
                                       sides[side]->graph().outputIndex(output));
        }
        if (sides[side]->graph().top().results.empty())
            std::ranges::sort(outputs[side]);
    }
    return outputs.left == outputs.right;
}

std::size_t opCountOf(const JudgedPair& pair)
{
    return pair.files.left->graph->ops().size() + pair.files.right->graph->ops().size();
}

// Training takes some values across zero. Rounding and rescaling take none.
bool keepsSigns(const WeightComparison& values)
{
    std::int64_t readsLeft = 1 << 18;
    for (const WeightPair& pair : values.pairs) {
        if (!pair.isChanged() || pair.weights.left->tensor.dims.size() < 2 || readsLeft <= 0)
            continue;
        const ValueRun first{
            0, std::min<std::int64_t>(elementCountOf(pair.weights.left->tensor.dims).value_or(0), 1 << 14)};
        const auto read = [&](const Weight* weight) {
            return valuesOf(weight->dequantized.value_or(weight->tensor), std::span(&first, 1));
        };
        const auto ours = read(pair.weights.left);
        const auto theirs = read(pair.weights.right);
        if (!ours || !theirs ||
            !std::ranges::equal(*ours, *theirs, [](long double a, long double b) { return a * b >= 0; }))
            return false;
        readsLeft -= first.count;
    }
    return true;
}

class OpJudge {
public:
    explicit OpJudge(const JudgedPair& pair)
        : m_pair(pair)
        , m_titles{pair.ops.side(Side::Left).name, pair.ops.side(Side::Right).name}
        , m_left(pair, Side::Left)
        , m_right(pair, Side::Right)
    {
    }

    std::optional<Conversion> judge() const
    {
        if (haveOtherOps())
            return judgeLargeWithoutValues();
        // The steps can tell weights that were rounded or make up for each other, but would not explain a retraining.
        constexpr std::size_t few = 4;
        if (firstChangedWeight() != OpId::None) {
            const bool needsSteps = opCountOf(m_pair) <= mostOpsInSteps &&
                                    (m_pair.values.changedCount() <= few || keepsSigns(m_pair.values));
            return needsSteps ? std::nullopt : judgeChangedWeights();
        }
        const ComparisonCounts& counts = m_pair.ops.counts();
        const bool areAllTheSame =
            counts.changed + counts.only.left + counts.only.right + m_pair.values.changedCount() == 0;
        if (m_left.absentCount > 0)
            return verdictOf(Verdict::Unknown, say("%1 and %2 have the same %3, but %4", m_titles.left, m_titles.right,
                                                   areAllTheSame ? "ops" : "layers", absentWeights()));
        if (hasFinding(m_pair.ops.findings(), {"changed-declaration"}))
            return verdictOf(Verdict::Unknown,
                             say("%1 and %2 have the same layers and weights, but tell their loaders other things",
                                 m_titles.left, m_titles.right));
        if (!areAllTheSame)
            return verdictOf(Verdict::Equivalent, say("%1 and %2 differ only in ways that no output depends on",
                                                      m_titles.left, m_titles.right));
        return verdictOf(Verdict::Identical,
                         say("%1 and %2 have the same ops, wiring, settings and weights%3", m_titles.left,
                             m_titles.right, counts.renamed > 0 ? ", under other names" : ""));
    }

    std::optional<Conversion> judgeChangedWeights() const
    {
        constexpr double rounding = 1e-5;
        const OpId first = haveOtherOps() ? OpId::None : firstChangedWeight();
        const Difference largest =
            first == OpId::None ? Difference() : m_pair.values.pairs.front().difference.value_or(Difference());
        if (largest.nonFinite == 0 && (largest.differing == 0 || largest.relative() < rounding))
            return std::nullopt;
        const std::size_t count = m_pair.values.changedCount();
        const Phrase name = opLink(analysis(Side::Left).graph(), first);
        if (count == 1)
            return verdictOf(Verdict::Different, say("%1 has the layers of %2, but %3 holds other values",
                                                     m_titles.right, m_titles.left, name));
        return verdictOf(Verdict::Different,
                         say("%1 has the layers of %2, but %3 of %4 hold other values", m_titles.right, m_titles.left,
                             groupedNumber(count), counted(m_pair.values.comparedCount(), "weight")),
                         {say("The first on the way from the inputs is %1.", name)});
    }

private:
    const Analysis& analysis(Side side) const { return *m_pair.ops.side(side).analysis; }

    Phrase absentWeights() const
    {
        const Side side = m_left.absentCount > 0 ? Side::Left : Side::Right;
        const Needed& needed = side == Side::Left ? m_left : m_right;
        const Phrase first = opLink(analysis(side).graph(), needed.firstAbsent, side);
        return say("the values of %1 are not at hand",
                   needed.absentCount == 1 ? first
                                           : say("%1 and %2", first, counted(needed.absentCount - 1, "more weight")));
    }

    std::optional<Conversion> judgeLargeWithoutValues() const
    {
        if (opCountOf(m_pair) <= mostOpsInStepsWithoutValues || m_left.absentCount + m_right.absentCount == 0)
            return std::nullopt;
        if (m_right.firstNoise != OpId::None && m_left.firstNoise == OpId::None)
            return verdictOf(Verdict::Different,
                             say("only %1 draws random numbers, at %2", m_titles.right,
                                 opLink(analysis(Side::Right).graph(), m_right.firstNoise, Side::Right)));
        return verdictOf(Verdict::Unknown,
                         say("%1 and %2 have other ops, and %3", m_titles.left, m_titles.right, absentWeights()),
                         {say("Without values, the layers of graphs with over %1 ops between them are not checked.",
                              groupedNumber(mostOpsInStepsWithoutValues))});
    }

    bool isChangedWeight(OpId id) const
    {
        const WeightPair* values =
            analysis(Side::Left).graph().op(id).holdsValue() ? m_pair.values.of({Side::Left, id}) : nullptr;
        return values && values->isChanged() && m_left.isNeeded[id];
    }

    // The first that an op reads, on the way from the inputs.
    OpId firstChangedWeight() const
    {
        if (m_pair.values.changedCount() == 0)
            return OpId::None;
        const Flow& flow = analysis(Side::Left).flow();
        for (const OpId id : flow.order()) {
            for (const Link& link : flow.producers(id)) {
                if (isChangedWeight(link.op))
                    return link.op;
            }
        }
        const auto unread = std::ranges::find_if(flow.order(), [&](OpId id) { return isChangedWeight(id); });
        return unread == flow.order().end() ? OpId::None : *unread;
    }

    bool haveOtherOps() const
    {
        return m_left.firstChanged != OpId::None || m_right.firstChanged != OpId::None ||
               !haveTwinOutputs(m_pair.ops) || hasFinding(m_pair.ops.findings(), {"changed-inputs", "changed-outputs"});
    }

    const JudgedPair& m_pair;
    BySide<QString> m_titles;
    Needed m_left;
    Needed m_right;
};

} // namespace

std::optional<Conversion> judgeByOps(const JudgedPair& pair)
{
    std::optional<Conversion> settled = pair.ops.areUnrelated() ? std::nullopt : OpJudge(pair).judge();
    if (settled || opCountOf(pair) <= mostOpsInSteps)
        return settled;
    return verdictOf(Verdict::Unknown,
                     say("%1 and %2 differ, and have too many ops for their layers to be checked",
                         pair.ops.side(Side::Left).name, pair.ops.side(Side::Right).name),
                     {say("The limit is %1 ops between them.", groupedNumber(mostOpsInSteps))});
}

std::optional<Conversion> judgeByChangedWeights(const JudgedPair& pair)
{
    return pair.ops.areUnrelated() || pair.values.changedCount() == 0 ? std::nullopt
                                                                      : OpJudge(pair).judgeChangedWeights();
}

} // namespace twinscope
