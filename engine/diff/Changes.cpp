#include "engine/diff/Changes.h"

#include "engine/diff/AttributeChanges.h"
#include "engine/diff/WiringChanges.h"

#include <algorithm>

namespace twinscope {
namespace {

template <typename Differ>
std::optional<BySide<TensorId>> firstDifferingOutputs(const AlignedPair& pair, OpId left, const Differ& differ)
{
    const BySide<OpRef> twins = pair.twins(left);
    const IdRange<TensorId> ours = pair.op(twins.left).outputs;
    const IdRange<TensorId> theirs = pair.op(twins.right).outputs;
    if (pair.op(twins.left).category() == OpCategory::Saver)
        return std::nullopt;
    // Past the first, outputs of lists that differ in length need not correspond.
    const std::size_t count =
        ours.size() == theirs.size() ? ours.size() : std::min({ours.size(), theirs.size(), std::size_t{1}});
    for (std::size_t at = 0; at < count; ++at) {
        if (differ(pair, {ours[at], theirs[at]}))
            return BySide<TensorId>{ours[at], theirs[at]};
    }
    return std::nullopt;
}

// Follows one kind of difference down both graphs, and keeps it only for the pairs where it starts.
class DifferenceTracer {
public:
    // `differs` says where it shows, and `spreads` where it may enter unseen, as through a changed constant.
    DifferenceTracer(const AlignedPair& pair, const IdVector<OpId, bool>& differs, const IdVector<OpId, bool>& spreads)
        : m_pair(pair)
        , m_differs(differs)
        , m_spreads(spreads)
        , m_isInherited(differs.size(), false)
    {
        if (std::find(differs.begin(), differs.end(), true) == differs.end())
            return;
        trace(Side::Right);
        m_followers = {};
        trace(Side::Left);
    }

    bool startsAt(OpId left) const { return m_differs[left] && !m_isInherited[left]; }
    const FlatMap<OpId, std::size_t>& followers() const { return m_followers; }

private:
    void trace(Side side)
    {
        const Flow& flow = m_pair.flow(side);
        IdVector<OpId, OpId> origins(flow.order().size(), OpId::None);
        for (const OpId id : flow.order()) {
            OpId origin = OpId::None;
            for (const Link& link : flow.producers(id))
                origin = link.isControl() ? origin : std::min(origin, origins[link.op]);
            const OpId left = m_pair.isMatched({side, id}) ? m_pair.leftOf({side, id}) : OpId::None;
            if (left != OpId::None && m_differs[left] && origin != OpId::None) {
                m_isInherited[left] = true;
                ++m_followers[origin];
            }
            if (left != OpId::None && (m_differs[left] || m_spreads[left]))
                origins[id] = origin == OpId::None ? left : origin;
            else if (left == OpId::None || flow.content(id) == Content::Argument) // A size carries it in its values.
                origins[id] = origin;
        }
    }

    const AlignedPair& m_pair;
    const IdVector<OpId, bool>& m_differs;
    const IdVector<OpId, bool>& m_spreads;
    IdVector<OpId, bool> m_isInherited;
    FlatMap<OpId, std::size_t> m_followers;
};

} // namespace

std::optional<BySide<TensorId>> outputsOfOtherShape(const AlignedPair& pair, OpId left)
{
    return firstDifferingOutputs(pair, left, shapesDiffer);
}

std::optional<BySide<TensorId>> outputsOfOtherType(const AlignedPair& pair, OpId left)
{
    return firstDifferingOutputs(pair, left, elementTypesDiffer);
}

Changes findChanges(const AlignedPair& pair, const std::stop_token& stop)
{
    const IdRange<OpId> ops = pair.graph(Side::Left).ops();
    Changes changes;
    changes.flags.resize(ops.size());
    IdVector<OpId, bool> otherShape(ops.size(), false);
    IdVector<OpId, bool> otherType = otherShape;
    IdVector<OpId, bool> otherArgument = otherShape;
    const IdVector<OpId, bool> nowhere = otherShape;
    for (const OpId id : ops) {
        const BySide<OpRef> twins = pair.twins(id);
        OpChanges& flags = changes.flags[id];
        flags.oneSided = !twins.right.isValid();
        if (flags.oneSided || stop.stop_requested())
            continue;
        const Op& ours = pair.op(twins.left);
        const Op& theirs = pair.op(twins.right);
        flags.renamed = ours.name != theirs.name;
        flags.type = (ours.type->name != theirs.type->name || ours.type->domain != theirs.type->domain) &&
                     !(ours.constant() && theirs.constant());
        flags.attributes = !differingSettings(pair, id).empty() || sideInTrainingMode(pair, id);
        flags.wiring = rewiredInputs(pair, id) || outputCountsDiffer(pair, id);
        flags.device = ours.notes->device != theirs.notes->device;
        flags.definition = isRedefined(pair, id);
        otherShape[id] = !listsSaversKeys(pair, twins.left) && outputsOfOtherShape(pair, id);
        otherType[id] = outputsOfOtherType(pair, id).has_value();
        otherArgument[id] = (flags.attributes || flags.type) && pair.content(twins.left) == Content::Argument;
    }
    if (stop.stop_requested())
        return changes;
    changes.ofBodies = findBodyChanges(pair);
    for (const BodyChange& change : changes.ofBodies)
        changes.flags[change.op].bodies = true;
    const DifferenceTracer shapes(pair, otherShape, otherArgument);
    const DifferenceTracer types(pair, otherType, nowhere);
    for (const OpId id : ops) {
        changes.flags[id].shape = shapes.startsAt(id);
        changes.flags[id].elementType = types.startsAt(id);
    }
    changes.shapeFollowers = shapes.followers();
    changes.elementTypeFollowers = types.followers();
    return changes;
}

} // namespace twinscope
