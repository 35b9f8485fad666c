#include "tests/app/Driver.h"
#include "tests/support/Suite.h"

#include <QApplication>

using namespace twinscope;
using namespace twinscope::testing;

class TestPreferences : public QObject {
    Q_OBJECT

    static QString settingsPath() { return scratchPath("settings/twinscope/twinscope.ini"); }
    static bool isDark() { return QApplication::palette().window().color().lightness() < 128; }

private slots:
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
