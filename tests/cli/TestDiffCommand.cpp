#include "tests/support/Files.h"
#include "tests/support/Program.h"
#include "tests/support/Suite.h"

#include <QHash>
#include <QJsonArray>

using namespace twinscope::testing;

class TestDiffCommand : public QObject {
    Q_OBJECT

    const QString m_train = examplePath("moments/train.pbtxt");
    const QString m_infer = examplePath("moments/infer.pbtxt");

private slots:
    void tellsWhySqueezeWasRenamed()
    {
        const ProgramRun run = runProgram({"diff", m_train, m_infer});
        QCOMPARE(run.exitCode, 1);
        QCOMPARE(run.out.section("\n\n", 0, 0),
                 "Equivalent: infer.pbtxt updates its variables as train.pbtxt does, under other names");
        QCOMPARE(run.out.section("\n\n", 1, 1),
                 "moments/Squeeze is moments/Squeeze_1 in infer.pbtxt: another Squeeze took the name\n"
                 "  Axis 0 of haha is 128 in train.pbtxt and unknown in infer.pbtxt.\n"
                 "  So infer.pbtxt works out sizes at run time, with 8 ops that train.pbtxt lacks.\n"
                 "  There moments/Squeeze takes the name first, and later ones count on from it.\n"
                 "  1 variable inherits the name, so a checkpoint of one graph will not restore into the other:\n"
                 "    moments/Squeeze/ExponentialMovingAverage -> moments/Squeeze_1/ExponentialMovingAverage");
        QVERIFY(run.out.trimmed().section(u'\n', -1).startsWith("To make a checkpoint fit: twinscope restore"));
    }

    void aGoodVerdictDoesNotHideARename()
    {
        const QString first = "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } "
                              "attr { key: 'shape' value { shape { dim { size: 4 } } } } }";
        const QString left = first + "node { name: 'Identity' op: 'Identity' input: 'x' }"
                                     "node { name: 'Relu' op: 'Relu' input: 'Identity' }";
        const QString right = first + "node { name: 'Relu' op: 'Relu' input: 'x' }"
                                      "node { name: 'Relu_1' op: 'Relu' input: 'Relu' }";
        const ProgramRun run = runProgram({"diff", writeFile(scratchPath("a.pbtxt"), left.toUtf8()),
                                           writeFile(scratchPath("b.pbtxt"), right.toUtf8())});
        QVERIFY2(run.out.startsWith("Equivalent") && run.out.section(u'\n', 1, 1).contains("Relu_1"),
                 qPrintable(run.out));
    }

    void aLargePairWithoutValuesIsOnlyComparedOpByOp()
    {
        const auto chain = [](const QString& name, const QString& first, int length) {
            QString text = "node { name: 'n0' op: '" + first + "' }";
            for (int at = 1; at < length; ++at)
                text += QString("node { name: 'n%1' op: 'Relu' input: 'n%2' }").arg(at).arg(at - 1);
            return writeFile(scratchPath(name), text.toUtf8());
        };
        const auto isRefused = [&](const QString& first, int length) {
            return runProgram({"diff", chain("a.pbtxt", first, 4999), chain("b.pbtxt", first, length)})
                .out.contains("graphs with over 10,000 ops between them are not checked");
        };
        QVERIFY(isRefused("VariableV2", 5002));
        QVERIFY(!isRefused("VariableV2", 5001));
        QVERIFY(!isRefused("Placeholder", 5002));
    }

    void noPairIsCheckedPastTheLimit()
    {
        QByteArray text;
        for (int at = 0; at < 200'000; ++at)
            text += "node{name:'" + QByteArray::number(at) + "' op:'NoOp'}";
        const ProgramRun run = runProgram({"diff", writeFile(scratchPath("large.pbtxt"), text), m_infer});
        QVERIFY2(run.out.startsWith("Unknown") && run.out.contains("The limit is 200,000 ops"), qPrintable(run.out));
    }

    void findsNothingInAGraphAgainstItself()
    {
        const ProgramRun run = runProgram({"diff", m_infer, m_infer});
        QCOMPARE(run.exitCode, 0);
        QCOMPARE(run.out,
                 "Unknown: infer.pbtxt (left) and infer.pbtxt (right) have the same ops, but the values of "
                 "moments/Squeeze_1/ExponentialMovingAverage and 1 more weight are not at hand\n\n"
                 "The values of 2 variables were not compared: neither file holds them\n\nNo differences in 56 ops.\n");
    }

    void sharesOutTheNodesInJson()
    {
        const QJsonObject json = runProgram({"diff", m_train, m_infer, "--json"}).json();
        const QJsonArray pairs = json["pairs"].toArray();
        QCOMPARE(pairs.size(), 47);
        QCOMPARE(json["only_left"].toArray(), QJsonArray{"moments/divisor"});
        QCOMPARE(json["only_right"].toArray().size(), 9);
        QCOMPARE(json["replaced"][0]["changes"].toArray(), QJsonArray{"type"});
        QHash<QString, QJsonObject> causes;
        for (const QJsonValue pair : pairs)
            causes[pair["left"].toString()] = pair["cause"].toObject();
        QCOMPARE(causes["moments/Squeeze"],
                 (QJsonObject{{"kind", "collision"}, {"side", "right"}, {"culprit", "moments/Squeeze"}}));
        QCOMPARE(causes["moments/Squeeze/ExponentialMovingAverage"]["origin"].toString(), "moments/Squeeze");
        QVERIFY(causes["haha"].isEmpty());
    }

    void requiresAVerdict()
    {
        const QStringList pair = {"diff", dataPath("conversion/convolutional.pt2"),
                                  dataPath("conversion/convolutional.onnx")};
        QCOMPARE(runProgram(pair).exitCode, 1);
        QCOMPARE(runProgram(pair + QStringList{"--require", "equivalent"}).exitCode, 0);
        QCOMPARE(runProgram(pair + QStringList{"--require", "identical"}).exitCode, 1);
        QCOMPARE(runProgram(pair + QStringList{"--require", "good"}).exitCode, 2);
        const QJsonObject json = runProgram(pair + QStringList{"--json"}).json();
        QCOMPARE(json["verdict"].toString(), "equivalent");
        QCOMPARE(compactJson(json["pairs"][0]), R"({"left":"batch_norm","reason":"value","right":"n000"})");
        QCOMPARE(compactJson(json["groups"][1]),
                 R"({"left":["conv2d","batch_norm"],"rewrite":"folded","right":["n000"],"title":"Conv + BatchNorm"})");
        QCOMPARE(json["weights"].toArray().size(), 3);
    }

    void failsOnAMissingFile()
    {
        const ProgramRun run = runProgram({"diff", m_train, dataPath("absent.pb")});
        QCOMPARE(run.exitCode, 2);
        QVERIFY(run.out.isEmpty());
        QVERIFY(run.err.contains("absent.pb"));
    }
};

TWINSCOPE_SUITE(TestDiffCommand);
#include "TestDiffCommand.moc"
