#include "engine/containers/Json.h"

#include "engine/containers/FileBytes.h"
#include "engine/containers/FormatLimits.h"

#include <QJsonDocument>

#include <algorithm>

namespace twinscope {

namespace {

QJsonObject parseAfter(std::string_view earlier, std::string_view text, const QString& subject)
{
    constexpr std::string_view spaces = " \t\r\n";
    QJsonParseError error;
    const QJsonDocument document =
        QJsonDocument::fromJson(QByteArray::fromRawData(text.data(), std::ssize(text)), &error);
    if (error.error == QJsonParseError::NoError)
        return document.object();
    const std::string_view before = text.substr(0, error.offset);
    const qsizetype line = 1 + std::ranges::count(earlier, '\n') +
                           std::ranges::count(before.substr(0, before.find_last_not_of(spaces) + 1), '\n');
    const QString cause =
        QStringLiteral("%1 breaks off at line %2: %3").arg(subject).arg(line).arg(error.errorString());
    const bool hasTrailingComma = error.error == QJsonParseError::MissingObject;
    if (!text.substr(0, text.find_last_not_of(spaces) + 1).ends_with('}') ||
        (before.size() >= text.size() && !hasTrailingComma))
        throwCutShort(cause);
    throw ReadError{cause, "Correct that line, or export the model again."};
}

} // namespace

QJsonObject parseJsonObject(std::string_view text, const QString& subject)
{
    checkLimit(text.size(), limits::jsonBytes, "bytes of JSON");
    return parseAfter({}, withoutByteOrderMark(text), subject);
}

QJsonObject parseJsonPiece(std::string_view piece, std::string_view whole)
{
    return parseAfter({whole.data(), piece.data()}, piece, QStringLiteral("its JSON"));
}

QJsonObject parsePythonJson(std::string_view text, const QString& subject)
{
    checkLimit(text.size(), limits::jsonBytes, "bytes of JSON");
    return parseJsonObject(withWordsQuoted(text, isPythonJsonWord), subject);
}

bool isPythonJsonWord(std::string_view word)
{
    return word == "NaN" || word == "Infinity" || word == "-Infinity";
}

std::string withWordsQuoted(std::string_view text, bool (*isChosen)(std::string_view), std::string_view mark)
{
    constexpr std::string_view wordEnds = "\" \t\r\n,:[]{}";
    std::string quoted;
    quoted.reserve(text.size());
    for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
        if (text[at] == '"') {
            for (end = at + 1; end < text.size() && text[end] != '"';)
                end += text[end] == '\\' ? 2 : 1;
            quoted += text.substr(at, ++end - at);
            continue;
        }
        end = std::max(at + 1, std::min(text.find_first_of(wordEnds, at), text.size()));
        if (const std::string_view word = text.substr(at, end - at); isChosen(word))
            (quoted += '"').append(mark).append(word) += '"';
        else
            quoted += word;
    }
    return quoted;
}

} // namespace twinscope
