// Collects the scopes of one body.
#pragma once

#include "engine/graph/Graph.h"

namespace twinscope {

struct PathPlace {
    ScopeId scope = ScopeId::Root;
    std::string_view label;
};

// It shares no cache line with its neighbours, since one thread may add scopes while another adds ops.
class alignas(cacheLinePair) ScopeBuilder {
public:
    ScopeId childScope(ScopeId parent, std::string_view name);
    // The scope and label of a name whose parts are separated by slashes. Scopes are added as needed.
    PathPlace placeOf(std::string_view path);

    std::span<const Scope> all() const { return m_scopes; }
    IdVector<ScopeId, Scope> take() { return std::move(m_scopes); }

private:
    struct Key {
        ScopeId parent;
        std::string_view name;
        bool operator==(const Key&) const = default;
    };
    struct KeyHash {
        std::size_t operator()(const Key& key) const { return hashMix(indexOf(key.parent), hashText(key.name)); }
    };
    // A scope with few children finds one by going through them, which costs less than a look into a large table.
    struct Family {
        ScopeId lastChild = ScopeId::None;
        ScopeId earlierSibling = ScopeId::None;
        std::uint8_t childCount = 0; // Of those that are chained. Any further ones are in the table.
        std::uint8_t depth = 0;
    };
    struct PathStep {
        std::size_t end; // Just past the slash, in m_lastPath.
        ScopeId scope;
    };

    IdVector<ScopeId, Scope> m_scopes{Scope()};
    IdVector<ScopeId, Family> m_families{Family()};
    FlatMap<Key, ScopeId, KeyHash> m_furtherChildren;
    // Neighbours in a file mostly share their scopes, so the last path saves nearly all look-ups.
    std::string_view m_lastPath;
    std::vector<PathStep> m_lastSteps;
};

} // namespace twinscope
