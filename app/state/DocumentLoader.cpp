#include "app/state/DocumentLoader.h"

namespace twinscope {
namespace {

bool namesSameGraphs(const DocumentRequest& one, const DocumentRequest& other)
{
    return std::ranges::equal(one.models, other.models, [](const ModelRequest& model, const ModelRequest& twin) {
        return model.path == twin.path && model.graph == twin.graph;
    });
}

// Asks for everything that the window shows, so that the interface thread never computes or waits.
Result<DocumentPtr> openForWindow(const DocumentRequest& request, const OpenOptions& options)
{
    Result<DocumentPtr> document = openForDrawing(request, options);
    if (!document)
        return document;
    (*document)->keyTable(options.stop);
    return document;
}

std::vector<ModelPtr> modelsOf(const DocumentPtr& document)
{
    return document ? std::vector{document->models.left, document->models.right} : std::vector<ModelPtr>();
}

} // namespace

DocumentLoader::DocumentLoader()
{
    connect(&m_watcher, &FileWatcher::changed, this, [this] {
        if (m_job.isBusy())
            return;
        m_watcher.acknowledge();
        reload();
    });
    connect(&m_job, &JobSlot::ranOutOfMemory, this,
            [this] { emit failed({tr("There is not enough memory to open this.")}); });
}

void DocumentLoader::open(const DocumentRequest& request)
{
    load([request](OpenOptions& options) { return openForWindow(request, options); });
}

void DocumentLoader::amend(const std::function<void(DocumentRequest&)>& change)
{
    DocumentRequest request = m_document ? m_document->request() : DocumentRequest();
    change(request);
    load([request, reuse = modelsOf(m_document)](OpenOptions& options) {
        options.reuse = reuse;
        return openForWindow(request, options);
    });
}

void DocumentLoader::openOrAttach(const QString& path)
{
    addFile(path, false);
}

void DocumentLoader::compareWith(const QString& path)
{
    addFile(path, true);
}

// Only reading the file tells whether it is a graph or a checkpoint.
void DocumentLoader::addFile(const QString& path, bool keepsLeftGraph)
{
    load([path, keepsLeftGraph, current = m_document](OpenOptions& options) {
        Result<DocumentPtr> alone = openDocument(DocumentRequest::ofPaths({path}), options);
        if (!alone)
            return alone;
        const ModelPtr model = (*alone)->models.left;
        DocumentRequest request;
        options.reuse = {model};
        if (current && (!model || keepsLeftGraph)) {
            request = current->request();
            options.reuse = {current->models.left, current->models.right, model};
        }
        if (model) {
            request.models.resize(std::min<std::size_t>(request.models.size(), 1));
            request.models.push_back(model->request);
        } else if (!request.checkpoints.contains(path)) {
            request.checkpoints << path;
        }
        return openForWindow(request, options);
    });
}

void DocumentLoader::reload()
{
    if (m_document)
        load([request = m_document->request()](OpenOptions& options) { return openForWindow(request, options); }, true);
}

void DocumentLoader::close()
{
    revertTo(nullptr);
    emit opened(false);
}

void DocumentLoader::revertTo(DocumentPtr document)
{
    m_job.cancel();
    m_document = std::move(document);
    watch();
}

void DocumentLoader::load(const Opener& opener, bool isReload)
{
    const auto work = [this, opener](const std::stop_token& stop) {
        OpenOptions options{.progress = [this](const QString& step) { emit progressed(step); }, .stop = stop};
        Result<DocumentPtr> document = opener(options);
        if (document)
            emit finishedReading(**document);
        return document;
    };
    m_job.start(work, [this, isReload](const Result<DocumentPtr>& document) {
        if (!document) {
            const QString kept = tr("The picture is of the last version that could be read.");
            emit failed(isReload ? Error{document.error().message, kept} : document.error());
            return;
        }
        const bool isSameSubject = m_document && namesSameGraphs(m_document->request(), (*document)->request());
        m_document = *document;
        watch();
        emit opened(isSameSubject);
    });
}

void DocumentLoader::watch()
{
    m_watcher.watch(m_document ? m_document->files() : QStringList());
}

} // namespace twinscope
