// Puts the panels around the picture, and connects them to the loader.
#pragma once

#include "app/window/Actions.h"
#include "app/window/Panels.h"

#include <QMainWindow>

class QStackedWidget;

namespace twinscope {

class CheckpointPage;
class StartPage;
class StatusBar;
class VerdictBar;

class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    // The worker program is the twinscope executable.
    explicit MainWindow(const QString& workerProgram, const DocumentRequest& request = {});
    ~MainWindow() override;
    // Shows a window that deletes itself when it is closed.
    static MainWindow* open(const QString& workerProgram, const DocumentRequest& request);

    DocumentLoader& loader() { return m_loader; }
    Explorer& explorer() { return m_explorer; }
    Explainer& explainer() { return m_explainer; }
    WeightWork& weights() { return m_weights; }
    GraphArea& area() { return *m_area; }
    // Whether any background work is under way.
    bool isBusy();

protected:
    bool event(QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void addPages();
    void connectLoader();
    void showBoard(bool hasNewOutline);
    void openNewWindow(const QStringList& paths);
    void rememberFiles();
    void shareTheme();
    void applyPreferredTheme();
    void savePreferences();
    void cancel();

    QString m_workerProgram;
    Preferences m_preferences = Preferences::load();
    Explorer m_explorer;
    DocumentLoader m_loader; // Its job calls the explorer, so it must end first.
    WeightWork m_weights{m_explorer};
    Explainer m_explainer{m_explorer, m_weights};
    GraphArea* m_area = nullptr;
    NoticeBar* m_notice = nullptr;
    NoticeBar* m_focusNotice = nullptr;
    VerdictBar* m_verdict = nullptr;
    StatusBar* m_status = nullptr;
    QStackedWidget* m_pages = nullptr;
    StartPage* m_startPage = nullptr;
    QWidget* m_graphPage = nullptr;
    CheckpointPage* m_checkpointPage = nullptr;
    int m_plainPieces = 0; // In the last picture. Only more of them are news.
    std::optional<Panels> m_panels;
    std::optional<FileCommands> m_files;
    std::optional<Actions> m_actions;
};

} // namespace twinscope
