#include "engine/diagram/BoxText.h"
#include "engine/diagram/Titles.h"
#include "engine/document/Opening.h"
#include "tests/engine/diagram/Documents.h"
#include "tests/support/Files.h"
#include "tests/support/Suite.h"

using namespace twinscope;
using namespace twinscope::testing;

namespace {

// Writes a network of convolutions with no scopes, whose weights are named as PyTorch names them.
class FlatNet {
public:
    QString text = "x = Placeholder dtype=float32 shape=<1,32,32,4>;";

    void convolve(const QString& name, int width, int stride = 1)
    {
        text += QString("%1.weight = Const value=float32<3,3,%2,%3>;").arg(name).arg(m_width).arg(width);
        apply("Conv2D", ", " + name + ".weight", QString(" strides=[1,%1,%1,1] padding=SAME").arg(stride));
        apply("Relu");
        m_width = width;
    }

    void residual(const QString& name)
    {
        const QString skip = m_last;
        convolve(name + ".a", m_width);
        convolve(name + ".b", m_width);
        apply("Add", ", " + skip);
    }

    void apply(const QString& type, const QString& moreInputs = {}, const QString& attributes = {})
    {
        const QString name = type + '_' + QString::number(++m_count);
        text += QString("%1 = %2(%3%4)%5;").arg(name, type, std::exchange(m_last, name), moreInputs, attributes);
    }

private:
    QString m_last = "x";
    int m_width = 4;
    int m_count = 0;
};

// The closed boxes as they are drawn, each as its lines with a | between them.
QStringList boxesOf(Board board)
{
    draw(board);
    const Scene& scene = *board.sheets.front().scene;
    QStringList boxes;
    for (int box = 0; box < std::ssize(scene.boxes); ++box) {
        if (scene.boxes[box].isOpen)
            continue;
        const BoxText text = boxText(scene, box, Side::Left);
        QStringList lines = {text.title.text(), text.subtitle.text()};
        for (const Phrase& note : text.notes)
            lines << note.text();
        lines.removeAll(QString());
        boxes << lines.join('|');
    }
    return boxes;
}

QString firstPicture(const QString& graph)
{
    return boxesOf(Board::open(documentOf(graph), false)).join("; ");
}

} // namespace

class TestLayerPictures : public QObject {
    Q_OBJECT

    static constexpr const char* dense = R"(
        x = Placeholder dtype=float32 shape=<?,4>; fc/w = VariableV2 dtype=float32 shape=<4,8>; fc/w/read = Identity(fc/w)
        fc/b = VariableV2 dtype=float32 shape=<8>; fc/MatMul = MatMul(x, fc/w/read); fc/BiasAdd = BiasAdd(fc/MatMul, fc/b)
        Relu = Relu(fc/BiasAdd);)";

private slots:
    void aWideRowKeepsItsHeaviestBranches()
    {
        const QStringList types = {"Relu", "Tanh", "Exp", "Neg", "Sqrt", "Log", "Sin", "Cos"};
        const auto branches = [&](int count) {
            QString text = "x = Placeholder dtype=float32 shape=<1,4>; w = Const value=float32<4,4>;";
            for (int at = 0; at < count; ++at)
                text += QString("b%1 = %2(x);").arg(QChar('a' + at), types[at]);
            return boxesOf(Board::open(documentOf(text + "fc = MatMul(bf, w)"), false)).join('\n');
        };
        QVERIFY(!branches(6).contains("Other branches"));
        const QString wide = branches(8);
        QVERIFY2(wide.contains("Other branches") && wide.contains("bf|Log") && !wide.contains("bh|Cos"),
                 qPrintable(wide));
    }

    void blocksOfOneTitleGoByTheirNumber()
    {
        QString text = "x = Placeholder dtype=float32 shape=<1,4>; Add_0 = Abs(x);";
        int number = 0;
        for (const char* type : {"Tanh", "Exp", "Neg"}) {
            text += QString("Relu_%1 = Relu(Add_%1); %3_%1 = %3(Relu_%1); Sin_%1 = Sin(%3_%1); Cos_%1 = Cos(Sin_%1);"
                            "Add_%2 = Add(Cos_%1, Add_%1);")
                        .arg(number)
                        .arg(number + 1)
                        .arg(type);
            ++number;
        }
        const OutlinePtr outline = Board::open(documentOf(text), false).sheets.front().outline;
        const QString candidates = ambiguityOfScope(*outline, "Residual block");
        QVERIFY2(candidates.contains("\"Residual block#3\""), qPrintable(treeText(*outline)));
        QVERIFY(scopeNamed(*outline, "Residual block#2") > scopeNamed(*outline, "Residual block"));
        QCOMPARE(scopeNamed(*outline, "Residual block#1"), scopeNamed(*outline, "Residual block"));
        QVERIFY(scopeNamed(*outline, "Residual block#3") != NodeId::None);
        QCOMPARE(scopeNamed(*outline, "Residual block#4"), NodeId::None);
    }

    void theOpsThatCauseARenameLeadSomewhere()
    {

        const DocumentPtr document = *openForDrawing(
            DocumentRequest::ofPaths({examplePath("moments/train.pbtxt"), examplePath("moments/infer.pbtxt")}));
        Board board = Board::open(document, false);
        draw(board);
        const Scene& scene = *board.sheets.front().scene;
        const auto titleOf = [&](int box) { return boxText(scene, box, Side::Right).title.text(); };
        QVERIFY(std::ranges::any_of(scene.edges, [&](const SceneEdge& edge) {
            return titleOf(edge.from) == "mul" && titleOf(edge.to) == "mean";
        }));
    }

    void theFirstPicture_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<QString>("expected");
        QTest::newRow("a layer is one box, and no type is said twice") << dense << "x; fc|Linear 4 → 8; Relu; Relu:0";
        QTest::newRow("size arithmetic folds into the op that it feeds")
            << "x = Placeholder; y = Placeholder; r = Relu(y); s = Shape(r); Reshape = Reshape(x, s); sum = "
               "Add(Reshape, r)"
            << "x; y; Reshape; r|ReLU; sum|Add; sum:0";
        QTest::newRow("calls and a scope around the whole model are skipped")
            << "function f(a) -> o { model/Relu = Relu(a); model/Tanh = Tanh(model/Relu); o = Identity(model/Tanh) }; "
               "x = Placeholder; PartitionedCall = PartitionedCall(x) f=&f; y = Identity(PartitionedCall)"
            << "x; Relu; Tanh; y:0";
        QTest::newRow("numbered inputs are one box")
            << "past.0.k = Placeholder; past.0.v = Placeholder; past.1.k = Placeholder; past.1.v = Placeholder; AddN = "
               "AddN(past.0.k, past.0.v, past.1.k, past.1.v)"
            << "past|4 inputs; AddN; AddN:0";
    }

    void theFirstPicture()
    {
        QFETCH(QString, graph);
        QTEST(firstPicture(graph), "expected");
    }

    void aBranchThatHostsItsPredicateIsOneBox()
    {
        const DocumentPtr document = documentOf(R"(
            function f(a) -> o { o = Relu(a) }; function g(a) -> o { o = Tanh(a) }
            x = Placeholder dtype=float32 shape=<?,4>; count = Size(x); isLong = Cast(count) DstT=bool
            choice = If(isLong, x) then_branch=&f else_branch=&g; y = Sigmoid(choice))");
        const Board board = Board::open(document, false);
        const Outline& outline = *board.sheets.front().outline;
        QStringList titles;
        for (const NodeId node : outline.childrenOf(NodeId::Root))
            titles << title(outline, node, Side::Left).text();
        QCOMPARE(titles.join(' '), "x choice y y:0");
    }

    void residualBlocksAreNamedByTheirWeightsAndStack()
    {
        FlatNet net;
        net.convolve("stem", 8);
        for (int block = 0; block < 6; ++block)
            net.residual(QString("blocks.%1").arg(block));
        net.apply("Softmax");
        QCOMPARE(firstPicture(net.text), "x; stem|Conv 3×3, 4 → 8; Relu_2; blocks.0 to 5  ×6|2 Conv · 2 ReLU|6.9k "
                                         "parameters · 96%; Softmax_33; Softmax_33:0");
    }

    void repeatsOfOtherSizesSayHow()
    {
        FlatNet net;
        for (int at = 0; at < 8; ++at)
            net.convolve(QString("down.%1").arg(at), 8 << at);
        net.apply("Softmax");
        QVERIFY2(firstPicture(net.text).contains("down.0 to 7  ×8|Conv · ReLU|sizes from 8 to 1024|"),
                 qPrintable(firstPicture(net.text)));
    }

    void layersThatRepeatNothingFormStagesBySize()
    {
        FlatNet net;
        const QStringList types = {"Tanh",  "Neg",  "Exp",  "Abs", "Sin", "Cos",  "Log",  "Sqrt",
                                   "Floor", "Ceil", "Sign", "Erf", "Tan", "Atan", "Rint", "Round"};
        for (int at = 0; at < types.size(); ++at) {
            if (at % 4 == 0)
                net.apply("MaxPool", {}, QString(" ksize=[1,%1,%1,1] strides=[1,2,2,1] padding=SAME").arg(2 + at));
            net.apply(types[at]);
        }
        const QStringList boxes = boxesOf(Board::open(documentOf(net.text), false));
        QCOMPARE(boxes.filter("Stage ").size(), 4);
    }

    void aScopeAloneKeepsItsSkip()
    {
        Board board = Board::open(
            documentOf("x = Placeholder; b/Relu = Relu(x); b/Add = Add(b/Relu, x); y = Tanh(b/Add)"), false);
        board.narrow(
            {.kind = Narrowing::Kind::Scope, .from = {Side::Left, scopeNamed(*board.sheets.front().outline, "b")}});
        QCOMPARE(boxesOf(board).join("; "), "Relu; Add; x; y");
        draw(board);
        QCOMPARE(board.sheets.front().scene->edges.size(), 4U);
    }

    void revealingSizeArithmeticOpensItsLayer()
    {
        const DocumentPtr document = documentOf("x = Placeholder; s = Shape(x); r = Reshape(x, s); y = Relu(r)");
        Board board = Board::open(document, false);
        Sheet& sheet = board.sheets.front();
        QVERIFY(!boxesOf(board).contains("s|Shape"));
        QVERIFY(reveal(*sheet.outline, sheet.outline->nodeOf({Side::Left, OpId{1}}), sheet.view.open));
        QVERIFY(boxesOf(board).contains("s|Shape"));
    }

    void removedAndAddedHaveTheirOwnMarks()
    {
        const QString start = "x = Placeholder; a = Relu(x); b = Tanh(a); c = Exp(b);";
        Board board =
            Board::open(documentOf(start + "old = Neg(a); d = Sin(c)", start + "d = Sin(c); new = Abs(d)"), false);
        draw(board);
        const Scene& scene = *board.sheets.front().scene;
        const auto markOf = [&](Side side, OpId op) {
            return boxText(scene, scene.boxOf(scene.outline->nodeOf({side, op})), side).mark;
        };
        QCOMPARE(markOf(Side::Left, OpId{4}), Mark::Removed);
        QCOMPARE(markOf(Side::Right, OpId{5}), Mark::OneSided);
    }
};

TWINSCOPE_SUITE(TestLayerPictures);
#include "TestLayerPictures.moc"
