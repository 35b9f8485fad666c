#include "app/state/Session.h"

#include <QFileInfo>

namespace twinscope {
namespace {

constexpr int settleMilliseconds = 300;

bool namesSameGraphs(const DocumentRequest& one, const DocumentRequest& other)
{
    return std::ranges::all_of(bothSides, [&](Side side) {
        return one.models[side].path == other.models[side].path && one.models[side].graph == other.models[side].graph;
    });
}

} // namespace

Session::Session()
{
    m_settle.setSingleShot(true);
    m_settle.setInterval(settleMilliseconds);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, &m_settle, qOverload<>(&QTimer::start));
    // A file that was removed is no longer watched, so its return shows only in its folder.
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, this, [this] {
        const qsizetype watched = m_watcher.files().size();
        watch();
        if (m_watcher.files().size() > watched)
            m_settle.start();
    });
    connect(&m_settle, &QTimer::timeout, this, [this] { m_job.isBusy() ? m_settle.start() : reload(); });
    connect(&m_job, &JobSlot::ranOutOfMemory, this,
            [this] { emit failed({tr("There is not enough memory to open this.")}); });
}

void Session::open(const DocumentRequest& request)
{
    load([request](OpenOptions& options) { return openDocument(request, options); });
}

void Session::amend(const std::function<void(DocumentRequest&)>& change)
{
    DocumentRequest request = m_document ? m_document->request() : DocumentRequest();
    change(request);
    load([request, reuse = m_document](OpenOptions& options) {
        options.reuse = reuse;
        return openDocument(request, options);
    });
}

void Session::openOrAttach(const QString& path)
{
    load([path, current = m_document](OpenOptions& options) {
        Result<DocumentPtr> alone = openDocument({{{path}}}, options);
        if (!alone || !current || !(*alone)->sides().empty())
            return alone;
        options.reuse = current;
        return openDocument({current->request().models, path}, options);
    });
}

void Session::reload()
{
    if (m_document)
        load([request = m_document->request()](OpenOptions& options) { return openDocument(request, options); }, true);
}

void Session::close()
{
    revertTo(nullptr);
    emit opened(false);
}

void Session::revertTo(DocumentPtr document)
{
    m_job.cancel();
    m_document = std::move(document);
    watch();
}

void Session::load(const Opener& opener, bool isReload)
{
    const auto work = [this, opener](const std::stop_token& stop) {
        OpenOptions options{.progress = [this](const QString& step) { emit progressed(step); }, .stop = stop};
        return opener(options);
    };
    m_job.start(work, [this, isReload](const Result<DocumentPtr>& document) {
        if (!document) {
            watch();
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

void Session::watch()
{
    QStringList wanted;
    for (const QString& file : m_document ? m_document->files() : QStringList()) {
        if (!file.startsWith(':')) // The built-in examples cannot change.
            wanted << QFileInfo(file).absoluteFilePath() << QFileInfo(file).absolutePath();
    }
    const QStringList watched = m_watcher.files() + m_watcher.directories();
    for (const QString& path : watched) {
        if (!wanted.contains(path))
            m_watcher.removePath(path);
    }
    for (const QString& path : wanted) {
        if (!watched.contains(path))
            m_watcher.addPath(path);
    }
}

} // namespace twinscope
