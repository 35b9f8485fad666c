#include "engine/frameworks/mxnet/read/SymbolGraph.h"

#include "engine/containers/FormatLimits.h"
#include "engine/containers/ReadError.h"
#include "engine/frameworks/mxnet/read/AttributeParser.h"
#include "engine/frameworks/mxnet/read/NameScopes.h"
#include "engine/frameworks/mxnet/read/SubgraphCalls.h"
#include "engine/frameworks/mxnet/read/VariableRoles.h"

namespace twinscope::mxnet {
namespace {

// What all bodies of one file share.
struct SymbolContext {
    GraphBuilder& builder;
    const SymbolFile& file;
    std::stop_token stop;
    std::size_t outputCount = 0;
};

// MXNet 0.7 had no such parameter and always rounded up. 0.8 wrote it out.
constexpr Attribute roundingUp{"pooling_convention", std::string_view("full")};

std::int64_t outputsShownBy(const Node& node)
{
    const auto* showsAll = std::get_if<bool>(findAttribute(node.attributes, "output_mean_var"));
    if (node.schema && node.schema->hiddenOutputs > 0)
        return std::ssize(node.schema->outputs) - (showsAll && *showsAll ? 0 : node.schema->hiddenOutputs);
    if (node.statedOutputs > 0)
        return node.statedOutputs;
    const auto* given = std::get_if<std::int64_t>(findAttribute(node.attributes, "num_outputs"));
    return given ? std::max<std::int64_t>(*given, 1) : 1;
}

// A file that does not count its outputs is believed about those that it reads.
bool makesOutput(const Node& node, std::int64_t output)
{
    const std::int64_t most = node.isVariable() ? 1 : node.statedOutputs > 0 ? node.statedOutputs : limits::opOutputs;
    return output >= 0 && output < most;
}

class BodyReader {
public:
    BodyReader(SymbolContext& context, const Symbol& symbol, BodyBuilder& body)
        : m_context(context)
        , m_arena(context.builder.arena())
        , m_symbol(symbol)
        , m_body(body)
    {
    }

    // A node's position is also its op's id, since the ops that the file lacks come last.
    void read()
    {
        const std::vector<std::int64_t> outputCounts = countOutputs();
        m_body.reserve(m_symbol.nodes.size());
        for (std::size_t at = 0; at < m_symbol.nodes.size(); ++at)
            addNode(m_symbol.nodes[at], static_cast<std::int32_t>(at), outputCounts[at]);
        for (const OpId id : m_body.ops()) {
            checkStop(m_context.stop);
            connect(id, m_symbol.nodes[indexOf(id)]);
            addSubgraphs(id, m_symbol.nodes[indexOf(id)]);
        }
        for (const NodeOutput& head : m_symbol.heads)
            m_body.results.push_back(tensorFor(head, OpId::None));
    }

private:
    bool isTopLevel() const { return &m_symbol == &m_context.file.symbol; }

    bool exists(const NodeOutput& wanted) const
    {
        return wanted.node >= 0 && wanted.node < std::ssize(m_symbol.nodes) &&
               makesOutput(m_symbol.nodes[wanted.node], wanted.output);
    }

    // A hidden output counts only where something reads it, so that a layer is the same in every vintage.
    std::vector<std::int64_t> countOutputs() const
    {
        std::vector<std::int64_t> counts(m_symbol.nodes.size());
        std::ranges::transform(m_symbol.nodes, counts.begin(), outputsShownBy);
        const auto include = [&](const NodeOutput& read) {
            if (exists(read))
                counts[read.node] = std::max(counts[read.node], read.output + 1);
        };
        std::ranges::for_each(m_symbol.heads, include);
        for (const Node& node : m_symbol.nodes)
            std::ranges::for_each(node.inputs, include);
        for (const std::int64_t count : counts) {
            checkLimit(count, limits::opOutputs, "outputs of one op");
            checkLimit(m_context.outputCount += count, limits::fileEdges, "edges");
        }
        return counts;
    }

    const OpType* typeOf(const Node& node) const
    {
        OpType* type =
            m_context.builder.opType(node.isVariable() && !isTopLevel() ? syntheticType::parameter : node.type);
        if (node.schema && type->defaults.empty()) {
            std::vector<const Attribute*> defaults = node.schema->defaults;
            for (const Attribute*& value : defaults)
                value = m_context.file.predatesNnvm && value->name == roundingUp.name ? &roundingUp : value;
            type->defaults = m_arena.copyList(defaults);
        }
        return type;
    }

    OpId addNode(const Node& node, std::int32_t position, std::size_t outputCount)
    {
        checkStop(m_context.stop);
        Op op{.name = node.name, .type = typeOf(node), .attributes = node.attributes, .position = position};
        op.notes =
            OpNotes{op.attributeAs<std::string_view>("__ctx_group__").value_or("")}.keptIn(m_context.builder.arena());
        const OpId id = m_body.addOp(op, outputCount);
        const IdRange<TensorId> outputs = m_body.op(id).outputs;
        for (const TensorId output : outputs)
            m_body.tensor(output).name = outputName(node, outputs.offsetOf(output), outputs.size());
        if (node.isVariable())
            m_body.tensor(outputs[0]).stored = storedTypeOf(op);
        if (node.isVariable() && !isTopLevel())
            m_body.parameters.push_back(outputs[0]);
        if (!node.schema)
            m_body.oddities.push_back({Oddity::Kind::ForeignOp, id, node.type});
        return id;
    }

    std::string_view outputName(const Node& node, std::size_t output, std::size_t count) const
    {
        if (node.isVariable() || node.name.empty())
            return node.name;
        if (node.schema && output < node.schema->outputs.size())
            return suffixed(node.name, node.schema->outputs[output]);
        return suffixed(node.name, count == 1 ? "output" : "output" + std::to_string(output));
    }

    std::string_view suffixed(std::string_view name, std::string_view suffix) const
    {
        return m_arena.copy(std::string(name).append(name.empty() ? "" : "_").append(suffix));
    }

    const StoredType* storedTypeOf(const Op& variable) const
    {
        const std::optional<IntList> sizes = variable.attributeAs<IntList>("__shape__");
        const DataType type = dataTypeOfFlag(variable.attributeAs<std::int64_t>("__dtype__").value_or(-1));
        if (!sizes && type == DataType::Unknown)
            return nullptr;
        const std::int64_t smallestKnown = m_context.file.usesNumpyShapes ? 0 : 1;
        StoredType stored{.type = type};
        if (sizes && std::ssize(*sizes) >= smallestKnown) {
            checkLimit(sizes->size(), limits::storedRank, "dimensions in one shape");
            const std::span<StoredDim> dims = m_arena.allocate<StoredDim>(sizes->size());
            std::ranges::transform(*sizes, dims.begin(),
                                   [&](std::int64_t size) { return StoredDim{size < smallestKnown ? -1 : size}; });
            stored.shape = {.hasRank = true, .dims = dims};
        }
        return m_arena.make(stored);
    }

    void connect(OpId id, const Node& node)
    {
        std::vector<TensorId> inputs;
        inputs.reserve(node.inputs.size());
        for (const NodeOutput& input : node.inputs)
            inputs.push_back(tensorFor(input, id));
        // Before MXNet 0.9 states were no nodes. Its loader adds them under these names, and so does the .params file.
        const std::span<const Operand> operands = m_body.op(id).type->row->operands;
        while (isTopLevel() && inputs.size() < operands.size() && isAuxiliaryState(operands[inputs.size()].role)) {
            const Node state{.type = "null",
                             .name = suffixed(node.name, operands[inputs.size()].name),
                             .schema = findSchema("null")};
            inputs.push_back(m_body.op(addNode(state, -1, 1)).outputs[0]);
        }
        m_body.op(id).inputs = m_arena.copyList(inputs);
    }

    // `reader` is None for a head.
    TensorId tensorFor(const NodeOutput& wanted, OpId reader)
    {
        if (exists(wanted))
            return m_body.op(idAt<OpId>(wanted.node)).outputs[wanted.output];
        const std::string_view name =
            m_arena.copy("output " + std::to_string(wanted.output) + " of node " + std::to_string(wanted.node));
        const auto [standIn, isNew] = m_missing.tryEmplace(name);
        if (isNew) {
            *standIn = m_body.addOp({.name = name, .type = m_context.builder.opType(syntheticType::missing)}, 1);
            m_body.tensor(m_body.op(*standIn).outputs[0]).name = name;
        }
        m_body.oddities.push_back({Oddity::Kind::MissingInput, reader == OpId::None ? *standIn : reader, name});
        return m_body.op(*standIn).outputs[0];
    }

    void addSubgraphs(OpId id, const Node& node)
    {
        for (std::size_t at = 0; at < node.subgraphs.size(); ++at) {
            const std::string_view name = subgraphName(node.type, at);
            BodyBuilder& callee = m_context.builder.define(
                node.subgraphs.size() == 1 || name != "subgraph" ? name : suffixed(name, std::to_string(at)));
            BodyReader(m_context, node.subgraphs[at], callee).read();
            placeInScopes(callee);
            m_body.calls.push_back(callOfSubgraph(m_body.op(id), id, at, callee));
        }
    }

    SymbolContext& m_context;
    Arena& m_arena;
    const Symbol& m_symbol;
    BodyBuilder& m_body;
    FlatMap<std::string_view, OpId> m_missing;
};

} // namespace

void addSymbol(GraphBuilder& builder, const SymbolFile& file, const std::stop_token& stop)
{
    builder.setVersion(file.version);
    builder.setUsesNumpyShapes(file.usesNumpyShapes);
    if (file.usesNumpyShapes)
        builder.declare({"NumPy's rules for shapes"});
    SymbolContext context{builder, file, stop};
    BodyReader(context, file.symbol, builder.top()).read();
    markInputs(builder.top());
    checkStop(stop);
    placeInScopes(builder.top());
}

} // namespace twinscope::mxnet
