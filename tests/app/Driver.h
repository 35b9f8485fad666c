// Works the real window as a user does: by menu entries, keys and clicks.
#pragma once

#include "app/window/MainWindow.h"
#include "tests/support/Files.h"

#include <QTemporaryDir>

namespace twinscope::testing {

QStringList momentsPair();
// A graph of the ops n0, n1 and so on in one line. Returns its path.
QString writeChain(const QTemporaryDir& folder, int length);

class Driver {
public:
    // Settings start empty, unless a folder for them is given.
    explicit Driver(const QStringList& paths = {}, const QString& settingsFolder = {});

    MainWindow& window() { return *m_window; }
    Explorer& explorer() { return m_window->explorer(); }
    Canvas& canvas(Side side = Side::Left) { return m_window->area().canvas(side); }
    QString scratchPath(const QString& name) const { return m_scratch.filePath(name); }

    // Each waits until the background work that it starts is done, and the camera is at rest.
    void settle();
    void choose(const QString& menuEntry);
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    void type(const QString& text);
    void click(QPointF scenePoint, Side side = Side::Left);
    void doubleClick(QPointF scenePoint, Side side = Side::Left);
    void clickButton(const QString& text);
    void drop(const QStringList& paths);
    void pickFile(const QString& path); // In the file dialog that is open.

    // -1 if no box has this full name.
    int box(const QString& name, Side side = Side::Left);
    QRectF rectOf(const QString& name, Side side = Side::Left);
    QString selectedName();
    QString inspectorText();
    QString noticeText(const QString& bar = "Notice");

    template <typename Widget>
    Widget* named(const QString& accessibleName)
    {
        for (Widget* widget : m_window->findChildren<Widget*>()) {
            if (widget->accessibleName() == accessibleName && widget->isVisible())
                return widget;
        }
        qFatal("No visible widget is called %s", qPrintable(accessibleName));
    }

private:
    QPoint bringIntoView(QPointF scenePoint, Side side);

    QTemporaryDir m_scratch;
    std::unique_ptr<MainWindow> m_window;
};

} // namespace twinscope::testing
