#include "engine/conversion/Rewrites.h"

#include "engine/conversion/StepNames.h"
#include "engine/findings/Listing.h"

#include <QStringList>

#include <algorithm>
#include <map>

namespace twinscope::steps {
namespace {

// The layers that one side of a group consists of.
struct GroupSide {
    std::vector<std::pair<OpId, LayerKind>> layers;
    std::size_t workCount = 0;

    GroupSide() = default;
    GroupSide(const LoweredModel& model, const std::vector<OpId>& ops)
    {
        LayerId last = LayerId::None;
        for (const OpId op : ops) {
            if (!computes(model, op))
                continue;
            ++workCount;
            const LayerId layer = model.layers.layerOf(op);
            if (layer == LayerId::None || layer != std::exchange(last, layer))
                layers.emplace_back(op, layer == LayerId::None ? LayerKind::Op : model.layers[layer].kind);
        }
    }

    std::vector<OpId> opsWhere(bool (*test)(LayerKind)) const
    {
        std::vector<OpId> ops;
        for (const auto& [op, kind] : layers) {
            if (test(kind))
                ops.push_back(op);
        }
        return ops;
    }
};

bool isScaling(LayerKind kind)
{
    return kind == LayerKind::BatchNorm || kind == LayerKind::ScaleShift;
}

bool isActivation(LayerKind kind)
{
    return kind != LayerKind::Op && categoryOf(kind) == OpCategory::Activation;
}

bool isProductLayer(LayerKind kind)
{
    return kind >= LayerKind::Linear && kind <= LayerKind::ConvTranspose;
}

class RewriteFinder {
public:
    explicit RewriteFinder(const RewriteEvidence& evidence)
        : m_evidence(evidence)
        , m_models(evidence.matching.models)
        , m_titles(evidence.titles)
    {
    }

    Findings find(std::vector<OpGroup>& groups) &&
    {
        for (OpGroup& group : groups)
            classify(group);
        for (const auto& [key, ops] : m_counted)
            wordCounted(key.first, key.second, ops);
        addMovements();
        addConstants();
        addPadding();
        addInterface();
        return std::move(m_findings);
    }

private:
    enum class Counted : std::uint8_t { Folded, FusedActivation, Removed, Spelled };

    void classify(OpGroup& group)
    {
        const BySide<GroupSide> sides = {{*m_models.left, group.ops.left}, {*m_models.right, group.ops.right}};
        group.title = titleOf(group, sides);
        if (group.rewrite == Rewrite::Changed)
            return;
        for (const Side side : bothSides) {
            if (group.rewrite == Rewrite::Removed && !group.ops[side].empty())
                return m_counted[{Counted::Removed, side}].push_back(group.ops[side].front());
        }
        const bool isOneForOne = group.ops.left.size() == 1 && group.ops.right.size() == 1;
        group.rewrite = sides.left.workCount > sides.right.workCount   ? Rewrite::Fused
                        : sides.left.workCount < sides.right.workCount ? Rewrite::Decomposed
                        : isOneForOne                                  ? Rewrite::None
                                                                       : Rewrite::Rearranged;
        if (group.rewrite == Rewrite::Rearranged) { // One layer may be folded away while another is split.
            countLostLayers(group, sides, Side::Left);
            countLostLayers(group, sides, Side::Right);
        } else if (group.rewrite != Rewrite::None) {
            const Side shorter = group.rewrite == Rewrite::Fused ? Side::Right : Side::Left;
            if (!countLostLayers(group, sides, opposite(shorter)) && !sides[shorter].layers.empty())
                m_counted[{Counted::Spelled, shorter}].push_back(sides[shorter].layers.back().first);
        }
    }

    // Those of this side that the other has taken into another op. False if there are none.
    bool countLostLayers(OpGroup& group, const BySide<GroupSide>& sides, Side side)
    {
        const GroupSide& other = sides[opposite(side)];
        const auto countLost = [&](Counted what, bool (*test)(LayerKind)) {
            const bool isLost = other.opsWhere(test).empty() && !other.layers.empty();
            const std::vector<OpId> ops = isLost ? sides[side].opsWhere(test) : std::vector<OpId>();
            if (!ops.empty())
                std::ranges::copy(ops, std::back_inserter(m_counted[{what, side}]));
            return !ops.empty();
        };
        const bool isFolded = !other.opsWhere(isProductLayer).empty() && countLost(Counted::Folded, isScaling);
        const bool holdsActivation = !other.layers.empty() && other.layers[0].second != LayerKind::Attention;
        const bool isFused = holdsActivation && countLost(Counted::FusedActivation, isActivation);
        if (isFolded)
            group.rewrite = Rewrite::Folded;
        return isFolded || isFused;
    }

    QString titleOf(const OpGroup& group, const BySide<GroupSide>& sides) const
    {
        constexpr std::size_t mostNamed = 4;
        const auto isNamed = [&](Side side) {
            return sides[side].layers.size() <= mostNamed &&
                   sides[side].opsWhere([](LayerKind kind) { return kind == LayerKind::Op; }).size() < 2;
        };
        const bool takesRight = isNamed(Side::Right) && !sides.right.layers.empty() &&
                                (!isNamed(Side::Left) || sides.right.layers.size() > sides.left.layers.size());
        const Side side = takesRight || group.ops.left.empty() ? Side::Right : Side::Left;
        QStringList names;
        for (const auto& [op, kind] :
             std::span(sides[side].layers).first(std::min(mostNamed, sides[side].layers.size())))
            names << layerNameOf(*m_models[side], op);
        return names.isEmpty() ? layerNameOf(*m_models[side], group.ops[side].back()) : names.join(" + ");
    }

    // "17 BatchNorms and 1 Relu"
    Phrase countedByName(Side side, const std::vector<OpId>& ops, bool isOneOp) const
    {
        std::map<QString, std::size_t> byName;
        for (const OpId op : ops) {
            const LoweredModel& model = *m_models[side];
            const LayerId layer = model.layers.layerOf(op);
            const bool isPart = isOneOp && layer != LayerId::None && model.layers[layer].ops.size() > 2;
            ++byName[isPart ? displayText(model.graph().op(op).type->shownName()) : layerNameOf(model, op)];
        }
        std::vector<std::pair<QString, std::size_t>> counts(byName.begin(), byName.end());
        std::ranges::stable_sort(counts, std::greater(), &std::pair<QString, std::size_t>::second);
        return inlineList(
            counts,
            [](const auto& each) {
                const bool takesS =
                    each.second > 1 && each.first.back().isLetter() && !QString("sxhSXH").contains(each.first.back());
                return say("%1 %2%3", groupedNumber(each.second), each.first,
                           takesS            ? "s"
                           : each.second > 1 ? " layers"
                                             : "");
            },
            5);
    }

    void add(std::string_view kind, const Phrase& headline, Side side = Side::Left, const std::vector<OpId>& ops = {})
    {
        Finding& finding =
            m_findings.emplace_back(Finding{.kind = kind, .headline = headline, .impact = "keeps the outputs"});
        concernOps(finding, ops, side);
    }

    void wordCounted(Counted what, Side side, const std::vector<OpId>& ops)
    {
        const Phrase layers = countedByName(side, ops, what == Counted::Spelled && side == Side::Right);
        const char* are = ops.size() == 1 ? "is" : "are";
        const QString& other = m_titles[opposite(side)];
        switch (what) {
        case Counted::Folded:
            return add("folded-batch-norm", say("%1 %2 folded into weights in %3", layers, are, other), side, ops);
        case Counted::FusedActivation:
            return side == Side::Left
                       ? add("fused-activation", say("%1 %2 fused with the op before in %3", layers, are, other), side,
                             ops)
                       : add("split-activation",
                             say("%1 %2 split off from the layer before in %3", layers, are, m_titles.right), side,
                             ops);
        case Counted::Removed:
            return add("removed-dropout", say("%1 %2 gone from %3", layers, are, other), side, ops);
        case Counted::Spelled:
            return side == Side::Left
                       ? add("decomposed", say("%1 %2 written as several ops in %3", layers, are, other), side, ops)
                       : add("fused",
                             say("%1 in %2 %3 the work of several ops", layers, m_titles.right,
                                 ops.size() == 1 ? "does" : "each do"),
                             side, ops);
        }
    }

    void addMovements()
    {
        BySide<std::vector<OpId>> movements;
        for (const Side side : bothSides) {
            for (const auto& [op, value] : m_models[side]->results) {
                if (const OpKind kind = m_models[side]->graph().op(op).kind;
                    kind >= OpKind::Reshape && kind <= OpKind::Transpose)
                    movements[side].push_back(op);
            }
        }
        const Side more = movements.left.size() > movements.right.size() ? Side::Left : Side::Right;
        if (const std::size_t extra = movements[more].size() - movements[opposite(more)].size(); extra > 0)
            add("merged-reshapes",
                say("%1 has %2 to the same effect", m_titles[more],
                    counted(extra, "more reshape or transpose", "more reshapes and transposes")),
                more, movements[more]);
    }

    void addConstants()
    {
        const BySide<std::size_t> counts = {m_models.left->constantOps.size(), m_models.right->constantOps.size()};
        const Side more = counts.left > counts.right ? Side::Left : Side::Right;
        if (const std::size_t extra = counts[more] - counts[opposite(more)]; extra > 0)
            add("folded-constants",
                say("%1 works out constants and sizes with %2", m_titles[more], counted(extra, "more op")), more,
                m_models[more]->constantOps);
    }

    void addPadding()
    {
        BySide<std::vector<OpId>> same;
        for (const StepId id : m_evidence.matching.twins.ids()) {
            const StepId twin = m_evidence.matching.twins[id].left;
            if (twin == StepId::None || !m_evidence.matching.isLive.right[id])
                continue;
            const BySide<const Step*> steps = {&(*m_models.left)[twin], &(*m_models.right)[id]};
            const Side side = steps.left->padsToSame ? Side::Left : Side::Right;
            if (steps.left->padsToSame != steps.right->padsToSame && steps.left->isPadded &&
                steps.left->settings == steps.right->settings)
                same[side].push_back(steps[side]->op);
        }
        for (const Side side : bothSides) {
            if (!same[side].empty())
                add("explicit-padding",
                    say("The SAME padding of %1 is given in numbers in %2", counted(same[side].size(), "layer"),
                        m_titles[opposite(side)]),
                    side, same[side]);
        }
    }

    void addInterface()
    {
        for (const InputPair& pair : m_evidence.inputs) {
            if (!pair.order.empty())
                add("moved-channels", say("%1 takes %2 with its channels %3", m_titles.right,
                                          tensorLink(m_models.right->graph(), pair.tensors.right, Side::Right),
                                          pair.order.back() == 1 ? "last" : "first"));
        }
        for (const Side side : bothSides) {
            if (const Phrase fixed = fixedSizesOf(m_evidence, side); !fixed.isEmpty())
                add("fixed-sizes", say("%1 has %2", m_titles[side], fixed));
        }
        if (m_evidence.matching.areOutputsReordered)
            add("reordered-outputs", say("%1 gives the outputs in another order", m_titles.right));
        BySide<std::vector<OpId>> around;
        for (const Side side : bothSides) {
            const Analysis& analysis = *m_evidence.stated[side];
            std::ranges::copy_if(analysis.graph().ops(), std::back_inserter(around[side]),
                                 [&](OpId op) { return analysis.purpose(op) != Purpose::Model; });
        }
        const Side more = around.left.size() > around.right.size() ? Side::Left : Side::Right;
        if (const std::size_t extra = around[more].size() - around[opposite(more)].size(); extra > 2)
            add("removed-training-ops",
                say("%1 has %2 for training and saving, which no output needs", m_titles[more],
                    counted(extra, "more op")),
                more, around[more]);
    }

    const RewriteEvidence& m_evidence;
    Models m_models;
    const BySide<QString>& m_titles;
    std::map<std::pair<Counted, Side>, std::vector<OpId>> m_counted;
    Findings m_findings;
};

} // namespace

Findings findRewrites(std::vector<OpGroup>& groups, const RewriteEvidence& evidence)
{
    return RewriteFinder(evidence).find(groups);
}

Phrase fixedSizesOf(const RewriteEvidence& evidence, Side side)
{
    std::vector<Phrase> inputs;
    std::optional<std::int64_t> batch;
    for (const InputPair& pair : evidence.inputs) {
        const BySide<const Shape*> shapes = {&evidence.stated.left->shapes().shape(pair.tensors.left),
                                             &evidence.stated.right->shapes().shape(pair.tensors.right)};
        bool fixesOthers = false;
        for (std::int64_t axis = 0; pair.fits && axis < shapes[side]->rank(); ++axis) {
            const BySide<Dim> dims = {(*shapes.left)[pair.order.empty() ? axis : pair.order[axis]],
                                      (*shapes.right)[axis]};
            if (!dims[side].isInteger() || dims[opposite(side)].isInteger())
                continue;
            batch = axis == 0 ? dims[side].toInteger() : batch;
            fixesOthers = fixesOthers || axis > 0;
        }
        if (fixesOthers)
            inputs.push_back(say("%1 fixed at %2", tensorLink(evidence.stated[side]->graph(), pair.tensors[side], side),
                                 evidence.stated[side]->shapes().text(pair.tensors[side])));
    }
    return inputs.empty() && batch ? say("the batch fixed at %1", *batch) : inlineList(inputs);
}

} // namespace twinscope::steps
