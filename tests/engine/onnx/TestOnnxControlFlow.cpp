#include "engine/formats/ModelFile.h"
#include "tests/support/Dialects.h"
#include "tests/support/Files.h"
#include "tests/support/ShapeText.h"
#include "tests/support/Suite.h"

using namespace twinscope;
using namespace twinscope::testing;

class TestOnnxControlFlow : public QObject {
    Q_OBJECT

    static void addRow(const char* name, const QString& graph, const char* tensors, const char* expected)
    {
        const QString common = "x = @Input -> float32<N,T,4>; flag = @Input -> bool<>; yes = Constant value=bool<>{1}\n"
                               "one = Constant value=int64<>{1}; sizes = Shape(x); length = Gather(sizes, one)\n";
        QTest::newRow(name) << common + graph << tensors << expected;
    }

    static void addBranches()
    {
        const QString branches =
            "function twice(a) -> r { r = Concat(a, a) axis=2 }; function same(a) -> r { r = Relu(a) }\n"
            "y = If(%1, x) then_branch=&twice else_branch=&same\n";
        addRow("a constant picks its branch", branches.arg("yes"), "y", "[N,T,8]");
        addRow("the data picks a branch", branches.arg("flag"), "y", "[N,T,y_2]");
        addRow("a size picks a branch", branches.arg("long") + "long = Greater(length, one)", "y", "[N,T,4*min(T,2)]");
    }

    static void addLoops()
    {
        const QString growing = "function pass(i, go, s) -> again, t, s {\n"
                                "  again = %1; row = Constant value=float32<2,4>; t = Concat(s, row) axis=0 }\n"
                                "start = Constant value=float32<3,4>; y = Loop(length, yes, start) body=&pass -> 2";
        addRow("a counted loop", growing.arg("Identity(go)"), "y", "[2*T+3,4]");
        addRow("a loop stacks its extra results",
               "function pass(i, go) -> go, v { v = Constant value=float32<5> }; y = Loop(length, _) body=&pass", "y",
               "[T,5]");
        addRow("a loop that may stop early",
               "function pass(i, go) -> again, i { again = Cast(i) to=bool }; y = Loop(length, yes) body=&pass", "y",
               "[y_0]");
        addRow("a loop fills a sequence",
               "function pass(i, go, s) -> go, t { v = Constant value=float32<5>; t = SequenceInsert(s, v) }\n"
               "none = SequenceEmpty; all = Loop(length, yes, none) body=&pass; y = ConcatFromSequence(all) axis=0",
               "y", "[5*T]");
        addRow("a body with too few parameters", "function pass(i) -> i { }; y = Loop(length, yes, x) body=&pass", "y",
               "[*] invalid-op");
        const QString slicing = "function pass(i, go, a) -> go, a, part {\n"
                                "  axes = Constant value=int64{1}; zero = Constant value=int64{0}\n"
                                "  at = Unsqueeze(i, zero); next = Add(at, axes); part = Slice(a, %1, next, axes) }\n"
                                "y = Loop(%2, yes, x) body=&pass -> 2";
        addRow("each pass takes one step", slicing.arg("at", "length"), "y:1", "[T,N,1,4]");
        addRow("a pass may be beyond the last step", slicing.arg("at", "_"), "y:1", "[y_0,N,y_2,4]");
        addRow("the counter stays in the body", slicing.arg("zero", "length"), "y:1", "[T,N,y_2,4]");
        addRow("items that grow with the counter",
               "function pass(i, go, s) -> go, t { zero = Constant value=int64{0}; n = Unsqueeze(i, zero)\n"
               "  v = ConstantOfShape(n); t = SequenceInsert(s, v) }\n"
               "none = SequenceEmpty; all = Loop(length, _, none) body=&pass; y = SequenceAt(all, one)",
               "y", "[y_0]");
        addRow("a state that does not fit in the first pass",
               "function pass(i, go, s) -> go, t { v = Constant value=float32<5>; t = Add(s, v) }\n"
               "y = Loop(length, yes, x) body=&pass",
               "y", "[N,T,5] shape-mismatch");
        const QString scanning = "function step(s, v) -> t { t = %1 }; first = @Input -> float32<%2>\n"
                                 "y = Scan(first, x) body=&step num_scan_inputs=1";
        addRow("a scan's state keeps its shape", scanning.arg("Add(s, v)", "S,4"), "y", "[S,4]");
        addRow("a scan's state may not grow", scanning.arg("Concat(s, v) axis=0", "3,4"), "y", "[*] shape-mismatch");
        const QString step = "function step(s, v) -> s, w { w = Relu(v) }\n";
        addRow("scan",
               step + "y = Scan(sizes, x) body=&step num_scan_inputs=1 scan_input_axes=[1] scan_output_axes=[-1] -> 2",
               "y y:1", "[3] [N,4,T]");
        addRow("scan with a batch axis", step + "y = Scan@8(_, x, x) body=&step num_scan_inputs=1 -> 2", "y y:1",
               "[N,T,4] [N,T,4]");
        addRow("scan of too many inputs", step + "y = Scan(x, x) body=&step num_scan_inputs=3", "y", "[*] invalid-op");
    }

    static void addSequences()
    {
        addRow("items keep their own shapes",
               "s = SequenceConstruct(x); t = SequenceInsert(s, sizes); a = SequenceAt(t, one); n = SequenceLength(t)\n"
               "u = SequenceErase(t); b = ConcatFromSequence(u) axis=0 new_axis=1",
               "a n b", "{N,T,4} 2 [1,N,T,4]");
        addRow("a position past the end", "s = SequenceConstruct(x); y = SequenceAt(s, one)", "y", "[*] invalid-op");
        addRow("the last chunk is shorter",
               "three = Constant value=int64<>{3}; s = SplitToSequence(x, three) axis=2; y = SequenceAt(s, one)", "y",
               "[N,T,1]");
        addRow("a map over a sequence",
               "function each(v) -> w { w = Transpose(v) }; s = SplitToSequence(x) axis=1 keepdims=0\n"
               "t = SequenceMap(s) body=&each; y = ConcatFromSequence(t) axis=0 new_axis=1",
               "y", "[T,4,N]");
        addRow("an optional", "o = Optional(x); y = OptionalGetElement(o)", "y", "[N,T,4]");
        addRow("the old spelling of arange", "ones = ConstantOfShape(sizes) value=int64{1}; y = NonZero(ones)", "y",
               "[3,4*N*T]");
    }

private slots:
    void infers_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<QString>("tensors");
        QTest::addColumn<QString>("expected");
        addBranches();
        addLoops();
        addSequences();
    }

    void infers()
    {
        QFETCH(QString, graph);
        QFETCH(QString, tensors);
        QTEST(inferText(onnxDialect, graph, tensors), "expected");
    }

    void resolvesAScriptedModel()
    {
        const Result<ModelFile> model = readModel(dataPath("onnx/if-loop.onnx"));
        QVERIFY(model);
        const ShapesPtr shapes = inferShapes(model->graph);
        QVERIFY(shapes->findings().empty());
        QCOMPARE(factsText(*shapes, shapes->facts(model->graph->top().results.front())), "[batch,10*seq]");
    }
};

TWINSCOPE_SUITE(TestOnnxControlFlow);
#include "TestOnnxControlFlow.moc"
