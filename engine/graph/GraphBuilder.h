// How a reader makes a Graph: it describes each body once, and finish() gives every call its own copy.
#pragma once

#include "engine/graph/BodyBuilder.h"

#include <deque>
#include <map>
#include <tuple>

namespace twinscope {

class GraphBuilder {
public:
    explicit GraphBuilder(const Dialect& dialect);

    Arena& arena() { return m_graph->m_arena; }
    void setVersion(int version) { m_graph->m_version = version; }
    void setUsesNumpyShapes(bool uses) { m_graph->m_usesNumpyShapes = uses; }

    // The same arguments give the same type. The reader may fill in its defaults. The strings are copied.
    OpType* opType(std::string_view name, std::string_view domain = {}, int opset = 0);

    BodyBuilder& top() { return m_bodies.front(); }
    BodyBuilder& define(std::string_view name) { return m_bodies.emplace_back(name); }
    // The ids of the top level stay as they are, so the entry's tensor is one of top()'s.
    void addSignature(const SignatureEntry& entry) { m_graph->m_signatures.push_back(entry); }
    void setLoadingOps(const LoadingOps& ops) { m_graph->m_loadingOps = ops; }
    void addOverridableInput(TensorId stored) { m_graph->m_overridableInputs.push_back(stored); }
    void declare(const Declaration& declaration) { m_graph->m_declarations.push_back(declaration); }
    void setDistinctNames(OpsByName names) { m_graph->m_distinctNames = std::move(names); }
    void setDetails(std::any details) { m_graph->m_details = std::move(details); }

    GraphPtr finish() &&;

private:
    void indexKinds();
    void indexEdges();
    void sortBodies();

    std::shared_ptr<Graph> m_graph;
    std::deque<BodyBuilder> m_bodies;
    std::map<std::tuple<std::string_view, std::string_view, int>, OpType*> m_opTypes;
};

} // namespace twinscope
