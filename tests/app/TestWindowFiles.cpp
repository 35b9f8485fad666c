#include "app/canvas/Tooltip.h"
#include "app/panels/CheckpointTable.h"
#include "tests/app/Driver.h"
#include "tests/support/Program.h"
#include "tests/support/Suite.h"

#include <QComboBox>
#include <QTextDocumentFragment>

using namespace twinscope;
using namespace twinscope::testing;

class TestWindowFiles : public QObject {
    Q_OBJECT
private slots:
    void theStartPageOpensEachExample_data()
    {
        QTest::addColumn<QString>("button");
        QTest::addColumn<QString>("title");
        QTest::newRow("pair") << "Squeeze against"
                              << "train.pbtxt and infer.pbtxt – Twinscope";
        QTest::newRow("names") << "Repeated MXNet"
                               << "model-symbol.json – Twinscope";
        QTest::newRow("shapes") << "Partly known"
                                << "model.pbtxt – Twinscope";
    }

    void theStartPageOpensEachExample()
    {
        QFETCH(QString, button);
        Driver driver;
        driver.clickButton(button);
        QTEST(driver.window().windowTitle(), "title");
        QVERIFY(driver.canvas().isVisible() && !driver.inspectorText().isEmpty());
    }

    void filesOpenByMenuAndByDrop()
    {
        Driver driver;
        driver.choose("Open…");
        driver.pickFile(momentsPair().front());
        driver.choose("Compare With…");
        driver.pickFile(momentsPair().back());
        QVERIFY(driver.explorer().document()->isPair());
        driver.drop({momentsCheckpoint()});
        QVERIFY(driver.explorer().document()->isPair() && driver.explorer().document()->checkpoint);
        driver.drop({momentsPair().back()});
        QCOMPARE(driver.window().windowTitle(), "infer.pbtxt – Twinscope");
    }

    void threeFilesOpenInAnyOrder()
    {
        Driver driver;
        driver.drop(QStringList(momentsCheckpoint()) + momentsPair());
        QVERIFY(driver.explorer().document()->isPair() && driver.explorer().document()->checkpoint);
    }

    void aChangeWhileANewDocumentIsDrawnDoesNotDropIt()
    {
        Driver driver({momentsPair().front()});
        Session& session = driver.window().session();
        connect(&session, &Session::opened, &session, [&] { driver.explorer().setAside({}); });
        session.amend([](DocumentRequest& request) { request.models.right = {momentsPair().back()}; });
        driver.settle();
        QCOMPARE(driver.explorer().document(), session.document().get());
    }

    void aBadFileLeavesTheWindowUsable()
    {
        Driver driver(momentsPair());
        driver.drop({writeFile(scratchPath("page.onnx"), "<!DOCTYPE html><html></html>")});
        QVERIFY(driver.noticeText().contains("page.onnx"));
        driver.click(titleStart(driver.rectOf("haha")));
        QCOMPARE(driver.selectedName(), "haha");
    }

    void aChangedFileReloadsAndAHalfWrittenOneDoesNot()
    {
        const QByteArray text = readFile(momentsPair().front());
        const QString path = writeFile(scratchPath("model.pbtxt"), text);
        Driver driver({path});
        driver.click(titleStart(driver.rectOf("moments/mean")));
        driver.choose("Zoom In");
        const double zoom = driver.canvas().camera().zoom();

        writeFile(path, text.left(text.size() / 2) + "\"");
        QTRY_VERIFY_WITH_TIMEOUT(driver.noticeText().contains("last version"), 60'000);
        QVERIFY(driver.box("moments/mean") >= 0);
        writeFile(path, text + R"(node { name: "added" op: "Relu" input: "haha" })");
        QTRY_VERIFY_WITH_TIMEOUT(driver.box("added") >= 0, 60'000);
        QCOMPARE(driver.noticeText(), "");
        QCOMPARE(driver.selectedName(), "moments/mean");
        QCOMPARE(driver.canvas().camera().zoom(), zoom);
    }

    void openingCancellingAndClosingInQuickSuccessionIsSafe()
    {
        for (int round = 0; round < 4; ++round) {
            Driver driver(momentsPair());
            for (int step = 0; step < 12; ++step) {
                Session& session = driver.window().session();
                session.open({{{momentsPair().at(step % 2)}, {step % 3 == 0 ? momentsPair().front() : QString()}}});
                QTest::qWait(step * round);
                driver.explorer().unfoldToDepth(step % 3);
                step % 4 == 0   ? QTest::keyClick(&driver.window(), Qt::Key_Escape)
                : step % 4 == 1 ? session.reload()
                                : session.close();
            }
            driver.drop(momentsPair());
            QVERIFY(driver.box("moments/Squeeze_1", Side::Right) >= 0);
            driver.window().session().reload(); // Still running when the window goes.
        }
    }

    void aFileWithTwoGraphsOffersBoth()
    {
        Driver driver({dataPath("tensorflow/two-graphs")});
        QTest::keyClick(driver.named<QComboBox>("Graph in this file"), Qt::Key_Down);
        driver.settle();
        QCOMPARE(driver.explorer().document()->models.left->file.chosen, 1U);
        driver.clickButton("Compare them");
        QVERIFY(driver.explorer().document()->titles.right.endsWith("(serve)"));
    }

    void aCheckpointAloneIsASearchableTable()
    {
        Driver driver({momentsCheckpoint()});
        const QAbstractItemModel* keys = driver.named<CheckpointTable>("Checkpoint keys")->model();
        QVERIFY(keys->rowCount() > 1);
        driver.press(Qt::Key_F, Qt::ControlModifier);
        driver.type("squeeze/");
        QCOMPARE(keys->rowCount(), 1);
        QCOMPARE(keys->index(0, 0).data().toString(), "moments/Squeeze/ExponentialMovingAverage");
    }

    void markupInANameStaysText()
    {
        Driver driver({writeFile(scratchPath("a.pbtxt"), R"(node { name: "<b>x&amp;\n" op: "<img src=y>" })")});
        driver.press(Qt::Key_Down);
        QVERIFY(driver.inspectorText().contains("<b>x&amp;\\n") && driver.inspectorText().contains("<img src=y>"));
        const QString tooltip = tooltipFor(*driver.canvas().scene(), Side::Left, {.part = Hit::Part::Box, .box = 1});
        QCOMPARE(QTextDocumentFragment::fromHtml(tooltip).toPlainText(), "<b>x&amp;\\n\n<img src=y>");
    }

    void theWindowNeedsADisplay()
    {
        const ProgramRun run = runProgram(momentsPair());
        QCOMPARE(run.exitCode, 2);
        QVERIFY(run.err.contains("no display"));
    }
};

TWINSCOPE_SUITE(TestWindowFiles);
#include "TestWindowFiles.moc"
