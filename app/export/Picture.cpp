#include "app/export/Picture.h"

#include "app/canvas/ScenePainter.h"
#include "app/canvas/Typeface.h"
#include "app/export/Legend.h"
#include "engine/findings/Shortening.h"

#include <QPainter>

namespace twinscope {
namespace {

constexpr double pageMargin = 20;
constexpr double paneHeaderHeight = 32;
constexpr double minPageWidth = 360;

QRectF areaOf(const PicturePane& pane)
{
    return pane.crop.isNull() ? pane.scene->bounds().adjusted(-pageMargin, -pageMargin, pageMargin, pageMargin)
                              : pane.crop;
}

Phrase paneTitle(const PicturePane& pane)
{
    return pane.scene->outline->document().titles[pane.side];
}

bool isStacked(const Picture& picture)
{
    return picture.panes.front().scene->direction() == FlowDirection::Right;
}

// Where each pane goes, below its header if there are two.
std::vector<QRectF> paneRects(const Picture& picture)
{
    const bool hasHeaders = picture.panes.size() > 1;
    std::vector<QRectF> rects;
    QPointF next(0, hasHeaders ? paneHeaderHeight : 0);
    double widest = 0;
    for (const PicturePane& pane : picture.panes) {
        const double titleWidth = hasHeaders ? textWidth(paneTitle(pane).text(), TextRole::Title) + 2 * pageMargin : 0;
        const bool spansLegend = picture.hasLegend && (!hasHeaders || isStacked(picture));
        const QSizeF size(std::ceil(std::max({areaOf(pane).width(), titleWidth, spansLegend ? minPageWidth : 0})),
                          std::ceil(areaOf(pane).height()));
        rects.emplace_back(next, size);
        next += isStacked(picture) ? QPointF(0, size.height() + paneHeaderHeight) : QPointF(size.width(), 0);
        widest = std::max(widest, size.width());
    }
    for (QRectF& rect : rects)
        rect.setWidth(isStacked(picture) ? widest : rect.width());
    return rects;
}

QSizeF sizeWithoutLegend(const Picture& picture)
{
    QSizeF size(0, 0);
    for (const QRectF& rect : paneRects(picture))
        size = size.expandedTo({rect.right(), rect.bottom()});
    return size;
}

// A verdict's headline, broken between words to fit the page.
QStringList verdictLines(const Picture& picture, double pageWidth)
{
    if (!picture.conversion || picture.panes.size() < 2)
        return {};
    const double room = pageWidth - 2 * pageMargin;
    QStringList lines;
    for (const QString& word : picture.conversion->headline.text().split(' ')) {
        if (!lines.isEmpty() && textWidth(lines.back() + ' ' + word, TextRole::Title) <= room)
            lines.back() += ' ' + word;
        else
            lines << shortened(word, static_cast<qsizetype>(room / textWidth("n", TextRole::Title))).text();
    }
    return lines;
}

double verdictHeight(const QStringList& lines)
{
    return lines.isEmpty() ? 0 : paneHeaderHeight + metrics::titleHeight * static_cast<double>(lines.size() - 1);
}

void paintVerdict(QPainter& painter, const Picture& picture, const QStringList& lines, double pageWidth)
{
    const Theme& theme = *picture.theme;
    const QColor colour = theme.colourOf(picture.conversion->verdict);
    if (!picture.isTransparent)
        painter.fillRect(QRectF(0, 0, pageWidth, verdictHeight(lines)), blend(theme.canvas, colour, verdictTint));
    painter.fillRect(QRectF(0, 0, 4, verdictHeight(lines)), colour);
    for (qsizetype at = 0; at < lines.size(); ++at)
        drawPhrase(painter, {pageMargin, paneHeaderHeight / 2 + metrics::titleHeight * static_cast<double>(at)},
                   lines[at], TextRole::Title, theme.text, theme);
}

} // namespace

Picture Picture::of(const Board& board)
{
    Picture picture{.conversion = board.conversion};
    for (const Sheet& sheet : board.sheets) {
        for (const Side side : sheet.outline->sides())
            picture.panes.push_back({sheet.scene, side});
    }
    return picture;
}

QSizeF Picture::size() const
{
    const QSizeF panesSize = sizeWithoutLegend(*this);
    return panesSize + QSizeF(0, verdictHeight(verdictLines(*this, panesSize.width())) +
                                     (hasLegend ? Legend(*this, panesSize.width()).height() : 0));
}

void Picture::paint(QPainter& painter) const
{
    const QSizeF panesSize = sizeWithoutLegend(*this);
    const std::vector<QRectF> rects = paneRects(*this);
    if (!isTransparent)
        painter.fillRect(QRectF({}, size()), theme->canvas);
    const QStringList verdict = verdictLines(*this, panesSize.width());
    if (!verdict.isEmpty())
        paintVerdict(painter, *this, verdict, panesSize.width());
    painter.save();
    painter.translate(0, verdictHeight(verdict));
    for (std::size_t at = 0; at < panes.size(); ++at) {
        const QRectF area = areaOf(panes[at]);
        painter.save();
        if (!panes[at].crop.isNull())
            painter.setClipRect(rects[at]);
        const double indent = isStacked(*this) ? 0 : std::floor((rects[at].width() - area.width()) / 2);
        painter.translate(rects[at].topLeft() - area.topLeft() + QPointF(indent + 0.5, 0.5));
        ScenePainter(panes[at].scene, panes[at].side)
            .paint(
                painter,
                {.theme = theme, .area = area, .stop = stop, .colouring = colouring, .isTransparent = isTransparent});
        painter.restore();
    }
    for (std::size_t at = 0; at < panes.size() && panes.size() > 1; ++at) {
        const QRectF header(rects[at].left(), rects[at].top() - paneHeaderHeight, rects[at].width(), paneHeaderHeight);
        if (!isTransparent)
            painter.fillRect(header, theme->panel);
        drawPhrase(painter, {header.left() + pageMargin, header.center().y()}, paneTitle(panes[at]), TextRole::Title,
                   theme->text, *theme);
        if (at > 0)
            painter.fillRect(
                QRectF(header.topLeft(), isStacked(*this) ? QSizeF(header.width(), 1) : QSizeF(1, panesSize.height())),
                theme->rule);
    }
    if (hasLegend)
        Legend(*this, panesSize.width()).paint(painter, panesSize.height());
    painter.restore();
}

} // namespace twinscope
