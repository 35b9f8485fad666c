#include "engine/layers/LayerText.h"
#include "engine/names/NameReport.h"
#include "tests/support/Files.h"
#include "tests/support/Formulas.h"
#include "tests/support/GraphText.h"
#include "tests/support/NpzBytes.h"
#include "tests/support/Reading.h"
#include "tests/support/Suite.h"

#include <algorithm>

using namespace twinscope;
using namespace twinscope::testing;

class TestPrograms : public QObject {
    Q_OBJECT

    static GraphPtr fixture(const QString& name) { return modelAt(dataPath("pytorch/" + name + ".pt2")).graph; }
    static GraphPtr decoder() { return modelAt(examplePath("decoder/model.pt2")).graph; }

    static std::string scopeOf(const Graph& graph, const QString& op)
    {
        return graph.scopePath(graph.op(opNamed(graph, op)).scope);
    }

    // Without those that only move elements about.
    static QString layersIn(const GraphPtr& graph)
    {
        const LayersPtr layers = layersOf(graph);
        QStringList names;
        for (const OpId op : layers->ops().order()) {
            const LayerId id = layers->outermostLayerOf(op);
            const OpCategory category = graph->op(op).category();
            if (id != LayerId::None && (*layers)[id].main == op && category != OpCategory::Input &&
                category != OpCategory::Layout)
                names << kindName(*layers, id);
        }
        return names.join(", ");
    }

private slots:
    void modulesAreScopes()
    {
        const GraphPtr graph = decoder();
        QCOMPARE(scopeOf(*graph, "linear_6"), "blocks.1/attention/query");
        QCOMPARE(scopeOf(*graph, "blocks.1.attention.query.weight"), "blocks.1/attention/query");
        QCOMPARE(scopeOf(*graph, "arange"), "");
    }

    void eachCallOfAModuleHasAScope()
    {
        const GraphPtr graph = fixture("stateful");
        QCOMPARE(scopeOf(*graph, "tanh"), "act");
        QCOMPARE(scopeOf(*graph, "tanh_1"), "act_1");
    }

    void aModuleThatIsNeverCalledHasAScope() { QCOMPARE(scopeOf(*fixture("layered"), "spare.bias"), "spare"); }

    void anOpHasItsSourceLine()
    {
        const GraphPtr graph = fixture("stateful");
        const QString source = toQString(graph->op(opNamed(*graph, "nonzero")).notes->source);
        QVERIFY2(source.contains("pytorch_programs.py"), qPrintable(source));
        const QByteArrayList lines = readFile(dataPath("make/pytorch_programs.py")).split('\n');
        const auto line =
            std::ranges::find_if(lines, [](const QByteArray& each) { return each.contains(".nonzero("); });
        QVERIFY2(source.contains(':' + QString::number(line - lines.begin() + 1)), qPrintable(source));
    }

    void aLoopHasAConditionAndABody()
    {
        for (const char* name : {"stateful", "functional"}) {
            const GraphPtr graph = fixture(name);
            QCOMPARE(graph->bodies().size(), 3U);
            const Body& condition = graph->body(idAt<BodyId>(1));
            const Body& body = graph->body(idAt<BodyId>(2));
            QVERIFY(condition.role == BodyRole::LoopCondition && body.role == BodyRole::LoopBody);
            QCOMPARE(body.arguments.size(), 2U);
            QCOMPARE(toQString(graph->op(body.call).label), "while_loop");
        }
    }

    void aReaderFollowsTheWritesIntoItsInput()
    {
        const GraphPtr graph = fixture("stateful");
        QCOMPARE(tensorNames(*graph, graph->op(opNamed(*graph, "relu")).inputs), "zeros, copy__1");
    }

    void newValuesOfBuffersAreNoResults()
    {
        const GraphPtr graph = fixture("functional");
        QCOMPARE(tensorNames(*graph, graph->top().results), "relu, exp");
        QVERIFY(graph->op(opNamed(*graph, "norm.running_mean.update")).kind == OpKind::Assign);
    }

    void resultsInADictHaveItsKeys()
    {
        const GraphPtr graph = fixture("layered");
        QStringList keys;
        for (const SignatureEntry& entry : graph->signatures())
            keys << toQString(entry.key) + '=' + toQString(graph->tensorName(entry.tensor));
        QCOMPARE(keys.join(' '), "logits=linear_4 features=matmul_1");
    }

    void assertionsWithoutANameAreNoFinding()
    {
        const NameReport report = checkNames(*fixture("stateful"));
        QCOMPARE(report.unnamed.size(), 3U);
        QVERIFY(report.findings.empty());
    }

    void decomposingKeepsTheLayers()
    {
        const QString expected =
            "Conv, BatchNorm, HardSwish, Linear, Linear, Linear, Attention, Linear, Attention, Linear";
        QCOMPARE(layersIn(fixture("layered")), expected);
        QCOMPARE(layersIn(fixture("decomposed")), expected);
    }

    void aMaskThatIsFilledInPlaceIsPlumbing()
    {
        const LayersPtr layers = layersOf(fixture("layered"));
        QVERIFY(layers->hostOf(opNamed(layers->graph(), "new_zeros")) != OpId::None);
        QVERIFY(layers->hostOf(opNamed(layers->graph(), "fill_")) != OpId::None);
    }

    void isRefused_data()
    {
        QTest::addColumn<QByteArray>("member");
        QTest::addColumn<QByteArray>("content");
        QTest::addColumn<QString>("cause");
        const QByteArray program = "m/models/model.json";
        QTest::newRow("cut JSON") << program << QByteArray(R"({"graph_module": {)")
                                  << "its program breaks off at line 1";
        QTest::newRow("other JSON") << program << QByteArray("[1]") << "a graph with no list of nodes";
        QTest::newRow("an empty node") << program << QByteArray(R"({"graph_module": {"graph": {"nodes": [{}]}}})")
                                       << "node 0 of its program has no target";
        QTest::newRow("no program") << QByteArray("m/archive_format") << QByteArray("pt2") << "no program in it";
        QTest::newRow("compiled") << QByteArray("m/data/aotinductor/model/a.so") << QByteArray("?")
                                  << "code that AOTInductor compiled";
    }

    void isRefused()
    {
        QFETCH(QByteArray, member);
        QFETCH(QByteArray, content);
        QFETCH(QString, cause);
        const QString refusal = refusalOf(npzArchive({{member.toStdString(), content.toStdString()}}));
        QVERIFY2(refusal.contains(cause), qPrintable(refusal));
    }

    void aCutArchiveSaysSo()
    {
        const std::string whole = fixtureBytes("pytorch/layered.pt2");
        for (const std::size_t size : {std::size_t{100}, whole.size() / 2}) {
            const QString refusal = refusalOf(whole.substr(0, size));
            QVERIFY2(refusal.contains("directory at its end is missing"), qPrintable(refusal));
        }
        // Newer versions of libzip tell a directory that is cut from one that is missing.
        const QString refusal = refusalOf(whole.substr(0, whole.size() - 1));
        QVERIFY2(refusal.contains("directory at its end is missing") ||
                     refusal.contains("zip directory cannot be read (zip archive inconsistent: wrong eocd length)"),
                 qPrintable(refusal));
    }
};

TWINSCOPE_SUITE(TestPrograms);
#include "TestPrograms.moc"
