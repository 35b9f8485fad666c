#include "tests/engine/repair/Repairing.h"
#include "tests/support/Files.h"
#include "tests/support/Reading.h"
#include "tests/support/Suite.h"

#include <QDirIterator>
#include <QScopeGuard>
#include <QTemporaryDir>

#include <csignal>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace twinscope;
using namespace twinscope::testing;

class TestOutputPlacing : public QObject {
    Q_OBJECT

private slots:
    void init()
    {
        m_folder.emplace();
        copyFixture("repair/partitioned.pb", "graph.pb");
        for (const char* part :
             {"saved_model.pb", "variables/variables.index", "variables/variables.data-00000-of-00001"})
            copyFixture(QString("repair/saved_model_v1/") + part, QString("saved/") + part);
        QVERIFY(QFile::link(path("graph.pb"), path("soft.pb")));
        QVERIFY(QFile::link(path("saved/variables"), path("via")));
        QCOMPARE(link(qPrintable(path("graph.pb")), qPrintable(path("hard.pb"))), 0);
        QCOMPARE(mkfifo(qPrintable(path("pipe")), S_IRWXU), 0);
        writeFile(path("papers/thesis.txt"), "years of work");
    }

    void refusesEvenWithForce_data()
    {
        QTest::addColumn<QString>("input");
        QTest::addColumn<QString>("output");
        QTest::addColumn<QString>("reason");
        const QString isInput = "would change the input";
        QTest::newRow("itself") << "graph.pb"
                                << "graph.pb" << isInput;
        QTest::newRow("by another path") << "graph.pb"
                                         << "papers/../graph.pb" << isInput;
        QTest::newRow("a link to it") << "graph.pb"
                                      << "soft.pb" << isInput;
        QTest::newRow("what it links to") << "soft.pb"
                                          << "graph.pb" << isInput;
        QTest::newRow("a hard link") << "graph.pb"
                                     << "hard.pb" << isInput;
        QTest::newRow("a prefix through a linked folder") << "saved/variables/variables"
                                                          << "via/variables" << isInput;
        QTest::newRow("a checkpoint's index") << "via/variables"
                                              << "via/variables.index" << isInput;
        QTest::newRow("a SavedModel") << "saved"
                                      << "saved/" << isInput;
        QTest::newRow("inside a SavedModel") << "saved"
                                             << "via/copy" << isInput;
        QTest::newRow("around a SavedModel") << "saved"
                                             << "." << isInput;
        QTest::newRow("a folder for a file") << "graph.pb"
                                             << "papers"
                                             << "it is a folder";
        QTest::newRow("another kind of folder") << "saved"
                                                << "papers"
                                                << "other than a SavedModel";
        QTest::newRow("a pipe") << "graph.pb"
                                << "pipe"
                                << "not an ordinary file";
        QTest::newRow("no such folder") << "graph.pb"
                                        << "absent/out.pb"
                                        << "there is no folder";
    }
    void refusesEvenWithForce()
    {
        QFETCH(QString, input);
        QFETCH(QString, output);
        QFETCH(QString, reason);
        const QMap<QString, QByteArray> before = contents();
        const QString refusal = repairRefusal({}, modelAt(path(input)), {path(output), true});
        QVERIFY2(refusal.contains(reason), qPrintable(refusal));
        QCOMPARE(contents(), before);
    }

    void otherInputsAreSafeToo()
    {
        const ModelFile saved = modelAt(path("saved"));
        const ModelFile checkpoint = modelAt(dataPath("repair/v2-sharded"));
        QVERIFY(
            repairRefusal({}, checkpoint, {path("via/variables"), true, {&saved}}).contains("would change the input"));
    }

    void replacesOnlyWithForce()
    {
        const ModelFile file = modelAt(path("via/variables"));
        const QString shard = writeFile(path("out.data-00000-of-00001"), "old");
        QCOMPARE(repairRefusal({}, file, {path("out")}), "in the way: " + shard);
        QVERIFY(!QFile::exists(path("out.index")));
        QCOMPARE(repairRefusal({}, file, {path("out"), true}), "");
        QCOMPARE(readFile(shard), readFile(path("via/variables.data-00000-of-00001")));
    }

    void aLinkIsReplacedAndNotWrittenThrough()
    {
        QVERIFY(QFile::link(path("papers/thesis.txt"), path("out.pb")));
        QVERIFY(QFile::link(path("papers/new.txt"), path("dangling.pb")));
        const ModelFile file = modelAt(path("graph.pb"));
        for (const QString& output : {path("out.pb"), path("dangling.pb")}) {
            QCOMPARE(repairRefusal({}, file, {output}), "in the way: " + output);
            QCOMPARE(repairRefusal({}, file, {output, true}), "");
            QCOMPARE(readFile(output), readFile(file.path));
        }
        QCOMPARE(readFile(path("papers/thesis.txt")), "years of work");
        QVERIFY(!QFile::exists(path("papers/new.txt")));
    }

    void aSavedModelIsReplacedWhole()
    {
        writeFile(path("out/saved_model.pbtxt"), "old");
        QCOMPARE(repairRefusal({}, modelAt(path("saved")), {path("out"), true}), "");
        QCOMPARE(QDir(path("out")).entryList(QDir::AllEntries | QDir::NoDotAndDotDot),
                 QStringList({"saved_model.pb", "variables"}));
    }

    void aPathInAKeyStaysAKey()
    {
        QMap<QString, QByteArray> expected = contents();
        const RenamePlan plan{.renames = {{"w", "../papers/thesis.txt"}}};
        const Result<RepairOutcome> outcome = writeRepair(plan, modelAt(path("via/variables")), {path("papers/out")});
        QCOMPARE(outcome->files, QStringList({path("papers/out.data-00000-of-00001"), path("papers/out.index")}));
        for (const QString& file : outcome->files)
            expected[file] = readFile(file);
        QCOMPARE(contents(), expected);
    }

    void aFullDiskLeavesWhatWasThere_data()
    {
        QTest::addColumn<QString>("input");
        QTest::newRow("a file") << "graph.pb";
        QTest::newRow("the second of two files") << "via/variables";
        QTest::newRow("a folder") << "saved";
    }
    // A limit on the size of files makes a write fail halfway, as a full disk does.
    void aFullDiskLeavesWhatWasThere()
    {
        QFETCH(QString, input);
        const ModelFile file = modelAt(path(input));
        writeFile(path("out"), "the former output");
        const QMap<QString, QByteArray> before = contents();
        QString refusal;
        {
            rlimit usual = {};
            getrlimit(RLIMIT_FSIZE, &usual);
            const auto restore = qScopeGuard([&] { setrlimit(RLIMIT_FSIZE, &usual); });
            const rlimit tight = {64, usual.rlim_max};
            std::signal(SIGXFSZ, SIG_IGN);
            setrlimit(RLIMIT_FSIZE, &tight);
            refusal = repairRefusal({}, file, {path("out"), true});
        }
        QVERIFY2(refusal.startsWith("Cannot write") && refusal.endsWith("file too large."), qPrintable(refusal));
        QCOMPARE(contents(), before);
    }

    void aCancelledRepairLeavesNothing()
    {
        const QMap<QString, QByteArray> before = contents();
        std::stop_source source;
        source.request_stop();
        QVERIFY(repairRefusal({}, modelAt(path("saved")), {.output = path("out"), .stop = source.get_token()})
                    .contains("cancelled"));
        QCOMPARE(contents(), before);
    }

private:
    QString path(const QString& name) const { return m_folder->filePath(name); }
    void copyFixture(const QString& fixture, const QString& name) const
    {
        writeFile(path(name), readFile(dataPath(fixture)));
    }

    QMap<QString, QByteArray> contents() const
    {
        QMap<QString, QByteArray> files;
        QDirIterator entries(m_folder->path(), QDir::AllEntries | QDir::Hidden | QDir::System | QDir::NoDotAndDotDot,
                             QDirIterator::Subdirectories);
        while (entries.hasNext()) {
            const QFileInfo entry = entries.nextFileInfo();
            files[entry.filePath()] = entry.isFile() ? readFile(entry.filePath()) : QByteArray();
        }
        return files;
    }

    std::optional<QTemporaryDir> m_folder;
};

TWINSCOPE_SUITE(TestOutputPlacing);
#include "TestOutputPlacing.moc"
