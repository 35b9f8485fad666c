// A file's new content, as pieces of the old one and a few new bytes, so that weights are never held in memory.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace twinscope {

// Replaces `target`, which points into the source. An empty target inserts.
struct Edit {
    std::string_view target;
    std::string text;
};

using Edits = std::vector<Edit>;

class Splice {
public:
    Splice() = default;
    Splice(Splice&&) = default; // A copy would point into this one's new bytes.

    void keep(std::string_view bytes);
    void add(std::string bytes);
    // For bytes that depend on what follows them. Returns a place for fill().
    std::size_t reserve();
    void fill(std::size_t place, std::string bytes);

    std::span<const std::string_view> pieces() const { return m_pieces; }
    std::uint64_t size() const { return m_size; }
    std::string joined() const;

private:
    std::vector<std::string_view> m_pieces;
    std::deque<std::string> m_added;
    std::uint64_t m_size = 0;
};

// Edits must not overlap.
Splice splicedText(std::string_view source, Edits edits);

// For Protobuf's wire format: the lengths of all messages around an edit are put right. A target is either all the
// bytes of a string or message, or an empty view at the start of a message, where whole fields are inserted.
Splice splicedMessage(std::string_view message, Edits edits);

} // namespace twinscope
