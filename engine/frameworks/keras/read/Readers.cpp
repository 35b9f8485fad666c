#include "engine/frameworks/keras/read/Readers.h"

#include "engine/containers/FileBytes.h"
#include "engine/containers/Json.h"
#include "engine/findings/Listing.h"
#include "engine/frameworks/keras/Dialect.h"
#include "engine/frameworks/keras/read/Archive.h"
#include "engine/frameworks/keras/read/ModelGraph.h"
#include "engine/frameworks/keras/read/WeightsFile.h"

#include <QDir>
#include <QFileInfo>
#include <QVersionNumber>

namespace twinscope::keras {
namespace {

// All that a file says, before it is known whether a graph or a checkpoint is made of it.
struct Contents {
    ModelFile file;
    QJsonObject config;
    QString kerasVersion;
    std::optional<Checkpoint> weights;
};

bool jsonStartsWith(std::string_view bytes, std::string_view word)
{
    const std::string_view start = withoutByteOrderMark(bytes).substr(0, 4096);
    const std::size_t first = start.find_first_not_of(" \t\r\n");
    return first != std::string_view::npos && start[first] == '{' && start.find(word) != std::string_view::npos;
}

bool isShardIndex(std::string_view bytes)
{
    return jsonStartsWith(bytes, R"("weight_map")") && jsonStartsWith(bytes, R"(.weights.h5")");
}

void warnOfWhatIsElsewhere(ModelFile& file, std::span<const Hdf5Node> nodes)
{
    std::vector<std::string_view> paths;
    for (const Hdf5Node& node : nodes) {
        if (node.kind == Hdf5Node::Kind::Link || node.kind == Hdf5Node::Kind::External)
            paths.push_back(node.path);
    }
    if (!paths.empty()) {
        file.warnings << say("Links and external storage are not followed, and Keras refuses them: %1.",
                             inlineList(paths))
                             .text();
    }
}

void addHdf5(Contents& contents, const MappedFile& mapped, const QString& path, const std::stop_token& stop)
{
    const ByteRange image = weightsImageIn(mapped, stop);
    if (image.size == 0)
        return;
    const std::vector<Hdf5Node> nodes = readHdf5(image, stop);
    if (!contents.weights)
        contents.weights = Checkpoint{.dialect = &dialect(), .prefix = path};
    addWeights(*contents.weights, nodes, image, path);
    warnOfWhatIsElsewhere(contents.file, nodes);
    if (const std::string_view config = nodes.front().text("model_config"); !config.empty())
        contents.config = parsePythonJson(config);
    if (contents.kerasVersion.isEmpty())
        contents.kerasVersion = toQString(nodes.front().text("keras_version"));
}

void readBeside(const DataFilePtr& file, const std::function<void(std::string_view bytes)>& use)
{
    if (file->fault)
        throw ReadError(*file->fault);
    if (const Status read = withFileBytes(file->path, use); !read)
        throw ReadError{"its file " + QFileInfo(file->path).fileName() + " cannot be read", read.error().text()};
}

void addHdf5Beside(Contents& contents, const ReadRequest& request, const QString& name)
{
    const DataFilePtr file = DataFile::beside(request.path, name);
    readBeside(file, [&](std::string_view bytes) {
        addHdf5(contents, {file, bytes}, file->path, request.options.stop);
    });
    contents.file.files << file->path;
}

void noteWindowsKeys(ModelFile& file, const Checkpoint& weights)
{
    if (std::ranges::none_of(weights.entries,
                             [](const CheckpointEntry& entry) { return entry.key.starts_with("layers\\"); }))
        return;
    file.findings.push_back(
        {.kind = "backslash-keys",
         .severity = Severity::Warning,
         .mark = Mark::Problem,
         .headline = "The weights' keys have backslashes",
         .steps = {"Keras 2 on Windows wrote layers\\dense for layers/dense. Keras 3, and Keras 2 on "
                   "another system, then find no weights in the file."},
         .advice = "twinscope restore MODEL MODEL --write fixed.weights.h5 writes the usual keys.",
         .impact = "loads only on Windows"});
}

ModelFile finished(Contents contents, const ReadRequest& request)
{
    ModelFile& file = contents.file;
    file.producer = contents.kerasVersion.isEmpty() ? QString() : "Keras " + contents.kerasVersion;
    const bool hasGraph = hasLayers(contents.config);
    const QString className = contents.config.value(u"class_name").toString();
    const QString whyNoGraph =
        "its class, " + className + ", keeps its graph in Python code, and the file has only its arguments";
    const char* advice = "Open what model.export() writes, or save keras.Model(inputs, model.call(inputs)).";
    if (!hasGraph && !className.isEmpty() && (!contents.weights || request.wanted == Wanted::Graph))
        throw ReadError{"it has no graph: " + whyNoGraph, advice};
    if (!hasGraph && !contents.weights)
        throwDamaged("it has neither a model's config nor weights");
    if (contents.weights)
        noteWindowsKeys(file, *contents.weights);

    if (contents.weights && (!hasGraph || request.wanted == Wanted::Checkpoint)) {
        if (!hasGraph && !className.isEmpty() && request.wanted != Wanted::Checkpoint)
            file.warnings << "Only the weights of this subclassed model are shown: " + whyNoGraph + ". " + advice;
        contents.weights->graphAdvice =
            className.isEmpty() ? "Give the model's .keras file, or the text of model.to_json()." : advice;
        file.version =
            storedDetailsOf(*contents.weights).scheme == Scheme::Legacy ? "by order or name" : "by structure";
        file.checkpoint = std::make_shared<const Checkpoint>(std::move(*contents.weights));
        return std::move(file);
    }
    const ModelConfig model = parseModel(contents.config, request.options.stop);
    WeightLayout layout = layOutWeights(model, contents.weights ? &*contents.weights : nullptr);
    const QVersionNumber version = QVersionNumber::fromString(contents.kerasVersion);
    layout.details.isBeforeKeras3 = version < QVersionNumber(3);
    layout.details.countsFromOne = version < QVersionNumber(2, 4) && !contents.kerasVersion.endsWith(u"-tf");
    file.version = className == u"Sequential" ? "Sequential" : "functional";
    addGraph(file, model, std::move(layout), request.options.stop);
    return std::move(file);
}

ModelFile readHdf5File(const ReadRequest& request)
{
    Contents contents;
    addHdf5(contents, request.mapped(), request.path, request.options.stop);
    contents.file.format = contents.config.isEmpty() ? weightsFormat : hdf5Format;
    return finished(std::move(contents), request);
}

ModelFile readArchive(const ReadRequest& request)
{
    Contents contents{.file = {.format = archiveFormat}};
    const ZipArchive archive(request.bytes);
    const auto jsonMember = [&](const char* name) {
        const ZipMember* member = memberNamed(archive, name);
        return member ? parsePythonJson(archive.unpacked(*member, limits::jsonBytes, request.options.stop))
                      : QJsonObject();
    };
    addHdf5(contents, request.mapped(), request.path, request.options.stop);
    contents.config = jsonMember(configMember);
    contents.kerasVersion = jsonMember(metadataMember).value(u"keras_version").toString();
    if (!contents.weights) {
        contents.file.warnings << (memberNamed(archive, "model.weights.npz")
                                       ? "Its weights are pickled in model.weights.npz, which Twinscope does not read."
                                       : "The archive has no model.weights.h5, so it holds no weights.");
    }
    return finished(std::move(contents), request);
}

ModelFile readJson(const ReadRequest& request)
{
    Contents contents{.file = {.format = jsonFormat}, .config = parsePythonJson(request.bytes)};
    for (const QString wrapper : {"modelTopology", "model_config"}) { // As TensorFlow.js writes it.
        contents.kerasVersion = contents.config.value(u"keras_version").toString(contents.kerasVersion);
        contents.config = contents.config.value(wrapper).toObject(contents.config);
    }
    if (!contents.config.contains(u"class_name"))
        throw ReadError{"it is JSON, but not the config of a Keras model", "Give the text of model.to_json()."};
    // An archive that is saved or unpacked as a folder.
    if (const QFileInfo path(request.path); path.fileName() == configMember && path.dir().exists(weightsMember)) {
        const QJsonObject config = contents.config;
        addHdf5Beside(contents, request, weightsMember);
        contents.config = config;
        contents.file.format = archiveFormat;
        if (path.dir().exists(metadataMember)) {
            readBeside(DataFile::beside(request.path, metadataMember), [&](std::string_view bytes) {
                contents.kerasVersion = parsePythonJson(bytes).value(u"keras_version").toString();
            });
        }
    }
    // Keras 3 leaves its version out of a config, and names each class's module there.
    if (contents.kerasVersion.isEmpty() && contents.config.contains(u"module"))
        contents.kerasVersion = "3";
    return finished(std::move(contents), request);
}

ModelFile readShards(const ReadRequest& request)
{
    QStringList names;
    for (const QJsonValue shards : parsePythonJson(request.bytes).value(u"weight_map").toObject())
        names << shards.toVariant().toStringList();
    names.sort();
    names.removeDuplicates();
    Contents contents{.file = {.format = weightsFormat}};
    for (const QString& name : names)
        addHdf5Beside(contents, request, name);
    if (contents.weights)
        contents.weights->prefix = request.path;
    return finished(std::move(contents), request);
}

class KerasReading : public FileReading {
public:
    KerasReading()
        : FileReading(
              {{isHdf5, readHdf5File}, {isArchive, readArchive}, {isShardIndex, readShards}, {isModelJson, readJson}})
    {
    }

    Result<QString> locate(const QString& path, Wanted /*wanted*/, const std::stop_token& /*stop*/) const override
    {
        const QDir folder(path);
        const bool isModel = !path.isEmpty() && folder.exists(configMember) && folder.exists(weightsMember);
        return isModel ? folder.filePath(configMember) : QString();
    }

    bool isNamedByFolder(const QString& fileName) const override { return fileName == configMember; }
    QString ownCheckpointOf(const ModelFile& model) const override { return detailsOf(*model.graph).weightsFile; }
};

} // namespace

bool isModelJson(std::string_view bytes)
{
    return jsonStartsWith(bytes, R"("class_name")") && jsonStartsWith(bytes, R"("config")");
}

const FileReading& reading()
{
    static const KerasReading instance;
    return instance;
}

} // namespace twinscope::keras
