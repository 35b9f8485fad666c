#include "engine/frameworks/tensorflow/read/GraphDecoder.h"

#include "engine/base/Text.h"
#include "engine/containers/Wire.h"
#include "engine/frameworks/tensorflow/read/BodyReader.h"
#include "engine/frameworks/tensorflow/read/FileFormats.h"
#include "engine/frameworks/tensorflow/read/Prefetch.h"

namespace twinscope::tensorflow {
namespace {

using Messages = std::vector<std::string_view>;

Messages repeatedField(std::string_view message, FieldNumber number, const char* what)
{
    Messages found;
    for (const WireField& field : WireFields(message)) {
        if (field.number == number)
            found.push_back(field.bytes);
        checkLimit(found.size(), limits::fileOps, what);
    }
    return found;
}

// The fields of a GraphDef. Protobuf merges a message that comes twice, as when two files were joined.
struct GraphFields {
    explicit GraphFields(std::string_view graphDef)
    {
        for (const WireField& field : WireFields(graphDef)) {
            if (field.number == GraphDef::Node) {
                nodes.push_back(field.bytes);
                prefetchAfter(field.whole, graphDef);
            } else if (field.number == GraphDef::Library) {
                std::ranges::copy(repeatedField(field.bytes, FunctionLibrary::Function, "ops"),
                                  std::back_inserter(functions));
                std::ranges::copy(repeatedField(field.bytes, FunctionLibrary::Gradient, "ops"),
                                  std::back_inserter(gradients));
            } else if (field.number == GraphDef::Versions) {
                producer = static_cast<int>(findField(field.bytes, VersionDef::Producer).value);
            } else if (field.number == GraphDef::DebugInfo) {
                debugInfo = field.bytes;
            }
            checkLimit(nodes.size(), limits::fileOps, "ops");
            checkLimit(functions.size(), limits::graphsInFile, "functions");
        }
    }

    Messages nodes;
    Messages functions;
    Messages gradients;
    std::string_view debugInfo;
    int producer = 0;
};

BodyBuilder& declareFunction(GraphContext& context, std::string_view function)
{
    const std::string_view signature = findField(function, FunctionDef::Signature).bytes;
    Arena& arena = context.graph.arena();
    LibraryFunction declared{&context.graph.define(arena.copy(findField(signature, OpDef::Name).bytes))};
    for (const WireField& field : WireFields(signature)) {
        if (field.number != OpDef::InputArg && field.number != OpDef::OutputArg)
            continue;
        context.countEdges(1);
        ++(field.number == OpDef::InputArg ? declared.parameterCount : declared.resultCount);
        declared.hasListArguments |= decodeArgument(field.bytes, arena).isList();
    }
    context.signatures.define(signature, OpKind::Call);
    context.functions.tryEmplace(declared.body->name(), declared);
    return *declared.body;
}

ShapeList shapesIn(AttributeList attributes, std::string_view name)
{
    const auto* shapes = std::get_if<ShapeList>(findAttribute(attributes, name));
    return shapes ? *shapes : ShapeList();
}

void readParameters(GraphContext& context, BodyReader& reader, std::string_view function)
{
    FlatMap<std::uint64_t, AttributeList> attributesByIndex;
    for (const std::string_view entry : repeatedField(function, FunctionDef::ArgAttr, "ops")) {
        attributesByIndex[findField(entry, MapEntry::Key).value] =
            context.attributes.attributes(findField(entry, MapEntry::Value).bytes, ArgAttrs::Attr);
    }
    const ShapeList inputShapes = shapesIn(context.attributes.attributes(function, FunctionDef::Attr), "_input_shapes");
    const Messages arguments = repeatedField(findField(function, FunctionDef::Signature).bytes, OpDef::InputArg, "ops");
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        reader.addParameter(decodeArgument(arguments[at], context.graph.arena()), attributesByIndex.valueOr(at, {}),
                            inputShapes.size() == arguments.size() ? inputShapes[at] : StoredShape());
    }
}

// For each output of a function, the tensor that it returns.
Messages returnedTensors(std::string_view function)
{
    FlatMap<std::string_view, std::string_view> byOutput;
    for (const std::string_view entry : repeatedField(function, FunctionDef::Ret, "ops"))
        byOutput[findField(entry, MapEntry::Key).bytes] = findField(entry, MapEntry::Value).bytes;
    Messages returned = repeatedField(findField(function, FunctionDef::Signature).bytes, OpDef::OutputArg, "ops");
    for (std::string_view& output : returned)
        output = byOutput.valueOr(findField(output, ArgDef::Name).bytes, {});
    return returned;
}

void readFunction(GraphContext& context, BodyBuilder& body, std::string_view function)
{
    const Messages nodes = repeatedField(function, FunctionDef::Node, "ops");
    context.countOps(nodes.size());
    const Messages returned = returnedTensors(function);
    BodyReader reader(context, body, true);
    readParameters(context, reader, function);
    reader.readNodes(nodes, returned);
    for (const std::string_view tensor : returned)
        body.results.push_back(reader.findTensor(tensor));
    for (const std::string_view entry : repeatedField(function, FunctionDef::ControlRet, "ops")) {
        if (const OpId op = reader.findOp(findField(entry, MapEntry::Value).bytes); op != OpId::None)
            body.op(op).isControlResult = true;
    }
}

struct Signatures {
    std::vector<SignatureEntry> entries;
    Messages tensorNames; // One for each entry.

    // A sparse or composite value has several tensors under its key.
    void add(const SignatureEntry& entry, std::string_view tensorInfo, std::size_t depth)
    {
        checkLimit(depth, limits::nesting, "levels of nesting");
        for (const WireField& field : WireFields(tensorInfo)) {
            if (field.number == TensorInfo::Name) {
                tensorNames.push_back(field.bytes);
            } else if (field.number == TensorInfo::Sparse) {
                for (const FieldNumber part : {SparseInfo::Indices, SparseInfo::Values, SparseInfo::DenseShape})
                    tensorNames.push_back(findField(field.bytes, part).bytes);
            } else if (field.number == TensorInfo::Composite) {
                for (const std::string_view component : repeatedField(field.bytes, CompositeInfo::Components, "ops"))
                    add(entry, component, depth + 1);
            }
            checkLimit(tensorNames.size(), limits::fileOps, "tensors in signatures");
            entries.resize(tensorNames.size(), entry);
        }
    }
};

// Sorted by name, since a map has no order.
Messages sortedMap(std::string_view message, FieldNumber map)
{
    Messages entries = repeatedField(message, map, "tensors in signatures");
    std::ranges::stable_sort(entries, {}, [](std::string_view entry) { return findField(entry, MapEntry::Key).bytes; });
    return entries;
}

Signatures readSignatures(std::string_view metaGraph, Arena& arena)
{
    Signatures signatures;
    for (const std::string_view signature : sortedMap(metaGraph, MetaGraph::Signature)) {
        const std::string_view name = arena.copy(findField(signature, MapEntry::Key).bytes);
        for (const FieldNumber side : {SignatureDef::Inputs, SignatureDef::Outputs}) {
            for (const std::string_view entry : sortedMap(findField(signature, MapEntry::Value).bytes, side)) {
                const std::string_view key = arena.copy(findField(entry, MapEntry::Key).bytes);
                signatures.add({name, key, TensorId::None, side == SignatureDef::Outputs},
                               findField(entry, MapEntry::Value).bytes, 1);
            }
        }
    }
    return signatures;
}

// The op that a SavedModel's loader runs after the restore. Each era has noted it in another place.
std::string_view initializerName(std::string_view metaGraph, const Signatures& signatures)
{
    const auto entry = std::ranges::find(signatures.entries, "__saved_model_init_op", &SignatureEntry::signature);
    if (entry != signatures.entries.end())
        return signatures.tensorNames[entry - signatures.entries.begin()];
    std::string_view name;
    forEachMessage(metaGraph, MetaGraph::Collection, [&](std::string_view collection) {
        const std::string_view key = findField(collection, MapEntry::Key).bytes;
        if (key == "saved_model_main_op" || (key == "legacy_init_op" && name.empty())) {
            const WireField nodes = findField(findField(collection, MapEntry::Value).bytes, CollectionDef::NodeList);
            name = findField(nodes.bytes, StringListProto::Value).bytes;
        }
    });
    return name;
}

void declareMethodsAndAssets(GraphBuilder& graph, const BodyReader& reader, std::string_view metaGraph)
{
    Arena& arena = graph.arena();
    for (const std::string_view signature : sortedMap(metaGraph, MetaGraph::Signature)) {
        const std::string_view method =
            findField(findField(signature, MapEntry::Value).bytes, SignatureDef::Method).bytes;
        if (!method.empty())
            graph.declare({arena.copy(std::string("the method of ").append(findField(signature, MapEntry::Key).bytes)),
                           arena.copy(method)});
    }
    for (const std::string_view asset : repeatedField(metaGraph, MetaGraph::Asset, "ops"))
        graph.declare({"the asset file", arena.copy(findField(asset, AssetDef::File).bytes),
                       reader.findOp(findField(findField(asset, AssetDef::Tensor).bytes, TensorInfo::Name).bytes)});
}

void readTopLevel(GraphContext& context, const Messages& nodes, std::string_view metaGraph)
{
    Signatures signatures = readSignatures(metaGraph, context.graph.arena());
    BodyReader reader(context, context.graph.top(), false);
    reader.readNodes(nodes, signatures.tensorNames);
    const auto opCalled = [&](std::string_view name) { return name.empty() ? OpId::None : reader.findOp(name); };
    const std::string_view saver = findField(metaGraph, MetaGraph::Saver).bytes;
    context.graph.setLoadingOps(
        {opCalled(findField(saver, SaverDef::RestoreOp).bytes), opCalled(initializerName(metaGraph, signatures))});
    FlatMap<TensorId, bool> results;
    for (std::size_t at = 0; at < signatures.entries.size(); ++at) {
        SignatureEntry& entry = signatures.entries[at];
        entry.tensor = reader.findTensor(signatures.tensorNames[at]);
        if (entry.tensor == TensorId::None) // The signature that initializes a model names an op.
            continue;
        context.graph.addSignature(entry);
        if (entry.isOutput && results.tryEmplace(entry.tensor).second)
            context.graph.top().results.push_back(entry.tensor);
    }
    declareMethodsAndAssets(context.graph, reader, metaGraph);
    reader.leaveNamesToGraph();
}

} // namespace

GraphMessages GraphMessages::ofMetaGraph(std::string_view metaGraph)
{
    return {.graphDef = findField(metaGraph, MetaGraph::Graph).bytes, .metaGraph = metaGraph};
}

GraphChoice GraphMessages::choice() const
{
    GraphChoice described{.opCount = countFields(graphDef, GraphDef::Node)};
    for (const std::string_view tag :
         repeatedField(findField(metaGraph, MetaGraph::Info).bytes, MetaInfo::Tags, "tags"))
        described.tags << toQString(tag);
    described.description = described.tags.join(", ");
    return described;
}

void decodeGraph(const GraphMessages& messages, const ReadRequest& request, ModelFile& model)
{
    const GraphFields fields(messages.graphDef);
    const std::string_view info = findField(messages.metaGraph, MetaGraph::Info).bytes;
    GraphContext context(request.mapped(model.format == format::events),
                         fields.debugInfo.empty() ? messages.debugInfo : fields.debugInfo, request.options.stop);
    context.countOps(fields.nodes.size());
    context.graph.setVersion(fields.producer);

    std::vector<BodyBuilder*> bodies;
    for (const std::string_view function : fields.functions)
        bodies.push_back(&declareFunction(context, function));
    for (const std::string_view op : repeatedField(findField(info, MetaInfo::StrippedOps).bytes, OpList::Op, "ops"))
        context.signatures.define(op, OpKind::Other);
    readTopLevel(context, fields.nodes, messages.metaGraph);
    for (std::size_t at = 0; at < bodies.size(); ++at)
        readFunction(context, *bodies[at], fields.functions[at]);
    for (const std::string_view gradient : fields.gradients) {
        Arena& arena = context.graph.arena();
        context.graph.declare(
            {arena.copy(std::string("the gradient of ").append(findField(gradient, GradientDef::Function).bytes)),
             arena.copy(findField(gradient, GradientDef::Gradient).bytes)});
    }
    model.graph = std::move(context.graph).finish();
    model.constants = std::make_shared<const ConstantStorage>(context.attributes.takeStorage());

    const std::string_view release = findField(info, MetaInfo::TensorFlowVersion).bytes;
    model.producer = release.empty() ? QString() : "TensorFlow " + toQString(release);
    model.version = fields.producer > 0 ? QStringLiteral("graph version %1").arg(fields.producer) : QString();
    if (fields.nodes.empty() && fields.functions.empty())
        model.warnings << "The graph has no ops. In TensorFlow 2, export the graph of a tf.function.";
    const auto hasRetiredNodes = [](std::string_view function) {
        return countFields(function, FunctionDef::Node) == 0 && countFields(function, FunctionDef::RetiredNode) > 0;
    };
    if (std::ranges::any_of(fields.functions, hasRetiredNodes))
        model.warnings << "Its functions are in a form from before TensorFlow 1.0, so their ops are not shown.";
}

} // namespace twinscope::tensorflow
