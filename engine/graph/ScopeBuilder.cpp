#include "engine/graph/ScopeBuilder.h"

#include "engine/base/SharedPrefix.h"
#include "engine/graph/GraphLimits.h"

namespace twinscope {

ScopeId ScopeBuilder::childScope(ScopeId parent, std::string_view name)
{
    constexpr std::uint8_t mostChained = 12;
    Family& family = m_families[parent];
    if (family.depth >= limits::scopeDepth)
        return parent;
    for (ScopeId child = family.lastChild; child != ScopeId::None; child = m_families[child].earlierSibling) {
        if (m_scopes[child].name == name)
            return child;
    }
    const auto id = idAt<ScopeId>(m_scopes.size());
    Family added{.depth = static_cast<std::uint8_t>(family.depth + 1)};
    if (family.childCount < mostChained) {
        added.earlierSibling = std::exchange(family.lastChild, id);
        ++family.childCount;
    } else if (const auto [known, isNew] = m_furtherChildren.tryEmplace({parent, name}, id); !isNew) {
        return *known;
    }
    m_families.add(added);
    return m_scopes.add({.name = name, .parent = parent});
}

PathPlace ScopeBuilder::placeOf(std::string_view path)
{
    const std::size_t shared = sharedPrefixLength(path, m_lastPath);
    while (!m_lastSteps.empty() && (m_lastSteps.back().end > shared || m_lastSteps.back().end == path.size()))
        m_lastSteps.pop_back();
    PathStep at = m_lastSteps.empty() ? PathStep{0, ScopeId::Root} : m_lastSteps.back();
    while (m_lastSteps.size() < limits::scopeDepth) {
        const std::size_t slash = path.find('/', at.end);
        if (slash == std::string_view::npos || slash + 1 == path.size())
            break;
        const std::string_view part = path.substr(at.end, slash - at.end);
        at = {slash + 1, part.empty() ? at.scope : childScope(at.scope, part)};
        m_lastSteps.push_back(at);
    }
    m_lastPath = path;
    return {at.scope, path.substr(at.end)};
}

} // namespace twinscope
