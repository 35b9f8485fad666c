#include "engine/graph/BodyExpander.h"

#include "engine/graph/GraphLimits.h"

namespace twinscope {

BodyExpander::BodyExpander(Graph& graph)
    : m_graph(graph)
{
}

void BodyExpander::expand(std::deque<BodyBuilder>& definitions)
{
    adoptTopLevel(definitions.front());
    expandPendingCalls();

    std::unordered_set<const BodyBuilder*> called;
    for (const BodyBuilder& definition : definitions) {
        for (const CallSite& call : definition.calls)
            called.insert(call.callee);
    }
    ScopeId library = ScopeId::None;
    // Functions that nothing names go first, since copying them reaches most of the rest.
    for (const bool takeCalled : {false, true}) {
        for (const BodyBuilder& definition : definitions) {
            if (m_copied.contains(&definition) || called.contains(&definition) != takeCalled)
                continue;
            if (library == ScopeId::None)
                library = m_graph.m_scopes.add({.name = "(library)", .parent = ScopeId::Root});
            const ScopeId scope = m_graph.m_scopes.add({.name = definition.name(), .parent = library});
            copyBody(definition, {.role = BodyRole::Uncalled, .scope = scope}, {}, 1);
            expandPendingCalls();
        }
    }
}

void BodyExpander::adoptTopLevel(BodyBuilder& top)
{
    m_graph.m_ops = std::move(top.m_ops);
    m_graph.m_tensors = std::move(top.m_tensors);
    m_graph.m_scopes = top.m_scopes.take();
    m_graph.m_oddities = std::move(top.oddities);
    m_graph.m_bodies.add({.ops = m_graph.ops(),
                          .results = m_graph.m_arena.copyList(top.results),
                          .resultOutputs = shifted({}, 0, top.results.size())});
    m_instances.add({&top, 0, 0});
    m_copied.insert(&top);
}

// Breadth first, so that the limits close the deepest calls rather than the last ones.
void BodyExpander::expandPendingCalls()
{
    for (; m_nextCaller < m_instances.size(); ++m_nextCaller)
        expandCallsOf(idAt<BodyId>(m_nextCaller));
}

void BodyExpander::expandCallsOf(BodyId caller)
{
    const Instance instance = m_instances[caller];
    const std::vector<CallSite>& calls = instance.definition->calls;
    ScopeId callScope = ScopeId::None;
    for (std::size_t at = 0; at < calls.size(); ++at) {
        const CallSite& site = calls[at];
        const BodyBuilder& callee = *site.callee;
        const OpId call = m_graph.body(caller).ops[indexOf(site.op)];
        if (!mayExpand(callee, caller)) {
            m_graph.m_oddities.push_back({Oddity::Kind::CallNotExpanded, call, callee.name()});
            continue;
        }
        if (callScope == ScopeId::None || m_graph.scope(callScope).call != call)
            callScope = m_graph.m_scopes.add({m_graph.op(call).label, m_graph.op(call).scope, call});
        const auto hasNeighbour = [&](const auto& isLike) {
            return (at > 0 && isLike(calls[at - 1])) || (at + 1 < calls.size() && isLike(calls[at + 1]));
        };
        const bool hasSiblings = hasNeighbour([&](const CallSite& other) { return other.op == site.op; });
        const bool namedByAttribute = !site.attribute.empty() && !hasNeighbour([&](const CallSite& other) {
            return other.op == site.op && other.attribute == site.attribute;
        });
        const ScopeId scope = hasSiblings
                                  ? m_graph.m_scopes.add({namedByAttribute ? site.attribute : callee.name(), callScope})
                                  : callScope;
        copyBody(callee,
                 {.role = site.role,
                  .call = call,
                  .attribute = site.attribute,
                  .scope = scope,
                  .arguments = shifted(site.arguments, instance.firstTensor, callee.parameters.size()),
                  .resultOutputs = shifted(site.resultOutputs, instance.firstTensor, callee.results.size())},
                 resolveReferences(site.attributes, {}, m_graph.body(caller).call), instance.depth + 1);
    }
}

bool BodyExpander::mayExpand(const BodyBuilder& callee, BodyId caller) const
{
    if (m_instances[caller].depth >= limits::callDepth)
        return false;
    if (m_copiedOps + callee.m_ops.size() > limits::expandedOps || m_copiedEdges > limits::expandedEdges)
        return false;
    for (BodyId outer = caller;; outer = m_graph.op(m_graph.body(outer).call).body) {
        if (m_instances[outer].definition == &callee)
            return false;
        if (m_graph.body(outer).call == OpId::None)
            return true;
    }
}

BodyId BodyExpander::copyBody(const BodyBuilder& definition, Body body, AttributeList given, std::size_t depth)
{
    const std::size_t firstOp = m_graph.m_ops.size();
    const std::size_t firstTensor = m_graph.m_tensors.size();
    const std::size_t scopeOffset = m_graph.m_scopes.size() - 1; // The definition's root is the body's own scope.
    const auto id = idAt<BodyId>(m_graph.m_bodies.size());
    const auto opOf = [&](OpId local) { return idAt<OpId>(firstOp + indexOf(local)); };
    const auto scopeOf = [&](ScopeId local) {
        return local == ScopeId::Root ? body.scope : idAt<ScopeId>(scopeOffset + indexOf(local));
    };

    for (const Scope& scope : definition.m_scopes.all().subspan(1))
        m_graph.m_scopes.add({.name = scope.name, .parent = scopeOf(scope.parent)});
    for (Tensor tensor : definition.m_tensors) {
        tensor.producer = opOf(tensor.producer);
        m_graph.m_tensors.add(tensor);
    }
    for (Op op : definition.m_ops) {
        const std::span<OpId> controlInputs = m_graph.m_arena.allocate<OpId>(op.controlInputs.size());
        std::ranges::transform(op.controlInputs, controlInputs.begin(), opOf);
        op.controlInputs = controlInputs;
        op.inputs = shifted(op.inputs, firstTensor, op.inputs.size());
        op.outputs = {firstTensor + indexOf(op.outputs[0]), op.outputs.size()};
        op.attributes = resolveReferences(op.attributes, given, body.call);
        op.scope = scopeOf(op.scope);
        op.body = id;
        m_graph.m_ops.push_back(op);
        m_copiedEdges += op.inputs.size() + controlInputs.size() + op.outputs.size() + op.attributes.size();
    }
    if (m_copied.insert(&definition).second) {
        for (const Oddity& oddity : definition.oddities)
            m_graph.m_oddities.push_back({oddity.kind, opOf(oddity.op), oddity.detail});
    }

    body.name = definition.name();
    body.ops = {firstOp, definition.m_ops.size()};
    body.parameters = shifted(definition.parameters, firstTensor, definition.parameters.size());
    body.results = shifted(definition.results, firstTensor, definition.results.size());
    if (body.call == OpId::None) {
        body.arguments = shifted({}, 0, body.parameters.size());
        body.resultOutputs = shifted({}, 0, body.results.size());
    }
    m_copiedOps += body.ops.size() + 1; // An empty body counts too, or calls of it would be free.
    m_copiedEdges += body.parameters.size() + body.results.size() + definition.m_scopes.all().size();
    m_instances.add({&definition, firstTensor, depth});
    return m_graph.m_bodies.add(body);
}

// A subgraph inside a function sees that function's attributes, so the search goes on outwards through such calls.
AttributeList BodyExpander::resolveReferences(AttributeList attributes, AttributeList given, OpId call)
{
    const auto isReference = [](const Attribute* attribute) {
        return std::holds_alternative<AttributeReference>(attribute->value);
    };
    if (call == OpId::None || std::ranges::none_of(attributes, isReference))
        return attributes;
    OpId function = call;
    while (m_graph.op(function).category() == OpCategory::Control &&
           m_graph.body(m_graph.op(function).body).call != OpId::None)
        function = m_graph.body(m_graph.op(function).body).call;

    std::vector<const Attribute*> resolved;
    for (const Attribute* attribute : attributes) {
        if (!isReference(attribute)) {
            resolved.push_back(attribute);
            continue;
        }
        const std::string_view name = std::get<AttributeReference>(attribute->value).name;
        const AttributeValue* value = findAttribute(given, name);
        value = value ? value : m_graph.op(function).attribute(name);
        if (value) // An attribute that the call leaves out is left out here too.
            resolved.push_back(m_graph.m_arena.make(Attribute{attribute->name, *value}));
    }
    return m_graph.m_arena.copyList(resolved);
}

// Exactly `count` ids: the given ones moved by `offset`, then None.
std::span<const TensorId> BodyExpander::shifted(std::span<const TensorId> tensors, std::size_t offset,
                                                std::size_t count)
{
    const std::span<TensorId> moved = m_graph.m_arena.allocate<TensorId>(count);
    for (std::size_t at = 0; at < count; ++at) {
        const bool isGiven = at < tensors.size() && tensors[at] != TensorId::None;
        moved[at] = isGiven ? idAt<TensorId>(offset + indexOf(tensors[at])) : TensorId::None;
    }
    return moved;
}

} // namespace twinscope
