#include "app/panels/CheckpointPage.h"

#include "app/panels/PlainWidgets.h"

#include <QBoxLayout>
#include <QLabel>

namespace twinscope {

CheckpointPage::CheckpointPage(const WeightWork& work)
    : QSplitter(Qt::Vertical)
    , m_work(work)
    , m_verdict(wrappedLabel())
    , m_keys(new CheckpointTable)
    , m_summary(new WeightSummary)
    , m_slice(new SliceView)
{
    constexpr int summaryWidth = 320;
    m_verdict->setAccessibleName(tr("Comparison"));
    m_verdict->setContentsMargins(12, 8, 12, 8);
    auto* above = new QWidget;
    auto* column = new QVBoxLayout(above);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_verdict);
    column->addWidget(m_keys, 1);
    auto* below = new QWidget;
    auto* row = new QHBoxLayout(below);
    row->setContentsMargins({});
    m_summary->setFixedWidth(summaryWidth);
    m_summary->setContentsMargins(12, 8, 0, 6);
    row->addWidget(m_summary, 0, Qt::AlignTop);
    row->addWidget(m_slice, 1);
    addWidget(above);
    addWidget(below);
    setChildrenCollapsible(false);
    setSizes({580, 420});
    setFocusProxy(m_keys);

    connect(m_keys, &CheckpointTable::currentKeyChanged, this, &CheckpointPage::refresh);
    connect(m_summary, &WeightSummary::chosenChanged, this, [this] { m_slice->setWeight(m_summary->chosen()); });
    connect(&work, &WeightWork::progressed, this, &CheckpointPage::showComparison);
    connect(&work, &WeightWork::checkedChanged, this, &CheckpointPage::showFindings);
}

void CheckpointPage::showDocument(const DocumentPtr& document)
{
    m_document = document;
    m_keys->showDocument(document);
    showComparison();
}

void CheckpointPage::showComparison()
{
    const bool isPair = m_document && m_document->hasTwoSides();
    const WeightComparison* comparison = isPair ? m_work.comparison() : nullptr;
    QStringList lines;
    const Conversion* conversion = isPair ? m_work.conversion() : nullptr;
    if (conversion)
        lines << conversion->headline.text() + '.';
    for (const Finding& finding : m_work.findings())
        lines << finding.headline.text() + '.';
    if (comparison && comparison->comparedCount() > 0 && comparison->changedCount() == 0)
        lines << tr("Compared %1, and every value is equal.").arg(counted(comparison->comparedCount(), "tensor"));
    m_verdict->setText(lines.isEmpty() && !comparison ? tr("Comparing the weights…") : lines.join('\n'));
    m_verdict->setVisible(isPair && !m_verdict->text().isEmpty());
    m_keys->showComparison(comparison);
    refresh();
}

void CheckpointPage::showFindings()
{
    QStringList lines;
    for (const Finding& finding : *m_work.checked()) {
        const Phrase example = finding.items.empty() ? Phrase() : say(" (%1)", finding.items.front());
        lines << say("%1%2. %3", finding.headline, example, finding.advice).text().trimmed();
    }
    if (const ModelFile* file = m_document ? m_document->checkpoints.left.get() : nullptr;
        file && !file->checkpoint->graphAdvice.isEmpty())
        lines << file->checkpoint->graphAdvice;
    m_verdict->setText(lines.join('\n'));
    m_verdict->setVisible(!lines.isEmpty());
}

void CheckpointPage::refresh()
{
    const std::string_view key = m_keys->currentKey();
    if (key.empty() || !m_work.list(Side::Left)) {
        m_summary->offer({});
        return;
    }
    ShownWeight shown{.document = m_document, .name = displayText(key), .pair = m_keys->currentPair()};
    for (const Side side : m_document->checkpointSides())
        shown.weights[side] = shown.pair ? shown.pair->weights[side] : m_work.list(side)->named(key);
    if (!shown.hasValues())
        shown.absence = tr("%1 holds no numbers.").arg(shown.name);
    m_summary->offer({shown});
}

} // namespace twinscope
