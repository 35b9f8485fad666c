#include "engine/diagram/Labelling.h"

#include "engine/diagram/Contents.h"
#include "engine/diagram/LayerNames.h"
#include "engine/findings/Shortening.h"
#include "engine/layers/LayerText.h"

namespace twinscope {
namespace {

constexpr qsizetype maxTypeLength = 48;

// "Conv 3×3" becomes the title "Conv" above "3×3".
void retitle(BoxText& text, const Phrase& type)
{
    const QStringView separators(u" ,·");
    const QString whole = text.subtitle.text();
    text.title = type;
    qsizetype start = type.text().size();
    if (!whole.startsWith(type.text()) || (start < whole.size() && !separators.contains(whole[start])))
        return;
    while (start < whole.size() && separators.contains(whole[start]))
        ++start;
    text.subtitle = start == whole.size() ? Phrase() : Phrase(whole.mid(start));
}

void keepName(BoxText& text)
{
    text.subtitle = {};
    text.notes.clear();
    text.lines.clear();
    std::ranges::for_each(text.steps, keepName);
}

QString groupType(const Outline& outline, NodeId id, Side side)
{
    const OutlineNode& node = outline.node(id);
    if (node.kind == NodeKind::Block)
        return blockKindText(outline, id, side);
    if (outline.showsLayers() && node.section == Purpose::Model)
        return contentsText(outline, id, side);
    const bool isScope = node.kind == NodeKind::Scope && node.scopes[side] != ScopeId::None;
    return isScope && outline.document().graph(side).scope(node.scopes[side]).call != OpId::None ? "Call" : "Scope";
}

} // namespace

std::string typeText(const Op& op)
{
    return op.flags().hasBlankType ? withAsciiLowered(nameOf(op.kind)) : std::string(op.type->shownName());
}

bool isPlainOp(const Outline& outline, Side side, LayerId layer)
{
    return layer == LayerId::None ||
           (outline.layers(side)[layer].ops.size() == 1 && describe(outline.layers(side), layer).isEmpty());
}

QString kindOfStep(const Outline& outline, Side side, BandStep step)
{
    return isPlainOp(outline, side, step.layer) ? displayText(typeText(outline.document().op({side, step.main})))
                                                : kindName(outline.layers(side), step.layer);
}

Phrase typeTitle(const Outline& outline, NodeId id, Side side)
{
    const OutlineNode& node = outline.node(id);
    side = node.isOn(side) && (node.isGroup() || node.ops[side] != OpId::None) ? side : opposite(side);
    if (id == NodeId::Root)
        return outline.document().titles[side];
    if (node.kind == NodeKind::Section)
        return titleOf(node.section);
    if (node.isTerminal() && node.isGroup())
        return node.gathering == Gathering::Inputs ? "Inputs" : "Outputs";
    if (node.isTerminal())
        return node.isInput ? "Input" : "Output";
    if (const Band* band = outline.bandOf(id))
        return shortened(kindOfStep(outline, side, band->sides[side].steps[band->sides[side].lead]), maxTypeLength);
    const LayerId layer = layerShown(outline, id, side);
    const OpId op = layer == LayerId::None ? node.ops[side] : outline.layers(side)[layer].main;
    return shortened(op == OpId::None ? groupType(outline, id, side) : kindOfStep(outline, side, {op, layer}),
                     maxTypeLength);
}

void applyLabelling(BoxText& text, const Outline& outline, NodeId id, Side side, Labelling labelling)
{
    if (labelling == Labelling::Names)
        keepName(text);
    if (labelling != Labelling::Types)
        return;
    text.lines.clear(); // They name weights and constants.
    retitle(text, typeTitle(outline, id, side));
    const OutlineNode& node = outline.node(id);
    if (node.kind == NodeKind::Stack && !node.isTerminal())
        text.title += say("  ×%1", groupedNumber(node.childCount));
    if (text.subtitle.isEmpty() && !text.notes.empty()) {
        text.subtitle = text.notes.front();
        text.notes.erase(text.notes.begin());
    }
    if (const Band* band = outline.bandOf(id); band && band->sides[side].isShortChain) {
        for (std::size_t at = 0; at < text.steps.size(); ++at)
            retitle(text.steps[at], shortened(kindOfStep(outline, side, band->sides[side].steps[at]), maxTypeLength));
    }
}

} // namespace twinscope
