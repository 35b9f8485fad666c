// ONNX's If, Loop, Scan and SequenceMap.
#include "engine/frameworks/onnx/rules/OnnxRules.h"
#include "engine/shapes/rules/ControlFlow.h"
#include "engine/shapes/rules/Sizes.h"

namespace twinscope::onnx {
namespace {

// The op's body, or None if it was left closed or, after a report, has too few parameters or results.
BodyId checkedBody(RuleContext& op, std::size_t parameters, std::size_t results)
{
    const BodyId id = bodyWithRole(op, BodyRole::LoopBody);
    if (id == BodyId::None)
        return id;
    const Body& body = op.graph().body(id);
    if (body.parameters.size() >= parameters && body.results.size() >= results)
        return id;
    op.fail(say("its body needs %1 and %2", counted(parameters, "input"), counted(results, "output")));
    return BodyId::None;
}

// A loop's counter and condition are scalars, unless its body declares them as vectors of one element.
Facts controlParameter(const RuleContext& op, TensorId parameter, const Number& value, DataType type)
{
    const StoredType* stored = op.graph().tensor(parameter).stored;
    return {stored && stored->shape.dims.size() == 1 ? Shape{1} : Shape::scalar(), type, {value}};
}

// The number of the pass, as a symbol that means nothing outside the body. It gives a slice from i to i+1 its size.
Dim passCounter(RuleContext& op, Dim limit)
{
    op.explainUnknown(Reason::Values);
    ++op.reach().guardDepth;
    const Dim counter = op.dataDependent();
    --op.reach().guardDepth;
    op.assumeAtMost(counter, maxOf(limit - 1, 0));
    return op.outputCount() > 0 ? counter : Dim();
}

// How many items one pass adds to a sequence, if it does nothing else with it.
Dim itemsAdded(const Graph& graph, TensorId parameter, TensorId result)
{
    constexpr std::size_t longestChain = 64;
    std::int64_t added = 0;
    for (std::size_t step = 0; step < longestChain && result != parameter && result != TensorId::None; ++step) {
        const Op& source = graph.op(graph.producer(result));
        const bool inserts = source.type->name == "SequenceInsert";
        if (source.inputs.empty() || (!inserts && source.type->name != "Identity"))
            break;
        added += inserts ? 1 : 0;
        result = source.inputs.front();
    }
    return result == parameter ? added : Dim();
}

// A size that every pass changes by the same amount follows from the count of passes.
Facts grown(RuleContext& op, Facts last, const Facts& first, TensorId parameter, TensorId result, Dim passes)
{
    const Facts* before = op.factsOf(parameter);
    const Facts* after = op.factsOf(result);
    if (!before || !after)
        return last;
    if (last.holding != Holding::Unknown && !last.length.isKnown())
        last.length = first.length + passes * itemsAdded(op.graph(), parameter, result);
    for (std::int64_t axis = 0; axis < last.shape.rank(); ++axis) {
        if (last.shape[axis].isKnown())
            continue;
        const Dim change = op.outsideLoop(Shape{after->shape[axis] - before->shape[axis]}).shape[0];
        if (const Dim size = first.shape[axis] + passes * change; size.isKnown())
            last.shape.set(axis, size);
    }
    return last;
}

// Inputs: a limit, a condition and the states. Results: the condition, the states and the values to stack.
void loopRule(RuleContext& op)
{
    const std::size_t stateCount = std::max<std::size_t>(op.inputCount(), 2) - 2;
    const BodyId id = checkedBody(op, 2 + stateCount, 1 + std::max(stateCount, op.outputCount()));
    if (id == BodyId::None)
        return;
    const Body& body = op.graph().body(id);
    std::vector<Facts> parameters = op.arguments(id);
    const Number starts = op.hasInput(1) ? onlyValue(op.input(1)) : 1;
    const Dim limit = op.hasInput(0) ? maxOf(onlyValue(op.input(0)).toDim(), 0) : Dim();
    parameters[0] = controlParameter(op, body.parameters[0], passCounter(op, limit), DataType::Int64);
    parameters[1] = controlParameter(op, body.parameters[1], 1, DataType::Bool); // Or the body would not be running.
    std::vector<Carried> carried(stateCount);
    for (std::size_t state = 0; state < stateCount; ++state)
        carried[state] = {.parameter = 2 + state, .result = 1 + state};
    const SettledLoop loop = settleLoop(op, id, parameters, carried);

    const Dim toTheLimit = onlyValue(loop.results[0]).toDim() == 1 ? limit * starts.toDim() : Dim();
    const Dim passes = toTheLimit.isKnown() ? toTheLimit : op.dataDependent(limit);
    const bool runs = starts.toDim() == 1 && (!op.hasInput(0) || provablyAtMost(1, limit));
    for (std::size_t output = 0; output < op.outputCount(); ++output) {
        const Facts& result = loop.results[1 + output];
        if (output >= stateCount) {
            op.setOutput(output, Facts(Shape{passes} + result.shape, result.type));
            continue;
        }
        const Facts last = runs ? result : op.outsideLoop(loop.parameters[2 + output]);
        op.setOutput(output, grown(op, last, parameters[2 + output], body.parameters[2 + output],
                                   body.results[1 + output], passes));
    }
}

Shape keptState(RuleContext& op, const Shape& before, const Shape& after)
{
    const auto mayAgree = [](Dim a, Dim b) { return !provablyLess(a, b) && !provablyLess(b, a); };
    if (!before.hasRank() || !after.hasRank() || std::ranges::equal(before, after, mayAgree))
        return filledIn(before, after);
    op.clash(say("a state must keep its shape, but its body turns %1 into %2", op.phrase(before), op.phrase(after)));
    return Shape::unknown();
}

// Inputs: the states, then the tensors to scan. In opset 8 the lengths come first, and all have a batch axis in front.
void scanRule(RuleContext& op)
{
    const bool isBatched = op.opset() < 9;
    const std::size_t count = op.inputs(isBatched ? 1 : 0).size();
    const auto scanned = static_cast<std::size_t>(op.requiredInt("num_scan_inputs"));
    if (scanned == 0 || scanned > count) {
        op.fail(say("num_scan_inputs must be from 1 to %1", count));
        return;
    }
    const std::size_t stateCount = count - scanned;
    const BodyId id = checkedBody(op, count, std::max(stateCount, op.outputCount()));
    if (id == BodyId::None)
        return;
    Integers inputAxes = op.intsAttr("scan_input_axes").value_or(Integers());
    Integers outputAxes = op.intsAttr("scan_output_axes").value_or(Integers());
    inputAxes.resize(scanned);
    outputAxes.resize(op.outputCount());

    std::vector<Facts> parameters = op.arguments(id);
    const Shape batch = isBatched ? Shape{op.shape(1)[0]} : Shape::scalar();
    Dim passes;
    for (std::size_t at = 0; at < count; ++at) {
        Shape shape = parameters[at].shape.from(batch.rank());
        if (const auto axis = at < stateCount ? std::nullopt : op.resolveAxis(inputAxes[at - stateCount], shape)) {
            passes = op.unify(passes, shape[*axis], "the lengths of the scanned inputs");
            shape = shape.without(*axis);
        }
        parameters[at] = {shape, parameters[at].type};
    }
    // Unlike a Loop's, its states must keep their shapes, so one run of the body tells all.
    const SettledLoop loop = settleLoop(op, id, std::move(parameters), {});
    for (std::size_t output = 0; output < op.outputCount(); ++output) {
        const Facts& each = output < stateCount ? loop.parameters[output] : loop.results[output];
        Shape shape = output < stateCount ? keptState(op, each.shape, loop.results[output].shape) : each.shape;
        if (output >= stateCount && op.resolveAxis(outputAxes[output - stateCount], shape, 1))
            shape = shape.withInserted(outputAxes[output - stateCount], passes);
        op.setOutput(output, Facts(batch + shape, each.type));
    }
}

// Each pass gets one item of every sequence, and the whole of every tensor.
void sequenceMap(RuleContext& op)
{
    const BodyId id = checkedBody(op, op.inputCount(), op.outputCount());
    if (id == BodyId::None)
        return;
    std::vector<Facts> parameters = op.arguments(id);
    for (std::size_t at = 0; at < op.inputCount(); ++at) {
        if (parameters[at].holding != Holding::Unknown)
            parameters[at] = parameters[at].anyItem();
    }
    const SettledLoop loop = settleLoop(op, id, std::move(parameters), {});
    for (std::size_t output = 0; output < op.outputCount(); ++output)
        op.setOutput(output, Facts::holdingAny(loop.results[output], op.input(0).length));
}

constexpr RuleRow controlRows[] = {
    {"If", [](RuleContext& op) { branchOn(op, onlyValue(op.input(0)).toDim()); }},
    {"Loop", loopRule},
    {"Scan", scanRule},
    {"SequenceMap", sequenceMap},
};

} // namespace

void addControlRules(RuleTable& table)
{
    table.add(controlRows);
}

} // namespace twinscope::onnx
