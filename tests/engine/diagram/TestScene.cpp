#include "engine/diagram/BoxText.h"
#include "engine/diagram/Titles.h"
#include "tests/engine/diagram/Documents.h"
#include "tests/support/GraphText.h"
#include "tests/support/Suite.h"

#include <random>

using namespace twinscope;
using namespace twinscope::testing;

class TestScene : public QObject {
    Q_OBJECT

    static QString edgesOf(const Scene& scene)
    {
        QStringList edges;
        const auto name = [&](NodeId node) { return toQString(fullName(*scene.outline, node, Side::Left)); };
        for (const SceneEdge& edge : scene.edges)
            edges << name(scene.boxes[edge.from].node) + (edge.isControl(Side::Left) ? "^" : ">") +
                         name(scene.boxes[edge.to].node);
        for (const SceneBox& box : scene.boxes) {
            for (const Stub& stub : box.stubs) {
                if (stub.isOutgoing)
                    edges << name(box.node) + ".." + name(stub.other);
            }
        }
        return edges.join(' ');
    }

    static QString randomGraph(unsigned seed)
    {
        std::mt19937 random(seed);
        QStringList names{"x"};
        QString graph = "x = Placeholder dtype=float32 shape=<?,4>;";
        for (int op = 0; op < 60; ++op) {
            QString name;
            for (auto depth = random() % 4; depth > 0; --depth)
                name += QString("s%1/").arg((op / 12 + random() % 2) % 5);
            const auto input = [&] {
                return names[std::max<qsizetype>(0, names.size() - 1 - static_cast<int>(random() % 6))];
            };
            name += "op" + QString::number(op);
            graph += name + " = Add(" + input();
            graph += ", " + input() + ");";
            names << name;
        }
        return graph;
    }

    static constexpr const char* nested =
        "x = Placeholder; a/p = Relu(x); a/q = Tanh(a/p); b/r = Neg(a/q); b/s = Add(b/r, a/q); z = NoOp(^b/s) -> 0";

private slots:
    void edgesEndAtWhatIsVisible()
    {
        QCOMPARE(edgesOf(*drawnBoard(documentOf(nested), 0).sheets.front().scene), "x>a a>b b^z");
        QCOMPARE(edgesOf(*drawnBoard(documentOf(nested), 1).sheets.front().scene),
                 "x>a/p a/p>a/q a/q>b/r a/q>b/s b/r>b/s b/s^z");
    }

    void controlEdgesCanBeHidden()
    {
        Board board = boardOfOps(documentOf("x = Placeholder; z = NoOp(^x) -> 0"));
        board.sheets.front().view.showsControlEdges = false;
        draw(board);
        QCOMPARE(edgesOf(*board.sheets.front().scene), "");
    }

    void anEdgeToWhatIsSetAsideIsAStub()
    {
        const ScenePtr scene =
            drawnBoard(documentOf("x = Placeholder; y = Relu(x); log = ScalarSummary(y)"), 0).sheets.front().scene;
        QCOMPARE(edgesOf(*scene), "x>y y..Summaries");
        QCOMPARE(boxText(*scene, 2, Side::Left).lines.at(0).name.text(), "→ Summaries");
    }

    void edgesJoinTheirBoxesAndCrossNoOther()
    {
        for (unsigned seed = 0; seed < 18; ++seed) {
            const FlowDirection direction = seed % 2 == 0 ? FlowDirection::Down : FlowDirection::Right;
            Board board = boardOfOps(documentOf(randomGraph(seed)));
            Sheet& sheet = board.sheets.front();
            sheet.view.open = foldsToDepth(*sheet.outline, NodeId::Root, 1 + static_cast<int>(seed % 3));
            sheet.view.style.direction = direction;
            draw(board);
            const ScenePtr scene = sheet.scene;
            for (const SceneBox& box : std::span(scene->boxes).subspan(1))
                QVERIFY(scene->boxes[box.parent].rect.contains(box.rect.adjusted(0.1, 0.1, -0.1, -0.1)));
            for (const SceneEdge& edge : scene->edges) {
                const QRectF from = turned(scene->boxes[edge.from].rect, direction);
                const QRectF to = turned(scene->boxes[edge.to].rect, direction);
                QVERIFY(QRectF(from.left(), from.bottom() - 0.1, from.width(), 0.2)
                            .contains(turned(edge.route.front(), direction)));
                QVERIFY(
                    QRectF(to.left(), to.top() - 0.1, to.width(), 0.2).contains(turned(edge.route.back(), direction)));
                for (std::size_t at = 1; at < edge.route.size(); ++at) {
                    const QRectF stretch =
                        QRectF(edge.route[at - 1], edge.route[at]).normalized().adjusted(-0.1, -0.1, 0.1, 0.1);
                    const auto isCrossed = [&](const SceneBox& box) {
                        return !box.isOpen && box.rect.adjusted(1, 1, -1, -1).intersects(stretch);
                    };
                    QVERIFY2(std::ranges::none_of(scene->boxes, isCrossed), qPrintable(QString::number(seed)));
                }
            }
        }
    }

    void aTraceKeepsOnlyTheNeighbourhood()
    {
        const DocumentPtr document = documentOf("x = Placeholder; a = Relu(x); b = Tanh(x); c = Neg(a); d = Add(c, b)");
        const OutlinePtr outline = boardOfOps(document).sheets.front().outline;
        const auto node = [&](const char* name) {
            return outline->nodeOf({Side::Left, opNamed(document->graph(Side::Left), name)});
        };
        const auto names = [&](const NodeSet& kept) {
            std::string all;
            for (const NodeId id : outline->descendantsOf(NodeId::Root))
                all += kept[id] ? fullName(*outline, id, Side::Left) : "";
            return toQString(all);
        };
        QCOMPARE(names(traceFrom(*outline, node("c"), Direction::Up)), "xac");
        QCOMPARE(names(traceFrom(*outline, node("b"), Direction::Down)), "bd");
        QCOMPARE(names(traceBetween(*outline, node("d"), node("a"))), "acd");
        QCOMPARE(names(traceBetween(*outline, node("b"), node("c"))), "");
    }

    void aLongChainNeedsNoRecursion()
    {
        constexpr int length = 20'000;
        const QString graph = "n0 = Placeholder;" + repeatedLines("n%2 = Relu(n%1)", length - 1);
        QCOMPARE(std::ssize(drawnBoard(documentOf(graph), 0).sheets.front().scene->edges), length - 1);
    }
};

TWINSCOPE_SUITE(TestScene);
#include "TestScene.moc"
