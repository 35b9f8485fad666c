// Turns the bytes of names into text. The engine keeps names as the file spells them, in UTF-8 or not.
#pragma once

#include <QString>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace twinscope {

// For JSON, whose writer does its own escaping.
inline QString toQString(std::string_view bytes)
{
    return QString::fromUtf8(bytes.data(), static_cast<qsizetype>(bytes.size()));
}

// For people: control characters and those that reorder text are spelt as escapes such as \n and \x1b.
QString displayText(const QString& text);
QString displayText(std::string_view bytes);

// "1,234"
QString groupedNumber(std::int64_t number);
QString groupedNumber(std::unsigned_integral auto number)
{
    return groupedNumber(static_cast<std::int64_t>(number));
}

// "1 op", "1,234 ops". The plural defaults to the singular with an s.
QString counted(std::integral auto count, const char* singular, const char* plural = nullptr)
{
    return groupedNumber(count) + u' ' +
           (count == 1 ? QString(singular)
            : plural   ? QString(plural)
                       : QString(singular) + u's');
}

// Takes the text up to the next separator off the front of `rest`, and the separator with it.
constexpr std::string_view takeUntil(std::string_view& rest, char separator)
{
    const std::string_view taken = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
    return taken;
}

// Other bytes stay as they are, so a million names need no decoding.
std::string withAsciiLowered(std::string_view bytes);

} // namespace twinscope
