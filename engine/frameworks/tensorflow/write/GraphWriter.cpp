// Renames the nodes of a GraphDef, a MetaGraphDef or a SavedModel, binary or text.
#include "engine/containers/TextFormat.h"
#include "engine/containers/Wire.h"
#include "engine/frameworks/tensorflow/read/GraphFiles.h"
#include "engine/frameworks/tensorflow/read/Locate.h"
#include "engine/frameworks/tensorflow/write/Mentions.h"
#include "engine/frameworks/tensorflow/write/TextQuoting.h"
#include "engine/frameworks/tensorflow/write/Writers.h"

#include <QDirIterator>

namespace twinscope::tensorflow {
namespace {

GraphEdits editsOfFile(std::string_view message, const ModelFile& file, const NodeRenames& renames)
{
    if (file.format != format::savedModel) {
        const bool isMetaGraph = file.format == format::metaGraph || file.format == format::metaGraphText;
        return editsOf(message, isMetaGraph, renames);
    }
    std::size_t index = 0;
    for (const WireField& field : WireFields(message)) {
        if (field.number == SavedModel::MetaGraphs && index++ == file.chosen)
            return editsOf(field.bytes, true, renames);
    }
    refuseChangedFile();
}

// Carries edits of the wire format over to the text that it was made from. A string may hold a whole message.
Edits editsOfText(std::string_view wire, std::span<const StringToken> tokens, GraphEdits found)
{
    const auto tokenAround = [&](std::string_view bytes) {
        const auto offset = static_cast<std::size_t>(bytes.data() - wire.data());
        return &*std::prev(std::ranges::upper_bound(tokens, offset, {}, &StringToken::wireOffset));
    };
    FlatMap<const StringToken*, Edits> byToken;
    for (Edit& edit : found.edits)
        byToken[tokenAround(edit.target)].push_back(std::move(edit));

    Edits edits;
    for (const auto& [token, inside] : byToken) {
        const std::string_view value = wire.substr(token->wireOffset, token->wireSize);
        edits.push_back({token->source, textQuoted(splicedMessage(value, inside).joined())});
    }
    for (const AddedName& added : found.addedNames) {
        const WireField type = findField(added.node, NodeDef::Op);
        if (!type.isBytes())
            throw Refusal{{"A node has neither a name nor an op.", "Remove it from the file."}};
        const std::string_view source = tokenAround(type.bytes)->source;
        edits.push_back({source.substr(source.size()), " name: " + textQuoted(added.name)});
    }
    return edits;
}

Splice renamedGraphFile(std::string_view bytes, const ModelFile& file, const NodeRenames& renames)
{
    const std::optional<GraphFileKind> kind = graphFileKind(bytes);
    if (!kind || kind->format != file.format)
        refuseChangedFile();
    if (kind->textSchema) {
        std::vector<StringToken> tokens;
        const std::string wire = wireFromText(bytes, *kind->textSchema, {}, &tokens);
        return splicedText(bytes, editsOfText(wire, tokens, editsOfFile(wire, file, renames)));
    }
    GraphEdits found = editsOfFile(bytes, file, renames);
    for (const AddedName& added : found.addedNames)
        appendBytesField(found.edits.emplace_back(Edit{added.node.substr(0, 0)}).text, NodeDef::Name, added.name);
    return splicedMessage(bytes, std::move(found.edits));
}

void copyParts(const ModelFile& file, Output& output)
{
    const QDir folder = QFileInfo(file.files.front()).absoluteDir();
    const auto copy = [&](const QString& path) { output.files.push_back({'/' + folder.relativeFilePath(path), path}); };
    for (const QString& part : savedModelParts(file)) {
        if (QFileInfo(part).isFile())
            copy(part);
        for (QDirIterator inside(part, QDir::Files | QDir::Hidden, QDirIterator::Subdirectories); inside.hasNext();)
            copy(inside.next());
    }
    if (folder.exists("fingerprint.pb"))
        output.notes << "fingerprint.pb is left out, since it describes the graph with its old names.";
}

// The copy has to restore its own variables, so their keys follow those that the graph asks for.
void renameOwnVariables(const ModelFile& file, const NodeRenames& renames, Output& output)
{
    const FlatMap<std::string, std::string> keys = keysAfterRenames(renames);
    const QString index = QFileInfo(file.files.front()).absoluteDir().filePath("variables/variables.index");
    if (keys.empty() || !QFileInfo::exists(index))
        return;
    const Result<ModelFile> variables = readCheckpointFile(index);
    if (!variables)
        throw Refusal{variables.error()};

    FlatMap<std::string_view, bool> stored;
    for (const CheckpointEntry& entry : variables->checkpoint->entries)
        stored.tryEmplace(entry.key);
    RenamePlan plan{.remedy = Remedy::MatchingCheckpoint};
    for (const auto& [from, to] : keys) {
        if (stored.contains(from))
            plan.renames.push_back({from, to});
    }
    if (file.choices.size() > 1 || !checkPlan(plan, *variables).empty()) {
        if (std::ranges::all_of(plan.renames, [&](const Rename& row) { return stored.contains(row.to); }))
            return; // The checkpoint is that of the graph whose names these are.
        throw Refusal{{"The SavedModel's variables cannot take the new names, since other keys or graphs rely on the "
                       "old ones.",
                       "Give an output that ends in .pb or .pbtxt, to write the graph alone."}};
    }
    // The shards hold no names, so only the index differs from a copy.
    std::ranges::find(output.files, index, &OutputFile::source)->rewrite =
        checkpointOutput(*variables, KeyRenames(plan)).files.back().rewrite;
}

} // namespace

QStringList savedModelParts(const ModelFile& file)
{
    QStringList parts;
    const QDir folder = QFileInfo(file.files.value(0)).absoluteDir();
    for (const char* name : {"variables", "assets", "assets.extra", "keras_metadata.pb"}) {
        if (file.format == format::savedModel && folder.exists(name))
            parts << folder.filePath(name);
    }
    return parts;
}

Output graphOutput(const ModelFile& file, const NodeRenames& renames, const QString& outputPath)
{
    const QString& source = file.files.front();
    const auto rewrite = [&file, renames](std::string_view bytes) { return renamedGraphFile(bytes, file, renames); };
    Output output{.files = {{"", source, rewrite}}};
    if (file.format != format::savedModel)
        return output;
    if (outputPath.endsWith(".pb") || outputPath.endsWith(".pbtxt")) {
        output.notes << "This is the SavedModel's graph alone. Give a folder as the output to get its variables too.";
        return output;
    }
    readForRepair(source, [&](std::string_view bytes) {
        const bool isText = graphFileKind(bytes).value_or(GraphFileKind()).textSchema != nullptr;
        output.files.front().suffix = isText ? "/saved_model.pbtxt" : "/saved_model.pb";
    });
    output.isModelFolder = [](const QString& folder) { return !savedModelFileIn(folder).isEmpty(); };
    copyParts(file, output);
    renameOwnVariables(file, renames, output);
    return output;
}

} // namespace twinscope::tensorflow
