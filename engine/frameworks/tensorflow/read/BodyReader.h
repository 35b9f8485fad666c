// Turns the nodes of a graph or of one function into ops, and their inputs into edges. No node is ever dropped.
#pragma once

#include "engine/frameworks/tensorflow/read/GraphContext.h"
#include "engine/frameworks/tensorflow/read/NodeIndex.h"

namespace twinscope::tensorflow {

class BodyReader {
public:
    BodyReader(GraphContext& context, BodyBuilder& body, bool isFunction);

    void addParameter(const Argument& argument, AttributeList attributes, const StoredShape& shape);
    // `usedOutside` are the tensors that results or signatures name.
    void readNodes(std::span<const std::string_view> nodes, std::span<const std::string_view> usedOutside);

    TensorId findTensor(std::string_view text); // None if there is no such tensor.
    OpId findOp(std::string_view text) const { return m_index.named(parseReference(text).node); }
    // For the top level, once nothing more is to be found.
    void leaveNamesToGraph();

private:
    struct NodeHead;
    // The outputs that inputs ask of a node whose type does not tell how many it has.
    struct UsedOutputs {
        std::size_t count = 0;
        std::vector<std::string_view> named; // In a function, where only a signature could give their order.
    };

    void addNode(std::string_view node, std::int32_t position);
    const NodeForm& formOf(NodeHead& head, std::string_view settings); // Valid until the next call.
    AttributeList takeAttributes(ShapeList& outputShapes);
    std::span<const StoredType*> outputTypes(const NodeForm& form, std::size_t count, bool hasKnownOrder);
    OpId addOp(const Op& op, std::span<const StoredType* const> outputs);
    void addOpWithUsedOutputs(const Op& op, const NodeForm& form);
    void indexUsedOutputs();
    const StoredType* storedType(DataType type, const StoredShape& shape);

    bool connectByIndex(std::span<const NodeIndex::Input> inputs);
    void connectByName(OpId id, std::string_view node);
    TensorId outputOf(OpId id, const TensorReference& reference, std::string_view text);
    OpId missingOp(const TensorReference& reference, std::string_view text);

    NodeIndex m_index;
    GraphContext& m_context;
    Arena& m_arena;
    BodyBuilder& m_body;
    bool m_isFunction;
    std::span<const std::string_view> m_nodes;
    std::span<const std::string_view> m_usedOutside;

    std::vector<bool> m_mayCall; // By position.
    FlatMap<std::string_view, OpId> m_missing;
    std::optional<FlatMap<std::string_view, UsedOutputs>> m_usedOutputs; // Made when first needed.
    FlatMap<std::string_view, std::size_t> m_namedOutputIndex;

    // Kept between nodes, to save allocations.
    NodeForm m_lastForm;
    std::vector<const Attribute*> m_attributes;
    std::vector<TensorId> m_tensors;
    std::vector<OpId> m_controls;
};

} // namespace twinscope::tensorflow
