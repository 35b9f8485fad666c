// Paints the rows of the findings, the search results and the scope tree alike: a sign, a phrase and a remark.
#pragma once

#include "app/canvas/Theme.h"
#include "engine/diagram/BoxText.h"

#include <QStyledItemDelegate>

namespace twinscope {

struct Row {
    std::optional<Mark> sign;
    Phrase text;
    std::optional<Mark> textColour;
    QString remark; // At the right, before the badges.
    bool remarkIsGrave = false;
    std::vector<Badge> badges;
};

inline constexpr int rowRole = Qt::UserRole;

// What a model answers for a row, for this delegate, for tooltips and for screen readers.
QVariant rowData(int role, const std::function<Row()>& make);

class RowDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

} // namespace twinscope

Q_DECLARE_METATYPE(twinscope::Row)
