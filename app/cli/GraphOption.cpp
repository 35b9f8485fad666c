#include "app/cli/GraphOption.h"

#include "engine/arrival/Arrival.h"
#include "engine/document/Opening.h"
#include "engine/formats/Reader.h"
#include <algorithm>
#include <utility>

namespace twinscope {
namespace {

QString warningText(const ModelFile& file, const QString& warning)
{
    return displayText(file.path + ": " + warning);
}

// As a TensorFlow checkpoint has its .meta file.
bool hasGraphBeside(const ModelFile& checkpoint)
{
    const Result<QString> found = checkpoint.dialect().reading().locate(checkpoint.path, Wanted::Graph, {});
    return found && !found->isEmpty() && *found != checkpoint.files.front();
}

} // namespace

void keepUntilExit(DocumentPtr document)
{
    static auto* const kept = new std::vector<DocumentPtr>();
    kept->push_back(std::move(document));
}

void GraphOption::declare(Syntax& syntax)
{
    syntax.repeatedOption("--graph", "TAG|INDEX", m_choices,
                          "Which graph to take from a file that holds several; once for each file");
}

Result<DocumentRequest> GraphOption::appliedTo(DocumentRequest request) const
{
    if (m_choices.size() > std::ssize(request.models))
        return Error{QStringLiteral("--graph is given %1 for %2.")
                         .arg(counted(m_choices.size(), "time"), counted(std::ssize(request.models), "file")),
                     "Give it once for each file, in the order of the files."};
    for (qsizetype at = 0; at < m_choices.size(); ++at)
        request.models[at].graph = m_choices[at];
    return request;
}

Result<DocumentPtr> GraphOption::open(const DocumentRequest& request, Console& console) const
{
    const Result<DocumentRequest> chosen = appliedTo(request);
    if (!chosen)
        return chosen.error();
    const auto warn = [&](const ModelFile& file, const QString& warning) { console.warn(warningText(file, warning)); };
    Result<DocumentPtr> document = openDocument(*chosen, {.warn = warn});
    if (document)
        keepUntilExit(*document);
    return document;
}

Result<DocumentPtr> GraphOption::openGraphsOrCheckpoints(const DocumentRequest& request, const QStringList& checkpoints,
                                                         Console& console) const
{
    Result<DocumentPtr> graphs = open(request, console);
    if (graphs || !m_choices.isEmpty())
        return graphs;
    // A graph that is damaged must be reported, and not passed over for the checkpoint beside it.
    const Result<DocumentPtr> weights = open({.checkpoints = checkpoints}, console);
    const auto opens = [](const QString& path) { return static_cast<bool>(readModel(path)); };
    return weights && std::ranges::all_of(checkpoints, opens) ? weights : graphs;
}

Result<DocumentPtr> GraphOption::openTwoSides(const BySide<QString>& paths, Console& console) const
{
    Result<DocumentRequest> request = appliedTo({.models = {{paths.left}, {paths.right}}});
    if (!request)
        return request.error();
    QStringList warnings;
    const auto warn = [&](const ModelFile& file, const QString& warning) { warnings << warningText(file, warning); };
    Result<DocumentPtr> opened = openDocument(*request, {.warn = warn});
    // Files are read again only where they hold more than they show at first.
    const auto openInstead = [&](const DocumentRequest& other) {
        const QStringList earlier = std::exchange(warnings, {});
        const Result<DocumentPtr> document = openDocument(other, {.warn = warn});
        opened = document ? document : opened;
        warnings = document ? warnings : earlier;
    };
    const auto hasGraph = [&](Side side) { return hasGraphBeside(*(*opened)->checkpoints[side]); };
    request->needsGraphs = true;
    if (!opened || (!(*opened)->isPair() && std::ranges::all_of((*opened)->checkpointSides(), hasGraph)))
        openInstead(*request);
    if (opened && !(*opened)->hasTwoSides() && m_choices.isEmpty() && !holdsOwnWeights((*opened)->graph(Side::Left)))
        openInstead({.checkpoints = {paths.left, paths.right}});
    for (const QString& warning : std::as_const(warnings))
        console.warn(warning);
    if (opened && (*opened)->hasTwoCheckpoints() && !m_choices.isEmpty())
        return Error{"Both files are checkpoints, so --graph does not apply to them."};
    if (opened)
        keepUntilExit(*opened);
    return opened;
}

} // namespace twinscope
