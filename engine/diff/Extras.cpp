#include "engine/diff/Extras.h"

#include "engine/align/Traits.h"
#include "engine/base/FlatMap.h"
#include "engine/shapes/Shapes.h"

#include <algorithm>
#include <map>

namespace twinscope {
namespace {

Purpose purposeOfFamily(OpFamily family)
{
    switch (family) {
    case OpFamily::Quantization:
        return Purpose::Quantization;
    case OpFamily::Data:
        return Purpose::InputPipeline;
    case OpFamily::Loss:
    case OpFamily::Gradient:
        return Purpose::Gradients;
    case OpFamily::Optimizer:
        return Purpose::Updates;
    case OpFamily::Summary:
        return Purpose::Summaries;
    case OpFamily::Saver:
        return Purpose::Saver;
    default:
        return Purpose::None;
    }
}

// The symbols of one side that stand where its twin tensors have a number.
FlatMap<SymbolId, std::int64_t> sizesFixedOpposite(const AlignedPair& pair, Side side)
{
    FlatMap<SymbolId, std::int64_t> fixed;
    for (const OpId id : pair.flow(side).order()) {
        const OpRef ref = {side, id};
        if (!pair.isMatched(ref) || pair.stream(ref) != Stream::Data || pair.op(ref).outputs.empty())
            continue;
        const IdRange<TensorId> theirOutputs = pair.op(pair.alignment().twinRef(ref)).outputs;
        if (theirOutputs.empty())
            continue;
        const auto& own = pair.shapes(side).shape(pair.op(ref).outputs[0]);
        const auto& theirs = pair.shapes(opposite(side)).shape(theirOutputs[0]);
        for (std::int64_t axis = 0; axis < own.rank() && own.rank() == theirs.rank(); ++axis) {
            if (own[axis].asSymbol() != SymbolId::None && theirs[axis].isInteger())
                fixed.tryEmplace(own[axis].asSymbol(), theirs[axis].constant());
        }
    }
    return fixed;
}

class PurposeFinder {
public:
    PurposeFinder(const AlignedPair& pair, Side side)
        : m_pair(pair)
        , m_side(side)
        , m_flow(pair.flow(side))
        , m_purposes(m_flow.order().size(), Purpose::None)
        , m_isSized(m_flow.order().size(), false)
        , m_isRandom(m_flow.order().size(), false)
        , m_fixed(sizesFixedOpposite(pair, side))
    {
        const Graph& other = pair.graph(opposite(side));
        m_bothTrain = std::ranges::any_of(other.opTypes(), [](const OpType* type) {
            return type->family == OpFamily::Gradient || type->family == OpFamily::Optimizer;
        });
        const std::span<const OpId> order = m_flow.order();
        for (const OpId id : order)
            decideFromProducers(id);
        std::for_each(order.rbegin(), order.rend(), [this](OpId id) { decideFromConsumers(id); });
        for (const OpId id : order)
            adoptIfUnused(id);
    }

    const IdVector<OpId, Purpose>& purposes() const { return m_purposes; }

    std::vector<OpenSize> openSizes() const
    {
        std::map<SymbolId, std::int64_t> read;
        for (const OpId id : m_flow.order()) {
            if (m_purposes[id] == Purpose::RunTimeSize)
                forEachOpenSizeRead(id, [&](OpenSize size) { read[size.symbol] = size.fixedSize; });
        }
        std::vector<OpenSize> sizes;
        sizes.reserve(read.size());
        for (const auto& [symbol, fixedSize] : read)
            sizes.push_back({symbol, fixedSize});
        return sizes;
    }

private:
    const Op& op(OpId id) const { return m_pair.op({m_side, id}); }
    bool isOneSided(OpId id) const { return !m_pair.isMatched({m_side, id}); }

    template <typename Visit>
    void forEachOpenSizeRead(OpId id, const Visit& visit) const
    {
        if (op(id).family != OpFamily::Size || op(id).inputs.empty() || op(id).inputs[0] == TensorId::None)
            return;
        for (const Dim dim : m_pair.shapes(m_side).shape(op(id).inputs[0])) {
            for (const SymbolId symbol : dim.symbols()) {
                if (const std::int64_t* size = m_fixed.find(symbol))
                    visit(OpenSize{symbol, *size});
            }
        }
    }

    void decideFromProducers(OpId id)
    {
        const Stream stream = m_flow.stream(id);
        bool isSized = false;
        bool isRandom = op(id).family == OpFamily::Random;
        bool readsData = false;
        Purpose inherited = Purpose::None;
        forEachOpenSizeRead(id, [&](OpenSize) { isSized = true; });
        for (const Link& link : m_flow.producers(id)) {
            isSized |= !link.isControl() && m_isSized[link.op];
            isRandom |= !link.isControl() && m_isRandom[link.op];
            readsData |= m_flow.stream(link.op) >= Stream::Data;
            inherited = std::min(inherited, m_purposes[link.op]);
        }
        m_isRandom[id] = isRandom && stream == Stream::Argument;
        m_isSized[id] =
            isSized && (stream == Stream::Argument || (stream == Stream::Upkeep && m_bothTrain && isOneSided(id)));
        if (!isOneSided(id)) {
            if (m_isSized[id] && m_pair.isNew({m_side, id}))
                m_purposes[id] = Purpose::RunTimeSize;
        } else if (m_isSized[id] && stream == Stream::Upkeep) {
            m_purposes[id] = Purpose::RunTimeSize;
        } else if (const Purpose own = purposeOfFamily(op(id).family);
                   own != Purpose::None && (stream != Stream::Data || op(id).family != OpFamily::Loss)) {
            m_purposes[id] = own;
        } else if (stream == Stream::Upkeep) {
            m_purposes[id] = purposeOfUpkeep(id, inherited, readsData);
        } else if (stream == Stream::Data && isRandom) {
            m_purposes[id] = Purpose::Noise;
        } else if (m_flow.consumers(id).empty() && inherited >= Purpose::InputPipeline) {
            m_purposes[id] = inherited;
        }
    }

    Purpose purposeOfUpkeep(OpId id, Purpose inherited, bool readsData) const
    {
        if (op(id).family == OpFamily::Assign && !readsData)
            return op(id).type->name.find("Add") == std::string_view::npos ? Purpose::Initializers : Purpose::Updates;
        if (op(id).family == OpFamily::Assign)
            return readsSaver(id) ? Purpose::Saver : Purpose::Updates;
        if (readsSaver(id))
            return Purpose::Saver;
        return inherited >= Purpose::Gradients && inherited != Purpose::None ? inherited
               : op(id).inputs.empty()                                       ? Purpose::Updates
                                                                             : Purpose::Gradients;
    }

    bool readsSaver(OpId id) const
    {
        return std::ranges::any_of(m_flow.producers(id), [this](const Link& link) {
            return op(link.op).family == OpFamily::Saver || m_purposes[link.op] == Purpose::Saver;
        });
    }

    void decideFromConsumers(OpId id)
    {
        if (!isOneSided(id) || m_purposes[id] != Purpose::None)
            return;
        const Stream stream = m_flow.stream(id);
        Purpose served = Purpose::None;
        bool feedsTwin = false;
        for (const Link& link : m_flow.consumers(id)) {
            served = std::min(served, m_purposes[link.op]);
            feedsTwin |= !isOneSided(link.op) && !link.isControl() && m_flow.stream(link.op) == Stream::Data;
        }
        if (stream == Stream::Data) {
            const bool standsAlone = feedsTwin || served == Purpose::None || served == Purpose::RunTimeSize ||
                                     served == Purpose::Quantization;
            m_purposes[id] = standsAlone || startsLayer(op(id)) ? Purpose::Model : served;
        } else if (m_isSized[id] && (feedsTwin || served >= Purpose::Arguments)) {
            m_purposes[id] = Purpose::RunTimeSize;
        } else if (served != Purpose::None && !(feedsTwin && served > Purpose::Quantization)) {
            m_purposes[id] = served;
        } else {
            m_purposes[id] = stream == Stream::Weight ? Purpose::Weights : Purpose::Arguments;
        }
    }

    // The read of an optimizer's slot that nothing uses belongs with that slot.
    void adoptIfUnused(OpId id)
    {
        if (!isOneSided(id) || m_purposes[id] < Purpose::Weights || !m_flow.consumers(id).empty())
            return;
        for (const Link& link : m_flow.producers(id)) {
            if (m_purposes[link.op] != Purpose::Model)
                m_purposes[id] = std::min(m_purposes[id], m_purposes[link.op]);
        }
    }

    const AlignedPair& m_pair;
    Side m_side;
    const Flow& m_flow;
    IdVector<OpId, Purpose> m_purposes;
    IdVector<OpId, bool> m_isSized;  // Follows from a size that the other graph fixes.
    IdVector<OpId, bool> m_isRandom; // Random numbers that have not met the data yet.
    FlatMap<SymbolId, std::int64_t> m_fixed;
    bool m_bothTrain = false;
};

// Gives each op of the model's pieces the first op of its piece. Data joins a piece; a shared constant does not.
IdVector<OpId, OpId> findPlaces(const Flow& flow, const IdVector<OpId, Purpose>& purposes)
{
    IdVector<OpId, OpId> places(purposes.size(), OpId::None);
    std::vector<OpId> pending;
    for (const OpId first : flow.order()) {
        if (purposes[first] != Purpose::Model || flow.stream(first) != Stream::Data || places[first] != OpId::None)
            continue;
        places[first] = first;
        for (pending = {first}; !pending.empty();) {
            const OpId id = pending.back();
            pending.pop_back();
            for (const Direction direction : bothDirections) {
                if (direction == Direction::Down && flow.stream(id) != Stream::Data)
                    continue;
                for (const Link& link : flow.links(id, direction)) {
                    if (purposes[link.op] == Purpose::Model && places[link.op] == OpId::None) {
                        places[link.op] = first;
                        pending.push_back(link.op);
                    }
                }
            }
        }
    }
    return places;
}

void addGroupsOf(const AlignedPair& pair, Side side, Extras& extras)
{
    const Flow& flow = pair.flow(side);
    const PurposeFinder finder(pair, side);
    const IdVector<OpId, Purpose>& purposes = finder.purposes();
    const IdVector<OpId, OpId>& places = extras.placeOf[side] = findPlaces(flow, purposes);
    extras.openSizes[side] = finder.openSizes();
    extras.groupOf[side].resize(purposes.size(), ExtraId::None);

    FlatMap<OpId, std::uint64_t> typesAtPlace;
    for (const OpId id : flow.order()) {
        if (places[id] != OpId::None && flow.stream(id) == Stream::Data)
            typesAtPlace[places[id]] += hashText(pair.op({side, id}).type->name);
    }
    FlatMap<std::uint64_t, ExtraId> groupByKey;
    for (const OpId id : flow.order()) {
        if (purposes[id] == Purpose::None)
            continue;
        const Purpose purpose =
            purposes[id] == Purpose::Model && places[id] == OpId::None ? Purpose::Arguments : purposes[id];
        const std::uint64_t key = hashMix(indexOf(purpose), typesAtPlace.valueOr(places[id], 0));
        const auto [group, isNew] = groupByKey.tryEmplace(key, idAt<ExtraId>(extras.groups.size()));
        if (isNew)
            extras.groups.add({.side = side, .purpose = purpose});
        extras.groupOf[side][id] = *group;
        extras.groups[*group].ops.push_back(id);
        if (places[id] == id)
            extras.groups[*group].places.push_back(id);
    }
}

} // namespace

Extras findExtras(const AlignedPair& pair, const std::stop_token& stop)
{
    Extras extras;
    for (const Side side : bothSides) {
        if (!stop.stop_requested())
            addGroupsOf(pair, side, extras);
    }
    return extras;
}

} // namespace twinscope
