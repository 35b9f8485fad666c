#include "engine/findings/Phrase.h"

#include "engine/graph/OpIds.h"

#include <algorithm>

namespace twinscope {

Phrase::Phrase(const QString& text, SpanStyle style, std::vector<OpRef> targets)
{
    if (!text.isEmpty())
        m_spans.push_back({displayText(text), style, std::move(targets)});
}

Phrase::Phrase(std::string_view bytes, SpanStyle style, std::vector<OpRef> targets)
    : Phrase(toQString(bytes), style, std::move(targets))
{
}

Phrase::Phrase(const std::string& bytes)
    : Phrase(toQString(bytes))
{
}

Phrase::Phrase(const char* text)
    : Phrase(QString(text))
{
}

Phrase& Phrase::operator+=(const Phrase& more)
{
    m_spans.insert(m_spans.end(), more.m_spans.begin(), more.m_spans.end());
    return *this;
}

QString Phrase::text() const
{
    QString joined;
    for (const Span& span : m_spans)
        joined += span.text;
    return joined;
}

Phrase Phrase::format(const char* pattern, std::span<const Phrase> arguments)
{
    const std::string_view text = pattern;
    Phrase phrase;
    std::size_t start = 0;
    for (std::size_t at = 0; at + 1 < text.size(); ++at) {
        const auto argument = static_cast<std::size_t>(text[at + 1] - '1');
        if (text[at] != '%' || argument >= arguments.size())
            continue;
        phrase += text.substr(start, at - start);
        phrase += arguments[argument];
        start = at + 2;
    }
    return phrase += text.substr(start);
}

Phrase Phrase::onSide(Side side) const
{
    Phrase moved = *this;
    for (Span& span : moved.m_spans) {
        for (OpRef& target : span.targets)
            target.side = side;
    }
    return moved;
}

Phrase opLink(const Graph& graph, OpId op, Side side)
{
    return {qualifiedName(graph, op), SpanStyle::Name, {{side, op}}};
}

Phrase nameAgainst(std::string_view name, std::string_view other, const std::vector<OpRef>& targets)
{
    const QString own = toQString(name);
    const QString theirs = toQString(other);
    const qsizetype shorter = std::min(own.size(), theirs.size());
    qsizetype start = std::mismatch(own.begin(), own.begin() + shorter, theirs.begin()).first - own.begin();
    qsizetype tail =
        std::mismatch(own.rbegin(), own.rbegin() + (shorter - start), theirs.rbegin()).first - own.rbegin();

    // A word or a number is picked out whole: the 12 of dense_12 against dense_13, not its 2.
    const auto splitsWord = [&](qsizetype at) {
        return at > 0 && at < own.size() &&
               (own[at].isLowSurrogate() || (own[at - 1].isDigit() && own[at].isDigit()) ||
                (own[at - 1].isLetter() && own[at].isLower()));
    };
    while (splitsWord(start))
        --start;
    while (splitsWord(own.size() - tail))
        --tail;
    return Phrase(own.left(start), SpanStyle::Name, targets) +
           Phrase(own.mid(start, own.size() - tail - start), SpanStyle::Changed, targets) +
           Phrase(own.right(tail), SpanStyle::Name, targets);
}

} // namespace twinscope
