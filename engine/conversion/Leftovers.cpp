#include "engine/conversion/Leftovers.h"
#include "engine/conversion/Equalization.h"

#include <algorithm>
#include <set>

namespace twinscope::steps {
namespace {

bool onlyMoves(StepKind kind)
{
    return kind == StepKind::Concat || kind == StepKind::Gather || kind == StepKind::Copy;
}

class LeftoverFinder {
public:
    using Kind = Discrepancy::Kind;

    explicit LeftoverFinder(const StepMatching& matching)
        : m_matching(matching)
    {
    }

    std::vector<Discrepancy> find() &&
    {
        addTraining();
        std::set<std::tuple<Kind, OpId, OpId, std::string_view>> seen;
        for (Discrepancy each : m_matching.discrepancies) {
            if (each.kind == Kind::Wiring && !traceStrangers(each))
                continue;
            if (seen.emplace(each.kind, each.ops.left, each.ops.right, each.subject).second)
                m_all.push_back(std::move(each));
        }
        doubtNeighbours();
        doubtEqualizedWeights(m_all, *m_matching.models.left, m_matching.isLive.left);
        std::ranges::stable_sort(m_all, {}, [&](const Discrepancy& each) { return placeOf(each); });
        return std::move(m_all);
    }

private:
    const Step& step(Side side, StepId id) const { return (*m_matching.models[side])[id]; }

    // Dropout that the right side has dropped is a rewrite. Any other training on one side alone is a difference.
    void addTraining()
    {
        const auto count = [&](Side side, bool ofNorms) {
            const LoweredModel& model = *m_matching.models[side];
            return std::ranges::count_if(model.traits.trainingOps, [&](OpId op) {
                return (model.layers.ops().kind(op) == OpKind::BatchNorm) == ofNorms;
            });
        };
        const LoweredModel& right = *m_matching.models.right;
        const bool keepsDropout = std::ranges::any_of(right.results, [&](const auto& result) {
            return right.layers.ops().kind(result.first) == OpKind::Dropout;
        });
        for (const bool ofNorms : {true, false}) {
            const BySide<std::ptrdiff_t> counts = {count(Side::Left, ofNorms), count(Side::Right, ofNorms)};
            if (counts.right == 0 && (counts.left == 0 || (!ofNorms && !keepsDropout)))
                continue;
            const Side side = counts.left > counts.right ? Side::Left : Side::Right;
            const LoweredModel& model = *m_matching.models[side];
            Discrepancy training{
                .kind = Kind::Training, .subject = ofNorms ? "norm" : "dropout", .isReal = counts.left != counts.right};
            for (const OpId op : model.traits.trainingOps) {
                if ((model.layers.ops().kind(op) == OpKind::BatchNorm) == ofNorms)
                    training.suspects.push_back({side, op});
            }
            training.ops[side] = training.suspects.front().op;
            m_all.push_back(std::move(training));
        }
    }

    // False if they are all part of an earlier leftover.
    bool traceStrangers(Discrepancy& wiring)
    {
        BySide<std::vector<StepId>> strangers;
        bool meetsEarlier = false;
        for (const Side side : bothSides) {
            std::vector<StepId> next = wiring.others[side];
            while (!next.empty()) {
                const StepId id = next.back();
                next.pop_back();
                if (id == StepId::None || m_matching.isAccountedFor[side][id])
                    continue;
                if (const auto [owner, isNew] = m_owners[side].tryEmplace(id, m_all.size()); !isNew) {
                    meetsEarlier = meetsEarlier || *owner != m_all.size();
                    continue;
                }
                strangers[side].push_back(id);
                for (const Value& operand : step(side, id).operands)
                    next.push_back(operand.step);
            }
            std::ranges::sort(strangers[side]);
        }
        if (strangers.left.empty() && strangers.right.empty())
            return !meetsEarlier;
        wiring.others = strangers;
        wiring.kind = strangers.left.empty() || strangers.right.empty() ? Kind::OneSided : Kind::Replaced;
        for (const Side side : bothSides)
            wiring.ops[side] = strangers[side].empty() ? OpId::None : step(side, strangers[side].front()).op;
        wiring.isReal =
            wiring.isReal && (wiring.kind == Kind::OneSided ? changesResult(wiring) : computesOtherwise(wiring));
        return true;
    }

    bool hasAny(const Discrepancy& region, const std::function<bool(const Step&)>& test) const
    {
        return std::ranges::any_of(bothSides, [&](Side side) {
            return std::ranges::any_of(region.others[side], [&](StepId id) { return test(step(side, id)); });
        });
    }

    // Steps that part and meet again with no weight among them may cancel, as taking the maximum from scores does.
    bool changesResult(const Discrepancy& region) const
    {
        if (hasAny(region, [](const Step& each) { return each.kind >= StepKind::Copy; }) ||
            !hasAny(region, [](const Step& each) { return !onlyMoves(each.kind); }))
            return false;
        // A scale whose values are absent may be all ones.
        const auto isUnread = [](const Step& each) {
            return each.kind == StepKind::Affine &&
                   (each.scale().numbers->isAbsent() || each.offset().numbers->isAbsent());
        };
        if (!hasAny(region, std::not_fn(isUnread)))
            return false;
        if (hasAny(region, [](const Step& each) { return each.kind <= StepKind::Affine; }))
            return true;
        const Side side = region.others.left.empty() ? Side::Right : Side::Left;
        const bool isBeforeSoftmax = step(side, region.steps[side]).kind == StepKind::Softmax;
        return !isBeforeSoftmax || !hasAny(region, [](const Step& each) { return each.kind == StepKind::Greatest; });
    }

    // One step for one of another kind.
    bool computesOtherwise(const Discrepancy& region) const
    {
        if (region.others.left.size() != 1 || region.others.right.size() != 1)
            return false;
        return !hasAny(region, [](const Step& each) { return each.kind == StepKind::Opaque || onlyMoves(each.kind); });
    }

    static bool isStructural(const Discrepancy& each) { return each.kind >= Kind::Wiring && each.kind <= Kind::Opaque; }

    // Whether the steps around it may have been changed to make up for it.
    bool mayBeMadeUpFor(const Discrepancy& each) const
    {
        return isStructural(each) && (!each.isReal || (each.kind != Kind::Wiring && hasAny(each, [](const Step& one) {
                                                           return one.kind == StepKind::Affine || onlyMoves(one.kind);
                                                       })));
    }

    // Two differences side by side may be one rewrite that no rule covers, such as a sum in another order.
    void doubtNeighbours()
    {
        BySide<FlatMap<StepId, std::vector<std::size_t>>> byStep;
        for (std::size_t at = 0; at < m_all.size(); ++at) {
            for (const Side side : bothSides) {
                if (m_all[at].steps[side] != StepId::None && m_all[at].kind != Kind::Absent)
                    byStep[side][m_all[at].steps[side]].push_back(at);
            }
        }
        std::vector<std::size_t> doubted;
        for (std::size_t at = 0; at < m_all.size(); ++at) {
            const Discrepancy& own = m_all[at];
            for (const Side side : own.kind == Kind::Absent ? std::span<const Side>() : std::span(bothSides)) {
                for (const StepId touched : stepsTouchedBy(own, side)) {
                    for (const std::size_t other : byStep[side].valueOr(touched, {})) {
                        const Discrepancy& next = m_all[other];
                        if (other != at &&
                            ((isStructural(own) && isStructural(next)) || mayBeMadeUpFor(own) || mayBeMadeUpFor(next)))
                            doubted.insert(doubted.end(), {at, other});
                    }
                }
            }
        }
        for (const std::size_t at : doubted) {
            if (mayBeUndone(m_all[at]))
                m_all[at].isReal = false;
        }
    }

    // No later step can undo another window over the very same data, or an input of other sizes.
    bool mayBeUndone(const Discrepancy& each) const
    {
        if (each.kind != Kind::Setting)
            return each.kind < Kind::Training;
        const StepId from = step(Side::Right, each.steps.right).operands[0].step;
        return from == StepId::None ||
               m_matching.twins[from].left != step(Side::Left, each.steps.left).operands[0].step;
    }

    std::vector<StepId> stepsTouchedBy(const Discrepancy& each, Side side) const
    {
        std::vector<StepId> own = each.kind == Kind::Wiring ? std::vector<StepId>() : each.others[side];
        if (each.steps[side] != StepId::None)
            own.push_back(each.steps[side]);
        std::vector<StepId> touched = own;
        for (const StepId id : own) {
            for (const Value& operand : step(side, id).operands)
                touched.push_back(operand.step);
        }
        return touched;
    }

    // The share of a side's ops that come before it.
    double placeOf(const Discrepancy& each) const
    {
        const auto isInput = [](const Step& one) { return one.kind == StepKind::Input; };
        if (each.kind == Kind::Training || each.kind == Kind::Input ||
            (each.kind == Kind::OneSided && hasAny(each, isInput)))
            return -1;
        const Side side = each.ops.left != OpId::None ? Side::Left : Side::Right;
        const OpRoles& ops = m_matching.models[side]->layers.ops();
        const auto share = static_cast<double>(ops.position(each.ops[side])) / static_cast<double>(ops.order().size());
        if (side == Side::Left || each.steps.left == StepId::None)
            return each.kind == Kind::Output ? 2 : share;
        const OpRoles& left = m_matching.models.left->layers.ops();
        return (left.position(step(Side::Left, each.steps.left).op) - 0.5) / static_cast<double>(left.order().size());
    }

    const StepMatching& m_matching;
    std::vector<Discrepancy> m_all;
    BySide<FlatMap<StepId, std::size_t>> m_owners;
};

} // namespace

std::vector<Discrepancy> leftoversOf(const StepMatching& matching)
{
    return LeftoverFinder(matching).find();
}

} // namespace twinscope::steps
