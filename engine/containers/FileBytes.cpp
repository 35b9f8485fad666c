#include "engine/containers/FileBytes.h"

#include "engine/base/Text.h"

#include <QDateTime>
#include <QFile>
#include <QFileInfo>

#include <atomic>
#include <csignal>
#include <sys/mman.h>

namespace twinscope {
namespace {

bool pointsInto(std::string_view bytes, const void* address)
{
    return std::less_equal<const void*>()(bytes.data(), address) &&
           std::less_equal<const void*>()(address, bytes.data() + bytes.size());
}

// Touching a mapped page that its file has lost raises SIGBUS. While a guard lives, the handler puts zeros in place of
// its mapping, so the reader runs on to an ordinary end.
class MappingGuard {
public:
    explicit MappingGuard(std::string_view bytes)
        : m_bytes(bytes)
        , m_outer(innermost)
    {
        [[maybe_unused]] static const int installed = installHandler();
        innermost = this;
    }
    ~MappingGuard() { innermost = m_outer; }
    Q_DISABLE_COPY_MOVE(MappingGuard)

    bool hasLostBytes() const { return m_hasLostBytes; }

    static std::future<void> shareWithThread(std::function<void()> work)
    {
        return std::async(std::launch::async, [guard = innermost.load(), run = std::move(work)] {
            innermost = guard;
            run();
        });
    }

private:
    static int installHandler()
    {
        struct sigaction action = {};
        action.sa_sigaction = onBusError;
        action.sa_flags = SA_SIGINFO;
        return sigaction(SIGBUS, &action, &formerAction);
    }

    static void onBusError(int number, siginfo_t* fault, void* /*context*/)
    {
        for (MappingGuard* guard = innermost; guard; guard = guard->m_outer) {
            if (pointsInto(guard->m_bytes, fault->si_addr) && guard->replaceWithZeros())
                return;
        }
        sigaction(number, &formerAction, nullptr);
        raise(number);
    }

    bool replaceWithZeros()
    {
        m_hasLostBytes = true;
        return mmap(const_cast<char*>(m_bytes.data()), m_bytes.size(), PROT_READ,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
    }

    static inline thread_local std::atomic<MappingGuard*> innermost = nullptr;
    static inline struct sigaction formerAction = {};

    std::string_view m_bytes;
    MappingGuard* m_outer;
    std::atomic<bool> m_hasLostBytes = false;
};

Status useOrExplain(const QString& path, std::string_view bytes, const std::function<void(std::string_view)>& use)
{
    try {
        use(bytes);
        return Done{};
    } catch (const ReadError& error) {
        return openingError(path, error, bytes);
    } catch (const std::bad_alloc&) {
        return openingError(path, {"there is not enough memory for it"});
    }
}

} // namespace

Status withFileBytes(const QString& path, const std::function<void(std::string_view)>& use)
{
    const QFileInfo info(path);
    if (!info.exists())
        return openingError(path, {"there is no such file", "Check the path."});
    if (!info.isFile())
        return openingError(path, {"it is not an ordinary file", "Save its content to a file, and open that."});
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        return openingError(path, {file.errorString().toLower()});
    const qint64 size = file.size();
    const QDateTime modified = file.fileTime(QFile::FileModificationTime);
    const uchar* mapped = size > 0 ? file.map(0, size) : nullptr;
    if (size > 0 && !mapped)
        return openingError(path, {file.errorString().toLower()});

    const std::string_view bytes(reinterpret_cast<const char*>(mapped), static_cast<std::size_t>(size));
    MappingGuard guard(bytes);
    Status status = useOrExplain(path, bytes, use);
    if (guard.hasLostBytes() || file.size() < size ||
        (file.size() == size && file.fileTime(QFile::FileModificationTime) != modified)) // A log may grow.
        return openingError(path, {"it changed while it was being read", "Open it again once it is complete."});
    return status;
}

std::future<void> readOnSecondThread(std::function<void()> work)
{
    return MappingGuard::shareWithThread(std::move(work));
}

Error openingError(const QString& path, const ReadError& error, std::string_view bytes)
{
    const bool hasPlace = error.at && pointsInto(bytes, error.at);
    const QString place = hasPlace ? QStringLiteral(" (at byte %1)").arg(error.at - bytes.data()) : QString();
    return {QStringLiteral("Cannot open %1: %2%3.").arg(displayText(path), displayText(error.cause), place),
            error.advice};
}

} // namespace twinscope
