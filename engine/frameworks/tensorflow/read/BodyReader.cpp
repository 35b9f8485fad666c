#include "engine/frameworks/tensorflow/read/BodyReader.h"

#include "engine/containers/FileBytes.h"
#include "engine/containers/Wire.h"
#include "engine/frameworks/tensorflow/read/Calls.h"
#include "engine/frameworks/tensorflow/read/Prefetch.h"
#include "engine/frameworks/tensorflow/read/TorchTrace.h"

namespace twinscope::tensorflow {

// The fields that differ from node to node.
struct BodyReader::NodeHead {
    std::string_view name;
    std::string_view type;
    std::size_t inputCount = 0;

    bool take(const WireField& field)
    {
        if (field.number == NodeDef::Name)
            name = field.bytes;
        else if (field.number == NodeDef::Op)
            type = field.bytes;
        else if (field.number == NodeDef::Input)
            ++inputCount;
        else
            return false;
        return true;
    }
    bool isTracedInput() const { return inputCount == 0 && type == tracedTerminal; }
};

BodyReader::BodyReader(GraphContext& context, BodyBuilder& body, bool isFunction)
    : m_index(body.scopes(), isFunction)
    , m_context(context)
    , m_arena(context.graph.arena())
    , m_body(body)
    , m_isFunction(isFunction)
{
}

void BodyReader::addParameter(const Argument& argument, AttributeList attributes, const StoredShape& shape)
{
    m_context.countOps(1);
    const OpType* type = m_context.signatures[syntheticType::parameter].type;
    // For a resource, the shape that is recorded may be its variable's.
    const StoredType* stored = storedType(argument.type, argument.type == DataType::Resource ? StoredShape() : shape);
    const OpId id = addOp({.name = argument.name, .type = type, .attributes = attributes}, {&stored, 1});
    m_body.placeByPath(m_body.op(id), argument.name);
    m_index.add(argument.name, id);
    m_body.parameters.push_back(m_body.op(id).outputs[0]);
}

void BodyReader::readNodes(std::span<const std::string_view> nodes, std::span<const std::string_view> usedOutside)
{
    constexpr std::size_t worthAThread = 2000;
    m_nodes = nodes;
    m_usedOutside = usedOutside;
    const IdRange<OpId> ids(m_body.ops().size(), nodes.size());
    const auto index = [&] { m_index.addNodes(nodes, ids[0], m_context.nameArena, m_context.stop); };
    std::future<void> indexing =
        nodes.size() < worthAThread ? std::async(std::launch::deferred, index) : readOnSecondThread(index);
    m_body.reserve(m_body.ops().size() + nodes.size());
    for (std::size_t at = 0; at < nodes.size(); ++at) {
        checkStop(m_context.stop);
        prefetchLaterNode(nodes, at);
        addNode(nodes[at], static_cast<std::int32_t>(at));
    }
    indexing.get();
    for (std::size_t at = 0; at < nodes.size(); ++at) {
        checkStop(m_context.stop);
        const NodeIndex::Node& node = m_index.node(at);
        if (!node.hasPlainInputs || m_index.hasRepeatedNames() || !connectByIndex(m_index.inputsOf(at)))
            connectByName(ids[at], nodes[at]);
        Op& op = m_body.op(ids[at]);
        op.name = node.name;
        op.label = node.name.substr(node.labelStart);
        op.scope = node.scope;
        op.inputs = m_arena.copyList(m_tensors);
        op.controlInputs = m_arena.copyList(m_controls);
        if (m_mayCall[at])
            addCalls(m_context, m_body, ids[at]);
        if (m_index.hasRepeatedNames())
            m_index.prefer(node.name, ids[at]);
    }
}

void BodyReader::leaveNamesToGraph()
{
    if (!m_index.hasRepeatedNames())
        m_context.graph.setDistinctNames(m_index.takeNames());
}

void BodyReader::addNode(std::string_view node, std::int32_t position)
{
    NodeHead head;
    std::string_view settings = node;
    for (auto field = WireFields(node).begin(); field != WireFields::end() && head.take(*field); ++field)
        settings.remove_prefix((*field).whole.size());
    const NodeForm& form = formOf(head, settings);
    m_context.countEdges(head.inputCount);
    m_mayCall.push_back(form.mayCall);

    const OpSignature& signature = *form.signature;
    const std::string_view source = m_context.sources.find(head.name, m_body.name());
    const Op op{.name = head.name, // Until the index has a copy.
                .type = signature.type,
                .notes = source.empty() ? form.notes : OpNotes{form.notes->device, source}.keptIn(m_arena),
                .attributes = form.attributes,
                .position = position};
    const auto id = idAt<OpId>(m_body.ops().size());
    if (form.outputs)
        addOp(op, *form.outputs);
    else
        addOpWithUsedOutputs(op, form);
    if (head.type == tracedTerminal && !form.isTracedInput)
        m_body.results.push_back(m_body.op(id).outputs[0]);
    if (!signature.isBuiltIn && !signature.isTraced && !form.isTracedInput && op.type->row->kind != OpKind::Call)
        m_body.oddities.push_back({Oddity::Kind::ForeignOp, id, op.type->name});
}

// Fields may come in any order, so some of the head may be among the settings.
const NodeForm& BodyReader::formOf(NodeHead& head, std::string_view settings)
{
    const NodeFormKey key{head.type, settings};
    bool isShared = settings.size() <= longestSharedEntry && head.type != tracedTerminal;
    if (const NodeForm* known = isShared ? m_context.forms.valueOr(key, nullptr) : nullptr)
        return *known;

    NodeForm& form = m_lastForm = {};
    m_attributes.clear();
    for (const WireField& field : WireFields(settings)) {
        if (head.take(field)) {
            isShared = false;
        } else if (field.number == NodeDef::Attr) {
            m_attributes.push_back(m_context.attributes.attribute(field.bytes));
            checkLimit(m_attributes.size(), limits::opAttributes, "attributes of one op");
        } else if (field.number == NodeDef::Device && !field.bytes.empty()) {
            const OpNotes*& notes = m_context.notesByDevice[field.bytes];
            form.notes = notes = notes ? notes : OpNotes{m_arena.copy(field.bytes)}.keptIn(m_arena);
        }
    }
    form.isTracedInput = head.isTracedInput();
    form.signature = &m_context.signatures[form.isTracedInput ? syntheticType::input : head.type];
    form.attributes = takeAttributes(form.outputShapes);
    form.mayCall = mayCall(*form.signature->type, form.attributes);
    if (const auto count = form.signature->tensorCount({.type = form.signature->type, .attributes = form.attributes}))
        form.outputs = outputTypes(form, *count, true);
    if (isShared)
        m_context.forms[key] = m_arena.make(form);
    return form;
}

// The shapes that an exporter recorded belong to the outputs. The rest are sorted, since a map has no order.
AttributeList BodyReader::takeAttributes(ShapeList& outputShapes)
{
    std::erase_if(m_attributes, [&](const Attribute* attribute) {
        if (attribute->name != "_output_shapes")
            return false;
        if (const auto* shapes = std::get_if<ShapeList>(&attribute->value))
            outputShapes = *shapes;
        return true;
    });
    std::ranges::sort(m_attributes, {}, &Attribute::name);
    return m_arena.copyList(m_attributes);
}

std::span<const StoredType*> BodyReader::outputTypes(const NodeForm& form, std::size_t count, bool hasKnownOrder)
{
    checkLimit(count, limits::opOutputs, "outputs of one op");
    const OpSignature& signature = *form.signature;
    const Op op{.type = signature.type, .attributes = form.attributes};
    const std::span<const StoredType*> types = m_arena.allocate<const StoredType*>(count);
    const bool hasShapes = hasKnownOrder && form.outputShapes.size() == count;
    std::size_t next = 0;
    const auto store = [&](DataType type) {
        types[next] = storedType(type, hasShapes ? form.outputShapes[next] : StoredShape());
        ++next;
    };
    if (signature.tensorCount(op)) {
        for (const Argument& argument : signature.outputs) {
            for (std::size_t at = 0, tensors = argument.tensorCount(op).value_or(0); at < tensors; ++at)
                store(argument.tensorType(op, at));
        }
    }
    while (next < count)
        store(DataType::Unknown);
    if (signature.isTraced && form.outputShapes.empty() && isTracedPythonValue(op.type->name))
        types[0] = storedType(DataType::Unknown, {.hasRank = true});
    return types;
}

OpId BodyReader::addOp(const Op& op, std::span<const StoredType* const> outputs)
{
    m_context.countEdges(outputs.size());
    const OpId id = m_body.addOp(op, outputs.size());
    for (std::size_t at = 0; at < outputs.size(); ++at)
        m_body.tensor(m_body.op(id).outputs[at]).stored = outputs[at];
    return id;
}

void BodyReader::addOpWithUsedOutputs(const Op& op, const NodeForm& form)
{
    if (!m_usedOutputs)
        indexUsedOutputs();
    const UsedOutputs& used = (*m_usedOutputs)[op.name];
    const std::size_t count = std::max({std::size_t{1}, form.outputShapes.size(), used.count, used.named.size()});
    const OpId id = addOp(op, outputTypes(form, count, count == 1 || used.named.empty()));
    for (std::size_t at = 0; at < used.named.size(); ++at)
        m_body.tensor(m_body.op(id).outputs[at]).name = used.named[at];
}

void BodyReader::indexUsedOutputs()
{
    FlatMap<std::string_view, UsedOutputs>& byNode = m_usedOutputs.emplace();
    const auto note = [&](std::string_view text) {
        const TensorReference reference = parseReference(text, m_isFunction);
        if (reference.argument.empty() && reference.index == 0)
            return;
        UsedOutputs& used = byNode[reference.node];
        if (reference.argument.empty())
            used.count = std::max(used.count, reference.index + 1);
        else if (m_namedOutputIndex.tryEmplace(text, used.named.size()).second)
            used.named.push_back(m_arena.copy(text));
    };
    std::size_t inputCount = 0;
    for (const std::string_view node : m_nodes) {
        for (const WireField& field : WireFields(node)) {
            if (field.number != NodeDef::Input)
                continue;
            checkLimit(++inputCount, limits::fileEdges, "inputs and outputs");
            note(field.bytes);
        }
    }
    std::ranges::for_each(m_usedOutside, note);
}

const StoredType* BodyReader::storedType(DataType type, const StoredShape& shape)
{
    if (shape.hasRank)
        return m_arena.make(StoredType{.type = type, .shape = shape});
    const StoredType*& shared = m_context.shapelessTypes[type];
    if (!shared && type != DataType::Unknown)
        shared = m_arena.make(StoredType{.type = type});
    return shared;
}

// False if an input asks for an output that its node lacks.
bool BodyReader::connectByIndex(std::span<const NodeIndex::Input> inputs)
{
    m_tensors.clear();
    m_controls.clear();
    for (const auto [source, output] : inputs) {
        if (output == NodeIndex::Input::control)
            m_controls.push_back(source);
        else if (const IdRange<TensorId> outputs = m_body.op(source).outputs; output < outputs.size())
            m_tensors.push_back(outputs[output]);
        else
            return false;
    }
    return true;
}

void BodyReader::connectByName(OpId id, std::string_view node)
{
    m_tensors.clear();
    m_controls.clear();
    for (const WireField& field : WireFields(node)) {
        if (field.number != NodeDef::Input)
            continue;
        const std::string_view text = field.bytes;
        const TensorReference reference = parseReference(text, m_isFunction);
        OpId source = m_index.named(reference.node);
        TensorId tensor = reference.isControl ? TensorId::None : outputOf(source, reference, text);
        if (reference.isControl ? source == OpId::None : tensor == TensorId::None) {
            if (m_context.signatures.of(m_body.op(id)).isTraced) // A trace leaves out the modules that it reads from.
                continue;
            source = missingOp(reference, text);
            tensor = m_body.op(source).outputs[0];
            m_body.oddities.push_back({Oddity::Kind::MissingInput, id, m_body.op(source).name});
        } else if (m_index.isRepeated(reference.node)) {
            m_body.oddities.push_back({Oddity::Kind::AmbiguousInput, id, m_arena.copy(reference.node)});
        }
        if (reference.isControl)
            m_controls.push_back(source);
        else
            m_tensors.push_back(tensor);
    }
}

TensorId BodyReader::findTensor(std::string_view text)
{
    const TensorReference reference = parseReference(text, m_isFunction);
    return outputOf(m_index.named(reference.node), reference, text);
}

TensorId BodyReader::outputOf(OpId id, const TensorReference& reference, std::string_view text)
{
    if (id == OpId::None)
        return TensorId::None;
    const Op& op = m_body.op(id);
    std::size_t index = reference.index;
    if (!reference.argument.empty() && !op.outputs.empty() && !m_body.tensor(op.outputs[0]).name.empty()) {
        index = m_namedOutputIndex.valueOr(text, op.outputs.size());
    } else if (!reference.argument.empty()) {
        const OpSignature& signature = m_context.signatures.of(op);
        const std::size_t* argument = signature.outputByName.find(reference.argument);
        if (!argument || index >= signature.outputs[*argument].tensorCount(op).value_or(0))
            return TensorId::None;
        index += signature.tensorsBefore(*argument, op).value_or(op.outputs.size());
    }
    return index < op.outputs.size() ? op.outputs[index] : TensorId::None;
}

// One op stands for each absent tensor, however many nodes read it.
OpId BodyReader::missingOp(const TensorReference& reference, std::string_view text)
{
    const bool isWholeNode = reference.index == 0 && m_index.named(reference.node) == OpId::None;
    const std::string_view name = isWholeNode ? reference.node : text;
    const auto [id, isNew] = m_missing.tryEmplace(name, idAt<OpId>(m_body.ops().size()));
    if (isNew) {
        m_context.countOps(1);
        Op op{.name = m_arena.copy(name), .type = m_context.signatures[syntheticType::missing].type};
        m_body.placeByPath(op, op.name);
        m_body.tensor(m_body.op(m_body.addOp(op, 1)).outputs[0]).name = isWholeNode ? std::string_view() : op.name;
    }
    return *id;
}

} // namespace twinscope::tensorflow
