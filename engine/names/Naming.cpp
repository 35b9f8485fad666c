#include "engine/names/Naming.h"

#include "engine/base/Hash.h"
#include "engine/base/SharedPrefix.h"
#include "engine/base/Text.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

namespace twinscope {
namespace {

bool isDecimalDigit(char c)
{
    return c >= '0' && c <= '9';
}

std::uint64_t addLetter(std::uint64_t hash, char c)
{
    return isDecimalDigit(c) || c == '_' || c == '.'
               ? hash
               : hash * 0x100000001b3ULL + (static_cast<unsigned char>(c) | 0x20U);
}

std::vector<std::string_view> splitAt(std::string_view separators, std::string_view name)
{
    constexpr std::size_t usualDepth = 12;
    std::vector<std::string_view> parts;
    parts.reserve(usualDepth);
    const auto nextMark = [&, hasOnlySlashes = separators == "/"](std::size_t from) {
        const auto isMark = [&](char c) { return c == '/' || std::ranges::find(separators, c) != separators.end(); };
        return hasOnlySlashes
                   ? name.find('/', from)
                   : static_cast<std::size_t>(std::ranges::find_if(name.substr(from), isMark) - name.begin());
    };
    std::size_t start = 0;
    for (std::size_t at = nextMark(0); at < name.size(); at = nextMark(at + 1)) {
        const bool beforeDigit = name[at] != '#' && at + 1 < name.size() && isDecimalDigit(name[at + 1]);
        if (name[at] == '/' || !beforeDigit) {
            parts.push_back(name.substr(start, at - start));
            start = at + 1;
        }
    }
    parts.push_back(name.substr(start));
    return parts;
}

} // namespace

Naming::Naming(const NamingStyle& style)
    : m_style(style)
{
}

std::vector<std::string_view> Naming::parts(std::string_view name) const
{
    return splitAt(m_style.separators, name);
}

std::vector<std::string_view> Naming::parts(const Op& op) const
{
    return splitAt(op.isSynthetic() ? m_style.valueSeparators : m_style.separators, op.name);
}

CountedName splitNumber(std::string_view name)
{
    if (name.empty() || !isDecimalDigit(name.back()))
        return {name, std::nullopt};
    const std::size_t digits = name.rend() - std::find_if_not(name.rbegin(), name.rend(), isDecimalDigit);
    const std::size_t stemSize = name.substr(0, digits).find_last_not_of("_.") + 1;
    std::int64_t counter = 0;
    if (stemSize == 0 || std::from_chars(name.data() + digits, name.data() + name.size(), counter).ec != std::errc())
        return {name, std::nullopt};
    return {name.substr(0, stemSize), counter};
}

CountedName Naming::splitCounter(std::string_view name) const
{
    const CountedName split = splitNumber(name);
    const bool isSetOff = split.counter && name[split.stem.size()] == '_';
    return isSetOff || !m_style.counterNeedsUnderscore ? split : CountedName{name, std::nullopt};
}

std::string Naming::withoutCounters(std::string_view name) const
{
    std::string plain;
    for (const std::string_view part : parts(name)) {
        CountedName split = splitCounter(part);
        while (split.counter) // Keras's dense_1 becomes dense_1_1 when TensorFlow has given that name out.
            split = splitCounter(split.stem);
        plain.append(split.stem).append(name.substr(part.data() + part.size() - name.data(), 1));
    }
    return plain;
}

std::string Naming::collisionKey(std::string_view name) const
{
    return m_style.ignoresCase ? withAsciiLowered(name) : std::string(name);
}

std::string_view Naming::wholeOfPartition(std::string_view name) const
{
    const std::optional<DerivedName> derived = splitDerivedName(name);
    return derived && derived->kind == DerivedKind::Partition ? derived->owner : name;
}

std::string Naming::defaultName(const Op& op, std::size_t /*opsBefore*/) const
{
    const std::string_view type =
        op.type->name.substr(std::min(op.type->name.find_first_not_of('_'), op.type->name.size()));
    return std::string(type) + '_' + std::to_string(op.position);
}

std::uint32_t hashWithoutNumbers(std::string_view name)
{
    return static_cast<std::uint32_t>(
        hashMix(std::accumulate(name.begin(), name.end(), std::uint64_t{0}, addLetter), 0));
}

std::uint32_t PathHasher::withoutNumbers(std::string_view name)
{
    const std::size_t shared = sharedPrefixLength(name, std::exchange(m_lastName, name));
    m_states.resize(std::max(m_states.size(), name.size() + 1));
    for (std::size_t at = shared; at < name.size(); ++at)
        m_states[at + 1] = addLetter(m_states[at], name[at]);
    return static_cast<std::uint32_t>(hashMix(m_states[name.size()], 0));
}

std::string_view lastPart(std::string_view path)
{
    return path.substr(path.rfind('/') + 1);
}

std::string_view parentPath(std::string_view path)
{
    const std::size_t slash = path.rfind('/');
    return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

} // namespace twinscope
