#include "engine/repair/OutputPlacing.h"

#include "engine/base/Paths.h"
#include "engine/base/WholeFile.h"
#include "engine/containers/FileBytes.h"
#include "engine/repair/Interruption.h"

#include <QDir>
#include <QTemporaryDir>

#include <filesystem>
#include <map>
#include <set>
#include <sys/stat.h>

namespace twinscope {
namespace {

bool isPresent(const QFileInfo& path)
{
    return path.exists() || path.isSymLink();
}

// A file's device and number, which are the same by every path and link. Qt compares only paths.
using FileIdentity = std::pair<dev_t, ino_t>;

std::optional<FileIdentity> identityOf(const QString& path)
{
    struct stat status = {};
    if (stat(QFile::encodeName(path).constData(), &status) != 0)
        return std::nullopt;
    return FileIdentity(status.st_dev, status.st_ino);
}

// Of the path, and of every folder around it or around what it links to.
std::set<FileIdentity> identitiesOutwards(const QString& path)
{
    std::set<FileIdentity> identities;
    const QFileInfo info(path);
    for (QString place : {info.canonicalFilePath(), QFileInfo(info.path()).canonicalFilePath()}) {
        for (; !place.isEmpty(); place = QFileInfo(place).isRoot() ? QString() : QFileInfo(place).path()) {
            if (const std::optional<FileIdentity> identity = identityOf(place))
                identities.insert(*identity);
        }
    }
    return identities;
}

// Tells which input a target is, holds or lies in.
class InputGuard {
public:
    explicit InputGuard(const QStringList& inputs)
    {
        for (const QString& input : inputs) {
            if (const std::optional<FileIdentity> identity = identityOf(input))
                m_inputs.emplace(*identity, input);
            for (const FileIdentity& identity : identitiesOutwards(input))
                m_holders.emplace(identity, input);
        }
    }

    QString inputTouchedBy(const QString& target) const
    {
        if (const std::optional<FileIdentity> identity = identityOf(target); identity && m_holders.contains(*identity))
            return m_holders.at(*identity);
        for (const FileIdentity& identity : identitiesOutwards(target)) {
            if (m_inputs.contains(identity))
                return m_inputs.at(identity);
        }
        return {};
    }

private:
    std::map<FileIdentity, QString> m_inputs;
    std::map<FileIdentity, QString> m_holders;
};

// Only what a repair could have written is ever replaced, so that a slip cannot cost a whole folder.
Status checkKind(const QString& target, const Output& output)
{
    const QFileInfo info(target);
    if (info.isDir() && !output.isModelFolder)
        return writingError(target, "it is a folder", "Give the name of a file in it.");
    if (const QDir folder(target);
        info.isDir() && !folder.isEmpty(QDir::AllEntries | QDir::Hidden | QDir::System | QDir::NoDotAndDotDot) &&
        !output.isModelFolder(target))
        return writingError(target, "it is a folder that holds something other than a SavedModel", "Give a new name.");
    if (info.exists() && !info.isDir() && !info.isFile())
        return writingError(target, "it is not an ordinary file");
    return Done();
}

// Everything is written into a hidden folder beside the output, and moved into place once it is whole.
class Placer {
public:
    Placer(const Output& output, const RepairOptions& options)
        : m_output(output)
        , m_options(options)
        , m_isFolder(output.isModelFolder != nullptr)
        , m_path(options.output)
        , m_suffixes(output.rivalSuffixes)
    {
        while (m_isFolder && m_path.size() > 1 && m_path.endsWith(u'/'))
            m_path.chop(1);
        for (const OutputFile& file : output.files)
            m_suffixes << (m_isFolder ? QString() : file.suffix);
        m_suffixes.removeDuplicates();
    }

    Status check(const QStringList& inputs) const
    {
        if (m_path.isEmpty())
            return Error{"The output has no name."};
        if (!canQtOpen(m_path))
            return writingError(m_path, "its name, or that of a folder around it, is not UTF-8", "Give another path.");
        if (const QString folder = QFileInfo(m_path).path(); !QFileInfo(folder).isDir())
            return writingError(m_path, "there is no folder " + folder, "Make the folder first.");
        const InputGuard guard(inputs);
        for (const QString& suffix : m_suffixes) {
            const QString target = m_path + suffix;
            if (const QString input = guard.inputTouchedBy(target); !input.isEmpty())
                return writingError(target, "that would change the input " + input, "Give another path.");
            if (Status kind = checkKind(target, m_output); !kind)
                return kind;
        }
        return Done();
    }

    QString firstPresent() const
    {
        const auto present = std::ranges::find_if(
            m_suffixes, [&](const QString& suffix) { return isPresent(QFileInfo(m_path + suffix)); });
        return present == m_suffixes.end() ? QString() : m_path + *present;
    }

    Result<QStringList> write()
    {
        QTemporaryDir stage(QFileInfo(m_path).path() + "/.twinscope-XXXXXX");
        if (!stage.isValid())
            return writingError(m_path, stage.errorString().toLower());
        m_new = stage.filePath("new");
        m_old = stage.filePath("old");
        QStringList written;
        for (const OutputFile& file : m_output.files) {
            if (const Status staged = stageFile(file); !staged)
                return staged.error();
            written << m_path + file.suffix;
        }
        if (const std::optional<SideFile>& side = m_output.sideFile) {
            QSaveFile staged(stage.filePath("side"));
            const std::array<std::string_view, 1> content = {side->content};
            if (!staged.open(QIODevice::WriteOnly))
                return systemWritingError(sidePath());
            if (const Status saved = writeWhole(staged, content, sidePath(), m_options.stop); !saved)
                return saved.error();
            written << sidePath();
        }
        if (const Status moved = moveIntoPlace(stage); !moved)
            return moved.error();
        return written;
    }

private:
    QString sidePath() const { return m_path.left(m_path.lastIndexOf(u'/') + 1) + m_output.sideFile->name; }

    Status stageFile(const OutputFile& file) const
    {
        QSaveFile staged(m_new + file.suffix);
        if (!QDir().mkpath(QFileInfo(staged.fileName()).path()) || !staged.open(QIODevice::WriteOnly))
            return systemWritingError(m_path + file.suffix);
        Status written = Done();
        const Status read = withFileBytes(file.source, [&](std::string_view bytes) {
            if (file.write) {
                written = file.write(bytes, staged, m_path + file.suffix, m_options.stop);
                return;
            }
            const Splice content = file.rewrite ? file.rewrite(bytes) : splicedText(bytes, {});
            written = writeWhole(staged, content.pieces(), m_path + file.suffix, m_options.stop);
        });
        return read ? written : read;
    }

    static std::error_code move(const QString& from, const QString& to)
    {
        std::error_code error; // Unlike Qt's, this rename replaces a file in one step, and never follows a link.
        std::filesystem::rename(QFile::encodeName(from).toStdString(), QFile::encodeName(to).toStdString(), error);
        return error;
    }

    // Where there are several files, the old ones go aside first, and come back if a step fails.
    Status moveIntoPlace(QTemporaryDir& stage) const
    {
        if (const QString present = firstPresent(); !present.isEmpty() && !m_options.force)
            return writingError(present, "something else has just written it");
        std::vector<std::pair<QString, QString>> moves;
        for (const QString& suffix : m_suffixes) {
            if ((m_isFolder || m_suffixes.size() > 1) && isPresent(QFileInfo(m_path + suffix)))
                moves.emplace_back(m_path + suffix, m_old + suffix);
        }
        for (const QString& suffix : m_suffixes) {
            if (QFileInfo::exists(m_new + suffix))
                moves.emplace_back(m_new + suffix, m_path + suffix);
        }
        if (m_output.sideFile && !isPresent(QFileInfo(sidePath())))
            moves.emplace_back(stage.filePath("side"), sidePath());
        for (std::size_t done = 0; done < moves.size(); ++done) {
            const std::error_code error = move(moves[done].first, moves[done].second);
            if (!error)
                continue;
            while (done-- > 0) {
                if (move(moves[done].second, moves[done].first))
                    stage.setAutoRemove(false);
            }
            return writingError(m_path, QString::fromStdString(error.message()).toLower(),
                                stage.autoRemove() ? "" : "The former output is in " + displayText(stage.path()) + '.');
        }
        return Done();
    }

    const Output& m_output;
    const RepairOptions& m_options;
    bool m_isFolder;
    QString m_path;
    QStringList m_suffixes; // Of all that is replaced beside the output's path.
    QString m_new;
    QString m_old;
};

} // namespace

Result<RepairOutcome> placeOutput(const Output& output, const QStringList& inputs, const RepairOptions& options)
{
    const DeferredInterruption interruption(options.stop);
    RepairOptions interruptible = options;
    interruptible.stop = interruption.token();
    Placer placer(output, interruptible);
    if (const Status allowed = placer.check(inputs); !allowed)
        return allowed.error();
    if (const QString present = placer.firstPresent(); !present.isEmpty() && !options.force)
        return RepairOutcome{.existingPath = present};
    const Result<QStringList> written = placer.write();
    if (!written)
        return written.error();
    return RepairOutcome{.files = *written, .notes = output.notes, .code = output.code};
}

} // namespace twinscope
