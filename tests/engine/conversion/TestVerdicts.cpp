#include "tests/engine/conversion/Verdicts.h"
#include "tests/support/Files.h"
#include "tests/support/Suite.h"

using namespace twinscope;
using namespace twinscope::testing;

class TestVerdicts : public QObject {
    Q_OBJECT

    static QString kindsOf(const Judged& judged)
    {
        QStringList kinds;
        for (const Finding& finding : judged.conversion.findings)
            kinds << toQString(finding.kind);
        return kinds.join(u' ');
    }

private slots:
    // The second BatchNorm goes into the Dense after it, whose softmax is split off, so the count of ops stays.
    void countsAFoldWhereAnotherLayerIsSplit()
    {
        const Judged judged(dataPath("conversion/mobile.keras"), dataPath("conversion/mobile.tflite"));
        const Findings& findings = judged.conversion.findings;
        const auto folded = std::ranges::find(findings, "folded-batch-norm", &Finding::kind);
        QVERIFY(folded != findings.end());
        QCOMPARE(folded->headline.text(), "2 BatchNorms are folded into weights in mobile.tflite");
    }

    void judgesFormulas_data()
    {
        QTest::addColumn<QString>("left");
        QTest::addColumn<QString>("right");
        QTest::addColumn<QString>("headline");
        const QString same = "Equivalent: b.pbtxt computes what a.pbtxt does";
        QTest::newRow("other names")
            << "y Relu x"
            << "z Relu x"
            << "Identical: a.pbtxt and b.pbtxt have the same ops, wiring, settings and weights, under other names";
        QTest::newRow("an activation in parts") << "y Relu6 x"
                                                << "a Maximum x 0.0; y Minimum a 6.0" << same;
        QTest::newRow("another limit") << "y Relu6 x"
                                       << "a Maximum x 0.0; y Minimum a 5.0"
                                       << "Different: y applies ReLU6 in a.pbtxt and a clip from 0 to 5 in b.pbtxt";
        QTest::newRow("a scale that moved") << "a Mul x 2.0; y Relu a"
                                            << "a Relu x; y Mul a 2.0" << same;
        QTest::newRow("scales and offsets merged") << "a Add x 1.0,2.0; y Mul a 3.0,4.0"
                                                   << "a Mul x 3.0,4.0; y Add a 3.0,8.0" << same;
        QTest::newRow("an offset that was not scaled") << "a Add x 1.0,2.0; y Mul a 3.0,4.0"
                                                       << "a Mul x 3.0,4.0; y Add a 1.0,2.0"
                                                       << "Different: a has another bias in b.pbtxt";
        QTest::newRow("channels first") << "y Mean x 1,2"
                                        << "a Transpose x 0,3,1,2; y Mean a 2,3" << same;
        QTest::newRow("a sum for a mean")
            << "y Mean x 1,2"
            << "y Sum x 1,2"
            << "Different: y is scaled by another factor in b.pbtxt, 16 times that in a.pbtxt";
        QTest::newRow("another axis") << "y Max x 1"
                                      << "y Max x 2"
                                      << "Different: y works along other axes in b.pbtxt";
        QTest::newRow("transposes that cancel") << "y Tanh x"
                                                << "a Transpose x 0,2,1,3; b Tanh a; y Transpose b 0,2,1,3" << same;
        QTest::newRow("a transpose that stays")
            << "y Tanh x"
            << "a Transpose x 0,2,1,3; y Tanh a"
            << "Different: the output y has other elements, or another shape or order, in b.pbtxt";
        QTest::newRow("an extra layer") << "a Softmax x; y Max a 1"
                                        << "b Tanh x; a Softmax b; y Max a 1"
                                        << "Different: only b.pbtxt has Tanh, at b";
        const auto pyramid = [](const QString& resize) {
            return QString("a %1 x 8,8; b Softmax a; c Add a b; d %1 c 16,16; e Softmax d; y Add d e").arg(resize);
        };
        QTest::newRow("nearest for bilinear")
            << pyramid("ResizeBilinear") << pyramid("ResizeNearestNeighbor")
            << "Different: a resizes by linear interpolation in a.pbtxt and by the nearest pixel in b.pbtxt";
        QTest::newRow("aligned corners")
            << "y ResizeBilinear x 7,7 +align_corners"
            << "y ResizeBilinear x 7,7 +half_pixel_centers"
            << "Different: y resizes with aligned corners (samples 0.5 apart from 0) in a.pbtxt and with half-pixel "
               "centres (samples 0.571429 apart from -0.214286) in b.pbtxt";
        QTest::newRow("other nearest pixels")
            << "y ResizeNearestNeighbor x 5,5"
            << "y ResizeNearestNeighbor x 5,5 +half_pixel_centers"
            << "Different: y resizes from the first pixel (samples 0.8 apart from 0, rounding down) in a.pbtxt and "
               "with half-pixel centres (samples 0.8 apart from -0.1, rounding halves up) in b.pbtxt";
        QTest::newRow("the same nearest pixels") << "y ResizeNearestNeighbor x 8,8"
                                                 << "y ResizeNearestNeighbor x 8,8 +half_pixel_centers" << same;
        QTest::newRow("a repeat for a resize") << "y ResizeNearestNeighbor x 8,4"
                                               << "a ExpandDims x 2; b Tile a 1,1,2,1,1; y Reshape b 1,8,4,2" << same;
        QTest::newRow("a sample between two pixels") << "y ResizeNearestNeighbor x 7,4 +half_pixel_centers"
                                                     << "y GatherV2 x 0,0,1,1,2,3,3 1"
                                                     << "Unknown: y has another constant, mask or table in b.pbtxt";
        QTest::newRow("a product that is meant to be whole")
            << "y GatherV2 x 2,0,1 1"
            << "p Mul 3.3333333,0.5,2.0 0.59999996; f Floor p; y GatherV2 x f 1" << same;
        QTest::newRow("a custom op") << "y Relu x"
                                     << "y Mystery x"
                                     << "Unknown: Twinscope cannot check what y (Mystery) computes in b.pbtxt";
        QTest::newRow("another weight under a custom op") << "a Add x 1.0,2.0; y Mystery a"
                                                          << "a Add x 1.0,3.0; y Mystery a"
                                                          << "Different: a has another bias in b.pbtxt";
        QTest::newRow("the same custom op") << "a Relu6 x; y Mystery a"
                                            << "b Relu x; a Minimum b 6.0; y Mystery a" << same;
        const auto attention = [](const QString& query, const QString& key, const QString& mask) {
            return QString("t Tanh x; u Transpose %2 0,1,3,2; s BatchMatMulV2 %1 u; %3; y Softmax m")
                .arg(query, key, mask);
        };
        const QString causal = "m Add s 4x4=0.0,-1e9,-1e9,-1e9,0,0,-1e9,-1e9,0,0,0,-1e9,0,0,0,0";
        QTest::newRow("queries for keys") << attention("x", "t", causal) << attention("t", "x", causal)
                                          << "Different: s has its queries and keys swapped in b.pbtxt";
        QTest::newRow("another mask") << attention("x", "t", causal)
                                      << attention("x", "t",
                                                   "m Add s 4x4=0.0,0,0,0,-1e9,0,0,0,-1e9,-1e9,0,0,-1e9,-1e9,-1e9,0")
                                      << "Different: m has another bias in b.pbtxt";
        QTest::newRow("no mask") << attention("x", "t", causal) << attention("x", "t", "m Identity s")
                                 << "Different: only a.pbtxt has a mask, at m";
        QTest::newRow("height for width before a table") << "y Add x 4x1=0.1,0.2,0.3,0.5"
                                                         << "t Transpose x 0,2,1,3; y Add t 4x1=0.1,0.2,0.3,0.5"
                                                         << "Different: y gets its input in another order in b.pbtxt";
        QTest::newRow("a part of a join")
            << "t Tanh x; y Softmax t"
            << "t Tanh x; j ConcatV2 x t 3; p Slice j 0,0,0,2 1,4,4,2; y Softmax p" << same;
        QTest::newRow("a slice across a join") << "t Tanh x; j ConcatV2 x t 3; p Slice j 0,0,0,1 1,4,4,2; y Softmax p"
                                               << "t Tanh x; j ConcatV2 x t 3; p Slice j 0,0,0,0 1,4,4,2; y Softmax p"
                                               << "Different: only a.pbtxt has Tanh and ConcatV2, at t";
        QTest::newRow("no outputs") << "s Max x 0,1,2; a Mul s 0.5; u AssignAdd 2=? a"
                                    << "s Max x 0,1,2; a RealDiv s 2.0; v AssignAdd 2=? a"
                                    << "Equivalent: b.pbtxt updates its variables as a.pbtxt does, under other names";
        QTest::newRow("no outputs, and another update")
            << "s Max x 0,1,2; a Mul s 0.5; u AssignAdd 2=? a"
            << "s Max x 0,1,2; a Mul s 0.25; u AssignAdd 2=? a"
            << "Different: a is scaled by another factor in b.pbtxt, 0.5 times that in a.pbtxt";
    }
    void judgesFormulas()
    {
        QFETCH(QString, left);
        QFETCH(QString, right);
        QTEST(Judged(graphDef("a.pbtxt", left), graphDef("b.pbtxt", right)).headline(), "headline");
    }

    void aSumInAnotherOrderIsNoDifference()
    {
        const QString parts = "a Softmax x; b Max x 1; ";
        const Judged judged(graphDef("a.pbtxt", parts + "s Add x a; y Add s b"),
                            graphDef("b.pbtxt", parts + "s Add a b; y Add s x"));
        QVERIFY2(judged.conversion.verdict == Verdict::Unknown, qPrintable(judged.headline()));
    }

    void anUnrolledLoopIsOneLayerOnlyIfEachRoundIsTheSame()
    {
        const QString weights = "2x2=0.1,0.2,0.3,0.5";
        const QString whole = graphDef("a.pbtxt", "m BatchMatMulV2 x " + weights + "; y Softmax m");
        const auto unrolled = [&](const QString& secondWeights, const QString& order) {
            return graphDef("b.pbtxt",
                            QString("p Slice x 0,0,0,0 1,2,4,2; q Slice x 0,2,0,0 1,2,4,2; m BatchMatMulV2 p %1; "
                                    "n BatchMatMulV2 q %2; s Softmax m; t Softmax n; y ConcatV2 %3 1")
                                .arg(weights, secondWeights, order));
        };
        QCOMPARE(Judged(whole, unrolled(weights, "s t")).conversion.verdict, Verdict::Equivalent);
        QCOMPARE(Judged(whole, unrolled(weights, "t s")).conversion.verdict, Verdict::Different);
        QVERIFY(Judged(whole, unrolled("2x2=0.1,0.2,0.3,0.6", "s t")).conversion.verdict >= Verdict::Unknown);
    }

    void matchesEveryBranchOfAWideFork()
    {
        const auto fork = [](const QString& file, const QString& add, int changed) {
            QStringList lines;
            for (int at = 0; at < 1100; ++at)
                lines << QString("y%1 %2 x 0.5,%3.5").arg(at).arg(add).arg(at == changed ? -1 : at + 1);
            return graphDef(file, lines.join("; "));
        };
        const QString left = fork("a.pbtxt", "Add", -1);
        QCOMPARE(Judged(left, fork("b.pbtxt", "BiasAdd", -1)).conversion.verdict, Verdict::Equivalent);
        QVERIFY(Judged(left, fork("b.pbtxt", "BiasAdd", 1050)).headline().contains("y1050 has another bias"));
    }

    void hardSigmoidHasTheSlopeOfItsKeras()
    {
        const auto config = [](const QString& version) {
            const QString text = R"({"class_name": "Sequential", "keras_version": "%1", "config": {"layers": [
                {"class_name": "InputLayer", "config": {"name": "x", "batch_input_shape": [1, 4, 4, 2], "dtype": "float32"}},
                {"class_name": "Activation", "config": {"name": "y", "activation": "hard_sigmoid"}}]}})";
            return writeFile(scratchPath(version + ".json"), text.arg(version).toUtf8());
        };
        const QString fifth = graphDef("b.pbtxt", "a Mul x 0.2; b Add a 0.5; c Maximum b 0.0; y Minimum c 1.0");
        QCOMPARE(Judged(config("2.15.0"), fifth).conversion.verdict, Verdict::Equivalent);
        QCOMPARE(Judged(config("3.1.0"), fifth).conversion.verdict, Verdict::Different);
        QCOMPARE(Judged(config("2.15.0"), config("3.1.0")).conversion.verdict, Verdict::Different);
    }

    void vouchesFor_data()
    {
        QTest::addColumn<QString>("left");
        QTest::addColumn<QString>("right");
        QTest::newRow("TimeDistributed and Dot") << "frames.keras"
                                                 << "frames.tflite";
        QTest::newRow("grouped-query attention") << "grouped.keras"
                                                 << "grouped.tflite";
        QTest::newRow("Bidirectional") << "both-ways.keras"
                                       << "both-ways.onnx";
        QTest::newRow("EmbedLayerNormalization") << "embedding.onnx"
                                                 << "embedding-fused.onnx";
        QTest::newRow("std and var") << "spread.pt2"
                                     << "spread.onnx";
    }
    void vouchesFor()
    {
        QFETCH(QString, left);
        QFETCH(QString, right);
        const Judged judged(dataPath("conversion/" + left), dataPath("conversion/" + right));
        QVERIFY2(judged.conversion.verdict == Verdict::Equivalent, qPrintable(judged.headline()));
    }

    void resizesThatAgreeOnlyAtEvenSizesDiffer()
    {
        const QString converted = dataPath("conversion/nearest-exact.onnx");
        QCOMPARE(Judged(dataPath("conversion/nearest.pt2"), converted).conversion.verdict, Verdict::Different);
        const Judged sound(dataPath("conversion/nearest-exact.pt2"), converted);
        QCOMPARE(sound.conversion.verdict, Verdict::Equivalent);
        QVERIFY(sound.conversion.details.back().text().startsWith("Sizes that both leave free were checked"));
    }

    void anUnfinishedCheckAtOddSizesIsTold()
    {
        // At even sizes the resize is just this slice. At odd ones it is a gather, which no slice is compared with.
        const auto shrinking = [](const QString& file, const QString& lines) {
            const QString path = graphDef(file, lines);
            return writeFile(path, readFile(path).replace("dim { size: 4 }", "dim { size: -1 }"));
        };
        const Judged judged(shrinking("a.pbtxt", "s Shape x; t StridedSlice s 1=1 1=3 1=1; h FloorDiv t 4; y "
                                                 "ResizeNearestNeighbor x h"),
                            shrinking("b.pbtxt", "y StridedSlice x 0,0,0 9,-3,-3 1,4,4"));
        QCOMPARE(judged.headline(), "Equivalent: b.pbtxt computes what a.pbtxt does");
        QVERIFY(judged.conversion.details.back().text().startsWith("At odd sizes the check could not be completed"));
    }

    void aSlidingWindowIsNotOverlooked()
    {
        const Judged judged(dataPath("conversion/windowed.keras"), dataPath("conversion/grouped.tflite"));
        QCOMPARE(judged.conversion.verdict, Verdict::Unknown);
    }

    void countsEachRewriteOnce()
    {
        const Judged judged(dataPath("conversion/convolutional.pt2"), dataPath("conversion/convolutional.onnx"));
        QCOMPARE(judged.headline(), "Equivalent: convolutional.onnx computes what convolutional.pt2 does");
        QCOMPARE(kindsOf(judged), "folded-batch-norm removed-dropout");
        QCOMPARE(judged.conversion.findings[0].headline.text(),
                 "2 BatchNorms are folded into weights in convolutional.onnx");
    }

    void pairsAFoldedLayerWithItsLastOp()
    {
        const Judged judged(dataPath("conversion/convolutional.pt2"), dataPath("conversion/convolutional.onnx"));
        const BySide<OpId> pair = judged.conversion.pairs.at(1);
        QCOMPARE(judged.nameOf({Side::Left, pair.left}) + ' ' + judged.nameOf({Side::Right, pair.right}),
                 "batch_norm n000");
        const OpGroup& group = judged.conversion.groups.at(1);
        QCOMPARE(group.title, "Conv + BatchNorm");
        QCOMPARE(group.rewrite, Rewrite::Folded);
        QCOMPARE(group.settings.at(1).name + ' ' + group.settings.at(1).values.right, "stride 2×2");
    }

    void aResultSizeIsListedOnlyWhereItDiffers()
    {
        const auto sizesListed = [](const Judged& judged) {
            QStringList sizes;
            for (const OpGroup& group : judged.conversion.groups) {
                for (const SettingRow& row : group.settings) {
                    if (row.name == "result size")
                        sizes << row.values.left << row.values.right;
                }
            }
            return sizes;
        };
        const QString doubling = graphDef("a.pbtxt", "y ResizeBilinear x 8,4");
        QCOMPARE(sizesListed({doubling, graphDef("b.pbtxt", "y ResizeBilinear x 8,4 +align_corners")}), QStringList());
        QCOMPARE(sizesListed({doubling, graphDef("b.pbtxt", "y ResizeBicubic x 8,4")}), QStringList());
        QCOMPARE(sizesListed({doubling, graphDef("b.pbtxt", "y ResizeBilinear x 12,4")}), QStringList({"8", "12"}));
    }

    void eitherSideMayBeTheConvertedOne()
    {
        QCOMPARE(Judged(dataPath("conversion/attending.onnx"), dataPath("conversion/attending.pt2")).conversion.verdict,
                 Verdict::Equivalent);
    }

    void ranksTheErrorsOfAQuantizedModel()
    {
        const Judged judged(dataPath("tflite/float.tflite"), dataPath("tflite/int8.tflite"));
        QVERIFY2(judged.headline().startsWith("Approximate: int8.tflite is float.tflite in int8"),
                 qPrintable(judged.headline()));
        const std::vector<ConvertedWeight>& weights = judged.conversion.weights;
        QVERIFY(weights.size() > 1 && std::ranges::is_sorted(weights, std::greater(), &ConvertedWeight::relativeError));
        QVERIFY(weights.front().relativeError > 0.001 && weights.front().relativeError < 0.004);
        QCOMPARE(judged.conversion.findings.front().kind, "rounding-errors");
    }

    void unrelatedModelsGetASummary()
    {
        const Judged judged(dataPath("conversion/convolutional.pt2"), dataPath("conversion/attending.onnx"));
        QCOMPARE(judged.conversion.verdict, Verdict::Different);
        QVERIFY(judged.conversion.areUnrelated && judged.conversion.pairs.empty());
        QVERIFY(judged.conversion.details.front().text().contains("2 Conv"));
    }
};

TWINSCOPE_SUITE(TestVerdicts);
#include "TestVerdicts.moc"
