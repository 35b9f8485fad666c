// Where the running program is, so that it can start its workers.
#pragma once

#include <QFileInfo>

namespace twinscope {

// Newer versions of Qt look for the program's name on the PATH, where it may be absent or another release.
inline QString runningProgramPath()
{
    return QFileInfo("/proc/self/exe").symLinkTarget();
}

} // namespace twinscope
