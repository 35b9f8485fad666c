// Opens files in the background, and opens them again when they change on disk.
#pragma once

#include "app/state/FileWatcher.h"
#include "app/state/JobSlot.h"
#include "engine/document/Opening.h"

namespace twinscope {

class DocumentLoader : public QObject {
    Q_OBJECT

public:
    DocumentLoader();

    // Null while nothing is open. A failure leaves the last good one.
    const DocumentPtr& document() const { return m_document; }
    JobSlot& job() { return m_job; }

    void open(const DocumentRequest& request);
    // Changes part of the request, and reads only the files that are new.
    void amend(const std::function<void(DocumentRequest&)>& change);
    // In both, a checkpoint joins what is open. A graph replaces it in the first, and takes the right side in the
    // second.
    void openOrAttach(const QString& path);
    void compareWith(const QString& path);
    void reload();
    void close();
    // Stops any reading and goes back to an earlier document, without a signal.
    void revertTo(DocumentPtr document);

signals:
    // `isSameSubject`: the graphs are those of before, or newer versions of them, so the view should stay.
    void opened(bool isSameSubject);
    void failed(const twinscope::Error& error);
    void progressed(const QString& step);
    // On the job's own thread, so it does not wait for the event loop.
    void finishedReading(const twinscope::Document& document);

private:
    using Opener = std::function<Result<DocumentPtr>(OpenOptions&)>;

    void addFile(const QString& path, bool keepsLeftGraph);
    void load(const Opener& opener, bool isReload = false);
    void watch();

    DocumentPtr m_document;
    FileWatcher m_watcher;
    JobSlot m_job;
};

} // namespace twinscope
