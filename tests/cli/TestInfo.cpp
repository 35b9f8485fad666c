#include "tests/support/Files.h"
#include "tests/support/Program.h"
#include "tests/support/Suite.h"

#include <QJsonArray>

using namespace twinscope::testing;

class TestInfo : public QObject {
    Q_OBJECT

    static QString model(const QString& name) { return dataPath("tensorflow/" + name); }

private slots:
    void describesAGraph()
    {
        const ProgramRun run = runProgram({"info", model("serve.meta")});
        QCOMPARE(run.exitCode, 0);
        QCOMPARE(run.out, "serve.meta\n"
                          "  format      TensorFlow MetaGraphDef\n"
                          "  version     graph version 2129\n"
                          "  producer    TensorFlow 2.19.1\n"
                          "  ops         6\n"
                          "  parameters  6 in 1 tensor\n"
                          "\nInputs\n"
                          "  x:0  float32 x_0×3\n"
                          "\nOutputs\n"
                          "  dense/y:0  float32 x_0×2\n"
                          "\nOps by type\n"
                          "  Assign       1\n"
                          "  Const        1\n"
                          "  Identity     1\n"
                          "  MatMul       1\n"
                          "  Placeholder  1\n"
                          "  VariableV2   1\n");
    }

    void jsonOfAGraph()
    {
        const QJsonObject json = runProgram({"info", model("two-graphs"), "--graph", "serve", "--json"}).json();
        QCOMPARE(json.keys().join(' '), "bodies files format graph graphs inputs op_types ops ops_in_bodies outputs "
                                        "parameters producer signatures unsized_parameters version warnings");
        QCOMPARE(json["format"].toString(), "savedmodel");
        QCOMPARE(json["ops"].toInt(), 30);
        QCOMPARE(json["graph"].toInt(), 1);
        QCOMPARE(json["graphs"][0]["tags"].toArray(), QJsonArray({"train"}));
        QCOMPARE(json["inputs"][0].toObject(), QJsonObject({{"name", "x:0"}, {"dtype", "float32"}}));
    }

    void optimizerStateAndSaverInputsAreLeftOut()
    {
        const QJsonObject json = runProgram({"info", model("training/model.ckpt-5.meta"), "--json"}).json();
        QCOMPARE(json["parameters"].toInt(), 6);
        QCOMPARE(json["inputs"].toArray().size(), 1);
        QCOMPARE(json["outputs"][0]["name"].toString(), "Sum:0");
    }

    void aFrozenGraphCountsItsWeights()
    {
        QCOMPARE(runProgram({"info", model("constants.pb"), "--json"}).json()["parameters"].toInt(), 100);
    }

    void opsInFunctionsAreCounted()
    {
        const QJsonObject json = runProgram({"info", model("functions.pb"), "--json"}).json();
        QCOMPARE(json["ops"].toInt(), 14);
        QCOMPARE(json["bodies"].toInt(), 7);
        QCOMPARE(json["ops_in_bodies"].toInt(), 28);
        QCOMPARE(json["op_types"]["Tanh"].toInt(), 1);
    }

    void listsACheckpointsKeys()
    {
        QVERIFY(
            runProgram({"info", model("v1")})
                .out.endsWith("Keys\n  bias   float32 3\n  step   int64 scalar\n  table  float32 4×2, partitioned\n"));
        const QJsonObject json = runProgram({"info", model("v2-sharded/model.ckpt"), "--json"}).json();
        QCOMPARE(json["format"].toString(), "tf-checkpoint");
        QCOMPARE(json["keys"].toObject(),
                 QJsonObject({{"bias", QJsonArray{3}}, {"step", QJsonArray()}, {"table", QJsonArray{4, 2}}}));
        QCOMPARE(json["dtypes"]["step"].toString(), "int64");
    }

    void troubleExitsWithTwo_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::newRow("there is no such file") << QStringList{model("absent.pb")};
        QTest::newRow("the folder holds no SavedModel") << QStringList{dataPath("onnx")};
        QTest::newRow("it has no graph 1, only 0") << QStringList{model("constants.pb"), "--graph", "1"};
        QTest::newRow("--graph is given 2 times for 1 file")
            << QStringList{model("two-graphs"), "--graph", "0", "--graph", "1"};
    }

    void troubleExitsWithTwo()
    {
        QFETCH(QStringList, arguments);
        const ProgramRun run = runProgram(QStringList("info") + arguments);
        QCOMPARE(run.exitCode, 2);
        QVERIFY(run.out.isEmpty());
        QVERIFY2(run.err.contains(QTest::currentDataTag()), qPrintable(run.err));
    }
};

TWINSCOPE_SUITE(TestInfo);
#include "TestInfo.moc"
