#include "engine/frameworks/onnx/read/OnnxBody.h"

#include "engine/containers/FormatLimits.h"
#include "engine/frameworks/onnx/read/OnnxFields.h"
#include "engine/frameworks/onnx/read/OnnxSource.h"
#include "engine/frameworks/onnx/read/OnnxTypes.h"

#include <array>

namespace twinscope::onnx {
namespace {

std::string_view valueName(std::string_view valueInfo)
{
    return findField(valueInfo, ValueInfoField::Name).bytes;
}

// How an op runs a subgraph: which of its inputs are the parameters, and which results are its outputs.
CallSite callOfSubgraph(const Op& op)
{
    const std::string_view type = op.type->domain.empty() ? op.type->name : std::string_view();
    CallSite call{.role = BodyRole::LoopBody,
                  .arguments = {op.inputs.begin(), op.inputs.end()},
                  .resultOutputs = {op.outputs.begin(), op.outputs.end()}};
    if (type == "If") {
        call.role = BodyRole::Branch;
        call.arguments.clear();
    } else if (type == "Loop") {
        // The first parameter counts the passes, and the first result says whether to go on.
        if (!call.arguments.empty())
            call.arguments.front() = TensorId::None;
        call.resultOutputs.insert(call.resultOutputs.begin(), TensorId::None);
    } else if (type == "Scan") {
        if (op.type->opset < 9 && !call.arguments.empty())
            call.arguments.erase(call.arguments.begin()); // The lengths of the sequences.
    } else if (type != "SequenceMap") {
        call = {.role = BodyRole::Other};
    }
    return call;
}

} // namespace

BodyReader::BodyReader(ModelContext& context, BodyBuilder& body, const Opsets& opsets)
    : m_context(context)
    , m_arena(context.builder.arena())
    , m_body(body)
    , m_opsets(opsets)
    , m_scopes(body, m_arena, {})
{
}

BodyReader::BodyReader(const BodyReader& outer, BodyBuilder& body, ScopeId scope)
    : m_context(outer.m_context)
    , m_arena(outer.m_arena)
    , m_body(body)
    , m_opsets(outer.m_opsets)
    , m_outer(&outer)
    , m_depth(outer.m_depth + 1)
    , m_scopes(body, m_arena, outer.m_scopes.fullPath(scope))
{
    checkLimit(m_depth, limits::nesting, "levels of nested subgraphs");
    checkLimit(++m_context.subgraphCount, limits::graphsInFile, "subgraphs");
}

void BodyReader::readGraph(std::string_view message)
{
    addInputsAndInitializers(message);
    addNodes(message, GraphField::Node);
    connectNodes();
    forEachMessage(message, GraphField::Output, [&](std::string_view info) {
        countEdges(1);
        m_body.results.push_back(lookUp(valueName(info), OpId::None));
    });
    for (const std::uint32_t number : {GraphField::ValueInfo, GraphField::Output, GraphField::Input})
        storeTypes(message, number);
    m_scopes.placeTheRest();
}

void BodyReader::readFunction(std::string_view message)
{
    forEachMessage(message, FunctionField::Input, [&](std::string_view name) {
        m_body.parameters.push_back(addSynthetic(syntheticType::parameter, name));
    });
    addNodes(message, FunctionField::Node);
    connectNodes();
    forEachMessage(message, FunctionField::Output, [&](std::string_view name) {
        countEdges(1);
        m_body.results.push_back(lookUp(name, OpId::None));
    });
    storeTypes(message, FunctionField::ValueInfo);
    m_scopes.placeTheRest();
}

// Until IR 4 every initializer had to be listed as an input too. Since then, it is a default that a caller may
// override. Either way, it is shown as a weight.
void BodyReader::addInputsAndInitializers(std::string_view graph)
{
    std::vector<NamedConstant> initializers;
    FlatMap<std::string_view, bool> isAlsoInput; // For each initializer.
    for (const WireField& field : WireFields(graph)) {
        if (field.number != GraphField::Initializer && field.number != GraphField::SparseInitializer)
            continue;
        checkLimit(initializers.size() + 1, limits::fileOps, "ops");
        checkStop(m_context.stop);
        ValueReader& values = m_context.values;
        const bool isSparse = field.number == GraphField::SparseInitializer;
        initializers.push_back(isSparse ? values.sparseTensor(field.bytes) : values.tensor(field.bytes));
        isAlsoInput.tryEmplace(initializers.back().name);
    }
    forEachMessage(graph, GraphField::Input, [&](std::string_view info) {
        const std::string_view name = valueName(info);
        if (bool* isInput = isAlsoInput.find(name))
            *isInput = true;
        else if (m_outer)
            m_body.parameters.push_back(addSynthetic(syntheticType::parameter, name));
        else
            addSynthetic(syntheticType::input, name);
    });
    for (const NamedConstant& initializer : initializers) {
        const TensorId stored = addInitializer(initializer);
        if (!m_outer && m_context.irVersion >= 4 && isAlsoInput[initializer.name])
            m_context.builder.addOverridableInput(stored);
    }
}

TensorId BodyReader::addInitializer(const NamedConstant& initializer)
{
    const std::array<const Attribute*, 1> attributes = {m_arena.make(Attribute{"value", initializer.value})};
    return addSynthetic(syntheticType::initializer, initializer.name, m_arena.copyList(attributes));
}

TensorId BodyReader::addSynthetic(std::string_view type, std::string_view name, AttributeList attributes)
{
    checkLimit(++m_context.opCount, limits::fileOps, "ops");
    checkStop(m_context.stop);
    const OpId id =
        m_body.addOp({.name = m_arena.copy(name), .type = m_context.builder.opType(type), .attributes = attributes}, 1);
    m_scopes.place(id);
    const Op& op = m_body.op(id);
    define(op.outputs[0], op.name);
    return op.outputs[0];
}

void BodyReader::addNodes(std::string_view message, std::uint32_t number)
{
    const std::size_t count = countFields(message, number);
    checkLimit(m_context.opCount += count, limits::fileOps, "ops");
    m_body.reserve(m_body.ops().size() + count);
    m_values.reserve(m_values.size() + count);
    m_nodes.reserve(count);
    forEachMessage(message, number, [&](std::string_view node) {
        checkStop(m_context.stop);
        addNode(readNode(node));
    });
}

BodyReader::NodeFields BodyReader::readNode(std::string_view message)
{
    NodeFields node;
    m_outputNames.clear();
    m_attributes.clear();
    for (const WireField& field : WireFields(message)) {
        switch (field.number) {
        case NodeField::Input:
            countEdges(1);
            m_inputNames.push_back(field.bytes);
            ++node.pending.inputCount;
            break;
        case NodeField::Output:
            countEdges(1);
            m_outputNames.push_back(m_arena.copy(field.bytes));
            break;
        case NodeField::Name:
            node.name = m_arena.copy(field.bytes);
            break;
        case NodeField::OpType:
            node.type.name = field.bytes;
            break;
        case NodeField::Domain:
            node.type.domain = field.bytes;
            break;
        case NodeField::Overload:
            node.type.overload = field.bytes;
            break;
        case NodeField::Attribute:
            m_attributes.push_back(m_context.values.attribute(field.bytes, node.pending.subgraphs));
            break;
        case NodeField::DocString:
            node.source = sourceFromDocString(field.bytes);
            break;
        case NodeField::Metadata: {
            const std::string_view key = findField(field.bytes, MetadataField::Key).bytes;
            if (key == "pkg.torch.onnx.name_scopes")
                node.moduleList = findField(field.bytes, MetadataField::Value).bytes;
            else if (key == "pkg.torch.onnx.stack_trace")
                node.source = sourceFromStackTrace(findField(field.bytes, MetadataField::Value).bytes);
            break;
        }
        default:
            break;
        }
    }
    checkLimit(m_outputNames.size(), limits::opOutputs, "outputs of one op");
    return node;
}

void BodyReader::addNode(NodeFields node)
{
    const Callee& callee = m_context.library.resolve(node.type, m_opsets);
    if (callee.type->row->kind == OpKind::Constant) {
        for (const Attribute*& attribute : m_attributes)
            attribute = m_context.values.asConstantValue(attribute);
    }
    const OpId id = m_body.addOp({.name = node.name,
                                  .type = callee.type,
                                  .notes = OpNotes{.source = m_arena.copy(node.source)}.keptIn(m_arena),
                                  .attributes = m_arena.copyList(m_attributes),
                                  .position = static_cast<std::int32_t>(m_nodes.size())},
                                 m_outputNames.size());
    if (callee.oddity)
        m_body.oddities.push_back({*callee.oddity, id, callee.type->name});
    for (std::size_t at = 0; at < m_outputNames.size(); ++at)
        define(m_body.op(id).outputs[at], m_outputNames[at]);
    m_scopes.place(id, {m_outputNames.empty() ? std::string_view() : m_outputNames.front(), node.moduleList});
    node.pending.op = id;
    node.pending.function = callee.function;
    m_nodes.push_back(std::move(node.pending));
}

void BodyReader::define(TensorId tensor, std::string_view name)
{
    if (name.empty())
        return;
    m_body.tensor(tensor).name = name;
    if (const auto [value, isNew] = m_values.tryEmplace(name, {.tensor = tensor}); !isNew) {
        value->doubt = Oddity::Kind::AmbiguousInput;
        m_hasAmbiguousValues = true;
    }
}

void BodyReader::connectNodes()
{
    std::span<const std::string_view> names = m_inputNames;
    for (PendingNode& node : m_nodes) {
        checkStop(m_context.stop);
        // The file's order of attributes is arbitrary, but branches are listed as the op takes them.
        std::stable_partition(node.subgraphs.begin(), node.subgraphs.end(),
                              [](const Subgraph& graph) { return graph.attribute != "else_branch"; });
        connect(node, names.first(node.inputCount));
        names = names.subspan(node.inputCount);
        if (!m_hasAmbiguousValues)
            continue;
        // A name that is given twice means its latest value, as it would in a program.
        for (const TensorId output : m_body.op(node.op).outputs) {
            if (Value* value = m_values.find(m_body.tensor(output).name))
                value->tensor = output;
        }
    }
}

void BodyReader::connect(const PendingNode& node, std::span<const std::string_view> inputNames)
{
    const std::span<TensorId> declared = m_arena.allocate<TensorId>(inputNames.size());
    std::ranges::transform(inputNames, declared.begin(), [&](std::string_view name) { return lookUp(name, node.op); });
    m_body.op(node.op).inputs = declared;
    if (node.function) {
        const IdRange<TensorId> outputs = m_body.op(node.op).outputs;
        m_body.calls.push_back({.op = node.op,
                                .callee = node.function,
                                .arguments = {declared.begin(), declared.end()},
                                .resultOutputs = {outputs.begin(), outputs.end()}});
    }
    if (node.subgraphs.empty())
        return;

    FlatMap<TensorId, bool> captured;
    for (const Subgraph& subgraph : node.subgraphs)
        addSubgraph(node.op, subgraph, captured);
    std::vector<TensorId> inputs(declared.begin(), declared.end());
    for (const auto& entry : captured)
        inputs.push_back(entry.first);
    m_body.op(node.op).inputs = m_arena.copyList(inputs);
    m_body.op(node.op).captureCount = static_cast<std::uint32_t>(captured.size());
}

void BodyReader::addSubgraph(OpId id, const Subgraph& subgraph, FlatMap<TensorId, bool>& captured)
{
    BodyBuilder& body = m_context.builder.define(m_arena.copy(findField(subgraph.message, GraphField::Name).bytes));
    BodyReader reader(*this, body, m_body.op(id).scope);
    reader.readGraph(subgraph.message);

    CallSite call = callOfSubgraph(m_body.op(id));
    countEdges(call.arguments.size() + call.resultOutputs.size() + reader.m_captured.size());
    call.op = id;
    call.callee = &body;
    call.attribute = subgraph.attribute;
    call.arguments.resize(body.parameters.size() - reader.m_captured.size(), TensorId::None);
    for (const std::string_view name : reader.m_captured) {
        call.arguments.push_back(lookUp(name, id));
        captured[call.arguments.back()] = true;
    }
    m_body.calls.push_back(std::move(call));
}

// `reader` is None for a result of the body.
TensorId BodyReader::lookUp(std::string_view name, OpId reader)
{
    if (name.empty())
        return TensorId::None;
    const Value* known = m_values.find(name);
    const Value& value = known ? *known : addStandIn(name);
    if (value.doubt) {
        const Tensor& tensor = m_body.tensor(value.tensor);
        m_body.oddities.push_back({*value.doubt, reader == OpId::None ? tensor.producer : reader, tensor.name});
    }
    return value.tensor;
}

// For a name that the body does not define: an outer value, or one that the file lacks.
const BodyReader::Value& BodyReader::addStandIn(std::string_view name)
{
    if (isVisibleOutside(name)) {
        m_body.parameters.push_back(addSynthetic(syntheticType::parameter, name));
        m_captured.push_back(name);
    } else {
        addSynthetic(syntheticType::missing, name);
        m_values[name].doubt = Oddity::Kind::MissingInput;
    }
    return m_values[name];
}

bool BodyReader::isVisibleOutside(std::string_view name) const
{
    for (const BodyReader* outer = m_outer; outer; outer = outer->m_outer) {
        if (outer->m_values.contains(name))
            return true;
    }
    return false;
}

void BodyReader::storeTypes(std::string_view message, std::uint32_t number)
{
    forEachMessage(message, number, [&](std::string_view info) {
        checkStop(m_context.stop);
        const Value* value = m_values.find(valueName(info));
        if (!value)
            return;
        const StoredType type = readStoredType(findField(info, ValueInfoField::Type).bytes, m_arena);
        m_context.values.countItems(1 + type.shape.dims.size());
        const StoredType*& stored = m_body.tensor(value->tensor).stored;
        if (type.shape.hasRank || (!stored && type.type != DataType::Unknown))
            stored = m_arena.make(type);
    });
}

void BodyReader::countEdges(std::size_t count)
{
    checkLimit(m_context.edgeCount += count, limits::fileEdges, "inputs and outputs of ops");
}

} // namespace twinscope::onnx
