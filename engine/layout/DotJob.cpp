#include "engine/layout/DotJob.h"

#include <QDataStream>
#include <QIODevice>

namespace twinscope {

QByteArray DotJob::encode() const
{
    QByteArray bytes;
    QDataStream stream(&bytes, QIODevice::WriteOnly);
    stream << hurried << static_cast<quint32>(cells.size()) << static_cast<quint32>(links.size());
    for (const Cell& cell : cells)
        stream << cell.width << cell.slotCount;
    for (const Link& link : links)
        stream << link.upper << link.lower << link.upperSlot << link.lowerSlot << link.weight;
    return bytes;
}

DotJob DotJob::decode(const QByteArray& bytes)
{
    QDataStream stream(bytes);
    DotJob job;
    quint32 cellCount = 0;
    quint32 linkCount = 0;
    stream >> job.hurried >> cellCount >> linkCount;
    job.cells.resize(cellCount);
    job.links.resize(linkCount);
    for (Cell& cell : job.cells)
        stream >> cell.width >> cell.slotCount;
    for (Link& link : job.links)
        stream >> link.upper >> link.lower >> link.upperSlot >> link.lowerSlot >> link.weight;
    return job;
}

} // namespace twinscope
