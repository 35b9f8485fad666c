#include "tests/app/Driver.h"
#include "tests/support/FileSizeLimit.h"
#include "tests/support/Program.h"
#include "tests/support/Suite.h"

#include <QDir>
#include <QImage>
#include <QRegularExpression>
#include <QXmlStreamReader>

using namespace twinscope::testing;

class TestExportCommand : public QObject {
    Q_OBJECT

    static QByteArray exported(const QStringList& arguments, const QString& name = "out.svg")
    {
        QFile::remove(scratchPath(name));
        const ProgramRun run = runProgram(QStringList{"export", "-o", scratchPath(name)} + arguments);
        return run.exitCode == 0 && run.err.isEmpty() ? readFile(scratchPath(name)) : run.err.toUtf8();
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

    // The attributes of each element with that tag.
    static QList<QXmlStreamAttributes> elementsOf(const QByteArray& svg, const QString& tag)
    {
        QXmlStreamReader reader(svg);
        QList<QXmlStreamAttributes> elements;
        while (!reader.atEnd()) {
            if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == tag)
                elements << reader.attributes();
        }
        return elements;
    }

    static QStringList decoder() { return {examplePath("decoder/model.pt2"), "--depth", "3"}; }

private slots:
    void leftToRightHasUprightTextThatNeverOverlaps()
    {
        for (const QStringList& files : {decoder(), momentsPair()}) {
            const QByteArray svg = exported(files + QStringList{"--direction", "right"});
            const QXmlStreamAttributes page = elementsOf(svg, "svg").front();
            QVERIFY(page.value("width").toDouble() > 2 * page.value("height").toDouble() && !svg.contains("transform"));
            QList<QRectF> rects;
            for (const QXmlStreamAttributes& text : elementsOf(svg, "text")) {
                const QRectF rect(text.value("x").toDouble() + 0.2, text.value("y").toDouble() - 8,
                                  text.value("textLength").toDouble() - 0.4, 10);
                QVERIFY(std::ranges::none_of(rects, [&](const QRectF& other) { return other.intersects(rect); }));
                rects << rect;
            }
            QCOMPARE(rects.size(), textsOf(svg).size());
            QVERIFY(rects.size() > 50);
        }
        QVERIFY(exported(decoder() + QStringList{"--direction", "right"}, "out.dot").contains("rankdir=LR"));
    }

    void labelsAreNamesOrTypes()
    {
        const QString model = writeOps({"first=Relu", "second=Tanh"});
        const QStringList plain = {model, "--no-legend", "--no-shapes", "--labels"};
        QCOMPARE(textsOf(exported(plain + QStringList("names"))), QStringList({"x", "first", "second", "second:0"}));
        QCOMPARE(textsOf(exported(plain + QStringList("types"))), QStringList({"Input", "ReLU", "Tanh", "Output"}));
        const QStringList ofDecoder = textsOf(exported(decoder() + QStringList{"--labels", "types"}));
        QVERIFY(ofDecoder.contains("Linear") && ofDecoder.filter(QRegularExpression("[a-z][_.][a-z0-9]")).isEmpty());
    }

    void theBackgroundCanBeLeftOut()
    {
        const QStringList arguments = {examplePath("partial-shapes/model.pbtxt"), "--transparent", "--theme", "dark"};
        QCOMPARE(QImage::fromData(exported(arguments, "out.png")).pixelColor(2, 2).alpha(), 0);
        QVERIFY(!exported(arguments).contains("#14171d") &&
                exported(arguments.mid(0, 1) + arguments.mid(2)).contains("#14171d"));
        QVERIFY(exported(arguments, "out.dot").contains("bgcolor=\"transparent\""));
    }

    void greysTellTheKindsApart()
    {
        QVERIFY(QImage::fromData(exported(momentsPair() + QStringList{"--theme", "grey"}, "out.png")).allGray());
        const auto lookOf = [](const twinscope::CategoryKey& key) {
            const twinscope::BoxLook look = twinscope::Theme::grey().lookOf(key.category, false);
            return std::tuple(look.fill.red() / 30, look.border.red() / 60, look.isDashed, look.isSquare);
        };
        for (const twinscope::CategoryKey& key : twinscope::categoryKeys)
            QCOMPARE(std::ranges::count(twinscope::categoryKeys, lookOf(key), lookOf), 1);
    }

    void anSvgHasIdsAndTooltips()
    {
        const QByteArray svg = exported(momentsPair());
        QVERIFY(svg.contains(
            "<g id=\"right-box-moments-Squeeze_1\" class=\"box\"><title>moments/Squeeze_1\nSqueeze</title>"));
        QStringList ids;
        for (const QXmlStreamAttributes& group :
             elementsOf(exported(momentsPair() + QStringList{"--depth", "all"}), "g"))
            ids << group.value("id").toString();
        QVERIFY(ids.size() > 100 && !ids.contains("") && ids.removeDuplicates() == 0);
    }

    void anSvgNeedsNoFont()
    {
        const QByteArray svg = exported(momentsPair());
        for (const QXmlStreamAttributes& text : elementsOf(svg, "text"))
            QCOMPARE(text.value("fill-opacity"), u"0");
        QCOMPARE(svg.count("<use xlink:href=\"#t"), textsOf(svg).size());
        for (const QXmlStreamAttributes& use : elementsOf(svg, "use"))
            QVERIFY(svg.contains(" id=\"" + use.value("xlink:href").mid(1).toUtf8() + '"'));
        QVERIFY(exported({writeOps({"שלום=Relu"})}).contains("\"spacingAndGlyphs\">שלום</text>"));
        const QByteArray editable = exported(momentsPair() << "--editable-text");
        QCOMPARE(textsOf(editable), textsOf(svg));
        QVERIFY(!editable.contains("<use") && !editable.contains("fill-opacity=\"0\""));
    }

    void aWhatIfShapeGoesToTheGraphThatHasTheInput()
    {
        const QByteArray plain = R"(node { name: "x" op: "Placeholder" } node { name: "y" op: "Relu" input: "x" })";
        const QByteArray cache =
            R"(node { name: "cache" op: "Placeholder" } node { name: "z" op: "Tanh" input: "cache" })";
        const QStringList pair = {writeFile(scratchPath("plain"), plain),
                                  writeFile(scratchPath("cached"), plain + cache)};
        QVERIFY(exported(pair + QStringList{"--input", "cache=37,4"}, "out.dot").contains("37×4"));
        QVERIFY(exported(pair + QStringList{"--input", "cash=37,4"}).contains("no tensor named \"cash\""));
    }

    void anAmbiguousScopeListsItsCandidates()
    {
        QByteArray text = R"(node { name: "x" op: "Placeholder" })";
        for (const char* scope : {"encoder", "decoder"}) {
            text += QString(R"(node { name: "%1/attn/a" op: "Relu" input: "x" }
                               node { name: "%1/attn/b" op: "Tanh" input: "%1/attn/a" }
                               node { name: "%1/out" op: "Exp" input: "%1/attn/b" })")
                        .arg(scope)
                        .toUtf8();
        }
        const QByteArray warning = exported({writeFile(scratchPath("model"), text), "--scope", "attn"});
        QVERIFY2(warning.contains("encoder/attn") && warning.contains("decoder/attn"), warning);
    }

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
        const QStringList arguments = momentsPair() + QStringList{"--depth", "all"};
        const QByteArray first = exported(arguments);
        QVERIFY(textsOf(first).contains("SaveV2"));
        QCOMPARE(exported(arguments), first);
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
        QTest::newRow("a scope") << QStringList{"--scope", "moments"} << "haha"
                                 << "Initializers";
        QTest::newRow("a scope's ops") << QStringList{"--scope", "moments", "--ops"} << "← haha"
                                       << "Initializers";
        QTest::newRow("differences") << QStringList{"--differences"} << "Slice"
                                     << "Sum_1";
        QTest::newRow("no shapes") << QStringList{"--no-shapes"} << "haha"
                                   << "1×20×20×20";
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
        QVERIFY(flags.isEmpty() || textsOf(exported(momentsPair())).contains(absent));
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
        QTest::newRow("a bad direction") << QStringList{graph, "--direction", "up"} << "a.html"
                                         << "down or right";
        QTest::newRow("bad labels") << QStringList{graph, "--labels", "none"} << "a.svg"
                                    << "names, types or both";
        QTest::newRow("differences of one") << QStringList{graph, "--differences"} << "a.svg"
                                            << "two graphs";
        QTest::newRow("an input given twice")
            << QStringList{graph, "--input", "haha=1,?,?,?", "--input", "haha=2,?,?,?"} << "a.svg"
            << "train.pbtxt: haha:0 is given a shape twice";
        QTest::newRow("a checkpoint") << QStringList{dataPath("window/model.ckpt")} << "a.svg"
                                      << "holds no graph";
    }

    void troubleIsExplainedAndWritesNothing()
    {
        QFETCH(QStringList, arguments);
        QFETCH(QString, output);
        QFETCH(QString, message);
        const ProgramRun run = runProgram(QStringList{"export", "-o", scratchPath(output)} + arguments);
        QCOMPARE(run.exitCode, 2);
        QVERIFY2(run.err.contains(message), qPrintable(run.err));
        QVERIFY(QDir(scratchPath({})).isEmpty());
    }

    void aFullDiskLeavesWhatWasThere_data()
    {
        QTest::addColumn<QString>("name");
        QTest::newRow("small enough to wait in a buffer") << "full.dot";
        QTest::newRow("written at once") << "full.png";
    }
    void aFullDiskLeavesWhatWasThere()
    {
        QFETCH(QString, name);
        const QString path = writeFile(scratchPath(name), "the former picture");
        const QStringList before = QFileInfo(path).dir().entryList();
        ProgramRun run;
        {
            const FileSizeLimit limit(64);
            run = runProgram(QStringList{"export", "-o", path} + momentsPair());
        }
        QCOMPARE(run.exitCode, 2);
        QCOMPARE(run.err, "Cannot write " + path + ": file too large.\n");
        QCOMPARE(readFile(path), "the former picture");
        QCOMPARE(QFileInfo(path).dir().entryList(), before);
    }

    void aHugePictureIsScaledOrRefused()
    {
        for (const char* name : {"long.png", "long.pdf"}) {
            const ProgramRun scaled = runProgram({"export", "--ops", writeChain(500), "-o", scratchPath(name)});
            QCOMPARE(scaled.exitCode, 0);
            QVERIFY(scaled.err.contains("scaled") && scaled.err.contains("SVG"));
        }
        const ProgramRun refused = runProgram({"export", "--ops", writeChain(12'000), "-o", scratchPath("huge.png")});
        QCOMPARE(refused.exitCode, 2);
        QVERIFY(refused.err.contains("SVG") && !QFile::exists(scratchPath("huge.png")));
    }

    void namesStayText()
    {
        const QString graph = writeFile(scratchPath("odd.pbtxt"), "node { name: '<a>\"&\\\\N\\033\\377' op: ']]>' }");
        QVERIFY(textsOf(exported({graph})).contains("<a>\"&\\N\\x1b\uFFFD"));
        QVERIFY(exported({graph}, "odd.dot").contains("<a>\\\"&amp;\\\\N\\\\x1b"));
    }
};

TWINSCOPE_SUITE(TestExportCommand);
#include "TestExportCommand.moc"
