#include "app/cli/Console.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <cerrno>
#include <cstdio>
#include <unistd.h>

namespace twinscope {
namespace {

constexpr std::size_t itemsShownByDefault = 5;

void writeBytes(std::FILE* stream, const QByteArray& bytes)
{
    std::fwrite(bytes.constData(), 1, bytes.size(), stream); // Console::finish checks the stream.
}

void writeTrouble(const QString& text)
{
    for (const QString& line : text.split(u'\n'))
        writeBytes(stderr, displayText(line).toUtf8() + '\n');
}

const char* terminalStyle(SpanStyle style)
{
    switch (style) {
    case SpanStyle::Name:
        return ";36";
    case SpanStyle::Changed:
        return ";1;4;35";
    case SpanStyle::Symbol:
        return ";33";
    case SpanStyle::Unknown:
        return ";31";
    case SpanStyle::Command:
        return ";1";
    case SpanStyle::Plain:
        break;
    }
    return "";
}

} // namespace

Console::Console()
    : m_usesColour(isatty(fileno(stdout)) != 0 && qEnvironmentVariableIsEmpty("NO_COLOR") && qgetenv("TERM") != "dumb")
{
}

void Console::line(const Phrase& text)
{
    writeBytes(stdout, styled(text, "0").toUtf8() + '\n');
}

void Console::heading(const Phrase& text)
{
    writeBytes(stdout, styled(text, "0;1").toUtf8() + '\n');
}

void Console::json(const QJsonObject& object)
{
    writeBytes(stdout, QJsonDocument(object).toJson(QJsonDocument::Compact) + '\n');
}

void Console::findings(const Findings& findings, bool everyItem)
{
    for (const Finding& finding : findings) {
        heading(finding.headline);
        for (const Phrase& step : finding.steps)
            line("  " + step);
        const bool showsAll = everyItem || finding.items.size() <= itemsShownByDefault + 1;
        const std::size_t shown = showsAll ? finding.items.size() : itemsShownByDefault;
        for (const Phrase& item : std::span(finding.items).first(shown))
            line("    " + item);
        if (const std::size_t rest = finding.items.size() - shown + finding.itemsLeftOut; rest > 0)
            line(say("    and %1 more", groupedNumber(rest)));
        if (!finding.advice.isEmpty())
            line("  " + finding.advice);
        line();
    }
}

void Console::warn(const QString& message)
{
    writeTrouble("warning: " + message);
}

ExitCode Console::fail(const Error& error)
{
    writeTrouble(error.text());
    return ExitCode::Trouble;
}

int Console::finish(ExitCode code)
{
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
        code = errno == EPIPE ? ExitCode::Trouble : fail({"Cannot write the results: " + qt_error_string(errno) + '.'});
    return static_cast<int>(code);
}

QString Console::styled(const Phrase& text, const char* baseStyle) const
{
    if (!m_usesColour)
        return text.text();
    QString coloured;
    for (const Span& span : text.spans())
        coloured += QStringLiteral("\x1b[%1%2m").arg(baseStyle, terminalStyle(span.style)) + span.text;
    return coloured + "\x1b[0m";
}

ExitCode exitCodeFor(const Findings& findings)
{
    const auto isNote = [](const Finding& finding) { return finding.severity == Severity::Note; };
    return std::ranges::all_of(findings, isNote) ? ExitCode::Clean : ExitCode::Reported;
}

QJsonArray findingsJson(const Findings& findings)
{
    QJsonArray list;
    for (const Finding& finding : findings) {
        list.append(QJsonObject{{"kind", toQString(finding.kind)},
                                {"severity", toQString(nameOf(finding.severity))},
                                {"headline", finding.headline.text()},
                                {"steps", phrasesJson(finding.steps)},
                                {"items", phrasesJson(finding.items)},
                                {"items_left_out", static_cast<qint64>(finding.itemsLeftOut)},
                                {"advice", finding.advice.text()}});
    }
    return list;
}

QJsonArray phrasesJson(const std::vector<Phrase>& phrases)
{
    QJsonArray lines;
    for (const Phrase& phrase : phrases)
        lines.append(phrase.text());
    return lines;
}

} // namespace twinscope
