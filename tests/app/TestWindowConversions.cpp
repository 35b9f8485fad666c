#include "app/export/Picture.h"
#include "app/panels/CheckpointTable.h"
#include "app/panels/VerdictBar.h"
#include "tests/app/Driver.h"
#include "tests/support/Suite.h"
#include "tests/support/WeightBytes.h"

#include <QLabel>
#include <QRegularExpression>

using namespace twinscope;
using namespace twinscope::testing;

class TestWindowConversions : public QObject {
    Q_OBJECT

    // A product and a factor in TensorFlow, and in ONNX with the factor folded in.
    static QStringList convertedPair()
    {
        const QString source = writeFile(scratchPath("source.pbtxt"), R"(
            node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
                   attr { key: "shape" value { shape { dim { size: 1 } dim { size: 2 } } } } }
            node { name: "w" op: "Const" attr { key: "value" value { tensor { dtype: DT_FLOAT
                   tensor_shape { dim { size: 2 } dim { size: 2 } } float_val: [1, 2, 3, 5] } } } }
            node { name: "scale" op: "Const" attr { key: "value" value { tensor { dtype: DT_FLOAT
                   tensor_shape { } float_val: 2 } } } }
            node { name: "product" op: "MatMul" input: "x" input: "w" }
            node { name: "doubled" op: "Mul" input: "product" input: "scale" }
            node { name: "y" op: "Tanh" input: "doubled" })");
        const std::string graph = input("x") + floatInitializer("k", {2, 2}, {2, 4, 6, 10}) +
                                  node("folded", "MatMul", {"x", "k"}, {"h"}) + node("tanh", "Tanh", {"h"}, {"y"}) +
                                  output("y");
        return {source, scratchFile("shipped.onnx", model(graph))};
    }

    static QString verdictOf(Driver& driver)
    {
        return driver.named<VerdictBar>("Verdict")->findChild<QLabel*>()->text();
    }

private slots:
    void theFirstPictureDoesNotWaitForTheVerdict()
    {
        Driver driver;
        std::optional<bool> wasJudged;
        connect(&driver.explorer(), &Explorer::boardChanged, this,
                [&] { wasJudged = wasJudged.value_or(driver.explorer().document()->conversion.isReady()); });
        driver.drop(convertedPair());
        QCOMPARE(wasJudged, std::optional(false));
        QVERIFY(!driver.explorer().board().isSplit());
        QCOMPARE(verdictOf(driver), driver.explorer().document()->conversion()->headline.text());
    }

    void aClickOnOneSideTellsOfBoth()
    {
        Driver driver(convertedPair());
        QCOMPARE(driver.rectOf("folded", Side::Right), driver.rectOf("product"));
        const QRectF band = driver.rectOf("product");
        driver.click({band.center().x(), band.bottom() - 8});
        QCOMPARE(driver.selectedName(), "doubled");
        QVERIFY(driver.inspectorText().contains(QRegularExpression(R"(ops\s+MatMul\s+Mul\s+MatMul\s)")));
    }

    void anExportedPairHasTheVerdictOnTop()
    {
        Driver driver(convertedPair());
        Picture picture = Picture::of(driver.explorer().board());
        const double height = picture.size().height();
        picture.conversion = nullptr;
        QVERIFY(picture.size().height() < height);
    }

    void saysOfEachKeyWhetherItArrived()
    {
        const std::string header = R"({"w":{"dtype":"F32","shape":[2,2],"data_offsets":[0,16]}})";
        const std::string length = std::string(1, static_cast<char>(header.size())) + std::string(7, '\0');
        Driver driver(
            {convertedPair().back(), scratchFile("trained.safetensors", length + header + floatBytes({2, 6, 4, 10}))});
        QCOMPARE(verdictOf(driver), "Equivalent: shipped.onnx holds the weights of trained.safetensors");
        driver.clickButton("Show the table of checkpoint keys");
        QCOMPARE(driver.named<CheckpointTable>("Checkpoint keys")->model()->index(0, 3).data(), "transposed: k");
    }
};

TWINSCOPE_SUITE(TestWindowConversions);
#include "TestWindowConversions.moc"
