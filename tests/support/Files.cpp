#include "tests/support/Files.h"

#include <QDir>
#include <QFile>

namespace twinscope::testing {

QString dataPath(const QString& relative)
{
    return TWINSCOPE_SOURCE_DIR "/tests/data/" + relative;
}

QString examplePath(const QString& relative)
{
    return TWINSCOPE_SOURCE_DIR "/resources/examples/" + relative;
}

QString programPath()
{
    return TWINSCOPE_PROGRAM;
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
