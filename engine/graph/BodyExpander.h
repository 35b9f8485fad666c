// Gives every call its own copy of the body that it calls, so that an OpId stands for a call path and an op.
#pragma once

#include "engine/graph/BodyBuilder.h"

#include <deque>
#include <unordered_set>

namespace twinscope {

class BodyExpander {
public:
    explicit BodyExpander(Graph& graph);

    // The first definition is the top level, and is moved from. Each of the others is copied at least once.
    void expand(std::deque<BodyBuilder>& definitions);

private:
    struct Instance {
        const BodyBuilder* definition;
        std::size_t firstTensor;
        std::size_t depth;
    };

    void adoptTopLevel(BodyBuilder& top);
    void expandPendingCalls();
    void expandCallsOf(BodyId caller);
    bool mayExpand(const BodyBuilder& callee, BodyId caller) const;
    BodyId copyBody(const BodyBuilder& definition, Body body, AttributeList given, std::size_t depth);
    AttributeList resolveReferences(AttributeList attributes, AttributeList given, OpId call);
    std::span<const TensorId> shifted(std::span<const TensorId> tensors, std::size_t offset, std::size_t count);

    Graph& m_graph;
    IdVector<BodyId, Instance> m_instances;
    std::unordered_set<const BodyBuilder*> m_copied;
    std::size_t m_nextCaller = 0;
    std::size_t m_copiedOps = 0;
    std::size_t m_copiedEdges = 0;
};

} // namespace twinscope
