#include "app/canvas/Typeface.h"
#include "tests/app/Driver.h"
#include "tests/support/Suite.h"

#include <QApplication>
#include <QDockWidget>
#include <QLabel>
#include <QProxyStyle>
#include <QScopeGuard>
#include <QStatusBar>
#include <QWindow>

using namespace twinscope;
using namespace twinscope::testing;

class TestPreferences : public QObject {
    Q_OBJECT

    // Stands in for the desktop: a style has the last word on the palette that an application starts from.
    class DesktopStyle : public QProxyStyle {
    public:
        using QProxyStyle::polish;
        void polish(QPalette& palette) override { palette = QPalette(colour); }

        QColor colour = Qt::white;
    };

    static QString settingsPath() { return scratchPath("settings/twinscope/twinscope.ini"); }
    static bool isDark() { return QApplication::palette().window().color().lightness() < 128; }

private slots:
    void theFirstWindowHasOurFontAndTheStoredTheme()
    {
        writeFile(settingsPath(), "[General]\nformatVersion=1\n[view]\ntheme=dark\n");
        qApp->setStyleSheet({});
        QApplication::setPalette(QPalette(Qt::white));
        QApplication::setFont(QFont("Serif"));
        Driver driver(momentsPair());
        const QWidget* label = driver.window().statusBar()->findChild<QLabel*>();
        QCOMPARE(label->font().family(), fontFamily);
        QCOMPARE(label->palette().window().color(), Theme::dark().panel);
    }

    void preferencesAndRecentFilesPersist()
    {
        {
            Driver driver(momentsPair());
            driver.choose("Dark");
            driver.choose("Control Edges");
            driver.window().close();
        }
        Driver driver;
        QVERIFY(isDark());
        driver.clickButton("train.pbtxt and infer.pbtxt");
        QVERIFY(!driver.canvas().scene()->view.showsControlEdges);
        QVERIFY(readFile(settingsPath()).contains("formatVersion=1"));
    }

    void onlyTheSystemThemeFollowsTheDesktop()
    {
        auto* desktop = new DesktopStyle;
        QApplication::setStyle(desktop);
        const auto restoreStyle = qScopeGuard([] { QApplication::setStyle("Fusion"); });
        Driver driver({writeChain(2)});
        const auto turnDesktop = [&](const QColor& colour) {
            desktop->colour = colour;
            QEvent change(QEvent::ThemeChange);
            QApplication::sendEvent(driver.window().windowHandle(), &change);
        };
        const auto shows = [&](const Theme& theme) {
            return isDark() == theme.isDark && driver.canvas().grab().toImage().pixelColor(1, 1) == theme.canvas;
        };
        QVERIFY(shows(Theme::light()));
        turnDesktop(Qt::black);
        QVERIFY(shows(Theme::dark()));
        turnDesktop(Qt::white);
        QVERIFY(shows(Theme::light()));

        driver.choose("Light");
        turnDesktop(Qt::black);
        QVERIFY(shows(Theme::light()));
        driver.choose("System");
        QVERIFY(shows(Theme::dark()));
    }

    void storedSettingsAreRead_data()
    {
        QTest::addColumn<QByteArray>("stored");
        QTest::addColumn<bool>("isDark");
        QTest::newRow("version 1") << QByteArray("[General]\nformatVersion=1\n[view]\ntheme=dark\n") << true;
        QTest::newRow("damaged values") << QByteArray("[view]\ntheme=7\n[window]\ngeometry=@ByteArray(x)\npanels=9\n")
                                        << false;
        QTest::newRow("garbage") << QByteArray("[vi\0\xff=\n===[", 11) << false;
    }

    void storedSettingsAreRead()
    {
        QFETCH(QByteArray, stored);
        writeFile(settingsPath(), stored);
        Driver driver(momentsPair());
        QTEST(isDark(), "isDark");
        QVERIFY(driver.inspectorText().contains("Squeeze"));
    }

    void theFirstReleasesSettingsOpenWhole_data()
    {
        QTest::addColumn<bool>("showsInspector");
        QTest::newRow("as it came") << true;
        QTest::newRow("with the inspector closed") << false;
    }

    void theFirstReleasesSettingsOpenWhole()
    {
        QFETCH(bool, showsInspector);
        QByteArray stored = readFile(dataPath("window/released-settings.ini"));
        if (!showsInspector) // The byte after a panel's name says whether it is shown.
            stored.replace(R"(o\0r\x1)", R"(o\0r\0)");
        writeFile(settingsPath(), stored);
        for (int run = 0; run < 2; ++run) {
            Driver driver(momentsPair());
            QVERIFY(isDark() && !driver.canvas().scene()->view.showsControlEdges);
            QCOMPARE(driver.window().findChild<QDockWidget*>("inspector")->isVisible(), showsInspector);
            QVERIFY(driver.window().findChild<QDockWidget*>("lists")->isVisible());
            QVERIFY(driver.canvas().mapTo(&driver.window(), QPoint()).x() == 0);
            driver.window().close();
        }
        QCOMPARE(Preferences::load().recent.back().front(), "/models/train.pbtxt");
        QVERIFY(!Preferences::load().showsMinimap);
    }

    void eightRecentFilesAreKept()
    {
        const Driver driver; // It gives the settings a folder of their own.
        Preferences preferences;
        const auto oldestAfter = [&](int file) {
            preferences.remember({QString::number(file)});
            preferences.save();
            return Preferences::load().recent.back().front();
        };
        for (int file = 1; file <= 8; ++file)
            QCOMPARE(oldestAfter(file), "1");
        QCOMPARE(oldestAfter(9), "2");
    }
};

TWINSCOPE_SUITE(TestPreferences);
#include "TestPreferences.moc"
