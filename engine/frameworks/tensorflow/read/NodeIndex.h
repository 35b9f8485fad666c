// Which node has each name, and so which node each input reads. It needs only the file, so it is made beside the ops.
#pragma once

#include "engine/base/FlatMap.h"
#include "engine/frameworks/tensorflow/read/TensorReference.h"
#include "engine/graph/Graph.h"

#include <stop_token>

namespace twinscope::tensorflow {

class NodeIndex {
public:
    struct Named {
        OpId op = OpId::None;
        bool isRepeated = false;
    };
    struct Input {
        std::string_view text;
        OpId source = OpId::None; // The first node that has the name.
        bool isPlainName = false; // It reads that node's first output.
    };

    void add(std::string_view name, OpId op);
    // The nodes have consecutive ids.
    void addNodes(std::span<const std::string_view> nodes, OpId first, bool isFunction, const std::stop_token& stop);

    Named named(std::string_view name) const { return m_byName.valueOr(name, {}); }
    std::span<const Input> inputsOf(std::size_t position) const;
    bool hasRepeatedNames() const { return m_hasRepeatedNames; }
    // Of several nodes with one name, an input takes the nearest one before it.
    void prefer(std::string_view name, OpId op) { m_byName[name].op = op; }

private:
    FlatMap<std::string_view, Named> m_byName;
    std::vector<Input> m_inputs;
    std::vector<std::size_t> m_inputEnds;
    bool m_hasRepeatedNames = false;
};

} // namespace twinscope::tensorflow
