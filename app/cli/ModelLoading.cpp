#include "app/cli/ModelLoading.h"

#include <future>

namespace twinscope {
namespace {

using ReadFunction = Result<ModelFile> (*)(const QString&, const ReadOptions&);

Result<std::vector<ModelFile>> loadAll(ReadFunction read, const QStringList& paths, const ModelLoader& loader,
                                       Console& console)
{
    if (const Status fits = loader.checkFileCount(paths.size()); !fits)
        return fits.error();
    std::vector<std::future<Result<ModelFile>>> reads;
    for (qsizetype at = 0; at < paths.size(); ++at) {
        const std::launch policy = at == 0 ? std::launch::deferred : std::launch::async;
        reads.push_back(std::async(policy, read, paths[at], ReadOptions{.graph = loader.graphChoices().value(at)}));
    }
    std::vector<ModelFile> models;
    for (std::future<Result<ModelFile>>& pending : reads) {
        Result<ModelFile> model = pending.get();
        if (!model)
            return model.error();
        for (const QString& warning : model->warnings)
            console.warn(displayText(model->path + ": " + warning));
        models.push_back(std::move(*model));
    }
    return models;
}

Result<ModelFile> onlyModel(Result<std::vector<ModelFile>> models)
{
    if (!models)
        return models.error();
    return std::move(models->front());
}

} // namespace

void ModelLoader::declare(Syntax& syntax)
{
    syntax.repeatedOption("--graph", "TAG|INDEX", m_graphs,
                          "Which graph to take from a file that holds several; once for each file");
}

Status ModelLoader::checkFileCount(qsizetype count) const
{
    if (m_graphs.size() <= count)
        return Done();
    return Error{
        QStringLiteral("--graph is given %1 for %2.").arg(counted(m_graphs.size(), "time"), counted(count, "file")),
        "Give it once for each file, in the order of the files."};
}

Result<std::vector<ModelFile>> ModelLoader::loadGraphs(const QStringList& paths, Console& console) const
{
    return loadAll(readGraphFile, paths, *this, console);
}

Result<ModelFile> ModelLoader::loadGraph(const QString& path, Console& console) const
{
    return onlyModel(loadGraphs({path}, console));
}

Result<ModelFile> ModelLoader::loadGraphOrCheckpoint(const QString& path, Console& console) const
{
    return onlyModel(loadAll(readModel, {path}, *this, console));
}

Result<ModelFile> ModelLoader::loadCheckpoint(const QString& path, Console& console)
{
    return onlyModel(loadAll(readCheckpointFile, {path}, {}, console));
}

} // namespace twinscope
