#include "engine/graph/OpTableFile.h"

#include <QResource>

namespace twinscope {

QByteArrayList opTableLines(const char* name)
{
    QByteArrayList lines = QResource(QString(":/ops/") + name).uncompressedData().split('\n');
    lines.removeIf([](const QByteArray& line) { return line.trimmed().isEmpty() || line.startsWith('#'); });
    return lines;
}

} // namespace twinscope
