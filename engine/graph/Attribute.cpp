#include "engine/graph/Attribute.h"

namespace twinscope {

std::optional<std::int64_t> elementCountOf(std::span<const std::int64_t> dims)
{
    std::int64_t count = 1;
    for (const std::int64_t size : dims) {
        if (size < 0 || __builtin_mul_overflow(count, size, &count))
            return std::nullopt;
    }
    return count;
}

const AttributeValue* findAttribute(AttributeList attributes, std::string_view name)
{
    for (const Attribute* attribute : attributes) {
        if (attribute->name == name)
            return &attribute->value;
    }
    return nullptr;
}

} // namespace twinscope
