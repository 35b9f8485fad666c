// Runs one kind of background job. A newer job stops the one before it, whose result is then dropped.
#pragma once

#include "engine/document/OnDemand.h"

#include <QObject>
#include <QThreadPool>
#include <QTimer>

#include <stop_token>

namespace twinscope {

class JobSlot : public QObject {
    Q_OBJECT

public:
    JobSlot();
    // Stops the job and waits for it, so a job may use anything that outlives its slot.
    ~JobSlot() override;

    // `work(stop)` runs on another thread, and `finish(result)` on this object's.
    template <typename Work, typename Finish>
    void start(Work work, Finish finish)
    {
        m_stop.request_stop();
        m_stop = {};
        setBusy(true);
        m_threads.start([this, work, finish, stop = m_stop.get_token()]() mutable {
            try {
                auto result = std::make_shared<decltype(work(stop))>(work(stop));
                deliver(stop, [finish, result] { finish(std::move(*result)); });
            } catch (const Stopped&) {
                return; // Whoever stopped the job wants no result.
            } catch (const std::bad_alloc&) {
                deliver(stop, [this] { emit ranOutOfMemory(); });
            }
        });
    }

    // Likewise, once the window has been painted, for work that would compete with that.
    template <typename Work, typename Finish>
    void startAfterPainting(Work work, Finish finish)
    {
        m_stop.request_stop();
        m_stop = {};
        setBusy(true);
        QTimer::singleShot(0, this, [this, work, finish, stop = m_stop.get_token()] {
            if (!stop.stop_requested())
                start(work, finish);
        });
    }

    void cancel();
    void waitForStopped() { m_threads.waitForDone(); }
    bool isBusy() const { return m_isBusy; }

signals:
    void busyChanged();
    void ranOutOfMemory();

private:
    void deliver(const std::stop_token& stop, const std::function<void()>& finish);
    void setBusy(bool isBusy);

    std::stop_source m_stop;
    bool m_isBusy = false;
    QThreadPool m_threads;
};

} // namespace twinscope
