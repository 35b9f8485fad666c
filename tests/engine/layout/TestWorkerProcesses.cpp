#include "engine/layout/Worker.h"
#include "engine/layout/WorkerPool.h"
#include "tests/support/Files.h"
#include "tests/support/Suite.h"

#include <QProcess>

#include <csignal>

using namespace twinscope;

class TestWorkerProcesses : public QObject {
    Q_OBJECT

    static DotJob fork() { return {.cellCount = 3, .links = {{0, 1}, {0, 2}}}; }

private slots:
    void aWorkerThatIsKilledIsReplaced()
    {
        const QString pidFile = testing::writeFile(testing::scratchPath("pids"), {});
        const auto pids = [&] { return QString(testing::readFile(pidFile)).split('\n', Qt::SkipEmptyParts); };
        {
            WorkerPool workers(
                {"/bin/sh",
                 {"-c", R"(echo $$ >>"$0"; exec "$1" "$2")", pidFile, testing::programPath(), layoutWorkerArgument},
                 std::chrono::minutes(1)});
            workers.warmUp();
            QTRY_COMPARE(pids().size(), 2);
            for (const QString& pid : pids())
                QCOMPARE(::kill(pid.toInt(), SIGKILL), 0);
            const DotResult centres = workers.solve(std::array{fork()}, {}).front();
            QCOMPARE(centres.size(), 3U);
            QVERIFY(std::abs(centres[1] - centres[2]) >= 1);
        }
        for (const QString& pid : pids())
            QCOMPARE(::kill(pid.toInt(), 0), -1);
    }

    void aJobThatEndsItsWorkerIsTriedOnceMoreInAHurry()
    {
        const QString log = testing::scratchPath("jobs");
        WorkerPool workers({"/bin/sh", {"-c", R"(read -r job && echo "$job" >>"$0")", log}, std::chrono::minutes(1)});
        DotJob job = fork();
        const QByteArray calm = job.encode().toBase64();
        QVERIFY(workers.solve(std::array{job}, {}).front().empty());
        job.hurried = true;
        QCOMPARE(testing::readFile(log), calm + '\n' + job.encode().toBase64() + '\n');
    }

    // That is what happens to its input when the program dies, however it dies.
    void aWorkerEndsWhenItsInputCloses()
    {
        QProcess worker;
        worker.start(testing::programPath(), {layoutWorkerArgument});
        worker.write(fork().encode().toBase64() + '\n');
        QVERIFY(worker.waitForReadyRead(60'000));
        worker.closeWriteChannel();
        QVERIFY(worker.waitForFinished(60'000));
        QCOMPARE(worker.exitCode(), 0);
    }
};

TWINSCOPE_SUITE(TestWorkerProcesses);
#include "TestWorkerProcesses.moc"
