// A line of explanation whose parts can be styled and can link to ops. It is plain text, never markup.
#pragma once

#include "engine/base/Text.h"
#include "engine/graph/Side.h"

#include <concepts>

namespace twinscope {

enum class SpanStyle : std::uint8_t { Plain, Name, Changed, Symbol, Unknown, Command };

struct Span {
    QString text;
    SpanStyle style = SpanStyle::Plain;
    std::vector<OpRef> targets; // The ops that a click selects.
};

// The constructors are implicit so that say() takes any of these. Each makes its text safe to display.
class Phrase {
public:
    Phrase() = default;
    Phrase(const QString& text, SpanStyle style = SpanStyle::Plain, std::vector<OpRef> targets = {});
    Phrase(std::string_view bytes, SpanStyle style = SpanStyle::Plain, std::vector<OpRef> targets = {});
    Phrase(const std::string& bytes);
    Phrase(const char* text);
    template <std::integral Number>
    Phrase(Number number)
        : Phrase(QString::number(number))
    {
    }

    Phrase& operator+=(const Phrase& more);
    friend Phrase operator+(Phrase phrase, const Phrase& more) { return phrase += more; }

    const std::vector<Span>& spans() const { return m_spans; }
    bool isEmpty() const { return m_spans.empty(); }
    QString text() const;

    // Replaces %1 to %9 in our own pattern. A % in an argument stays as it is.
    static Phrase format(const char* pattern, std::span<const Phrase> arguments);
    // The same words, with every link moved to the given side.
    Phrase onSide(Side side) const;

private:
    std::vector<Span> m_spans;
};

template <typename... Arguments>
Phrase say(const char* pattern, const Arguments&... arguments)
{
    return Phrase::format(pattern, std::array<Phrase, sizeof...(Arguments)>{Phrase(arguments)...});
}

// An op's qualified name, linked to it.
Phrase opLink(const Graph& graph, OpId op, Side side = Side::Left);

// `name`, with the part in which it differs from `other` picked out: the _1 of Squeeze_1 against Squeeze.
Phrase nameAgainst(std::string_view name, std::string_view other, const std::vector<OpRef>& targets = {});

} // namespace twinscope
