// Collects the ops of the top level, or of one function or subgraph. Its ids are local to it.
#pragma once

#include "engine/graph/ScopeBuilder.h"

namespace twinscope {

class BodyBuilder;

struct CallSite {
    OpId op = OpId::None;
    const BodyBuilder* callee = nullptr;
    BodyRole role = BodyRole::Call;
    std::string_view attribute;
    std::vector<TensorId> arguments;     // For each parameter of the callee. Those left out are None.
    std::vector<TensorId> resultOutputs; // For each of its results, likewise.
    AttributeList attributes;            // Values for its AttributeReferences, tried before the op's own attributes.
};

// Every view that is handed in must point into the graph's arena or at a literal.
class BodyBuilder {
public:
    explicit BodyBuilder(std::string_view name = {});

    // Sets the op's outputs, and its kind if that is Other. Inputs may be set later, through op().
    OpId addOp(const Op& described, std::size_t outputCount);
    void reserve(std::size_t opCount);

    ScopeBuilder& scopes() { return m_scopes; }
    // Sets the op's scope and label from a name whose parts are separated by slashes.
    void placeByPath(Op& op, std::string_view path);

    Op& op(OpId id) { return m_ops[id]; }
    const Op& op(OpId id) const { return m_ops[id]; }
    Tensor& tensor(TensorId id) { return m_tensors[id]; }
    const Tensor& tensor(TensorId id) const { return m_tensors[id]; }
    IdRange<OpId> ops() const { return m_ops.ids(); }
    std::string_view name() const { return m_name; }

    std::vector<TensorId> parameters;
    std::vector<TensorId> results;
    std::vector<CallSite> calls; // Those of one op follow each other.
    std::vector<Oddity> oddities;

private:
    friend class BodyExpander;

    ScopeBuilder m_scopes;
    std::string_view m_name;
    IdVector<OpId, Op> m_ops;
    IdVector<TensorId, Tensor> m_tensors;
};

} // namespace twinscope
