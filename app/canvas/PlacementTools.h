// What the application lends the engine for placing scenes: its fonts, and itself as the layout worker.
#pragma once

#include "engine/diagram/Scene.h"
#include "engine/layout/WorkerPool.h"

namespace twinscope {

class PlacementTools {
public:
    explicit PlacementTools(const QString& workerProgram);

    const SceneTools& tools() const { return m_tools; }
    // Starts the workers ahead of their first job, unless the document needs both cores. Any thread may call it.
    void warmUpFor(const Document& document) const;

private:
    WorkerPool m_workers;
    SceneTools m_tools;
};

// Says that parts of a scene were arranged without Graphviz. Empty if none were.
QString plainLayoutNotice(int plainPieces);

} // namespace twinscope
