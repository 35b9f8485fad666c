#include "app/canvas/Tooltip.h"

#include "engine/diagram/Labelling.h"
#include "engine/diagram/Titles.h"
#include "engine/findings/Shortening.h"
#include "engine/graph/OpIds.h"

namespace twinscope {
namespace {

constexpr qsizetype maxTooltipLine = 160;

QString tensorLine(const Document& document, Side side, TensorId tensor)
{
    const Facts& facts = document.shapes(side).variableBehind(tensor);
    return say("%1  %2  %3", document.graph(side).tensorName(tensor), nameOf(facts.type),
               document.shapes(side).text(facts.shape))
        .text();
}

QStringList boxLines(const Scene& scene, Side side, int box)
{
    const OutlineNode& node = scene.nodeOf(box);
    const Document& document = scene.outline->document();
    QStringList lines{toQString(fullName(*scene.outline, scene.boxes[box].node, side))};
    if (!node.isOn(side))
        lines << QObject::tr("Only in %1").arg(document.titles[opposite(side)]);
    else if (node.isGroup())
        lines << counted(node.fileOpCounts[side], "op");
    else if (node.ops[side] != OpId::None)
        lines << toQString(typeText(document.op({side, node.ops[side]})));
    return lines;
}

QStringList edgeLines(const Scene& scene, Side side, int edge)
{
    const TensorId tensor = scene.edges[edge].tensors[side];
    return {tensor == TensorId::None ? QObject::tr("Control edge")
                                     : tensorLine(scene.outline->document(), side, tensor),
            "→ " + boxLines(scene, side, scene.edges[edge].to).front()};
}

QStringList linesOf(const ScenePart& part)
{
    if (part.kind == ScenePart::Kind::Edge)
        return edgeLines(part.scene, part.side, part.index);
    if (part.kind == ScenePart::Kind::StemLabel)
        return {tensorLine(part.scene.outline->document(), part.side,
                           part.scene.boxes[part.index].stems[part.stem].tensors[part.side])};
    return boxLines(part.scene, part.side, part.index).mid(0, part.scene.isBorderTerminal(part.index) ? 1 : -1);
}

} // namespace

QString exportedTooltip(const ScenePart& part)
{
    QStringList lines = linesOf(part);
    for (QString& line : lines)
        line = shortened(line, maxTooltipLine).text();
    return lines.join('\n');
}

QString plainTooltip(const QStringList& lines)
{
    QStringList escaped;
    for (const QString& line : lines)
        escaped << shortened(line, maxTooltipLine).text().toHtmlEscaped();
    return lines.isEmpty() ? QString() : "<p style='white-space:pre'>" + escaped.join("<br>") + "</p>";
}

QString tooltipFor(const Scene& scene, Side side, const Hit& hit)
{
    const Document& document = scene.outline->document();
    switch (hit.part) {
    case Hit::Part::Nothing:
        return {};
    case Hit::Part::Label:
        return plainTooltip(
            QStringList(tensorLine(document, side, hit.tensor)) +
            QStringList(hit.axis < 0 ? 0 : 1, QObject::tr("Click to see where this dimension comes from.")));
    case Hit::Part::Edge:
        return plainTooltip(edgeLines(scene, side, hit.edge));
    case Hit::Part::Line:
        if (hit.line.kind == BoxLine::Kind::Value)
            return plainTooltip({toQString(qualifiedName(document.graph(side), hit.line.op))});
        return plainTooltip({QObject::tr("This edge is not drawn. Click to go to its other end.")});
    default:
        break;
    }
    QStringList lines = boxLines(scene, side, hit.box);
    if (scene.nodeOf(hit.box).isOn(side) && scene.nodeOf(hit.box).isGroup())
        lines.back() += scene.boxes[hit.box].isOpen ? QObject::tr(". Double-click to fold.")
                                                    : QObject::tr(". Double-click to unfold.");
    return plainTooltip(lines);
}

} // namespace twinscope
