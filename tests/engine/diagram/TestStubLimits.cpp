#include "tests/engine/diagram/Documents.h"
#include "tests/support/GraphText.h"
#include "tests/support/Suite.h"

using namespace twinscope;
using namespace twinscope::testing;

// The limits past which docs/window.md says that an edge is not drawn.
class TestStubLimits : public QObject {
    Q_OBJECT

    static QString fan(int edges, const QString& scope = {})
    {
        return "x = Placeholder;" + repeatedLines(scope + "n%1 = Relu(x)", edges);
    }

    static QString funnel(int edges)
    {
        return repeatedLines("n%1 = Placeholder", edges) + "y = AddN(" +
               repeatedLines("n%1", edges).replace(u'\n', u',') + ");";
    }

    // Fills the top level up to that many boxes, around one box and its neighbours.
    static QString crowd(int boxes, int neighbours)
    {
        return repeatedLines("idle%1 = Placeholder", boxes - neighbours - 1);
    }

    static QString shortcut(int rows)
    {
        return "n0 = Placeholder;" + repeatedLines("n%2 = Relu(n%1)", rows - 1) +
               QString("y = Add(n0, n%1)").arg(rows - 1);
    }

    // A scope needs two boxes to have a border.
    static QString dive(int borders)
    {
        QString graph = "x = Placeholder;";
        for (int depth = 1; depth <= borders; ++depth)
            graph += QString("s/").repeated(depth) + "idle = Placeholder;";
        return graph + QString("s/").repeated(borders) + "y = Relu(x)";
    }

    static QString gate(int senders) { return repeatedLines("x%1 = Placeholder; s/n%1 = Relu(x%1)", senders); }

    static std::pair<int, int> edgesAndStubs(const QString& graph)
    {
        const ScenePtr scene = drawnBoard(documentOf(graph), allLevels).sheets.front().scene;
        std::ptrdiff_t stubs = 0;
        for (const SceneBox& box : scene->boxes)
            stubs += std::ranges::count_if(box.stubs, &Stub::isOutgoing);
        return {scene->edges.size(), stubs};
    }

private slots:
    void edgesBecomeStubs_data()
    {
        QTest::addColumn<QString>("atLimit");
        QTest::addColumn<QString>("pastLimit");
        QTest::addColumn<int>("edges"); // At the limit.
        QTest::addColumn<int>("stubs"); // Past it.
        QTest::newRow("40 edges of one box") << fan(40, "s/") << fan(41, "s/") << 40 << 41;
        QTest::newRow("12 outgoing edges in a crowd") << fan(12) + crowd(41, 12) << fan(13) + crowd(41, 13) << 12 << 13;
        QTest::newRow("12 incoming edges in a crowd")
            << funnel(12) + crowd(41, 12) << funnel(13) + crowd(41, 13) << 12 << 13;
        QTest::newRow("40 boxes in a scope") << fan(13) + crowd(40, 13) << fan(13) + crowd(41, 13) << 13 << 13;
        QTest::newRow("64 rows") << shortcut(64) << shortcut(65) << 65 << 1;
        QTest::newRow("10 borders") << dive(10) << dive(11) << 1 << 1;
        QTest::newRow("24 boxes through a border") << gate(24) << gate(25) << 24 << 25;
    }

    void edgesBecomeStubs()
    {
        QFETCH(QString, atLimit);
        QFETCH(QString, pastLimit);
        QFETCH(int, edges);
        QCOMPARE(edgesAndStubs(atLimit), std::pair(edges, 0));
        QTEST(edgesAndStubs(pastLimit).second, "stubs");
    }
};

TWINSCOPE_SUITE(TestStubLimits);
#include "TestStubLimits.moc"
