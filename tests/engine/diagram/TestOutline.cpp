#include "engine/diagram/Titles.h"
#include "engine/findings/Shortening.h"
#include "tests/engine/diagram/Documents.h"
#include "tests/support/GraphText.h"
#include "tests/support/Suite.h"

using namespace twinscope;
using namespace twinscope::testing;

class TestOutline : public QObject {
    Q_OBJECT

    static QString tree(const QString& graph, const AsideChoices& choices = {})
    {
        return treeText(*boardOfOps(documentOf(graph), choices).sheets.front().outline);
    }

    static QString blocks(int count, int odd = -1)
    {
        QString graph = "block_-1/b = Placeholder dtype=float32 shape=<4>;";
        for (int at = 0; at < count; ++at)
            graph += QString("block_%1/a = %3(block_%2/b); block_%1/b = Tanh(block_%1/a);")
                         .arg(at)
                         .arg(at - 1)
                         .arg(at == odd ? "Elu" : "Relu");
        return graph;
    }

    static constexpr const char* training = R"(
        x = Placeholder; w = VariableV2; w/read = Identity(w); zero = Const value=float32<>{0}; w/Assign = Assign(w, zero)
        y = MatMul(x, w/read); decay = L2Loss(w/read); loss = Add(y, decay)
        gradients/dy = Neg(loss); gradients/dw = MatMul(x, gradients/dy)
        rate = Const value=float32<>{1}; step = ApplyGradientDescent(w, rate, gradients/dw); train = NoOp(^step) -> 0
        log = ScalarSummary(loss); save = SaveV2(w) -> 0)";

private slots:
    void shapesTheTree_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<QString>("expected");
        QTest::newRow("weights and their reads are rows")
            << "x = Placeholder; d/w = VariableV2; d/w/read = Identity(d/w); d/MatMul = MatMul(x, d/w/read); d/Relu = "
               "Relu(d/MatMul)"
            << "x d{MatMul[w] Relu}";
        QTest::newRow("a constant that nothing uses keeps its box") << "c = Const value=int32{1}"
                                                                    << "c";
        QTest::newRow("state that the model updates keeps its box")
            << "x = Placeholder; v = VariableV2; u = AssignSub(v, x)"
            << "x v u";
        QTest::newRow("a scope around one box is a longer name")
            << "a/b/x = Placeholder; a/b/y = Relu(a/b/x); c/z = Relu(a/b/y)"
            << "a/b{x y} c/z";
        QTest::newRow("a composite's result is in its scope") << "x = Placeholder; s/t = Relu(x); s = Tanh(s/t)"
                                                              << "x s{t s}";
        QTest::newRow("an op is not in the scope of its average") << "x = Placeholder; s = Tanh(x); s/avg = VariableV2"
                                                                  << "x s s/avg";
        QTest::newRow("a call holds its body")
            << "function f(a) -> r { r = Relu(a) }; x = Placeholder; c = PartitionedCall(x) f=&f"
            << "x c{c a r}";
        QTest::newRow("a training graph is its forward pass")
            << training
            << "x y[w] loss Initializers{w/Assign[w][zero]} Regularizers{decay[w]} Gradients{dy dw} "
               "Optimizers{step[w][rate] train} Summaries{log} Savers{save[w]}";
        QTest::newRow("identical layers stack")
            << blocks(3) << "block_-1/b block_0 to 2{block_0{a b} block_1{a b} block_2{a b}}";
        QTest::newRow("two are too few") << blocks(2) << "block_-1/b block_0{a b} block_1{a b}";
        QTest::newRow("an odd layer breaks the run")
            << blocks(3, 1) << "block_-1/b block_0{a b} block_1{a b} block_2{a b}";
    }

    void shapesTheTree()
    {
        QFETCH(QString, graph);
        QTEST(tree(graph), "expected");
    }

    void anyOpOrTypeCanBeSetAsideOrBroughtBack()
    {
        const QString chain = "x = Placeholder; a = Relu(x); b = Tanh(a); c = Relu(b)";
        QCOMPARE(tree(chain, {.types = {{"Relu", true}}}), "x b Set aside{a c}");
        QCOMPARE(tree(chain, {.types = {{"Relu", true}}, .ops = {{{OpId{3}, false}}}}), "x b c Set aside{a}");
        QVERIFY(tree(training, {.broughtBack = {Purpose::Gradients}}).startsWith("x y[w] loss gradients{dy dw} "));
    }

    void aStackNeverHidesADifference()
    {
        const Board board = boardOfOps(documentOf(blocks(7), blocks(7, 3)));
        QStringList titles;
        for (const NodeId child : board.sheets.front().outline->childrenOf(NodeId::Root))
            titles << toQString(plainTitle(*board.sheets.front().outline, child, Side::Left));
        QCOMPARE(titles.mid(1), (QStringList{"block_0 to 2", "block_3", "block_4 to 6"}));
    }

    void twinsShareANodeAndKeepTheirOwnNames()
    {
        const Board board = boardOfOps(
            documentOf("x = Placeholder; old/a = Relu(x); old/b = Tanh(old/a); y = Neg(old/b)",
                       "x = Placeholder; new/a = Relu(x); new/b = Tanh(new/a); y = Neg(new/b); new/c = Exp(new/a)"));
        QCOMPARE(treeText(*board.sheets.front().outline, NodeId::Root, Side::Left), "x old{a b _} y");
        QCOMPARE(treeText(*board.sheets.front().outline, NodeId::Root, Side::Right), "x new{a b c} y");
    }

    void everyOpIsInSomeBox()
    {
        const DocumentPtr document = documentOf(training);
        const Board board = boardOfOps(document);
        QCOMPARE(board.sheets.front().outline->node(NodeId::Root).opCounts.left,
                 document->graph(Side::Left).ops().size());
    }

    void longNamesLoseTheirMiddle()
    {
        QCOMPARE(shortened("encoder/layer/attention/Squeeze_1", 20).text(), "encoder/…n/Squeeze_1");
        QCOMPARE(shortened("up resizes by linear interpolation in one file and not in the other", 58).text(),
                 "up resizes by linear … in one file and not in the other");
        QCOMPARE(shortened(nameAgainst("moments/Squeeze_1/ExponentialMovingAverage",
                                       "moments/Squeeze/ExponentialMovingAverage"),
                           22)
                     .text(),
                 "mome…ueeze_1/Exp…erage");
    }
};

TWINSCOPE_SUITE(TestOutline);
#include "TestOutline.moc"
