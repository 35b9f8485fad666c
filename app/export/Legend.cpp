#include "app/export/Legend.h"

#include "app/canvas/BoxPainter.h"
#include "app/canvas/ShadeColour.h"
#include "app/canvas/Typeface.h"
#include "engine/diagram/BoxText.h"
#include "engine/diagram/Contents.h"
#include "engine/diagram/ShapeLabel.h"

#include <QPainter>

#include <set>

namespace twinscope {
namespace {

constexpr double legendMargin = 20;
constexpr double legendLineHeight = 22;
constexpr double sampleWidth = 22;
constexpr double entryGap = 16;

struct Usage {
    std::set<OpCategory> families;
    MarkCounts marks;
    std::set<SpanStyle> styles;
    bool hasGhost = false;
    bool hasBand = false;
    bool hasControlEdge = false;
};

void noteUsage(Usage& usage, const PicturePane& pane)
{
    const Scene& scene = *pane.scene;
    const Document& document = scene.outline->document();
    for (int box = 0; box < std::ssize(scene.boxes); ++box) {
        const OutlineNode& node = scene.nodeOf(box);
        if (scene.boxes[box].isOpen)
            continue;
        const Band* band = scene.isBorderTerminal(box) ? nullptr : scene.outline->bandOf(scene.boxes[box].node);
        usage.hasBand = usage.hasBand || (band && band->isRewritten());
        for (const BoxText& step : band ? boxText(scene, box, pane.side).steps : std::vector<BoxText>())
            usage.families.insert(familyOf(step.category));
        usage.marks += node.marks;
        usage.hasGhost = usage.hasGhost || (!node.isOn(pane.side) && !scene.boxes[box].isPassedThrough);
        if ((node.kind == NodeKind::Op || node.kind == NodeKind::Layer) && node.isOn(pane.side) && !node.isInput &&
            !scene.isBorderTerminal(box))
            usage.families.insert(familyOf(categoryShown(*scene.outline, scene.boxes[box].node, pane.side)));
        for (const Stem& stem : scene.boxes[box].stems) {
            const TensorId tensor = stem.tensors[pane.side];
            const Knowledge knowledge =
                tensor == TensorId::None ? Knowledge::Known : document.shapes(pane.side).knowledge(tensor);
            if (knowledge != Knowledge::Known && scene.view.style.showsShapes)
                usage.styles.insert(knowledge == Knowledge::Symbolic ? SpanStyle::Symbol : SpanStyle::Unknown);
        }
    }
    const auto isControl = [&](const SceneEdge& edge) { return edge.isControl(pane.side); };
    usage.hasControlEdge = usage.hasControlEdge || std::ranges::any_of(scene.edges, isControl);
}

// A formula has no spaces to break at, so it goes on to another line only where the page ends.
QStringList linesWithin(const QString& text, double width)
{
    if (textWidth(text, TextRole::Detail) <= width)
        return {text};
    QStringList lines = {QString()};
    for (const QChar character : text) {
        if (!character.isLowSurrogate() && textWidth(lines.back() + character, TextRole::Detail) > width)
            lines << QString();
        lines.back() += character;
    }
    return lines;
}

} // namespace

Legend::Legend(const Picture& picture, double width)
    : m_theme(*picture.theme)
    , m_width(width)
{
    gather(picture);
    QPointF next(legendMargin, legendLineHeight * 0.8);
    for (Entry& entry : m_entries) {
        const bool isHeading = entry.sample == Entry::Sample::Heading;
        const double entryWidth = (isHeading ? 0 : sampleWidth) + textWidth(entry.meaning, TextRole::Detail);
        if (next.x() > legendMargin && (isHeading || next.x() + entryWidth > width - legendMargin))
            next = {legendMargin, next.y() + legendLineHeight};
        entry.position = next - QPointF(isHeading ? sampleWidth : 0, 0);
        next.rx() += entryWidth + entryGap;
        m_height = std::ceil(next.y() + legendLineHeight * 0.8);
    }
}

void Legend::gather(const Picture& picture)
{
    using Sample = Entry::Sample;
    Usage usage;
    for (const PicturePane& pane : picture.panes)
        noteUsage(usage, pane);
    const auto addBox = [this](const BoxLook& look, const QString& meaning) {
        m_entries.push_back({.meaning = meaning, .look = look});
    };
    for (const Badge& badge : badgesOf(usage.marks, bothSides))
        m_entries.push_back({Sample::Badge, m_theme.colourOf(badge.mark), signOf(badge.mark), meaningOf(badge.mark)});
    if (usage.hasBand)
        m_entries.push_back({Sample::Band, m_theme.accent, {}, "one job, done by other ops"});
    if (usage.hasGhost)
        m_entries.push_back({Sample::Ghost, m_theme.boxBorder, {}, "only on the other side"});
    if (usage.styles.contains(SpanStyle::Symbol) && !m_theme.isGrey)
        m_entries.push_back({Sample::Text, m_theme.colourOf(Mark::Dimension), "N", "symbolic dimension"});
    if (usage.styles.contains(SpanStyle::Unknown))
        m_entries.push_back({Sample::Text, m_theme.colourOf(Mark::Problem), "?", "unknown dimension"});
    if (usage.hasControlEdge)
        m_entries.push_back({Sample::DashedLine, m_theme.edge, {}, "control edge"});
    for (const PicturePane& pane : picture.panes) {
        const char* where = picture.panes.size() == 1 ? "" : pane.side == Side::Left ? "left: " : "right: ";
        for (const QString& formula : formulaDefinitions(*pane.scene, pane.side)) {
            for (const QString& line : linesWithin(where + formula, m_width - 2 * legendMargin - sampleWidth))
                m_entries.push_back({Sample::Text, m_theme.colourOf(Mark::Dimension), {}, line});
        }
    }
    if (picture.colouring) {
        m_entries.push_back({Sample::Heading});
        for (const QString& word : QString(picture.colouring->title + ':').split(' ')) {
            const QString longer = QString(m_entries.back().meaning + ' ' + word).trimmed();
            if (textWidth(longer, TextRole::Detail) <= m_width - 2 * legendMargin)
                m_entries.back().meaning = longer;
            else
                m_entries.push_back({Sample::Heading, {}, {}, word});
        }
        for (const Colouring::Key& key : picture.colouring->legend)
            addBox(lookOf(key.shade, m_theme), key.meaning);
        return;
    }
    for (const CategoryKey& key : categoryKeys) {
        if (usage.families.contains(key.category))
            addBox(m_theme.lookOf(key.category, false), key.name);
    }
}

void Legend::paint(QPainter& painter, double top) const
{
    if (m_entries.empty())
        return;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillRect(QRectF(0, top, m_width, 1), m_theme.rule);
    for (const Entry& entry : m_entries) {
        const QPointF start = entry.position + QPointF(0, top);
        paintSample(painter, entry, start);
        drawPhrase(painter, start + QPointF(sampleWidth, 0), entry.meaning, TextRole::Detail, m_theme.mutedText,
                   m_theme);
    }
}

void Legend::paintSample(QPainter& painter, const Entry& entry, QPointF start) const
{
    const QRectF rect = badgeRect(start + QPointF(16, 0), "x");
    painter.setPen(QPen(entry.colour, 1, Qt::DashLine));
    painter.setBrush(Qt::NoBrush);
    switch (entry.sample) {
    case Entry::Sample::Box:
        paintRounded(painter, rect.adjusted(0, 2, 0, -2), 4, entry.look);
        break;
    case Entry::Sample::Band:
        paintRounded(painter, rect, 4, bandLook(m_theme));
        paintRounded(painter, rect.adjusted(3, 4, -3, -4), 2, {m_theme.box, m_theme.boxBorder});
        break;
    case Entry::Sample::Heading:
        break;
    case Entry::Sample::Badge:
        drawBadge(painter, rect, entry.sign, entry.colour, m_theme);
        break;
    case Entry::Sample::Text:
        drawPhrase(painter, start + QPointF(7, 0), entry.sign, TextRole::Title, entry.colour, m_theme);
        break;
    case Entry::Sample::DashedLine:
        painter.drawLine(start, start + QPointF(16, 0));
        break;
    case Entry::Sample::Ghost:
        painter.drawRoundedRect(rect.adjusted(0, 2, 0, -2), 3, 3);
        break;
    }
}

} // namespace twinscope
