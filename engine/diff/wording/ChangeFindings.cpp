// Words the twins that differ in more than their names. The same change in many ops is one finding.
#include "engine/align/ValueHash.h"
#include "engine/diff/AttributeChanges.h"
#include "engine/diff/WiringChanges.h"
#include "engine/diff/wording/Draft.h"
#include "engine/diff/wording/ValueWords.h"
#include "engine/diff/wording/Words.h"
#include "engine/shapes/Shapes.h"

#include <QHash>

#include <algorithm>

namespace twinscope {
namespace {

// One way in which twins can differ.
struct ChangeKind {
    std::string_view kind;
    bool (*applies)(const Differences&, OpId left);
    std::uint64_t (*key)(const AlignedPair&, OpId left); // Equal for the changes that one finding tells.
    Phrase (*ofOne)(const AlignedPair&, OpId left);      // A sentence without its full stop.
    Phrase (*ofMany)(const AlignedPair&, OpId first, std::size_t count);
    bool itemsDiffer; // Whether each op needs its own sentence, or only its name.
    std::vector<Phrase> (*explain)(const AlignedPair&, OpId first) = nullptr;
};

const Op& opOn(const AlignedPair& pair, OpId left, Side side)
{
    return pair.op(pair.twins(left)[side]);
}

Phrase leftLink(const AlignedPair& pair, OpId left)
{
    return pair.link({Side::Left, left});
}

template <typename Word>
Phrase wordBoth(const AlignedPair& pair, const Word& word)
{
    return onEachSide(pair, {word(Side::Left), word(Side::Right)});
}

Phrase bothTypes(const AlignedPair& pair, OpId left)
{
    const bool sameDomain = opOn(pair, left, Side::Left).type->domain == opOn(pair, left, Side::Right).type->domain;
    return wordBoth(pair, [&](Side side) {
        const OpType& type = *opOn(pair, left, side).type;
        return sameDomain || type.domain.empty() ? Phrase(type.shownName())
                                                 : say("%1 of %2", type.shownName(), type.domain);
    });
}

Phrase wordManyTypes(const AlignedPair& pair, OpId first, std::size_t count)
{
    for (const Side side : bothSides) {
        if (opOn(pair, first, side).constant() && opOn(pair, first, opposite(side)).kind == OpKind::Variable)
            return say("%1 are frozen into constants in %2", counted(count, "variable"), pair.fileName(side));
    }
    return say("%1 are %2", counted(count, "op"), bothTypes(pair, first));
}

std::uint64_t keyOfSettings(const AlignedPair& pair, OpId left)
{
    std::uint64_t key = hashText(opOn(pair, left, Side::Left).type->name);
    for (const std::string_view name : differingSettings(pair, left)) {
        for (const Side side : bothSides) {
            const AttributeValue* value = opOn(pair, left, side).attribute(name);
            key = hashMix(hashMix(key, hashText(name)), value ? hashOf(*value) : 0);
        }
    }
    return key;
}

Phrase wordRewiring(const AlignedPair& pair, OpId left)
{
    const std::optional<BySide<OpRef>> rewired = rewiredInputs(pair, left);
    if (!rewired)
        return say("%1 has %2", leftLink(pair, left), wordBoth(pair, [&](Side side) {
                       return Phrase(counted(opOn(pair, left, side).outputs.size(), "output"));
                   }));
    const BySide<OpRef> sources = *rewired;
    const auto waitsFor = [&](Side side) {
        const std::span<const OpId> awaited = opOn(pair, left, side).controlInputs;
        return std::ranges::find(awaited, sources[side].op) != awaited.end();
    };
    for (const Side side : bothSides) {
        if (sources[opposite(side)].isValid())
            continue;
        const std::span<const Link> theirs = pair.flow(opposite(side)).producers(pair.twins(left)[opposite(side)].op);
        const bool bothRead =
            std::ranges::find(theirs, pair.alignment().twin(sources[side]), &Link::op) != theirs.end();
        return say(waitsFor(side) ? "%1 waits for %2 only in %3"
                   : bothRead     ? "%1 reads %2 more often in %3"
                                  : "%1 reads %2 only in %3",
                   leftLink(pair, left), pair.link(sources[side]), pair.fileName(side));
    }
    if (pair.leftOf(sources.left) == pair.leftOf(sources.right))
        return say("%1 reads %2 through another input or output in %3", leftLink(pair, left), pair.link(sources.left),
                   pair.fileName(Side::Right));
    if (pair.link(sources.left).text() == pair.link(sources.right).text())
        return say("%1 reads %2, which stands for another value in %3", leftLink(pair, left), pair.link(sources.left),
                   pair.fileName(Side::Right));
    return say(waitsFor(Side::Left) && waitsFor(Side::Right) ? "%1 waits for %2" : "%1 reads %2", leftLink(pair, left),
               wordBoth(pair, [&](Side side) { return pair.link(sources[side]); }));
}

Phrase wordShapes(const AlignedPair& pair, OpId left)
{
    const BySide<TensorId> outputs = *outputsOfOtherShape(pair, left);
    return say("%1 is %2", leftLink(pair, left), wordBoth(pair, [&](Side side) {
                   return pair.shapes(side).phrase(pair.shapes(side).variableBehind(outputs[side]).shape);
               }));
}

Phrase bothElementTypes(const AlignedPair& pair, OpId left)
{
    const BySide<TensorId> outputs = *outputsOfOtherType(pair, left);
    return wordBoth(pair, [&](Side side) { return Phrase(nameOf(elementTypeOf(pair, side, outputs[side]))); });
}

bool isConstantPair(const Differences& differences, OpId left)
{
    return opOn(differences.pair, left, Side::Left).kind == OpKind::Constant;
}

bool isWeightPair(const AlignedPair& pair, OpId left)
{
    return pair.content({Side::Left, left}) == Content::Weight;
}

// The one string that is saved along with variables that go by their paths.
bool holdsObjectGraph(const AlignedPair& pair, OpId left)
{
    const Op& op = opOn(pair, left, Side::Left);
    const Constant* constant = op.constant();
    return !pair.areNamesKeys() && op.body == BodyId::Top && constant && constant->type == DataType::String &&
           constant->dims.empty() && pair.analysis(Side::Left).purpose(left) == Purpose::Savers;
}

// A constant that the other graph computes from a size is told with that size arithmetic.
bool hasOtherType(const Differences& differences, OpId left)
{
    const BySide<OpRef> twins = differences.pair.twins(left);
    return differences.changes.flags[left].type &&
           differences.oneSided.groupOf.left[twins.left.op] == OneSidedGroupId::None &&
           differences.oneSided.groupOf.right[twins.right.op] == OneSidedGroupId::None;
}

std::uint64_t noChangeKey(const AlignedPair&, OpId)
{
    return 0;
}

// A constant's value has findings of its own, and so has the training mode.
bool hasOtherSettings(const Differences& differences, OpId left)
{
    if (!differences.changes.flags[left].attributes || sideInTrainingMode(differences.pair, left))
        return false;
    return !isConstantPair(differences, left) ||
           differingSettings(differences.pair, left) != std::vector<std::string_view>{"value"};
}

Phrase wordTrainingMode(const AlignedPair& pair, OpId first, std::size_t count)
{
    const Side side = sideInTrainingMode(pair, first).value_or(Side::Left);
    const bool isNorm = opOn(pair, first, side).kind == OpKind::BatchNorm;
    const Phrase subject =
        count == 1 ? leftLink(pair, first) + " is" : say("%1 are", counted(count, isNorm ? "batch norm" : "dropout"));
    return say("%1 in training mode only in %2", subject, pair.fileName(side));
}

std::vector<Phrase> explainTrainingMode(const AlignedPair& pair, OpId left)
{
    std::vector<Phrase> steps = {
        opOn(pair, left, Side::Left).kind == OpKind::BatchNorm
            ? "In that mode a batch norm uses each batch's own statistics, in place of the stored mean and variance."
            : "In that mode a dropout sets random values to zero and scales the rest, in place of passing all of them "
              "on."};
    if (const Phrase settings = bothSettings(pair, left); !settings.isEmpty())
        steps.push_back(settings + ".");
    return steps;
}

Phrase wordRedefinition(const AlignedPair& pair, OpId left)
{
    const int since =
        std::max(opOn(pair, left, Side::Left).type->redefinedIn, opOn(pair, left, Side::Right).type->redefinedIn);
    return say("opset %1 changed what %2 does, and the opset is %3", since,
               opOn(pair, left, Side::Left).type->shownName(),
               wordBoth(pair, [&](Side side) { return Phrase(opOn(pair, left, side).type->opset); }));
}

Phrase bothDevices(const AlignedPair& pair, OpId left)
{
    return wordBoth(pair, [&](Side side) {
        const std::string_view device = opOn(pair, left, side).notes->device;
        return device.empty() ? Phrase("on any device") : say("on %1", device);
    });
}

constexpr auto changeKinds = std::to_array<ChangeKind>({
    {"changed-type", hasOtherType,
     [](const AlignedPair& pair, OpId left) {
         return hashMix(hashText(opOn(pair, left, Side::Left).type->name),
                        hashText(opOn(pair, left, Side::Right).type->name));
     },
     [](const AlignedPair& pair, OpId left) { return say("%1 is %2", leftLink(pair, left), bothTypes(pair, left)); },
     wordManyTypes, false},
    {"changed-opset",
     [](const Differences& differences, OpId left) -> bool { return differences.changes.flags[left].definition; },
     [](const AlignedPair& pair, OpId left) -> std::uint64_t { return qHash(wordRedefinition(pair, left).text()); },
     [](const AlignedPair& pair, OpId left) {
         return say("%1: %2", leftLink(pair, left), wordRedefinition(pair, left));
     },
     [](const AlignedPair& pair, OpId first, std::size_t count) {
         return say("%1: %2", counted(count, "op"), wordRedefinition(pair, first));
     },
     false},
    {"changed-attributes",
     [](const Differences& differences, OpId left) {
         return differences.changes.flags[left].attributes && sideInTrainingMode(differences.pair, left);
     },
     [](const AlignedPair& pair, OpId left) {
         return hashMix(keyOfSettings(pair, left), sideInTrainingMode(pair, left) == Side::Left ? 1 : 2);
     },
     [](const AlignedPair& pair, OpId left) { return wordTrainingMode(pair, left, 1); }, wordTrainingMode, false,
     explainTrainingMode},
    {"changed-attributes", hasOtherSettings, keyOfSettings,
     [](const AlignedPair& pair, OpId left) { return say("%1: %2", leftLink(pair, left), bothSettings(pair, left)); },
     [](const AlignedPair& pair, OpId first, std::size_t count) {
         return say("%1 %2 ops: %3", count, opOn(pair, first, Side::Left).type->shownName(), bothSettings(pair, first));
     },
     false},
    {"changed-wiring",
     [](const Differences& differences, OpId left) -> bool { return differences.changes.flags[left].wiring; },
     noChangeKey, wordRewiring,
     [](const AlignedPair&, OpId, std::size_t count) { return say("%1 read other inputs", counted(count, "op")); },
     true},
    {"changed-shape",
     [](const Differences& differences, OpId left) {
         const OpChanges flags = differences.changes.flags[left];
         return flags.shape &&
                (!flags.attributes || (isConstantPair(differences, left) && isWeightPair(differences.pair, left)));
     },
     [](const AlignedPair& pair, OpId left) -> std::uint64_t {
         return pair.isInput({Side::Left, left});
     },
     wordShapes,
     [](const AlignedPair& pair, OpId first, std::size_t count) {
         const char* what = pair.isInput({Side::Left, first}) ? "input" : isWeightPair(pair, first) ? "weight" : "op";
         return say("%1 have other shapes", counted(count, what));
     },
     true},
    {"changed-element-type",
     [](const Differences& differences, OpId left) -> bool { return differences.changes.flags[left].elementType; },
     [](const AlignedPair& pair, OpId left) -> std::uint64_t { return qHash(bothElementTypes(pair, left).text()); },
     [](const AlignedPair& pair, OpId left) {
         return say("%1 is %2", leftLink(pair, left), bothElementTypes(pair, left));
     },
     [](const AlignedPair& pair, OpId first, std::size_t count) {
         return say("%1 are %2", counted(count, isWeightPair(pair, first) ? "weight" : "op"),
                    bothElementTypes(pair, first));
     },
     false},
    {"changed-constant",
     [](const Differences& differences, OpId left) {
         return differences.changes.flags[left].attributes && isConstantPair(differences, left) &&
                !isWeightPair(differences.pair, left) && !hasOtherSettings(differences, left);
     },
     noChangeKey,
     [](const AlignedPair& pair, OpId left) {
         return holdsObjectGraph(pair, left)
                    ? say("%1, which lists the model's objects for its checkpoints, has other contents in %2",
                          leftLink(pair, left), pair.fileName(Side::Right))
                    : say("%1 is %2", leftLink(pair, left), bothValues(pair, left, "value"));
     },
     [](const AlignedPair&, OpId, std::size_t count) {
         return say("%1 have other values", counted(count, "constant"));
     },
     true},
    {"changed-device",
     [](const Differences& differences, OpId left) -> bool { return differences.changes.flags[left].device; },
     [](const AlignedPair& pair, OpId left) {
         return hashMix(hashText(opOn(pair, left, Side::Left).notes->device),
                        hashText(opOn(pair, left, Side::Right).notes->device));
     },
     [](const AlignedPair& pair, OpId left) {
         return say("%1 runs %2", leftLink(pair, left), bothDevices(pair, left));
     },
     [](const AlignedPair& pair, OpId first, std::size_t count) {
         return say("%1 run %2", counted(count, "op"), bothDevices(pair, first));
     },
     false},
});

// Whether the op is a float on one side, and on the other an integer with settings that the first does not have.
bool onlyGainsQuantization(const AlignedPair& pair, OpId left)
{
    const std::optional<BySide<TensorId>> outputs = outputsOfOtherType(pair, left);
    return outputs && std::ranges::any_of(bothSides, [&](Side side) {
               return isFloat(elementTypeOf(pair, side, (*outputs)[side])) &&
                      isInteger(elementTypeOf(pair, opposite(side), (*outputs)[opposite(side)])) &&
                      std::ranges::none_of(differingSettings(pair, left), [&](std::string_view name) {
                          return opOn(pair, left, side).attribute(name);
                      });
           });
}

Harm harmOfChange(const Differences& differences, OpId left)
{
    const AlignedPair& pair = differences.pair;
    const BySide<OpRef> twins = pair.twins(left);
    const OpChanges flags = differences.changes.flags[left];
    if (isSavedVariable(pair, twins.left) && isSavedVariable(pair, twins.right) && (flags.shape || flags.elementType))
        return Harm::Restore;
    if (pair.isInput(twins.left))
        return Harm::Interface;
    if (const Purpose purpose = pair.analysis(Side::Left).purpose(left);
        purpose == Purpose::Savers || purpose == Purpose::Unused)
        return purpose == Purpose::Savers ? Harm::Minor : Harm::Training;
    const auto isForward = [&](const Link& link) { return pair.content({Side::Left, link.op}) == Content::Data; };
    const bool isValueOfModel =
        pair.op(twins.left).holdsValue() &&
        (isSavedVariable(pair, twins.left) || std::ranges::any_of(pair.flow(Side::Left).consumers(left), isForward));
    if (pair.content(twins.left) == Content::Data || isValueOfModel)
        return Harm::Model;
    return pair.content(twins.left) == Content::Training ? Harm::Training : Harm::Minor;
}

// The training mode and the precision of the weights each explain much else. The scales that come with a quantized
// type explain nothing.
Harm harmOfKind(const Differences& differences, const ChangeKind& kind, OpId left)
{
    const AlignedPair& pair = differences.pair;
    if (kind.kind == "changed-device")
        return Harm::Training;
    const Harm harm = harmOfChange(differences, left);
    if (harm != Harm::Model)
        return harm;
    if (kind.explain == explainTrainingMode || (kind.kind == "changed-element-type" && isWeightPair(pair, left)))
        return Harm::Cause;
    return kind.applies == hasOtherSettings && onlyGainsQuantization(pair, left) ? Harm::Minor : harm;
}

Finding wordChange(const Differences& differences, const ChangeKind& kind, std::span<const OpRef> ops,
                   std::size_t itemLimit)
{
    const AlignedPair& pair = differences.pair;
    const OpId first = ops.front().op;
    const bool isOfShape = kind.kind == "changed-shape";
    Finding finding{.kind = kind.kind,
                    .mark = isOfShape ? Mark::Dimension : Mark::Changed,
                    .headline = ops.size() == 1 ? kind.ofOne(pair, first) : kind.ofMany(pair, first, ops.size()),
                    .impact = counted(ops.size(), "op")};
    if (kind.explain)
        finding.steps = kind.explain(pair, first);
    const bool isOfDevice = kind.kind == "changed-device";
    if (ops.size() > 1)
        listItems(finding, ops, itemLimit,
                  [&](OpRef op) { return kind.itemsDiffer ? kind.ofOne(pair, op.op) : pair.link(op); });
    else if (!isOfShape && !isOfDevice && differences.changes.flags[first].shape && !isConstantPair(differences, first))
        finding.steps.push_back(say("So %1.", wordShapes(pair, first)));

    if (isOfDevice)
        return finding;

    const bool isOfElementType = kind.kind == "changed-element-type";
    const auto& followers =
        isOfElementType ? differences.changes.elementTypeFollowers : differences.changes.shapeFollowers;
    std::size_t followerCount = 0;
    for (const OpRef op : ops)
        followerCount += followers.valueOr(op.op, 0);
    if (followerCount > 0) {
        finding.advice = say("The %1 of %2 with it.", isOfElementType ? "element type" : "shape",
                             counted(followerCount, "later op changes", "later ops changes"));
        finding.impact += ", " + groupedNumber(followerCount) + " downstream";
    }
    if (harmOfChange(differences, first) == Harm::Restore)
        finding.impact.prepend("breaks restore · ");
    return finding;
}

} // namespace

void draftChanges(const Differences& differences, Drafts& drafts)
{
    FlatMap<std::uint64_t, std::size_t> draftByKey;
    for (const OpId id : differences.pair.flow(Side::Left).order()) {
        if (!differences.changes.flags[id].isChanged())
            continue;
        for (const ChangeKind& kind : changeKinds) {
            if (!kind.applies(differences, id))
                continue;
            const Harm harm = harmOfKind(differences, kind, id);
            const std::uint64_t key =
                hashMix(hashMix(hashText(kind.kind), indexOf(harm)), kind.key(differences.pair, id));
            const auto [position, isNew] = draftByKey.tryEmplace(key, drafts.size());
            if (isNew)
                drafts.push_back({harm, {}, [&](auto ops, std::size_t itemLimit) {
                                      return wordChange(differences, kind, ops, itemLimit);
                                  }});
            drafts[*position].ops.push_back({Side::Left, id});
        }
    }
}

} // namespace twinscope
