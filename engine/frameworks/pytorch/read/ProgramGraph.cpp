#include "engine/frameworks/pytorch/read/ProgramGraph.h"

#include "engine/base/Text.h"
#include "engine/containers/FormatLimits.h"
#include "engine/containers/Payload.h"
#include "engine/frameworks/pytorch/Dialect.h"
#include "engine/frameworks/pytorch/read/Arguments.h"
#include "engine/frameworks/pytorch/read/InPlaceWrites.h"
#include "engine/frameworks/pytorch/read/ModuleScopes.h"
#include "engine/frameworks/pytorch/read/SizeFormula.h"
#include "engine/graph/GraphBuilder.h"
#include "engine/graph/PythonOrigins.h"
#include "engine/weights/Elements.h"

namespace twinscope::pytorch {
namespace {

using namespace Qt::StringLiterals;

struct Target {
    const OpType* type = nullptr;
    std::string overload;
};

// What the bodies of one program share.
struct ProgramContext {
    const Signature& signature;
    std::stop_token stop;
    GraphBuilder builder{dialect()};
    SizeFormulas formulas{builder.arena()};
    FlatMap<std::string_view, const CheckpointEntry*> stored = {};
    FlatMap<QString, Target> targets = {};
    ConstantStorage constants = {};
    std::size_t opCount = 0;
    std::size_t edgeCount = 0;
    std::size_t bodyCount = 0;
};

// "torch.ops.aten.add_.Tensor", or a Python function such as "_operator.mul". ATen is the default domain.
Target targetNamed(std::string_view text, GraphBuilder& builder)
{
    constexpr std::string_view prefix = "torch.ops.";
    text.remove_prefix(text.starts_with(prefix) ? prefix.size() : 0);
    std::string_view domain = text.find('.') == std::string_view::npos ? "aten" : takeUntil(text, '.');
    domain = domain == "aten" ? "" : domain;
    const std::string_view name = takeUntil(text, '.');
    OpType* type = builder.opType(name, domain);
    const OpTable& table = dialect().opTable();
    if (domain.empty()) {
        // An op does the same in place. Those that multiply matrices are all listed.
        type->row = &table.rowOf(name.substr(0, name.size() - (name.ends_with('_') && !name.ends_with("__") ? 1 : 0)));
        type->row = type->row->kind == OpKind::Other ? &OpTable::plainRow(OpKind::OtherMath) : type->row;
        type->defaults = defaultArguments(name);
    } else {
        type->row = &table.rowOf(std::string(domain) + '.' + std::string(name));
    }
    return {type, std::string(text)};
}

CallSite callOfBody(const Op& op, std::size_t ordinal, std::size_t count)
{
    if (op.kind == OpKind::If)
        return {.role = BodyRole::Branch, .attribute = ordinal == 0 ? "true" : "false"};
    if (op.kind == OpKind::Loop && ordinal + 1 < count)
        return {.role = BodyRole::LoopCondition, .attribute = "condition"};
    if (op.kind == OpKind::Loop)
        return {.role = BodyRole::LoopBody, .attribute = "body"};
    return {.role = op.kind == OpKind::Call && count == 1 ? BodyRole::Call : BodyRole::Other};
}

// Layers and shapes depend on small constants. One whose values cannot be read says so when they are asked for.
void keepSmallValues(Constant& constant, const StoredTensor& tensor, Arena& arena)
{
    if (!keepsValues(constant))
        return;
    try {
        OpenFiles files;
        std::string payload(countOf(tensor) * widthOf(tensor.type), '\0');
        openElements(tensor, files)->read(0, countOf(tensor), payload.data());
        decodePayload(constant, payload, arena);
    } catch (const ReadError&) {
        constant.digest = 0;
    }
}

class GraphReader {
public:
    GraphReader(ProgramContext& context, BodyBuilder& body, const QJsonValue& json, std::vector<ModuleCall> outerCalls,
                std::size_t depth)
        : m_context(context)
        , m_arena(context.builder.arena())
        , m_body(body)
        , m_json(json.toObject())
        , m_scopes(body, m_arena, std::move(outerCalls))
        , m_depth(depth)
    {
        checkLimit(depth, limits::nesting, "levels of nested bodies");
        checkLimit(++context.bodyCount, limits::graphsInFile, "bodies");
        if (!m_json.value("nodes"_L1).isArray())
            throwDamaged("its program has a graph with no list of nodes");
    }

    void read()
    {
        for (const QJsonValue input : m_json.value("inputs"_L1).toArray()) {
            const QStringList names = valueNamesIn(alternativeOf(input));
            if (m_depth > 0)
                m_body.parameters.push_back(addValue(syntheticType::parameter, names.value(0)));
            else if (!names.isEmpty())
                addProgramInput(names.front());
        }
        std::int32_t position = 0;
        for (const QJsonValue node : m_json.value("nodes"_L1).toArray())
            addNode(node.toObject(), position++);
        addResults();
        markTiedWeights();
        followInPlaceWrites(m_body, m_arena);
        markIdleOps();
        m_scopes.placeWeights();
    }

private:
    std::string_view keep(const QString& text) { return m_arena.copy(text.toStdString()); }

    OpId add(const Op& op, std::size_t outputCount)
    {
        checkStop(m_context.stop);
        checkLimit(++m_context.opCount, limits::fileOps, "ops");
        checkLimit(outputCount, limits::opOutputs, "outputs of one op");
        checkLimit(m_context.edgeCount += op.inputs.size() + outputCount, limits::fileEdges,
                   "inputs and outputs of ops");
        return m_body.addOp(op, outputCount);
    }

    TensorId addValue(std::string_view type, const QString& name, std::string_view key = {})
    {
        const QString device = m_json.value("tensor_values"_L1)[name]["device"_L1]["type"_L1].toString();
        const OpId id = add({.name = key.empty() ? keep(name) : m_arena.copy(key),
                             .type = m_context.builder.opType(type),
                             .notes = OpNotes{device == "cpu"_L1 ? std::string_view() : keep(device)}.keptIn(m_arena)},
                            1);
        define(m_body.op(id).outputs[0], name);
        return m_body.op(id).outputs[0];
    }

    // Every free size starts at 2 or less, so only a narrower range says something.
    void declareRanges(TensorId input)
    {
        const auto* recorded = static_cast<const RecordedType*>(m_body.tensor(input).stored);
        for (std::size_t axis = 0; recorded && axis < recorded->sizes.size(); ++axis) {
            const SizeFormula* size = recorded->sizes[axis];
            if (!size || (size->least <= 2 && !size->most))
                continue;
            const QString end = size->most ? u"to %1"_s.arg(*size->most) : u"upwards"_s;
            m_context.builder.declare({"the range of a free size",
                                       keep(u"axis %1 from %2 %3"_s.arg(axis).arg(size->least).arg(end)),
                                       m_body.tensor(input).producer});
        }
    }

    void addProgramInput(const QString& name)
    {
        const ProgramInput* input = m_context.signature.inputs.find(name);
        if (!input) {
            declareRanges(m_written[name.toStdString()] = addValue(syntheticType::input, name));
            return;
        }
        const bool isConstant = input->kind == ProgramInput::Kind::Constant;
        const bool isParameter = input->kind == ProgramInput::Kind::Parameter;
        const TensorId tensor = m_written[input->key] = addValue(isConstant    ? "@constant"
                                                                 : isParameter ? "@parameter"
                                                                               : "@buffer",
                                                                 name, input->key);
        const CheckpointEntry* entry = m_context.stored.valueOr(input->storedKey, nullptr);
        std::vector<const Attribute*> attributes;
        if (isConstant && entry) {
            Constant* constant = m_arena.make(Constant{.type = entry->type, .dims = m_arena.copyList(entry->dims)});
            keepSmallValues(*constant, entry->tensor(), m_arena);
            m_context.constants[constant] = entry->storage;
            attributes.push_back(m_arena.make(Attribute{"value", constant}));
        } else if (!isConstant && !isParameter) {
            attributes.push_back(m_arena.make(Attribute{"is_parameter", false}));
        }
        if (!isConstant && entry)
            m_keysOfTensor[entry->sharing == Sharing::Tied ? entry->sharedKey : entry->key].push_back(tensor);
        m_body.op(m_body.tensor(tensor).producer).attributes = m_arena.copyList(attributes);
    }

    // Each key of a tied weight is an input, and the program reads only one of them.
    void markTiedWeights()
    {
        for (const auto& [key, tied] : m_keysOfTensor) {
            const auto read = std::ranges::find_if(tied, [&](TensorId each) { return m_isRead.contains(each); });
            const TensorId original = read == tied.end() ? tied.front() : *read;
            for (const TensorId tensor : tied) {
                if (tensor == original)
                    continue;
                Op& op = m_body.op(m_body.tensor(tensor).producer);
                std::vector<const Attribute*> attributes(op.attributes.begin(), op.attributes.end());
                attributes.push_back(
                    m_arena.make(Attribute{"tied_to", m_body.op(m_body.tensor(original).producer).name}));
                op.attributes = m_arena.copyList(attributes);
            }
        }
    }

    // Tracing leaves a slice for every colon in an index, and a conversion for every to().
    void markIdleOps()
    {
        constexpr std::array kinds = {OpKind::Slice, OpKind::Reshape, OpKind::Broadcast, OpKind::Cast};
        const auto recorded = [&](TensorId tensor) {
            return tensor == TensorId::None ? nullptr : static_cast<const RecordedType*>(m_body.tensor(tensor).stored);
        };
        for (const OpId id : m_body.ops()) {
            Op& op = m_body.op(id);
            if (std::ranges::count(kinds, op.kind) == 0 || op.inputs.empty() || op.outputs.size() != 1 ||
                op.captureCount > 0)
                continue;
            const RecordedType* before = recorded(op.inputs[0]);
            const RecordedType* after = recorded(op.outputs[0]);
            if (before && after && before->type == after->type && std::ranges::equal(before->sizes, after->sizes) &&
                std::ranges::equal(before->shape.dims, after->shape.dims, {}, &StoredDim::size, &StoredDim::size))
                op.kind = OpKind::Identity;
        }
    }

    void addNode(const QJsonObject& json, std::int32_t position)
    {
        const QString text = json["target"_L1].toString();
        if (text.isEmpty())
            throwDamaged(u"node %1 of its program has no target"_s.arg(position));
        if (!m_context.targets.contains(text))
            m_context.targets[text] = targetNamed(text.toStdString(), m_context.builder);
        const Target target = m_context.targets[text];
        const Arguments arguments =
            sortArguments(json["inputs"_L1].toArray(), *target.type->row, target.overload, m_arena);
        QStringList results;
        for (const QJsonValue output : json["outputs"_L1].toArray())
            results += valueNamesIn(alternativeOf(output));

        const QJsonValue metadata = json["metadata"_L1];
        const auto note = [&](QLatin1StringView name) { return metadata[name].toString().toStdString(); };
        std::vector<ModuleCall> calls = parseModuleStack(note("nn_module_stack"_L1));
        const std::vector<TensorId> inputs = lookUp(arguments.inputs);
        const QString name = json["name"_L1].toString();
        const OpNotes notes{.source = m_arena.copy(sourceFromStackTrace(note("stack_trace"_L1)))};
        const OpId id = add({.name = keep(name.isEmpty() ? results.value(0) : name),
                             .type = target.type,
                             .notes = notes.keptIn(m_arena),
                             .inputs = m_arena.copyList(inputs),
                             .attributes = arguments.attributes,
                             .scope = m_scopes.scopeOf(calls, target.type),
                             .position = position},
                            results.size());
        // Some releases name an op only by its first result, and one of several results is getitem or max_unused_0.
        if (name.isEmpty() && (results.value(0).startsWith("getitem"_L1) || results.value(0).contains("_unused_"_L1)))
            m_body.op(id).label = target.type->name;
        for (const TensorId input : inputs) {
            m_isRead[input] = true;
            if (input != TensorId::None && m_body.op(m_body.tensor(input).producer).kind == OpKind::Missing)
                m_body.oddities.push_back({Oddity::Kind::MissingInput, id, m_body.tensor(input).name});
        }
        for (std::size_t at = 0; at < arguments.bodies.size(); ++at)
            addBody(id, arguments, at, calls);
        for (qsizetype at = 0; at < results.size(); ++at)
            define(m_body.op(id).outputs[at], results[at]);
    }

    void addBody(OpId id, const Arguments& arguments, std::size_t ordinal, const std::vector<ModuleCall>& calls)
    {
        const QJsonObject& json = arguments.bodies[ordinal];
        BodyBuilder& body = m_context.builder.define(keep(json["name"_L1].toString()));
        GraphReader(m_context, body, json["graph"_L1], calls, m_depth + 1).read();
        CallSite call = callOfBody(m_body.op(id), ordinal, arguments.bodies.size());
        call.op = id;
        call.callee = &body;
        if (call.role != BodyRole::Other && std::ssize(body.parameters) == arguments.bodyOperands.size())
            call.arguments = lookUp(arguments.bodyOperands);
        const IdRange<TensorId> outputs = m_body.op(id).outputs;
        if (call.role != BodyRole::Other && call.role != BodyRole::LoopCondition &&
            body.results.size() == outputs.size())
            call.resultOutputs = {outputs.begin(), outputs.end()};
        m_body.calls.push_back(std::move(call));
    }

    // A program without writes in place returns the new values of its buffers, which its caller then stores.
    void addResults()
    {
        const QJsonArray outputs = m_json.value("outputs"_L1).toArray();
        const std::vector<std::string>& mutations = m_context.signature.mutations;
        std::span<const std::string> keys = m_context.signature.outputKeys;
        for (qsizetype at = 0; at < outputs.size(); ++at) {
            const bool mayBeWritten = m_depth == 0 && at < std::ssize(mutations) && !mutations[at].empty();
            const TensorId* written = mayBeWritten ? m_written.find(mutations[at]) : nullptr;
            const std::string_view key = m_depth > 0 || written || keys.empty() ? std::string_view() : keys.front();
            keys = keys.subspan(written || keys.empty() ? 0 : 1);
            for (const TensorId result : lookUp(valueNamesIn(alternativeOf(outputs[at])))) {
                if (!key.empty() && result != TensorId::None)
                    m_context.builder.addSignature({"forward", m_arena.copy(key), result, true});
                if (written) {
                    add({.name = m_arena.copy(mutations[at] + ".update"),
                         .label = "update",
                         .type = m_context.builder.opType("@mutation"),
                         .inputs = m_arena.copyList(std::array{*written, result}),
                         .scope = result == TensorId::None ? ScopeId::Root
                                                           : m_body.op(m_body.tensor(result).producer).scope},
                        0);
                } else {
                    m_body.results.push_back(result);
                }
            }
        }
    }

    std::vector<TensorId> lookUp(const QStringList& names)
    {
        std::vector<TensorId> tensors;
        for (const QString& name : names) {
            const TensorId known = m_values.valueOr(name, TensorId::None);
            tensors.push_back(known != TensorId::None || name.isEmpty() ? known
                                                                        : addValue(syntheticType::missing, name));
        }
        return tensors;
    }

    void define(TensorId tensor, const QString& name)
    {
        if (name.isEmpty())
            return;
        m_values[name] = tensor;
        m_body.tensor(tensor).name = keep(name);
        m_body.tensor(tensor).stored = recordedType(name);
    }

    SizeFormula* formulaOf(const QJsonValue& size)
    {
        return m_context.formulas.parse(size["as_expr"_L1]["expr_str"_L1].toString().toStdString());
    }

    const RecordedType* recordedType(const QString& name)
    {
        RecordedType recorded;
        recorded.shape.hasRank = true;
        if (QJsonValue meta = m_json.value("tensor_values"_L1)[name]; meta.isObject()) {
            meta = meta["meta"_L1].isObject() ? meta["meta"_L1] : meta;
            const QJsonArray sizes = meta["sizes"_L1].toArray();
            checkLimit(sizes.size(), limits::storedRank, "dimensions in one tensor");
            const std::span<StoredDim> dims = m_arena.allocate<StoredDim>(sizes.size());
            const std::span<SizeFormula*> formulas = m_arena.allocate<SizeFormula*>(sizes.size());
            for (qsizetype axis = 0; axis < sizes.size(); ++axis) {
                dims[axis].size = fixedSizeOf(sizes[axis]);
                if (dims[axis].size >= 0)
                    continue;
                SizeFormula* formula = formulaOf(sizes[axis]);
                if (formula->kind == SizeFormula::Kind::Integer && formula->integer >= 0)
                    dims[axis].size = formula->integer;
                else
                    formulas[axis] = formula;
                dims[axis].symbol = formula->kind == SizeFormula::Kind::Symbol ? formula->text : "";
            }
            recorded.type = scalarTypeOf(meta["dtype"_L1]);
            recorded.shape.dims = dims;
            recorded.sizes = formulas;
        } else if (const QJsonValue size = m_json.value("sym_int_values"_L1)[name]; size.isObject()) {
            recorded.type = DataType::Int64;
            recorded.value =
                fixedSizeOf(size) < 0 ? formulaOf(size) : m_context.formulas.parse(std::to_string(fixedSizeOf(size)));
        } else if (m_json.value("sym_bool_values"_L1)[name].isObject()) {
            recorded.type = DataType::Bool;
        } else if (m_json.value("sym_float_values"_L1)[name].isObject()) {
            recorded.type = DataType::Float64;
        } else {
            return nullptr;
        }
        return m_arena.make(recorded);
    }

    ProgramContext& m_context;
    Arena& m_arena;
    BodyBuilder& m_body;
    QJsonObject m_json;
    ModuleScopes m_scopes;
    std::size_t m_depth;
    FlatMap<QString, TensorId> m_values;
    FlatMap<TensorId, bool> m_isRead;
    FlatMap<std::string_view, std::vector<TensorId>> m_keysOfTensor; // By the first of them.
    FlatMap<std::string, TensorId> m_written; // What an output may be written back to, by key or name.
};

void readRanges(const QJsonObject& ranges, SizeFormulas& formulas)
{
    constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max() - 1;
    for (auto entry = ranges.begin(); entry != ranges.end(); ++entry) {
        const QJsonValue range = entry.value();
        SizeFormula* formula = formulas.parse(entry.key().toStdString());
        formula->least = range["min_val"_L1].toInteger();
        if (const std::int64_t most = range["max_val"_L1].toInteger(unbounded); most >= 0 && most < unbounded)
            formula->most = most;
    }
}

} // namespace

void readProgramGraph(ModelFile& file, const QJsonObject& program, const Signature& signature,
                      std::span<const CheckpointEntry> stored, const std::stop_token& stop)
{
    ProgramContext context{.signature = signature, .stop = stop};
    for (const CheckpointEntry& entry : stored)
        context.stored[entry.key] = &entry;
    readRanges(program["range_constraints"_L1].toObject(), context.formulas);
    GraphReader(context, context.builder.top(), program["graph_module"_L1]["graph"_L1], {}, 0).read();
    file.graph = std::move(context.builder).finish();
    placeFormulas(*file.graph);
    file.constants = std::make_shared<const ConstantStorage>(std::move(context.constants));
}

} // namespace twinscope::pytorch
