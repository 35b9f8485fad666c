#include "engine/containers/JsonList.h"

#include "engine/containers/FormatLimits.h"
#include "engine/containers/ReadError.h"

#include <algorithm>
#include <utility>

namespace twinscope {
namespace {

// It only matches brackets and quotes. What lies between them is for the parser to judge.
class JsonCursor {
public:
    explicit JsonCursor(std::string_view text)
        : m_text(text)
    {
    }

    std::size_t position() const { return m_at; }

    bool sees(char mark)
    {
        while (m_at < m_text.size() && isSpace(m_text[m_at]))
            ++m_at;
        return m_at < m_text.size() && m_text[m_at] == mark;
    }

    bool take(char mark)
    {
        const bool isThere = sees(mark);
        m_at += isThere ? 1 : 0;
        return isThere;
    }

    // A string, a list or an object. Empty if the text has none here, or ends within it.
    std::string_view takeValue()
    {
        if (!sees('"') && !sees('[') && !sees('{'))
            return {};
        std::size_t depth = 0;
        for (std::size_t at = m_at; at < m_text.size(); ++at) {
            const char mark = m_text[at];
            if (mark == '[' || mark == '{') {
                ++depth;
            } else if (mark == '"' || mark == ']' || mark == '}') {
                at = mark == '"' ? closingQuote(at) : at;
                depth -= mark == '"' ? 0 : 1;
                if (depth == 0 && at < m_text.size()) {
                    const std::size_t start = std::exchange(m_at, at + 1);
                    return m_text.substr(start, m_at - start);
                }
            }
        }
        return {};
    }

private:
    static bool isSpace(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

    std::size_t closingQuote(std::size_t opening) const
    {
        std::size_t at = opening + 1;
        while (at < m_text.size() && m_text[at] != '"')
            at += m_text[at] == '\\' ? 2 : 1;
        return at;
    }

    std::string_view m_text;
    std::size_t m_at = 0;
};

bool enterList(JsonCursor& cursor, std::string_view key)
{
    const std::string quoted = std::string(1, '"').append(key) + '"';
    for (bool hasMember = cursor.take('{'); hasMember; hasMember = !cursor.takeValue().empty() && cursor.take(',')) {
        const bool isWanted = cursor.takeValue() == quoted;
        if (cursor.take(':') && isWanted)
            return cursor.take('[');
    }
    return false;
}

} // namespace

JsonList splitJsonList(std::string_view text, std::string_view key, const std::stop_token& stop)
{
    checkLimit(text.size(), limits::jsonBytes, "bytes of JSON");
    JsonCursor cursor(text);
    JsonList list;
    const bool hasList = enterList(cursor, key) && cursor.sees('{');
    const std::size_t start = cursor.position();
    std::size_t end = start;
    while (hasList) {
        checkStop(stop);
        const std::string_view item = cursor.takeValue();
        if (!cursor.take(',') || !cursor.sees('{'))
            break;
        list.leadingItems.push_back(item);
        checkLimit(list.leadingItems.size(), limits::fileOps, "ops");
        end = cursor.position();
    }
    const auto lineBreaks = static_cast<std::size_t>(std::ranges::count(text.substr(start, end - start), '\n'));
    list.rest.append(text.substr(0, start)).append(lineBreaks, '\n').append(text.substr(end));
    return list;
}

} // namespace twinscope
