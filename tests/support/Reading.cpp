#include "tests/support/Reading.h"

#include "engine/formats/Reader.h"
#include "tests/support/Files.h"

namespace twinscope::testing {

ModelFile modelFromBytes(std::string_view bytes, const QString& graph)
{
    try {
        return readModelBytes({.bytes = bytes, .options = {.graph = graph}});
    } catch (const ReadError& error) {
        qFatal("%s", qPrintable(error.cause));
    }
}

ModelFile modelAt(const QString& path, const QString& graph)
{
    const Result<ModelFile> model = readModel(path, {.graph = graph});
    if (!model)
        qFatal("%s", qPrintable(model.error().text()));
    return *model;
}

QString refusalOf(std::string_view bytes, const QString& graph)
{
    try {
        readModelBytes({.bytes = bytes, .options = {.graph = graph}});
        return {};
    } catch (const ReadError& error) {
        return error.cause;
    }
}

std::string fixtureBytes(const QString& relative)
{
    return readFile(dataPath(relative)).toStdString();
}

} // namespace twinscope::testing
