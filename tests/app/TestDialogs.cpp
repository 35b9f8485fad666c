#include "tests/app/Driver.h"
#include "tests/support/Program.h"
#include "tests/support/Suite.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QTableWidget>
#include <QTextBrowser>

using namespace twinscope;
using namespace twinscope::testing;

class TestDialogs : public QObject {
    Q_OBJECT

    static void exportTo(Driver& driver, const QString& path)
    {
        driver.named<QLineEdit>("Output")->setText(path);
        QTest::keyClick(driver.named<QLineEdit>("Output"), Qt::Key_Return);
        QTRY_VERIFY_WITH_TIMEOUT(!driver.hasDialog(), 60'000);
    }

    static void writeRepairTo(Driver& driver, const QString& path)
    {
        driver.named<QLineEdit>("Output")->setText(path);
        auto* write = driver.window().findChild<QDialog*>("repair")->findChild<QPushButton*>("write");
        QTRY_VERIFY(write->isEnabled());
        QTest::mouseClick(write, Qt::LeftButton);
    }

private slots:
    void whatIfUpdatesThePictureInPlace()
    {
        Driver driver({momentsPair().back()});
        driver.click(headLineCentre(driver.rectOf("moments/Square"), 0));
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
        driver.pickFile(momentsCheckpoint());
        const int variable = driver.box("moments/Squeeze_1/ExponentialMovingAverage", Side::Right);
        QVERIFY(boxText(*driver.canvas(Side::Right).scene(), variable, Side::Right)
                    .subtitle.text()
                    .endsWith("key not found"));

        QAbstractItemModel* renames = driver.named<QTableView>("Renames")->model();
        QTRY_VERIFY(renames->rowCount() > 0);
        QCOMPARE(renames->index(0, 2).data().toString(), "moments/Squeeze_1/ExponentialMovingAverage");
        writeRepairTo(driver, scratchPath("fixed.ckpt"));
        QTRY_VERIFY(!driver.hasDialog());
        driver.clickButton("Open it in place");
        QCOMPARE(driver.explorer().document()->restore(Side::Right)->keys.front().status, KeyStatus::Restores);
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

        const QString output = writeFile(scratchPath("stable.pbtxt"), "precious");
        writeRepairTo(driver, output);
        QTRY_VERIFY(driver.window().findChild<QMessageBox*>());
        QCOMPARE(readFile(output), "precious");
        driver.clickButton("Replace");
        QTRY_VERIFY(!driver.hasDialog());
        QVERIFY(readFile(output).contains("name: \"moments/batch_size\""));
    }

    void theWindowExportsWhatTheCommandDoes()
    {
        Driver driver(momentsPair());
        driver.press(Qt::Key_E, Qt::ControlModifier);
        exportTo(driver, scratchPath("window.dot"));
        QCOMPARE(runProgram(QStringList{"export", "-o", scratchPath("command.dot")} + momentsPair()).exitCode, 0);
        QCOMPARE(readFile(scratchPath("window.dot")), readFile(scratchPath("command.dot")));

        driver.choose("Export…");
        driver.clickButton("The scope moments");
        exportTo(driver, scratchPath("scope.svg"));
        const QByteArray scope = readFile(scratchPath("scope.svg"));
        QVERIFY(scope.contains("x_centered") && !scope.contains("Placeholder"));

        driver.choose("Export…");
        driver.clickButton("Only the part in view");
        exportTo(driver, scratchPath("view.svg"));
        QCOMPARE(readFile(scratchPath("view.svg")).count("<clipPath"), 2);

        driver.choose("Copy Picture");
        QVERIFY(QApplication::clipboard()->image().width() > driver.canvas().scene()->bounds().width());
    }

    void theExportDialogPreviewsTheCommandsChoices()
    {
        Driver driver(momentsPair());
        for (const QString& name : {QString("figure.svg"), QString("page.html")}) {
            driver.choose("Export…");
            const QLabel* preview = driver.named<QLabel>("Preview");
            const QImage before = preview->pixmap().toImage();
            QVERIFY(!before.isNull() && !before.allGray());
            driver.named<QComboBox>("Direction")->setCurrentText("Left to right");
            driver.named<QComboBox>("Labels")->setCurrentText("Types");
            driver.named<QComboBox>("Theme")->setCurrentText("Grey, for print");
            driver.clickButton("Transparent background");
            driver.clickButton("Shapes on the edges");
            QVERIFY(preview->pixmap().size() != before.size());
            QVERIFY(preview->pixmap().toImage().allGray());
            exportTo(driver, scratchPath(name));
            runProgram(QStringList{"export", "-o", scratchPath("command-" + name), "--direction", "right", "--labels",
                                   "types", "--theme", "grey", "--transparent", "--no-shapes"} +
                       momentsPair());
            QCOMPARE(readFile(scratchPath(name)), readFile(scratchPath("command-" + name)));
        }
    }

    void helpListsTheShortcutsAndColours()
    {
        Driver driver;
        driver.press(Qt::Key_F1);
        const QString help = driver.named<QTextBrowser>("Colours and Shortcuts")->toPlainText();
        QVERIFY(help.contains("Violet") && help.contains("Ctrl+E") && help.contains("Next Difference"));
    }
};

TWINSCOPE_SUITE(TestDialogs);
#include "TestDialogs.moc"
