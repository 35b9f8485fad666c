#include "engine/conversion/OpGroups.h"

#include "engine/base/Hash.h"

#include "engine/conversion/StepNames.h"

#include <algorithm>

namespace twinscope::steps {
namespace {

// An op's result, in terms of a left step.
struct OpResult {
    OpId op;
    View view;
};

// The ops that give the same numbers, in whichever order.
struct SameValue {
    Line line;
    BySide<std::vector<OpResult>> results;
};

class OpGrouper {
public:
    OpGrouper(Conversion& conversion, const StepMatching& matching)
        : m_conversion(conversion)
        , m_matching(matching)
        , m_models(matching.models)
    {
        for (const Side side : bothSides) {
            m_groupOf[side].resize(m_models[side]->graph().ops().size(), none);
            m_turnOf[side].resize(m_groupOf[side].size(), none);
            for (std::size_t turn = 0; turn < m_models[side]->results.size(); ++turn)
                m_turnOf[side][m_models[side]->results[turn].first] = turn;
        }
    }

    void run(const std::vector<Discrepancy>& leftovers)
    {
        for (const Side side : bothSides) {
            for (const auto& [op, value] : m_models[side]->results)
                addResult(side, op, value);
        }
        for (const auto& [key, values] : m_values)
            std::ranges::for_each(values, [&](const SameValue& value) { pairWithin(value); });
        for (const Discrepancy& leftover : leftovers)
            groupStrangers(leftover);
        for (const Side side : bothSides)
            gatherUnpaired(side);
        for (const Discrepancy& leftover : leftovers)
            markChanged(leftover);
        addSettings();
        putInOrder();
    }

private:
    static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

    const Op& opOf(Side side, OpId id) const { return m_models[side]->graph().op(id); }

    void addResult(Side side, OpId op, const Value& value)
    {
        const Twin* twin = side == Side::Right ? &m_matching.twins[value.step] : nullptr;
        const StepId step = twin ? twin->left : value.step;
        const std::optional<View> view = twin && step != StepId::None ? composed(value.view, twin->map) : value.view;
        if (step == StepId::None || !view || (opOf(side, op).isSynthetic() && opOf(side, op).body != BodyId::Top))
            return;
        std::uint64_t key = indexOf(step);
        if (const View set = sortedView(*view);
            !set.isInOrder() || set.count() != (*m_models[side])[value.step].count) {
            key = hashMix(key, set.offset);
            for (const Loop& loop : set.walk)
                key = hashMix(hashMix(key, loop.size), loop.stride);
        }
        const Line line = twin ? value.line.after(twin->line) : value.line;
        std::vector<SameValue>& values = m_values[key];
        const auto recent = values.end() - std::min<std::ptrdiff_t>(std::ssize(values), 64);
        auto same = std::find_if(recent, values.end(), [&](const SameValue& each) {
            return agree(each.line.gain, line.gain) && agree(each.line.bias, {line.bias.value, line.bias.error + 1e-9});
        });
        if (same == values.end())
            same = values.insert(same, {line});
        same->results[side].push_back({op, *view});
    }

    std::size_t newGroup(Rewrite rewrite = Rewrite::None)
    {
        m_conversion.groups.push_back({.rewrite = rewrite});
        return m_conversion.groups.size() - 1;
    }

    void pair(BySide<OpId> ops)
    {
        m_conversion.pairs.push_back(ops);
        m_groupOf.left[ops.left] = m_groupOf.right[ops.right] = newGroup();
    }

    // The last op to compute the value stands for it. Ops that only move it pair where they give the same arrangement.
    void pairWithin(const SameValue& value)
    {
        const auto last = [&](Side side, const auto& test) {
            const std::vector<OpResult>& all = value.results[side];
            const auto found =
                std::find_if(all.rbegin(), all.rend(), [&](const OpResult& each) { return test(side, each.op); });
            return found == all.rend() ? OpId::None : found->op;
        };
        const auto pairLast = [&](const auto& test) {
            const BySide<OpId> ops = {last(Side::Left, test), last(Side::Right, test)};
            if (ops.left != OpId::None && ops.right != OpId::None)
                pair(ops);
            return ops.left != OpId::None && ops.right != OpId::None;
        };
        const auto isInput = [&](Side side, OpId op) { return opOf(side, op).kind == OpKind::Input; };
        const auto isComputing = [&](Side side, OpId op) { return computes(*m_models[side], op); };
        pairLast(isInput);
        const bool isComputed = pairLast(isComputing);
        const bool isMoved = pairMovements(value);
        if (isComputed || isMoved)
            return;
        BySide<OpId> firsts;
        for (const Side side : bothSides) {
            const auto first = std::ranges::find_if(value.results[side],
                                                    [&](const OpResult& each) { return !isInput(side, each.op); });
            const OpId computing = last(side, isComputing);
            firsts[side] = computing != OpId::None || first == value.results[side].end() ? computing : first->op;
        }
        if (firsts.left != OpId::None && firsts.right != OpId::None)
            pair(firsts);
    }

    bool pairMovements(const SameValue& value)
    {
        constexpr std::ptrdiff_t mostSearched = 64;
        const std::size_t before = m_conversion.pairs.size();
        auto next = value.results.right.begin();
        for (const OpResult& left : value.results.left) {
            if (m_groupOf.left[left.op] != none || computes(*m_models.left, left.op))
                continue;
            const auto end = next + std::min(value.results.right.end() - next, mostSearched);
            const auto right = std::find_if(next, end, [&](const OpResult& each) {
                return m_groupOf.right[each.op] == none && each.view == left.view &&
                       opOf(Side::Right, each.op).kind == opOf(Side::Left, left.op).kind;
            });
            if (right != end) {
                pair({left.op, right->op});
                next = right + 1;
            }
        }
        return m_conversion.pairs.size() > before;
    }

    void groupStrangers(const Discrepancy& leftover)
    {
        if (leftover.kind != Discrepancy::Kind::OneSided && leftover.kind != Discrepancy::Kind::Replaced)
            return;
        const std::size_t group = newGroup(Rewrite::Changed);
        for (const Side side : bothSides) {
            for (const StepId id : leftover.others[side]) {
                std::size_t& own = m_groupOf[side][(*m_models[side])[id].op];
                own = own == none ? group : own;
            }
        }
    }

    // An op without a twin goes with the first op that reads it, or at the end of the model with the one before it.
    void gatherUnpaired(Side side)
    {
        const LoweredModel& model = *m_models[side];
        const Flow& flow = model.layers.analysis().flow();
        IdVector<OpId, std::size_t>& groups = m_groupOf[side];
        IdVector<OpId, std::size_t> onward = groups;
        const auto neighbour = [&](OpId op, Direction direction) {
            OpId first = OpId::None;
            for (const Link& link : flow.links(op, direction)) {
                const bool serves = !link.isControl() && m_turnOf[side][link.op] != none && onward[link.op] != none;
                if (serves && (first == OpId::None || m_turnOf[side][link.op] < m_turnOf[side][first]))
                    first = link.op;
            }
            return first == OpId::None ? none : onward[first];
        };
        for (auto result = model.results.rbegin(); result != model.results.rend(); ++result) {
            const OpId op = result->first;
            if (groups[op] != none)
                continue;
            groups[op] = onward[op] = neighbour(op, Direction::Down);
            if (const LayerId layer = model.layers.layerOf(op);
                layer != LayerId::None && model.layers[layer].kind == LayerKind::Dropout)
                groups[op] = newGroup(Rewrite::Removed);
        }
        for (const auto& [op, value] : model.results) {
            if (onward[op] == none)
                onward[op] = neighbour(op, Direction::Up);
            groups[op] = groups[op] == none ? onward[op] : groups[op];
            const bool isOwnOp = !opOf(side, op).isSynthetic() || opOf(side, op).body == BodyId::Top;
            if (groups[op] != none && isOwnOp)
                m_conversion.groups[groups[op]].ops[side].push_back(op);
        }
    }

    void markChanged(const Discrepancy& leftover)
    {
        for (const Side side : bothSides) {
            const std::size_t group = leftover.ops[side] == OpId::None ? none : m_groupOf[side][leftover.ops[side]];
            if (group != none && leftover.kind != Discrepancy::Kind::Absent)
                m_conversion.groups[group].rewrite = Rewrite::Changed;
        }
    }

    // Finding a name takes a dozen comparisons of curves. An epsilon also depends on the length of its sum.
    CurveName knownNameOf(Side side, StepId id)
    {
        const LoweredModel& model = *m_models[side];
        const Step& producer = model[model[id].operands[0].step];
        const std::int64_t length = producer.kind == StepKind::Total ? producer.operands[0].size(1) : 0;
        const auto [name, isNew] = m_curveNames.tryEmplace(hashMix(exactHashOf(model[id].curve), length));
        if (isNew)
            *name = nameOfCurve(model, id);
        return *name;
    }

    std::vector<std::pair<QString, QString>> settingsOf(Side side, StepId id)
    {
        const Step& step = (*m_models[side])[id];
        std::vector<std::pair<QString, QString>> rows;
        for (const StepSetting& setting : step.kind == StepKind::Opaque ? std::vector<StepSetting>() : step.settings)
            rows.emplace_back(toQString(setting.name), setting.shown());
        if (hasWeights(step.kind)) {
            rows.emplace_back("outputs", QString::number(step.operands[1].size(2)));
            if (step.kind != StepKind::Lookup)
                rows.emplace_back("inputs", QString::number(step.operands[0].size(-1)));
            if (const DataType type = step.operands[1].numbers->type; type != DataType::Unknown)
                rows.emplace_back("weights", toQString(nameOf(type)));
        }
        const CurveName curve = step.kind == StepKind::Curve ? knownNameOf(side, id) : CurveName();
        if (curve.epsilon)
            rows.emplace_back("epsilon", numberText(*curve.epsilon));
        else if (!curve.name.isEmpty())
            rows.emplace_back("activation", curve.name);
        return rows;
    }

    void addSettings()
    {
        for (const Side side : bothSides) {
            for (const StepId id : m_matching.isLive[side].ids()) {
                const std::size_t group = m_groupOf[side][(*m_models[side])[id].op];
                if (!m_matching.isLive[side][id] || group == none)
                    continue;
                std::vector<SettingRow>& rows = m_conversion.groups[group].settings;
                for (const auto& [name, value] : settingsOf(side, id)) {
                    auto row = std::ranges::find(rows, name, &SettingRow::name);
                    row = row == rows.end() ? rows.insert(row, {name}) : row;
                    if (row->values[side].isEmpty())
                        row->values[side] = value;
                    row->differs =
                        m_conversion.groups[group].rewrite == Rewrite::Changed && row->values.left != row->values.right;
                }
            }
        }
        // Unless it is the difference, a size from a trial would only be taken for the model's own.
        const auto isIdle = [sizeName = toQString(resultSizeSetting)](const SettingRow& row) {
            return row.name == sizeName && (!row.differs || row.values.left.isEmpty() || row.values.right.isEmpty());
        };
        for (OpGroup& group : m_conversion.groups)
            std::erase_if(group.settings, isIdle);
    }

    void putInOrder()
    {
        std::erase_if(m_conversion.groups,
                      [](const OpGroup& group) { return group.ops.left.empty() && group.ops.right.empty(); });
        std::ranges::stable_sort(m_conversion.groups, {}, [&](const OpGroup& group) {
            const Side side = group.ops.left.empty() ? Side::Right : Side::Left;
            return static_cast<double>(m_turnOf[side][group.ops[side].back()]) /
                   static_cast<double>(m_models[side]->results.size());
        });
        std::ranges::sort(m_conversion.pairs, {}, [&](const BySide<OpId>& ops) { return m_turnOf.left[ops.left]; });
    }

    Conversion& m_conversion;
    const StepMatching& m_matching;
    Models m_models;
    FlatMap<std::uint64_t, std::vector<SameValue>> m_values;
    FlatMap<std::uint64_t, CurveName> m_curveNames;
    BySide<IdVector<OpId, std::size_t>> m_groupOf;
    BySide<IdVector<OpId, std::size_t>> m_turnOf; // Among the ops with results.
};

} // namespace

bool computes(const LoweredModel& model, OpId op)
{
    const OpKind kind = model.layers.ops().kind(op);
    const OpCategory category = categoryOf(kind);
    return (category >= OpCategory::Layer && category <= OpCategory::Reduction) || kind == OpKind::Concat ||
           kind == OpKind::Resize || model.layers.ops().looksUpWeights(op) ||
           (category == OpCategory::Other && !model.layers.ops().isCopy(op));
}

void groupOps(Conversion& conversion, const StepMatching& matching, const std::vector<Discrepancy>& leftovers)
{
    OpGrouper(conversion, matching).run(leftovers);
}

} // namespace twinscope::steps
