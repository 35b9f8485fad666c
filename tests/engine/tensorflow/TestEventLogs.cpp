#include "tests/support/Reading.h"
#include "tests/support/Suite.h"

using namespace twinscope;
using namespace twinscope::testing;

class TestEventLogs : public QObject {
    Q_OBJECT

    // A graph of 6 ops, one of 29 ops, and a loss.
    static std::string log() { return fixtureBytes("tensorflow/training/events.out.tfevents.1"); }

private slots:
    void theLastGraphIsTheUsualOne()
    {
        const ModelFile model = modelFromBytes(log());
        QCOMPARE(model.graph->fileOpCount(), 29U);
        QCOMPARE(model.choices.at(model.chosen).description, "graph at step 5");
        QVERIFY(model.warnings.isEmpty());
        QCOMPARE(modelFromBytes(log(), "0").graph->fileOpCount(), 6U);
    }

    void aTraceIsTheUsualOneOnlyAlone()
    {
        const std::string trace = fixtureBytes("tensorflow/trace.tfevents");
        QCOMPARE(modelFromBytes(trace).graph->fileOpCount(), 10U);
        QCOMPARE(modelFromBytes(log() + trace).graph->fileOpCount(), 29U);
        QCOMPARE(modelFromBytes(log() + trace, "halves").graph->fileOpCount(), 10U);
    }

    void aCutLogOpensWithAWarning()
    {
        for (const auto& [lost, ops] : {std::pair(1U, 29U), std::pair(30U, 29U), std::pair(500U, 6U)}) {
            const ModelFile model = modelFromBytes(log().substr(0, log().size() - lost));
            QCOMPARE(model.graph->fileOpCount(), ops);
            QVERIFY(model.warnings.value(0).startsWith("The log is cut off or damaged at byte "));
        }
        QCOMPARE(refusalOf(log().substr(0, 200)), "the event log breaks off before any graph");
    }

    void aChangedGraphFailsItsChecksum()
    {
        std::string changed = log();
        changed[changed.rfind("Momentum")] = 'N';
        QCOMPARE(refusalOf(changed), "the record that holds the graph fails its checksum");
    }
};

TWINSCOPE_SUITE(TestEventLogs);
#include "TestEventLogs.moc"
