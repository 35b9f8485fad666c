#include "app/state/JobSlot.h"

namespace twinscope {

JobSlot::JobSlot()
{
    m_threads.setMaxThreadCount(2); // A new job need not wait for the old one to notice that it was stopped.
}

JobSlot::~JobSlot()
{
    m_stop.request_stop();
    waitForStopped();
}

void JobSlot::cancel()
{
    m_stop.request_stop();
    setBusy(false);
}

void JobSlot::deliver(const std::stop_token& stop, const std::function<void()>& finish)
{
    const auto finishUnlessStale = [this, stop, finish] {
        if (stop.stop_requested())
            return;
        m_isBusy = false;
        finish(); // It may start the next job.
        emit busyChanged();
    };
    if (!stop.stop_requested())
        QMetaObject::invokeMethod(this, finishUnlessStale, Qt::QueuedConnection);
}

void JobSlot::setBusy(bool isBusy)
{
    m_isBusy = isBusy;
    emit busyChanged();
}

} // namespace twinscope
