#include "engine/align/Traits.h"

#include "engine/align/Gradients.h"
#include "engine/align/LeadIns.h"
#include "engine/align/ValueHash.h"
#include "engine/analysis/PassThrough.h"
#include "engine/base/Parallel.h"
#include "engine/names/Naming.h"
#include "engine/shapes/Shapes.h"

#include <algorithm>

namespace twinscope {
namespace {

std::uint32_t shortMix(std::uint64_t seed, std::uint64_t value)
{
    return static_cast<std::uint32_t>(hashMix(seed, value));
}

// Element types and shapes are left out: a copy in half precision, or for another batch size, is still the same op.
bool shapesLook(const Graph& graph, const Attribute& attribute, const OpType& type)
{
    const AttributeValue& value = attribute.value;
    if (std::holds_alternative<DataType>(value) || std::holds_alternative<TypeList>(value) ||
        std::holds_alternative<StoredShape>(value) || std::holds_alternative<ShapeList>(value) ||
        isBookkeeping(graph, attribute))
        return false;
    const AttributeValue* usual = findAttribute(type.defaults, attribute.name);
    return !usual || hashOf(*usual) != hashOf(value);
}

bool hasDistinctValues(const Constant& constant)
{
    const auto varies = [](const auto& items) {
        return std::ranges::adjacent_find(items, std::not_equal_to{}) != items.end();
    };
    return constant.hasValues() ? varies(constant.ints) || varies(constant.floats) : constant.digest != 0;
}

// Equal for types that do one job: Add and AddV2, Conv and QLinearConv, a variable and the constant it froze into.
std::uint64_t jobOf(const Graph& graph, const OpType& type)
{
    const OpKind kind = type.row->kind == OpKind::Variable    ? OpKind::Constant
                        : type.row->kind == OpKind::Embedding ? OpKind::Gather
                                                              : type.row->kind;
    const bool isNamedFunction = kind == OpKind::Call && type.row == &OpTable::plainRow(kind);
    return isVague(kind) || isNamedFunction ? hashText(graph.dialect().opTable().baseNameOf(type.name))
                                            : hashText(nameOf(kind));
}

bool onlyReshapes(const Op& op)
{
    return op.kind == OpKind::Reshape || op.kind == OpKind::Flatten || op.kind == OpKind::Squeeze ||
           op.kind == OpKind::ExpandDims;
}

// Keras assigns a moving average its new value, where TensorFlow 1 subtracts from it.
bool isSetFromData(const Flow& flow, const Graph& graph, OpId id)
{
    return graph.kind(id) == OpKind::Variable && std::ranges::any_of(flow.consumers(id), [&](const Link& link) {
               const Op& reader = graph.op(link.op);
               const OpId value = reader.category() == OpCategory::Assign && reader.inputs.size() == 2
                                      ? graph.producer(reader.inputs[1])
                                      : OpId::None;
               return value != OpId::None && flow.content(value) == Content::Data;
           });
}

void findNameTraits(TraitGraph& side)
{
    const Graph& graph = side.graph;
    IdVector<ScopeId, std::uint32_t> folders;
    for (const ScopeId scope : graph.scopes())
        folders.push_back(hashWithoutNumbers(graph.scope(scope).name));
    PathHasher paths;
    for (const BodyId bodyId : graph.bodies()) {
        const std::uint32_t body = hashWithoutNumbers(graph.body(bodyId).name);
        for (const OpId id : graph.body(bodyId).ops) {
            const Op& op = graph.op(id);
            Traits& traits = side.traits[id];
            traits.name = op.name.empty() ? 0 : hashMix(body, hashText(op.name));
            traits.path = paths.withoutNumbers(op.name) + body;
            traits.label = hashWithoutNumbers(op.label);
            traits.folder = folders[op.scope];
        }
    }
}

class TraitFinder {
public:
    TraitFinder(TraitGraph& target, const Shapes& shapes)
        : m_graph(target.graph)
        , m_flow(target.flow)
        , m_shapes(shapes)
        , m_traits(target.traits)
        , m_kernels(m_traits.size(), 0)
        , m_seeThrough(m_traits.size(), false)
    {
        for (const OpType* type : m_graph.opTypes())
            m_kinds.push_back(shortMix(jobOf(m_graph, *type), 0));
        for (const BodyId id : m_graph.bodies()) {
            const Body& body = m_graph.body(id);
            m_neverRuns.push_back(body.call == OpId::None ? id != BodyId::Top
                                                          : m_neverRuns[m_graph.op(body.call).body]);
        }
    }

    // Needs those of the op's producers.
    void findOwnTraits(OpId id)
    {
        const Op& op = m_graph.op(id);
        Traits& traits = m_traits[id];
        traits.kind = op.kind == OpKind::Input ? shortMix(op.isSynthetic() && op.body != BodyId::Top, 0)
                                               : m_kinds[op.type->index];
        // An export holds spare copies of the model's functions, which are not the ones that run.
        traits.kind += m_neverRuns[op.body];
        traits.look = traits.kind;
        m_seeThrough[id] = nearlyPassesThrough(op);
        if (!op.outputs.empty())
            traits.result = resultOf(op.outputs[0]);
        if (op.holdsValue()) {
            findValueTraits(id, traits);
        } else if (op.kind != OpKind::Input) {
            findOperandTraits(id, traits);
            findAttributeTraits(op, traits);
            traits.isWeighted = traits.width != 0 && startsLayer(op);
        }
    }

    void findLayers()
    {
        IdVector<OpId, OpId> heads(m_traits.size(), OpId::None);
        IdVector<OpId, std::uint32_t> contents(m_traits.size(), 0);
        for (const OpId id : m_flow.order()) {
            if (m_flow.content(id) != Content::Data)
                continue;
            const Op& op = m_graph.op(id);
            const OpId source = startsLayer(op) ? OpId::None : onlyDataProducer(id);
            heads[id] = source == OpId::None || heads[source] == OpId::None ? id : heads[source];
            m_traits[id].followsLayer = heads[id] != id && startsLayer(m_graph.op(heads[id]));
            // A large kernel may be in another file, while its bias is at hand.
            if (m_traits[id].followsLayer && m_traits[heads[id]].values == 0)
                m_traits[heads[id]].values = m_traits[id].values;
            if (heads[id] == id)
                contents[id] = shortMix(m_traits[id].look, m_traits[id].width);
            else if (m_traits[id].followsLayer &&
                     (op.category() == OpCategory::Activation || op.category() == OpCategory::Normalization))
                m_traits[heads[id]].followers += m_traits[id].kind;
        }
        for (const OpId id : m_graph.ops())
            m_traits[id].layer = heads[id] == OpId::None ? 0 : contents[heads[id]] + m_traits[heads[id]].followers;
    }

    // Of several layers that lead to an op, the last is the one with the most layers before it.
    void findLastLayers()
    {
        IdVector<OpId, std::uint32_t> depths(m_traits.size(), 0);
        for (const OpId id : m_flow.order()) {
            if (m_flow.content(id) != Content::Data)
                continue;
            OpId last = OpId::None;
            bool isTied = false;
            for (const Link& link : m_flow.producers(id)) {
                if (link.isControl() || depths[link.op] < depths[id] || depths[link.op] == 0)
                    continue;
                const OpId layer = m_traits[link.op].isWeighted ? link.op : m_traits[link.op].lastLayer;
                isTied = depths[link.op] == depths[id] && (isTied || layer != last);
                last = layer;
                depths[id] = depths[link.op];
            }
            // The order of the inputs must not decide, unless it means something.
            if (m_traits[id].isWeighted)
                ++depths[id];
            else if (!isTied || !m_graph.op(id).flags().isCommutative)
                m_traits[id].lastLayer = last;
        }
    }

    void findReshapeRuns()
    {
        const std::span<const OpId> order = m_flow.order();
        std::for_each(order.rbegin(), order.rend(), [this](OpId id) {
            const std::span<const Link> readers = m_flow.consumers(id);
            if (!onlyReshapes(m_graph.op(id)) || readers.size() != 1 || readers[0].slot != 0 ||
                !onlyReshapes(m_graph.op(readers[0].op)))
                return;
            const OpId further = m_traits[readers[0].op].finalReshape;
            m_traits[id].finalReshape = further == OpId::None ? readers[0].op : further;
            m_seeThrough[id] = true;
        });
    }

    // Each round hashes what the neighbours saw in the round before, and so sees one link further.
    void findSights(Direction direction, const std::stop_token& stop) const
    {
        const Groups<OpId, OpId> watched = watchedNeighbours(direction);
        const std::span<const OpId> order = m_flow.order();
        IdVector<OpId, std::uint32_t> looks;
        for (const Traits& traits : m_traits)
            looks.push_back(traits.look);
        IdVector<OpId, std::uint32_t> seen(order.size(), 0);
        IdVector<OpId, std::uint32_t> shown(order.size(), 0);
        std::size_t level = 0;
        for (int radius = 1; level < sightRadii.size() && !stop.stop_requested(); ++radius) {
            for (std::size_t step = 0; step < order.size(); ++step) {
                const OpId id = order[direction == Direction::Up ? step : order.size() - 1 - step];
                std::uint32_t sum = 0;
                for (const OpId neighbour : watched[id])
                    sum += shown[neighbour];
                shown[id] = m_seeThrough[id] ? sum : shortMix(looks[id], seen[id]);
                seen[id] = sum;
            }
            if (radius != sightRadii[level])
                continue;
            for (const OpId id : m_graph.ops())
                (direction == Direction::Up ? m_traits[id].above : m_traits[id].below)[level] = seen[id];
            ++level;
        }
    }

private:
    struct AttributeTraits {
        std::uint32_t look = 0;
        std::uint32_t width = 0;
    };

    std::uint32_t resultOf(TensorId tensor) const
    {
        const Facts& facts = m_shapes.variableBehind(tensor);
        return shortMix(hashMix(indexOf(facts.type), facts.shape.rank()), facts.shape[-1].toInteger().value_or(-1));
    }

    void findValueTraits(OpId id, Traits& traits)
    {
        const Op& op = m_graph.op(id);
        const Constant* constant = op.constant();
        if (m_flow.content(id) == Content::Argument) {
            traits.look = shortMix(traits.kind, constant ? hashOf(constant) : 0);
            return;
        }
        std::vector<std::int64_t> dims;
        // Inferred ones follow from the input's shape, which one file may state and the other not.
        if (!op.outputs.empty() && m_graph.dialect().conventions().statesWeightShapes)
            dims = m_shapes.variableBehind(op.outputs[0]).shape.toIntegers().value_or(dims);
        traits.width = shortMix(hashOf(IntList(dims)), 0);
        if (constant && hasDistinctValues(*constant))
            traits.values = shortMix(hashOf(constant), 0);

        if (m_graph.dialect().conventions().weightsGiveKernelSize && dims.size() > 2)
            m_kernels[id] = shortMix(hashOf(IntList(dims).first(dims.size() - 2)), 0);
    }

    void findOperandTraits(OpId id, Traits& traits)
    {
        for (const Link& link : m_flow.producers(id)) {
            const Content content = m_flow.content(link.op);
            const Traits& source = m_traits[link.op];
            if (link.isControl())
                continue;
            if (content != m_flow.content(id))
                traits.operands += shortMix(link.slot, content == Content::Weight ? 0 : source.look);
            if (content != Content::Weight)
                continue;
            if (traits.width == 0) {
                traits.width = source.width;
                m_kernels[id] = m_kernels[link.op];
            }
            traits.values = traits.values == 0 ? source.values : traits.values;
        }
        if (startsLayer(m_graph.op(id)))
            traits.look += m_kernels[id];
    }

    void findAttributeTraits(const Op& op, Traits& traits)
    {
        for (const Attribute* attribute : op.attributes) {
            const auto [own, isNew] =
                m_ofAttributes.tryEmplace(hashMix(op.type->index, std::hash<const void*>()(attribute)));
            if (isNew && shapesLook(m_graph, *attribute, *op.type)) {
                const bool isWidth = m_graph.dialect().opTable().roleOf(attribute->name) == AttributeRole::Width;
                (isWidth ? own->width : own->look) = shortMix(hashText(attribute->name), hashOf(attribute->value));
            }
            traits.look += own->look;
            traits.width += own->width;
        }
    }

    OpId onlyDataProducer(OpId id) const
    {
        OpId found = OpId::None;
        for (const Link& link : m_flow.producers(id)) {
            if (link.isControl() || m_flow.content(link.op) != Content::Data || link.op == found)
                continue;
            if (found != OpId::None)
                return OpId::None;
            found = link.op;
        }
        return found;
    }

    // The forward pass watches only itself, so that it looks the same with and without training and size arithmetic.
    Groups<OpId, OpId> watchedNeighbours(Direction direction) const
    {
        const auto watches = [direction](Content own, Content other) {
            if (own == other || own == Content::Argument)
                return true;
            if (own == Content::Training)
                return other != Content::Argument;
            return own == Content::Weight && other == Content::Data && direction == Direction::Down;
        };
        return {m_traits.size(), [&](const auto& add) {
                    for (const OpId id : m_graph.ops()) {
                        for (const Link& link : m_flow.links(id, direction)) {
                            if (!link.isControl() && watches(m_flow.content(id), m_flow.content(link.op)))
                                add(id, link.op);
                        }
                    }
                }};
    }

    const Graph& m_graph;
    const Flow& m_flow;
    const Shapes& m_shapes;
    IdVector<OpId, Traits>& m_traits;
    std::vector<std::uint32_t> m_kinds;                     // By the index of the op type.
    FlatMap<std::uint64_t, AttributeTraits> m_ofAttributes; // By the attribute's address and the op's type.
    IdVector<BodyId, std::uint8_t> m_neverRuns;
    IdVector<OpId, std::uint32_t> m_kernels;
    IdVector<OpId, std::uint8_t> m_seeThrough;
};

} // namespace

TraitGraph::TraitGraph(const Analysis& analysis, const std::stop_token& stop)
    : graph(analysis.graph())
    , flow(analysis.flow())
{
    assignLarge(traits, graph.ops().size());
    TraitFinder finder(*this, analysis.shapes());
    const auto findFromWiring = [&] {
        graph.forEach(flow.order(), [&](OpId id) {
            if (stop.stop_requested())
                return;
            finder.findOwnTraits(id);
            traits[id].isOnlyUpdated = analysis.purpose(id) == Purpose::StateUpdates || isSetFromData(flow, graph, id);
        });
        finder.findLayers();
        finder.findLastLayers();
        markLeadIns(*this);
        finder.findReshapeRuns();
    };
    inParallel(findFromWiring, [this] {
        findNameTraits(*this);
        markGradients(*this);
    });
    inParallel([&] { finder.findSights(Direction::Up, stop); }, [&] { finder.findSights(Direction::Down, stop); });

    for (const OpId id : graph.ops()) {
        const Traits& own = traits[id];
        for (const std::uint64_t part : {own.name, hashMix(own.look, own.width), hashMix(own.values, own.result)})
            digest = hashMix(digest, part);
        for (const Link& link : flow.producers(id))
            digest = hashMix(digest, indexOf(link.op) + (std::uint64_t{link.port} << 32U));
    }
}

bool startsLayer(const Op& op)
{
    return op.category() == OpCategory::Layer && op.kind != OpKind::BiasAdd;
}

} // namespace twinscope
