#include "tests/support/Dialects.h"
#include "tests/support/GraphText.h"
#include "tests/support/ShapeText.h"
#include "tests/support/Suite.h"

using namespace twinscope;
using namespace twinscope::testing;

class TestInference : public QObject {
    Q_OBJECT

    static constexpr const char* common = R"(
        x = @Input -> float32<N,8>; flag = @Input -> bool<>
        zero = Const value=int32<>{0}; yes = Const value=bool<>{1}; any = Const value=int32<>{-1}
        function same(a) -> r { r = Relu(a) }
        function twice(a) -> r { axis = Const value=int32<>{0}; r = ConcatV2(a, a, axis) }
        function wrong(a) -> r { b = Const value=float32<5>; r = Add(a, b) }
        function goOn(a) -> r { r = Mystery(a) -> bool<> }
    )";

    static void row(const char* name, const char* graph, const char* tensors, const char* expected)
    {
        QTest::newRow(name) << graph << tensors << expected;
    }

    static void addBodyRows()
    {
        row("one function at two sizes", "p = PartitionedCall(x) f=&twice; q = PartitionedCall(p) f=&twice", "p q q/a",
            "[2*N,8] [4*N,8] [2*N,8]");
        row("like ops on like inputs have sizes of their own where the data decides", "p = Where(x); q = Where(x)",
            "p q", "[p_0,2] [q_0,2]");
        row("branches keep what they share", "y = If(flag, x) then_branch=&same else_branch=&twice", "y", "[y_0,8]");
        row("a branch that is not taken has no findings", "y = If(yes, x) then_branch=&twice else_branch=&wrong", "y",
            "[2*N,8]");
        row("a branch that may be taken has", "y = If(flag, x) then_branch=&same else_branch=&wrong", "y",
            "[N,y_1] shape-mismatch");
        row("Case takes its last branch when out of range", "y = Case(any, x) branches=[&same,&twice]", "y", "[2*N,8]");
        row("a steady loop", "y = While(x) cond=&goOn body=&same", "y", "[N,8]");
        row("a growing loop", "y = While(x) cond=&goOn body=&twice", "y", "[y_0,8]");
        row("a state that does not fit in the first round", "y = While(x) cond=&goOn body=&wrong", "y",
            "[N,y_1] shape-mismatch");
        row("the same in a function that the body calls",
            "function outer(a) -> r { r = PartitionedCall(a) f=&wrong }; y = While(x) cond=&goOn body=&outer", "y",
            "[N,y_1] shape-mismatch");
        row("a branch that the first round may skip", R"(
            function outer(a) -> r { c = Mystery(a) -> bool<>; r = If(c, a) then_branch=&wrong else_branch=&same }
            y = While(x) cond=&goOn body=&outer)",
            "y", "[N,y_1]");
        row("a list that a loop fills", R"(
            n = Const value=int32<>{5}; empty = TensorListReserve(any, n)
            function fill(list, item) -> more, item { i = Const value=int32<>{0}; more = TensorListSetItem(list, i, item) }
            loop = While(empty, x) body=&fill -> 2; y = TensorListStack(loop, any))",
            "y", "[5,N,8]");
        row("an item that was never set may have another shape", R"(
            n = Const value=int32<>{2}; i = Const value=int32<>{0}; asked = Const value=int32{-1,5}
            empty = TensorListReserve(any, n); list = TensorListSetItem(empty, i, x)
            y = TensorListGetItem(list, any, asked))",
            "y", "[N,y_1]");
        row("items that were never set may have other rows", R"(
            n = Const value=int32<>{2}; i = Const value=int32<>{0}; rows = Const value=int64{3,4}
            empty = TensorListReserve(any, n); list = TensorListSetItem(empty, i, x)
            y = TensorListConcatV2(list, any, rows))",
            "y", "[y_0,8]");
        row("a recursive call ends", "function f(a) -> r { r = PartitionedCall(a) f=&f }; y = PartitionedCall(x) f=&f",
            "y", "[*]");
    }

    static void addFrameRows()
    {
        row("Switch and Merge", "s = Switch(x, flag) -> 2; t = ConcatV2(s:1, s:1, zero); y = Merge(s, t) -> 2", "y",
            "[y_0,8]");
        row("a dead side of a Merge", "s = Switch(x, yes) -> 2; t = ConcatV2(s:1, s:1, zero); y = Merge(s, t) -> 2",
            "y", "[2*N,8]");
        row("a steady frame", R"(
            in = Enter(x); m = Merge(in, next) -> 2; s = Switch(m, flag) -> 2; y = Exit(s)
            step = Relu(s:1); next = NextIteration(step))",
            "y", "[N,8]");
        row("what follows a growing frame sees it settled", R"(
            in = Enter(x); m = Merge(in, next) -> 2; s = Switch(m, flag) -> 2; y = Exit(s); z = Relu(y)
            step = ConcatV2(s:1, s:1, zero); next = NextIteration(step))",
            "z", "[y_0,8]");
        row("a TensorArray that a frame fills", R"(
            n = Const value=int32<>{5}; array = TensorArrayV3(n) -> 2
            in = Enter(array:1); m = Merge(in, next) -> 2; s = Switch(m, flag) -> 2; done = Exit(s)
            write = TensorArrayWriteV3(array, zero, x, s:1); next = NextIteration(write)
            y = TensorArrayPack(array, done))",
            "y", "[5,N,8]");
        row("a cycle that is no loop ends", "y = Relu(z); z = Relu(y)", "y z", "[*] [*]");
    }

private slots:
    void graph_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<QString>("tensors");
        QTest::addColumn<QString>("expected");
        addBodyRows();
        addFrameRows();
        row("Shape into Fill", "d = Placeholder shape=<?,4,?>; s = Shape(d); y = Fill(s, zero)", "y", "[d_0,4,d_2]");
        row("a variable behind its handle", "v = VarHandleOp shape=<8,3>; w = ReadVariableOp(v); y = MatMul(x, w)", "y",
            "[N,3]");
        row("a restored tensor has its variable's shape",
            "v = VariableV2 shape=<8,3>; y = RestoreV2(zero, zero, zero); a = Assign(v, y)", "y", "[8,3]");
        row("a clash is reported once", "w = Const value=float32<5>; y = Add(x, w); z = Add(y, w); u = Add(y, x)",
            "y z u", "[N,?] [N,5] [N,8] shape-mismatch");
        row("a stored shape fills in", "y = Mystery(x) -> float32<N,3>; z = Relu(y)", "z", "[N,3]");
        row("a stale stored shape is reported once", "y = Relu(x) -> float32<?,9>; z = Relu(y) -> float32<?,9>", "z",
            "[N,8] stored-shape-mismatch");
        row("a later op tells an earlier size", "y = Mystery(x) -> float32<?,8>; z = Relu(y); p = Pack(z, x)", "y",
            "[N,8]");
        row("but not from a branch", "y = Mystery(x) -> float32<?,8>; s = Switch(y, flag) -> 2; p = Pack(s, x)", "y",
            "[?,8] no-shape-rule");
        row("a name that Python reserves", "y = @Input -> float32<max,a.b,lambda>", "y", "[_max,a_b,_lambda]");
    }

    void graph()
    {
        QFETCH(QString, graph);
        QFETCH(QString, tensors);
        QTEST(inferText(tensorFlowDialect, common + graph, tensors), "expected");
    }

    void aClashNamesBothInputsAndBothSizes()
    {
        const ShapesPtr shapes = inferShapes(graphFromText(tensorFlowDialect, R"(
            up = @Input -> float32<N,56,4>; enc = @Input -> float32<N,57,4>; axis = Const value=int32<>{2}
            skip = ConcatV2(up, enc, axis))"));
        QCOMPARE(shapes->findings().at(0).headline.text(), "skip (ConcatV2): inputs must agree, but up:0 (N×56×4) has "
                                                           "56 on axis 1 and enc:0 (N×57×4) has 57 on axis 1");
    }

    void aFilledInShapeIsMarkedAsStored()
    {
        const GraphPtr graph = graphFromText(
            tensorFlowDialect, "x = @Input -> float32<3>; y = Mystery(x) -> float32<4>; z = Relu(y) -> float32<4>");
        const ShapesPtr shapes = inferShapes(graph);
        QVERIFY(shapes->isStored(tensorNamed(*graph, "y")));
        QVERIFY(!shapes->isStored(tensorNamed(*graph, "x")) && !shapes->isStored(tensorNamed(*graph, "z")));
    }

    void deeplyNestedLoopsEnd()
    {
        QString text = QString(common) + "y = While(x) body=&f30\nfunction f0(a) -> r { r = Relu(a) }\n";
        for (int depth = 1; depth <= 30; ++depth) {
            text += QString("function f%1(a) -> r { c = Const value=float32<2>; i = While(c) body=&f%2; r = Const "
                            "value=float32<3> }\n")
                        .arg(depth)
                        .arg(depth - 1);
        }
        QCOMPARE(inferText(tensorFlowDialect, text, "y"), "[*]");
    }

    void aStoppedRunGivesNothing()
    {
        std::stop_source source;
        source.request_stop();
        QVERIFY(!inferShapes(graphFromText(tensorFlowDialect, common), {.stop = source.get_token()}));
    }
};

TWINSCOPE_SUITE(TestInference);
#include "TestInference.moc"
