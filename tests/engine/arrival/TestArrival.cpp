#include "engine/arrival/ArrivalWords.h"
#include "engine/document/Opening.h"
#include "tests/support/Program.h"
#include "tests/support/Suite.h"
#include "tests/support/WeightBytes.h"

#include <QFloat16>
#include <QJsonArray>
#include <QJsonDocument>
#include <QtEndian>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

using namespace twinscope;
using namespace twinscope::testing;

namespace {

struct Array {
    std::vector<std::int64_t> dims;
    std::vector<float> values;
};
using Arrays = std::map<std::string, Array>;

Array randomArray(std::mt19937& random, const std::vector<std::int64_t>& dims, float low = -1, float high = 1)
{
    Array array{dims, std::vector<float>(std::accumulate(dims.begin(), dims.end(), 1, std::multiplies()))};
    for (float& value : array.values)
        value = std::uniform_real_distribution(low, high)(random);
    return array;
}

Array transposed(const Array& matrix)
{
    Array result{{matrix.dims[1], matrix.dims[0]}, matrix.values};
    for (std::int64_t at = 0; at < std::ssize(matrix.values); ++at)
        result.values[at % matrix.dims[1] * matrix.dims[0] + at / matrix.dims[1]] = matrix.values[at];
    return result;
}

Array rowsOf(const Array& matrix, std::int64_t first, std::int64_t count)
{
    const auto start = matrix.values.begin() + first * matrix.dims[1];
    return {{count, matrix.dims[1]}, {start, start + count * matrix.dims[1]}};
}

Array stacked(Array top, const Array& bottom)
{
    top.dims[0] += bottom.dims[0];
    top.values.insert(top.values.end(), bottom.values.begin(), bottom.values.end());
    return top;
}

Arrays trainedArrays(unsigned seed)
{
    std::mt19937 random(seed);
    return {{"bn.bias", randomArray(random, {6})},
            {"bn.running_mean", randomArray(random, {6})},
            {"bn.running_var", randomArray(random, {6}, 0.5, 2)},
            {"bn.weight", randomArray(random, {6}, 0.5, 2)},
            {"conv.bias", randomArray(random, {6})},
            {"conv.weight", randomArray(random, {6, 2, 3, 3})},
            {"embed.weight", randomArray(random, {9, 5})},
            {"fc.weight", randomArray(random, {7, 7})},
            {"gate.weight", randomArray(random, {4, 8})},
            {"positions.weight", randomArray(random, {20, 3})},
            {"qkv.weight", randomArray(random, {12, 4})},
            {"query.weight", randomArray(random, {5, 11})},
            {"up.weight", randomArray(random, {4, 8})}};
}

// All that converters do to tensors, under names that say nothing.
Arrays convertedArrays(const Arrays& trained)
{
    Array kernel = trained.at("conv.weight");
    Array bias = trained.at("conv.bias");
    for (std::size_t channel = 0; channel < bias.values.size(); ++channel) {
        const auto of = [&](const char* key) { return trained.at(key).values[channel]; };
        const float factor = of("bn.weight") / std::sqrt(of("bn.running_var") + 1e-3F);
        bias.values[channel] = (of("conv.bias") - of("bn.running_mean")) * factor + of("bn.bias");
        for (float& value : std::span(kernel.values).subspan(channel * 18, 18))
            value *= factor;
    }
    kernel.dims = {6, 18};
    Array query = trained.at("query.weight");
    for (float& value : query.values)
        value *= 0.25F;
    const Array& qkv = trained.at("qkv.weight");
    return {{"a", transposed(kernel)},
            {"b", bias},
            {"c", trained.at("embed.weight")},
            {"d", transposed(trained.at("fc.weight"))},
            {"e", transposed(stacked(trained.at("gate.weight"), trained.at("up.weight")))},
            {"f", rowsOf(trained.at("positions.weight"), 0, 7)},
            {"g", transposed(rowsOf(qkv, 0, 4))},
            {"h", transposed(rowsOf(qkv, 4, 4))},
            {"i", transposed(rowsOf(qkv, 8, 4))},
            {"j", query}};
}

QString safetensorsFile(const Arrays& arrays, const QString& name = "trained")
{
    QJsonObject header;
    std::string data;
    for (const auto& [key, array] : arrays) {
        QJsonArray shape;
        for (const std::int64_t size : array.dims)
            shape.append(static_cast<qint64>(size));
        const auto start = static_cast<qint64>(data.size());
        data += floatBytes(array.values);
        header[toQString(key)] = QJsonObject{
            {"dtype", "F32"}, {"shape", shape}, {"data_offsets", QJsonArray{start, static_cast<qint64>(data.size())}}};
    }
    const std::string text = QJsonDocument(header).toJson(QJsonDocument::Compact).toStdString();
    std::string length(8, '\0');
    qToLittleEndian<quint64>(text.size(), length.data());
    return scratchFile(name + ".safetensors", length + text + data);
}

std::string rawInitializer(const std::string& name, int type, const Array& array, const std::string& bytes)
{
    return bytesField(onnx::GraphField::Initializer,
                      tensorMessage(name, type, array.dims) + bytesField(onnx::TensorField::RawData, bytes));
}

// What holds an array in a graph, under that name. Biases stay float32, as converters leave them.
std::string storedArray(const std::string& name, const Array& array, DataType type)
{
    if (type == DataType::Float32 || array.dims.size() == 1)
        return floatInitializer(name, array.dims, array.values);
    std::string bytes;
    if (type == DataType::Float16) {
        for (const qfloat16 value : std::vector<qfloat16>(array.values.begin(), array.values.end()))
            bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
        return rawInitializer(name, 10, array, bytes);
    }
    const float step = std::abs(std::ranges::max(array.values, {}, [](float value) { return std::abs(value); })) / 127;
    for (const float value : array.values)
        bytes += static_cast<char>(std::lround(value / step));
    return rawInitializer(name + "q", 3, array, bytes) + floatInitializer(name + "s", {}, {step}) +
           node(name + "d", "DequantizeLinear", {name + "q", name + "s"}, {name});
}

QString onnxFile(const Arrays& arrays, DataType type = DataType::Float32)
{
    std::string graph = input("x");
    for (const auto& [name, array] : arrays)
        graph +=
            storedArray(name, array, type) + node(name + "m", "MatMul", {"x", name}, {name + "y"}) + output(name + "y");
    return scratchFile("shipped.onnx", model(graph));
}

ArrivalReportPtr traced(const Arrays& trained, const Arrays& shipped, DataType type = DataType::Float32)
{
    return *traceArrivals(*readModel(safetensorsFile(trained)), *readModel(onnxFile(shipped, type)));
}

QString fateOf(const ArrivalReport& report, std::string_view key)
{
    const auto keyOf = [](const TensorArrival& arrival) -> std::string_view { return arrival.source->tensor.name; };
    return arrivalPhrase(*std::ranges::find(report.arrivals, key, keyOf)).text();
}

} // namespace

class TestArrival : public QObject {
    Q_OBJECT

private slots:
    void tellsWhatWasDoneToEachTensor()
    {
        const Arrays trained = trainedArrays(1);
        const ArrivalReportPtr report = traced(trained, convertedArrays(trained));
        QCOMPARE(report->headline.text(), "Equivalent: shipped.onnx holds the weights of trained.safetensors");
        QCOMPARE(fateOf(*report, "embed.weight"), "unchanged: c");
        QCOMPARE(fateOf(*report, "fc.weight"), "transposed: d");
        QCOMPARE(fateOf(*report, "conv.weight"), "folded with a batch norm, transposed: a");
        QCOMPARE(fateOf(*report, "bn.running_var"), "folded with a batch norm: a");
        QCOMPARE(fateOf(*report, "bn.running_mean"), "folded with a batch norm: b");
        QCOMPARE(fateOf(*report, "conv.bias"), "folded with a batch norm: b");
        QCOMPARE(fateOf(*report, "qkv.weight"), "split, transposed: g, h and i");
        QCOMPARE(fateOf(*report, "up.weight"), "joined with others, transposed: e");
        QCOMPARE(fateOf(*report, "positions.weight"), "cut short: f");
        QCOMPARE(fateOf(*report, "query.weight"), "multiplied by a constant: j");
    }

    void aShiftOfZerosIsNotTakenForTheMean()
    {
        Arrays trained = trainedArrays(1);
        const Array zeros{{6}, std::vector<float>(6)};
        trained["bn.bias"] = trained["conv.bias"] = trained["norm.bias"] = zeros;
        Arrays shipped = convertedArrays(trained);
        shipped["Zeros"] = zeros;
        QCOMPARE(fateOf(*traced(trained, shipped), "bn.running_mean"), "folded with a batch norm: b");
    }

    void seesThroughLowerPrecision()
    {
        const Arrays trained = trainedArrays(2);
        for (const DataType type : {DataType::Float16, DataType::Int8}) {
            QCOMPARE(traced(trained, convertedArrays(trained), type)->headline.text(),
                     "Approximate: shipped.onnx holds the weights of trained.safetensors, in " +
                         toQString(nameOf(type)));
        }
    }

    void seesThroughRoundingThatFloat32Hides()
    {
        const Arrays trained = trainedArrays(2);
        Arrays rounded = trained;
        for (auto& [key, array] : rounded)
            std::ranges::transform(array.values, array.values.begin(),
                                   [](float value) -> float { return qfloat16(value); });
        QCOMPARE(traced(trained, convertedArrays(rounded))->headline.text(),
                 "Approximate: shipped.onnx holds the weights of trained.safetensors, in float16");
        const DocumentPtr both =
            *openDocument({.checkpoints = {safetensorsFile(trained), safetensorsFile(rounded, "half")}});
        QCOMPARE(both->conversion()->headline.text(),
                 "Approximate: half.safetensors is trained.safetensors rounded to float16");
    }

    void findsTheScalesOfDynamicQuantization()
    {
        const Array weight{{8, 8}, std::vector<float>(64)};
        Array trained = weight;
        std::string bytes;
        for (float& value : trained.values) {
            bytes += static_cast<char>(bytes.size() * 37 % 251);
            value = 0.01F * static_cast<float>(static_cast<unsigned char>(bytes.back()) - 100) + 0.002F;
        }
        const std::string product =
            input("x") + rawInitializer("w", 2, weight, bytes) + rawInitializer("z", 2, {}, "d") +
            node("q", "DynamicQuantizeLinear", {"x"}, {"xq", "xs", "xz"}) +
            node("m", "MatMulInteger", {"xq", "w", "xz", "z"}, {"p"}) + node("c", "Cast", {"p"}, {"f"});
        const auto verdictWith = [&](const std::string& rest) {
            const Result<ModelFile> graph = readModel(scratchFile("dynamic.onnx", model(product + rest)));
            return (*traceArrivals(*readModel(safetensorsFile({{"w", trained}})), *graph))->verdict;
        };
        QCOMPARE(verdictWith(floatInitializer("s", {}, {0.01F}) + node("a", "Mul", {"xs", "s"}, {"both"}) +
                             node("b", "Mul", {"f", "both"}, {"y"}) + output("y")),
                 Verdict::Approximate);
        QCOMPARE(verdictWith(output("f")), Verdict::Unknown);
    }

    void tellsAnotherRunFromAnotherStep()
    {
        Arrays trained = trainedArrays(3);
        const Arrays shipped = convertedArrays(trained);
        QCOMPARE(traced(trainedArrays(4), shipped)->headline.text(),
                 "Different: shipped.onnx was not made from trained.safetensors");
        std::mt19937 random(5);
        for (auto& [key, array] : trained) {
            for (float& value : array.values)
                value += std::uniform_real_distribution(-0.02F, 0.02F)(random);
        }
        const ArrivalReportPtr report = traced(trained, shipped);
        QVERIFY(report->headline.text().endsWith("as of another training step"));
        QCOMPARE(fateOf(*report, "fc.weight"), "did not arrive, but is like d");
    }

    void goesByValuesAndNotByNames()
    {
        const Arrays trained = trainedArrays(6);
        const Array& gate = trained.at("gate.weight");
        const Array& up = trained.at("up.weight");
        QCOMPARE(fateOf(*traced({{"gate", gate}, {"up", up}}, {{"gate", up}, {"up", gate}}), "gate"), "unchanged: up");
    }

    void claimsNothingWhereEitherSideHasMore()
    {
        const Arrays all = trainedArrays(7);
        Arrays fewer = all;
        fewer.erase("fc.weight");
        QCOMPARE(traced(all, all)->verdict, Verdict::Identical);
        QCOMPARE(traced(all, fewer)->headline.text(),
                 "Unknown: every weight of shipped.onnx comes from trained.safetensors, but it lacks fc.weight");
        QCOMPARE(traced(fewer, all)->verdict, Verdict::Unknown);
    }

    void missesNoChangedValue()
    {
        constexpr std::array types = {DataType::Float32, DataType::Float16, DataType::Int8};
        for (unsigned seed = 0; seed < 30; ++seed) {
            const Arrays trained = trainedArrays(seed);
            Arrays shipped = convertedArrays(trained);
            std::mt19937 random(seed);
            std::vector<float>& values = std::next(shipped.begin(), seed % shipped.size())->second.values;
            values[random() % values.size()] += 0.1F;
            const ArrivalReportPtr report = traced(trained, shipped, types.at(seed % types.size()));
            QVERIFY2(report->verdict == Verdict::Different, qPrintable(report->headline.text()));
        }
    }

    void isWhatDiffPrints()
    {
        const Arrays trained = trainedArrays(8);
        const QString checkpoint = safetensorsFile(trained);
        const QString graph = onnxFile(convertedArrays(trained));
        const ProgramRun text = runProgram({"diff", checkpoint, graph});
        QCOMPARE(text.exitCode, 1);
        QVERIFY(text.out.startsWith("Equivalent: shipped.onnx holds"));
        QVERIFY(text.out.contains("1 tensor arrived transposed\n    fc.weight -> d\n"));
        const QJsonObject json = runProgram({"diff", graph, checkpoint, "--json"}).json();
        QCOMPARE(json["verdict"], "equivalent");
        QCOMPARE(compactJson(json["tensors"][7]),
                 R"({"fate":"arrived","how":["transposed"],"in":["d"],"key":"fc.weight","largest_difference":0})");
        QCOMPARE(json["weights"][0]["right"], "bn.bias");
        QCOMPARE(runProgram({"diff", checkpoint, onnxFile(trained)}).exitCode, 0);
        QCOMPARE(runProgram({"diff", checkpoint, onnxFile({})}).exitCode, 2);
    }
};

TWINSCOPE_SUITE(TestArrival);
#include "TestArrival.moc"
