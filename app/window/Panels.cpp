#include "app/window/Panels.h"

#include "app/panels/LayerList.h"

#include <QAction>
#include <QBoxLayout>
#include <QDockWidget>
#include <QMainWindow>
#include <QPushButton>
#include <QStackedWidget>

namespace twinscope {
namespace {

constexpr int sidebarWidth = 292;
constexpr int narrowestSidebar = 280; // The repair button must keep its words.

bool hasKeys(const DocumentPtr& document)
{
    return document && document->checkpoints.left;
}

} // namespace

Panels::Panels(QMainWindow& window, Explorer& explorer, Explainer& explainer, const WeightWork& work,
               Preferences& preferences)
    : m_window(window)
    , m_preferences(preferences)
    , m_inspector(new Inspector(explorer, explainer, work))
    , m_lists(new ListsPanel(explorer, explainer))
    , m_search(new SearchPanel(explorer, explainer))
    , m_keys(new CheckpointTable)
    , m_keysButton(new QPushButton)
    , m_slice(new SliceView)
{
    auto* listsOrMatches = new QStackedWidget;
    listsOrMatches->addWidget(m_lists);
    listsOrMatches->addWidget(m_search);
    auto* listsAndButton = new QWidget;
    auto* column = new QVBoxLayout(listsAndButton);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(listsOrMatches, 1);
    column->addWidget(m_keysButton);
    m_keysButton->setFlat(true);
    m_inspector->setMinimumWidth(narrowestSidebar);
    window.setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    m_inspectorDock = addDock("inspector", tr("&Inspector"), Qt::RightDockWidgetArea, m_inspector);
    m_listsDock = addDock("lists", tr("&Scopes and Findings"), Qt::RightDockWidgetArea, listsAndButton);
    m_keysDock = addDock("keys", tr("Checkpoint &Keys"), Qt::BottomDockWidgetArea, m_keys);
    m_valuesDock = addDock("values", tr("&Values of the Weight"), Qt::BottomDockWidgetArea, m_slice);
    m_layersDock = addDock("layers", tr("Table of &Layers"), Qt::BottomDockWidgetArea, new LayerList(explorer, work));
    m_layersDock->toggleViewAction()->setShortcut(QKeySequence("Ctrl+Shift+L"));
    for (QDockWidget* table : {m_keysDock, m_valuesDock, m_layersDock})
        connect(table->toggleViewAction(), &QAction::triggered, this, [this, table](bool isOn) {
            if (isOn)
                bringUp(table);
        });
    connect(m_keysButton, &QPushButton::clicked, m_keysDock->toggleViewAction(), &QAction::trigger);
    connect(m_keysDock->toggleViewAction(), &QAction::toggled, this, &Panels::labelKeysButton);
    connect(m_inspector, &Inspector::valuesRequested, m_valuesDock->toggleViewAction(), &QAction::trigger);
    connect(&m_inspector->weights(), &WeightSummary::chosenChanged, this,
            [this] { m_slice->setWeight(m_inspector->weights().chosen()); });
    connect(m_search, &SearchPanel::activeChanged, this, [this, listsOrMatches](bool isActive) {
        listsOrMatches->setCurrentIndex(isActive ? 1 : 0);
        if (isActive)
            m_listsDock->show();
    });
    connect(&work, &WeightWork::progressed, m_keys, [this, &work] { m_keys->showArrivals(work.arrivals()); });
    connect(m_keys, &CheckpointTable::variableChosen, this,
            [&explorer](OpRef op) { explorer.goTo(explorer.selectionOf(op)); });
}

// The widgets refer to the explorer, which goes before the window's children do.
Panels::~Panels()
{
    qDeleteAll(std::array{m_inspectorDock, m_listsDock, m_keysDock, m_valuesDock, m_layersDock});
}

QDockWidget* Panels::addDock(const char* name, const QString& title, Qt::DockWidgetArea where, QWidget* content)
{
    auto* dock = new QDockWidget(title);
    dock->setObjectName(name);
    dock->setTitleBarWidget(new QWidget);
    dock->setFeatures(QDockWidget::DockWidgetClosable);
    dock->setWidget(content);
    m_window.addDockWidget(where, dock);
    dock->hide();
    dock->toggleViewAction()->setEnabled(false);
    return dock;
}

QList<QAction*> Panels::toggles() const
{
    return {m_inspectorDock->toggleViewAction(), m_listsDock->toggleViewAction(), m_keysDock->toggleViewAction(),
            m_valuesDock->toggleViewAction(), m_layersDock->toggleViewAction()};
}

void Panels::follow(const DocumentPtr& pictured)
{
    if (pictured == m_document)
        return;
    if (!pictured)
        storeArrangement();
    const DocumentPtr before = std::exchange(m_document, pictured);
    if (!before) {
        restoreArrangement();
        m_valuesDock->hide();
        m_layersDock->hide();
    }
    for (QDockWidget* dock : {m_inspectorDock, m_listsDock, m_valuesDock, m_layersDock}) {
        dock->toggleViewAction()->setEnabled(pictured != nullptr);
        if (!pictured)
            dock->hide();
    }
    m_keys->showDocument(pictured);
    m_keysDock->toggleViewAction()->setEnabled(hasKeys(pictured));
    // The picture and the findings already say what restores, so the table takes no room until it is asked for.
    if (!before || !hasKeys(pictured))
        m_keysDock->hide();
    labelKeysButton();
}

void Panels::labelKeysButton()
{
    m_keysButton->setVisible(hasKeys(m_document));
    m_keysButton->setText(m_keysDock->isHidden() ? tr("Show the table of checkpoint keys")
                                                 : tr("Hide the table of checkpoint keys"));
}

// There is room for one table under the picture.
void Panels::bringUp(QDockWidget* table)
{
    for (QDockWidget* dock : {m_keysDock, m_valuesDock, m_layersDock})
        dock->setVisible(dock == table);
    m_window.resizeDocks({table}, {m_window.height() / 3}, Qt::Vertical);
}

void Panels::storeArrangement()
{
    if (m_document)
        m_preferences.panels = m_window.saveState(Preferences::formatVersion);
}

void Panels::restoreArrangement()
{
    if (m_window.restoreState(m_preferences.panels, Preferences::formatVersion))
        return;
    m_inspectorDock->show();
    m_listsDock->show();
    m_window.resizeDocks({m_inspectorDock}, {sidebarWidth}, Qt::Horizontal);
    m_window.resizeDocks({m_inspectorDock, m_listsDock}, {m_window.height() * 3 / 5, m_window.height() / 3},
                         Qt::Vertical);
    hideWhatWasHiddenEarlier();
}

// Only Qt can read that state, and only into a window that has the panels of the time.
void Panels::hideWhatWasHiddenEarlier()
{
    if (m_preferences.earlierPanels.isEmpty())
        return;
    QMainWindow earlier;
    const auto add = [&](const char* name) {
        auto* dock = new QDockWidget;
        dock->setObjectName(name);
        earlier.addDockWidget(Qt::LeftDockWidgetArea, dock);
        return dock;
    };
    const QDockWidget* inspector = add("inspector");
    const QDockWidget* scopes = add("scopes");
    const QDockWidget* findings = add("findings");
    if (earlier.restoreState(m_preferences.earlierPanels, Preferences::formatVersion)) {
        m_inspectorDock->setHidden(inspector->isHidden());
        m_listsDock->setHidden(scopes->isHidden() && findings->isHidden());
    }
}

} // namespace twinscope
