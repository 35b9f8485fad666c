// Takes a long list of objects out of a JSON text, to be parsed one by one. The parser cannot be stopped within a text,
// and its result takes several times the text's size.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

namespace twinscope {

struct JsonList {
    std::vector<std::string_view> leadingItems;
    std::string
        rest; // The text without those, but with their line breaks. The list's last item stays, as does any fault.
};

// The list is under `key` in the outermost object. Throws ReadError as soon as it passes the limit on ops.
JsonList splitJsonList(std::string_view text, std::string_view key, const std::stop_token& stop);

} // namespace twinscope
