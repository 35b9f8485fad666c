// A file's bytes, mapped so that weights which are stepped over cost neither time nor memory.
#pragma once

#include "engine/base/Result.h"
#include "engine/containers/ReadError.h"

#include <functional>
#include <future>
#include <string_view>

namespace twinscope {

// The bytes are valid only during `use`, so nothing that it keeps may point into them. If the file shrinks meanwhile,
// the lost part reads as zeros. That, any other change, and a ReadError thrown by `use` end in an Error with the path.
Status withFileBytes(const QString& path, const std::function<void(std::string_view bytes)>& use);

// Starts work on a second thread, which may touch the bytes that this one is using until the future is gone.
std::future<void> readOnSecondThread(std::function<void()> work);

// "Cannot open PATH: cause (at byte 23)."
Error openingError(const QString& path, const ReadError& error, std::string_view bytes = {});

// Text as editors save it may start with a byte-order mark.
constexpr std::string_view withoutByteOrderMark(std::string_view text)
{
    return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

} // namespace twinscope
