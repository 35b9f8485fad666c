// Finds fixtures, and reads and writes whole files, for tests.
#pragma once

#include <QString>

namespace twinscope::testing {

QString dataPath(const QString& relative);    // Under tests/data.
QString examplePath(const QString& relative); // Under resources/examples.
QString sourcePath(const QString& relative);  // Under the top of the source tree.
QString programPath();
// In a folder that is empty when a test, or a row of one, starts.
QString scratchPath(const QString& relative);

// Both end the test program if they fail, since no test can go on without its files.
QByteArray readFile(const QString& path);
QString writeFile(const QString& path, const QByteArray& bytes); // Makes the folders, and returns the path.

} // namespace twinscope::testing
