// The panels around the picture: one column at its right, and tables below it.
#pragma once

#include "app/panels/CheckpointTable.h"
#include "app/panels/Inspector.h"
#include "app/panels/ListsPanel.h"
#include "app/panels/SearchPanel.h"
#include "app/panels/SliceView.h"
#include "app/window/Preferences.h"

class QDockWidget;
class QMainWindow;
class QPushButton;

namespace twinscope {

class Panels : public QObject {
public:
    // They start hidden. The window owns the widgets.
    Panels(QMainWindow& window, Explorer& explorer, Explainer& explainer, const WeightWork& work,
           Preferences& preferences);
    ~Panels() override;

    Inspector& inspector() const { return *m_inspector; }
    ListsPanel& lists() const { return *m_lists; }
    SearchPanel& search() const { return *m_search; }
    QList<QAction*> toggles() const;

    // The panels are about a picture, so they go with it and come back as they were.
    void follow(const DocumentPtr& pictured);
    void storeArrangement();

private:
    QDockWidget* addDock(const char* name, const QString& title, Qt::DockWidgetArea where, QWidget* content);
    void bringUp(QDockWidget* table);
    void labelKeysButton();
    void restoreArrangement();
    void hideWhatWasHiddenEarlier();

    QMainWindow& m_window;
    Preferences& m_preferences;
    Inspector* m_inspector;
    ListsPanel* m_lists;
    SearchPanel* m_search;
    CheckpointTable* m_keys;
    QPushButton* m_keysButton;
    SliceView* m_slice;
    QDockWidget* m_inspectorDock = nullptr;
    QDockWidget* m_listsDock = nullptr;
    QDockWidget* m_keysDock = nullptr;
    QDockWidget* m_valuesDock = nullptr;
    QDockWidget* m_layersDock = nullptr;
    DocumentPtr m_document;
};

} // namespace twinscope
