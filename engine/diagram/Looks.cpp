#include "engine/diagram/Looks.h"

#include "engine/align/ValueHash.h"
#include "engine/names/Naming.h"

namespace twinscope {
namespace {

Look lookOfAttribute(const Graph& graph, const Attribute& attribute)
{
    const AttributeRole role = graph.dialect().opTable().roleOf(attribute.name);
    if (std::holds_alternative<const Constant*>(attribute.value) || isBookkeeping(graph, attribute) ||
        role == AttributeRole::Seed)
        return {};
    const std::uint64_t hash = hashMix(hashText(attribute.name), hashOf(attribute.value));
    const bool isSize = role == AttributeRole::Width || std::holds_alternative<StoredShape>(attribute.value);
    return isSize ? Look{.sizes = hash} : Look{.ops = hash};
}

// Ops share equal attributes, so each is hashed once.
Look lookOfOp(const Graph& graph, const Shapes& shapes, const Op& op, FlatMap<const Attribute*, Look>& known)
{
    Look look{hashMix(op.type->index, op.inputs.size())};
    for (const Attribute* attribute : op.attributes) {
        const auto [own, isNew] = known.tryEmplace(attribute);
        if (isNew)
            *own = lookOfAttribute(graph, *attribute);
        look = {look.ops + own->ops, look.sizes + own->sizes};
    }
    for (const TensorId input : op.inputs)
        look.sizes = hashMix(look.sizes, input == TensorId::None ? 0 : shapes.hash(input));
    for (const TensorId output : op.outputs)
        look.sizes = hashMix(look.sizes, shapes.hash(output));
    return look;
}

} // namespace

OpLooks findOpLooks(const Document& document, std::span<const Side> sides)
{
    OpLooks looks;
    FlatMap<const Attribute*, Look> attributeLooks;
    for (const Side side : sides) {
        const Graph& graph = document.graph(side);
        const Shapes& shapes = document.shapes(side);
        reserveLarge(looks.ops[side], graph.ops().size());
        for (const OpId op : graph.ops())
            looks.ops[side].add(lookOfOp(graph, shapes, graph.op(op), attributeLooks));
        looks.scopeNames[side].reserve(graph.scopes().size());
        for (const ScopeId scope : graph.scopes())
            looks.scopeNames[side].add(hashWithoutNumbers(graph.scope(scope).name));
    }
    return looks;
}

} // namespace twinscope
