#include "engine/graph/BodyBuilder.h"

namespace twinscope {

BodyBuilder::BodyBuilder(std::string_view name)
    : m_name(name)
{
}

OpId BodyBuilder::addOp(const Op& described, std::size_t outputCount)
{
    const auto id = idAt<OpId>(m_ops.size());
    Op& op = m_ops.emplace_back(described);
    op.outputs = {m_tensors.size(), outputCount};
    if (op.kind == OpKind::Other)
        op.kind = op.type->row->kind;
    if (op.label.empty())
        op.label = op.name;
    for (std::size_t output = 0; output < outputCount; ++output)
        m_tensors.push_back({.producer = id});
    return id;
}

void BodyBuilder::reserve(std::size_t opCount)
{
    reserveLarge(m_ops, opCount);
    reserveLarge(m_tensors, opCount + opCount / 4);
}

void BodyBuilder::placeByPath(Op& op, std::string_view path)
{
    const PathPlace place = m_scopes.placeOf(path);
    op.scope = place.scope;
    op.label = place.label;
}

} // namespace twinscope
