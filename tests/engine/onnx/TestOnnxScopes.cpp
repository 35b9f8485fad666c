#include "engine/base/Text.h"
#include "engine/graph/GraphLimits.h"
#include "tests/support/OnnxBytes.h"
#include "tests/support/Reading.h"
#include "tests/support/Suite.h"

using namespace twinscope;
using namespace twinscope::testing;

class TestOnnxScopes : public QObject {
    Q_OBJECT

    static void addRow(const char* name, const std::string& graph, const char* expected)
    {
        QTest::newRow(name) << QByteArray::fromStdString(model(graph)) << expected;
    }

    static std::string inModules(std::string_view list) { return metadata("pkg.torch.onnx.name_scopes", list); }

private slots:
    void places_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("expected");
        addRow("TorchScript",
               node("/layer1/layer1.0/conv1/Conv", "Conv", {}, {"a"}) + node("/Add", "Add", {"a"}, {"b"}),
               "layer1/layer1.0/conv1|Conv |Add");
        addRow("dynamo",
               node("node_softmax", "Softmax", {}, {"a"},
                    inModules("['', 'model', 'model.h.0', 'model.h.0.attn', 'softmax']")),
               "model/h.0/attn|node_softmax");
        addRow("a numbered module keeps its container's name",
               node("n", "Conv", {}, {"a"}, inModules("['', 'features', 'features.5', 'features.5.0', 'conv2d']")),
               "features/features.5/features.5.0|n");
        addRow("a module that is called twice",
               node("r", "Relu", {}, {"a"}, inModules("['', 'relu', 'relu']")) +
                   node("c", "Conv", {"a"}, {"b"}, inModules("['', 'conv', 'conv2d']")) +
                   node("s", "Relu", {"b"}, {"c"}, inModules("['', 'relu', 'relu_1']")),
               "relu|r conv|c relu_1|s");
        addRow("dynamo's false module",
               node("n", "Shape", {}, {"a"}, inModules("['_empty_nn_module_stack_from_metadata_hook', 'sym_size']")),
               "|n");
        addRow("fused TensorFlow names",
               node("m/act/Relu;m/conv/BiasAdd", "Conv", {}, {"a"}) + node("m/pad;m/pad__5", "Pad", {}, {"b"}),
               "m/act|Relu m|pad__5");
        const std::string deepest = times(limits::scopeDepth, "/s");
        addRow("a path at the limit", node(deepest + "/Add", "Add", {}, {"a"}), (deepest.substr(1) + "|Add").c_str());
        addRow("a path past it", node(deepest + "/t/Add", "Add", {}, {"a"}), (deepest.substr(1) + "|t/Add").c_str());
        addRow("an unnamed op goes by its output", node("", "Gelu", {}, {"/mlp/act/Mul_output_0"}), "mlp/act|");
        addRow("an op joins what holds its neighbours",
               node("/a/b/Relu", "Relu", {}, {"x"}) + node("Neg_1", "Neg", {"x"}, {"y"}) +
                   node("Neg_2", "Neg", {"y"}, {"z"}) + node("/a/c/Relu", "Relu", {"z"}, {"w"}),
               "a/b|Relu a|Neg_1 a|Neg_2 a/c|Relu");
        addRow("a result stays outside",
               node("/a/Relu", "Relu", {}, {"x"}) + node("out", "Neg", {"x"}, {"y"}) + output("y"), "a|Relu |out");
        addRow("weights join their readers",
               initializer("net.fc.weight") + initializer("shared") +
                   node("/net/fc/Gemm", "Gemm", {"net.fc.weight", "shared"}, {"x"}) +
                   node("/net/head/Gemm", "Gemm", {"x", "shared"}, {"y"}),
               "net/fc|weight net|shared net/fc|Gemm net/head|Gemm");
        addRow("a subgraph does not repeat its op's path",
               node("/rnn/Loop", "Loop", {}, {"y"}, subgraph("body", node("/rnn/cell/Gemm", "Gemm", {}, {"h"}))),
               "rnn|Loop rnn/Loop/cell|Gemm");
        addRow("no hierarchy", initializer("fc.weight") + node("Gemm_0", "Gemm", {"fc.weight"}, {"1"}),
               "|fc.weight |Gemm_0");
    }

    void places()
    {
        QFETCH(QByteArray, bytes);
        const GraphPtr graph = modelFromBytes(bytes.toStdString()).graph;
        QStringList places;
        for (const OpId id : graph->ops())
            places << toQString(graph->scopePath(graph->op(id).scope)) + '|' + toQString(graph->op(id).label);
        QTEST(places.join(' '), "expected");
    }
};

TWINSCOPE_SUITE(TestOnnxScopes);
#include "TestOnnxScopes.moc"
