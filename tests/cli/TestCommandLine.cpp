#include "tests/support/Files.h"
#include "tests/support/Program.h"
#include "tests/support/Suite.h"

#include <QProcess>

#include <csignal>
#include <unistd.h>

using namespace twinscope::testing;

class TestCommandLine : public QObject {
    Q_OBJECT

private slots:
    void printsItsVersion()
    {
        const ProgramRun run = runProgram({"--version"});
        QCOMPARE(run.exitCode, 0);
        QVERIFY(run.out.startsWith("twinscope 1."));
    }

    void anUnknownFlagIsTrouble()
    {
        const ProgramRun run = runProgram({"--frobnicate"});
        QCOMPARE(run.exitCode, 2);
        QCOMPARE(run.out, "");
        QVERIFY(run.err.contains("--frobnicate"));
    }

    void aFullDiskIsTrouble()
    {
        QProcess process;
        process.setStandardOutputFile("/dev/full");
        process.start(programPath(), {"info", dataPath("tensorflow/serve.meta")});
        QVERIFY(process.waitForFinished());
        QCOMPARE(process.exitCode(), 2);
        QVERIFY(process.readAllStandardError().startsWith("Cannot write the results"));
    }

    void aClosedPipeEndsQuietly()
    {
        QProcess process;
        process.setChildProcessModifier([] {
            int ends[2] = {};
            if (pipe(ends) == 0 && close(ends[0]) == 0)
                dup2(ends[1], STDOUT_FILENO);
        });
        process.start(programPath(), {"info", dataPath("tensorflow/serve.meta")});
        QVERIFY(process.waitForFinished());
        QCOMPARE(process.exitCode(), SIGPIPE);
        QCOMPARE(process.readAllStandardError(), "");
    }
};

TWINSCOPE_SUITE(TestCommandLine);
#include "TestCommandLine.moc"
