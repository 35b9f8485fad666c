#include "tests/support/Files.h"

#include <QDir>
#include <QFile>
#include <QTemporaryDir>
#include <QTest>

#include <optional>

namespace twinscope::testing {

QString dataPath(const QString& relative)
{
    return sourcePath("tests/data/" + relative);
}

QString examplePath(const QString& relative)
{
    return sourcePath("resources/examples/" + relative);
}

QString sourcePath(const QString& relative)
{
    return TWINSCOPE_SOURCE_DIR "/" + relative;
}

QString programPath()
{
    return TWINSCOPE_PROGRAM;
}

QString scratchPath(const QString& relative)
{
    static std::optional<QTemporaryDir> folder;
    static QStringList owner;
    const QStringList test{QTest::testObject()->metaObject()->className(), QTest::currentTestFunction(),
                           QTest::currentDataTag()};
    if (std::exchange(owner, test) != test)
        folder.emplace();
    return folder->filePath(relative);
}

QByteArray readFile(const QString& path)
{
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        qFatal("Cannot read %s", qPrintable(path));
    return file.readAll();
}

QString writeFile(const QString& path, const QByteArray& bytes)
{
    QDir().mkpath(QFileInfo(path).path());
    QFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size())
        qFatal("Cannot write %s", qPrintable(path));
    return path;
}

} // namespace twinscope::testing
