// States many renames as the few edits that they have in common.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace twinscope::pytorch {

// Whole parts of a stored key, and what the model has in their place. Either may be empty.
struct KeyEdit {
    enum class Place : std::uint8_t {
        Front,
        Inside,
        End,
        Index, // `from` is the list's path in the model, and `moves` are its items' old and new numbers.
    };

    Place place = Place::Front;
    std::string from;
    std::string to;
    std::vector<std::pair<std::string, std::string>> moves;
    std::size_t keyCount = 0;
};

using KeyRename = std::pair<std::string_view, std::string_view>; // From the stored key to the wanted one.

// The edit that most keys have comes first.
std::vector<KeyEdit> keyEdits(std::span<const KeyRename> renames);

} // namespace twinscope::pytorch
