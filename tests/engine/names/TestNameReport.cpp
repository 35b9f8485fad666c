#include "engine/graph/GraphBuilder.h"
#include "engine/names/NameReport.h"
#include "tests/support/Dialects.h"
#include "tests/support/GraphText.h"
#include "tests/support/Reading.h"
#include "tests/support/Suite.h"

using namespace twinscope;
using namespace twinscope::testing;

namespace {

// "kind: item; item" for each finding.
QString findingLines(const Graph& graph, Severity least)
{
    QStringList lines;
    for (const Finding& finding : checkNames(graph).findings) {
        QStringList items;
        for (const Phrase& item : finding.items)
            items << item.text();
        if (finding.severity >= least)
            lines << toQString(finding.kind) + ": " + items.join("; ");
    }
    return lines.join(u'\n');
}

QString twoLayers(const QString& first, const QString& second, const QString& input)
{
    return QString("%1/w = VariableV2 shape=<4,4>; %1/y = MatMul(%3, %1/w); "
                   "%2/w = VariableV2 shape=<4,4>; %2/y = MatMul(%1/y, %2/w); ")
        .arg(first, second, input);
}

} // namespace

class TestNameReport : public QObject {
    Q_OBJECT

private slots:
    void warns_data()
    {
        QTest::addColumn<const Dialect*>("dialect");
        QTest::addColumn<QString>("graph");
        QTest::addColumn<QString>("expected");
        const auto tf = [](const char* name) -> QTestData& { return QTest::newRow(name) << tensorFlowDialect; };
        QTest::newRow("repeated") << onnxDialect << "x = @Input; a#1 = Relu(x); a#2 = Neg(x)"
                                  << "duplicate-name: a: Relu #0 and Neg #1";
        QTest::newRow("empty") << onnxDialect << "x = @Input; #1 = Relu(x)"
                               << "empty-name: Relu #0";
        QTest::newRow("named after their op, and not also repeated")
            << mxNetDialect << "x = null; relu#1 = relu(x); relu#2 = relu(x)"
            << "named-after-op: relu #1; relu #2";
        tf("TensorFlow names ops after their type") << "x = Placeholder; Relu = Relu(x)"
                                                    << "";
        tf("a function is checked once")
            << "x = Placeholder; function f(a) -> r { r = Neg(a); s#1 = Neg(a); s#2 = Neg(a) }; "
               "one = PartitionedCall(x) f=&f; two = PartitionedCall(x) f=&f"
            << "duplicate-name: s: Neg #1 in one and Neg #2 in one";
        tf("an average of a counted op")
            << "x = Placeholder; bn/Squeeze_1 = Squeeze(x); bn/bn/Squeeze_1/ExponentialMovingAverage = VariableV2"
            << "fragile-name: bn/bn/Squeeze_1/ExponentialMovingAverage, from bn/Squeeze_1";
        tf("an average in a counted scope")
            << "x = Placeholder; m/mean = Neg(x); m_1/mean = Neg(x); m_1/mean/ExponentialMovingAverage = VariableV2"
            << "fragile-name: m_1/mean/ExponentialMovingAverage, from m_1/mean";
        tf("a number that the user chose")
            << "x = Placeholder; mean_1 = Neg(x); mean_1/ExponentialMovingAverage = VariableV2"
            << "";
        tf("variables named by counter") << "Variable = VariableV2; Variable_1 = VariableV2"
                                         << "fragile-name: Variable_1";
        tf("built twice") << "x = Placeholder; " + twoLayers("d", "d_1", "x") + twoLayers("d_2", "d_3", "x")
                          << "built-twice: d_2/w repeats d/w; d_3/w repeats d_1/w";
        tf("built and then imported") << "a = VariableV2; b = VariableV2; a/Adam_1 = VariableV2; a_1 = VariableV2; b_1 "
                                         "= VariableV2; a/Adam_1_1 = VariableV2"
                                      << "built-twice: a_1 repeats a; b_1 repeats b";
        tf("a stack of equal layers is one model")
            << "x = Placeholder; " + twoLayers("d", "d_1", "x") + twoLayers("d_2", "d_3", "d_1/y") << "";
        tf("towers that meet are one model")
            << "x = Placeholder; " + twoLayers("d", "d_1", "x") + twoLayers("d_2", "d_3", "x") + "s = Add(d_1/y, d_3/y)"
            << "";
    }
    void warns()
    {
        QFETCH(const Dialect*, dialect);
        QFETCH(QString, graph);
        QTEST(findingLines(*graphFromText(dialect, graph), Severity::Warning), "expected");
    }

    void familiesAreANoteAndSlotsAreNone()
    {
        const GraphPtr graph =
            graphFromText(tensorFlowDialect, "w = VariableV2; w/Adam = VariableV2; w/Adam_1 = VariableV2; "
                                             "add_2 = Add(w, w); Add = Add(w, w); add_1 = Add(w, w)");
        QCOMPARE(findingLines(*graph, Severity::Note),
                 "collision-family: Add (Add) took the name before add_1 and add_2");
        QCOMPARE(findingLines(*graph, Severity::Warning), "");
    }

    // Their hashes are equal, since these signs differ by the same bit as a capital letter does.
    void namesThatOnlyHashAlikeAreNoFamily()
    {
        GraphBuilder builder(*tensorFlowDialect);
        for (const std::string_view name : {"scope/a^b", "scope/a~b_1", "Scope/A^B_2", "scope/a~b"})
            builder.top().addOp({.name = name, .type = builder.opType("NoOp"), .position = 0}, 0);
        const GraphPtr graph = std::move(builder).finish();
        const NameReport report = checkNames(*graph);
        QCOMPARE(report.families.size(), 2U);
        QCOMPARE(report.families[0].ops, std::vector({OpId{0}, OpId{2}}));
        QCOMPARE(report.families[1].ops, std::vector({OpId{3}, OpId{1}}));
    }

    void givesTheCauseOfARepeat_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<QString>("cause");
        QTest::newRow("shared weights") << "x = null; w = null; f#1 = dot(x, w); f#2 = dot(f#1, w)"
                                        << "called more than once";
        QTest::newRow("counter") << "x = null; relu0#1 = relu(x); relu0#2 = relu(x)"
                                 << "began again";
        QTest::newRow("prefix") << "x = null; fwd#1 = relu(x); fwd#2 = relu(x)"
                                << "given one prefix";
        QTest::newRow("variables") << "w#1 = null; w#2 = null"
                                   << "one key for all";
    }
    void givesTheCauseOfARepeat()
    {
        QFETCH(QString, graph);
        QFETCH(QString, cause);
        const GraphPtr built = graphFromText(mxNetDialect, graph);
        QVERIFY(checkNames(*built).findings.at(0).steps.at(0).text().contains(cause));
    }

    void wordsTwoHundredItemsAndCountsTheRest()
    {
        for (const int unnamed : {200, 201}) {
            const GraphPtr graph = graphFromText(onnxDialect, "x = @Input;" + repeatedLines("#%1 = Relu(x)", unnamed));
            const Finding finding = checkNames(*graph).findings.at(0);
            QCOMPARE(finding.items.size(), 200U);
            QCOMPARE(static_cast<int>(finding.itemsLeftOut), unnamed - 200);
        }
    }

    void eachOddityIsAFindingOnItsOp()
    {
        const GraphPtr graph = modelFromBytes(R"(
            node { name: "lost" op: "Neg" input: "gone" }
            node { name: "loop" op: "Neg" input: "loop" }
            node { name: "odd" op: "Frobnicate" }
            node { name: "fine" op: "NoOp" })")
                                   .graph;
        QCOMPARE(findingLines(*graph, Severity::Note),
                 "missing-input: lost reads gone\ncycle: loop (Neg)\nforeign-op: Frobnicate, such as odd");
        const NameReport report = checkNames(*graph);
        QVERIFY(report.hasProblem[opNamed(*graph, "lost")] && report.hasProblem[opNamed(*graph, "loop")]);
        QVERIFY(!report.hasProblem[opNamed(*graph, "odd")] && !report.hasProblem[opNamed(*graph, "fine")]);
    }

    void aSignatureOutputMayBeFragile()
    {
        const GraphPtr graph = modelFromBytes(R"(
            graph_def { node { name: "x" op: "Placeholder" } node { name: "Neg_1" op: "Neg" input: "x" } }
            signature_def { key: "serve" value { outputs { key: "y" value { name: "Neg_1:0" } } } })")
                                   .graph;
        QCOMPARE(findingLines(*graph, Severity::Warning), "fragile-name: Neg_1");
    }
};

TWINSCOPE_SUITE(TestNameReport);
#include "TestNameReport.moc"
