#include "app/canvas/Tooltip.h"
#include "app/panels/CheckpointTable.h"
#include "tests/app/Driver.h"
#include "tests/support/Program.h"
#include "tests/support/Suite.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QTableWidget>
#include <QTextBrowser>
#include <QTextDocumentFragment>

using namespace twinscope;
using namespace twinscope::testing;

class TestWindowFiles : public QObject {
    Q_OBJECT

    static QString checkpoint() { return dataPath("window/model.ckpt.index"); }
    static bool hasDialog(Driver& driver)
    {
        const QList<QDialog*> dialogs = driver.window().findChildren<QDialog*>();
        return std::ranges::any_of(dialogs, &QWidget::isVisible);
    }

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
        driver.drop({checkpoint()});
        QVERIFY(driver.explorer().document()->isPair() && driver.explorer().document()->checkpoint);
        driver.drop({momentsPair().back()});
        QCOMPARE(driver.window().windowTitle(), "infer.pbtxt – Twinscope");
    }

    void threeFilesOpenInAnyOrder()
    {
        Driver driver;
        driver.drop(QStringList(checkpoint()) + momentsPair());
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
        driver.drop({writeFile(driver.scratchPath("page.onnx"), "<!DOCTYPE html><html></html>")});
        QVERIFY(driver.noticeText().contains("page.onnx"));
        driver.click(titleStart(driver.rectOf("haha")));
        QCOMPARE(driver.selectedName(), "haha");
    }

    void aChangedFileReloadsAndAHalfWrittenOneDoesNot()
    {
        const QTemporaryDir folder;
        const QByteArray text = readFile(momentsPair().front());
        const QString path = writeFile(folder.filePath("model.pbtxt"), text);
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
        Driver driver({checkpoint()});
        const QAbstractItemModel* keys = driver.named<CheckpointTable>("Checkpoint keys")->model();
        QVERIFY(keys->rowCount() > 1);
        driver.press(Qt::Key_F, Qt::ControlModifier);
        driver.type("squeeze/");
        QCOMPARE(keys->rowCount(), 1);
        QCOMPARE(keys->index(0, 0).data().toString(), "moments/Squeeze/ExponentialMovingAverage");
    }

    void whatIfUpdatesThePictureInPlace()
    {
        Driver driver({momentsPair().back()});
        driver.click(titleStart(driver.rectOf("moments/Square")));
        driver.choose("Input Shapes…");
        QTableWidgetItem* dims = driver.named<QTableWidget>("Input shapes")->item(0, 2);
        dims->setText("7,20");
        QVERIFY(driver.named<QLabel>("Problem")->text().contains("haha"));
        dims->setText("7,20,20,20");
        driver.settle();
        QCOMPARE(driver.selectedName(), "moments/Square");
        QVERIFY(driver.inspectorText().contains("7×20×20×20"));
    }

    void aFindingLeadsToItsRepair()
    {
        Driver driver(momentsPair());
        driver.clickButton("Write a matching checkpoint");
        driver.pickFile(checkpoint());
        const int variable = driver.box("moments/Squeeze_1/ExponentialMovingAverage", Side::Right);
        QVERIFY(boxText(*driver.canvas(Side::Right).scene(), variable, Side::Right)
                    .subtitle.text()
                    .endsWith("key not found"));

        QAbstractItemModel* renames = driver.named<QTableView>("Renames")->model();
        QTRY_VERIFY(renames->rowCount() > 0);
        QCOMPARE(renames->index(0, 2).data().toString(), "moments/Squeeze_1/ExponentialMovingAverage");
        driver.named<QLineEdit>("Output")->setText(driver.scratchPath("fixed.ckpt"));
        QPushButton* write = driver.window().findChild<QDialog*>("repair")->findChild<QPushButton*>("write");
        QTRY_VERIFY(write->isEnabled());
        QTest::mouseClick(write, Qt::LeftButton);
        QTRY_VERIFY(!hasDialog(driver));
        driver.clickButton("Open it in place");
        QCOMPARE(driver.explorer().document()->restores.right->keys.front().status, KeyStatus::Restores);
    }

    void aRenameCanBeCorrectedOrUnticked()
    {
        Driver driver(momentsPair());
        driver.choose("Write a graph with matching names…");
        QAbstractItemModel* renames = driver.named<QTableView>("Renames")->model();
        QTRY_VERIFY(renames->rowCount() > 0);
        const int aside =
            renames->match(renames->index(0, 1), Qt::DisplayRole, "moments/Squeeze", 1, Qt::MatchExactly).at(0).row();
        renames->setData(renames->index(aside, 0), Qt::Unchecked, Qt::CheckStateRole);
        QTRY_VERIFY(driver.named<QLabel>("Problem")->text().contains("moments/Squeeze"));
        renames->setData(renames->index(aside, 0), Qt::Checked, Qt::CheckStateRole);
        renames->setData(renames->index(aside, 2), "moments/batch_size");

        const QString output = writeFile(driver.scratchPath("stable.pbtxt"), "precious");
        driver.named<QLineEdit>("Output")->setText(output);
        QPushButton* write = driver.window().findChild<QDialog*>("repair")->findChild<QPushButton*>("write");
        QTRY_VERIFY(write->isEnabled());
        QTest::mouseClick(write, Qt::LeftButton);
        QTRY_VERIFY(driver.window().findChild<QMessageBox*>());
        QCOMPARE(readFile(output), "precious");
        driver.clickButton("Replace");
        QTRY_VERIFY(!hasDialog(driver));
        QVERIFY(readFile(output).contains("name: \"moments/batch_size\""));
    }

    void theWindowExportsWhatTheCommandDoes()
    {
        Driver driver(momentsPair());
        driver.press(Qt::Key_E, Qt::ControlModifier);
        driver.named<QLineEdit>("Output")->setText(driver.scratchPath("window.dot"));
        QTest::keyClick(driver.named<QLineEdit>("Output"), Qt::Key_Return);
        QTRY_VERIFY(!hasDialog(driver));
        QCOMPARE(runProgram(QStringList{"export", "-o", driver.scratchPath("command.dot")} + momentsPair()).exitCode,
                 0);
        QCOMPARE(readFile(driver.scratchPath("window.dot")), readFile(driver.scratchPath("command.dot")));

        driver.choose("Export…");
        driver.clickButton("The scope moments");
        driver.named<QLineEdit>("Output")->setText(driver.scratchPath("scope.svg"));
        QTest::keyClick(driver.named<QLineEdit>("Output"), Qt::Key_Return);
        QTRY_VERIFY(!hasDialog(driver));
        const QByteArray scope = readFile(driver.scratchPath("scope.svg"));
        QVERIFY(scope.contains("x_centered") && !scope.contains("Placeholder"));

        driver.choose("Export…");
        driver.clickButton("Only the part in view");
        driver.named<QLineEdit>("Output")->setText(driver.scratchPath("view.svg"));
        QTest::keyClick(driver.named<QLineEdit>("Output"), Qt::Key_Return);
        QTRY_VERIFY(!hasDialog(driver));
        QCOMPARE(readFile(driver.scratchPath("view.svg")).count("<clipPath"), 2);

        driver.choose("Copy Picture");
        QVERIFY(QApplication::clipboard()->image().width() > driver.canvas().scene()->bounds().width());
    }

    void markupInANameStaysText()
    {
        const QTemporaryDir folder;
        Driver driver({writeFile(folder.filePath("a.pbtxt"), R"(node { name: "<b>x&amp;\n" op: "<img src=y>" })")});
        driver.press(Qt::Key_Down);
        QVERIFY(driver.inspectorText().contains("<b>x&amp;\\n") && driver.inspectorText().contains("<img src=y>"));
        const QString tooltip = tooltipFor(*driver.canvas().scene(), Side::Left, {.part = Hit::Part::Box, .box = 1});
        QCOMPARE(QTextDocumentFragment::fromHtml(tooltip).toPlainText(), "<b>x&amp;\\n\n<img src=y>");
    }

    void preferencesAndRecentFilesPersist()
    {
        const QTemporaryDir settings;
        {
            Driver driver(momentsPair(), settings.path());
            driver.choose("Dark");
            driver.choose("Control Edges");
            driver.window().close();
        }
        Driver driver({}, settings.path());
        QVERIFY(QApplication::palette().window().color().lightness() < 128);
        driver.clickButton("train.pbtxt and infer.pbtxt");
        QVERIFY(!driver.canvas().scene()->view.showsControlEdges);
        QVERIFY(readFile(settings.filePath("twinscope/twinscope.ini")).contains("formatVersion=1"));
    }

    void storedSettingsAreRead_data()
    {
        QTest::addColumn<QByteArray>("stored");
        QTest::addColumn<bool>("isDark");
        QTest::newRow("version 1") << QByteArray("[General]\nformatVersion=1\n[view]\ntheme=dark\n") << true;
        QTest::newRow("damaged values") << QByteArray("[view]\ntheme=7\n[window]\ngeometry=@ByteArray(x)\npanels=9\n")
                                        << false;
        QTest::newRow("garbage") << QByteArray("[vi\0\xff=\n===[", 11) << false;
    }

    void storedSettingsAreRead()
    {
        QFETCH(QByteArray, stored);
        const QTemporaryDir settings;
        writeFile(settings.filePath("twinscope/twinscope.ini"), stored);
        Driver driver(momentsPair(), settings.path());
        QTEST(QApplication::palette().window().color().lightness() < 128, "isDark");
        QVERIFY(driver.inspectorText().contains("Squeeze"));
    }

    void helpListsTheShortcutsAndColours()
    {
        Driver driver;
        driver.press(Qt::Key_F1);
        const QString help = driver.named<QTextBrowser>("Colours and Shortcuts")->toPlainText();
        QVERIFY(help.contains("Violet") && help.contains("Ctrl+E") && help.contains("Next Difference"));
    }
};

TWINSCOPE_SUITE(TestWindowFiles);
#include "TestWindowFiles.moc"
