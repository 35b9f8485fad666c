#include "app/panels/RowList.h"
#include "tests/app/Driver.h"
#include "tests/support/Suite.h"

#include <QApplication>
#include <QDockWidget>
#include <QPointer>
#include <QTabBar>
#include <QToolBar>

using namespace twinscope;
using namespace twinscope::testing;

class TestWindowLayout : public QObject {
    Q_OBJECT

    static QRect onWindow(const QWidget& widget) { return {widget.mapTo(widget.window(), QPoint()), widget.size()}; }

    static QString tabsOf(Driver& driver)
    {
        QStringList tabs;
        const auto* bar = driver.named<QTabBar>("Lists");
        for (int at = 0; at < bar->count(); ++at) {
            if (bar->isTabVisible(at))
                tabs << bar->tabText(at).section(' ', 0, 0);
        }
        return tabs.join(' ');
    }

    static QString writeConvolution()
    {
        return writeFile(scratchPath("conv.pbtxt"), R"(
            node { name: "serving_image" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
                   attr { key: "shape" value { shape { dim { size: -1 } dim { size: 8 } dim { size: 8 } dim { size: 3 } } } } }
            node { name: "w" op: "Placeholder" }
            node { name: "y" op: "Conv2D" input: "serving_image" input: "w" })");
    }

private slots:
    void theCanvasHasMostOfTheWindow_data()
    {
        QTest::addColumn<QStringList>("paths");
        QTest::newRow("one graph") << momentsPair().mid(1);
        QTest::newRow("a pair") << momentsPair();
        QTest::newRow("a pair and a checkpoint") << (momentsPair() << momentsCheckpoint());
    }

    void theCanvasHasMostOfTheWindow()
    {
        QFETCH(QStringList, paths);
        Driver driver(paths, {1600, 1000});
        QCOMPARE(driver.window().size(), QSize(1600, 1000));
        int area = 0;
        for (const Side side : driver.explorer().document()->sides())
            area += driver.canvas(side).width() * driver.canvas(side).height();
        QVERIFY2(area >= 1600 * 1000 * 70 / 100, qPrintable(QString::number(area)));
        QVERIFY(!driver.inspectorText().isEmpty());
    }

    void whatIsEmptyIsHidden()
    {
        Driver driver({writeFile(scratchPath("sound.pbtxt"), R"(node { name: "x" op: "NoOp" })")});
        const auto* keys = driver.window().findChild<QDockWidget*>("keys");
        QCOMPARE(tabsOf(driver), "Scopes");
        QVERIFY(!keys->isVisible());
        driver.drop(momentsPair() << momentsCheckpoint());
        QCOMPARE(tabsOf(driver), "Scopes Findings Sizes");
        driver.clickButton("Show the table of");
        QVERIFY(keys->isVisible());
        driver.choose("Detach Checkpoint");
        QVERIFY(!keys->isVisible());
    }

    void theMinimapIsBesideTheCanvas()
    {
        Driver driver({writeChain(300)});
        QVERIFY(!onWindow(*driver.named<Minimap>("Minimap")).intersects(onWindow(driver.canvas())));
    }

    void aPairHasOneRowOfBreadcrumbs()
    {
        Driver driver(momentsPair());
        const auto* left = driver.named<QToolBar>("Breadcrumbs");
        const auto* right = driver.named<QToolBar>("Breadcrumbs of the second graph");
        QCOMPARE(onWindow(*left).top(), onWindow(*right).top());
        QVERIFY(left->actions().back()->iconText().endsWith("Squeeze"));
        QVERIFY(right->actions().back()->iconText().endsWith("Squeeze_1"));
        QVERIFY(std::abs(driver.canvas().width() - driver.canvas(Side::Right).width()) <= 1);
    }

    void thePairOpensWithTheCauseInSight()
    {
        Driver driver(momentsPair(), {1600, 1000});
        for (const char* name : {"Shape", "Slice", "Squeeze", "Cast", "mul", "Squeeze_1"})
            QVERIFY2(driver.canvas(Side::Right).view().contains(driver.rectOf(QString("moments/") + name, Side::Right)),
                     name);
    }

    void aPictureThatFitsReadablyOpensWhole()
    {
        Driver driver({examplePath("moments/train.pbtxt")}, {1600, 1000});
        QVERIFY(driver.canvas().view().contains(driver.canvas().scene()->bounds()));
        QVERIFY(driver.canvas().camera().zoom() >= 0.6);
    }

    void searchStartsAtTheBoxOfThatName()
    {
        Driver driver({writeOps({"dense_1/a=Exp", "dense_1/b=Neg", "dense/a=Exp", "dense/b=Neg", "other=Exp"})});
        driver.choose("Fold Everything");
        driver.press(Qt::Key_F, Qt::ControlModifier);
        driver.type("dense");
        const auto isLit = [&](const char* name) {
            return driver.window()
                .explainer()
                .spotlight(Side::Left)
                ->lights(driver.canvas().scene()->boxes[driver.box(name)].node);
        };
        QVERIFY(isLit("dense") && !isLit("other"));
        QCOMPARE(driver.named<RowList>("Search results")->model()->index(0, 0).data().toString(), "dense");
        driver.press(Qt::Key_Return);
        QCOMPARE(driver.selectedName(), "dense");
    }

    void theInspectorNamesOperandsAndSizes()
    {
        Driver driver({writeConvolution()});
        driver.click(headLineCentre(driver.rectOf("y"), 0));
        const Op& op = driver.explorer().document()->op(driver.explorer().selection().opRef());
        QVERIFY(!op.operand(1).name.empty());
        for (const QString& part : {toQString(explanationOf(OpKind::Conv)), '\n' + toQString(op.operand(1).name) + '\n',
                                    QString("batch is serving_image_0 in text and JSON")})
            QVERIFY2(driver.inspectorText().contains(part), qPrintable(part));
    }

    void theInspectorSaysWhichLayerAnOpBelongsTo()
    {
        Driver driver({writeFile(scratchPath("silu.pbtxt"), R"(
            node { name: "x" op: "Placeholder" } node { name: "gate" op: "Sigmoid" input: "x" }
            node { name: "y" op: "Mul" input: "x" input: "gate" })")});
        driver.press(Qt::Key_F, Qt::ControlModifier);
        driver.type("type:Sigmoid");
        driver.press(Qt::Key_Return);
        QVERIFY2(driver.inspectorText().contains("layer\nSiLU"), qPrintable(driver.inspectorText()));
    }

    void aSecondModelOpensInAWindowOfItsOwn()
    {
        Driver driver(momentsPair());
        driver.press(Qt::Key_N, Qt::ControlModifier);
        driver.pickFile(writeChain(3));
        QPointer<MainWindow> second;
        for (QWidget* widget : QApplication::topLevelWidgets()) {
            if (auto* window = qobject_cast<MainWindow*>(widget); window && window != &driver.window())
                second = window;
        }
        QVERIFY(second);
        QTRY_VERIFY_WITH_TIMEOUT(second->explorer().hasPicture(), 120'000);
        QCOMPARE(second->explorer().document()->titles.left, "chain.pbtxt");
        second->close();
        QTRY_VERIFY(!second);
        QVERIFY(driver.window().isVisible() && driver.explorer().document()->isPair());
        driver.window().close();
        QCOMPARE(Preferences::load().recent.size(), 2);
    }
};

TWINSCOPE_SUITE(TestWindowLayout);
#include "TestWindowLayout.moc"
