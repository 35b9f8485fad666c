// Makes a write fail halfway, as a full disk does, in this process and in those that it starts.
#pragma once

#include <QtGlobal>

#include <sys/resource.h>

namespace twinscope::testing {

class FileSizeLimit {
public:
    explicit FileSizeLimit(rlim_t bytes)
    {
        getrlimit(RLIMIT_FSIZE, &m_usual);
        const rlimit tight = {bytes, m_usual.rlim_max};
        setrlimit(RLIMIT_FSIZE, &tight);
    }
    ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &m_usual); }
    Q_DISABLE_COPY_MOVE(FileSizeLimit)

private:
    rlimit m_usual = {};
};

} // namespace twinscope::testing
