#include "engine/base/Text.h"
#include "engine/graph/AttributeText.h"
#include "tests/engine/tensorflow/GraphListing.h"
#include "tests/support/Files.h"
#include "tests/support/GraphText.h"
#include "tests/support/Reading.h"
#include "tests/support/Suite.h"

using namespace twinscope;
using namespace twinscope::testing;

class TestGraphDefs : public QObject {
    Q_OBJECT

    static GraphPtr fixture(const QString& name) { return modelAt(dataPath("tensorflow/" + name)).graph; }
    static const Op& op(const GraphPtr& graph, const QString& name) { return graph->op(opNamed(*graph, name)); }

    static QStringList oddities(const Graph& graph, Oddity::Kind kind)
    {
        QStringList found;
        for (const Oddity& oddity : graph.oddities()) {
            if (oddity.kind == kind)
                found << toQString(graph.op(oddity.op).name) + ' ' + toQString(oddity.detail);
        }
        return found;
    }

    static QStringList bindingsOf(const GraphPtr& graph, const QString& call, std::initializer_list<BodyRole> roles)
    {
        QStringList bindings;
        const auto* role = roles.begin();
        for (const BodyId id : graph->bodiesOf(opNamed(*graph, call))) {
            const Body& body = graph->body(id);
            bindings << (role != roles.end() && body.role == *role++ ? "" : "wrong role ") + toQString(body.attribute) +
                            ": " + tensorNames(*graph, body.arguments) + " -> " +
                            tensorNames(*graph, body.resultOutputs);
        }
        return bindings;
    }

private slots:
    void inputsBecomeEdges()
    {
        const GraphPtr graph = modelFromBytes(R"(
            node { name: "s/sum" op: "Add" input: "parts" input: "^ready" input: "parts:2" device: "/gpu:0" }
            node { name: "parts" op: "Unpack" attr { key: "num" value { i: 3 } } }
            node { name: "ready" op: "NoOp" })")
                                   .graph;
        QCOMPARE(wiringOf(*graph), QStringList({"s/sum = Add(parts:0, parts:2, ^ready) -> 1", "parts = Unpack() -> 3",
                                                "ready = NoOp() -> 0"}));
        QCOMPARE(op(graph, "s/sum").label, "sum");
        QCOMPARE(op(graph, "s/sum").notes->device, "/gpu:0");
        QCOMPARE(op(graph, "parts").attributeAs<std::int64_t>("axis"), 0);
        QVERIFY(graph->oddities().empty());
    }

    void nodesOfOneFormKeepTheirOwnFields()
    {
        const GraphPtr graph = modelFromBytes(R"(
            node { name: "x" op: "Placeholder" }
            node { name: "a" op: "Unpack" input: "x" attr { key: "num" value { i: 2 } } }
            node { name: "b" op: "Unpack" input: "a:1" attr { key: "num" value { i: 2 } } }
            node { name: "c" op: "Relu" input: "x" attr { key: "num" value { i: 2 } } }
            node { op: "Unpack" attr { key: "num" value { i: 3 } } name: "d" input: "x" }
            node { op: "Unpack" attr { key: "num" value { i: 3 } } name: "d" input: "x" })")
                                   .graph;
        QCOMPARE(wiringOf(*graph).mid(1),
                 QStringList({"a = Unpack(x:0) -> 2", "b = Unpack(a:1) -> 2", "c = Relu(x:0) -> 1",
                              "d = Unpack(x:0) -> 3", "d = Unpack(x:0) -> 3"}));
    }

    // This many nodes are indexed on a second thread.
    void aLongListIsWiredLikeAShortOne()
    {
        constexpr int count = 3000;
        const QString lines = repeatedLines(R"(node { name: "n%1" op: "Add" input: "n%2" input: "x" })", count);
        const QString last = R"(node { name: "x" op: "Placeholder" })";
        const GraphPtr graph = modelFromBytes((lines + last).toStdString()).graph;
        QCOMPARE(tensorNames(*graph, op(graph, "n7").inputs), "n8:0, x:0");
        QCOMPARE(oddities(*graph, Oddity::Kind::MissingInput), QStringList("n2999 n3000"));
        const GraphPtr repeated = modelFromBytes((last + lines + last).toStdString()).graph;
        QCOMPARE(oddities(*repeated, Oddity::Kind::AmbiguousInput).size(), count);
        QCOMPARE(repeated->producer(op(repeated, "n7").inputs[1]), idAt<OpId>(0));
    }

    void noOpIsDropped()
    {
        const GraphPtr graph = modelFromBytes(R"(
            node { name: "a" op: "Placeholder" }
            node { name: "a" op: "Relu" input: "a" }
            node { op: "Mine" input: "a" input: "gone" input: "gone:0" input: "a:1" }
            node { name: "custom" op: "Mine" }
            node { name: "call" op: "PartitionedCall" input: "custom:2" attr { key: "f" value { func { name: "f" } } } })")
                                   .graph;
        QCOMPARE(wiringOf(*graph),
                 QStringList({"a = Placeholder() -> 1", "a = Relu(a:0) -> 1", " = Mine(a:0, gone:0, gone:0, a:1) -> 1",
                              "custom = Mine() -> 3", "call = PartitionedCall(custom:2) -> 1", "gone = @Missing() -> 1",
                              "a:1 = @Missing() -> 1"}));
        QCOMPARE(graph->fileOpCount(), 5U);
        QCOMPARE(graph->producer(graph->op(OpId{1}).inputs[0]), OpId{0});
        QCOMPARE(graph->producer(graph->op(OpId{2}).inputs[0]), OpId{1});
        QCOMPARE(oddities(*graph, Oddity::Kind::AmbiguousInput), QStringList({"a a", " a"}));
        QCOMPARE(oddities(*graph, Oddity::Kind::MissingInput), QStringList({" gone", " gone", " a:1"}));
        QCOMPARE(oddities(*graph, Oddity::Kind::ForeignOp), QStringList({" Mine", "custom Mine"}));
        QCOMPARE(oddities(*graph, Oddity::Kind::MissingFunction), QStringList({"call f"}));
    }

    void constants_data()
    {
        QTest::addColumn<QString>("expected");
        QTest::newRow("ints") << "[1, -2, 3]";
        QTest::newRow("long") << "-1099511627776";
        QTest::newRow("half") << "1.5";
        QTest::newRow("brain") << "-2";
        QTest::newRow("double") << "0.25";
        QTest::newRow("flags") << "[1, 0]";
        QTest::newRow("byte") << "-3";
        QTest::newRow("sevens") << "2×2, all 7";
        QTest::newRow("weights") << "float32 10×10";
    }

    void constants()
    {
        const GraphPtr graph = fixture("constants.pb");
        QTEST(attributeText(op(graph, QTest::currentDataTag()).constant()), "expected");
    }

    void stringsKeepTheirBytes()
    {
        const GraphPtr graph = fixture("constants.pb");
        QCOMPARE(op(graph, "words").constant()->strings[0], "a\"\n\xff");
    }

    void aDigestFollowsTheValuesNotTheirSpelling()
    {
        const GraphPtr graph = fixture("constants.pb");
        QCOMPARE(op(graph, "sevens").constant()->digest, op(graph, "sevens_in_full").constant()->digest);
        QVERIFY(op(graph, "sevens").constant()->digest != op(graph, "ints").constant()->digest);
    }

    void recordedShapesGoToTheTensors()
    {
        const GraphPtr graph = fixture("serve.meta");
        const StoredType& stored = *graph->tensor(tensorNamed(*graph, "dense/y")).stored;
        QCOMPARE(storedShapeText(stored.shape), "?×2");
        QCOMPARE(stored.type, DataType::Float32);
        QVERIFY(!op(graph, "dense/y").attribute("_output_shapes"));
    }

    void functionsOpenUnderTheirCalls()
    {
        using enum BodyRole;
        const GraphPtr graph = fixture("functions.pb");
        QCOMPARE(bindingsOf(graph, "PartitionedCall", {Call}),
                 QStringList("f: x:0 -> PartitionedCall:0, PartitionedCall:1"));
        QCOMPARE(bindingsOf(graph, "cond", {Branch, Branch}),
                 QStringList({"then_branch: PartitionedCall:0 -> cond:0", "else_branch: PartitionedCall:0 -> cond:0"}));
        QCOMPARE(bindingsOf(graph, "switch_case/indexed_case", {Branch, Branch}),
                 QStringList(2, "branches: cond/Identity:0 -> switch_case/indexed_case:0"));
        const QStringList loop = bindingsOf(graph, "while", {LoopCondition, LoopBody});
        QVERIFY2(loop.value(0).startsWith("cond: while/loop_counter:0") && loop[0].endsWith("n:0 -> -"),
                 qPrintable(loop.value(0)));
        QVERIFY2(loop.value(1).startsWith("body: while/loop_counter:0") && loop[1].endsWith("while:4"),
                 qPrintable(loop.value(1)));

        const BodyId halves = graph->bodiesOf(opNamed(*graph, "PartitionedCall")).front();
        QVERIFY(wiringOf(*graph, halves).contains("TopKV2 = TopKV2(split:1, TopKV2/k:0) -> 2"));
        QVERIFY(wiringOf(*graph, halves).contains("Identity_1 = Identity(TopKV2:1) -> 1"));
        QCOMPARE(tensorNames(*graph, graph->body(halves).results), "Identity:0, Identity_1:0");
        QVERIFY(graph->oddities().empty());
    }

    void aFunctionMayBeAnOpType()
    {
        const GraphPtr graph = modelFromBytes(R"(
            node { name: "x" op: "Placeholder" }
            node { name: "call" op: "Twice" input: "x" attr { key: "T" value { type: DT_HALF } } }
            library { function {
                signature { name: "Twice" input_arg { name: "a" } output_arg { name: "b" } output_arg { name: "c" } }
                node_def { name: "m" op: "Mine" input: "a" attr { key: "U" value { placeholder: "T" } } }
                ret { key: "c" value: "m:low:0" }
                ret { key: "b" value: "m:high:0" } } })")
                                   .graph;
        QCOMPARE(op(graph, "call").kind, OpKind::Call);
        QCOMPARE(bindingsOf(graph, "call", {BodyRole::Call}), QStringList(": x:0 -> call:0, call:1"));
        QCOMPARE(tensorNames(*graph, graph->body(BodyId{1}).results), "m:high:0, m:low:0");
        QCOMPARE(op(graph, "call/m").attributeAs<DataType>("U"), DataType::Float16);
    }

    void aMetaGraphDefinesItsCustomOps()
    {
        const GraphPtr graph = modelFromBytes(R"(
            meta_info_def { stripped_op_list { op { name: "Mine" output_arg { name: "y" number_attr: "N" }
                                                    attr { name: "N" default_value { i: 4 } } } } }
            graph_def { node { name: "m" op: "Mine" } })")
                                   .graph;
        QCOMPARE(wiringOf(*graph), QStringList("m = Mine() -> 4"));
    }

    void theSourceIsTheUsersInnermostFrame()
    {
        const GraphPtr graph = modelFromBytes(R"(
            node { name: "a" op: "NoOp" } node { name: "b" op: "NoOp" } node { name: "c" op: "NoOp" }
            debug_info {
                files: ["main.py", "layers.py", "lib/site-packages/ops.py"]
                frames_by_id { key: 7 value { file_index: 0 line: 3 } }
                frames_by_id { key: 8 value { file_index: 1 line: 12 } }
                frames_by_id { key: 9 value { file_index: 2 line: 99 } }
                traces_by_id { key: 1 value { frame_id: [7, 8, 9] } }
                name_to_trace_id { key: "a@" value: 1 }
                traces { key: "b" value { file_line_cols { line: 5 } } } })")
                                   .graph;
        QCOMPARE(op(graph, "a").notes->source, "layers.py:12");
        QCOMPARE(op(graph, "b").notes->source, "main.py:5");
        QVERIFY(op(graph, "c").notes->source.empty());
    }

    void aSavedModelOffersItsGraphs()
    {
        const std::string bytes = fixtureBytes("tensorflow/two-graphs/saved_model.pb");
        QCOMPARE(modelFromBytes(bytes).graph->fileOpCount(), 67U);
        QCOMPARE(modelFromBytes(bytes, "1").graph->fileOpCount(), 30U);
        QCOMPARE(refusalOf(bytes, "eval"), "it has no graph eval, only 0 (train), 1 (serve)");

        const ModelFile serving = modelFromBytes(bytes, "serve");
        QCOMPARE(serving.chosen, 1U);
        QCOMPARE(serving.producer, "TensorFlow 2.19.1");
        QCOMPARE(serving.graph->signatures().size(), 2U);
        QCOMPARE(serving.graph->signatures()[0].key, "in");
        QCOMPARE(tensorNames(*serving.graph, serving.graph->top().results), "dense/y:0");
    }
};

TWINSCOPE_SUITE(TestGraphDefs);
#include "TestGraphDefs.moc"
