// Checks that a file at a limit is let through, and that one just past it is refused.
#pragma once

#include <QString>

#include <functional>
#include <string>

namespace twinscope::testing {

// Protobuf that is damaged, and the reason for which it is refused.
inline constexpr const char* damagedField = "\x0f";
inline constexpr const char* invalidTag = "a field has an invalid tag";

QString pastLimit(std::size_t limit, const char* what);

// Where a whole model at the limit would be slow to build, the file has damage that is met only after the count.
// `atLimit` is then the reason for which it is refused, and otherwise empty.
void checkBothSides(std::size_t limit, const char* what, const QString& atLimit,
                    const std::function<std::string(std::size_t count)>& make);

// The same for the size of a file, which is `start` and then a hole.
void checkBothSizes(std::size_t limit, const char* what, const QString& atLimit, const QByteArray& start);

} // namespace twinscope::testing
