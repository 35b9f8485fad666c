#include "app/dialogs/ExportDialog.h"

#include "app/export/PictureFile.h"
#include "app/panels/PlainWidgets.h"
#include "engine/diagram/Titles.h"
#include "engine/findings/Shortening.h"

#include <QButtonGroup>
#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QRadioButton>

namespace twinscope {
namespace {

constexpr std::size_t maxPreviewBoxes = 3000;

QComboBox* choiceBox(const QString& name, const QStringList& choices = {})
{
    auto* box = new QComboBox;
    box->setAccessibleName(name);
    box->addItems(choices);
    return box;
}

Selection scopeAround(const Explorer& explorer)
{
    const Selection& selection = explorer.selection();
    if (selection.isEmpty() || selection.op == OpId::None)
        return selection;
    const NodeId parent = explorer.outline(selection.side).node(selection.node).parent;
    return {selection.side, parent == NodeId::Root ? NodeId::None : parent};
}

} // namespace

ExportDialog::ExportDialog(const Explorer& explorer, Picture view, ColourBy colourBy, const QString& folder,
                           QWidget* parent)
    : QDialog(parent)
    , m_board(explorer.board())
    , m_scope(scopeAround(explorer))
    , m_tools(explorer.tools())
    , m_view(std::move(view))
    , m_subjects(new QButtonGroup(this))
    , m_format(choiceBox(tr("Format")))
    , m_direction(choiceBox(tr("Direction"), {tr("Downwards"), tr("Left to right")}))
    , m_labels(choiceBox(tr("Labels"), {tr("Names and types"), tr("Names"), tr("Types")}))
    , m_theme(choiceBox(tr("Theme"), {tr("Light"), tr("Dark"), tr("Grey, for print")}))
    , m_colourBy(choiceBox(tr("Colour by")))
    , m_shapes(new QCheckBox(tr("&Shapes on the edges")))
    , m_legend(new QCheckBox(tr("Add a le&gend")))
    , m_transparent(new QCheckBox(tr("Transparent &background")))
    , m_editableText(new QCheckBox(tr("&Editable text, which needs the font Inter")))
    , m_path(new QLineEdit(
          QDir(folder).filePath(QFileInfo(m_board.document->models.left->file.name).completeBaseName() + ".svg")))
    , m_problem(problemLabel())
    , m_preview(new ExportPreview)
{
    setWindowTitle(tr("Export"));
    fillChoices(colourBy);
    m_path->setAccessibleName(tr("Output"));
    auto* browseButton = new QPushButton(tr("Browse…"));
    browseButton->setAutoDefault(false);
    auto* pathRow = new QHBoxLayout;
    pathRow->addWidget(new QLabel(tr("Write to")));
    pathRow->addWidget(m_path);
    pathRow->addWidget(browseButton);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* exportButton = buttons->addButton(tr("Export"), QDialogButtonBox::AcceptRole);
    exportButton->setProperty("primary", true);

    auto* form = new QFormLayout;
    form->addRow(tr("Draw"), subjectChoices());
    form->addRow(tr("&Format"), m_format);
    form->addRow(tr("&Direction"), m_direction);
    form->addRow(tr("&Labels"), m_labels);
    form->addRow(tr("&Theme"), m_theme);
    form->addRow(tr("&Colour by"), m_colourBy);
    for (QCheckBox* box : {m_shapes, m_legend, m_transparent, m_editableText}) {
        form->addRow({}, box);
        connect(box, &QCheckBox::toggled, this, &ExportDialog::followChoices);
    }
    auto* choicesAndPreview = new QHBoxLayout;
    choicesAndPreview->setSpacing(16);
    choicesAndPreview->addLayout(form);
    choicesAndPreview->addWidget(m_preview, 1);
    auto* column = new QVBoxLayout(this);
    column->addLayout(choicesAndPreview, 1);
    column->addLayout(pathRow);
    column->addWidget(m_problem);
    column->addWidget(buttons);

    for (QComboBox* box : {m_format, m_direction, m_labels, m_theme, m_colourBy})
        connect(box, &QComboBox::currentIndexChanged, this, &ExportDialog::followChoices);
    connect(m_subjects, &QButtonGroup::idClicked, this, &ExportDialog::followChoices);
    connect(m_format, &QComboBox::currentIndexChanged, this, &ExportDialog::suggestName);
    connect(m_path, &QLineEdit::textChanged, this, [this](const QString& path) {
        if (const int format = m_format->findData(QFileInfo(path).suffix().toLower()); format >= 0)
            m_format->setCurrentIndex(format);
    });
    connect(browseButton, &QPushButton::clicked, this, &ExportDialog::browse);
    connect(buttons, &QDialogButtonBox::accepted, this, &ExportDialog::confirm);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(&m_job, &JobSlot::busyChanged, this, [this, exportButton] {
        exportButton->setEnabled(!m_job.isBusy());
        exportButton->setText(m_job.isBusy() ? tr("Exporting…") : tr("Export"));
    });
    followChoices();
}

void ExportDialog::fillChoices(ColourBy colourBy)
{
    m_format->addItem(tr("SVG, for the web or an editor"), "svg");
    m_format->addItem(tr("PDF, for a paper"), "pdf");
    m_format->addItem(tr("PNG"), "png");
    m_format->addItem(tr("HTML, a page to explore in a browser"), "html");
    m_format->addItem(tr("DOT, for Graphviz"), "dot");
    for (const ColourChoice& choice : colourChoices) {
        if (choice.by != ColourBy::WeightChange || m_board.document->isPair())
            m_colourBy->addItem(choice.title);
    }
    m_colourBy->setCurrentIndex(static_cast<int>(colourBy));
    m_shapes->setChecked(true);
    m_legend->setChecked(true);
}

QWidget* ExportDialog::subjectChoices()
{
    const QString scope =
        m_scope.isEmpty() ? tr("The selected scope")
                          : tr("The scope %1")
                                .arg(menuText(shortened(
                                    fullName(*m_board.sheetOf(m_scope.side).outline, m_scope.node, m_scope.side), 50)));
    const QStringList labels = {tr("The whole picture, folded as it is"), tr("Only the part in view"), scope,
                                tr("The whole graph, with everything unfolded"), tr("Only the differences")};
    auto* choices = new QWidget;
    auto* column = new QVBoxLayout(choices);
    column->setContentsMargins(0, 3, 0, 3);
    for (int subject = 0; subject < labels.size(); ++subject) {
        m_subjects->addButton(new QRadioButton(labels[subject]), subject);
        column->addWidget(m_subjects->button(subject));
    }
    const auto button = [this](Subject subject) { return m_subjects->button(static_cast<int>(subject)); };
    button(Subject::Picture)->setChecked(true);
    button(Subject::Scope)->setEnabled(!m_scope.isEmpty());
    button(Subject::Differences)->setEnabled(m_board.document->isPair());
    return choices;
}

// A page can be panned, so it holds the whole picture.
ExportDialog::Subject ExportDialog::subject() const
{
    const auto chosen = static_cast<Subject>(m_subjects->checkedId());
    return chosen == Subject::View && m_format->currentData() == "html" ? Subject::Picture : chosen;
}

Figure ExportDialog::figure() const
{
    const std::array themes = {&Theme::light(), &Theme::dark(), &Theme::grey()};
    return {.style = {static_cast<FlowDirection>(m_direction->currentIndex()),
                      static_cast<Labelling>(m_labels->currentIndex()), m_shapes->isChecked()},
            .theme = themes.at(m_theme->currentIndex()),
            .colourBy = static_cast<ColourBy>(m_colourBy->currentIndex()),
            .hasLegend = m_legend->isChecked(),
            .isTransparent = m_transparent->isEnabled() && m_transparent->isChecked(),
            .hasEditableText = m_editableText->isChecked()};
}

void ExportDialog::followChoices()
{
    const QString format = m_format->currentData().toString();
    // The part in view is a part of the window's own layout.
    for (QWidget* choice : std::initializer_list<QWidget*>{m_direction, m_labels, m_shapes})
        choice->setEnabled(subject() != Subject::View);
    m_transparent->setEnabled(format != "html");
    m_editableText->setEnabled(format == "svg");
    const auto draw = [whole = m_board, scope = m_scope, view = m_view, tools = m_tools, chosen = subject(),
                       look = figure()](const std::stop_token& stop) -> std::optional<Picture> {
        if (chosen == Subject::View)
            return look.dress(view, whole, stop);
        const Board board = boardOf(whole, chosen, scope);
        const auto isLarge = [](const Sheet& sheet) {
            return visibleNodes(*sheet.outline, sheet.view).size() > maxPreviewBoxes;
        };
        return std::ranges::any_of(board.sheets, isLarge) ? std::nullopt : std::optional(look.draw(board, tools, stop));
    };
    m_preview->preview(
        draw, format == "html"
                  ? tr("The page opens with this picture, and has the findings, a search and the inside of each box.")
              : format == "dot" ? tr("DOT holds these boxes and edges, and Graphviz will arrange them in its own way.")
                                : QString());
}

void ExportDialog::suggestName()
{
    const QString suffix = QFileInfo(m_path->text()).suffix();
    if (suffix.toLower() != m_format->currentData())
        m_path->setText(m_path->text().chopped(suffix.isEmpty() ? 0 : suffix.size() + 1) + '.' +
                        m_format->currentData().toString());
}

void ExportDialog::browse()
{
    m_confirmedPath = QFileDialog::getSaveFileName(this, windowTitle(), m_path->text(),
                                                   tr("Pictures and pages (*.svg *.pdf *.png *.html *.dot)"));
    if (!m_confirmedPath.isEmpty())
        m_path->setText(m_confirmedPath);
}

void ExportDialog::confirm()
{
    if (m_path->text() == m_confirmedPath || !QFileInfo::exists(m_path->text()))
        write();
    else
        askToReplace(*this, m_path->text(), [this] { write(); });
}

void ExportDialog::write()
{
    const auto work = [this, chosen = subject(), look = figure(),
                       path = m_path->text()](const std::stop_token& stop) -> Result<QString> {
        if (chosen == Subject::View && !isWebPagePath(path))
            return writePicture(look.dress(m_view, m_board, stop), path);
        const Result<QStringList> notes = look.write(boardOf(m_board, chosen, m_scope), m_tools, path, stop);
        return notes ? Result<QString>(notes->join(' ')) : notes.error();
    };
    m_job.start(work, [this](const Result<QString>& note) {
        if (!note) {
            m_problem->setText(note.error().text());
            return;
        }
        emit written(m_path->text(), *note);
        accept();
    });
}

Board ExportDialog::boardOf(Board board, Subject subject, const Selection& scope)
{
    if (subject == Subject::Scope) {
        if (board.isSplit())
            board.sheets = {board.sheetOf(scope.side)};
        board.narrow({.kind = Narrowing::Kind::Scope, .from = scope});
    } else if (subject == Subject::Everything || subject == Subject::Differences) {
        board.narrow({.filter = subject == Subject::Differences ? OpFilter::Differences : OpFilter::None});
    }
    for (Sheet& sheet : subject == Subject::Everything ? board.sheets : std::span<Sheet>())
        sheet.view.open = foldsToDepth(*sheet.outline, NodeId::Root, allLevels);
    return board;
}

} // namespace twinscope
