// All that follows from names alone: each node's scope, and which node each input reads. It is made beside the ops.
#pragma once

#include "engine/frameworks/tensorflow/read/TensorReference.h"
#include "engine/graph/ScopeBuilder.h"

#include <stop_token>

namespace twinscope::tensorflow {

// It shares no cache line with the reader that holds it.
class alignas(cacheLinePair) NodeIndex {
public:
    struct Node {
        std::string_view name; // In the arena.
        std::uint32_t labelStart = 0;
        ScopeId scope = ScopeId::Root;
        std::uint32_t inputEnd = 0;
        bool hasPlainInputs = true; // Each names a node that there is, and none an output by its name.
    };
    struct Input {
        static constexpr std::uint32_t control = noId;

        OpId source = OpId::None; // The first node that has the name.
        std::uint32_t output = 0;
    };

    NodeIndex(ScopeBuilder& scopes, bool isFunction);

    void add(std::string_view name, OpId op);
    // The nodes have consecutive ids.
    void addNodes(std::span<const std::string_view> nodes, OpId first, Arena& arena, const std::stop_token& stop);

    const Node& node(std::size_t position) const { return m_nodes[position]; }
    std::span<const Input> inputsOf(std::size_t position) const;
    OpId named(std::string_view name) const { return m_byName.valueOr(name, OpId::None); }
    bool isRepeated(std::string_view name) const { return m_repeated.contains(name); }
    bool hasRepeatedNames() const { return !m_repeated.empty(); }
    // Of several nodes with one name, an input takes the nearest one before it.
    void prefer(std::string_view name, OpId op) { m_byName[name] = op; }
    OpsByName takeNames() { return std::move(m_byName); }

private:
    struct ForwardInput {
        std::string_view node;
        std::uint32_t input = 0;
        std::uint32_t reader = 0;
    };

    void addInput(std::string_view text, Node& reader);

    ScopeBuilder& m_scopes;
    bool m_isFunction;
    OpsByName m_byName;
    FlatMap<std::string_view, bool> m_repeated;
    std::vector<Node> m_nodes;
    std::vector<Input> m_inputs;
    std::vector<ForwardInput> m_forwardInputs; // Those that name a node which has not come yet.
};

} // namespace twinscope::tensorflow
