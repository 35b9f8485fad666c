#include "engine/frameworks/tensorflow/read/NodeIndex.h"

#include "engine/containers/FormatLimits.h"
#include "engine/containers/Wire.h"
#include "engine/frameworks/tensorflow/read/Messages.h"
#include "engine/frameworks/tensorflow/read/Prefetch.h"

namespace twinscope::tensorflow {

NodeIndex::NodeIndex(ScopeBuilder& scopes, bool isFunction)
    : m_scopes(scopes)
    , m_isFunction(isFunction)
{
}

void NodeIndex::add(std::string_view name, OpId op)
{
    if (!m_byName.tryEmplace(name, op).second)
        m_repeated[name] = true;
}

void NodeIndex::addNodes(std::span<const std::string_view> nodes, OpId first, Arena& arena, const std::stop_token& stop)
{
    m_byName.reserve(m_byName.size() + nodes.size());
    reserveLarge(m_nodes, nodes.size());
    reserveLarge(m_inputs, 2 * nodes.size());
    for (const std::string_view bytes : nodes) {
        checkStop(stop);
        prefetchLaterNode(nodes, m_nodes.size());
        Node node;
        for (const WireField& field : WireFields(bytes)) {
            if (field.number == NodeDef::Name) {
                node.name = field.bytes;
                m_byName.prefetch(node.name);
            } else if (field.number == NodeDef::Input) {
                addInput(field.bytes, node);
            }
        }
        node.name = arena.copy(node.name);
        const PathPlace place = m_scopes.placeOf(node.name);
        node.labelStart = static_cast<std::uint32_t>(node.name.size() - place.label.size());
        node.scope = place.scope;
        node.inputEnd = static_cast<std::uint32_t>(m_inputs.size());
        add(node.name, idAt<OpId>(indexOf(first) + m_nodes.size()));
        m_nodes.push_back(node);
    }
    for (const auto& [name, input, reader] : std::exchange(m_forwardInputs, {})) {
        m_inputs[input].source = named(name);
        m_nodes[reader].hasPlainInputs &= m_inputs[input].source != OpId::None;
    }
}

// An input mostly names a node just before its own, whose entry is then still in the processor's cache.
void NodeIndex::addInput(std::string_view text, Node& reader)
{
    checkLimit(m_inputs.size() + 1, limits::fileEdges, "inputs and outputs");
    const TensorReference reference = parseReference(text, m_isFunction);
    const OpId source = named(reference.node);
    if (source == OpId::None)
        m_forwardInputs.push_back(
            {reference.node, static_cast<std::uint32_t>(m_inputs.size()), static_cast<std::uint32_t>(m_nodes.size())});
    reader.hasPlainInputs &= reference.argument.empty() && reference.index < Input::control;
    m_inputs.push_back({source, reference.isControl ? Input::control : static_cast<std::uint32_t>(reference.index)});
}

std::span<const NodeIndex::Input> NodeIndex::inputsOf(std::size_t position) const
{
    const std::size_t start = position == 0 ? 0 : m_nodes[position - 1].inputEnd;
    return std::span(m_inputs).subspan(start, m_nodes[position].inputEnd - start);
}

} // namespace twinscope::tensorflow
