#include "app/panels/CheckpointTable.h"

#include "app/canvas/Theme.h"
#include "app/canvas/Tooltip.h"
#include "app/panels/KeyTree.h"
#include "engine/arrival/ArrivalWords.h"
#include "engine/base/NaturalOrder.h"
#include "engine/diff/wording/WeightChanges.h"
#include "engine/graph/AttributeText.h"

#include <QHeaderView>
#include <QSortFilterProxyModel>

namespace twinscope {
namespace {

QString differenceText(const KeyRow& row, const BySide<QString>& titles)
{
    if (row.isOneSided())
        return CheckpointTable::tr("only in %1").arg(displayText(row.entries.left ? titles.left : titles.right));
    if (row.shapesDiffer())
        return row.typesDiffer() ? CheckpointTable::tr("other shape and type") : CheckpointTable::tr("other shape");
    return row.typesDiffer() ? CheckpointTable::tr("other type") : QString();
}

QString joinedDifferences(const KeyRow& row, const BySide<QString>& titles, const WeightPair* pair)
{
    QStringList parts{differenceText(row, titles)};
    for (const Side side : bothSides) {
        if (pair && pair->hasBoth() && pair->weights[side]->tensor.name != row.key)
            parts << CheckpointTable::tr("paired with %1").arg(displayText(pair->weights[side]->tensor.name));
    }
    if (pair && pair->difference)
        parts << twinscope::differenceText(*pair->difference);
    else if (pair && pair->error)
        parts << CheckpointTable::tr("not compared");
    parts.removeAll(QString());
    return parts.join("; ");
}

QString restoreText(const KeyRow& row, Side side)
{
    const KeyCheck* check = row.checks[side];
    if (!check)
        return row.entries[side] ? CheckpointTable::tr("unused") : QString();
    return statusPhrase(check->status).text() +
           (check->proposed ? CheckpointTable::tr("; its value is in %1").arg(displayText(check->proposed->key))
                            : QString());
}

} // namespace

class CheckpointTable::Keys : public QAbstractItemModel {
public:
    static constexpr int searchRole = Qt::UserRole;
    static constexpr int sortRole = Qt::UserRole + 1;

    using QAbstractItemModel::QAbstractItemModel;

    void reset(const DocumentPtr& document)
    {
        beginResetModel();
        m_document = document;
        m_pairs = {};
        m_arrivals = {};
        m_nodes = keyTree(document ? document->keyTable() : std::span<const KeyRow>(),
                          document && !document->models.left ? &document->firstFile().dialect().naming() : nullptr);
        m_columns = {{Content::Key}};
        if (document)
            addColumns(*document);
        endResetModel();
    }

    void compare(const WeightComparison& comparison)
    {
        emit layoutAboutToBeChanged();
        for (const Side side : bothSides) {
            for (const WeightPair& pair : comparison.pairs) {
                if (pair.weights[side])
                    m_pairs.tryEmplace(pair.weights[side]->tensor.name, &pair);
            }
        }
        emit layoutChanged();
    }

    void trace(const ArrivalReport& report)
    {
        emit layoutAboutToBeChanged();
        for (const TensorArrival& arrival : report.arrivals)
            m_arrivals[arrival.source->tensor.name] = &arrival;
        emit layoutChanged();
    }

    const KeyNode& nodeAt(const QModelIndex& index) const { return m_nodes[index.isValid() ? index.internalId() : 0]; }
    const WeightPair* pairOf(std::string_view key) const { return m_pairs.valueOr(key, nullptr); }
    std::size_t nodeCount() const { return m_nodes.size(); }

    OpRef variableAt(const QModelIndex& index) const
    {
        const KeyRow* row = nodeAt(index).row;
        if (const TensorArrival* arrival = row ? m_arrivals.valueOr(row->key, nullptr) : nullptr;
            arrival && !arrival->targets.empty() && !arrival->targets.front()->ops.empty())
            return {Side::Left, arrival->targets.front()->ops.front()};
        for (const Side side : {Side::Right, Side::Left}) {
            const KeyCheck* check = row ? row->checks[side] : nullptr;
            if (check && !check->request.variables.empty())
                return {side, check->request.variables.front()};
        }
        return {};
    }

    QModelIndex index(int row, int column, const QModelIndex& parent) const override
    {
        return hasIndex(row, column, parent) ? createIndex(row, column, nodeAt(parent).children[row]) : QModelIndex();
    }
    QModelIndex parent(const QModelIndex& child) const override
    {
        const int id = nodeAt(child).parent;
        return id > 0 ? createIndex(m_nodes[id].place, 0, id) : QModelIndex();
    }
    int rowCount(const QModelIndex& parent) const override
    {
        return parent.column() > 0 ? 0 : static_cast<int>(nodeAt(parent).children.size());
    }
    int columnCount(const QModelIndex& /*parent*/) const override { return static_cast<int>(m_columns.size()); }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override
    {
        if (role != Qt::DisplayRole || orientation != Qt::Horizontal)
            return {};
        const auto [content, side] = m_columns[section];
        switch (content) {
        case Content::Key:
            return tr("Key");
        case Content::Shape:
            return m_document->hasTwoCheckpoints()
                       ? tr("Shape in %1").arg(displayText(m_document->checkpointTitles[side]))
                       : tr("Shape");
        case Content::Type:
            return tr("Type");
        case Content::Difference:
            return tr("Difference");
        case Content::Restore:
            return displayText(m_document->titles[side]);
        }
        return {};
    }

    QVariant data(const QModelIndex& index, int role) const override
    {
        const KeyNode& node = nodeAt(index);
        if (role == Qt::DisplayRole && index.column() == 0)
            return displayText(node.label);
        if (role == sortRole)
            return toQString(naturalSortKey(data(index, Qt::DisplayRole).toString().toStdString()));
        if (!node.row)
            return branchData(node, m_columns[index.column()], role);
        const KeyRow& row = *node.row;
        if (role == Qt::DisplayRole || role == searchRole)
            return textOf(row, m_columns[index.column()]);
        if (role == Qt::ToolTipRole)
            return plainTooltip({textOf(row, m_columns[index.column()])});
        const std::optional<Mark> mark =
            role == Qt::ForegroundRole ? markOf(row, m_columns[index.column()]) : std::nullopt;
        return mark ? Theme::current().colourOf(*mark) : QVariant();
    }

private:
    enum class Content : std::uint8_t { Key, Shape, Type, Difference, Restore };

    struct Column {
        Content content = Content::Key;
        Side side = Side::Left;
    };

    void addColumns(const Document& document)
    {
        for (const Side side : document.checkpointSides())
            m_columns.insert(m_columns.end(), {{Content::Shape, side}, {Content::Type, side}});
        if (document.hasTwoCheckpoints())
            m_columns.push_back({Content::Difference});
        for (const Side side : document.sides())
            m_columns.push_back({Content::Restore, side});
    }

    static QVariant branchData(const KeyNode& node, Column column, int role)
    {
        if (column.content != Content::Shape || node.valueCounts[column.side] == 0)
            return {};
        if (role == Qt::ForegroundRole)
            return Theme::current().mutedText;
        return role == Qt::DisplayRole ? counted(node.valueCounts[column.side], "value") : QVariant();
    }

    QString textOf(const KeyRow& row, Column column) const
    {
        const CheckpointEntry* entry = row.entries[column.side];
        switch (column.content) {
        case Content::Key:
            return displayText(row.key);
        case Content::Shape:
            return entry ? dimsText(entry->dims) : QString();
        case Content::Type:
            if (entry && entry->sharing != Sharing::None)
                return say("%1, %2", nameOf(entry->type), sharingPhrase(*entry)).text();
            return entry ? toQString(nameOf(entry->type)) : QString();
        case Content::Difference:
            return joinedDifferences(row, m_document->checkpointTitles, pairOf(row.key));
        case Content::Restore:
            if (const TensorArrival* arrival = m_arrivals.valueOr(row.key, nullptr))
                return arrivalPhrase(*arrival).text();
            return m_document->restore(column.side) ? restoreText(row, column.side) : QString();
        }
        return {};
    }

    std::optional<Mark> markOf(const KeyRow& row, Column column) const
    {
        if (column.content == Content::Restore) {
            if (const TensorArrival* arrival = m_arrivals.valueOr(row.key, nullptr))
                return arrival->fate == Fate::Missing ? std::optional(Mark::Problem) : std::nullopt;
            const KeyCheck* check = row.checks[column.side];
            return check && check->status != KeyStatus::Restores ? std::optional(Mark::Problem) : std::nullopt;
        }
        if (m_document->hasTwoCheckpoints() && row.isOneSided())
            return oneSidedMark(row.entries.left ? Side::Left : Side::Right);
        const WeightPair* pair = pairOf(row.key);
        const bool differs =
            (pair && pair->isChanged() && (column.content == Content::Key || column.content == Content::Difference)) ||
            (row.shapesDiffer() && column.content != Content::Type) ||
            (row.typesDiffer() && column.content != Content::Shape);
        return differs ? std::optional(Mark::Changed) : std::nullopt;
    }

    DocumentPtr m_document;
    std::vector<KeyNode> m_nodes = std::vector<KeyNode>(1);
    FlatMap<std::string_view, const WeightPair*> m_pairs;
    FlatMap<std::string_view, const TensorArrival*> m_arrivals;
    std::vector<Column> m_columns = {{Content::Key}};
};

CheckpointTable::CheckpointTable()
    : m_keys(new Keys(this))
    , m_filter(new QSortFilterProxyModel(this))
{
    m_filter->setSourceModel(m_keys);
    m_filter->setFilterKeyColumn(-1);
    m_filter->setFilterCaseSensitivity(Qt::CaseInsensitive);
    m_filter->setFilterRole(Keys::searchRole);
    m_filter->setSortRole(Keys::sortRole);
    m_filter->setRecursiveFilteringEnabled(true);
    setModel(m_filter);
    setAccessibleName(tr("Checkpoint keys"));
    setTextElideMode(Qt::ElideMiddle);
    setUniformRowHeights(true);
    setIndentation(16);
    setProperty("roomy", true);
    setFrameShape(NoFrame);

    setAlternatingRowColors(true);
    setSelectionBehavior(SelectRows);
    setSortingEnabled(true);
    sortByColumn(0, Qt::AscendingOrder);
    header()->setSectionResizeMode(QHeaderView::Interactive);
    header()->setStretchLastSection(true);
    header()->setResizeContentsPrecision(100);
    const auto choose = [this](const QModelIndex& index) {
        if (const OpRef variable = m_keys->variableAt(m_filter->mapToSource(index)); variable.isValid())
            emit variableChosen(variable);
    };
    connect(this, &QTreeView::clicked, this, choose);
    connect(this, &QTreeView::activated, this, choose);
    connect(selectionModel(), &QItemSelectionModel::currentRowChanged, this, &CheckpointTable::currentKeyChanged);
}

void CheckpointTable::showDocument(const DocumentPtr& document)
{
    constexpr int widestColumn = 620;
    m_keys->reset(document);
    setRootIsDecorated(document && !document->models.left);
    unfold();
    for (int column = 0; column < m_filter->columnCount(); ++column) {
        const int wanted = std::max(sizeHintForColumn(column) + 30, header()->sectionSizeHint(column));
        setColumnWidth(column, std::clamp(wanted, 80, widestColumn));
    }
}

void CheckpointTable::setQuery(const QString& query)
{
    m_filter->setFilterFixedString(query.trimmed());
    unfold();
}

// Opening every branch of a vast tree would hold up the window.
void CheckpointTable::unfold()
{
    constexpr std::size_t mostUnfolded = 20'000;
    if (rootIsDecorated() && m_keys->nodeCount() <= mostUnfolded)
        expandAll();
}

void CheckpointTable::showComparison(const WeightComparison* comparison)
{
    if (comparison)
        m_keys->compare(*comparison);
}

void CheckpointTable::showArrivals(const ArrivalReport* report)
{
    if (report)
        m_keys->trace(*report);
}

std::string_view CheckpointTable::currentKey() const
{
    const KeyRow* row = m_keys->nodeAt(m_filter->mapToSource(currentIndex())).row;
    return row ? row->key : std::string_view();
}

const WeightPair* CheckpointTable::currentPair() const
{
    return m_keys->pairOf(currentKey());
}

} // namespace twinscope
