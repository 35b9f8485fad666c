#include "engine/base/Text.h"
#include "engine/graph/AttributeText.h"
#include "tests/support/GraphText.h"
#include "tests/support/OnnxBytes.h"
#include "tests/support/Reading.h"
#include "tests/support/Suite.h"

#include <array>

using namespace twinscope;
using namespace twinscope::onnx;
using namespace twinscope::testing;

class TestOnnxReader : public QObject {
    Q_OBJECT

    static GraphPtr read(const std::string& bytes) { return modelFromBytes(bytes).graph; }

    static const Op& op(const Graph& graph, const QString& name) { return graph.op(opNamed(graph, name)); }

    // "x<@Input,-": each tensor with its producer's type.
    static QString tensorsText(const Graph& graph, std::span<const TensorId> tensors)
    {
        QStringList parts;
        for (const TensorId id : tensors) {
            parts << (id == TensorId::None
                          ? "-"
                          : toQString(graph.tensorName(id)) + '<' + toQString(graph.op(graph.producer(id)).type->name));
        }
        return parts.join(',');
    }

    static QString attributeOf(const Op& holder, std::string_view name)
    {
        return holder.attribute(name) ? attributeText(*holder.attribute(name)) : "absent";
    }

private slots:
    void namesBecomeEdges()
    {
        const GraphPtr graph = read(model(input("x") + input("w") + initializer("w") +
                                          node("clip", "Clip", {"x", "", "w"}, {"y"}) + output("y")));
        QCOMPARE(graph->ops().size(), 3U);
        QCOMPARE(graph->fileOpCount(), 1U);
        QCOMPARE(tensorsText(*graph, op(*graph, "clip").inputs), "x<@Input,-,w<@Initializer");
        QCOMPARE(tensorsText(*graph, graph->top().results), "y<Clip");
        QVERIFY(graph->oddities().empty());
    }

    void keepsEveryOddOp()
    {
        const GraphPtr graph =
            read(model(input("x") + node("same", "Relu", {"x"}, {"v"}) + node("same", "Tanh", {"v"}, {"v"}) +
                       node("", "Frobnicate", {"gone"}, {"u"}) + node("last", "Add", {"v", "self"}, {"self"})));
        QCOMPARE(graph->fileOpCount(), 4U);
        QCOMPARE(tensorsText(*graph, op(*graph, "last").inputs), "v<Tanh,self<Add");
        std::vector<std::pair<Oddity::Kind, std::string_view>> found;
        for (const Oddity& oddity : graph->oddities())
            found.emplace_back(oddity.kind, graph->op(oddity.op).type->name);
        const decltype(found) expected = {{Oddity::Kind::ForeignOp, "Frobnicate"},
                                          {Oddity::Kind::AmbiguousInput, "Tanh"},
                                          {Oddity::Kind::MissingInput, "Frobnicate"},
                                          {Oddity::Kind::AmbiguousInput, "Add"},
                                          {Oddity::Kind::Cycle, "Add"}};
        QVERIFY(found == expected);
    }

    void anOpOfAFutureOpsetIsNotForeign()
    {
        QVERIFY(read(model(node("n", "Frobnicate", {}, {"y"}), 99))->oddities().empty());
    }

    void defaultsFollowTheOpset()
    {
        const std::string softmax = node("n", "Softmax", {}, {"y"});
        QCOMPARE(attributeOf(op(*read(model(softmax, 12)), "n"), "axis"), "1");
        QCOMPARE(attributeOf(op(*read(model(softmax, 13)), "n"), "axis"), "-1");
        const GraphPtr graph = read(model(node("n", "LeakyRelu", {}, {"y"})));
        QVERIFY(op(*graph, "n").attributeAs<double>("alpha") == double{0.01F});
    }

    void castNamesItsType()
    {
        const GraphPtr graph =
            read(model(node("n", "Cast", {}, {"y"}, attribute("to", intFields(AttributeField::Int, {7})))));
        QCOMPARE(attributeOf(op(*graph, "n"), "to"), "int64");
    }

    void everySpellingOfAConstantIsTheSame()
    {
        const std::string header = tensorMessage("", 7, {2});
        const std::string raw = std::string(8, '\xff') + std::string("\3\0\0\0\0\0\0\0", 8);
        const auto tensor = [&](const std::string& data) {
            return attribute("value", bytesField(AttributeField::Tensor, header + data));
        };
        const GraphPtr graph = read(model(
            node("raw", "Constant", {}, {"a"}, tensor(bytesField(TensorField::RawData, raw))) +
            node("typed", "Constant", {}, {"b"}, tensor(intFields(TensorField::Int64Data, {-1, 3}))) +
            node("list", "Constant", {}, {"c"}, attribute("value_ints", intFields(AttributeField::Ints, {-1, 3}))) +
            node("other", "Constant", {}, {"d"}, tensor(intFields(TensorField::Int64Data, {-1, 4})))));
        const std::uint64_t digest = op(*graph, "raw").constant()->digest;
        for (const char* name : {"raw", "typed", "list"}) {
            const Constant* constant = op(*graph, name).constant();
            QVERIFY2(constant && std::ranges::equal(constant->ints, std::array{-1, 3}), name);
            QCOMPARE(dimsText(constant->dims), "2");
            QCOMPARE(constant->digest, digest);
        }
        QVERIFY(op(*graph, "other").constant()->digest != digest);
    }

    void weightsKeepOnlyTheirShape()
    {
        const std::string large =
            tensorMessage("large", 1, {50, 50}) + bytesField(TensorField::RawData, std::string(10'000, 'a'));
        const std::string sparse = bytesField(SparseTensorField::Values, tensorMessage("sparse", 1, {3})) +
                                   intFields(SparseTensorField::Dims, {100, 7});
        const GraphPtr graph = read(model(bytesField(GraphField::Initializer, large) + initializer("external") +
                                          bytesField(GraphField::SparseInitializer, sparse)));
        QVERIFY(!op(*graph, "large").constant()->hasValues());
        QVERIFY(op(*graph, "large").constant()->digest != 0);
        QCOMPARE(op(*graph, "external").constant()->digest, 0U);
        QCOMPARE(dimsText(op(*graph, "sparse").constant()->dims), "100×7");
    }

    void storesDeclaredTypes()
    {
        const std::string shape = bytesField(ShapeField::Dim, bytesField(DimField::Symbol, "batch")) +
                                  bytesField(ShapeField::Dim, "") +
                                  bytesField(ShapeField::Dim, intFields(DimField::Size, {0}));
        const std::string tensor = bytesField(TypeField::Tensor, intFields(TypePartField::ElementType, {10}) +
                                                                     bytesField(TypePartField::Shape, shape));
        const std::string sequence = bytesField(TypeField::Sequence, bytesField(TypePartField::Element, tensor));
        const GraphPtr graph = read(model(bytesField(
            GraphField::Input, bytesField(ValueInfoField::Name, "x") + bytesField(ValueInfoField::Type, sequence))));
        const StoredType* stored = graph->tensor(op(*graph, "x").outputs[0]).stored;
        QVERIFY(stored);
        QCOMPARE(stored->type, DataType::Float16);
        QCOMPARE(stored->container, Container::Sequence);
        QCOMPARE(storedShapeText(stored->shape), "batch×?×0");
    }

    void subgraphsCaptureThroughEveryLevel()
    {
        const std::string branches =
            subgraph("else_branch", output("state")) +
            subgraph("then_branch", node("add", "Add", {"state", "w"}, {"sum"}) + output("sum"));
        const std::string body = input("i") + input("go") + input("state") +
                                 node("if", "If", {"go"}, {"next"}, branches) + output("go") + output("next");
        const GraphPtr graph = read(
            model(input("x") + initializer("w") + node("loop", "Loop", {"", "", "x"}, {"y"}, subgraph("body", body))));
        const Op& loop = op(*graph, "loop");
        QCOMPARE(tensorsText(*graph, loop.inputs), "-,-,x<@Input,w<@Initializer");
        QCOMPARE(loop.captureCount, 1U);
        const Body& loopBody = graph->body(op(*graph, "loop/if").body);
        QCOMPARE(tensorsText(*graph, loopBody.arguments), "-,-,x<@Input,w<@Initializer");
        QCOMPARE(tensorsText(*graph, loopBody.resultOutputs), "-,y<Loop");
        QCOMPARE(op(*graph, "loop/if").captureCount, 2U);
        QVERIFY(graph->body(graph->bodiesOf(graph->producer(loopBody.results[1])).front()).attribute == "then_branch");
        QVERIFY(graph->oddities().empty());
    }

    void functionsTakeOverloadsAttributesAndDefaults()
    {
        const auto function = [](std::string_view overload, std::string_view type) {
            const std::string axis = attribute("axis", bytesField(AttributeField::Reference, "along"));
            return bytesField(
                ModelField::Function,
                bytesField(FunctionField::Name, "F") + bytesField(FunctionField::Domain, "local") +
                    bytesField(FunctionField::Overload, overload) + bytesField(FunctionField::Input, "a") +
                    bytesField(FunctionField::Node, nodeMessage(type, type, {"a"}, {"b"}) + axis) +
                    bytesField(FunctionField::Output, "b") +
                    bytesField(FunctionField::DefaultAttribute,
                               bytesField(AttributeField::Name, "along") + intFields(AttributeField::Int, {5})));
        };
        const std::string local = bytesField(NodeField::Domain, "local");
        const GraphPtr graph = read(
            model(input("x") +
                  node("given", "F", {"x"}, {"y"}, local + attribute("along", intFields(AttributeField::Int, {2}))) +
                  node("plain", "F", {"y"}, {"z"}, local + bytesField(NodeField::Overload, "hard")) +
                  node("absent", "G", {"z"}, {"w"}, local)) +
            function("", "Softmax") + function("hard", "Hardmax"));
        QCOMPARE(op(*graph, "given").kind, OpKind::Call);
        QCOMPARE(attributeOf(op(*graph, "given/Softmax"), "axis"), "2");
        QCOMPARE(attributeOf(op(*graph, "plain/Hardmax"), "axis"), "5");
        QCOMPARE(graph->oddities().size(), 1U);
        QCOMPARE(graph->oddities().front().kind, Oddity::Kind::MissingFunction);
    }

    void findsTheUsersLine()
    {
        const std::string doc =
            "/env/torch/nn/functional.py(9): relu\n/src/net.py(12): forward\n/src/run.py(3): main\n";
        const std::string trace = "File \"/src/run.py\", line 3, in main\n  File \"/src/net.py\", line 14, in forward\n"
                                  "  File \"/env/torch/nn/linear.py\", line 9, in forward\n";
        const GraphPtr graph =
            read(model(node("script", "Relu", {}, {"a"}, bytesField(NodeField::DocString, doc)) +
                       node("dynamo", "Relu", {}, {"b"}, metadata("pkg.torch.onnx.stack_trace", trace))));
        QCOMPARE(toQString(op(*graph, "script").notes->source), "/src/net.py:12");
        QCOMPARE(toQString(op(*graph, "dynamo").notes->source), "/src/net.py:14");
    }

    void aCutFileIsRefusedOrWhole()
    {
        const std::string whole = fixtureBytes("onnx/if-loop.onnx");
        const std::size_t opCount = read(whole)->ops().size();
        QCOMPARE(read(whole)->fileOpCount(), 31U);
        for (std::size_t length = 2; length < whole.size(); ++length) {
            const std::string cut = whole.substr(0, length);
            QVERIFY(!refusalOf(cut).isEmpty() || read(cut)->ops().size() == opCount);
        }
    }
};

TWINSCOPE_SUITE(TestOnnxReader);
#include "TestOnnxReader.moc"
