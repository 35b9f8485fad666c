// Runs DotJobs in two long-lived worker processes, each job under a deadline, and remembers the results.
#pragma once

#include "engine/layout/DotJob.h"

#include <QHash>
#include <QStringList>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <future>
#include <span>
#include <stop_token>

class QThread;

namespace twinscope {

struct WorkerCommand {
    QString program;
    QStringList arguments;
    std::chrono::milliseconds deadline{3000}; // For one job. An ordinary one takes a few milliseconds.
};

// May be used from several threads at once.
class WorkerPool {
public:
    explicit WorkerPool(WorkerCommand command);
    ~WorkerPool();

    // Starts the workers now. Otherwise their first job does.
    void warmUp();
    // A job that crashes or hangs its worker is tried once more in a hurry. If that fails too, or `stop` is
    // requested, its result is empty.
    std::vector<DotResult> solve(std::span<const DotJob> jobs, const std::stop_token& stop);

private:
    struct Request {
        const DotJob* job;
        std::stop_token stop;
        std::promise<DotResult> result;
    };

    void serve();

    const WorkerCommand m_command;
    std::mutex m_mutex;
    std::condition_variable m_wake;
    std::deque<Request> m_queue;
    bool m_isWanted = false;
    bool m_closing = false;
    QHash<QByteArray, DotResult> m_known;
    std::vector<std::unique_ptr<QThread>> m_threads;
};

} // namespace twinscope
