// How every command opens its files: it offers --graph, reads in parallel and prints the readers' warnings.
#pragma once

#include "app/cli/Command.h"
#include "engine/formats/ModelFile.h"

namespace twinscope {

class ModelLoader {
public:
    void declare(Syntax& syntax);
    Status checkFileCount(qsizetype count) const; // There may be no more choices of a graph than files.

    // The nth --graph belongs to the nth path. Every file must hold a graph.
    Result<std::vector<ModelFile>> loadGraphs(const QStringList& paths, Console& console) const;
    Result<ModelFile> loadGraph(const QString& path, Console& console) const;
    Result<ModelFile> loadGraphOrCheckpoint(const QString& path, Console& console) const;
    static Result<ModelFile> loadCheckpoint(const QString& path, Console& console);

    const QStringList& graphChoices() const { return m_graphs; }

private:
    QStringList m_graphs;
};

} // namespace twinscope
