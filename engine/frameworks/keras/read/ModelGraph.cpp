#include "engine/frameworks/keras/read/ModelGraph.h"

#include "engine/containers/FormatLimits.h"
#include "engine/containers/ReadError.h"
#include "engine/frameworks/keras/Dialect.h"
#include "engine/frameworks/keras/read/ReadingFindings.h"
#include "engine/frameworks/keras/read/Values.h"
#include "engine/graph/GraphBuilder.h"
#include "engine/shapes/RuleTable.h"

#include <deque>

namespace twinscope::keras {
namespace {

// The top level, or what one call of a wrapper runs.
struct BodyPlace {
    BodyBuilder& builder;
    FlatMap<std::size_t, TensorId> weights;
    std::int32_t opCount = 0;
};

// One call of a model.
struct Instance {
    struct Made {
        OpId op = OpId::None;
        Instance* nested = nullptr;
    };
    const ModelConfig& model;
    BodyPlace& body;
    std::string prefix;
    std::vector<std::int64_t> entry;
    Instance* caller = nullptr;
    const Call* call = nullptr;
    TensorId given = TensorId::None;     // The input of a wrapper's body.
    std::vector<std::vector<Made>> made; // For each call of each layer.
};

// Results that nothing reads are not in the file, so the layer's settings must tell of them.
std::size_t resultCountOf(const LayerConfig& layer, const Call& call)
{
    std::size_t count = 1;
    const bool isBoth = layer.type == "Bidirectional";
    if ((isBoth ? layer.settings[u"layer"][u"config"] : layer.settings)[u"return_state"].toBool()) {
        for (const LayerConfig& cell : cellsOf(layer))
            count += cell.type.find("LSTM") != std::string::npos ? 2 : 1;
    }
    const QJsonValue parts =
        layer.type == "tf.split" ? call.settings[u"num_or_size_splits"] : layer.settings[u"indices_or_sections"];
    if (layer.type == "ops.split" || layer.type == "tf.split") {
        const QJsonValue list = unwrapped(parts);
        count =
            list.isArray() ? list.toArray().size() + (layer.type == "ops.split" ? 1 : 0) : std::max(1, parts.toInt());
    }
    const bool givesTwo = (isBoth && layer.settings[u"merge_mode"].isNull()) || layer.type == "ops.top_k" ||
                          layer.type == "ops.moments" || call.settings[u"return_attention_scores"].toBool();
    return std::max(count + (givesTwo ? 1 : 0), call.resultsRead);
}

class GraphMaker {
public:
    GraphMaker(WeightLayout layout, const std::stop_token& stop)
        : m_layout(std::move(layout))
        , m_stop(stop)
    {
    }

    void make(ModelFile& file, const ModelConfig& model)
    {
        BodyPlace top{m_builder.top()};
        Instance root{model, top};
        addOps(root);
        addVariables(top);
        connect(root);
        top.builder.results = resultsOf(root);
        ReadingNotes notes{std::move(m_lambdas), std::move(m_customLayers), std::move(m_layout.layersWithoutValues)};
        m_builder.setDetails(std::move(m_layout.details));
        file.graph = std::move(m_builder).finish();
        file.constants = std::make_shared<const ConstantStorage>(std::move(m_constants));
        std::ranges::move(readingFindings(*file.graph, notes), std::back_inserter(file.findings));
    }

private:
    Arena& arena() { return m_builder.arena(); }

    std::string_view kept(const std::string& name)
    {
        checkLimit(m_nameBytes += name.size(), limits::textBytes, "bytes of names");
        return arena().copy(name);
    }

    TensorId addValue(BodyBuilder& body, const Op& op) { return body.op(body.addOp(op, 1)).outputs[0]; }

    // All ops are made before any is connected, since a layer may be listed before a call that it reads.
    void addOps(Instance& instance)
    {
        for (const LayerConfig& layer : instance.model.layers) {
            std::vector<Instance::Made>& made = instance.made.emplace_back(layer.calls.size());
            if (layer.isInput() && (instance.caller || instance.given != TensorId::None))
                continue;
            std::vector<std::int64_t> entry = instance.entry;
            entry.push_back(layer.entry);
            for (std::size_t at = 0; at < made.size(); ++at) {
                checkStop(m_stop);
                const std::string name =
                    instance.prefix + layer.name + (made.size() > 1 ? '#' + std::to_string(at) : "");
                if (!layer.nested) {
                    made[at].op = addOp(instance.body, layer, layer.calls[at], name, entry);
                    continue;
                }
                made[at].nested = &m_instances.emplace_back(Instance{
                    *layer.nested, instance.body, std::string(kept(name + '/')), entry, &instance, &layer.calls[at]});
                addOps(*made[at].nested);
            }
        }
    }

    OpId addOp(BodyPlace& body, const LayerConfig& layer, const Call& call, const std::string& name,
               const std::vector<std::int64_t>& entry)
    {
        const bool isImplied = layer.entry < 0;
        const auto [attributes, isNew] = m_attributes.tryEmplace(&call);
        if (isNew)
            *attributes = attributesOf(layer, call, m_layout.details.isBeforeKeras3, arena());
        Op op{.name = kept(name),
              .type = m_builder.opType(isImplied ? syntheticType::input : layer.type),
              .attributes = isImplied ? AttributeList() : *attributes,
              .position = isImplied ? -1 : body.opCount++};
        body.builder.placeByPath(op, op.name);
        const std::size_t resultCount = resultCountOf(layer, call);
        checkLimit(resultCount, limits::opOutputs, "results in one call");
        checkLimit(m_edgeCount += resultCount, limits::fileEdges, "edges");
        const OpId id = body.builder.addOp(op, resultCount);
        if (layer.isInput()) {
            const DataType type = dataTypeNamed(textOf(layer.settings[u"dtype"]));
            body.builder.tensor(body.builder.op(id).outputs[0]).stored =
                arena().make(StoredType{.type = type, .shape = storedShapeOf(layer.settings[u"batch_shape"], arena())});
        }
        if (&body.builder != &m_builder.top() || isImplied)
            return id;
        m_layout.details.entries.push_back(entry);
        if (const std::size_t* holder = m_layout.layerOf.find(&layer)) {
            OpId& first = m_layout.details.layers[*holder].op;
            first = std::min(first, id);
        }
        if (layer.isCustom)
            m_customLayers.push_back(id);
        if (layer.type == "Lambda" &&
            op.attributeAs<std::string_view>("function").value_or("").starts_with("bytecode "))
            m_lambdas.push_back(id);
        return id;
    }

    void addVariables(BodyPlace& top)
    {
        for (std::size_t at = 0; at < m_layout.details.layers.size(); ++at) {
            const LayerWeights& layer = m_layout.details.layers[at];
            const Op user = layer.op == OpId::None ? Op() : top.builder.op(layer.op);
            const auto addVariable = [&](const std::string& name, const std::string& label) {
                return addValue(top.builder, {.name = kept(name),
                                              .label = kept(label),
                                              .type = m_builder.opType("@Weight"),
                                              .scope = user.scope});
            };
            // One variable of unknown size stands for whatever the layer has, so that no count passes for complete.
            if (layer.isOpen && !layer.toldBy && layer.op != OpId::None && user.kind != OpKind::Data)
                m_untoldWeights[at] = addVariable(layer.fullName + "/weights", "weights");
            for (const std::size_t index : layer.weights) {
                if (top.weights.contains(index))
                    continue;
                WeightSlot& weight = m_layout.details.weights[index];
                const TensorId value = addVariable(weight.fullName, weight.name);
                top.weights[index] = value;
                weight.variable = top.builder.tensor(value).producer;
                if (weight.ownKey.empty())
                    continue;
                const std::span<StoredDim> dims = arena().allocate<StoredDim>(weight.dims.size());
                std::ranges::transform(weight.dims, dims.begin(), [](std::int64_t size) { return StoredDim{size}; });
                top.builder.tensor(value).stored = arena().make(StoredType{.type = weight.type, .shape = {true, dims}});
            }
        }
    }

    // What a nested model's input layer is given: by name if the call names its tensors, and else by position.
    static const Argument* argumentFor(const Instance& instance, const Argument& input)
    {
        const std::vector<Argument>& inputs = instance.model.inputs;
        const std::vector<Argument>& given = instance.call->arguments;
        const auto declared = std::ranges::find(inputs, input.layer, &Argument::layer);
        if (declared == inputs.end())
            return nullptr;
        const QString key = declared->keyword.isEmpty() ? QString::fromStdString(input.layerName) : declared->keyword;
        if (const auto named = std::ranges::find(given, key, &Argument::keyword); named != given.end())
            return &*named;
        const auto position = static_cast<std::size_t>(declared - inputs.begin());
        return position < given.size() ? &given[position] : nullptr;
    }

    // Follows a reference into and out of nested models, until it reaches an op.
    TensorId tensorOf(const Instance& reader, const Argument& wanted, OpId user)
    {
        BodyBuilder& body = reader.body.builder;
        const Instance* at = &reader;
        for (const Argument* argument = &wanted; argument;) {
            checkLimit(++m_edgeCount, limits::fileEdges, "edges");
            if (argument->isConstant)
                return addConstant(body, argument->value, user);
            if (argument->layer == Argument::noLayer || argument->call < 0 ||
                argument->call >= std::ssize(at->made[argument->layer]))
                break;
            if (argument->isAmbiguous && user != OpId::None)
                body.oddities.push_back({Oddity::Kind::AmbiguousInput, user, kept(argument->layerName)});
            const Instance::Made made = at->made[argument->layer][argument->call];
            const auto result = static_cast<std::size_t>(argument->result);
            if (made.op != OpId::None) {
                if (result >= body.op(made.op).outputs.size())
                    break;
                return noteRecorded(body, body.op(made.op).outputs[result], wanted.value);
            }
            if (made.nested) {
                at = made.nested;
                argument = result < at->model.outputs.size() ? &at->model.outputs[result] : nullptr;
            } else if (at->caller) {
                argument = argumentFor(*at, *argument);
                at = at->caller;
            } else {
                return at->given;
            }
        }
        const Op missing{.name = kept(reader.prefix + wanted.layerName),
                         .type = m_builder.opType(syntheticType::missing)};
        const TensorId value = addValue(body, missing);
        body.oddities.push_back(
            {Oddity::Kind::MissingInput, user == OpId::None ? body.tensor(value).producer : user, missing.name});
        return value;
    }

    TensorId addConstant(BodyBuilder& body, const QJsonValue& value, OpId user)
    {
        const Attribute* held = arena().make(Attribute{"value", constantOf(value, arena(), m_constants)});
        const Op around = user == OpId::None ? Op() : body.op(user);
        return addValue(body, {.name = kept(std::string(around.name) + "/constant"),
                               .label = "constant",
                               .type = m_builder.opType("@Constant"),
                               .attributes = arena().copyList(std::array{held}),
                               .scope = around.scope});
    }

    // Keras does not read these shapes back, so they count only where no rule can tell.
    TensorId noteRecorded(BodyBuilder& body, TensorId id, const QJsonValue& recorded)
    {
        Tensor& tensor = body.tensor(id);
        if (tensor.stored || !recorded.isObject())
            return id;
        const Op& producer = body.op(tensor.producer);
        const bool lacksRule = producer.type->name == "Lambda" || producer.type->name == "RNN" ||
                               producer.kind == OpKind::Data || !dialect().shapeRules().find(*producer.type);
        tensor.stored =
            arena().make(StoredType{.type = dataTypeNamed(textOf(recorded[u"dtype"])),
                                    .shape = lacksRule ? storedShapeOf(recorded[u"shape"], arena()) : StoredShape()});
        return id;
    }

    std::vector<TensorId> resultsOf(const Instance& instance)
    {
        std::vector<TensorId> results;
        for (const Argument& output : instance.model.outputs)
            results.push_back(tensorOf(instance, output, OpId::None));
        return results;
    }

    void connect(const Instance& instance)
    {
        for (std::size_t layer = 0; layer < instance.made.size(); ++layer) {
            for (std::size_t call = 0; call < instance.made[layer].size(); ++call) {
                checkStop(m_stop);
                const LayerConfig& config = instance.model.layers[layer];
                if (const Instance::Made made = instance.made[layer][call]; made.nested)
                    connect(*made.nested);
                else if (made.op != OpId::None)
                    connectOp(instance, config, config.calls[call], made.op);
            }
        }
    }

    // The op table gives the places of the first inputs and of the weights. The others follow, with masks last.
    void connectOp(const Instance& instance, const LayerConfig& layer, const Call& call, OpId id)
    {
        BodyPlace& body = instance.body;
        const std::span<const std::size_t> weights = m_layout.weightsOf(layer);
        checkLimit(m_edgeCount += weights.size(), limits::fileEdges, "edges");
        std::vector<bool> isPlaced(weights.size());
        std::vector<TensorId> inputs;
        auto next = call.arguments.begin();
        const auto takeArgument = [&] {
            return next == call.arguments.end() || next->isMask() ? TensorId::None : tensorOf(instance, *next++, id);
        };
        const auto takeWeight = [&](std::size_t at) {
            isPlaced[at] = true;
            return body.weights.valueOr(weights[at], TensorId::None);
        };
        for (const Operand& operand : body.builder.op(id).type->row->operands) {
            const auto named = std::ranges::find(weights, operand.name, [&](std::size_t weight) {
                return std::string_view(m_layout.details.weights[weight].name);
            });
            inputs.push_back(!isLearned(operand.role) ? takeArgument()
                             : named == weights.end() ? TensorId::None
                                                      : takeWeight(named - weights.begin()));
        }
        while (next != call.arguments.end() && !next->isMask())
            inputs.push_back(takeArgument());
        for (std::size_t at = 0; at < weights.size(); ++at) {
            if (!isPlaced[at])
                inputs.push_back(takeWeight(at));
        }
        if (const std::size_t* holder = m_layout.layerOf.find(&layer); holder && m_untoldWeights.contains(*holder))
            inputs.push_back(m_untoldWeights[*holder]);
        for (; next != call.arguments.end(); ++next)
            inputs.push_back(tensorOf(instance, *next, id));
        while (!inputs.empty() && inputs.back() == TensorId::None)
            inputs.pop_back();
        body.builder.op(id).inputs = arena().copyList(inputs);
        if (layer.wrapped)
            addBody(body, layer, id, inputs.empty() ? TensorId::None : inputs.front());
    }

    void addBody(BodyPlace& around, const LayerConfig& wrapper, OpId id, TensorId input)
    {
        BodyPlace body{m_builder.define(kept(wrapper.type))};
        CallSite site{.op = id, .callee = &body.builder, .attribute = "layer"};
        const auto addParameter = [&](std::string_view name, TensorId argument) {
            site.arguments.push_back(argument);
            return body.builder.parameters.emplace_back(
                addValue(body.builder, {.name = name, .type = m_builder.opType(syntheticType::parameter)}));
        };
        Instance instance{.model = *wrapper.wrapped, .body = body, .given = addParameter("input", input)};
        addWeightParameters(*wrapper.wrapped, [&](std::size_t weight) {
            body.weights[weight] = addParameter(kept(m_layout.details.weights[weight].fullName),
                                                around.weights.valueOr(weight, TensorId::None));
        });
        addOps(instance);
        connect(instance);
        body.builder.results = resultsOf(instance);
        around.builder.calls.push_back(std::move(site));
    }

    void addWeightParameters(const ModelConfig& model, const std::function<void(std::size_t)>& add) const
    {
        for (const LayerConfig& layer : model.layers) {
            std::ranges::for_each(m_layout.weightsOf(layer), std::cref(add));
            if (layer.nested || layer.wrapped)
                addWeightParameters(layer.nested ? *layer.nested : *layer.wrapped, add);
        }
    }

    GraphBuilder m_builder{dialect()};
    WeightLayout m_layout;
    const std::stop_token& m_stop;
    std::deque<Instance> m_instances;
    FlatMap<const Call*, AttributeList> m_attributes;
    FlatMap<std::size_t, TensorId> m_untoldWeights; // By layer.
    ConstantStorage m_constants;
    std::vector<OpId> m_lambdas;
    std::vector<OpId> m_customLayers;
    std::size_t m_edgeCount = 0;
    std::size_t m_nameBytes = 0;
};

} // namespace

void addGraph(ModelFile& file, const ModelConfig& model, WeightLayout layout, const std::stop_token& stop)
{
    GraphMaker(std::move(layout), stop).make(file, model);
}

} // namespace twinscope::keras
