#include "engine/diff/WeightComparison.h"

#include "engine/diff/Comparison.h"
#include "engine/diff/wording/WeightChanges.h"
#include "engine/restore/RestoreReport.h"
#include <algorithm>
#include <future>

namespace twinscope {
namespace {

class WeightPairing {
public:
    explicit WeightPairing(const ComparedWeights& sides)
        : m_sides(sides)
    {
    }

    // Each pair is added once, however many ops share it.
    void add(BySide<const Weight*> weights)
    {
        const auto* twin = m_twins.find(weights.left);
        if (!weights.left || !weights.right || (twin && *twin == weights.right))
            return;
        m_twins[weights.left] = weights.right;
        m_twins[weights.right] = weights.left;
        m_result.pairs.push_back({weights});
    }

    void leaveOut(BySide<const Weight*> weights)
    {
        m_twins.tryEmplace(weights.left);
        m_twins.tryEmplace(weights.right);
    }

    const Weight* named(Side side, std::string_view name)
    {
        if (m_byName[side].empty()) {
            for (const Weight& weight : m_sides.lists[side]->weights)
                m_byName[side][weight.tensor.name] = &weight;
        }
        return m_byName[side].valueOr(name, nullptr);
    }

    bool isFree(const Weight* weight) const { return weight && !m_twins.contains(weight); }

    WeightComparison measured(const std::stop_token& stop) &&
    {
        measure(stop);
        std::ranges::stable_sort(m_result.pairs, std::greater(), [](const WeightPair& pair) {
            const Difference difference = pair.difference.value_or(Difference());
            return std::tuple(pair.isChanged(), difference.nonFinite > 0, difference.relative());
        });
        for (const Side side : bothSides) {
            for (const Weight& weight : m_sides.lists[side]->weights) {
                if (isFree(&weight) && !weight.isSetting)
                    m_result.pairs.emplace_back().weights[side] = &weight;
            }
            for (std::size_t at = 0; at < m_result.pairs.size(); ++at) {
                const Weight* weight = m_result.pairs[at].weights[side];
                for (const OpId op : weight ? weight->ops : std::span<const OpId>())
                    m_result.byOp[side].tryEmplace(op, at);
            }
        }
        return std::move(m_result);
    }

private:
    void measure(const std::stop_token& stop)
    {
        std::vector<WeightPair*> measurable;
        std::vector<TensorPair> tensors;
        for (WeightPair& pair : m_result.pairs) {
            const auto [left, right] = pair.weights;
            if (left->tensor.dims != right->tensor.dims)
                continue;
            // Quantized values mean something only with their scales.
            const auto real = [](const Weight* weight) {
                return weight->dequantized ? &*weight->dequantized : &weight->tensor;
            };
            measurable.push_back(&pair);
            tensors.push_back({real(left), real(right)});
        }
        const std::vector<Result<Difference>> differences = differencesOf(tensors, stop);
        for (std::size_t at = 0; at < measurable.size(); ++at) {
            if (differences[at])
                measurable[at]->difference = *differences[at];
            else
                measurable[at]->error = differences[at].error();
        }
    }

    const ComparedWeights& m_sides;
    WeightComparison m_result;
    FlatMap<const Weight*, const Weight*> m_twins;
    BySide<FlatMap<std::string_view, const Weight*>> m_byName;
};

// The graphs' comparison has the whole of a small constant, and tells of any difference that it sees in a setting.
bool isToldByGraphs(const Comparison& graphs, OpRef left)
{
    const OpRef right = graphs.alignment().twinRef(left);
    const Analysis& analysis = *graphs.side(Side::Left).analysis;
    const Constant* ours = analysis.graph().op(left.op).constant();
    const Constant* theirs = graphs.side(Side::Right).analysis->graph().op(right.op).constant();
    return ours && theirs && analysis.flow().content(left.op) != Content::Weight &&
           (graphs.changes(left).attributes || (ours->hasValues() && theirs->hasValues()));
}

} // namespace

const WeightPair* WeightComparison::of(OpRef op) const
{
    const std::size_t* position = byOp[op.side].find(op.op);
    return position ? &pairs[*position] : nullptr;
}

std::size_t WeightComparison::comparedCount() const
{
    return changedCount() + std::ranges::count_if(pairs, &WeightPair::isEqual);
}

std::size_t WeightComparison::changedCount() const
{
    return std::ranges::count_if(pairs, &WeightPair::isChanged);
}

WeightComparison compareWeights(const ComparedWeights& sides, const Comparison& graphs, const std::stop_token& stop)
{
    if (graphs.areUnrelated())
        return {};
    WeightPairing pairing(sides);
    const BySide<const Graph*> graph = {&graphs.side(Side::Left).analysis->graph(),
                                        &graphs.side(Side::Right).analysis->graph()};
    const auto isSpare = [&](Side side, OpId id) {
        return std::ranges::binary_search(sides.lists[side]->spareVariables, id);
    };
    std::size_t absentCount = 0;
    for (const OpId id : graph.left->ops()) {
        const OpId twin = graph.left->op(id).holdsValue() ? graphs.alignment().twin({Side::Left, id}) : OpId::None;
        if (twin == OpId::None || !graph.right->op(twin).holdsValue())
            continue;
        const BySide<const Weight*> weights = {sides.lists.left->of(id), sides.lists.right->of(twin)};
        if ((weights.left || weights.right) && isToldByGraphs(graphs, {Side::Left, id}))
            pairing.leaveOut(weights);
        else if (weights.left && weights.right)
            pairing.add(weights);
        else if ((graph.left->op(id).kind == OpKind::Variable || graph.right->op(twin).kind == OpKind::Variable) &&
                 !(isSpare(Side::Left, id) && isSpare(Side::Right, twin)))
            ++absentCount;
    }
    // Keys that the graphs restore into no variable have only their names to go by.
    for (const Weight& weight : sides.lists.left->weights) {
        const Weight* namesake = weight.ops.empty() ? pairing.named(Side::Right, weight.tensor.name) : nullptr;
        if (pairing.isFree(namesake))
            pairing.add({&weight, namesake});
    }
    WeightComparison comparison = std::move(pairing).measured(stop);
    comparison.absentCount = absentCount;
    wordWeightChanges(comparison, sides);
    return comparison;
}

WeightComparison compareConstants(BySide<const ModelFile*> files, const BySide<QString>& titles,
                                  const std::function<const Comparison&()>& compareOps, const std::stop_token& stop)
{
    const auto list = [&](Side side, bool withAllSettings) {
        const Graph& graph = *files[side]->graph;
        return std::make_shared<const WeightList>(listWithFewSettings(
            *files[side], [&](OpId id) { return withAllSettings || !graph.op(id).constant()->hasValues(); }));
    };
    auto listing = std::async(std::launch::async, [&] {
        return BySide<std::shared_ptr<const WeightList>>{list(Side::Left, false), list(Side::Right, false)};
    });
    const Comparison& graphs = compareOps();
    BySide<std::shared_ptr<const WeightList>> lists = listing.get();
    // In rare cases a setting's twin is a weight, or lies in another file.
    for (const Side side : bothSides) {
        const Side other = opposite(side);
        const auto needsUnlistedTwin = [&](const auto& listed) {
            const OpId twin = graphs.alignment().twin({side, listed.first});
            return twin != OpId::None && !lists[other]->of(twin) && files[other]->graph->op(twin).constant();
        };
        if (!graphs.areUnrelated() && std::ranges::any_of(lists[side]->byOp, needsUnlistedTwin))
            lists[other] = list(other, true);
    }
    WeightComparison comparison = compareWeights({{lists.left.get(), lists.right.get()}, titles}, graphs, stop);
    comparison.ownLists = std::move(lists);
    return comparison;
}

WeightComparison compareWeights(const ComparedWeights& sides, const RestoreReport& keys, const std::stop_token& stop)
{
    WeightPairing pairing(sides);
    for (const Weight& weight : sides.lists.left->weights) {
        const auto keyOf = [](const KeyCheck& check) -> const std::string& { return check.request.key; };
        if (!std::ranges::binary_search(keys.keys, weight.tensor.name, {},
                                        keyOf)) // A constant of the left side's graph.
            pairing.leaveOut({&weight});
    }
    // A weight that both sides tie, or that one side saves only once, is compared under its first key alone.
    for (const KeyCheck& check : keys.keys) {
        const Weight* left = pairing.named(Side::Left, check.request.key);
        if (!left || left->tiedTo.empty() || !check.source())
            continue;
        const auto first = std::ranges::lower_bound(
            keys.keys, left->tiedTo, {}, [](const KeyCheck& each) -> const std::string& { return each.request.key; });
        const CheckpointEntry* source =
            first != keys.keys.end() && first->request.key == left->tiedTo ? first->source() : nullptr;
        if (source == check.source())
            pairing.leaveOut({left});
        else if (source && check.source()->sharing == Sharing::Tied && check.source()->sharedKey == source->key)
            pairing.leaveOut({left, pairing.named(Side::Right, check.source()->key)});
    }
    for (const auto entryOf : {&KeyCheck::proposed, &KeyCheck::stored}) {
        for (const KeyCheck& check : keys.keys) {
            const CheckpointEntry* entry = check.*entryOf;
            const BySide<const Weight*> weights = {pairing.named(Side::Left, check.request.key),
                                                   entry ? pairing.named(Side::Right, entry->key) : nullptr};
            if (pairing.isFree(weights.left) && pairing.isFree(weights.right))
                pairing.add(weights);
        }
    }
    WeightComparison comparison = std::move(pairing).measured(stop);
    wordKeyChanges(comparison, sides);
    wordWeightChanges(comparison, sides);
    return comparison;
}

} // namespace twinscope
