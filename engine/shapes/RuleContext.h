// What a shape rule sees of one op, and how it answers. Nothing here is out of bounds: what is absent is unknown.
//
// An input's dimensions are all numbers or expressions, unless its rank is unknown. An output's may be left unknown:
// each then gets a symbol. A negative size or an overflow in an output is reported without the rule's help.
#pragma once

#include "engine/shapes/Shapes.h"

namespace twinscope {

class Inference;
struct ShapeOverride;

using Integers = std::vector<std::int64_t>;

// Whether an op runs. Facts learnt in a branch or a loop do not hold outside it, and dead code has no findings.
struct Reach {
    std::uint16_t guardDepth = 0; // The count of branches and loops around it.
    bool isDead = false;
    bool distrustsStoredShapes = false; // Something before it is at odds with its stored shape.

    bool isCertain() const { return guardDepth == 0 && !isDead; }
    Runs runs() const { return isDead ? Runs::Never : guardDepth > 0 ? Runs::Maybe : Runs::Always; }
};

struct Problem {
    enum class Kind : std::uint8_t { Mismatch, Invalid, Overflow, StoredMismatch };
    Kind kind = Kind::Invalid;
    Phrase text; // Follows the op's name and a colon.
};

class RuleContext {
public:
    RuleContext(Inference& inference, OpId id, Reach reach);

    // Inference reuses a rule's answer for a like op with like inputs, unless the rule has looked further, as these do.
    const Graph& graph() const;
    OpId id() const;
    const Op& node() const;
    int opset() const { return m_op.type->opset; }

    // Inputs. Reading one that is absent reports it, so ask hasInput() of an optional one first.
    std::size_t inputCount() const { return m_op.declaredInputs().size(); }
    bool hasInput(std::size_t index) const { return index < inputCount() && m_op.inputs[index] != TensorId::None; }
    const Facts& input(std::size_t index);
    const Shape& shape(std::size_t index) { return input(index).shape; }
    DataType type(std::size_t index) { return input(index).type; }
    FactsList inputs(std::size_t first = 0, std::size_t dropLast = 0);
    // Of the given rank whatever is known. Another rank is reported.
    Shape shapeOfRank(std::size_t index, std::int64_t rank);
    // Null for a tensor that inference has not come to yet.
    const Facts* factsOf(TensorId tensor) const;

    // An input's elements, flattened. Empty unless their count is known and small; any of them may be unknown.
    std::optional<Numbers> numbers(std::size_t index);
    std::optional<Dims> dims(std::size_t index);
    Shape shapeFrom(std::size_t index); // The shape that the elements spell.
    Dim scalar(std::size_t index);      // The only element.
    // Empty unless every element is a number.
    std::optional<Integers> integers(std::size_t index);
    std::optional<std::int64_t> integer(std::size_t index) { return scalar(index).toInteger(); }
    // The constant that feeds an input, for strings and long lists. Null if another op does.
    const Constant* constantInput(std::size_t index) const;

    // Attributes. A boolean reads as an integer, an integer as a float, and one item as a list of one.
    bool hasAttr(std::string_view name) const;
    std::optional<std::int64_t> intAttr(std::string_view name) const;
    std::int64_t intAttr(std::string_view name, std::int64_t fallback) const
    {
        return intAttr(name).value_or(fallback);
    }
    bool flag(std::string_view name, bool fallback = false) const { return intAttr(name, fallback ? 1 : 0) != 0; }
    std::optional<double> floatAttr(std::string_view name) const;
    std::string_view textAttr(std::string_view name, std::string_view fallback = {}) const;
    std::optional<Integers> intsAttr(std::string_view name) const;
    std::optional<std::vector<double>> floatsAttr(std::string_view name) const;
    const Constant* constantAttr(std::string_view name) const;
    Shape shapeAttr(std::string_view name, std::size_t position = 0) const;
    DataType typeAttr(std::string_view name, std::size_t position = 0) const;
    // These report an attribute that is missing, and then give 1 or an empty list.
    std::int64_t requiredInt(std::string_view name);
    Integers requiredInts(std::string_view name);

    // Outputs. One that the op does not have is ignored.
    std::size_t outputCount() const { return m_op.outputs.size(); }
    void setOutput(std::size_t index, Shape shape);
    void setOutput(std::size_t index, Facts facts);
    void setOutputs(std::initializer_list<Shape> shapes);
    void setAllOutputs(const Shape& shape, std::size_t first = 0);
    // The shape that the user gives to a tensor, which replaces the rule's. Else null.
    const ShapeOverride* overrideOf(TensorId tensor) const;
    // A size that only the data can tell, for several axes or outputs to share.
    Dim dataDependent(Dim atMost = {});
    // The reason for whatever this rule leaves unknown without giving one.
    void explainUnknown(Reason reason) { m_reason = reason; }
    // Gives a shape to a tensor that lacks one, as MXNet's weights do. What is known of it already must agree.
    void giveShape(TensorId tensor, const Shape& shape);

    // From 0 to rank-1. Empty if the axis or the rank is unknown, or after reporting an axis that is out of range.
    std::optional<std::int64_t> resolveAxis(std::optional<std::int64_t> axis, const Shape& of,
                                            std::int64_t extraAxes = 0);
    // Sizes that must be equal: gives the better known of the two, or reports a clash and gives an unknown.
    Dim unify(const Shape& a, std::int64_t axisOfA, const Shape& b, std::int64_t axisOfB);
    Dim unify(Dim a, Dim b, const char* what); // "the channels"
    Shape unify(const Shape& a, const Shape& b);
    // Reports two axes that do not fit, and gives an unknown. `demand` is such as "inputs must agree".
    Dim clash(const char* demand, const Shape& a, std::int64_t axisOfA, const Shape& b, std::int64_t axisOfB);
    Dim clash(const Phrase& text);
    // Reports an op that cannot be right, and makes all its shapes unknown.
    Shape fail(const Phrase& text);
    // What must hold if this op runs without an error.
    void assumeAtMost(Dim a, Dim b) const;
    void demand(SizeDemand::Kind kind, Dim first, Dim second) const;
    bool followsFromInputs(Dim dim) const;
    bool isOpaque(Dim dim) const;
    Phrase phrase(Dim dim) const;
    Phrase phrase(const Shape& shape) const;

    // Bodies; see also rules/common/ControlFlow.h. One that the rule does not run is run afterwards.
    std::span<const BodyId> bodies() const { return graph().bodiesOf(m_id); }
    std::vector<Facts> arguments(BodyId body) const;                                      // For each parameter.
    std::vector<Facts> run(BodyId body, const std::vector<Facts>& parameters, Runs runs); // Gives its results.
    bool hasRun(BodyId body) const { return std::ranges::binary_search(m_bodiesRun, body); }
    // Without the sizes that were born in more branches and loops than are around this op.
    Facts outsideLoop(Facts facts) const;
    Facts outsideAllLoops(Facts facts) const;
    // Whether a loop that has not settled after that many rounds must give up what it knows.
    bool isOutOfRounds(int rounds) const;

    // For TensorFlow 1's control flow, which is made of edges rather than bodies.
    Reach& reach();
    Reach bodyReach() const; // Of the body as a whole.
    Reach inputReach(std::size_t index) const;
    void setDead(std::size_t output);
    Facts carried(const Facts& incoming); // What holds on every round of the cycle that this op is on.

private:
    friend class Inference;

    struct Output {
        Facts facts;
        bool takesInputType = false;
        bool isDead = false;
    };

    // The way to anything but the type, the attributes and the facts of the inputs.
    Inference& lookAround() const;
    void report(Problem::Kind kind, const Phrase& text);
    std::optional<Dim> agreed(Dim a, Dim b);
    Phrase describe(const Shape& shape, std::size_t& nextInput) const;
    DataType typeNamed(std::string_view choices, std::size_t position) const;
    void applyTypes(std::string_view types);

    Inference& m_inference;
    OpId m_id;
    const Op& m_op;
    Reach m_reach;
    Reach m_bodyReach;
    Reason m_reason = Reason::Untold;
    std::optional<SymbolId> m_inheritedCause; // Looked up when an output first needs it.
    int m_dataDependentCount = 0;
    bool m_hasFailed = false;
    mutable bool m_hasLookedAround = false;
    bool m_readsUnknown = false; // An input has an unknown rank, or holds sizes that were read from one.
    std::vector<Output> m_outputs;
    std::vector<BodyId> m_bodiesRun;
    std::optional<Problem> m_problem;
};

} // namespace twinscope
