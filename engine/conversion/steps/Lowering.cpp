#include "engine/conversion/steps/Lowering.h"

#include "engine/analysis/PassThrough.h"
#include "engine/conversion/steps/Nest.h"
#include "engine/formats/Reader.h"
#include "engine/weights/Decoding.h"
#include "engine/weights/Layouts.h"

#include <algorithm>

namespace twinscope::steps {
namespace {

class Lowering {
public:
    Lowering(const LoweringRequest& request, LoweredModel& model)
        : m_request(request)
        , m_model(model)
        , m_flow(model.flow)
        , m_ops(request.layers.ops())
        , m_graph(m_ops.graph())
        , m_shapes(m_ops.shapes())
        , m_reader(m_graph.dialect().settingsReader())
        , m_values(m_graph.tensors().size())
        , m_isNeeded(m_graph.tensors().size())
    {
    }

    void run(const std::stop_token& stop)
    {
        const std::span<const OpId> order = m_ops.analysis().flow().order();
        for (const TensorId output : m_request.outputs)
            need(output);
        for (auto id = order.rbegin(); id != order.rend(); ++id)
            needInputsOf(*id);
        for (const OpId id : order) {
            if (isNeeded(id) && !stop.stop_requested())
                lower(id);
        }
        for (const TensorId output : m_request.outputs)
            addOutput(output);
        for (auto& [op, value] : m_model.results) {
            m_flow.currentOp = op;
            value = settled(value);
        }
    }

private:
    void need(TensorId tensor)
    {
        if (tensor != TensorId::None)
            m_isNeeded[tensor] = true;
    }

    bool isNeeded(OpId id) const
    {
        return std::ranges::any_of(m_graph.op(id).outputs, [&](TensorId tensor) -> bool { return m_isNeeded[tensor]; });
    }

    void needInputsOf(OpId id)
    {
        const Op& op = m_graph.op(id);
        for (const TensorId output : op.outputs) {
            if (!m_isNeeded[output])
                continue;
            if (const TensorId source = sourceOfCopy(output); source != TensorId::None)
                need(source);
            else if (!op.holdsValue() && !isKnownSize(output))
                std::ranges::for_each(op.inputs, [&](TensorId input) { need(input); });
        }
    }

    // The one body that the op runs, once. Else None.
    BodyId inlinedBody(OpId id) const
    {
        BodyId found = BodyId::None;
        for (const BodyId each : m_graph.bodiesOf(id)) {
            const Body& body = m_graph.body(each);
            if (body.role == BodyRole::Branch && !body.ops.empty() && m_shapes.runs(body.ops[0]) == Runs::Never)
                continue;
            if (found != BodyId::None || (body.role != BodyRole::Call && body.role != BodyRole::Branch))
                return BodyId::None;
            found = each;
        }
        return found;
    }

    const Layer* dropoutGiving(TensorId tensor) const
    {
        const LayerId id = m_request.layers.layerOf(m_graph.producer(tensor));
        const Layer* layer = id == LayerId::None ? nullptr : &m_request.layers[id];
        const bool isSpelledOut = layer && layer->kind == LayerKind::Dropout && layer->ops.size() > 1;
        return isSpelledOut && layer->result == tensor && !layer->inputs.empty() ? layer : nullptr;
    }

    // A branch that is wired from ops, where the sizes or a constant decide which side runs.
    TensorId sourceOfRouted(OpId id) const
    {
        const Op& op = m_graph.op(id);
        const Routing routing = m_reader ? m_reader->routing(op) : Routing::None;
        if (routing == Routing::Forks && op.inputs.size() == 2 && op.inputs[1] != TensorId::None)
            return isKnownSize(op.inputs[1]) ? op.inputs[0] : TensorId::None;
        const auto runs = [&](TensorId input) {
            return input != TensorId::None && m_shapes.runs(m_graph.producer(input)) != Runs::Never;
        };
        const bool hasOneWayIn = routing == Routing::Joins && std::ranges::count_if(op.inputs, runs) == 1;
        return hasOneWayIn ? *std::ranges::find_if(op.inputs, runs) : TensorId::None;
    }

    TensorId sourceOfCopy(TensorId tensor) const
    {
        const OpId id = m_graph.producer(tensor);
        if (const BodyId inlined = inlinedBody(id); inlined != BodyId::None) {
            const Body& body = m_graph.body(inlined);
            // A wrapper's results are not wired to its outputs, since their shapes may differ.
            const bool isWrapper = std::ranges::count(body.resultOutputs, TensorId::None) == std::ssize(body.results) &&
                                   body.results.size() == m_graph.op(id).outputs.size();
            const std::size_t at = isWrapper
                                       ? m_graph.outputIndex(tensor)
                                       : std::ranges::find(body.resultOutputs, tensor) - body.resultOutputs.begin();
            return at < body.results.size() ? body.results[at] : TensorId::None;
        }
        if (const Layer* dropout = dropoutGiving(tensor))
            return dropout->inputs.front();
        const Op& op = m_graph.op(id);
        if (op.category() == OpCategory::Control)
            return m_graph.outputIndex(tensor) == 0 || op.inputs.size() == 2 ? sourceOfRouted(id) : TensorId::None;
        return op.captureCount > 0 ? TensorId::None : copiedFrom(m_graph, tensor);
    }

    OptionalValue inferredValue(TensorId tensor)
    {
        const Facts& facts = m_shapes.facts(tensor);
        const std::optional<Sizes> sizes = facts.shape.toIntegers();
        if (!sizes || facts.values.empty() || std::ssize(facts.values) != countOf(*sizes))
            return std::nullopt;
        Numbers numbers;
        for (const Number& number : facts.values) {
            const std::optional<double> known = number.toDouble();
            if (!known)
                return std::nullopt;
            numbers.values.push_back(storedAs(*known, facts.type));
        }
        return storedConstant(m_flow, std::move(numbers), *sizes);
    }

    bool isKnownSize(TensorId tensor) const
    {
        const Facts& facts = m_shapes.facts(tensor);
        return (facts.type == DataType::Int32 || facts.type == DataType::Int64 || facts.type == DataType::Bool) &&
               !facts.values.empty() &&
               std::ranges::all_of(facts.values, [](const Number& number) { return number.toDouble().has_value(); });
    }

    Value storedValue(OpId id)
    {
        const Op& op = m_graph.op(id);
        const Weight* weight = m_request.weights.of(id);
        const std::optional<Sizes> sizes = m_ops.shape(op.outputs[0]).toIntegers();
        if (!weight || weight->tensor.dims != sizes || componentOf(weight->tensor.type) != weight->tensor.type)
            return storedConstant(m_flow, {.isLearned = true, .name = std::string(op.name)}, sizes.value_or(Sizes()));
        Numbers numbers{.stored = weight->tensor, .type = weight->tensor.type, .name = weight->tensor.name};
        for (const Use& use : weight->dequantized ? m_graph.uses(op.outputs[0]) : std::span<const Use>()) {
            if (auto quantization = m_graph.dialect().reading().quantizationAt(m_request.file, use)) {
                quantization->zeroPoint.reset();
                numbers.stored = weight->dequantized;
                numbers.quantum = dequantized(onesOf(weight->tensor.dims), std::move(*quantization));
                numbers.integers = weight->tensor;
                break;
            }
        }
        const bool isNarrow = bitsOf(numbers.type) < 32 && (isFloat(numbers.type) || !weight->isSetting);
        numbers.isLearned = (isFloat(numbers.type) || isNarrow || numbers.integers) && countOf(weight->tensor.dims) > 1;
        if (isNarrow && (m_model.weightType == DataType::Unknown || bitsOf(numbers.type) < bitsOf(m_model.weightType)))
            m_model.weightType = numbers.type;
        if (numbers.type == DataType::Float32 && !weight->isSetting)
            numbers.type = m_request.roundedTo;
        return storedConstant(m_flow, std::move(numbers), weight->tensor.dims);
    }

    // One element stands for a tensor whose sizes are not known. No formula accepts it.
    Value resultOfStep(Step step, TensorId tensor)
    {
        Sizes sizes = m_ops.shape(tensor).toIntegers().value_or(Sizes());
        try {
            require(countOf(sizes) > 0);
        } catch (const NotUnderstood&) {
            sizes.clear();
        }
        step.count = step.width = countOf(sizes);
        return m_flow.resultOf(m_flow.add(std::move(step)), wholeView(sizes));
    }

    static Value asWhole(const Value& value)
    {
        Value operand = settled(value);
        operand.view.sizes.insert(operand.view.sizes.begin(), {1, 1});
        return operand;
    }

    Value opaqueResult(const Op& op, TensorId tensor)
    {
        Step step{.settings = {{"result", QString::number(m_graph.outputIndex(tensor))}}};
        for (const TensorId input : op.inputs) {
            if (input == TensorId::None || std::ranges::count(m_ops.shape(input), Dim(0)) > 0)
                continue;
            // What a loop feeds back has no value yet, and so cannot be vouched for.
            step.operands.push_back(asWhole(m_values[input].value_or(storedConstant(m_flow, {}, {}))));
        }
        return resultOfStep(std::move(step), tensor);
    }

    std::vector<OptionalValue> resultsByFormula(OpId id)
    {
        const Op& op = m_graph.op(id);
        const Formula formula = m_reader && m_graph.bodiesOf(id).empty() ? m_reader->formulaOf(op) : nullptr;
        Call call(m_ops, id, m_flow, m_model.traits, m_values);
        if (!formula || op.captureCount > 0)
            return call.results;
        try {
            call.give(0, formula(call));
            for (std::size_t output = 0; output < call.results.size(); ++output) {
                OptionalValue& result = call.results[output];
                if (result && call.outputShape(output).toIntegers() != result->sizes())
                    result.reset();
            }
        } catch (const NotUnderstood&) {
            std::ranges::fill(call.results, std::nullopt);
        }
        return std::move(call.results);
    }

    OptionalValue valueWithoutFormula(OpId id, TensorId tensor)
    {
        const Op& op = m_graph.op(id);
        if (const TensorId source = sourceOfCopy(tensor); source != TensorId::None) {
            if (const Layer* dropout = dropoutGiving(tensor))
                m_model.traits.trainingOps.push_back(dropout->ops.back());
            // A wrapper may fold an axis into the batch for its body.
            const OptionalValue& value = m_values[source];
            const std::optional<Sizes> sizes = m_ops.shape(tensor).toIntegers();
            return value && sizes && countOf(*sizes) == value->view.count() ? reshape(*value, *sizes) : value;
        }
        if (std::ranges::binary_search(m_request.state, tensor))
            return inputValue(tensor);
        if (op.holdsValue())
            return storedValue(id);
        if (isKnownSize(tensor))
            return inferredValue(tensor);
        // One number with a default is a switch, such as a dropout's rate, and is taken at that default.
        if (op.kind != OpKind::Input || op.body != BodyId::Top ||
            (!op.inputs.empty() && m_ops.shape(tensor).hasRank(0)))
            return std::nullopt;
        return inputValue(tensor);
    }

    Value inputValue(TensorId tensor)
    {
        Value input = resultOfStep({.kind = StepKind::Input}, tensor);
        m_model.inputs[tensor] = input.step;
        return input;
    }

    void lower(OpId id)
    {
        const Op& op = m_graph.op(id);
        m_flow.currentOp = id;
        std::vector<OptionalValue> computed;
        for (const TensorId tensor : op.outputs) {
            OptionalValue& value = m_values[tensor];
            try {
                value = m_isNeeded[tensor] ? valueWithoutFormula(id, tensor) : std::nullopt;
                if (!value && m_isNeeded[tensor]) {
                    computed = computed.empty() ? resultsByFormula(id) : std::move(computed);
                    value = computed[op.outputs.offsetOf(tensor)];
                    value = value ? value : inferredValue(tensor);
                }
            } catch (const NotUnderstood&) {
                value.reset();
            }
            if (!value && m_isNeeded[tensor])
                value = opaqueResult(op, tensor);
            if (value && !value->isConstant())
                noteType(*value, m_shapes.type(tensor));
        }
        const auto first = std::ranges::find_if(op.outputs, [&](TensorId each) { return m_values[each].has_value(); });
        const Value result = m_values[*first].value_or(Value());
        if (!result.isConstant())
            m_model.results.emplace_back(id, result);
        else if (!op.holdsValue() && !m_ops.isCopy(id) && op.category() != OpCategory::Quantization)
            m_model.constantOps.push_back(id);
    }

    void noteType(const Value& value, DataType type)
    {
        if (isFloat(type))
            m_model.traits.noteRounding(type);
        if (type != DataType::Bool || value.curve)
            return;
        const auto& [gain, bias] = value.line;
        if ((gain.is(1) && bias.is(0)) || (gain.is(-1) && bias.is(1)))
            m_flow.steps[value.step].isBoolean = true;
    }

    void addOutput(TensorId tensor)
    {
        m_flow.currentOp = m_graph.producer(tensor);
        Value value = m_values[tensor].value_or(storedConstant(m_flow, {}, {}));
        std::erase(value.view.sizes, 1);
        m_model.outputs.push_back(m_flow.add({.kind = StepKind::Output, .operands = {asWhole(value)}}));
    }

    const LoweringRequest& m_request;
    LoweredModel& m_model;
    Dataflow& m_flow;
    const OpRoles& m_ops;
    const Graph& m_graph;
    const Shapes& m_shapes;
    const SettingsReader* m_reader;
    IdVector<TensorId, OptionalValue> m_values;
    IdVector<TensorId, bool> m_isNeeded;
};

} // namespace

LoweredModel::LoweredModel(const LoweringRequest& request, const std::stop_token& stop)
    : layers(request.layers)
    , flow(stop)
{
    flow.keepsEveryResize = request.keepsEveryResize;
    Lowering(request, *this).run(stop);
}

} // namespace twinscope::steps
