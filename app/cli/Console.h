// Where commands write: results to standard output, trouble to standard error.
#pragma once

#include "engine/base/Result.h"
#include "engine/findings/Finding.h"

class QJsonArray;
class QJsonObject;

namespace twinscope {

// As diff(1) has them.
enum class ExitCode : std::uint8_t { Clean = 0, Reported = 1, Trouble = 2 };

class Console {
public:
    Console();

    void line(const Phrase& text = {});
    void heading(const Phrase& text);
    void json(const QJsonObject& object);
    // Each finding's headline, steps, items and advice, with a blank line after it. Unless `everyItem`, lists are cut.
    void findings(const Findings& findings, bool everyItem = false);

    void warn(const QString& message);
    ExitCode fail(const Error& error);

    // The process's exit status, which is trouble if the results could not be written.
    int finish(ExitCode code);

private:
    QString styled(const Phrase& text, const char* baseStyle) const;

    bool m_usesColour;
};

// Notes alone are nothing to report.
ExitCode exitCodeFor(const Findings& findings);

// For the "findings" key of a command's JSON.
QJsonArray findingsJson(const Findings& findings);
QJsonArray phrasesJson(const std::vector<Phrase>& phrases);

} // namespace twinscope
