#include "tests/benchmarks/Graphs.h"

#include "engine/frameworks/tensorflow/read/Messages.h"
#include "tests/support/Bytes.h"

#include <QStringList>

#include <vector>

namespace twinscope::benchmark {
namespace {

using namespace tensorflow;
using namespace testing;

class GraphWriter {
public:
    explicit GraphWriter(std::int64_t batch) { add("x", "Placeholder", {}, typeAndShape({batch, 64})); }

    std::string add(const std::string& name, std::string_view type, const std::vector<std::string>& inputs,
                    const std::string& attributes = {})
    {
        std::string node = bytesField(NodeDef::Name, name) + bytesField(NodeDef::Op, type);
        for (const std::string& input : inputs)
            node += bytesField(NodeDef::Input, input);
        appendBytesField(m_bytes, GraphDef::Node, node + attributes);
        ++m_count;
        return name;
    }

    std::string weight(const std::string& name)
    {
        return add(name + "/read", "Identity", {add(name, "VariableV2", {}, typeAndShape({64, 64}))});
    }

    int count() const { return m_count; }
    std::string bytes() && { return std::move(m_bytes); }

private:
    static std::string attribute(std::string_view name, const std::string& value)
    {
        return bytesField(NodeDef::Attr, bytesField(MapEntry::Key, name) + bytesField(MapEntry::Value, value));
    }

    static std::string typeAndShape(const std::vector<std::int64_t>& sizes)
    {
        std::string shape;
        for (const std::int64_t size : sizes)
            shape += bytesField(ShapeProto::Dim, intFields(DimProto::Size, {size}));
        return attribute("dtype", intFields(AttrValue::Type, {1})) +
               attribute("shape", bytesField(AttrValue::Shape, shape));
    }

    std::string m_bytes;
    int m_count = 0;
};

std::string numbered(const char* stem, int number)
{
    return stem + std::to_string(number);
}

// The right graph has a free batch and one more op in each step, which takes a name.
template <typename Step>
GeneratedPair grow(int opCount, const Step& step)
{
    GraphWriter left(8);
    GraphWriter right(-1);
    std::string leftLast = "x";
    std::string rightLast = "x";
    for (int at = 0; left.count() < opCount; ++at) {
        leftLast = step(left, leftLast, at, false);
        rightLast = step(right, rightLast, at, true);
    }
    return {std::move(left).bytes(), std::move(right).bytes()};
}

GeneratedPair residualBlocks(int opCount)
{
    return grow(opCount, [](GraphWriter& graph, const std::string& input, int at, bool isRight) {
        const std::string scope =
            numbered("stage_", at / 1024) + numbered("/group_", at / 32 % 32) + numbered("/block_", at % 32) + '/';
        std::string last = graph.add(scope + "dense/MatMul", "MatMul", {input, graph.weight(scope + "dense/kernel")});
        if (isRight)
            graph.add(scope + "Relu", "Relu", {graph.add(scope + "Shape", "Shape", {last})});
        last = graph.add(scope + (isRight ? "Relu_1" : "Relu"), "Relu", {last});
        last = graph.add(scope + "out/MatMul", "MatMul", {last, graph.weight(scope + "out/kernel")});
        return graph.add(scope + "add", "AddV2", {input, last});
    });
}

GeneratedPair oneChain(int opCount)
{
    return grow(opCount, [](GraphWriter& graph, const std::string& input, int at, bool isRight) {
        return graph.add(numbered("Relu_", at + (isRight ? 1 : 0)), "Relu", {input});
    });
}

GeneratedPair siblings(int opCount)
{
    return grow(opCount, [](GraphWriter& graph, const std::string& /*input*/, int at, bool /*isRight*/) {
        return graph.add(numbered("scope/op_", at), "NoOp", {});
    });
}

GeneratedPair oneHub(int opCount)
{
    return grow(opCount, [](GraphWriter& graph, const std::string& /*input*/, int at, bool /*isRight*/) {
        return graph.add(numbered("use_", at), "Relu", {"x"});
    });
}

GeneratedPair identicalBranches(int opCount)
{
    return grow(opCount, [](GraphWriter& graph, const std::string& /*input*/, int at, bool isRight) {
        std::string last = "x";
        for (const char* type : {"Relu", "Tanh", "Neg", "Exp", "Abs"})
            last = graph.add(numbered(isRight ? "tower_" : "branch_", at) + '/' + type, type, {last});
        return last;
    });
}

GeneratedPair deepScopes(int opCount)
{
    return grow(opCount, [](GraphWriter& graph, const std::string& input, int at, bool /*isRight*/) {
        constexpr int depth = 50;
        std::string scope = numbered("tree_", at / depth) + '/';
        for (int level = 0; level < at % depth; ++level)
            scope += "s/";
        return graph.add(scope + "Relu", "Relu", {input});
    });
}

GeneratedPair nothingInCommon(int opCount)
{
    return grow(opCount, [](GraphWriter& graph, const std::string& input, int at, bool isRight) {
        const std::string name = numbered(isRight ? "b" : "a", at / 100) + numbered("/n", at);
        return isRight ? graph.add(name, "Mul", {input, input}) : graph.add(name, "Tanh", {input});
    });
}

// Residual blocks as MXNet writes them. The right graph has another activation in each.
std::string mxnetSymbol(int opCount, const QString& activation)
{
    const QString node = R"(    {
      "op": "%1",
      "name": "%2",
      "attrs": {%3},
      "inputs": [%4]
    })";
    QStringList nodes;
    const auto add = [&](const char* type, const QString& name, const QString& attributes, const QStringList& inputs) {
        nodes << node.arg(type, name, attributes, inputs.join(", "));
        return QString("[%1, 0, 0]").arg(nodes.size() - 1);
    };
    QString last = add("null", "data", R"("__shape__": "[8, 64]")", {});
    for (int block = 0; nodes.size() < opCount; ++block) {
        const QString scope = QString("net0_stage%1_block%2_").arg(block / 32).arg(block % 32);
        const QString weight = add("null", scope + "dense0_weight", {}, {});
        const QString dense =
            add("FullyConnected", scope + "dense0_fwd", R"("no_bias": "True", "num_hidden": "64")", {last, weight});
        const QString active = add("Activation", scope + "act0_fwd", R"("act_type": ")" + activation + '"', {dense});
        last = add("elemwise_add", scope + "_plus0", {}, {last, active});
    }
    return QString("{\n  \"nodes\": [\n%1\n  ],\n  \"heads\": [%2]\n}\n").arg(nodes.join(",\n"), last).toStdString();
}

GeneratedPair mxnetBlocks(int opCount)
{
    return {mxnetSymbol(opCount, "relu"), mxnetSymbol(opCount, "tanh"), ".json"};
}

} // namespace

std::span<const Generator> generators()
{
    static constexpr Generator all[] = {
        {"blocks", residualBlocks},      {"chain", oneChain},  {"siblings", siblings},         {"hub", oneHub},
        {"branches", identicalBranches}, {"deep", deepScopes}, {"unrelated", nothingInCommon}, {"mxnet", mxnetBlocks}};
    return all;
}

} // namespace twinscope::benchmark
