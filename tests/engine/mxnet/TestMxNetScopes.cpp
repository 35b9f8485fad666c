#include "engine/base/Text.h"
#include "tests/engine/mxnet/SymbolText.h"
#include "tests/support/Suite.h"

using namespace twinscope;
using namespace twinscope::testing;

class TestMxNetScopes : public QObject {
    Q_OBJECT

    // Each op reads the one before it.
    static QString chain(const QString& names, const QString& type = "relu")
    {
        QStringList nodes;
        QString previous = "x";
        for (const QString& name : names.split(' '))
            nodes << name + " = " + type + '(' + std::exchange(previous, name) + ')';
        return nodes.join(';');
    }

private slots:
    void places_data()
    {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const QString& nodes, const char* expected) {
            QTest::newRow(name) << nodes << expected;
        };
        row("nested blocks", chain("s1_u1_a s1_u1_b s1_u1_c s1_u2_a s1_u2_b s1_u2_c"),
            "x s1>u1>a s1>u1>b s1>u1>c s1>u2>a s1>u2>b s1>u2>c");
        row("one box for a lone child", chain("face_rpn_a face_rpn_b face_rpn_c"),
            "x face_rpn>a face_rpn>b face_rpn>c");
        row("two ops need no box", chain("dense0_fwd dense0_relu_fwd"), "x dense0_fwd dense0_relu_fwd");
        row("Gluon", chain("net0_conv0_fwd net0_relu0_fwd net0__plus0"), "x net0>conv0_fwd net0>relu0_fwd net0>_plus0");
        row("an op that names its block", chain("conv1 conv1_bn conv1_relu"), "x conv1>conv1 conv1>bn conv1>relu");
        row("numbers stay", chain("conv1_1 conv1_2 conv1_3"), "x conv1_1 conv1_2 conv1_3");
        row("a habit is no block", chain("conv_a relu_a conv_b relu_b conv_c relu_c"),
            "x conv_a relu_a conv_b relu_b conv_c relu_c");
        row("a type is no block", chain("slice_axis0 slice_axis1 slice_axis2", "slice_axis"),
            "x slice_axis0 slice_axis1 slice_axis2");
        row("a repeated name is no block", chain("fwd fwd fwd"), "x fwd fwd fwd");
        row("slashes", chain("mix_3a/1x1 mix_3a/bn mix_3a/relu"), "x mix_3a>1x1 mix_3a>bn mix_3a>relu");
        row("a bare op between two of a block", chain("t0_a _mul0 t0_b t0_c _mul1"), "x t0>a t0>_mul0 t0>b t0>c _mul1");
        row("a residual sum", chain("in u_a u_b u_c") + "; _plus0 = elemwise_add(u_c, in)",
            "x in u>a u>b u>c u>_plus0");
        row("weights go with their readers", chain("u_a u_b") + "; u_fc = FullyConnected(u_b, u_fc_weight, b)",
            "x u>a u>b u>fc_weight u>b u>fc");
        row("MXNet 2 names only weights",
            "node_0 = FullyConnected(x, body.0.weight); node_1 = relu(node_0); node_2 = FullyConnected(node_1, "
            "body.1.weight);"
            "node_3 = FullyConnected(node_2, body.2.weight)",
            "x body>0.weight body>node_0 body>node_1 body>1.weight body>node_2 body>2.weight body>node_3");
    }

    void places()
    {
        QFETCH(QString, nodes);
        const GraphPtr graph = graphOfSymbol(symbolJson(nodes));
        QStringList places;
        for (const OpId id : graph->ops()) {
            QString place = toQString(graph->op(id).label);
            for (ScopeId scope = graph->op(id).scope; scope != ScopeId::Root; scope = graph->scope(scope).parent)
                place.prepend(toQString(graph->scope(scope).name) + '>');
            places << place;
        }
        QTEST(places.join(' '), "expected");
    }
};

TWINSCOPE_SUITE(TestMxNetScopes);
#include "TestMxNetScopes.moc"
