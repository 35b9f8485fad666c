#include "engine/formats/FormatLimits.h"
#include "engine/formats/tensorflow/Messages.h"
#include "tests/engine/formats/LimitChecks.h"
#include "tests/support/Bytes.h"
#include "tests/support/Files.h"
#include "tests/support/Suite.h"

#include <leveldb/env.h>
#include <leveldb/table_builder.h>

using namespace twinscope;
using namespace twinscope::testing;

class TestCheckpointLimits : public QObject {
    Q_OBJECT

    // A V2 index with one key.
    static std::string index(const std::string& shape)
    {
        const QString path = scratchPath("table");
        leveldb::WritableFile* opened = nullptr;
        if (!leveldb::Env::Default()->NewWritableFile(path.toStdString(), &opened).ok())
            qFatal("Cannot write %s", qPrintable(path));
        const std::unique_ptr<leveldb::WritableFile> file(opened);
        leveldb::TableBuilder table({}, opened);
        table.Add("", intFields(tensorflow::BundleHeader::ShardCount, {1}));
        table.Add("w", bytesField(tensorflow::BundleEntry::Shape, shape));
        if (!table.Finish().ok() || !file->Close().ok())
            qFatal("Cannot write %s", qPrintable(path));
        return readFile(path).toStdString();
    }

private slots:
    void rank()
    {
        checkBothSides(limits::storedRank, "axes in one shape", {}, [](std::size_t count) {
            return index(times(count, bytesField(tensorflow::ShapeProto::Dim, {})));
        });
    }
};

TWINSCOPE_SUITE(TestCheckpointLimits);
#include "TestCheckpointLimits.moc"
