#include "engine/restore/KeyPath.h"

#include "engine/names/NameConventions.h"

#include <algorithm>

namespace twinscope {

KeyPath::KeyPath(Framework framework, std::string_view key)
    : name(withoutKeyMarks(key))
{
    for (const std::string_view part : nameParts(framework, name)) {
        // Keras numbers an object's layers with a hyphen, and TensorFlow may add a counter to that of Keras.
        std::string underscored(part);
        std::ranges::replace(underscored, '-', '_');
        const CountedName outer = splitCounter(framework, underscored);
        const CountedName inner = splitCounter(framework, outer.stem);
        counters.push_back(inner.counter.value_or(outer.counter.value_or(0)));
        counters.push_back(inner.counter ? outer.counter.value_or(0) : 0);
        const std::string_view separator = part.data() == name.data() ? "" : "/";
        path.append(separator).append(part);
        family.append(separator).append(inner.stem);
    }
}

std::string_view lastParts(std::string_view path, std::size_t count)
{
    for (std::size_t at = path.size(); at > 0; --at) {
        if (path[at - 1] == '/' && --count == 0)
            return path.substr(at);
    }
    return path;
}

std::pair<std::size_t, std::size_t> sizesBeforeSharedEnd(std::string_view first, std::string_view second)
{
    while (!first.empty() && !second.empty() && lastPart(first) == lastPart(second)) {
        first = parentPath(first);
        second = parentPath(second);
    }
    return {first.size(), second.size()};
}

std::string joinedPath(std::string_view front, std::string_view back)
{
    return std::string(front).append(front.empty() || back.empty() ? "" : "/").append(back);
}

} // namespace twinscope
