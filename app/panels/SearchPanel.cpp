#include "app/panels/SearchPanel.h"

#include "app/panels/PlainWidgets.h"
#include "engine/diagram/Titles.h"
#include "engine/document/Search.h"
#include "engine/graph/OpIds.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>

namespace twinscope {

SearchPanel::SearchPanel(Explorer& explorer, Explainer& explainer)
    : m_explorer(explorer)
    , m_explainer(explainer)
    , m_box(new QLineEdit)
    , m_heading(headingLabel({}))
    , m_list(new RowList(tr("Search results")))
{
    m_box->setAccessibleName(tr("Search"));
    m_box->setPlaceholderText(tr("Find name, type or shape (Ctrl+F)"));
    m_box->setToolTip(tr("conv\ttext in a name or type\ntype:conv\tin the type alone\npadding=same\tan attribute\n"
                         "3x3x64\ta shape\n/_\\d+$/\ta regular expression"));
    m_box->installEventFilter(this);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_heading);
    column->addWidget(m_list);

    // The button's icon makes Qt read the desktop's icon theme, which the first picture should not wait for.
    connect(m_box, &QLineEdit::textChanged, m_box, [this] { m_box->setClearButtonEnabled(true); });
    connect(m_box, &QLineEdit::textChanged, this, &SearchPanel::search);
    connect(m_list, &RowList::chosen, this, [this](std::size_t row) { m_explorer.goTo(matchAt(row)); });
    connect(&explorer, &Explorer::boardChanged, this, [this](const Arrival& /*arrival*/, bool hasNewOutline) {
        if (hasNewOutline) {
            showMatches({});
            search();
        }
    });
}

void SearchPanel::search()
{
    const bool isActive = m_explorer.hasPicture() && !m_box->text().trimmed().isEmpty();
    m_goesToFirst = false;
    emit activeChanged(isActive);
    if (!isActive) {
        m_job.cancel();
        showMatches({});
        return;
    }
    m_job.start([board = m_explorer.board(), query = m_box->text().trimmed()](
                    const std::stop_token& stop) { return findMatches(board, query, stop); },
                std::bind_front(&SearchPanel::showMatches, this));
}

SearchPanel::Matches SearchPanel::findMatches(const Board& board, const QString& query, const std::stop_token& stop)
{
    const Result<std::vector<OpRef>> found = searchOps(*board.document, query, stop);
    if (!found)
        return {.error = found.error().text()};
    Matches matches{.ops = *found};
    const auto isQuery = [&](std::string_view name) {
        return toQString(name).compare(query, Qt::CaseInsensitive) == 0;
    };
    while (matches.groupsAt < matches.ops.size() && isQuery(board.document->op(matches.ops[matches.groupsAt]).name))
        ++matches.groupsAt;
    for (const Sheet& sheet : board.sheets) {
        const Outline& outline = *sheet.outline;
        for (const NodeId node : outline.descendantsOf(NodeId::Root)) {
            if (!outline.node(node).isGroup() || stop.stop_requested())
                continue;
            const auto side = std::ranges::find_if(outline.sides(), [&](Side each) {
                return outline.node(node).isOn(each) &&
                       (isQuery(plainTitle(outline, node, each)) || isQuery(fullName(outline, node, each)));
            });
            if (side != outline.sides().end())
                matches.groups.push_back({*side, node});
        }
    }
    return matches;
}

Selection SearchPanel::matchAt(std::size_t row) const
{
    const auto& [groups, ops, groupsAt, error] = m_matches;
    if (row >= groupsAt && row < groupsAt + groups.size())
        return groups[row - groupsAt];
    return m_explorer.selectionOf(ops[row < groupsAt ? row : row - groups.size()]);
}

Row SearchPanel::rowAt(std::size_t row) const
{
    const Selection match = matchAt(row);
    if (match.isEmpty())
        return {};
    const Outline& outline = m_explorer.outline(match.side);
    if (match.op == OpId::None)
        return {.text = fullName(outline, match.node, match.side),
                .remark = counted(outline.node(match.node).fileOpCounts[match.side], "op")};
    const Op& op = outline.document().op(match.opRef());
    const std::string_view type = op.type->shownName();
    return {.text = qualifiedName(outline.document().graph(match.side), match.op),
            .remark = op.label.starts_with(type) ? QString() : displayText(type)};
}

void SearchPanel::showMatches(Matches matches)
{
    m_matches = std::move(matches);
    m_heading->setText(counted(static_cast<std::int64_t>(m_matches.size()), "match", "matches"));
    m_list->setRows(m_matches.size(), std::bind_front(&SearchPanel::rowAt, this),
                    m_matches.error.isEmpty()
                        ? tr("Try part of a name, type:Conv, padding=same, 3x3 or /a regular expression/.")
                        : m_matches.error);
    m_explainer.showMatches(m_matches.ops, m_matches.groups);
    if (std::exchange(m_goesToFirst, false))
        step(1);
}

void SearchPanel::step(int direction)
{
    m_goesToFirst = m_job.isBusy();
    if (m_matches.size() == 0 || m_goesToFirst)
        return;
    const int current = m_list->currentIndex().row();
    const int next = current < 0 ? 0 : (current + direction + m_list->count()) % m_list->count();
    m_list->mark(next);
    emit m_list->chosen(next);
}

bool SearchPanel::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() != QEvent::KeyPress)
        return false;
    const auto* press = static_cast<QKeyEvent*>(event);
    const bool isEnter = press->key() == Qt::Key_Return || press->key() == Qt::Key_Enter;
    if (!isEnter && press->key() != Qt::Key_Down && press->key() != Qt::Key_Up)
        return false;
    step(press->key() == Qt::Key_Up || (isEnter && press->modifiers().testFlag(Qt::ShiftModifier)) ? -1 : 1);
    return true;
}

} // namespace twinscope
