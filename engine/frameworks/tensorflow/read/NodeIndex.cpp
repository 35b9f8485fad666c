#include "engine/frameworks/tensorflow/read/NodeIndex.h"

#include "engine/containers/FormatLimits.h"
#include "engine/containers/Wire.h"
#include "engine/frameworks/tensorflow/read/Messages.h"

namespace twinscope::tensorflow {

void NodeIndex::add(std::string_view name, OpId op)
{
    const auto [named, isNew] = m_byName.tryEmplace(name, {op});
    named->isRepeated = !isNew;
    m_hasRepeatedNames = m_hasRepeatedNames || !isNew;
}

void NodeIndex::addNodes(std::span<const std::string_view> nodes, OpId first, bool isFunction,
                         const std::stop_token& stop)
{
    m_byName.reserve(m_byName.size() + nodes.size());
    m_inputs.reserve(2 * nodes.size());
    m_inputEnds.reserve(nodes.size() + 1);
    m_inputEnds.assign(1, 0);
    // An input mostly names a node just before its own, whose entry is then still in the processor's cache.
    std::vector<std::size_t> readsAhead;
    for (std::size_t at = 0; at < nodes.size(); ++at) {
        checkStop(stop);
        std::string_view name;
        for (const WireField& field : WireFields(nodes[at])) {
            if (field.number == NodeDef::Name) {
                name = field.bytes;
            } else if (field.number == NodeDef::Input) {
                checkLimit(m_inputs.size() + 1, limits::fileEdges, "inputs and outputs");
                const std::string_view node = parseReference(field.bytes, isFunction).node;
                const OpId source = named(node).op;
                if (source == OpId::None)
                    readsAhead.push_back(m_inputs.size());
                m_inputs.push_back({field.bytes, source, node.size() == field.bytes.size()});
            }
        }
        m_inputEnds.push_back(m_inputs.size());
        add(name, idAt<OpId>(indexOf(first) + at));
    }
    for (const std::size_t at : readsAhead)
        m_inputs[at].source = named(parseReference(m_inputs[at].text, isFunction).node).op;
}

std::span<const NodeIndex::Input> NodeIndex::inputsOf(std::size_t position) const
{
    return std::span(m_inputs).subspan(m_inputEnds[position], m_inputEnds[position + 1] - m_inputEnds[position]);
}

} // namespace twinscope::tensorflow
