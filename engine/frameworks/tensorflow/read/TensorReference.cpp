#include "engine/frameworks/tensorflow/read/TensorReference.h"

#include <charconv>
#include <cstdint>

namespace twinscope::tensorflow {

TensorReference parseReference(std::string_view text, bool isInFunction)
{
    if (text.starts_with('^'))
        return {.node = text.substr(1), .isControl = true};
    TensorReference reference{.node = text};
    std::size_t beforeDigits = text.size() - 1;
    while (beforeDigits != std::string_view::npos && text[beforeDigits] >= '0' && text[beforeDigits] <= '9')
        --beforeDigits;
    std::uint32_t index = 0;
    if (beforeDigits != std::string_view::npos && text[beforeDigits] == ':' &&
        std::from_chars(text.data() + beforeDigits + 1, text.data() + text.size(), index).ec == std::errc())
        reference = {.node = text.substr(0, beforeDigits), .index = index};
    if (const std::size_t colon = isInFunction ? reference.node.rfind(':') : text.npos; colon != text.npos) {
        reference.argument = reference.node.substr(colon + 1);
        reference.node = reference.node.substr(0, colon);
    }
    return reference;
}

} // namespace twinscope::tensorflow
