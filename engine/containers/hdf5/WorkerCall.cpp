#include "engine/containers/hdf5/WorkerCall.h"

#include "engine/base/RunningProgram.h"

#include <QDir>
#include <QFileInfo>
#include <QProcess>

namespace twinscope {

QString hdf5WorkerPath()
{
    const QDir folder = QFileInfo(runningProgramPath()).dir();
    return folder.filePath(folder.exists("twinscope-hdf5") ? "twinscope-hdf5" : "../libexec/twinscope-hdf5");
}

Hdf5Image imageOf(const ByteRange& range)
{
    if (range.file->path.isEmpty())
        return {.bytes = range.file->bytes.substr(range.offset, range.size)};
    return {range.file->path.toStdString(), range.offset, range.size};
}

Hdf5Answer askHdf5Worker(Hdf5Request request, const std::stop_token& stop, const QString& program)
{
    constexpr int stopPollMilliseconds = 25;
    QProcess worker;
    worker.setStandardErrorFile(QProcess::nullDevice());
    worker.start(program, {});
    if (!worker.waitForStarted(-1))
        throw ReadError{"the program that reads HDF5 files, " + QDir::cleanPath(program) + ", does not start",
                        "Install Twinscope again."};
    Hdf5Stream(worker, true).pass(request);
    worker.closeWriteChannel();
    while (worker.state() != QProcess::NotRunning) {
        if (stop.stop_requested())
            worker.kill();
        worker.waitForFinished(stopPollMilliseconds);
    }
    checkStop(stop);
    Hdf5Answer answer;
    if (!Hdf5Stream(worker, false).pass(answer))
        throwDamaged("the HDF5 library crashes or never finishes on it");
    if (!answer.cause.empty())
        throw ReadError{QString::fromStdString(answer.cause), QString::fromStdString(answer.advice)};
    return answer;
}

} // namespace twinscope
