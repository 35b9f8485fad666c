#include "tests/support/Program.h"
#include "tests/support/Suite.h"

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
};

TWINSCOPE_SUITE(TestCommandLine);
#include "TestCommandLine.moc"
