#include "tests/app/Driver.h"
#include "tests/support/Program.h"
#include "tests/support/Suite.h"

#include <QDir>
#include <QImage>
#include <QXmlStreamReader>

using namespace twinscope::testing;

class TestExportCommand : public QObject {
    Q_OBJECT

    QByteArray exported(const QStringList& arguments, const QString& name = "out.svg")
    {
        QFile::remove(m_folder.filePath(name));
        const ProgramRun run = runProgram(QStringList{"export", "-o", m_folder.filePath(name)} + arguments);
        return run.exitCode == 0 && run.err.isEmpty() ? readFile(m_folder.filePath(name)) : run.err.toUtf8();
    }

    static QStringList textsOf(const QByteArray& svg)
    {
        QXmlStreamReader reader(svg);
        QStringList texts;
        while (!reader.atEnd()) {
            if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text")
                texts << reader.readElementText();
        }
        return reader.hasError() ? QStringList() : texts;
    }

    QTemporaryDir m_folder;

private slots:
    void writesEachFormat()
    {
        QVERIFY(textsOf(exported(momentsPair())).contains("x_centered"));
        QVERIFY(exported(momentsPair(), "out.PDF").startsWith("%PDF-"));
        QVERIFY(exported(momentsPair(), "out.dot").contains("label=\"moments\""));
        QCOMPARE(QImage::fromData(exported(momentsPair(), "out.png")).pixelColor(2, 200), QColor(Qt::white));
        QVERIFY(QImage::fromData(exported(momentsPair() << "--theme"
                                                        << "dark",
                                          "out.png"))
                    .pixelColor(2, 200)
                    .lightness() < 60);
    }

    void theSameInputGivesTheSameSvg()
    {
        QCOMPARE(exported(momentsPair() << "--depth"
                                        << "all"),
                 exported(momentsPair() << "--depth"
                                        << "all"));
    }

    void flagsChooseWhatIsDrawn_data()
    {
        QTest::addColumn<QStringList>("flags");
        QTest::addColumn<QString>("drawn");
        QTest::addColumn<QString>("absent");
        QTest::newRow("the opening picture") << QStringList() << "renamed"
                                             << "SaveV2";
        QTest::newRow("folded") << QStringList{"--depth", "0"} << "moments"
                                << "x_centered";
        QTest::newRow("everything") << QStringList{"--depth", "all"} << "SaveV2"
                                    << "13 ops";
        QTest::newRow("a scope") << QStringList{"--scope", "moments"} << "← haha"
                                 << "Placeholder";
        QTest::newRow("differences") << QStringList{"--differences"} << "Slice"
                                     << "Sum_1";
        QTest::newRow("no legend") << QStringList{"--no-legend"} << "haha"
                                   << "renamed";
        QTest::newRow("own layouts") << QStringList{"--separate"} << "Slice"
                                     << "only on the other side";
    }

    void flagsChooseWhatIsDrawn()
    {
        QFETCH(QStringList, flags);
        QFETCH(QString, drawn);
        QFETCH(QString, absent);
        const QStringList texts = textsOf(exported(momentsPair() + flags));
        QVERIFY(texts.contains(drawn));
        QVERIFY(!texts.contains(absent));
    }

    void troubleIsExplainedAndWritesNothing_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<QString>("output");
        QTest::addColumn<QString>("message");
        const QString graph = momentsPair().front();
        QTest::newRow("no such file") << QStringList{"absent.pb"} << "a.svg"
                                      << "absent.pb";
        QTest::newRow("no such folder") << QStringList{graph} << "absent/a.svg"
                                        << "Cannot write";
        QTest::newRow("no such format") << QStringList{graph} << "a.jpg"
                                        << ".svg, .pdf, .png or .dot";
        QTest::newRow("no such scope") << QStringList{graph, "--scope", "moment"} << "a.svg"
                                       << "Similar ones are moments";
        QTest::newRow("a bad depth") << QStringList{graph, "--depth", "deep"} << "a.svg"
                                     << "--depth";
        QTest::newRow("differences of one") << QStringList{graph, "--differences"} << "a.svg"
                                            << "two graphs";
        QTest::newRow("a checkpoint") << QStringList{dataPath("window/model.ckpt")} << "a.svg"
                                      << "holds no graph";
    }

    void troubleIsExplainedAndWritesNothing()
    {
        QFETCH(QStringList, arguments);
        QFETCH(QString, output);
        QFETCH(QString, message);
        const QTemporaryDir folder;
        const ProgramRun run = runProgram(QStringList{"export", "-o", folder.filePath(output)} + arguments);
        QCOMPARE(run.exitCode, 2);
        QVERIFY2(run.err.contains(message), qPrintable(run.err));
        QVERIFY(QDir(folder.path()).isEmpty());
    }

    void aHugePictureIsScaledOrRefused()
    {
        for (const char* name : {"long.png", "long.pdf"}) {
            const ProgramRun scaled = runProgram({"export", writeChain(m_folder, 500), "-o", m_folder.filePath(name)});
            QCOMPARE(scaled.exitCode, 0);
            QVERIFY(scaled.err.contains("scaled") && scaled.err.contains("SVG"));
        }
        const ProgramRun refused =
            runProgram({"export", writeChain(m_folder, 12'000), "-o", m_folder.filePath("huge.png")});
        QCOMPARE(refused.exitCode, 2);
        QVERIFY(refused.err.contains("SVG") && !QFile::exists(m_folder.filePath("huge.png")));
    }

    void namesStayText()
    {
        const QString graph =
            writeFile(m_folder.filePath("odd.pbtxt"), "node { name: '<a>\"&\\\\N\\033\\377' op: ']]>' }");
        QVERIFY(textsOf(exported({graph})).contains("<a>\"&\\N\\x1b\uFFFD"));
        QVERIFY(exported({graph}, "odd.dot").contains("<a>\\\"&amp;\\\\N\\\\x1b"));
    }

    void theWindowNeedsADisplay()
    {
        const ProgramRun run = runProgram(momentsPair());
        QCOMPARE(run.exitCode, 2);
        QVERIFY(run.err.contains("no display"));
    }
};

TWINSCOPE_SUITE(TestExportCommand);
#include "TestExportCommand.moc"
