#include "engine/layout/WorkerPool.h"

#include <QDeadlineTimer>
#include <QProcess>
#include <QThread>

namespace twinscope {
namespace {

constexpr int workerCount = 2;
constexpr int stopPollMilliseconds = 25;
constexpr qsizetype maxKnownResults = 20'000;

class WorkerProcess {
public:
    explicit WorkerProcess(const WorkerCommand& command)
        : m_command(command)
    {
        m_process.setStandardErrorFile(QProcess::nullDevice());
        start();
    }
    ~WorkerProcess() { end(); }

    DotResult run(const DotJob& job, const std::stop_token& stop)
    {
        if (stop.stop_requested())
            return {};
        if (m_process.state() == QProcess::NotRunning)
            start();
        m_process.write(job.encode().toBase64() + '\n');
        const QDeadlineTimer deadline(m_command.deadline);
        while (!m_process.canReadLine()) {
            if (stop.stop_requested() || deadline.hasExpired() || m_process.state() == QProcess::NotRunning) {
                end();
                return {};
            }
            m_process.waitForReadyRead(stopPollMilliseconds);
        }
        DotResult centres;
        for (const QByteArray& number : m_process.readLine().trimmed().split(' '))
            centres.push_back(number.toFloat());
        return std::ssize(centres) == job.cellCount ? centres : DotResult();
    }

private:
    void start() { m_process.start(m_command.program, m_command.arguments); }
    void end()
    {
        m_process.kill();
        m_process.waitForFinished();
    }

    const WorkerCommand& m_command;
    QProcess m_process;
};

} // namespace

WorkerPool::WorkerPool(WorkerCommand command)
    : m_command(std::move(command))
{
    for (int worker = 0; worker < workerCount; ++worker)
        m_threads.emplace_back(QThread::create(&WorkerPool::serve, this))->start();
}

WorkerPool::~WorkerPool()
{
    {
        const std::scoped_lock lock(m_mutex);
        m_closing = true;
    }
    m_wake.notify_all();
    for (const std::unique_ptr<QThread>& thread : m_threads)
        thread->wait();
}

void WorkerPool::warmUp()
{
    const std::scoped_lock lock(m_mutex);
    m_isWanted = true;
    m_wake.notify_all();
}

std::vector<DotResult> WorkerPool::solve(std::span<const DotJob> jobs, const std::stop_token& stop)
{
    std::vector<QByteArray> keys(jobs.size());
    std::ranges::transform(jobs, keys.begin(), &DotJob::encode);

    std::vector<DotResult> results(jobs.size());
    QHash<QByteArray, std::shared_future<DotResult>> asked;
    {
        const std::scoped_lock lock(m_mutex);
        for (std::size_t at = 0; at < jobs.size(); ++at) {
            results[at] = m_known.value(keys[at]);
            if (results[at].empty() && !asked.contains(keys[at]))
                asked[keys[at]] = m_queue.emplace_back(Request{&jobs[at], stop, {}}).result.get_future();
        }
    }
    if (!asked.isEmpty())
        warmUp();
    for (std::size_t at = 0; at < jobs.size(); ++at) {
        if (results[at].empty())
            results[at] = asked.value(keys[at]).get();
    }

    const std::scoped_lock lock(m_mutex);
    if (m_known.size() > maxKnownResults)
        m_known.clear();
    for (const auto& [key, result] : asked.asKeyValueRange())
        m_known.insert(key, result.get());
    return results;
}

void WorkerPool::serve()
{
    {
        std::unique_lock lock(m_mutex);
        m_wake.wait(lock, [this] { return m_closing || m_isWanted; });
        if (!m_isWanted)
            return;
    }
    WorkerProcess process(m_command);
    for (;;) {
        std::unique_lock lock(m_mutex);
        m_wake.wait(lock, [this] { return m_closing || !m_queue.empty(); });
        if (m_queue.empty())
            return;
        Request request = std::move(m_queue.front());
        m_queue.pop_front();
        lock.unlock();

        DotResult centres = process.run(*request.job, request.stop);
        if (centres.empty()) {
            DotJob hurried = *request.job;
            hurried.hurried = true;
            centres = process.run(hurried, request.stop);
        }
        request.result.set_value(std::move(centres));
    }
}

} // namespace twinscope
