// Puts the panels around the picture, and connects them to the session.
#pragma once

#include "app/window/Actions.h"

#include <QMainWindow>

class QStackedWidget;

namespace twinscope {

class CheckpointTable;
class FindingsPanel;
class Inspector;
class StartPage;
class StatusBar;

class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    // The worker program is the twinscope executable.
    explicit MainWindow(const QString& workerProgram, const DocumentRequest& request = {});
    ~MainWindow() override;

    Session& session() { return m_session; }
    Explorer& explorer() { return m_explorer; }
    Guide& guide() { return m_guide; }
    GraphArea& area() { return *m_area; }
    // Whether any background work is under way.
    bool isBusy();

protected:
    bool event(QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QDockWidget* addPanel(const char* name, const QString& title, Qt::DockWidgetArea where, QWidget* content);
    void addPanels();
    void addPages();
    void connectSession();
    void showBoard(bool hasNewOutline);
    void showPanels(bool areShown);
    void rememberFiles();
    void applyPreferredTheme();
    void cancel();

    Preferences m_preferences = Preferences::load();
    Session m_session;
    Explorer m_explorer;
    Guide m_guide{m_explorer};
    GraphArea* m_area = nullptr;
    SearchPanel* m_search = nullptr;
    FindingsPanel* m_findings = nullptr;
    Inspector* m_inspector = nullptr;
    NoticeBar* m_notice = nullptr;
    NoticeBar* m_focusNotice = nullptr;
    StatusBar* m_status = nullptr;
    QStackedWidget* m_pages = nullptr;
    StartPage* m_startPage = nullptr;
    QWidget* m_graphPage = nullptr;
    CheckpointTable* m_checkpointPage = nullptr;
    QList<QDockWidget*> m_panels;
    bool m_showsPanels = true;
    int m_plainPieces = 0; // In the last picture. Only more of them are news.
    std::optional<FileCommands> m_files;
    std::optional<Actions> m_actions;
};

} // namespace twinscope
