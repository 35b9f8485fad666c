#include "engine/containers/FormatLimits.h"
#include "engine/containers/ReadError.h"
#include "engine/frameworks/mxnet/read/SymbolFile.h"
#include "tests/engine/formats/LimitChecks.h"
#include "tests/support/Bytes.h"
#include "tests/support/NpzBytes.h"
#include "tests/support/Reading.h"
#include "tests/support/Suite.h"

using namespace twinscope;
using namespace twinscope::testing;

class TestMxNetLimits : public QObject {
    Q_OBJECT

    static std::string symbol(const std::string& nodes) { return R"({"nodes": [)" + nodes + "]}"; }
    static std::string callOf(const std::string& body) { return R"({"op": "_CachedOp", "subgraphs": [)" + body + "]}"; }
    static std::string ones(std::size_t count) { return times(count - 1, "1,") + '1'; }

    static std::string split(std::size_t outputs)
    {
        return QString(R"({"op": "SliceChannel", "attrs": {"num_outputs": "%1"}})").arg(outputs).toStdString();
    }

    static std::string arrayListHeader(std::size_t count)
    {
        return words<quint64>({0x112, 0, static_cast<std::int64_t>(count)});
    }

private slots:
    void sizeOfJson() { checkBothSizes(limits::jsonBytes, "bytes of JSON", "its JSON breaks off", R"({"nodes": [)"); }

    void ops()
    {
        checkBothSides(limits::fileOps, "ops", R"(node 0 has no "op", so this is no MXNet symbol)",
                       [](std::size_t count) { return symbol(ones(count)); });
    }

    // Parsing would find the fault in the first node, so the count has come before it.
    void opsAreCountedBeforeAnyIsParsed()
    {
        QCOMPARE(refusalOf(symbol("{?}," + times(limits::fileOps, "{},") + "{}")), pastLimit(limits::fileOps, "ops"));
    }

    void aStopComesBeforeParsing()
    {
        std::stop_source stop;
        stop.request_stop();
        Arena arena;
        try {
            mxnet::parseSymbolFile(symbol("{}, {?}"), arena, stop.get_token());
            QFAIL("It was read.");
        } catch (const ReadError& error) {
            QVERIFY2(!error.cause.contains("JSON"), qPrintable(error.cause));
        }
    }

    void edges()
    {
        checkBothSides(limits::fileEdges, "edges", "an input of node 0 is not of the form [node, output]",
                       [](std::size_t count) { return symbol(R"({"op": "add_n", "inputs": [)" + ones(count) + "]}"); });
    }

    void outputsOfAllOps()
    {
        const QString tooWide = pastLimit(limits::opOutputs, "outputs of one op");
        checkBothSides(limits::fileEdges, "edges", tooWide, [](std::size_t count) {
            constexpr std::size_t each = limits::opOutputs - 1;
            return symbol(times(count / each, split(each) + ',') + split(count % each) + ',' +
                          split(limits::opOutputs + 1));
        });
    }

    // JSON at the real limit takes gigabytes to parse, so the reader is given a lower one.
    void attributesOfAllOps()
    {
        const std::string node = R"({"op": "Mine", "attrs": {"a": "1", "b": "2"}, "attr": {"c": "3"}})";
        const std::string file = symbol(node + ',' + callOf(symbol(node)));
        Arena arena;
        QCOMPARE(mxnet::parseSymbolFile(file, arena, {}, 6).symbol.nodes.front().attributes.size(), 3U);
        QVERIFY_THROWS_EXCEPTION(ReadError, mxnet::parseSymbolFile(file, arena, {}, 5));
    }

    void outputsOfOneOp()
    {
        checkBothSides(limits::opOutputs, "outputs of one op", {},
                       [](std::size_t count) { return symbol(split(count)); });
    }

    void rankOfAVariable()
    {
        checkBothSides(limits::storedRank, "dimensions in one shape", {}, [](std::size_t count) {
            return symbol(R"({"op": "null", "name": "x", "attrs": {"__shape__": "[)" + ones(count) + R"(]"}})");
        });
    }

    void keys()
    {
        checkBothSides(limits::fileOps, "keys", "an array needs 4 bytes but only 0 remain", arrayListHeader);
    }

    void rankOfAnArray()
    {
        checkBothSides(limits::storedRank, "dimensions in one array", {}, [](std::size_t count) {
            const std::string deviceTypeAndValue = words<quint32>({0, 0, 0, 0});
            const std::string noNames = words<quint64>({0});
            return arrayListHeader(1) + words<quint32>({static_cast<std::int64_t>(count)}) +
                   times(count, words<quint32>({1})) + deviceTypeAndValue + noNames;
        });
    }

    void subgraphs()
    {
        checkBothSides(limits::graphsInFile, "subgraphs", {}, [](std::size_t count) {
            return symbol(times(count - 1, callOf(symbol({})) + ',') + callOf(symbol({})));
        });
    }

    void nestingOfSubgraphs()
    {
        checkBothSides(limits::nesting, "levels of subgraphs", {}, [](std::size_t count) {
            std::string nested = symbol({});
            for (std::size_t level = 0; level < count; ++level)
                nested = symbol(callOf(nested));
            return nested;
        });
    }

    void keysInAnArchive()
    {
        checkBothSides(limits::fileOps, "keys", "its member w.npy is no NumPy array", [](std::size_t count) {
            return npzArchive({{"w.npy", "damaged"}}, count);
        });
    }

    void rankInAnArchive()
    {
        checkBothSides(limits::storedRank, "dimensions in one array", {}, [](std::size_t count) {
            return npzArchive({{"w.npy", npyArray(ones(count))}});
        });
    }

    void rankOfASparseArrayInAnArchive()
    {
        checkBothSides(limits::storedRank, "dimensions in one array", {}, [](std::size_t count) {
            const std::string shape = npyArray(std::to_string(count) + ',', times(count, words<qint64>({1})));
            return npzArchive({{"w/data.npy", npyArray("0,")}, {"w/shape.npy", shape}});
        });
    }

    void commentAfterAnArchive()
    {
        constexpr std::int64_t longest = 0xffff;
        std::string archive = npzArchive({{"w.npy", npyArray("0,")}});
        archive.replace(archive.size() - 2, 2, words<quint16>({longest}) + std::string(longest, 'c'));
        QCOMPARE(refusalOf(archive), "");
        QCOMPARE(refusalOf(archive + std::string(100, 'c')), "the zip directory at its end is missing");
    }
};

TWINSCOPE_SUITE(TestMxNetLimits);
#include "TestMxNetLimits.moc"
