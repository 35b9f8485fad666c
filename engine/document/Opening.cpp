#include "engine/document/Opening.h"

#include "engine/arrival/Arrival.h"
#include "engine/base/Parallel.h"
#include "engine/shapes/Overrides.h"

#include <QFileInfo>

#include <future>
#include <variant>

namespace twinscope {
namespace {

using OpenedFile = std::variant<ModelPtr, CheckpointFilePtr>;
using ReadFunction = Result<ModelFile> (*)(const QString&, const ReadOptions&);
// Runs on the thread that read the model, so that one side need not wait until the other is read.
using ModelStep = Status (*)(const Model&, const OpenOptions&);

// In a pair, a what-if shape goes to each graph that has a tensor of that name.
ModelRequest withOwnInputs(ModelRequest request, const Graph& graph)
{
    request.inputs.removeIf([&](const QString& input) {
        return input.contains(u'=') && !findTensor(graph, input.section(u'=', 0, -2).trimmed());
    });
    return request;
}

Result<OpenedFile> readOrReuse(const ModelRequest& request, ReadFunction read, const OpenOptions& options, bool isPair)
{
    ModelPtr sameGraph;
    for (const ModelPtr& model : read == readCheckpointFile ? std::span<const ModelPtr>() : options.reuse) {
        if (model && model->request == request)
            return OpenedFile(model);
        if (model && model->request.path == request.path && model->request.graph == request.graph)
            sameGraph = model;
    }
    options.progress("Reading " + QFileInfo(request.path).fileName());
    Result<ModelFile> file = sameGraph ? sameGraph->file : read(request.path, {request.graph, options.stop});
    if (options.stop.stop_requested())
        throw Stopped();
    if (!file)
        return file.error();
    if (!file->graph)
        return OpenedFile(std::make_shared<const ModelFile>(std::move(*file)));
    ModelRequest own = isPair ? withOwnInputs(request, *file->graph) : request;
    return OpenedFile(std::make_shared<const Model>(std::move(own), std::move(*file), sameGraph));
}

Result<OpenedFile> loadedByName(const OpenedFile& opened)
{
    const CheckpointFilePtr* read = std::get_if<CheckpointFilePtr>(&opened);
    if (!read)
        return opened;
    ModelFile file = **read;
    if (const Status offered = file.dialect().keyScheme()->checkLoadingByName(*file.checkpoint); !offered)
        return offered.error();
    const auto checkpoint = std::make_shared<Checkpoint>(*file.checkpoint);
    checkpoint->loadsByName = true;
    file.checkpoint = checkpoint;
    return OpenedFile(std::make_shared<const ModelFile>(std::move(file)));
}

class DocumentReader {
public:
    DocumentReader(const OpenOptions& options, ModelStep afterReading)
        : m_options(options)
        , m_afterReading(afterReading)
    {
    }

    Result<DocumentPtr> readAll(const DocumentRequest& request)
    {
        m_isPair = request.models.size() > 1;
        const ReadFunction readListedModel = request.needsGraphs ? readGraphFile : readModel;
        std::vector<std::future<Result<OpenedFile>>> reads;
        for (const ModelRequest& model : request.models) {
            reads.push_back(std::async(reads.empty() ? std::launch::deferred : std::launch::async,
                                       &DocumentReader::open, this, model, readListedModel));
        }
        for (std::future<Result<OpenedFile>>& pending : reads) {
            if (const Status added = add(pending.get()); !added)
                return added.error();
        }
        for (const QString& path : request.checkpoints) {
            // Files come in any order, so where a checkpoint took a graph's place, the graph may be here.
            const bool mayBeGraph = m_graphCount < request.models.size();
            const Result<OpenedFile> opened = open({path}, mayBeGraph ? readModel : readCheckpointFile);
            if (const Status added = add(opened && request.loadsByName ? loadedByName(*opened) : opened); !added)
                return added.error();
        }
        if (const Status taken = checkInputsAreTaken(request); !taken)
            return taken.error();
        if (m_files.models.right && !m_files.checkpoints.right)
            m_files.checkpoints.right = m_files.checkpoints.left;
        m_files.isTrainedWithRight = request.isTrainedWithRight;
        warnOfUnusedOptions(request);
        return DocumentPtr(std::make_shared<const Document>(std::move(m_files)));
    }

private:
    Result<OpenedFile> open(const ModelRequest& request, ReadFunction read) const
    {
        Result<OpenedFile> file = readOrReuse(request, read, m_options, m_isPair);
        const ModelPtr* model = file ? std::get_if<ModelPtr>(&*file) : nullptr;
        if (const Status done = model && m_afterReading ? m_afterReading(**model, m_options) : Done(); !done)
            return done.error();
        return file;
    }

    Status add(const Result<OpenedFile>& opened)
    {
        if (!opened)
            return opened.error();
        const ModelPtr* model = std::get_if<ModelPtr>(&*opened);
        const ModelFile& file = model ? (*model)->file : *std::get<CheckpointFilePtr>(*opened);
        if (model ? m_files.models.right != nullptr : m_files.checkpoints.right != nullptr)
            return Error{QString("Cannot open %1: two %2 are open already.")
                             .arg(displayText(file.name), model ? "graphs" : "checkpoints"),
                         "Close one of them first."};
        if (model)
            m_files.models[bothSides[m_graphCount++]] = *model;
        else
            m_files.checkpoints[m_files.checkpoints.left ? Side::Right : Side::Left] =
                std::get<CheckpointFilePtr>(*opened);
        m_files.warnings += file.warnings;
        for (const QString& warning : file.warnings)
            m_options.warn(file, warning);
        return Done();
    }

    bool hasModelThat(const std::function<bool(const ModelRequest&)>& wasAsked) const
    {
        return std::ranges::any_of(
            bothSides, [&](Side side) { return m_files.models[side] && wasAsked(m_files.models[side]->request); });
    }

    Status checkInputsAreTaken(const DocumentRequest& request) const
    {
        for (const ModelRequest& asked : request.models) {
            for (const QString& input : m_files.models.left ? asked.inputs : QStringList()) {
                if (hasModelThat([&](const ModelRequest& model) { return model.inputs.contains(input); }))
                    continue;
                const Model& first = *m_files.models.left;
                if (const Result<ShapeOverride> parsed = parseOverride(*first.plainShapes(), input); !parsed)
                    return Error{displayText(first.file.name) + ": " + parsed.error().message, parsed.error().advice};
            }
        }
        return Done();
    }

    void warnOfUnusedOptions(const DocumentRequest& request)
    {
        for (const ModelRequest& asked : request.models) {
            const auto hasSameGraph = [&](const ModelRequest& model) { return model.graph == asked.graph; };
            if ((!asked.graph.isEmpty() && !hasModelThat(hasSameGraph)) ||
                (!asked.inputs.isEmpty() && m_graphCount == 0))
                m_files.warnings << QString("%1 is a checkpoint, so --graph and --input do not apply to it.")
                                        .arg(displayText(asked.path));
        }
    }

    const OpenOptions& m_options;
    ModelStep m_afterReading;
    DocumentFiles m_files;
    std::size_t m_graphCount = 0;
    bool m_isPair = false;
};

Status inferForDrawing(const Model& model, const OpenOptions& options)
{
    options.progress("Inferring the shapes of " + model.file.name);
    if (const Result<ShapesPtr>& shapes = model.whatIfShapes(options.stop); !shapes)
        return Error{displayText(model.file.name) + ": " + shapes.error().message, shapes.error().advice};
    return Done();
}

Status prepareModelForDrawing(const Model& model, const OpenOptions& options)
{
    auto names = std::async(std::launch::async, [&] {
        model.flow(options.stop);
        model.names(options.stop);
        model.summary(options.stop);
    });
    if (Status inferred = inferForDrawing(model, options); !inferred)
        return inferred;
    model.layers(options.stop);
    model.summary(options.stop);
    names.get();
    return Done();
}

// Matching the ops leaves a core free, so a pair's layers and names wait for it.
void compareForDrawing(const Document& document, const OpenOptions& options)
{
    if (document.isPair())
        options.progress("Comparing the graphs");
    const auto prepare = [&] {
        for (const Side side : document.sides())
            document.models[side]->layers(options.stop);
        for (const Side side : document.sides()) {
            document.models[side]->summary(options.stop);
            document.models[side]->names(options.stop);
        }
    };
    const auto compareThenHelp = [&] {
        document.comparison(options.stop);
        for (const Side side : document.sides()) // The other thread comes to these last.
            document.models[document.isPair() ? opposite(side) : side]->names(options.stop);
    };
    inParallel(compareThenHelp, prepare);
}

} // namespace

Result<DocumentPtr> openDocument(const DocumentRequest& request, const OpenOptions& options)
{
    return DocumentReader(options, nullptr).readAll(request);
}

bool holdsConvertedWeights(const Document& document)
{
    return document.models.left && document.checkpoints.left && !document.hasTwoSides() &&
           holdsOwnWeights(document.graph(Side::Left));
}

Result<DocumentPtr> openForDrawing(const DocumentRequest& request, const OpenOptions& options)
{
    const bool mayBePair = request.models.size() > 1;
    Result<DocumentPtr> opened =
        DocumentReader(options, mayBePair ? inferForDrawing : prepareModelForDrawing).readAll(request);
    if (!opened)
        return opened;
    const Document& document = **opened;
    if (mayBePair)
        compareForDrawing(document, options);
    document.comparison(options.stop);
    if (document.checkpoints.left && document.models.left)
        options.progress("Checking " + document.checkpoints.left->name);
    if (const Result<RestoreReports>& reports = document.restores(options.stop);
        !reports && !holdsConvertedWeights(document))
        return reports.error();
    document.findings(options.stop);
    return opened;
}

} // namespace twinscope
