#include "app/window/MainWindow.h"

#include "app/panels/CheckpointPage.h"
#include "app/panels/StartPage.h"
#include "app/panels/VerdictBar.h"
#include "app/window/Appearance.h"
#include "app/window/StatusBar.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDialog>
#include <QDir>
#include <QDropEvent>
#include <QLineEdit>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>

namespace twinscope {
namespace {

QWidget* stacked(std::initializer_list<QWidget*> widgets)
{
    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins({});
    column->setSpacing(0);
    for (QWidget* widget : widgets)
        column->addWidget(widget, widget == *std::prev(widgets.end()) ? 1 : 0);
    return page;
}

QStringList localFiles(const QMimeData& data)
{
    QStringList paths;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile())
            paths << url.toLocalFile();
    }
    return paths;
}

} // namespace

MainWindow::MainWindow(const QString& workerProgram, const DocumentRequest& request)
    : m_workerProgram(workerProgram)
    , m_explorer(workerProgram)
{
    connect(&m_loader, &DocumentLoader::finishedReading, &m_explorer, &Explorer::warmUpFor, Qt::DirectConnection);
    // Reading starts before the widgets are built. Its result cannot arrive until the event loop runs.
    const bool opensFiles = !request.models.empty() || !request.checkpoints.isEmpty();
    if (opensFiles)
        m_loader.open(request);
    const Theme& theme = applyPalette(m_preferences.theme);
    setFont(QApplication::font()); // This widget was made before the application had it.
    setWindowIcon(QIcon(":/icons/twinscope.svg"));
    setAcceptDrops(true);
    setStatusBar(m_status = new StatusBar);
    m_area = new GraphArea(m_explorer, m_explainer);
    m_notice = new NoticeBar(tr("Notice"), true);
    m_files.emplace(FileCommands::Parts{*this, m_loader, m_explorer, *m_area, *m_notice, m_preferences});
    m_panels.emplace(*this, m_explorer, m_explainer, m_weights, m_preferences);
    auto* topBar = new TopBar(m_panels->search().box());
    setMenuWidget(topBar);
    m_actions.emplace(Actions::Parts{*this, *topBar, m_loader, m_explorer, m_explainer, *m_area, m_panels->search(),
                                     *m_files, m_preferences},
                      m_panels->toggles());
    m_area->addHistoryButtons(m_actions->historyActions());
    addPages();
    connectLoader();
    applyStyleSheet(theme);

    m_area->setTheme(theme);
    m_area->setShowsMinimap(m_preferences.showsMinimap);
    m_explorer.setShowsControlEdges(m_preferences.showsControlEdges);
    if (!restoreGeometry(m_preferences.geometry))
        resize(QSize(1600, 1000).boundedTo(screen()->availableSize() - QSize(16, 48)));
    showBoard(true);
    m_status->setBusy(opensFiles);
    if (opensFiles)
        m_pages->setCurrentWidget(m_graphPage);
}

// The widgets refer to members, which would otherwise go first.
MainWindow::~MainWindow()
{
    m_actions.reset();
    m_files.reset();
    qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
    m_panels.reset();
    delete centralWidget();
}

bool MainWindow::isBusy()
{
    const std::array jobs = {&m_loader.job(),          &m_explorer.job(), &m_explainer.job(), &m_panels->search().job(),
                             &m_panels->lists().job(), &m_files->job(),   &m_weights.job()};
    return std::ranges::any_of(jobs, &JobSlot::isBusy) ||
           std::ranges::any_of(findChildren<JobSlot*>(), &JobSlot::isBusy);
}

MainWindow* MainWindow::open(const QString& workerProgram, const DocumentRequest& request)
{
    auto* window = new MainWindow(workerProgram, request);
    window->setAttribute(Qt::WA_DeleteOnClose);
    window->show();
    return window;
}

// It starts from this window's settings, a little to the side so that both can be seen.
void MainWindow::openNewWindow(const QStringList& paths)
{
    constexpr QPoint step(32, 32);
    savePreferences();
    MainWindow* window = open(m_workerProgram, {});
    window->m_files->openPaths(paths);
    if (!window->isMaximized())
        window->move(pos() + step);
}

void MainWindow::addPages()
{
    m_focusNotice = new NoticeBar(tr("Filter"), false);
    m_pages = new QStackedWidget;
    m_pages->addWidget(m_startPage = new StartPage);
    m_pages->addWidget(m_graphPage = stacked({m_verdict = new VerdictBar(m_weights), m_focusNotice, m_area}));
    m_graphPage->layout()->addWidget(&m_area->colours());
    m_pages->addWidget(m_checkpointPage = new CheckpointPage(m_weights));
    setCentralWidget(stacked({m_notice, m_pages}));
    connect(m_startPage, &StartPage::browseRequested, &*m_files, &FileCommands::browse);
    connect(m_startPage, &StartPage::openRequested, &*m_files, &FileCommands::openPaths);
    connect(m_panels->search().box(), &QLineEdit::textChanged, &m_checkpointPage->keys(), &CheckpointTable::setQuery);
    connect(&m_panels->inspector(), &Inspector::repairRequested, &*m_files, &FileCommands::repair);
    connect(&*m_files, &FileCommands::newWindowRequested, this, &MainWindow::openNewWindow);
    connect(m_area, &GraphArea::menuRequested, &*m_actions, &Actions::showContextMenu);
    connect(m_area, &GraphArea::zoomChanged, m_status, &StatusBar::setZoom);
}

void MainWindow::connectLoader()
{
    connect(&m_loader, &DocumentLoader::opened, this, [this](bool isSameSubject) {
        m_explorer.show(m_loader.document(), isSameSubject);
        m_files->announce();
        rememberFiles();
    });
    connect(&m_loader, &DocumentLoader::failed, this, [this](const Error& error) {
        showBoard(false);
        m_notice->complain(error.text());
    });
    connect(&m_loader, &DocumentLoader::progressed, m_status, &StatusBar::setStep);
    connect(&m_explorer, &Explorer::boardChanged, this,
            [this](const Arrival& /*arrival*/, bool hasNewOutline) { showBoard(hasNewOutline); });
    connect(&m_explorer.job(), &JobSlot::ranOutOfMemory, this,
            [this] { m_notice->complain(tr("There is not enough memory to draw this.")); });
    for (const JobSlot* job : {&m_loader.job(), &m_explorer.job(), &m_weights.job()}) {
        connect(job, &JobSlot::busyChanged, m_status, [this] {
            if (m_explorer.job().isBusy())
                m_status->setStep(tr("Arranging the picture"));
            else if (m_weights.isComparing() && !m_loader.job().isBusy())
                m_status->setStep(tr("Comparing the weights"));
            m_status->setBusy(m_loader.job().isBusy() || m_explorer.job().isBusy() || m_weights.isComparing());
        });
    }
    connect(m_status, &StatusBar::cancelRequested, this, &MainWindow::cancel);
    connect(&*m_actions, &Actions::cancelRequested, this, &MainWindow::cancel);
    connect(&*m_actions, &Actions::themeChosen, this, &MainWindow::shareTheme);
}

// What was read but never drawn is dropped too, so that the loader and the screen agree.
void MainWindow::cancel()
{
    if (!m_loader.job().isBusy() && !m_explorer.job().isBusy()) {
        m_weights.cancel();
        if (m_area->colours().choice() == ColourBy::WeightChange) // It would take the comparison up again.
            m_area->colours().choose(ColourBy::Kind);
    }
    m_explorer.cancel();
    m_loader.revertTo(m_explorer.board().document);
    showBoard(false);
}

void MainWindow::showBoard(bool hasNewOutline)
{
    const Document* document = m_explorer.document();
    QWidget* page = m_explorer.hasPicture() ? m_graphPage
                    : document              ? static_cast<QWidget*>(m_checkpointPage)
                                            : m_startPage;
    const bool turnsPage = m_pages->currentWidget() != page;
    m_pages->setCurrentWidget(page);
    m_panels->follow(page == m_graphPage ? m_explorer.board().document : nullptr);
    const bool isEmpty = m_explorer.hasPicture() &&
                         std::ranges::all_of(m_explorer.board().sheets,
                                             [](const Sheet& sheet) { return sheet.scene->boxes.size() == 1; });
    const QString focus = m_explorer.focusText();
    m_focusNotice->inform(focus.isEmpty() || !isEmpty ? focus : focus + tr(" There are none."),
                          {tr("Show everything"), [this] { m_explorer.setFilter(OpFilter::None); }});
    int plainPieces = 0;
    for (const Sheet& sheet : m_explorer.board().sheets)
        plainPieces += sheet.scene->plainPieces;
    if (std::exchange(m_plainPieces, plainPieces) < plainPieces)
        m_notice->inform(plainLayoutNotice(plainPieces));
    if (!hasNewOutline && !turnsPage)
        return;

    const QString subject = !document ? QString()
                            : document->hasTwoSides()
                                ? tr("%1 and %2").arg(document->titles.left, document->titles.right)
                                : document->titles.left;
    const QString title = subject.isEmpty() ? QString("Twinscope") : displayText(subject) + " – Twinscope";
    const bool isNewSubject = title != windowTitle();
    setWindowTitle(title);
    m_verdict->refresh();
    m_status->summarize(document, m_explorer.board().conversion);
    m_checkpointPage->showDocument(page == m_checkpointPage ? m_explorer.board().document : nullptr);
    m_startPage->setRecent(m_preferences.recent);
    if (isNewSubject && (isActiveWindow() || !isVisible()))
        (page == m_graphPage ? m_area : page)->setFocus();
}

void MainWindow::rememberFiles()
{
    if (!m_loader.document())
        return;
    const DocumentRequest request = m_loader.document()->request();
    QStringList given = request.models.empty() ? request.checkpoints : QStringList();
    for (const ModelRequest& model : request.models)
        given << model.path;
    QStringList paths;
    for (const QString& path : std::as_const(given)) {
        if (!path.startsWith(':'))
            paths << QDir::cleanPath(QFileInfo(path).absoluteFilePath());
    }
    paths.removeDuplicates();
    if (paths.isEmpty())
        return;
    m_preferences.remember(paths);
    m_preferences.lastFolder = QFileInfo(paths.back()).path();
}

// The palette belongs to the application, so all windows have one theme.
void MainWindow::shareTheme()
{
    for (QWidget* widget : QApplication::topLevelWidgets()) {
        if (auto* window = qobject_cast<MainWindow*>(widget)) {
            window->m_preferences.theme = m_preferences.theme;
            window->applyPreferredTheme();
            window->m_actions->refresh();
        }
    }
}

void MainWindow::applyPreferredTheme()
{
    const Theme& theme = applyPalette(m_preferences.theme);
    applyStyleSheet(theme);
    m_area->setTheme(theme);
    m_verdict->refresh();
    m_panels->inspector().refresh();
}

bool MainWindow::event(QEvent* event)
{
    if (event->type() == QEvent::ThemeChange && m_preferences.theme == ThemeChoice::System && m_actions)
        applyPreferredTheme();
    return QMainWindow::event(event);
}

void MainWindow::savePreferences()
{
    m_preferences.geometry = saveGeometry();
    m_panels->storeArrangement();
    m_preferences.save();
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    savePreferences();
    QMainWindow::closeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    event->setAccepted(!localFiles(*event->mimeData()).isEmpty());
}

void MainWindow::dropEvent(QDropEvent* event)
{
    m_files->dropPaths(localFiles(*event->mimeData()));
}

} // namespace twinscope
