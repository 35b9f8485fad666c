#include "app/canvas/PlacementTools.h"
#include "app/export/WebPage.h"
#include "engine/document/Opening.h"
#include "tests/app/Browser.h"
#include "tests/app/Driver.h"
#include "tests/support/Program.h"
#include "tests/support/Suite.h"

#include <QUrl>

using namespace twinscope;
using namespace twinscope::testing;

class TestWebPage : public QObject {
    Q_OBJECT

    // A slash ends a scope, so the first is two of them. The second is an op's own name.
    const QString m_scopeMarkup = "</script><!--<script>{{script}}";
    const QString m_opMarkup = "<img src=x onerror=window.broken=1>";

    static QString exportPage(const QStringList& arguments, const QString& name = "page.html")
    {
        const ProgramRun run = runProgram(QStringList{"export", "-o", scratchPath(name)} + arguments);
        if (run.exitCode != 0)
            qFatal("The export failed: %s", qPrintable(run.err));
        return scratchPath(name);
    }

    // Three scopes, which are too many to open at first. The second has the op whose name is markup.
    QString writeModel(const QString& name, const QString& type) const
    {
        QStringList ops;
        for (const QString& scope : {QString("stem"), "body" + m_scopeMarkup, QString("head")}) {
            for (const char* each : {"Exp", "Neg", "Tanh", "Abs", "Sqrt", "Log"})
                ops << QString("%1/%2_step=%2").arg(scope, each);
        }
        ops[8] = "body" + m_scopeMarkup + "/MARKUP=" + type;
        ops[15] = "head/last=Relu";
        return writeFile(scratchPath(name), readFile(writeOps(ops)).replace("MARKUP", m_opMarkup.toUtf8()));
    }

    static QString limitedPage(const QString& model, Granularity granularity, const AtlasLimits& limits)
    {
        Board board = Board::open(*openForDrawing(DocumentRequest::ofPaths({model})), false, {}, granularity);
        board.sheets.front().view.open = foldsToDepth(*board.sheets.front().outline, NodeId::Root, 0);
        const PlacementTools placement(programPath());
        return writeFile(scratchPath(QString("limited%1.html").arg(indexOf(granularity))),
                         encodeWebPage(board, {}, placement.tools(), limits).bytes);
    }

    QStringList crumbs() const { return m_browser->texts(".pane:first-child .crumbs a"); }
    QString details() const { return m_browser->texts("#details").join(""); }

    std::unique_ptr<Browser> m_browser;

private slots:
    void initTestCase() { m_browser = std::make_unique<Browser>(); }
    void cleanup() { QCOMPARE(m_browser->errors(), QStringList()); }
    void cleanupTestCase() { m_browser.reset(); }

    void opensAScopeSearchesAndFollowsAFinding()
    {
        const QString page =
            exportPage({writeModel("a.pbtxt", "Sin"), writeModel("b<i>.pbtxt", "Cos"), "--depth", "0"});
        Browser& browser = *m_browser;
        browser.open(page);
        const QString verdict =
            runProgram({"diff", scratchPath("a.pbtxt"), scratchPath("b<i>.pbtxt")}).out.section('\n', 0, 0);
        QCOMPARE(browser.texts("#headline"), QStringList(verdict));
        QCOMPARE(browser.texts(".crumbs"), QStringList({"a.pbtxt", "b<i>.pbtxt"}));
        QVERIFY(!browser.texts(".canvas text").contains("last"));

        browser.click(".box", "head", 2);
        QCOMPARE(crumbs(), QStringList({"a.pbtxt", "head"}));
        browser.click(".box", "head/last");
        QVERIFY2(details().startsWith("head/last") && details().contains("Relu"), qPrintable(details()));
        browser.click("#details a", "Tanh_step");
        QCOMPARE(crumbs().back(), "Tanh_step");
        browser.click(".crumbs a", "a.pbtxt");
        QVERIFY(!browser.texts(".canvas text").contains("last"));

        browser.press("/");
        browser.type("ONERROR img");
        QCOMPARE(browser.texts("#list a").size(), 1);
        QCOMPARE(browser.texts(".box.lit").size(), 2); // The scope around it, on each side.
        browser.press("Enter");
        QCOMPARE(crumbs().back(), m_opMarkup);
        QVERIFY(browser.texts(".canvas .selected text").contains(m_opMarkup));
        QVERIFY(details().startsWith("body" + m_scopeMarkup + '/' + m_opMarkup));

        browser.press("Escape");
        browser.click(".crumbs a", "a.pbtxt");
        QVERIFY(browser.texts(".canvas .selected").isEmpty());
        browser.click("#list a", "Cos");
        QCOMPARE(crumbs().back(), m_opMarkup);
        QCOMPARE(browser.texts(".box.selected").size(), 2);
        QVERIFY(browser.texts("#details section").front().contains("Cos"));

        QCOMPARE(browser.evaluate("document.querySelectorAll('img, i').length + (window.broken ?? 0)"), 0);
        QCOMPARE(browser.texts("script").size(), 3);
        QCOMPARE(browser.requests(), QStringList(QUrl::fromLocalFile(page).toString(QUrl::FullyEncoded)));
    }

    void pansZoomsAndWalksByKeys()
    {
        Browser& browser = *m_browser;
        browser.open(exportPage({writeModel("a.pbtxt", "Sin"), "--depth", "0", "--direction", "right"}));
        const auto centre = [&](const char* name) { return browser.centreOf(".box", name).toPoint(); };
        const QPoint start = centre("stem");
        browser.drag(start, start + QPoint(30, 40));
        QCOMPARE(centre("stem"), start + QPoint(30, 40));
        QCOMPARE(crumbs(), QStringList("a.pbtxt")); // A drag selects nothing.
        browser.turnWheel(start, 40, false);
        QCOMPARE(centre("stem"), start + QPoint(30, 0));
        const int distance = centre("head").x() - centre("stem").x();
        browser.turnWheel(centre("stem"), -100, true);
        QVERIFY((centre("stem") - start - QPoint(30, 0)).manhattanLength() <= 2);
        QVERIFY(centre("head").x() - centre("stem").x() > distance + 20);
        browser.press("0");
        QCOMPARE(centre("stem"), start);

        for (const char* key : {"ArrowRight", "ArrowRight", "Enter"})
            browser.press(key);
        QCOMPARE(crumbs(), QStringList({"a.pbtxt", "stem"}));
        QVERIFY(browser.texts(".canvas text").contains("Abs_step"));
        browser.press("Backspace");
        QVERIFY(browser.texts(".box.selected text").contains("stem"));
        browser.evaluate("history.back(), new Promise(done => addEventListener('hashchange', () => "
                         "location.hash.startsWith('#inside') && done(true)))");
        QVERIFY(browser.texts(".canvas text").contains("Abs_step"));
    }

    void saysWhatItLeavesOut()
    {
        Browser& browser = *m_browser;
        browser.open(limitedPage(writeChain(50), Granularity::Ops, {.boxes = 20}));
        QCOMPARE(browser.texts(".box").size(), 20);
        QVERIFY(browser.texts("#notice").front().contains(
            "limit of 20 boxes and 25 MB, the page leaves out the boxes of 30 ops"));
        QCOMPARE(browser.texts(".cut"), QStringList("The last 30 boxes of this picture are left out."));

        browser.open(limitedPage(writeModel("a.pbtxt", "Sin"), Granularity::Layers, {.bytes = 1}));
        browser.click(".box", "head", 2);
        QVERIFY(details().contains("Its inside is left out") && details().contains("details of this box are left out"));
        QVERIFY(!browser.texts(".canvas text").contains("last"));
    }

    void aHugeGraphGetsFewerBoxes()
    {
        QCOMPARE(AtlasLimits::forOps(50'000).boxes, 10'000U);
        QCOMPARE(AtlasLimits::forOps(50'001).boxes, 9'999U);
        QCOMPARE(AtlasLimits::forOps(1'000'000).boxes, 500U);
    }

    void theSameInputGivesTheSameBytes()
    {
        QCOMPARE(readFile(exportPage(momentsPair(), "one.html")), readFile(exportPage(momentsPair(), "other.HTML")));
    }

    void followsTheWindowUntilItIsMoved()
    {
        Browser& browser = *m_browser;
        browser.open(exportPage({writeModel("a.pbtxt", "Sin"), "--depth", "0"}));
        const auto centre = [&] { return browser.centreOf(".box", "stem").toPoint(); };
        browser.resize(1200, 900);
        const QPoint start = centre();
        browser.resize(1600, 900);
        QVERIFY(std::abs(centre().x() - start.x() - 200) <= 1);
        browser.drag(centre(), start);
        browser.resize(1200, 900);
        QVERIFY((centre() - start).manhattanLength() <= 1);
    }
};

TWINSCOPE_SUITE(TestWebPage);
#include "TestWebPage.moc"
