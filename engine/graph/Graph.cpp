#include "engine/graph/Graph.h"

#include <algorithm>

namespace twinscope {

constinit const OpNotes OpNotes::none;

const AttributeValue* Op::attribute(std::string_view attributeName) const
{
    const AttributeValue* own = findAttribute(attributes, attributeName);
    return own ? own : findAttribute(type->defaults, attributeName);
}

const Constant* Op::constant() const
{
    return kind == OpKind::Constant ? attributeAs<const Constant*>("value").value_or(nullptr) : nullptr;
}

std::span<const TensorId> Graph::argumentOf(TensorId parameter) const
{
    const Body& around = body(op(producer(parameter)).body);
    const auto [first, last] = std::equal_range(around.parameters.begin(), around.parameters.end(), parameter);
    return around.arguments.subspan(first - around.parameters.begin(), last - first);
}

bool isBookkeeping(const Graph& graph, const Attribute& attribute)
{
    const AttributeRole role = graph.dialect().opTable().roleOf(attribute.name);
    return std::holds_alternative<FunctionRef>(attribute.value) ||
           std::holds_alternative<FunctionList>(attribute.value) || role == AttributeRole::Note ||
           role == AttributeRole::Hint || role == AttributeRole::Link;
}

std::string Graph::tensorName(TensorId id) const
{
    if (!tensor(id).name.empty())
        return std::string(tensor(id).name);
    return std::string(op(producer(id)).name) + ':' + std::to_string(outputIndex(id));
}

std::string Graph::scopePath(ScopeId id) const
{
    if (id == ScopeId::Root)
        return {};
    const Scope& inner = scope(id);
    return (inner.parent == ScopeId::Root ? std::string() : scopePath(inner.parent) + '/').append(inner.name);
}

} // namespace twinscope
