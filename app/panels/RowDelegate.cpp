#include "app/panels/RowDelegate.h"

#include "app/canvas/Tooltip.h"
#include "app/canvas/Typeface.h"
#include "engine/findings/Shortening.h"

#include <QPainter>

namespace twinscope {
namespace {

constexpr int rowPadding = 8;
constexpr qsizetype maxRowLength = 400;

Phrase fitted(const Phrase& whole, const QFontMetricsF& metrics, double room)
{
    Phrase phrase = shortened(whole, maxRowLength);
    for (qsizetype length = phrase.text().size(); length > 3;) {
        const double width = metrics.horizontalAdvance(phrase.text());
        if (width <= room)
            break;
        length = std::max<qsizetype>(3, std::min<qsizetype>(length - 1, std::ceil(length * room / width)));
        phrase = shortened(whole, length);
    }
    return phrase;
}

} // namespace

QVariant rowData(int role, const std::function<Row()>& make)
{
    switch (role) {
    case rowRole:
        return QVariant::fromValue(make());
    case Qt::DisplayRole:
        return make().text.text();
    case Qt::ToolTipRole:
        return plainTooltip({make().text.text()});
    default:
        return {};
    }
}

void RowDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const Theme& theme = Theme::current();
    const Row row = index.data(rowRole).value<Row>();
    painter->save();
    if (option.state.testFlag(QStyle::State_Selected))
        painter->fillRect(option.rect, option.palette.highlight());
    painter->setRenderHint(QPainter::Antialiasing);
    const double middle = QRectF(option.rect).center().y();
    double left = option.rect.left() + (option.rect.left() == 0 ? 12 : 4);
    double right = option.rect.right() - rowPadding;
    if (row.sign) {
        const QRectF disc = badgeRect({left + 16, middle}, signOf(*row.sign));
        drawBadge(*painter, disc, signOf(*row.sign), theme.colourOf(*row.sign), theme);
        left = disc.right() + rowPadding;
    }
    for (auto badge = row.badges.rbegin(); badge != row.badges.rend(); ++badge) {
        const QRectF pill = badgeRect({right, middle}, badge->text);
        if (pill.left() < (left + option.rect.right()) * 0.45)
            break;
        drawBadge(*painter, pill, badge->text, theme.colourOf(badge->mark), theme);
        right = pill.left() - metrics::badgeGap;
    }

    const QFontMetricsF metrics(option.font);
    const double baseline = std::round(middle + metrics.capHeight() / 2);
    painter->setFont(option.font);
    if (const QString remark = metrics.elidedText(row.remark, Qt::ElideRight, (right - left) * 0.35);
        !remark.isEmpty()) {
        right -= metrics.horizontalAdvance(remark);
        painter->setPen(row.remarkIsGrave ? theme.colourOf(Mark::Problem) : theme.mutedText);
        painter->drawText(QPointF(right, baseline), remark);
        right -= rowPadding;
    }
    const Phrase text = fitted(row.text, metrics, right - left);
    for (const Span& span : text.spans()) {
        const double width = metrics.horizontalAdvance(span.text);
        painter->setPen(theme.colourOf(span.style, row.textColour ? theme.colourOf(*row.textColour) : theme.text));
        painter->drawText(QPointF(left, baseline), span.text);
        if (span.style == SpanStyle::Changed)
            painter->drawLine(QLineF(left, baseline + 2.5, left + width, baseline + 2.5));
        left += width;
    }
    painter->restore();
}

QSize RowDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const
{
    return {60, option.fontMetrics.height() + 10};
}

} // namespace twinscope
