// Turns the bytes of names into text. The engine keeps names as the file spells them, in UTF-8 or not.
#pragma once

#include <QString>

#include <cstdint>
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

// "1 op", "1,234 ops". The plural defaults to the singular with an s.
QString counted(std::int64_t count, const char* singular, const char* plural = nullptr);

} // namespace twinscope
