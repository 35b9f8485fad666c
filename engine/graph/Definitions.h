// Where the file defines each body. A graph has a copy of a function for each call, but its names are written once.
#pragma once

#include "engine/base/FlatMap.h"
#include "engine/graph/Graph.h"

namespace twinscope {

// A definition goes by the id of its first copy.
class Definitions {
public:
    explicit Definitions(const Graph& graph);

    std::span<const BodyId> all() const { return m_all; }
    // The same op in the first copy of its body.
    OpId firstCopyOf(OpId op) const;

    // Both give None for what the graph lacks. `ordinal` counts the subgraphs in one attribute of the node.
    BodyId function(std::string_view name, std::string_view domain = {}) const;
    BodyId subgraph(BodyId parent, std::int32_t position, std::string_view attribute, std::size_t ordinal) const;

private:
    struct Place {
        BodyId parent = BodyId::None; // None for a function.
        std::int32_t position = 0;
        std::string_view name; // Of the function, or of the attribute that holds the subgraph.
        std::size_t ordinal = 0;
        std::string_view domain; // Of an ONNX function, if a call tells it.
        bool operator==(const Place&) const = default;
    };
    struct PlaceHash {
        std::size_t operator()(const Place& place) const;
    };

    void add(BodyId body, const Place& place);
    void addBodiesOf(OpId call);

    const Graph& m_graph;
    std::vector<BodyId> m_all;
    IdVector<BodyId, BodyId> m_firstCopies;
    FlatMap<Place, BodyId, PlaceHash> m_byPlace;
};

} // namespace twinscope
