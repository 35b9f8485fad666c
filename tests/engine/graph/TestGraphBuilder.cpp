#include "engine/graph/GraphBuilder.h"
#include "engine/graph/OpIds.h"
#include "tests/support/Dialects.h"
#include "tests/support/Suite.h"

using namespace twinscope;
using namespace twinscope::testing;

class TestGraphBuilder : public QObject {
    Q_OBJECT

    static OpId add(GraphBuilder& builder, BodyBuilder& body, std::string_view name, std::string_view type,
                    const std::vector<TensorId>& inputs = {})
    {
        Op op{.name = name,
              .type = builder.opType(type),
              .inputs = builder.arena().copyList(inputs),
              .position = type.starts_with('@') ? -1 : static_cast<std::int32_t>(body.ops().size())};
        body.placeByPath(op, name);
        return body.addOp(op, 1);
    }

    static QString allIds(const Graph& graph)
    {
        const OpIds ids(graph);
        QStringList all;
        for (const OpId id : graph.ops())
            all << QString::fromStdString(ids[id]);
        return all.join(' ');
    }

private slots:
    void namesBecomeScopes()
    {
        GraphBuilder builder(*tensorFlowDialect);
        for (const char* name : {"a/b/c", "a/bb/c", "/a//b/d", "a/b/", "a"})
            add(builder, builder.top(), name, "Relu");
        const GraphPtr graph = std::move(builder).finish();
        std::string placed;
        for (const OpId id : graph->ops())
            placed += graph->scopePath(graph->op(id).scope) + '|' + std::string(graph->op(id).label) + ' ';
        QCOMPARE(placed.c_str(), "a/b|c a/bb|c a/b|d a|b/ |a ");
        QCOMPARE(graph->op(OpId{0}).kind, OpKind::Relu);
    }

    // The first children of a scope are found in another way than the rest.
    void aScopeIsFoundAgainAmongManySiblings()
    {
        constexpr std::size_t count = 40;
        GraphBuilder builder(*tensorFlowDialect);
        for (std::size_t at = 0; at < 2 * count; ++at)
            add(builder, builder.top(), builder.arena().copy("s" + std::to_string(at % count) + "/inner/op"), "Relu");
        const GraphPtr graph = std::move(builder).finish();
        QCOMPARE(graph->scopes().size(), 2 * count + 1);
        for (std::size_t at = 0; at < count; ++at)
            QCOMPARE(graph->op(idAt<OpId>(at + count)).scope, graph->op(idAt<OpId>(at)).scope);
    }

    void repeatedAndEmptyNamesGetPositions()
    {
        GraphBuilder builder(*mxNetDialect);
        for (const char* name : {"fwd", "", "fwd", "kept"})
            add(builder, builder.top(), name, "relu");
        QCOMPARE(allIds(*std::move(builder).finish()), "fwd#0 #1 fwd#2 kept");
    }

    void eachCallGetsItsOwnBody()
    {
        GraphBuilder builder(*tensorFlowDialect);
        BodyBuilder& function = builder.define("f");
        add(builder, function, "x", syntheticType::parameter);
        add(builder, function, "y", "Relu", {TensorId{0}});
        function.parameters = {TensorId{0}};
        function.results = {TensorId{1}};
        add(builder, builder.define("spare"), "z", "Relu");
        BodyBuilder& top = builder.top();
        add(builder, top, "in", "Placeholder");
        for (const std::uint32_t at : {0U, 1U}) {
            const OpId call = add(builder, top, at == 0 ? "first" : "second", "PartitionedCall", {TensorId{at}});
            top.calls.push_back(
                {.op = call, .callee = &function, .arguments = {TensorId{at}}, .resultOutputs = {TensorId{at + 1}}});
        }
        const GraphPtr graph = std::move(builder).finish();
        QCOMPARE(allIds(*graph), "in first second first/@x first/y second/@x second/y (library)/spare/z");
        QCOMPARE(graph->fileOpCount(), 3U);
        const Body& second = graph->body(graph->bodiesOf(OpId{2}).front());
        QCOMPARE(second.arguments.front(), TensorId{1});
        QCOMPARE(graph->uses(second.parameters.front()).front().op, graph->producer(second.results.front()));
    }

    void recursionStaysClosed()
    {
        GraphBuilder builder(*tensorFlowDialect);
        BodyBuilder& function = builder.define("f");
        function.calls.push_back({.op = add(builder, function, "again", "f"), .callee = &function});
        builder.top().calls.push_back({.op = add(builder, builder.top(), "call", "f"), .callee = &function});
        const GraphPtr graph = std::move(builder).finish();
        QCOMPARE(allIds(*graph), "call call/again");
        QCOMPARE(graph->oddities().size(), 1U);
        QCOMPARE(graph->oddities().front().kind, Oddity::Kind::CallNotExpanded);
    }

    void onlyALoopMayCloseACycle_data()
    {
        QTest::addColumn<QString>("closer");
        QTest::addColumn<int>("oddities");
        QTest::newRow("loop") << "NextIteration" << 0;
        QTest::newRow("mistake") << "Relu" << 1;
    }

    void onlyALoopMayCloseACycle()
    {
        QFETCH(QString, closer);
        GraphBuilder builder(*tensorFlowDialect);
        add(builder, builder.top(), "next", closer.toStdString(), {TensorId{1}});
        add(builder, builder.top(), "merge", "Merge", {TensorId{0}});
        const GraphPtr graph = std::move(builder).finish();
        QTEST(static_cast<int>(graph->oddities().size()), "oddities");
        QCOMPARE(graph->top().order.size(), 2U);
        QCOMPARE(graph->top().order.front(), OpId{1});
    }
};

TWINSCOPE_SUITE(TestGraphBuilder);
#include "TestGraphBuilder.moc"
