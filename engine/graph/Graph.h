// The one graph model. It is immutable, and an op's identity is its index: names repeat or are empty.
#pragma once

#include "engine/base/Arena.h"
#include "engine/base/FlatMap.h"
#include "engine/base/Groups.h"
#include "engine/graph/Attribute.h"
#include "engine/graph/Dialect.h"

#include <any>
#include <array>
#include <string>

namespace twinscope {

// Each is meaningful only in the Graph that issued it.
enum class OpId : std::uint32_t { None = noId };
enum class TensorId : std::uint32_t { None = noId };
enum class ScopeId : std::uint32_t { Root = 0, None = noId };
enum class BodyId : std::uint32_t { Top = 0, None = noId };

enum class Direction : std::uint8_t { Up, Down }; // Towards producers, or towards consumers.
inline constexpr std::array<Direction, 2> bothDirections = {Direction::Up, Direction::Down};

// One for each distinct type in a graph, so that work on a type is done once and kept under its index.
struct OpType {
    std::string_view name;
    std::string_view domain; // Where types come in versioned sets, as in ONNX. Empty for the default one.
    int opset = 0;           // The version of the domain that the model imports.
    int redefinedIn = 0;     // The latest opset up to that one which gave the same node another meaning, or 0.
    std::uint32_t index = 0; // Below Graph::opTypes().size().
    const OpRow* row = &OpTable::plainRow(OpKind::Other);
    AttributeList defaults;

    std::string_view shownName() const { return name.starts_with('@') ? name.substr(1) : name; }
};

// What few ops have.
struct OpNotes {
    std::string_view device;
    std::string_view source; // Where the user's code made the op, if the file says.

    static const OpNotes none;
    // The views must already point into the arena.
    const OpNotes* keptIn(Arena& arena) const { return device.empty() && source.empty() ? &none : arena.make(*this); }
};

inline constexpr std::size_t cacheLinePair = 128; // What a processor fetches from memory at once, in bytes.

struct alignas(cacheLinePair) Op {
    std::string_view name;  // As the file spells it. Inside a body it is local to that body.
    std::string_view label; // What is left of the name once its scopes are drawn around it.
    const OpType* type = nullptr;
    const OpNotes* notes = &OpNotes::none;
    std::span<const TensorId> inputs; // None stands for an optional input that was left out.
    std::span<const OpId> controlInputs;
    AttributeList attributes; // Only those that the file gives.
    IdRange<TensorId> outputs;
    ScopeId scope = ScopeId::Root;
    BodyId body = BodyId::Top;
    std::int32_t position = -1;     // In the file's node list for this body; -1 for an op that the reader added.
    std::uint32_t captureCount = 0; // That many of the last inputs are outer values which a subgraph uses by name.
    OpKind kind = OpKind::Other;    // The type's, unless the reader knows better: MXNet's data against its weights.
    bool isControlResult = false;   // Its function runs it even if no result needs it.

    bool isSynthetic() const { return position < 0; }
    OpCategory category() const { return categoryOf(kind); }
    OpFlags flags() const { return type->row->flags; }
    const Operand& operand(std::size_t input) const { return type->row->operand(input, declaredInputs().size()); }
    bool holdsValue() const { return kind == OpKind::Constant || kind == OpKind::Variable; }
    std::size_t predecessorCount() const { return inputs.size() + controlInputs.size(); }
    std::span<const TensorId> declaredInputs() const { return inputs.first(inputs.size() - captureCount); }

    // The file's value, else the type's default, else null.
    const AttributeValue* attribute(std::string_view attributeName) const;
    template <typename Value>
    std::optional<Value> attributeAs(std::string_view attributeName) const
    {
        const Value* value = std::get_if<Value>(attribute(attributeName));
        return value ? std::optional(*value) : std::nullopt;
    }
    // What an op of the kind Constant holds, else null.
    const Constant* constant() const;
};

static_assert(sizeof(Op) == cacheLinePair, "most passes over a large graph wait for little but its ops");

enum class Container : std::uint8_t { Tensor, SparseTensor, Sequence, Map, Optional };

// What the file says about a value. For a container, the type and shape are those of the tensors in it.
struct StoredType {
    DataType type = DataType::Unknown;
    Container container = Container::Tensor;
    StoredShape shape;
};

struct Tensor {
    OpId producer = OpId::None;
    std::string_view name; // Empty where the name follows from the producer's. See Graph::tensorName.
    const StoredType* stored = nullptr;
};

// One use of a tensor.
struct Use {
    OpId op = OpId::None;
    std::uint32_t input = 0;
};

// A parent always has a lower id than its children.
struct Scope {
    std::string_view name; // The last part of the path.
    ScopeId parent = ScopeId::None;
    // The op whose bodies this scope holds. It sits in the parent scope, and is the closed form of this one.
    OpId call = OpId::None;
};

enum class BodyRole : std::uint8_t {
    Top,
    Call,   // Runs once, and its results are the op's outputs.
    Branch, // One of several that may run. They are listed in the op's order: then before else.
    LoopCondition,
    LoopBody,
    Other,    // The op runs it in a way of its own, as a dataset's map does.
    Uncalled, // A function that nothing calls.
};

// The ops of the top level, or of one call of a function or subgraph: each call has a copy of its own.
// No edge leaves a body. Values come in as parameters and go out as results.
struct Body {
    BodyRole role = BodyRole::Top;
    OpId call = OpId::None;
    std::string_view name;      // Of the function or subgraph.
    std::string_view attribute; // The attribute of the call that names it, such as "then_branch". May be empty.
    ScopeId scope = ScopeId::Root;
    IdRange<OpId> ops;
    std::span<const OpId> order;             // Producers first. A cycle is cut at its back edge.
    std::span<const TensorId> parameters;    // Outputs of @Parameter ops, ascending: declared, then captured ones.
    std::span<const TensorId> arguments;     // For each parameter, the caller's tensor or None.
    std::span<const TensorId> results;       // In this body, or None. At the top level, the declared outputs.
    std::span<const TensorId> resultOutputs; // For each result, the output of the call that it becomes, or None.
};

// Something wrong with the file that did not stop it from opening.
struct Oddity {
    enum class Kind : std::uint8_t {
        MissingInput,    // `op` reads `detail`, which no node makes.
        AmbiguousInput,  // `op` reads `detail`, which several nodes make.
        ForeignOp,       // The framework has no op of this type.
        MissingFunction, // `op` calls `detail`, which the file lacks.
        Cycle,           // `op` is on a cycle that is no loop of the framework's.
        CallNotExpanded, // `op` calls `detail` recursively, or past the limit on nesting or ops.
    };
    Kind kind = Kind::MissingInput;
    OpId op = OpId::None;
    std::string_view detail;
};

// A tensor that a signature offers to callers under a key.
struct SignatureEntry {
    std::string_view signature;
    std::string_view key;
    TensorId tensor = TensorId::None;
    bool isOutput = false;
};

// The ops that the file says to run when the model is loaded. Either may be None.
struct LoadingOps {
    OpId restore = OpId::None;
    OpId initialize = OpId::None;
};

// Anything else that a file tells the program that loads it.
struct Declaration {
    std::string_view subject; // In words: "the method of serving_default".
    std::string_view value;   // Empty where the op says it all.
    OpId op = OpId::None;     // Of the top level.
};

using OpsByName = FlatMap<std::string_view, OpId>;

class Graph {
public:
    const Dialect& dialect() const { return *m_dialect; }
    const Naming& naming() const { return m_dialect->naming(); }
    // TensorFlow's producer version, ONNX's IR version or MXNet's version number. 0 when the file has none.
    int version() const { return m_version; }
    // MXNet: an unknown size is -1 and () is a scalar, rather than 0 and an unknown rank.
    bool usesNumpyShapes() const { return m_usesNumpyShapes; }

    // The top level comes first, and a call comes before the ops of its bodies.
    IdRange<OpId> ops() const { return m_ops.ids(); }
    IdRange<TensorId> tensors() const { return m_tensors.ids(); }
    IdRange<ScopeId> scopes() const { return m_scopes.ids(); }
    IdRange<BodyId> bodies() const { return m_bodies.ids(); }

    const Op& op(OpId id) const { return m_ops[id]; }
    OpKind kind(OpId id) const { return m_kinds[id]; } // For a search of all ops, which then need not load each.
    const Tensor& tensor(TensorId id) const { return m_tensors[id]; }
    const Scope& scope(ScopeId id) const { return m_scopes[id]; }
    const Body& body(BodyId id) const { return m_bodies[id]; }
    const Body& top() const { return m_bodies[BodyId::Top]; }

    // Calls `visit(id)` for ids that do not come in ascending order, and has the later ops fetched meanwhile.
    template <typename Ids, typename Visit>
    void forEach(const Ids& ids, const Visit& visit) const
    {
        constexpr std::size_t lookAhead = 8;
        for (std::size_t at = 0; at < ids.size(); ++at) {
            if (at + 2 * lookAhead < ids.size()) {
                const Op& far = op(ids[at + 2 * lookAhead]);
                __builtin_prefetch(&far.type);
                __builtin_prefetch(&far.outputs);
                const Op& near = op(ids[at + lookAhead]);
                __builtin_prefetch(near.inputs.data());
                __builtin_prefetch(near.attributes.data());
            }
            visit(ids[at]);
        }
    }

    OpId producer(TensorId id) const { return id == TensorId::None ? OpId::None : m_producers[id]; }
    std::size_t outputIndex(TensorId id) const { return op(producer(id)).outputs.offsetOf(id); }
    // The producers of an op's inputs, then its control inputs. None for an input that was left out.
    OpId predecessor(const Op& of, std::size_t at) const
    {
        return at < of.inputs.size() ? producer(of.inputs[at]) : of.controlInputs[at - of.inputs.size()];
    }
    // What a body's parameter is given, which may be None. Empty for any other tensor.
    std::span<const TensorId> argumentOf(TensorId parameter) const;
    std::span<const Use> uses(TensorId id) const { return m_uses[id]; }
    std::span<const OpId> controlDependents(OpId id) const { return m_controlDependents[id]; }
    std::span<const BodyId> bodiesOf(OpId call) const { return m_bodiesOfCall[call]; }

    std::span<const OpType* const> opTypes() const { return m_opTypes; }
    std::span<const Oddity> oddities() const { return m_oddities; }
    std::span<const SignatureEntry> signatures() const { return m_signatures; }
    const LoadingOps& loadingOps() const { return m_loadingOps; }
    // The stored values that are only defaults, since a caller may feed another value in their place.
    std::span<const TensorId> overridableInputs() const { return m_overridableInputs; }
    std::span<const Declaration> declarations() const { return m_declarations; }
    const std::any& details() const { return m_details; } // What only the dialect understands.
    // The length of the file's top-level node list.
    std::size_t fileOpCount() const { return m_fileOpCount; }
    // That list by name, if the reader had to index it and no name repeats. Others ask OpIds.
    const std::optional<OpsByName>& distinctNames() const { return m_distinctNames; }

    // As the framework names it, within its body: "op:0" in TensorFlow, the value's name in ONNX.
    std::string tensorName(TensorId id) const;
    std::string scopePath(ScopeId id) const;

private:
    friend class GraphBuilder;
    friend class BodyExpander;

    Arena m_arena;
    const Dialect* m_dialect = nullptr;
    int m_version = 0;
    bool m_usesNumpyShapes = false;
    std::size_t m_fileOpCount = 0;
    std::optional<OpsByName> m_distinctNames;
    IdVector<OpId, Op> m_ops;
    IdVector<OpId, OpKind> m_kinds;
    IdVector<TensorId, Tensor> m_tensors;
    IdVector<TensorId, OpId> m_producers; // As in the tensors, but close together.
    IdVector<ScopeId, Scope> m_scopes;
    IdVector<BodyId, Body> m_bodies;
    Groups<TensorId, Use> m_uses;
    Groups<OpId, OpId> m_controlDependents;
    Groups<OpId, BodyId> m_bodiesOfCall;
    std::vector<const OpType*> m_opTypes;
    std::vector<Oddity> m_oddities;
    std::vector<SignatureEntry> m_signatures;
    LoadingOps m_loadingOps;
    std::vector<TensorId> m_overridableInputs;
    std::vector<Declaration> m_declarations;
    std::any m_details;
};

// Whether an attribute is a note or a hint of the framework's, or only repeats the name of an op or a function.
bool isBookkeeping(const Graph& graph, const Attribute& attribute);

using GraphPtr = std::shared_ptr<const Graph>;

} // namespace twinscope
