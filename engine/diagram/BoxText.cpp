#include "engine/diagram/BoxText.h"

#include "engine/diagram/Contents.h"
#include "engine/diagram/Labelling.h"
#include "engine/diagram/LayerNames.h"
#include "engine/diagram/ShapeLabel.h"
#include "engine/diagram/Titles.h"
#include "engine/findings/Shortening.h"
#include "engine/graph/AttributeText.h"
#include "engine/layers/LayerText.h"
#include "engine/names/Naming.h"

namespace twinscope {
namespace {

constexpr qsizetype maxContentsLength = 48;
constexpr qsizetype maxNameLength = 24;
constexpr qsizetype maxValueLength = 22;
constexpr std::size_t maxValueLines = 5;

Phrase valueText(const Document& document, OpRef ref)
{
    const Op& op = document.op(ref);
    const Constant* constant = op.constant();
    if (constant && constant->hasValues() && constant->dims.size() <= 1) {
        const QString text = attributeText(constant, 6);
        if (text.size() <= maxValueLength || constant->dims.empty())
            return shortened(text, maxValueLength);
    }
    return op.outputs.empty() ? Phrase()
                              : shortened(shapeLabel(document.shapes(ref.side), op.outputs[0]), maxValueLength + 8);
}

// A weight's name repeats the path of its layer, which the box already stands for.
std::string_view ownPartOf(const Op& value)
{
    std::string_view name = value.label.empty() ? value.type->shownName() : value.label;
    const std::size_t dot = name.rfind('.');
    if (dot != std::string_view::npos && name.find_first_not_of("0123456789", dot + 1) != std::string_view::npos)
        name.remove_prefix(dot + 1);
    return name;
}

BoxLine valueLine(const Outline& outline, OpRef value)
{
    const Document& document = outline.document();
    const Op& op = document.op(value);
    const bool isAnonymous =
        outline.showsLayers() && op.constant() &&
        (onlyRepeats(op.label, op.type->name) || (op.isSynthetic() && op.constant()->elementCount() == 1)) &&
        !outline.marksOf(value).any();
    const std::string_view name = isAnonymous ? "constant" : ownPartOf(op);
    const OpRef twin = outline.twin(value);
    BoxLine line{.kind = BoxLine::Kind::Value,
                 .name =
                     shortened(nameAgainst(name, twin.isValid() && !isAnonymous ? ownPartOf(document.op(twin)) : name),
                               maxNameLength),
                 .value = valueText(document, value),
                 .op = value.op,
                 .mark = gravestMark(outline.marksOf(value), value.side)};
    if (const KeyCheck* check = document.keyCheck(value))
        line.value = check->status == KeyStatus::Restores ? line.value + " ✓" : statusPhrase(check->status);
    return line;
}

// Which of an op's stored operands its box lists. One with a mark or a checkpoint's key is always listed.
enum class Rows : std::uint8_t { All, Computing, None };

bool isListed(const Outline& outline, OpRef value, Rows rows, OperandRole role)
{
    const bool isComputedWith = role == OperandRole::Data || isLearned(role);
    return rows == Rows::All || (rows == Rows::Computing && isComputedWith) || outline.marksOf(value).any() ||
           outline.document().keyCheck(value);
}

void addValueLines(BoxText& text, const Outline& outline, OpRef ref, Rows rows)
{
    std::vector<TensorId> scratch;
    std::vector<OpId> values;
    const std::span<const TensorId> operands = operandsOf(outline.document().graph(ref.side), ref.op, scratch);
    for (std::size_t at = 0; at < operands.size(); ++at) {
        const OpId value = outline.rowFor(ref, operands[at]);
        if (value != OpId::None &&
            isListed(outline, {ref.side, value}, rows, outline.document().op(ref).operand(at).role))
            values.push_back(value);
    }
    if (values.size() > maxValueLines) { // Those with something to say must not be the ones that are cut.
        std::stable_partition(values.begin(), values.end(), [&](OpId value) {
            return outline.marksOf({ref.side, value}).any();
        });
    }
    const std::size_t shown = values.size() > maxValueLines ? maxValueLines - 1 : values.size();
    for (const OpId value : std::span(values).first(shown))
        text.lines.push_back(valueLine(outline, {ref.side, value}));
    if (shown < values.size())
        text.lines.push_back({.name = say("and %1 more", groupedNumber(std::ssize(values) - shown))});
}

Phrase opSubtitle(const Document& document, OpRef ref)
{
    const Op& op = document.op(ref);
    Phrase subtitle = op.name.empty() ? "unnamed" : shortened(typeText(op), maxTitleLength);
    if (const KeyCheck* check = document.keyCheck(ref))
        return subtitle + " · " + statusPhrase(check->status);
    for (const Attribute* attribute : op.attributes) {
        if (document.graph(ref.side).dialect().opTable().roleOf(attribute->name) != AttributeRole::Telling)
            continue;
        const bool needsName =
            std::holds_alternative<std::int64_t>(attribute->value) || std::holds_alternative<IntList>(attribute->value);
        return subtitle + " · " + (needsName ? Phrase(attribute->name) + " " : Phrase()) +
               shortened(attributeText(attribute->value), maxValueLength);
    }
    return op.constant() && op.constant()->hasValues() ? subtitle + " · " + valueText(document, ref) : subtitle;
}

void describeOp(BoxText& text, const Outline& outline, const OutlineNode& node, Side side)
{
    const OpRef ref{side, node.ops[side]};
    const Document& document = outline.document();

    text.subtitle = opSubtitle(document, ref);
    text.mark = gravestMark(outline.marksOf(ref), side);
    text.markIsOwn = text.mark.has_value();
    if (!text.markIsOwn)
        text.mark = gravestMark(node.marks, side);
    if (outline.showsLayers() && node.section == Purpose::Model)
        return;
    addValueLines(text, outline, ref, Rows::All);
    const std::span<const TensorId> results = document.graph(side).top().results;
    const auto isOwn = [&](TensorId result) { return document.op(ref).outputs.contains(result); };
    constexpr std::size_t fewResults = 64; // Beyond this the search would cost more than the note is worth.
    if (results.size() <= fewResults && std::ranges::any_of(results, isOwn))
        text.subtitle += " · output";
}

Phrase groupSubtitle(const Document& document, const OutlineNode& node, Side side)
{
    const QString ops = sizeText(node, side);
    if (node.kind == NodeKind::Stack)
        return say("%1 identical · %2", groupedNumber(node.childCount), ops);
    const bool isScope = node.kind == NodeKind::Scope && node.scopes[side] != ScopeId::None;
    const OpId call = isScope ? document.graph(side).scope(node.scopes[side]).call : OpId::None;
    return call == OpId::None ? Phrase(ops)
                              : say("%1 · %2", shortened(document.op({side, call}).type->name, maxNameLength), ops);
}

// Leaves out of the subtitle a kind that the title has just given.
Phrase withoutRepeat(const Phrase& subtitle, const QString& kind, const std::string& title)
{
    const QString whole = subtitle.text();
    const std::string_view name = lastPart(title);
    if (!whole.startsWith(kind) || onlyRepeats(name, "") || !onlyRepeats(name, kind.toStdString()))
        return subtitle;
    qsizetype start = kind.size();
    while (start < whole.size() && QStringView(u" ,·").contains(whole[start]))
        ++start;
    return start == whole.size()                  ? Phrase()
           : name.starts_with(kind.toStdString()) ? Phrase(whole.mid(start))
                                                  : subtitle;
}

Phrase subtitleOfStep(const Outline& outline, Side side, BandStep step, const std::string& title)
{
    const QString kind = kindOfStep(outline, side, step);
    const Phrase description = isPlainOp(outline, side, step.layer) ? opSubtitle(outline.document(), {side, step.main})
                                                                    : describe(outline.layers(side), step.layer);
    return withoutRepeat(description.isEmpty() ? kind : description, kind, title);
}

// An op or a layer of the model, in a picture of layers.
void describeLayer(BoxText& text, const Outline& outline, NodeId id, Side side)
{
    const OutlineNode& node = outline.node(id);
    const LayerId layer = layerShown(outline, id, side);
    const OpRef op{side, layer == LayerId::None ? node.ops[side] : outline.layers(side)[layer].main};
    if (!op.isValid()) {
        text.subtitle = counted(node.fileOpCounts[side], "op");
        return;
    }
    text.subtitle = subtitleOfStep(outline, side, {op.op, layer}, plainTitle(outline, id, side));
    if (node.kind == NodeKind::Op)
        addValueLines(text, outline, op,
                      layer == LayerId::None            ? Rows::All
                      : isPlainOp(outline, side, layer) ? Rows::Computing
                                                        : Rows::None);
    if (node.isPlumbing || text.category == OpCategory::Layout)
        text.style = BoxStyle::Plumbing;
}

BoxText textOfStep(const Outline& outline, NodeId band, Side side, BandStep step)
{
    std::string name = stepTitle(outline, band, side, step);
    // The name of a scope that holds several of the steps does not tell them apart.
    const auto sharesName = [&](BandStep other) {
        return other.main != step.main && stepTitle(outline, band, side, other) == name;
    };
    if (std::ranges::any_of(outline.bandOf(band)->sides[side].steps, sharesName))
        name = stepTitle(outline, band, side, {step.main});
    const OpCategory category = step.layer == LayerId::None ? outline.document().op({side, step.main}).category()
                                                            : categoryOf(outline.layers(side), step.layer);
    return {.style = category == OpCategory::Layout ? BoxStyle::Plumbing : BoxStyle::Op,
            .title = shortened(name, maxTitleLength),
            .subtitle = subtitleOfStep(outline, side, step, name),
            .category = category,
            .op = step.main};
}

// "+ BatchNorm + Relu": what a lone step has taken in, going by the steps that follow its like on the other side.
Phrase absorbedSteps(const Outline& outline, NodeId id, Side side, const BoxText& lone)
{
    const Band& band = *outline.bandOf(id);
    const BandSide& other = band.sides[opposite(side)];
    if (band.group->rewrite == Rewrite::Changed || !other.isShortChain || lone.category != OpCategory::Layer)
        return {};
    QStringList parts;
    for (const BandStep& step : std::span(other.steps).subspan(other.lead + 1)) {
        const OpCategory category = textOfStep(outline, id, opposite(side), step).category;
        const QString kind = kindOfStep(outline, opposite(side), step);
        if ((category == OpCategory::Normalization || category == OpCategory::Activation) &&
            !lone.subtitle.text().contains(kind, Qt::CaseInsensitive))
            parts << "+ " + kind;
    }
    return parts.join(' ');
}

void describeBand(BoxText& text, const Outline& outline, NodeId id, Side side)
{
    const Band& band = *outline.bandOf(id);
    const BandSide& own = band.sides[side];
    if (own.isShortChain) {
        for (const BandStep& step : own.steps)
            text.steps.push_back(textOfStep(outline, id, side, step));
    } else {
        text.steps.push_back({.style = BoxStyle::Group,
                              .title = shortened(band.group->title, maxTitleLength),
                              .subtitle = counted(band.group->ops[side].size(), "op"),
                              .op = own.steps[own.lead].main});
    }
    BoxText& lead = text.steps[own.isShortChain ? own.lead : 0];
    if (const Phrase note = own.steps.size() == 1 ? absorbedSteps(outline, id, side, lead) : Phrase(); !note.isEmpty())
        lead.notes.push_back(note);
    const auto named = std::ranges::find_if(text.steps, [&](const BoxText& step) {
        return outline.marksOf({side, step.op}).any();
    });
    BoxText& marked = named == text.steps.end() ? lead : *named;
    marked.mark = gravestMark(outline.node(id).marks, side);
    marked.markIsOwn = marked.mark.has_value();
    text.subtitle = shortened(band.group->title, maxContentsLength);
}

void describeGroupOfLayers(BoxText& text, const Outline& outline, NodeId id, Side side)
{
    const OutlineNode& node = outline.node(id);
    if (node.kind == NodeKind::Stack)
        text.title += say("  ×%1", groupedNumber(node.childCount));
    text.subtitle = shortened(contentsText(outline, id, side), maxContentsLength);
    for (const Phrase& note : {node.kind == NodeKind::Stack ? resizingText(outline, id, side) : Phrase(),
                               Phrase(parametersText(outline, id, side))}) {
        if (!note.isEmpty())
            text.notes.push_back(note);
    }
}

// One line for each direction names the first end and counts the others.
void addStubLines(BoxText& text, const Scene& scene, int box, Side side)
{
    for (const bool isOutgoing : {false, true}) {
        std::vector<const Stub*> stubs;
        for (const Stub& stub : scene.boxes[box].stubs) {
            if (stub.isOutgoing == isOutgoing && stub.isOn[side])
                stubs.push_back(&stub);
        }
        if (stubs.empty())
            continue;
        text.lines.push_back(
            {.kind = isOutgoing ? BoxLine::Kind::StubOut : BoxLine::Kind::StubIn,
             .name = (isOutgoing ? "→ " : "← ") + shortened(stubName(scene, box, *stubs.front(), side), maxNameLength),
             .value = stubs.size() == 1 ? Phrase() : say("+%1", groupedNumber(std::ssize(stubs) - 1))});
    }
}

} // namespace

BoxText boxText(const Scene& scene, int box, Side side)
{
    const Outline& outline = *scene.outline;
    const OutlineNode& node = scene.nodeOf(box);
    BoxText text;
    if (!node.isOn(side) || (!node.isGroup() && node.ops[side] == OpId::None))
        return text;
    const NodeId id = scene.boxes[box].node;
    if (scene.isBorderTerminal(box))
        return {.style = BoxStyle::Terminal, .title = frameTitle(scene, box, side)};
    text.title = shortened(title(outline, id, side), maxTitleLength);
    text.category = categoryShown(outline, id, side);
    if (node.isGroup())
        text.badges = badgesOf(node.marks, std::span(&side, 1));
    else if (node.kind == NodeKind::Op)
        describeOp(text, outline, node, side);

    const bool isAmongLayers = outline.showsLayers() && node.section == Purpose::Model;
    if (node.isTerminal()) {
        text.style = BoxStyle::Terminal;
        text.subtitle = node.isGroup()
                            ? counted(node.childCount, node.gathering == Gathering::Inputs ? "input" : "output")
                            : Phrase();
    } else if (outline.bandOf(id)) {
        describeBand(text, outline, id, side);
    } else if (isAmongLayers && (node.kind == NodeKind::Op || node.kind == NodeKind::Layer)) {
        describeLayer(text, outline, id, side);
    } else if (node.isGroup()) {
        text.style = node.kind == NodeKind::Section ? BoxStyle::Section : BoxStyle::Group;
        if (isAmongLayers)
            describeGroupOfLayers(text, outline, id, side);
        else
            text.subtitle = groupSubtitle(outline.document(), node, side);
    }
    applyLabelling(text, outline, id, side, scene.view.style.labelling);
    addStubLines(text.steps.empty() ? text : text.steps.back(), scene, box, side);
    return text;
}

double BoxText::headHeight() const
{
    return metrics::titleHeight + metrics::lineHeight * static_cast<double>((hasSubtitle() ? 1 : 0) + notes.size());
}

double BoxText::height() const
{
    if (!steps.empty()) {
        double sum = -metrics::stepGap;
        for (const BoxText& step : steps)
            sum += step.height() + metrics::stepGap;
        return sum;
    }
    const double linesHeight =
        lines.empty() ? 0 : metrics::linesGap + metrics::lineHeight * static_cast<double>(lines.size());
    return metrics::textTop + headHeight() + linesHeight + metrics::textBottom;
}

Phrase frameTitle(const Scene& scene, int box, Side side)
{
    const NodeId id = scene.boxes[box].node;
    return scene.view.style.labelling == Labelling::Types ? typeTitle(*scene.outline, id, side)
                                                          : shortened(title(*scene.outline, id, side), maxTitleLength);
}

Phrase frameNote(const Scene& scene, int box, Side side)
{
    const OutlineNode& node = scene.nodeOf(box);
    return node.section == Purpose::Model && node.kind != NodeKind::Layer &&
                   scene.view.style.labelling != Labelling::Names
               ? parametersText(*scene.outline, scene.boxes[box].node, side)
               : QString();
}

Phrase stubName(const Scene& scene, int box, const Stub& stub, Side side)
{
    const Outline& outline = *scene.outline;
    const Purpose section = outline.node(stub.other).section;
    const bool namesSection =
        section != Purpose::Model && section != Purpose::SetAside && section != scene.nodeOf(box).section;
    if (namesSection)
        return titleOf(section);
    if (scene.view.style.labelling == Labelling::Types)
        return typeTitle(outline, stub.other, side);
    if (section == Purpose::SetAside || scene.boxOf(stub.other) < 0)
        return fullName(outline, stub.target, side);
    return plainTitle(outline, stub.other, side);
}

std::vector<Badge> badgesOf(const MarkCounts& marks, std::span<const Side> sides)
{
    BySide<std::uint32_t> only;
    std::uint32_t problems = 0;
    for (const Side side : sides) {
        only[side] = marks.only[side];
        problems += marks.problems[side];
    }
    std::vector<Badge> badges;
    for (const auto& [mark, count] : {std::pair(Mark::Problem, problems), std::pair(Mark::Renamed, marks.renamed),
                                      std::pair(Mark::Changed, marks.changed), std::pair(Mark::Removed, only.left),
                                      std::pair(Mark::OneSided, only.right)}) {
        if (count > 0)
            badges.push_back({mark, signOf(mark) + (mark == Mark::Problem ? " " : "") + groupedNumber(count)});
    }
    return badges;
}

std::optional<Mark> gravestMark(const MarkCounts& marks, Side side)
{
    if (marks.problems[side] > 0)
        return Mark::Problem;
    if (marks.renamed > 0)
        return Mark::Renamed;
    if (marks.changed > 0)
        return Mark::Changed;
    return marks.only[side] > 0 ? std::optional(oneSidedMark(side)) : std::nullopt;
}

QString signOf(Mark mark)
{
    constexpr std::array signs = {"≠", "+", "~", "!", "?", "i", "−"};
    return signs.at(static_cast<std::size_t>(mark));
}

QString meaningOf(Mark mark)
{
    constexpr std::array meanings = {"renamed", "only on the right", "changed", "has a problem", "a dimension",
                                     "a note",  "only on the left"};
    return meanings.at(static_cast<std::size_t>(mark));
}

} // namespace twinscope
