#include "engine/base/Text.h"
#include "engine/graph/AttributeText.h"
#include "tests/engine/mxnet/SymbolText.h"
#include "tests/support/Bytes.h"
#include "tests/support/Reading.h"
#include "tests/support/Suite.h"

using namespace twinscope;
using namespace twinscope::testing;

class TestMxNetParams : public QObject {
    Q_OBJECT

    static constexpr std::int64_t wide = 0xF993FAC8;
    static constexpr std::int64_t typed = 0xF993FAC9;
    static constexpr std::int64_t numpy = 0xF993FACA;
    static std::string shape(const std::vector<std::int64_t>& sizes)
    {
        return words<qint32>({std::ssize(sizes)}) + words<qint64>(sizes);
    }
    static std::string onCpu(std::int64_t typeFlag) { return words<qint32>({1, 0, typeFlag}); }
    static std::string zeros(std::size_t count) { return times(count, {'\0'}); }

    // A second array follows the given one, and is found only if the first was stepped over exactly.
    static std::string listWith(const std::string& array,
                                const std::string& names = words<qint64>({2, 5}) + "arg:w" + words<qint64>({1}) + "z")
    {
        return words<qint64>({0x112, 0, 2}) + array + words<qint32>({1, 1}) + onCpu(3) + zeros(1) + names;
    }

    static QString keysOf(const std::string& bytes)
    {
        const Result<ModelFile> model = readAsFile(QByteArray::fromStdString(bytes));
        if (!model)
            return model.error().text();
        QStringList keys;
        for (const CheckpointEntry& entry : model->checkpoint->entries)
            keys << toQString(entry.key) + ' ' + toQString(nameOf(entry.type)) + ' ' + dimsText(entry.dims);
        return keys.join(", ");
    }

private slots:
    void arrayLayouts_data()
    {
        QTest::addColumn<std::string>("array");
        QTest::addColumn<QString>("expected");
        QTest::newRow("no mark") << words<qint32>({2, 2, 3}) + onCpu(0) + zeros(24) << "float32 2×3";
        QTest::newRow("wide sizes") << words<qint32>({wide}) + shape({5}) + onCpu(2) + zeros(10) << "float16 5";
        QTest::newRow("dense") << words<qint32>({typed, 0}) + shape({2, 2}) + onCpu(6) + zeros(32) << "int64 2×2";
        QTest::newRow("row-sparse") << words<qint32>({typed, 1}) + shape({1, 4}) + shape({90, 4}) + onCpu(0) +
                                           words<qint32>({6}) + shape({1}) + zeros(16 + 8)
                                    << "float32 90×4";
        QTest::newRow("CSR") << words<qint32>({typed, 2}) + shape({3}) + shape({2, 9}) + onCpu(1) + words<qint32>({6}) +
                                    shape({3}) + words<qint32>({6}) + shape({3}) + zeros(72)
                             << "float64 2×9";
        QTest::newRow("a NumPy scalar") << words<qint32>({numpy, 0}) + shape({}) + onCpu(12) + zeros(2)
                                        << "bfloat16 scalar";
        QTest::newRow("no elements") << words<qint32>({numpy, 0}) + shape({0, 3}) + onCpu(7) << "bool 0×3";
        QTest::newRow("unfilled") << words<qint32>({typed, -1}) + shape({}) << "unknown scalar";
        QTest::newRow("unfilled, NumPy") << words<qint32>({numpy, 0}) + shape({4, -1}) << "unknown 4×?";
    }

    void arrayLayouts()
    {
        QFETCH(std::string, array);
        QFETCH(QString, expected);
        QCOMPARE(keysOf(listWith(array)), "arg:w " + expected + ", z uint8 1");
    }

    void numbersUnnamedArrays()
    {
        QCOMPARE(keysOf(listWith(words<qint32>({1, 1}) + onCpu(5) + zeros(1), zeros(8))), "0 int8 1, 1 uint8 1");
    }

    void readsArchives()
    {
        QCOMPARE(keysOf(fixtureBytes("mxnet/archive.params")),
                 "arg:dense.weight float32 2×3, aux:steps int64 scalar, table float16 50×4");
        QCOMPARE(keysOf(fixtureBytes("mxnet/archive64.params")), "a uint8 2, b float64 0×5");
    }

    void refuses_data()
    {
        QTest::addColumn<std::string>("bytes");
        QTest::addColumn<QString>("message");
        const std::int64_t huge = std::int64_t{1} << 40;
        QTest::newRow("cut") << listWith(words<qint32>({1, 1000}) + onCpu(0))
                             << "an array needs 4000 bytes but only 51 remain (at byte 44)";
        QTest::newRow("overflow") << listWith(words<qint32>({wide}) + shape({huge, huge}) + onCpu(0))
                                  << "an impossible size";
        QTest::newRow("element type") << listWith(words<qint32>({1, 1}) + onCpu(99)) << "the element type 99";
        QTest::newRow("storage type") << listWith(words<qint32>({typed, 5})) << "the storage type 5";
        QTest::newRow("names") << listWith(words<qint32>({0}), words<qint64>({1})) << "it has 2 arrays but 1 name";
        QTest::newRow("compressed") << fixtureBytes("mxnet/compressed.params") << "its member w.npy is compressed";
        QTest::newRow("cut archive") << fixtureBytes("mxnet/archive.params").substr(0, 1600) << "looks cut short";
    }

    void refuses()
    {
        QFETCH(std::string, bytes);
        QFETCH(QString, message);
        QVERIFY2(keysOf(bytes).contains(message), qPrintable(keysOf(bytes)));
    }
};

TWINSCOPE_SUITE(TestMxNetParams);
#include "TestMxNetParams.moc"
