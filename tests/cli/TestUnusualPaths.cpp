#include "tests/support/Files.h"
#include "tests/support/Program.h"
#include "tests/support/Suite.h"

#include <QProcess>

using namespace twinscope::testing;

class TestUnusualPaths : public QObject {
    Q_OBJECT

    // Qt can name neither a process substitution nor bytes that are not UTF-8, so the shell does.
    static ProgramRun runScript(const QString& script)
    {
        const QString preamble = R"(program=$1 data=$2; twinscope() { "$program" "$@"; }; cafe=$'caf\xe9'; )";
        QProcess shell;
        shell.setWorkingDirectory(scratchPath({}));
        shell.start("bash", {"-c", preamble + script, "bash", programPath(), dataPath({})});
        shell.waitForFinished(-1);
        return {shell.exitCode(), QString::fromUtf8(shell.readAllStandardOutput()),
                QString::fromUtf8(shell.readAllStandardError())};
    }

private slots:
    void givesWhatAnOrdinaryPathGives_data()
    {
        QTest::addColumn<QString>("script");
        QTest::newRow("a process substitution") << R"(twinscope diff <(cat "$data/weights/constants.pb") plain.pb)";
        QTest::newRow("two of them, one slow") << "twinscope diff <(sleep 0.2; cat plain.pb) <(cat plain.pb)";
        QTest::newRow("standard input") << "cat plain.pb | twinscope diff /dev/stdin plain.pb";
        QTest::newRow("a named pipe, given twice") << "mkfifo pipe; cat plain.pb >pipe & twinscope diff pipe pipe";
        QTest::newRow("a Latin-1 name") << "cp plain.pb $cafe.pb && twinscope diff $cafe.pb plain.pb";
        QTest::newRow("a Latin-1 folder") << R"(cp -r "$data/tensorflow/objects" $cafe &&
                                                twinscope diff $cafe/ "$data/tensorflow/objects")";
        QTest::newRow("a Latin-1 working folder")
            << "mkdir $cafe && cp plain.pb $cafe && cd $cafe && twinscope diff plain.pb ../plain.pb";
        QTest::newRow("a Latin-1 prefix") << R"(from=$data/tensorflow/training/model.ckpt-5
            for ending in index data-00000-of-00001; do cp "$from.$ending" $cafe.$ending; done
            twinscope diff $cafe "$from.index")";
    }

    void givesWhatAnOrdinaryPathGives()
    {
        QFETCH(QString, script);
        writeFile(scratchPath("plain.pb"), readFile(dataPath("weights/constants.pb")));
        const ProgramRun run = runScript(script + "; status=$?; rm -rf $cafe*; exit $status");
        QCOMPARE(run.err, "");
        QCOMPARE(run.exitCode, 0);
        QVERIFY2(!run.out.contains("not compared"), qPrintable(run.out));
    }

    void aRefusalNamesTheUsersPath_data()
    {
        QTest::addColumn<QString>("script");
        QTest::addColumn<QString>("expected");
        QTest::newRow("an empty pipe") << "true | twinscope info /dev/stdin"
                                       << "Cannot open /dev/stdin: the file is empty";
        QTest::newRow("a pipe with no writer") << "mkfifo pipe; twinscope info pipe"
                                               << "Cannot open pipe: it is a pipe that nothing writes to";
        QTest::newRow("an absent Latin-1 file") << "twinscope info $cafe.pb"
                                                << R"(Cannot open caf\xe9.pb: there is no such file)";
        QTest::newRow("a repair to a Latin-1 name")
            << R"(twinscope names "$data/weights/constants.pb" --write $cafe.pb)"
            << R"(Cannot write caf\xe9.pb: its name, or that of a folder around it, is not UTF-8)";
    }

    void aRefusalNamesTheUsersPath()
    {
        QFETCH(QString, script);
        QFETCH(QString, expected);
        const ProgramRun run = runScript(script);
        QCOMPARE(run.exitCode, 2);
        QVERIFY2(run.err.contains(expected), qPrintable(run.err));
    }

    void anOutputKeepsTheBytesOfItsName()
    {
        const ProgramRun run =
            runScript(R"(mkdir $cafe && twinscope weights "$data/tensorflow/objects" -o $cafe/$cafe.npz >&2
                                            [[ $(ls -A $cafe) == $cafe.npz ]] && head -c 2 $cafe/*; rm -r $cafe)");
        QCOMPARE(run.out, "PK");
    }
};

TWINSCOPE_SUITE(TestUnusualPaths);
#include "TestUnusualPaths.moc"
