#include "engine/graph/Graph.h"

namespace twinscope {

const AttributeValue* Op::attribute(std::string_view attributeName) const
{
    const AttributeValue* own = findAttribute(attributes, attributeName);
    return own ? own : findAttribute(type->defaults, attributeName);
}

const Constant* Op::constant() const
{
    return family == OpFamily::Constant ? attributeAs<const Constant*>("value").value_or(nullptr) : nullptr;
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
