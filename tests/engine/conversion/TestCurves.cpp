#include "engine/conversion/steps/Dataflow.h"
#include "tests/support/Suite.h"

class TestCurves : public QObject {
    Q_OBJECT

    // max(x, slope × x), which bends at zero unless the slope is 1.
    static twinscope::steps::CurvePtr leaky(twinscope::steps::Inexact slope)
    {
        using namespace twinscope::steps;
        return curveOf(Function::Maximum, nullptr, curveOf(Function::Multiply, nullptr, flatCurve(slope)));
    }

private slots:
    void oneFormulaInTwoPrecisionsGetsTwoAnswers()
    {
        twinscope::steps::Dataflow flow({});
        QVERIFY(flow.knownTraitsOf(leaky({0.999, 0.002})).straight);
        QVERIFY(!flow.knownTraitsOf(leaky({0.999, 1e-7})).straight);
    }
};

TWINSCOPE_SUITE(TestCurves);
#include "TestCurves.moc"
