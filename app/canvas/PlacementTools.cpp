#include "app/canvas/PlacementTools.h"

#include "app/canvas/Typeface.h"
#include "engine/layout/Worker.h"

namespace twinscope {

PlacementTools::PlacementTools(const QString& workerProgram)
    : m_workers({workerProgram, {layoutWorkerArgument}})
    , m_tools{textWidth, &m_workers}
{
}

void PlacementTools::warmUpFor(const Document& document) const
{
    constexpr std::size_t manyOps = 30'000;
    if (std::ranges::all_of(document.sides(), [&](Side side) { return document.graph(side).ops().size() < manyOps; }))
        m_tools.workers->warmUp();
}

QString plainLayoutNotice(int plainPieces)
{
    if (plainPieces == 0)
        return {};
    return QObject::
        tr("Graphviz crashed or took too long on %1 of the picture, which got a plain arrangement. Nothing is missing.")
            .arg(counted(plainPieces, "part"));
}

} // namespace twinscope
