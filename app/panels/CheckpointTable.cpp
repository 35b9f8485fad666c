#include "app/panels/CheckpointTable.h"

#include "app/canvas/Theme.h"
#include "app/panels/PlainWidgets.h"
#include "engine/graph/AttributeText.h"

#include <QHeaderView>
#include <QSortFilterProxyModel>

namespace twinscope {

class CheckpointTable::Keys : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void reset(const DocumentPtr& document)
    {
        beginResetModel();
        m_document = document;
        m_rows.clear();
        if (document && document->checkpoint)
            gather();
        endResetModel();
    }

    OpRef variableAt(int row) const
    {
        for (const Side side : {Side::Right, Side::Left}) {
            const KeyCheck* check = m_rows[row].checks[side];
            if (check && !check->request.variables.empty())
                return {side, check->request.variables.front()};
        }
        return {};
    }

    int rowCount(const QModelIndex& parent) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
    }
    int columnCount(const QModelIndex& /*parent*/) const override
    {
        return firstStatusColumn + (m_document ? static_cast<int>(m_document->sides().size()) : 0);
    }

    QVariant headerData(int section, Qt::Orientation /*orientation*/, int role) const override
    {
        if (role != Qt::DisplayRole)
            return {};
        return section < firstStatusColumn ? QStringList{tr("Key"), tr("Shape"), tr("Type")}.at(section)
                                           : displayText(m_document->titles[idAt<Side>(section - firstStatusColumn)]);
    }

    QVariant data(const QModelIndex& index, int role) const override
    {
        const KeyRow& row = m_rows[index.row()];
        const KeyCheck* check =
            index.column() < firstStatusColumn ? nullptr : row.checks[idAt<Side>(index.column() - firstStatusColumn)];
        if (role == Qt::ForegroundRole && check && check->status != KeyStatus::Restores)
            return Theme::current().colourOf(Mark::Problem);
        if (role != Qt::DisplayRole)
            return {};
        switch (index.column()) {
        case 0:
            return displayText(row.key);
        case 1:
            return row.entry ? dimsText(row.entry->dims) : QString();
        case 2:
            return row.entry ? toQString(nameOf(row.entry->type)) : QString();
        default:
            if (!check)
                return row.entry ? tr("unused") : QString();
            return statusPhrase(check->status).text() +
                   (check->proposed ? tr("; its value is in %1").arg(displayText(check->proposed->key)) : QString());
        }
    }

private:
    static constexpr int firstStatusColumn = 3;

    struct KeyRow {
        std::string_view key;
        const CheckpointEntry* entry = nullptr;
        BySide<const KeyCheck*> checks;
    };

    void gather()
    {
        std::map<std::string_view, KeyRow> byKey;
        for (const CheckpointEntry& entry : m_document->checkpoint->checkpoint->entries)
            byKey[entry.key] = {entry.key, &entry};
        for (const Side side : m_document->sides()) {
            for (const KeyCheck& check :
                 m_document->restores[side] ? m_document->restores[side]->keys : std::span<const KeyCheck>()) {
                const std::string_view key = check.stored ? check.stored->key : check.request.key;
                byKey.try_emplace(key, KeyRow{key}).first->second.checks[side] = &check;
            }
        }
        for (const auto& [key, row] : byKey)
            m_rows.push_back(row);
    }

    DocumentPtr m_document;
    std::vector<KeyRow> m_rows;
};

CheckpointTable::CheckpointTable()
    : m_keys(new Keys(this))
    , m_filter(new QSortFilterProxyModel(this))
{
    m_filter->setSourceModel(m_keys);
    m_filter->setFilterKeyColumn(-1);
    m_filter->setFilterCaseSensitivity(Qt::CaseInsensitive);
    setModel(m_filter);
    dressTable(*this, tr("Checkpoint keys"));
    setFrameShape(NoFrame);
    setShowGrid(false);
    setAlternatingRowColors(true);
    setSelectionBehavior(SelectRows);
    setSortingEnabled(true);
    sortByColumn(0, Qt::AscendingOrder);
    horizontalHeader()->setSectionResizeMode(QHeaderView::Interactive);
    horizontalHeader()->setStretchLastSection(true);
    horizontalHeader()->setResizeContentsPrecision(100);
    const auto choose = [this](const QModelIndex& index) {
        if (const OpRef variable = m_keys->variableAt(m_filter->mapToSource(index).row()); variable.isValid())
            emit variableChosen(variable);
    };
    connect(this, &QTableView::clicked, this, choose);
    connect(this, &QTableView::activated, this, choose);
}

void CheckpointTable::showDocument(const DocumentPtr& document)
{
    constexpr int widestColumn = 620;
    m_keys->reset(document);
    for (int column = 0; column < m_filter->columnCount(); ++column)
        setColumnWidth(column, std::clamp(sizeHintForColumn(column) + 30, 110, widestColumn));
}

void CheckpointTable::setQuery(const QString& query)
{
    m_filter->setFilterFixedString(query.trimmed());
}

} // namespace twinscope
