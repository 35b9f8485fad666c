// JSON as the frameworks write it. The parsers skip a byte-order mark, and throw ReadError.
#pragma once

#include <QJsonObject>

#include <string>

namespace twinscope {

// `subject` starts the message, as "its header" does.
QJsonObject parseJsonObject(std::string_view text, const QString& subject = QStringLiteral("its JSON"));
// Python writes NaN and Infinity without quotes, which is not JSON. They become strings.
QJsonObject parsePythonJson(std::string_view text, const QString& subject = QStringLiteral("its JSON"));

// Parses a piece of a longer text, whose lines an error then counts.
QJsonObject parseJsonPiece(std::string_view piece, std::string_view whole);

bool isPythonJsonWord(std::string_view word);
// Turns the chosen words and numbers outside strings into strings that start with `mark`.
std::string withWordsQuoted(std::string_view text, bool (*isChosen)(std::string_view), std::string_view mark = {});

} // namespace twinscope
