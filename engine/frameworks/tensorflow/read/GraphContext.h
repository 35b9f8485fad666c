// What the bodies of one graph share while they are read.
#pragma once

#include "engine/containers/FormatLimits.h"
#include "engine/containers/ReadError.h"
#include "engine/frameworks/tensorflow/Dialect.h"
#include "engine/frameworks/tensorflow/read/OpSignatures.h"
#include "engine/frameworks/tensorflow/read/SourceLocations.h"

namespace twinscope::tensorflow {

struct LibraryFunction {
    BodyBuilder* body = nullptr;
    std::size_t parameterCount = 0;
    std::size_t resultCount = 0;
    bool hasListArguments = false; // Then its parameters and results are not one tensor each.
};

// All that follows from a node's type and settings, and so is shared by the many nodes that have the same.
struct NodeForm {
    const OpSignature* signature = nullptr;
    const OpNotes* notes = &OpNotes::none;
    AttributeList attributes;
    ShapeList outputShapes;
    std::optional<std::span<const StoredType*>> outputs; // Empty where the type does not tell how many there are.
    bool isTracedInput = false;
    bool mayCall = false;
};

struct NodeFormKey {
    std::string_view type;
    std::string_view settings; // The node's bytes after its name, type and inputs.

    bool operator==(const NodeFormKey&) const = default;
    struct Hasher {
        std::size_t operator()(const NodeFormKey& key) const
        {
            return hashMix(hashText(key.type), hashText(key.settings));
        }
    };
};

struct GraphContext {
    GraphContext(MappedFile file, std::string_view debugInfo, std::stop_token stopToken)
        : attributes(graph.arena(), std::move(file))
        , sources(debugInfo, graph.arena())
        , stop(std::move(stopToken))
    {
    }

    void countOps(std::size_t count) { checkLimit(opCount += count, limits::fileOps, "ops"); }
    void countEdges(std::size_t count) { checkLimit(edgeCount += count, limits::fileEdges, "inputs and outputs"); }

    GraphBuilder graph{dialect()};
    Arena& nameArena = graph.arena().branch();
    AttributeDecoder attributes;
    OpSignatures signatures{graph, attributes};
    SourceLocations sources;
    std::stop_token stop;
    FlatMap<std::string_view, LibraryFunction> functions;
    FlatMap<std::string_view, const OpNotes*> notesByDevice;
    FlatMap<NodeFormKey, const NodeForm*, NodeFormKey::Hasher> forms;
    FlatMap<DataType, const StoredType*> shapelessTypes;
    std::size_t opCount = 0;
    std::size_t edgeCount = 0;
};

} // namespace twinscope::tensorflow
