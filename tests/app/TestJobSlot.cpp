#include "app/state/JobSlot.h"
#include "tests/support/Suite.h"

#include <QTest>

#include <atomic>

class TestJobSlot : public QObject {
    Q_OBJECT

private slots:
    void aJobThatWaitsForPaintingStartsFromTheEventLoop()
    {
        std::atomic<int> runs = 0;
        int delivered = 0;
        twinscope::JobSlot slot;
        slot.startAfterPainting([&](const std::stop_token&) { return ++runs; }, [&](int run) { delivered = run; });
        slot.waitForStopped();
        QCOMPARE(runs.load(), 0);
        QVERIFY(slot.isBusy());
        QTRY_COMPARE(delivered, 1);
        QVERIFY(!slot.isBusy());
    }

    void aNewerJobReplacesOneThatStillWaits()
    {
        std::atomic<int> runs = 0;
        QStringList delivered;
        twinscope::JobSlot slot;
        const auto work = [&](const std::stop_token&) { return ++runs; };
        slot.startAfterPainting(work, [&](int) { delivered << "older"; });
        slot.start(work, [&](int) { delivered << "newer"; });
        QTRY_VERIFY(!slot.isBusy());
        QCoreApplication::processEvents();
        slot.waitForStopped();
        QCOMPARE(delivered, QStringList{"newer"});
        QCOMPARE(runs.load(), 1);
    }
};

TWINSCOPE_SUITE(TestJobSlot);
#include "TestJobSlot.moc"
