// Runs the real program as a script would: with no display.
#pragma once

#include <QJsonObject>
#include <QStringList>

namespace twinscope::testing {

struct ProgramRun {
    int exitCode = -1; // Stays -1 after a crash.
    QString out;
    QString err;

    QJsonObject json() const;
};

ProgramRun runProgram(const QStringList& arguments);

// An object on one line, with its keys sorted.
QByteArray compactJson(const QJsonValue& object);

} // namespace twinscope::testing
