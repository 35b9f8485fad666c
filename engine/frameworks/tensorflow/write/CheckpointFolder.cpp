// What lies around a checkpoint: the state file that names the latest one, and files that a repair must leave alone.
#include "engine/base/WholeFile.h"
#include "engine/frameworks/tensorflow/read/CheckpointPaths.h"
#include "engine/frameworks/tensorflow/read/CheckpointTable.h"
#include "engine/frameworks/tensorflow/read/Locate.h"
#include "engine/frameworks/tensorflow/write/TextQuoting.h"
#include "engine/frameworks/tensorflow/write/Writers.h"

#include <QDir>

namespace twinscope::tensorflow {
namespace {

constexpr const char* stateFileName = "checkpoint";

// A V1 checkpoint is a file at its prefix, so an output replaces such a file. Any other is somebody else's.
void refuseOtherFile(const QString& prefix)
{
    bool isCheckpoint = true;
    if (QFileInfo(prefix).isFile())
        readForRepair(prefix, [&](std::string_view bytes) { isCheckpoint = isTable(bytes); });
    if (!isCheckpoint)
        throw Refusal{
            writingError(prefix, "a file that is no checkpoint's data has that name", "Give another prefix.")};
}

// tf.train.latest_checkpoint finds nothing without a state file. Where there are other checkpoints, which is the
// latest is not ours to say.
void addStateFile(const Checkpoint& checkpoint, const QFileInfo& prefix, Output& output)
{
    const QDir folder = prefix.absoluteDir();
    const QString name = prefix.fileName() + (output.files.front().suffix.startsWith(u'-')
                                                  ? checkpoint.prefix.right(output.files.front().suffix.size())
                                                  : QString());
    const std::string quoted = textQuoted(name.toStdString()) + '\n';
    const std::string state = "model_checkpoint_path: " + quoted + "all_model_checkpoint_paths: " + quoted;

    if (const QFileInfo present(folder.filePath(stateFileName)); present.exists() || present.isSymLink()) {
        bool isOurs = false;
        const Status read = withFileBytes(present.filePath(), [&](std::string_view text) { isOurs = text == state; });
        if (read && !isOurs)
            output.notes << "The folder's checkpoint file is left as it is, so restore by the new prefix and not with "
                            "tf.train.latest_checkpoint.";
        return;
    }
    QStringList others = folder.entryList({"*.index"}, QDir::Files);
    others.removeAll(name + ".index");
    const bool holdsInput = folder == QFileInfo(checkpoint.prefix).absoluteDir();
    if (others.isEmpty() && !holdsInput && name != stateFileName && savedModelFileIn(folder.filePath("..")).isEmpty())
        output.sideFile = SideFile{stateFileName, state};
}

} // namespace

Output checkpointOutput(const ModelFile& file, const KeyRenames& renames, const QString& prefix)
{
    refuseOtherFile(prefix);
    Output output = checkpointOutput(file, renames);
    addStateFile(*file.checkpoint, QFileInfo(prefix), output);
    return output;
}

QStringList filesBeside(const ModelFile& file)
{
    const QString main = file.files.value(0);
    const QDir folder = QFileInfo(main).absoluteDir();
    if (file.format == format::savedModel)
        return {folder.filePath("fingerprint.pb")};
    // A graph is part of a checkpoint only where it was reached through one.
    if (file.graph && (file.format != format::metaGraph || file.path == main))
        return {};
    QStringList paths = {folder.filePath(stateFileName)};
    const QString prefix = QFileInfo(checkpointPrefix(main)).fileName();
    for (const QString& name : folder.entryList(QDir::Files | QDir::Hidden)) {
        if (name.startsWith(prefix) && checkpointPrefix(name) == prefix)
            paths << folder.filePath(name);
    }
    return paths;
}

} // namespace twinscope::tensorflow
