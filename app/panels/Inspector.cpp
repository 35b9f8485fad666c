#include "app/panels/Inspector.h"

#include "app/canvas/Theme.h"
#include "app/panels/Explanations.h"
#include "app/panels/GroupDetails.h"
#include "app/panels/OpDetails.h"
#include "app/panels/Overview.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QTextBrowser>

namespace twinscope {
namespace {

constexpr std::size_t maxStorySteps = 60;

void reportDimension(Report& report, const Shapes& shapes, const Explainer::Dimension& dimension)
{
    report.heading(dimension.story.headline.onSide(dimension.side));
    if (const Shape& shape = shapes.shape(dimension.tensor); dimension.axis < shape.rank()) {
        const Dim dim = shape[dimension.axis];
        report.defineNamesIn(shapes, dimension.side, dim);
        if (const Phrase pictured = shapes.sizeNames().phrase(dim, false); pictured.text() != shapes.text(dim))
            report.paragraph(report.muted(say("The picture writes it as %1.", pictured)));
    }
    std::vector<Phrase> steps;
    for (const Phrase& step :
         std::span(dimension.story.steps).first(std::min(dimension.story.steps.size(), maxStorySteps)))
        steps.push_back(step.onSide(dimension.side));
    report.numbered(steps);
    if (steps.size() < dimension.story.steps.size())
        report.paragraph(report.muted(say("and %1 more steps", dimension.story.steps.size() - steps.size())));
    report.paragraph(report.muted(say("The picture lights this path and %1 with the same origin. Esc turns it off.",
                                      counted(dimension.tensorCount, "tensor"))));
}

} // namespace

QString remedyText(Remedy remedy)
{
    switch (remedy) {
    case Remedy::UniqueNames:
        return QObject::tr("Write a copy with unique names…");
    case Remedy::StableNames:
        return QObject::tr("Write a graph with matching names…");
    case Remedy::MatchingCheckpoint:
        return QObject::tr("Write a matching checkpoint…");
    case Remedy::None:
        break;
    }
    return {};
}

Inspector::Inspector(Explorer& explorer, Explainer& explainer, const WeightWork& work)
    : m_explorer(explorer)
    , m_explainer(explainer)
    , m_work(work)
    , m_page(new QTextBrowser)
    , m_weights(new WeightSummary)
    , m_values(new QPushButton(tr("Values")))
    , m_repair(new QPushButton)
{
    m_page->setAccessibleName(tr("Inspector"));
    m_page->setOpenLinks(false);
    m_page->setTextInteractionFlags(Qt::TextBrowserInteraction | Qt::TextSelectableByKeyboard);
    m_page->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_page->document()->setDocumentMargin(0);
    m_weights->setContentsMargins(0, 4, 0, 0);
    m_values->setFlat(true);
    m_weights->addButton(m_values);
    m_repair->setProperty("primary", true);
    m_repair->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);

    auto* body = new QVBoxLayout(this);
    body->setContentsMargins(12, 10, 8, 8);
    body->setSpacing(8);
    body->addWidget(m_page, 1);
    body->addWidget(m_weights);
    body->addWidget(m_repair);

    connect(&explainer, &Explainer::topicChanged, this, &Inspector::refresh);
    connect(&explorer, &Explorer::selectionChanged, this, [this] {
        const BySide<QString> subject = m_explorer.document() ? m_explorer.document()->titles : BySide<QString>();
        m_isOpening = std::exchange(m_subject, subject) != subject;
        offerWeights();
    });
    connect(&work, &WeightWork::progressed, this, &Inspector::offerWeights);
    connect(m_weights, &WeightSummary::chosenChanged, this,
            [this] { m_values->setVisible(m_weights->chosen().hasValues()); });
    connect(m_values, &QPushButton::clicked, this, &Inspector::valuesRequested);
    connect(m_page, &QTextBrowser::anchorClicked, this, &Inspector::follow);
    connect(m_repair, &QPushButton::clicked, this, [this] {
        emit repairRequested(finding()->remedy, finding()->ops.empty() ? Side::Left : finding()->ops.front().side);
    });
}

const Finding* Inspector::finding() const
{
    return m_explainer.finding() ? &m_explainer.findingAt(*m_explainer.finding()) : nullptr;
}

void Inspector::refresh()
{
    Report report(Theme::current());
    if (m_explorer.document())
        write(report);
    m_links = report.links();
    m_page->setHtml(report.html());
    m_repair->setText(finding() ? remedyText(finding()->remedy) : QString());
    m_repair->setVisible(!m_repair->text().isEmpty());
}

void Inspector::offerWeights()
{
    m_weights->offer(m_isOpening ? std::vector<ShownWeight>() : weightsOfSelection(m_explorer, m_work));
}

const OpGroup* Inspector::selectedGroup() const
{
    const Selection& selection = m_explorer.selection();
    return selection.isEmpty() ? nullptr : groupAt(m_explorer.outline(selection.side), selection);
}

// The why comes before the table, which can be long.
void Inspector::write(Report& report) const
{
    const Document& document = *m_explorer.document();
    const Selection& selection = m_explorer.selection();
    const OpGroup* group = selectedGroup();
    if (selection.op != OpId::None)
        reportOpTitle(report, document, m_explorer.outline(selection.side).counterparts(), selection.opRef());
    if (m_explainer.dimension())
        reportDimension(report, document.shapes(m_explainer.dimension()->side), *m_explainer.dimension());
    else
        explainSelection(report);

    if (group)
        reportOpGroup(report, document, *group);
    if (selection.op != OpId::None) {
        if (group)
            report.heading(say("This op in %1", document.titles[selection.side]));
        reportOpTable(report, document, selection.opRef());
    } else if (!group && !m_explainer.dimension() && !finding()) {
        selection.isEmpty() ? reportDocument(report, document)
                            : reportGroup(report, m_explorer.outline(selection.side), selection.node, selection.side);
    }
    reportSizeNames(report, document);
}

void Inspector::explainSelection(Report& report) const
{
    const Document& document = *m_explorer.document();
    const OpRef op = m_explorer.selection().opRef();
    const bool leadsFinding =
        finding() && (!op.isValid() || (!finding()->ops.empty() &&
                                        (finding()->ops.front() == op || finding()->ops.front() == document.twin(op))));
    const bool isRenamed = op.isValid() && document.changes(op).renamed;
    if (op.isValid() && !leadsFinding && reportDifference(report, m_explorer.outline(op.side), m_explorer.selection()))
        return;
    if (leadsFinding || (finding() && finding()->severity != Severity::Note)) {
        const bool explainsName = isRenamed && finding()->mark == Mark::Renamed && !finding()->steps.empty();
        reportFinding(report, *finding(), explainsName ? "Why the names differ" : finding()->headline);
        if (finding()->remedy == Remedy::None) // Otherwise the button stands for the advice, which names a command.
            report.paragraph(report.muted(finding()->advice));
    }
}

// A link to one op goes there. A link to several lights them all, and goes to the first.
void Inspector::follow(const QUrl& url)
{
    const Report::Link link = m_links.at(url.toString().toUInt());
    if (const auto* dimension = std::get_if<Report::DimensionLink>(&link)) {
        m_explainer.showDimension(dimension->side, dimension->tensor, dimension->axis);
        return;
    }
    const auto& ops = std::get<std::vector<OpRef>>(link);
    if (ops.size() > 1)
        m_explainer.showMatches(ops);
    m_explorer.goTo(m_explorer.selectionOf(ops.front()));
}

} // namespace twinscope
