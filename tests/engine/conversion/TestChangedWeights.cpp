// Weights that differ in every value, and yet may be those of the same model.
#include "tests/engine/conversion/Verdicts.h"
#include "tests/support/Suite.h"

#include <bit>
#include <functional>
#include <random>

using namespace twinscope;
using namespace twinscope::testing;

class TestChangedWeights : public QObject {
    Q_OBJECT

    using Change = std::function<float(float value, int layer, int row, int column)>;
    static constexpr int layerCount = 5;

    // Five layers of 2×2, whose rows are inputs.
    static QString network(const QString& file, const QString& activation, const Change& change = {})
    {
        std::mt19937 random(7);
        QStringList lines = {"a0 Identity x"};
        for (int layer = 1; layer <= layerCount; ++layer) {
            QStringList numbers;
            for (int at = 0; at < 4; ++at) {
                const float value = static_cast<float>(100 + random() % 900) / 1009;
                numbers << QString::number(change ? change(value, layer, at / 2, at % 2) : value, 'e', 9);
            }
            lines << QString("m%1 BatchMatMulV2 a%2 2x2=%3; a%1 %4 m%1")
                         .arg(layer)
                         .arg(layer - 1)
                         .arg(numbers.join(u','), activation);
        }
        return graphDef(file, lines.join("; "));
    }

    static float withoutBits(float value, unsigned count)
    {
        return std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + (1U << (count - 1))) >> count << count);
    }
    static float half(float value, int /*layer*/, int /*row*/, int /*column*/) { return withoutBits(value, 13); }
    static float brain(float value, int /*layer*/, int /*row*/, int /*column*/) { return withoutBits(value, 16); }

    // Each layer up to `lastScaled` scales its outputs, and each later one up to `lastUndoing` undoes that.
    static Change equalizing(int lastScaled, int lastUndoing)
    {
        return [=](float value, int layer, int row, int column) {
            const auto factor = [](int channel) { return channel == 0 ? 1.7F : 0.6F; };
            return value * (layer <= lastScaled ? factor(column) : 1) /
                   (layer > 1 && layer <= lastUndoing ? factor(row) : 1);
        };
    }

    static QString headlineOf(const Change& left, const Change& right, const QString& activation = "Relu")
    {
        return Judged(network("a.pbtxt", activation, left), network("b.pbtxt", activation, right)).headline();
    }

private slots:
    void roundedWeightsInFloat32AreApproximate()
    {
        QCOMPARE(headlineOf({}, half), "Approximate: b.pbtxt is a.pbtxt with its weights rounded to float16");
        QCOMPARE(headlineOf({}, brain), "Approximate: b.pbtxt is a.pbtxt with its weights rounded to bfloat16");
        QCOMPARE(headlineOf(half, {}), "Approximate: b.pbtxt is a.pbtxt in full precision");
    }

    void roundingHidesNoChange()
    {
        const auto changed = [](float value, int layer, int row, int column) {
            return withoutBits(layer == 3 && row == 0 && column == 0 ? value * 1.01F : value, 13);
        };
        QCOMPARE(headlineOf({}, changed), "Different: m3 has other weights in b.pbtxt");
    }

    void aSmallChangeIsNoRounding()
    {
        const auto nudged = [](float value, int /*layer*/, int row, int column) {
            return row == column ? value * 1.0002F : value;
        };
        QVERIFY(headlineOf({}, nudged).startsWith("Different"));
        const auto oneStepOn = [](float value, int /*layer*/, int row, int column) {
            return std::bit_cast<float>(std::bit_cast<std::uint32_t>(withoutBits(value, 16)) +
                                        (row == column ? 1U << 16U : 0U));
        };
        QVERIFY(headlineOf(brain, oneStepOn).startsWith("Different"));
    }

    void equalizedWeightsAreUnknown()
    {
        const QString expected = "Unknown: m1 has its weights rescaled for each channel in b.pbtxt";
        QCOMPARE(headlineOf({}, equalizing(1, 2)), expected);
        QCOMPARE(headlineOf({}, equalizing(layerCount - 1, layerCount)), expected);
    }

    void factorsThatNothingUndoesAreDifferent()
    {
        const QString expected = "Different: m1 has other weights in b.pbtxt";
        QCOMPARE(headlineOf({}, equalizing(1, 0)), expected);
        QCOMPARE(headlineOf({}, equalizing(2, 0)), expected);
        QCOMPARE(headlineOf({}, equalizing(1, 2), "Tanh"), expected);
    }

    void queriesAndKeysMustHaveOppositeFactors()
    {
        const auto scores = [](const QString& file, const QString& ofQuery, const QString& ofKey) {
            return graphDef(
                file,
                QString("q Mul x %1; k Mul x %2; t Transpose k 0,1,3,2; y BatchMatMulV2 q t").arg(ofQuery, ofKey));
        };
        const QString left = scores("a.pbtxt", "0.3,0.7", "0.2,0.9");
        QCOMPARE(Judged(left, scores("b.pbtxt", "0.6,0.35", "0.1,1.8")).conversion.verdict, Verdict::Unknown);
        QCOMPARE(Judged(left, scores("b.pbtxt", "0.6,0.35", "0.4,0.45")).conversion.verdict, Verdict::Different);
    }

    void theComparisonListsNoSettings()
    {
        const Judged judged(graphDef("a.pbtxt", "a Mul x 0.5,1.5; y Max a 1"),
                            graphDef("b.pbtxt", "a Mul x 0.5,1.5; y Max a 1"));
        QCOMPARE(judged.conversion.verdict, Verdict::Identical);
        QCOMPARE(judged.document->weightComparison().comparedCount(), 1);
        QCOMPARE(judged.document->weightComparison().ownLists.left->weights.size(), 1);
        QVERIFY(!judged.document->weights.left.isReady());
    }
};

TWINSCOPE_SUITE(TestChangedWeights);
#include "TestChangedWeights.moc"
