#include "app/export/WebPage.h"

#include "app/canvas/PlacementTools.h"
#include "app/panels/Explanations.h"
#include "app/panels/GroupDetails.h"
#include "app/panels/OpDetails.h"
#include "app/panels/Overview.h"
#include "app/state/Assessment.h"
#include "engine/diagram/Labelling.h"
#include "engine/diagram/Titles.h"
#include "engine/findings/Shortening.h"
#include "engine/graph/OpIds.h"

#include <QCryptographicHash>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QResource>

namespace twinscope {
namespace {

constexpr std::size_t maxPageFindings = 200;
constexpr std::size_t findingsDrawnFirst = 20;
constexpr std::size_t maxPlacesOfFinding = 500;
constexpr qsizetype maxPageText = 400;

QString pageText(const Phrase& phrase)
{
    return shortened(phrase, maxPageText).text();
}

QString leftOutNotice(const Atlas& atlas, const AtlasLimits& limits)
{
    if (atlas.opsLeftOut() == 0)
        return {};
    return QObject::tr("To stay within its limit of %1 and %2 MB, the page leaves out the boxes of %3, and its search "
                       "does not find them. Export a scope with --scope to see all of that one.")
        .arg(counted(limits.boxes, "box", "boxes"), groupedNumber(limits.bytes / 1'000'000),
             counted(atlas.opsLeftOut(), "op"));
}

// What page.js reads, and declares the types of. Markup is kept apart from text, in a list that holds each piece once.
class PageData {
public:
    PageData(const Board& board, const Atlas& atlas, const Picture& look, std::size_t mostBytes)
        : m_board(board)
        , m_document(*board.document)
        , m_atlas(atlas)
        , m_look(look)
        , m_mostBytes(mostBytes)
    {
    }

    QJsonObject model(const Assessment& assessment)
    {
        const std::size_t listed = std::min(assessment.findings.size(), maxPageFindings);
        QJsonArray pictures;
        for (const Atlas::Plate& plate : m_atlas.plates())
            pictures << pictureJson(plate);
        QJsonArray findings;
        for (const Finding& finding : std::span(assessment.findings).first(listed))
            findings << findingJson(finding);
        QJsonArray places;
        for (const Atlas::Place& place : m_atlas.places()) {
            if (m_look.stop.stop_requested())
                throw Stopped();
            places << placeJson(place);
        }
        const std::vector<Span>& verdict = assessment.headline.spans();
        const auto blamed = std::ranges::find_if(verdict, [](const Span& span) { return !span.targets.empty(); });
        Report overview(*m_look.theme);
        reportDocument(overview, m_document);
        return {{"sheets", static_cast<int>(m_board.sheets.size())},
                {"runsRight", m_board.sheets.front().view.style.direction == FlowDirection::Right},
                {"overview", detailsJson(overview)},
                {"blamed", blamed == verdict.end() ? Atlas::none : placeOfFinding(blamed->targets.front())},
                {"pictures", pictures},
                {"places", places},
                {"findings", findings},
                {"findingCount", static_cast<qint64>(assessment.findings.size())}};
    }

    const QJsonArray& markup() const { return m_markup; }
    std::size_t detailsLeftOut() const { return m_detailsLeftOut; }

private:
    int addMarkup(const QString& markup)
    {
        auto known = m_markupPositions.constFind(markup);
        if (known == m_markupPositions.constEnd()) {
            known = m_markupPositions.insert(markup, static_cast<int>(m_markup.size()));
            m_markup << markup;
            m_bytes += markup.size();
        }
        return *known;
    }

    QJsonObject pictureJson(const Atlas::Plate& plate)
    {
        QJsonArray panes;
        for (const QByteArray& pane : plate.panes)
            panes << addMarkup(QString::fromUtf8(pane));
        const auto pair = [](double first, double second) { return QJsonArray{qRound(first), qRound(second)}; };
        return {{"top", plate.top},
                {"size", pair(plate.size.width(), plate.size.height())},
                {"start", pair(plate.start.x(), plate.start.y())},
                {"panes", panes},
                {"legend", addMarkup(QString::fromUtf8(plate.legend))},
                {"legendSize", pair(plate.legendSize.width(), plate.legendSize.height())},
                {"boxesCut", static_cast<qint64>(plate.boxesCut)}};
    }

    // A dimension's story is the window's alone, so its link leads nowhere.
    QJsonObject detailsJson(Report& report)
    {
        reportSizeNames(report, m_document);
        QJsonArray links;
        for (const Report::Link& link : report.links()) {
            const auto* ops = std::get_if<std::vector<OpRef>>(&link);
            links << (ops ? m_atlas.placeOf(ops->front()) : Atlas::none);
        }
        return {{"markup", addMarkup(report.html())}, {"links", links}};
    }

    // A band shows its ops while it is closed, so a finding about one of them goes to the band.
    int placeOfFinding(OpRef op) const
    {
        const int own = m_atlas.placeOf(op);
        int band = own;
        for (int at = own; at != Atlas::none; at = m_atlas.places()[at].parent) {
            const Atlas::Place& place = m_atlas.places()[at];
            band = m_atlas.outlineOf(place).bandOf(place.selection.node) && place.picture != Atlas::none ? at : band;
        }
        return band;
    }

    QJsonObject findingJson(const Finding& finding)
    {
        Report report(*m_look.theme);
        reportFinding(report, finding, finding.headline);
        report.paragraph(report.muted(finding.advice));
        QJsonArray places;
        FlatMap<int, bool> listed;
        for (const OpRef op : finding.ops) {
            const int place = listed.size() < maxPlacesOfFinding ? placeOfFinding(op) : Atlas::none;
            if (place != Atlas::none && listed.tryEmplace(place).second)
                places << place;
        }
        const bool isOnOneSide = finding.mark == Mark::OneSided && !finding.ops.empty();
        const Mark mark = isOnOneSide ? oneSidedMark(finding.ops.front().side) : finding.mark;
        return {{"sign", signOf(mark)},
                {"colour", m_look.theme->colourOf(mark).name()},
                {"headline", pageText(finding.headline)},
                {"impact", pageText(finding.impact)},
                {"places", places},
                {"details", detailsJson(report)}};
    }

    void reportOp(Report& report, const Outline& outline, const Selection& selection) const
    {
        const OpRef op = selection.opRef();
        reportOpTitle(report, m_document, outline.counterparts(), op);
        reportDifference(report, outline, selection);
        const OpGroup* group = groupAt(outline, selection);
        if (group)
            reportOpGroup(report, m_document, *group);
        // Twins in two frameworks have no table in common.
        const OpRef other = m_document.twin(op).isValid() || !m_document.isPair() ? OpRef() : outline.twin(op);
        for (const OpRef shown : {op, other}) {
            if (shown.isValid() && (group || other.isValid()))
                report.heading(say("This op in %1", m_document.titles[shown.side]));
            if (shown.isValid())
                reportOpTable(report, m_document, shown);
        }
    }

    void reportPlace(Report& report, const Atlas::Place& place)
    {
        const Outline& outline = m_atlas.outlineOf(place);
        const auto [side, node, op] = place.selection;
        if (node == NodeId::Root) {
            reportDocument(report, m_document);
        } else if (m_bytes > m_mostBytes) {
            ++m_detailsLeftOut;
            report.paragraph(report.muted("The details of this box are left out, to keep the page within its limit."));
        } else if (op != OpId::None) {
            reportOp(report, outline, place.selection);
        } else if (const Band* band = outline.bandOf(node)) {
            report.title(title(outline, node, side));
            reportOpGroup(report, m_document, *band->group);
        } else {
            reportGroup(report, outline, node, side);
        }
    }

    QJsonObject placeJson(const Atlas::Place& place)
    {
        const Outline& outline = m_atlas.outlineOf(place);
        const auto [ownSide, node, op] = place.selection;
        QJsonArray names;
        QJsonArray titles;
        for (const Side side : outline.sides()) {
            if (place.isRow) {
                const OpRef twin = side == ownSide ? OpRef() : m_document.twin({ownSide, op});
                const OpRef shown = twin.isValid() ? twin : OpRef{ownSide, op};
                names << pageText(qualifiedName(m_document.graph(shown.side), shown.op));
                titles << pageText(m_document.op(shown).label);
                continue;
            }
            const Phrase own = plainTitle(outline, node, side);
            const bool needsFile = place.picture == Atlas::none && node != NodeId::Root;
            names << pageText(fullName(outline, node, side));
            titles << pageText(needsFile ? say("%1: %2", m_document.titles[side], own) : own);
        }
        QStringList types;
        for (const Side side : outline.sides())
            types << pageText(place.isRow ? typeText(m_document.op({ownSide, op})) : typeTitle(outline, node, side));
        types.removeDuplicates();
        Report report(*m_look.theme);
        reportPlace(report, place);
        QJsonObject json{{"sheet", place.sheet},     {"parent", place.parent},
                         {"picture", place.picture}, {"inside", place.inside},
                         {"names", names},           {"titles", titles},
                         {"type", types.join(", ")}, {"details", detailsJson(report)}};
        if (place.isRow)
            json["isRow"] = true;
        if (place.isLeftOut)
            json["isLeftOut"] = true;
        m_bytes += QJsonDocument(json).toJson(QJsonDocument::Compact).size();
        return json;
    }

    const Board& m_board;
    const Document& m_document;
    const Atlas& m_atlas;
    const Picture& m_look;
    std::size_t m_mostBytes;
    QJsonArray m_markup;
    QHash<QString, int> m_markupPositions;
    std::size_t m_bytes = 0;
    std::size_t m_detailsLeftOut = 0;
};

QByteArray pageResource(const char* name)
{
    return QResource(QString(":/page/") + name).uncompressedData();
}

QByteArray colourVariables(const Theme& theme, const QColor& verdict)
{
    const std::pair<const char*, QColor> colours[] = {{"canvas", theme.canvas},
                                                      {"panel", theme.panel},
                                                      {"header", blend(theme.panel, theme.rule, 0.3)},
                                                      {"rule", theme.rule},
                                                      {"box", theme.box},
                                                      {"text", theme.text},
                                                      {"muted", theme.mutedText},
                                                      {"accent", theme.accent},
                                                      {"selected", blend(theme.panel, theme.accent, 0.15)},
                                                      {"spotlight", theme.spotlight},
                                                      {"notice", blend(theme.canvas, theme.spotlight, 0.16)},
                                                      {"verdict", verdict},
                                                      {"verdict-tint", blend(theme.canvas, verdict, verdictTint)}};
    QByteArray text = theme.isDark ? "color-scheme: dark;" : "color-scheme: light;";
    for (const auto& [name, colour] : colours)
        text += QString(" --%1: %2;").arg(QString(name), colour.name()).toUtf8();
    return text;
}

// In one pass, so that nothing in a value is taken for a {{field}}.
QByteArray filledIn(const QByteArray& form, const QHash<QByteArray, QByteArray>& values)
{
    QByteArray filled;
    qsizetype done = 0;
    for (qsizetype start = form.indexOf("{{"); start >= 0; start = form.indexOf("{{", done)) {
        const qsizetype end = form.indexOf("}}", start);
        filled += form.mid(done, start - done) + values.value(form.mid(start + 2, end - start - 2));
        done = end + 2;
    }
    return filled + form.mid(done);
}

} // namespace

Encoded encodeWebPage(const Board& board, const Picture& look, const SceneTools& tools, const AtlasLimits& limits)
{
    const Document& document = *board.document;
    const Assessment assessment = assess(document, look.stop);
    std::vector<OpRef> wanted;
    for (const Finding& finding : assessment.findings) {
        if (!finding.ops.empty() && wanted.size() < findingsDrawnFirst)
            wanted.push_back(finding.ops.front());
    }
    const Atlas atlas(board, look, tools, wanted, limits);
    PageData data(board, atlas, look, limits.bytes);
    const QJsonObject model = data.model(assessment);

    QStringList notices = {leftOutNotice(atlas, limits), plainLayoutNotice(atlas.plainPieces())};
    if (data.detailsLeftOut() > 0)
        notices << QObject::tr("The page leaves out the details of %1, to stay within its limit of %2 MB.")
                       .arg(counted(data.detailsLeftOut(), "box", "boxes"), groupedNumber(limits.bytes / 1'000'000));
    notices.removeAll(QString());
    Phrase details;
    for (const Phrase& detail : assessment.details)
        details += (details.isEmpty() ? "" : " ") + detail;
    const auto escaped = [](const Phrase& phrase) { return phrase.text().toHtmlEscaped().toUtf8(); };
    const Phrase heading =
        document.isPair() ? say("%1 and %2", document.titles.left, document.titles.right) : document.titles.left;
    const QByteArray script = pageResource("sheet.js") + pageResource("page.js");
    const QColor verdict = assessment.verdict ? look.theme->colourOf(*assessment.verdict) : look.theme->rule;
    // In a script element only "</" and "<!" mean anything. The markup holds no comment, since its texts are escaped.
    return {filledIn(pageResource("page.html"),
                     {{"title", escaped(heading)},
                      {"headline", escaped(pageText(assessment.headline))},
                      {"details", escaped(pageText(details))},
                      {"notice",
                       escaped(QStringList(document.warnings + notices << board.narrowingText()).join(' ').trimmed())},
                      {"colours", colourVariables(*look.theme, verdict)},
                      {"style", pageResource("page.css")},
                      {"model", QJsonDocument(model).toJson(QJsonDocument::Compact).replace('<', "\\u003c")},
                      {"markup", QJsonDocument(data.markup()).toJson(QJsonDocument::Compact).replace("</", "<\\/")},
                      {"scriptHash", QCryptographicHash::hash(script, QCryptographicHash::Sha256).toBase64()},
                      {"script", script}}),
            notices.join(' ')};
}

} // namespace twinscope
