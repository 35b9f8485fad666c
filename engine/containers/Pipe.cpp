#include "engine/containers/Pipe.h"

#include "engine/containers/FileBytes.h"
#include "engine/containers/FormatLimits.h"

#include <QDeadlineTimer>
#include <QScopeGuard>
#include <QTemporaryFile>

#include <fcntl.h>
#include <map>
#include <mutex>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vector>

namespace twinscope {
namespace {

[[noreturn]] void throwPipeError(const char* what)
{
    throw ReadError{what + (" (" + qt_error_string().toLower()) + ')'};
}

// A writer may take any time, but a named pipe that has none would be waited on for ever.
void drainPipe(const QString& path, QTemporaryFile& copy, const std::stop_token& stop)
{
    constexpr int millisecondsBetweenStopChecks = 50;
    const QDeadlineTimer writerDeadline(std::chrono::seconds(2));
    pollfd pipe{.fd = open(QFile::encodeName(path).constData(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), .events = POLLIN};
    if (pipe.fd < 0)
        throwPipeError("the pipe cannot be read");
    const QScopeGuard closing([&] { close(pipe.fd); });
    std::vector<char> block(std::size_t{1} << 20U);
    for (std::size_t total = 0;;) {
        checkStop(stop);
        poll(&pipe, 1, millisecondsBetweenStopChecks);
        const ssize_t count = read(pipe.fd, block.data(), block.size());
        if (count == 0 && (total > 0 || (pipe.revents & POLLHUP) != 0))
            break;
        if (count == 0 && writerDeadline.hasExpired())
            throw ReadError{"it is a pipe that nothing writes to"};
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            throwPipeError("the pipe cannot be read");
        total += std::max<ssize_t>(count, 0);
        if (total > limits::pipeBytes)
            throw ReadError{"the pipe gives more than 2 GiB", "Save its content to a file, and open that."};
        if (count > 0 && (copy.write(block.data(), count) != count || !copy.flush()))
            throwPipeError("its content cannot be kept in the temporary folder");
    }
}

} // namespace

Result<QString> drainedIfPipe(const QString& path, const std::stop_token& stop)
{
    struct stat status = {};
    if (stat(QFile::encodeName(path).constData(), &status) != 0 || !S_ISFIFO(status.st_mode))
        return path;

    struct Copy {
        std::mutex mutex;
        std::unique_ptr<QTemporaryFile> file;
    };
    static std::mutex mutex;
    static std::map<std::pair<dev_t, ino_t>, Copy> copies;
    std::unique_lock listLock(mutex);
    Copy& copy = copies[{status.st_dev, status.st_ino}];
    listLock.unlock(); // One writer may feed two pipes in turn.

    const std::lock_guard lock(copy.mutex);
    try {
        if (!copy.file) {
            auto file = std::make_unique<QTemporaryFile>();
            if (!file->open())
                throwPipeError("its content cannot be kept in the temporary folder");
            drainPipe(path, *file, stop);
            copy.file = std::move(file);
        }
    } catch (const ReadError& error) {
        return openingError(path, error);
    }
    return "/dev/fd/" + QString::number(copy.file->handle());
}

} // namespace twinscope
