#include "app/panels/ListsPanel.h"

#include "app/panels/ScopeTree.h"

#include <QTabBar>

namespace twinscope {
namespace {

QString withCount(const QString& title, std::size_t count)
{
    return title + "  " + groupedNumber(count);
}

} // namespace

ListsPanel::ListsPanel(Explorer& explorer, Explainer& explainer)
    : m_explorer(explorer)
    , m_explainer(explainer)
    , m_findings(new RowList(tr("Findings")))
    , m_originList(new RowList(tr("Unknown dimensions")))

{
    setDocumentMode(true);
    tabBar()->setDrawBase(false);
    tabBar()->setElideMode(Qt::ElideNone);
    tabBar()->setAccessibleName(tr("Lists"));
    m_findings->wrapRows();
    m_originList->wrapRows();
    addTab(new ScopeTree(explorer), tr("Scopes"));
    addTab(m_findings, {});
    addTab(m_originList, {});

    connect(m_findings, &RowList::chosen, &explainer, &Explainer::showFinding);
    connect(m_originList, &RowList::chosen, this, &ListsPanel::followOrigin);
    connect(&explainer, &Explainer::topicChanged, this, [this] { m_findings->mark(m_explainer.finding()); });
    connect(&explainer, &Explainer::findingsAdded, this, [this] {
        const bool areFirst = m_findings->count() == 0;
        listFindings();
        m_findings->mark(m_explainer.finding());
        const bool isGrave = m_findings->count() > 0 && m_explainer.findingAt(0).severity != Severity::Note;
        const bool deserveTab = m_document->hasTwoSides() ? areFirst : isGrave && m_isNewFile;
        if (deserveTab && m_explorer.selection().isEmpty())
            setCurrentWidget(m_findings);
    });
    connect(&explorer, &Explorer::boardChanged, this, &ListsPanel::showDocument);
}

void ListsPanel::showDocument()
{
    if (m_document == m_explorer.board().document)
        return;
    const DocumentPtr before = std::exchange(m_document, m_explorer.board().document);
    listFindings();
    // A file that is read again keeps the tab that was chosen.
    m_isNewFile = m_document && (!before || before->titles.left != m_document->titles.left ||
                                 before->titles.right != m_document->titles.right);
    if (m_isNewFile) {
        const bool isGrave = std::ranges::any_of(
            m_document->findings(), [](const Finding& finding) { return finding.severity != Severity::Note; });
        setCurrentIndex(m_findings->count() > 0 && (isGrave || m_document->isPair()) ? indexOf(m_findings) : 0);
    }

    m_origins.clear();
    m_originList->setRows(0, {});
    const auto findOrigins = [document = m_document](const std::stop_token& /*stop*/) {
        std::vector<SidedOrigin> origins;
        for (const Side side : document ? document->sides() : std::span<const Side>()) {
            for (const Origin& origin : originsOf(document->shapes(side)))
                origins.push_back({side, origin});
        }
        return origins;
    };
    m_job.startAfterPainting(findOrigins, std::bind_front(&ListsPanel::showOrigins, this));
}

void ListsPanel::listFindings()
{
    const std::size_t count = m_explainer.findingCount();
    const auto word = [this](std::size_t row) {
        const Finding& finding = m_explainer.findingAt(row);
        const bool isOnOneSide = finding.mark == Mark::OneSided && !finding.ops.empty();
        return Row{.sign = isOnOneSide ? oneSidedMark(finding.ops.front().side) : finding.mark,
                   .text = finding.headline,
                   .remark = finding.impact,
                   .remarkIsGrave = finding.severity == Severity::Error};
    };
    m_findings->setRows(count, word);
    setTabText(indexOf(m_findings), withCount(tr("Findings"), count));
    setTabVisible(indexOf(m_findings), count > 0);
}

void ListsPanel::showOrigins(std::vector<SidedOrigin> origins)
{
    m_origins = std::move(origins);
    const auto word = [this](std::size_t row) {
        const auto& [side, origin] = m_origins[row];
        const Phrase birth = birthOf(m_document->shapes(side), origin.symbol);
        const QString name = m_document->shapes(side).sizeNames().otherNameOf(origin.symbol);
        return Row{.sign = Mark::Dimension,
                   .text = m_document->isPair() ? say("%1: %2", m_document->titles[side], birth) : birth,
                   .remark = counted(origin.tensorCount, "tensor") +
                             (name.isEmpty() ? "" : tr(" · %1 in the picture").arg(name))};
    };
    m_originList->setRows(m_origins.size(), word);
    setTabText(indexOf(m_originList), withCount(tr("Sizes"), m_origins.size()));
    setTabToolTip(indexOf(m_originList), tr("Where the dimensions that are not numbers come from"));
    setTabVisible(indexOf(m_originList), !m_origins.empty());
}

void ListsPanel::followOrigin(std::size_t row)
{
    const auto& [side, origin] = m_origins[row];
    const Symbol& symbol = m_document->shapes(side).symbol(origin.symbol);
    m_explorer.goTo(m_explorer.selectionOf({side, m_document->graph(side).producer(symbol.tensor)}));
    m_explainer.showDimension(side, symbol.tensor, std::max(symbol.axis, 0));
}

} // namespace twinscope
