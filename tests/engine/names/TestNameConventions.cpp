#include "engine/names/NameConventions.h"
#include "tests/support/Suite.h"

using namespace twinscope;

class TestNameConventions : public QObject {
    Q_OBJECT

private slots:
    void dropsCounters_data()
    {
        QTest::addColumn<Framework>("framework");
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("expected");
        QTest::newRow("every part") << Framework::TensorFlow << "dense_9/MatMul_1"
                                    << "dense/MatMul";
        QTest::newRow("a counter on a counter") << Framework::TensorFlow << "dense_1_1/bias"
                                                << "dense/bias";
        QTest::newRow("digits need an underscore") << Framework::TensorFlow << "conv1/Relu6"
                                                   << "conv1/Relu6";
        QTest::newRow("a number alone stays") << Framework::TensorFlow << "kernels/0/_1"
                                              << "kernels/0/_1";
        QTest::newRow("too long for a counter") << Framework::TensorFlow << "a_99999999999999999999"
                                                << "a_99999999999999999999";
        QTest::newRow("tf2onnx") << Framework::Onnx << "model/Conv__12"
                                 << "model/Conv";
        QTest::newRow("Gluon") << Framework::MxNet << "net0_dense3_fwd"
                               << "net_dense_fwd";
    }
    void dropsCounters()
    {
        QFETCH(Framework, framework);
        QFETCH(QString, name);
        QTEST(QString::fromStdString(withoutCounters(framework, name.toStdString())), "expected");
    }

    void onlyTensorFlowIgnoresCase()
    {
        QCOMPARE(collisionKey(Framework::TensorFlow, "a/Add"), "a/add");
        QCOMPARE(collisionKey(Framework::Onnx, "a/Add"), "a/Add");
    }

    void findsTheOwnerOfADerivedName()
    {
        const auto ownerOf = [](std::string_view name) { return splitDerivedName(name).value_or(DerivedName()).owner; };
        QCOMPARE(ownerOf("dense/kernel/Adam_1"), "dense/kernel");
        QCOMPARE(ownerOf("m/Squeeze_1/ExponentialMovingAverage"), "m/Squeeze_1");
        QCOMPARE(ownerOf("w/.OPTIMIZER_SLOT/optimizer/m/.ATTRIBUTES/VARIABLE_VALUE"), "w");
        QCOMPARE(ownerOf("dense/kernel"), "");
        QCOMPARE(wholeOfPartition("table/part_2"), "table");
        QCOMPARE(wholeOfPartition("table/Adam"), "table/Adam");
    }

    void knowsTrainingState()
    {
        QVERIFY(isTrainingState("beta1_power_1"));
        QVERIFY(isTrainingState("optimizer/iter/.ATTRIBUTES/VARIABLE_VALUE"));
        QVERIFY(isTrainingState("training/Adam/dense/kernel/m"));
        QVERIFY(!isTrainingState("step/kernel"));
    }
};

TWINSCOPE_SUITE(TestNameConventions);
#include "TestNameConventions.moc"
