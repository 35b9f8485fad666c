#include "tests/app/Driver.h"

#include "engine/diagram/Titles.h"

#include <QApplication>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QPushButton>
#include <QSettings>
#include <QTabBar>
#include <QTest>
#include <QTextBrowser>

namespace twinscope::testing {
namespace {

constexpr int patienceMilliseconds = 120'000;

} // namespace

QStringList momentsPair()
{
    return {examplePath("moments/train.pbtxt"), examplePath("moments/infer.pbtxt")};
}

QString momentsCheckpoint()
{
    return dataPath("window/model.ckpt.index");
}

QString writeOps(const QStringList& ops)
{
    QString text = "node { name: 'x' op: 'Placeholder' }";
    QString last = "x";
    for (const QString& op : ops) {
        const QString name = op.section(u'=', 0, 0);
        text += QString(" node { name: '%1' op: '%2' input: '%3' }")
                    .arg(name, op.section(u'=', 1), std::exchange(last, name));
    }
    return writeFile(scratchPath("chain.pbtxt"), text.toUtf8());
}

QString writeChain(int length)
{
    QStringList ops;
    for (int at = 1; at < length; ++at)
        ops << QString("n%1=Relu").arg(at);
    return writeOps(ops);
}

Driver::Driver(const QStringList& paths, QSize size)
{
    QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, scratchPath("settings"));
    m_window = std::make_unique<MainWindow>(programPath(), DocumentRequest::ofPaths(paths));
    m_window->resize(size);
    m_window->show();
    settle();
}

void Driver::settle()
{
    const auto isAtRest = [this] {
        if (!hasDialog() && !m_window->isActiveWindow())
            m_window->activateWindow();
        const bool isGliding =
            explorer().hasPicture() && (canvas().camera().isGliding() || canvas(Side::Right).camera().isGliding());
        return !m_window->isBusy() && !isGliding && (hasDialog() || m_window->isActiveWindow());
    };
    QCoreApplication::processEvents();
    if (!QTest::qWaitFor(isAtRest, patienceMilliseconds))
        qFatal("The window never came to rest");
    QCoreApplication::processEvents();
}

void Driver::choose(const QString& menuEntry)
{
    for (const QMenu* menu : m_window->findChildren<QMenu*>()) {
        for (QAction* action : menu->actions()) {
            if (action->text().remove('&') == menuEntry && action->isEnabled()) {
                action->trigger();
                settle();
                return;
            }
        }
    }
    qFatal("No enabled menu entry is called %s", qPrintable(menuEntry));
}

void Driver::press(Qt::Key key, Qt::KeyboardModifiers modifiers)
{
    QTest::keyClick(QApplication::focusWidget() ? QApplication::focusWidget() : m_window.get(), key, modifiers);
    settle();
}

void Driver::type(const QString& text)
{
    QTest::keyClicks(QApplication::focusWidget(), text);
    settle();
}

QPoint Driver::bringIntoView(QPointF scenePoint, Side side)
{
    const QPointF position = canvas(side).fromScene(scenePoint);
    if (!QRectF(canvas(side).rect()).contains(position))
        canvas(side).camera().moveTo(scenePoint, canvas(side).camera().zoom());
    return canvas(side).fromScene(scenePoint).toPoint();
}

void Driver::click(QPointF scenePoint, Side side)
{
    canvas(side).setFocus();
    QTest::mouseClick(&canvas(side), Qt::LeftButton, {}, bringIntoView(scenePoint, side));
    settle();
}

void Driver::doubleClick(QPointF scenePoint, Side side)
{
    QTest::mouseDClick(&canvas(side), Qt::LeftButton, {}, bringIntoView(scenePoint, side));
    settle();
}

void Driver::clickButton(const QString& text)
{
    for (QAbstractButton* button : m_window->findChildren<QAbstractButton*>()) {
        if (button->isVisible() && button->text().remove('&').startsWith(text)) {
            QTRY_VERIFY_WITH_TIMEOUT(button->isEnabled(), patienceMilliseconds);
            QTest::mouseClick(button, Qt::LeftButton, {}, QPoint(8, button->height() / 2));
            settle();
            return;
        }
    }
    qFatal("No visible button says %s", qPrintable(text));
}

void Driver::showList(const QString& tab)
{
    auto* tabs = named<QTabBar>("Lists");
    for (int at = 0; at < tabs->count(); ++at) {
        if (tabs->isTabVisible(at) && tabs->tabText(at).startsWith(tab)) {
            QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(at).center());
            settle();
            return;
        }
    }
    qFatal("No list is called %s", qPrintable(tab));
}

void Driver::drop(const QStringList& paths)
{
    QList<QUrl> urls;
    for (const QString& path : paths)
        urls << QUrl::fromLocalFile(path);
    QMimeData data;
    data.setUrls(urls);
    QDragEnterEvent enter(QPoint(10, 10), Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(m_window.get(), &enter);
    QDropEvent release({10, 10}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(m_window.get(), &release);
    settle();
}

void Driver::pickFile(const QString& path)
{
    QDialog* dialog = m_window->findChildren<QFileDialog*>().back();
    dialog->findChild<QLineEdit*>("fileNameEdit")->setText(path);
    dialog->accept();
    settle();
}

int Driver::box(const QString& name, Side side)
{
    const Scene& scene = *canvas(side).scene();
    for (int box = 1; box < std::ssize(scene.boxes); ++box) {
        if (scene.nodeOf(box).isOn(side) && toQString(fullName(*scene.outline, scene.boxes[box].node, side)) == name)
            return box;
    }
    return -1;
}

QRectF Driver::rectOf(const QString& name, Side side)
{
    if (box(name, side) < 0)
        qFatal("No box is called %s", qPrintable(name));
    return canvas(side).scene()->boxes[box(name, side)].rect;
}

bool Driver::hasDialog()
{
    return std::ranges::any_of(m_window->findChildren<QDialog*>(), &QWidget::isVisible);
}

QString Driver::selectedName()
{
    const Selection& selection = explorer().selection();
    return selection.isEmpty()
               ? QString()
               : toQString(fullName(explorer().outline(selection.side), selection.node, selection.side));
}

QString Driver::inspectorText()
{
    return named<QTextBrowser>("Inspector")->toPlainText();
}

QString Driver::noticeText(const QString& bar)
{
    for (const NoticeBar* notice : m_window->findChildren<NoticeBar*>()) {
        if (notice->accessibleName() == bar && notice->isVisible())
            return notice->findChild<QLabel*>()->text();
    }
    return {};
}

} // namespace twinscope::testing
