#include "engine/base/Text.h"
#include "engine/graph/AttributeText.h"
#include "tests/engine/mxnet/SymbolText.h"
#include "tests/support/Files.h"
#include "tests/support/GraphText.h"
#include "tests/support/Suite.h"

using namespace twinscope;
using namespace twinscope::testing;

class TestMxNetSymbols : public QObject {
    Q_OBJECT

    static GraphPtr fixture(const QString& name) { return graphOfSymbol(readFile(dataPath("mxnet/" + name))); }

    static QString inputsOf(const Graph& graph)
    {
        QStringList names;
        for (const OpId id : graph.top().ops) {
            if (graph.op(id).kind == OpKind::Input)
                names << toQString(graph.op(id).name);
        }
        return names.join(' ');
    }

private slots:
    void readsAGluonExport()
    {
        const Result<ModelFile> model = readModel(examplePath("repeated-names/model-symbol.json"));
        QVERIFY(model);
        QCOMPARE(model->format.name, "mxnet-json");
        QCOMPARE(model->producer, "MXNet 1.9.0");
        const Graph& graph = *model->graph;
        QCOMPARE(graph.fileOpCount(), 26);
        QVERIFY(graph.oddities().empty());
        QCOMPARE(tensorNames(graph, graph.top().results), "FullyConnected_output");
        const Op& convolution = graph.op(opNamed(graph, "net0_conv0_fwd"));
        QCOMPARE(tensorNames(graph, convolution.inputs), "data, net0_conv0_weight");
        QCOMPARE(convolution.attributeAs<std::int64_t>("num_group"), 1);
        QVERIFY(!findAttribute(convolution.attributes, "num_group"));
    }

    void upgradesAnOldSymbol()
    {
        const GraphPtr graph = fixture("old-symbol.json");
        QCOMPARE(graph->fileOpCount(), 10);
        const Op& norm = graph->op(opNamed(*graph, "bn"));
        QCOMPARE(tensorNames(*graph, norm.inputs), "pool_output, bn_gamma, bn_beta, bn_moving_mean, bn_moving_var");
        QVERIFY(graph->op(graph->producer(norm.inputs[3])).isSynthetic());
        QCOMPARE(graph->op(opNamed(*graph, "pool")).attributeAs<std::string_view>("pooling_convention"), "full");
        const Op& data = graph->op(opNamed(*graph, "data"));
        QCOMPARE(data.notes->device, "front");
        QCOMPARE(data.attributeAs<double>("__lr_mult__"), 0.5);
        QCOMPARE(inputsOf(*graph), "data out_label");
    }

    void dropsParametersCopiedOntoVariables()
    {
        const GraphPtr graph = graphOfSymbol(symbolJson("w = null num_hidden=4 __init__=zeros"));
        QCOMPARE(graph->op(opNamed(*graph, "w")).attributes.size(), 1);
    }

    void readsTextAsEditorsSaveIt()
    {
        const QByteArray clean = readFile(dataPath("mxnet/old-symbol.json"));
        const GraphPtr graph = graphOfSymbol("\xef\xbb\xbf\r\n" + QByteArray(clean).replace("\n", "\r\n"));
        QCOMPARE(tensorNames(*graph, graph->tensors()), tensorNames(*graphOfSymbol(clean), graph->tensors()));
    }

    void storedShapes_data()
    {
        QTest::addColumn<QString>("shape");
        QTest::addColumn<bool>("usesNumpyShapes");
        QTest::addColumn<QString>("expected");
        QTest::newRow("classic 0 is unknown") << "(8,0)" << false << "8×?";
        QTest::newRow("classic () is unknown") << "()" << false << "unknown rank";
        QTest::newRow("NumPy 0 is empty") << "(-1,0)" << true << "?×0";
        QTest::newRow("NumPy () is a scalar") << "()" << true << "scalar";
        QTest::newRow("None") << "None" << true << "unknown rank";
    }

    void storedShapes()
    {
        QFETCH(QString, shape);
        QFETCH(bool, usesNumpyShapes);
        const GraphPtr graph = graphOfSymbol(symbolJson("w = null __dtype__=2 __shape__=" + shape, usesNumpyShapes));
        const StoredType* stored = graph->tensor(tensorNamed(*graph, "w")).stored;
        QCOMPARE(stored->type, DataType::Float16);
        QTEST(storedShapeText(stored->shape), "expected");
    }

    void outputs_data()
    {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<QString>("expected");
        QTest::newRow("hidden") << "n = Dropout(x)"
                                << "n_output";
        QTest::newRow("hidden but read") << "n = Dropout(x); r = relu(n:1)"
                                         << "n_output, n_mask";
        QTest::newRow("asked for") << "n = LayerNorm(x, g, b) output_mean_var=1"
                                   << "n_output, n_mean, n_std";
        QTest::newRow("counted") << "n = SliceChannel(x) num_outputs=2"
                                 << "n_output0, n_output1";
    }

    void outputs()
    {
        QFETCH(QString, nodes);
        const GraphPtr graph = graphOfSymbol(symbolJson(nodes));
        QTEST(tensorNames(*graph, graph->op(opNamed(*graph, "n")).outputs), "expected");
    }

    void tellsInputsFromWeights_data()
    {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<QString>("expected");
        QTest::newRow("by position") << "f = FullyConnected(x, data, label)"
                                     << "x";
        QTest::newRow("through a normalization") << "n = L2Normalization(w); f = FullyConnected(x, n)"
                                                 << "x";
        QTest::newRow("not through a layer") << "k = Convolution(z, w); f = Convolution(x, k)"
                                             << "z x";
        QTest::newRow("by its initializer") << "pos = null __init__=zeros; s = broadcast_add(x, pos)"
                                            << "x";
        QTest::newRow("by its ending") << "s = dot(x, proj_weight)"
                                       << "x";
        QTest::newRow("a label") << "s = SoftmaxOutput(x, y)"
                                 << "x y";
    }

    void tellsInputsFromWeights()
    {
        QFETCH(QString, nodes);
        QTEST(inputsOf(*graphOfSymbol(symbolJson(nodes))), "expected");
    }

    void bindsSubgraphs_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("op");
        QTest::addColumn<QStringList>("expected");
        QTest::newRow("fused") << "fused-symbol.json"
                               << "fused" << QStringList{"subgraph(quantize_output0, k) fused_output"};
        QTest::newRow("foreach") << "control-flow-symbol.json"
                                 << "scan" << QStringList{"body(start, sequence, cell_w) scan_output0, scan_output1"};
        QTest::newRow("while") << "control-flow-symbol.json"
                               << "loop"
                               << QStringList{
                                      "cond(zero_output) -",
                                      "body(scan_output1, zero_output) loop_output0, loop_output1, loop_output2"};
        QTest::newRow("cond") << "control-flow-symbol.json"
                              << "choice"
                              << QStringList{"cond(loop_output1) -", "then(loop_output2) choice_output",
                                             "else(loop_output2) choice_output"};
    }

    void bindsSubgraphs()
    {
        QFETCH(QString, file);
        QFETCH(QString, op);
        const GraphPtr graph = fixture(file);
        QStringList bodies;
        for (const BodyId id : graph->bodiesOf(opNamed(*graph, op))) {
            const Body& body = graph->body(id);
            bodies << toQString(body.name) + '(' + tensorNames(*graph, body.arguments) + ") " +
                          tensorNames(*graph, body.resultOutputs);
        }
        QTEST(bodies, "expected");
    }

    void findsWeightsThroughSubgraphs()
    {
        QCOMPARE(inputsOf(*fixture("fused-symbol.json")), "data");
        QCOMPARE(inputsOf(*fixture("control-flow-symbol.json")), "sequence start");
    }

    void keepsOddOps_data()
    {
        QTest::addColumn<QByteArray>("rest");
        QTest::addColumn<int>("kind");
        QTest::addColumn<QString>("detail");
        using enum Oddity::Kind;
        const auto row = [](const char* name, const char* rest, Oddity::Kind kind, const char* detail) {
            QTest::newRow(name) << QByteArray(rest) << static_cast<int>(kind) << detail;
        };
        row("absent node", R"("relu","inputs":[[7,0]]}])", MissingInput, "output 0 of node 7");
        row("negative node", R"("relu","inputs":[[-1,0]]}])", MissingInput, "output 0 of node -1");
        row("absent output", R"("relu","inputs":[[0,1]]}])", MissingInput, "output 1 of node 0");
        row("absent head", R"("relu"}],"node_row_ptr":[0,1,2],"heads":[[1,1]])", MissingInput, "output 1 of node 1");
        row("cycle", R"("relu","inputs":[[1,0]]}])", Cycle, "");
        row("foreign op", R"("QConvolution","inputs":[[0,0]]}])", ForeignOp, "QConvolution");
    }

    void keepsOddOps()
    {
        QFETCH(QByteArray, rest);
        const GraphPtr graph = graphOfSymbol(R"({"nodes":[{"op":"null"},{"op":)" + rest + '}');
        QCOMPARE(graph->fileOpCount(), 2);
        QCOMPARE(graph->oddities().size(), 1);
        QTEST(static_cast<int>(graph->oddities()[0].kind), "kind");
        QTEST(toQString(graph->oddities()[0].detail), "detail");
    }

    void refuses_data()
    {
        QTest::addColumn<QByteArray>("json");
        QTest::addColumn<QString>("message");
        QTest::newRow("a typo") << QByteArray("{\"nodes\": [\r\n{},\r\n{\"op\" \"null\"}\r\n]}")
                                << "at line 3: missing name separator.\nCorrect that line";
        const QByteArray node = "{\"op\": \"null\",\n\"name\": \"}],\\\"{\"},\n";
        QTest::newRow("a typo among the nodes")
            << "{\"heads\": [],\n\"nodes\": [" + node + "{\"op\" 1},\n" + node + "{}]}"
            << "at line 4: missing name separator";
        QTest::newRow("a typo after the nodes") << "{\"nodes\": [" + node + node + "{}],\n\"heads\" []}"
                                                << "at line 6: missing name separator";
        QTest::newRow("a comma too many") << "{\"nodes\": [" + node + node + "]}"
                                          << "breaks off at line 5";
        QTest::newRow("cut") << QByteArray("{\"nodes\": [\n{\"op\": \"null\"}")
                             << "at line 2: unterminated array.\nThe file looks cut short";
        QTest::newRow("no nodes") << QByteArray(R"({"heads": []})") << "has no list of nodes";
        QTest::newRow("another graph") << QByteArray(R"({"nodes": [{"id": 1}]})") << "node 0 has no \"op\"";
        QTest::newRow("a named input") << QByteArray(R"({"nodes": [{"op": "relu", "inputs": ["x"]}]})")
                                       << "an input of node 0 is not of the form [node, output]";
        QTest::newRow("too many outputs")
            << symbolJson("s = SliceChannel(x) num_outputs=4000000000") << "more than 1,000,000 outputs";
    }

    void refuses()
    {
        QFETCH(QByteArray, json);
        QFETCH(QString, message);
        const Result<ModelFile> model = readAsFile(json);
        QVERIFY(!model);
        QVERIFY2(model.error().text().contains(message), qPrintable(model.error().text()));
    }
};

TWINSCOPE_SUITE(TestMxNetSymbols);
#include "TestMxNetSymbols.moc"
