#include "engine/frameworks/tensorflow/names/Collisions.h"

#include "engine/frameworks/tensorflow/names/Naming.h"
#include "engine/frameworks/tensorflow/restore/SaverKeys.h"
#include "engine/graph/AttributeText.h"

namespace twinscope::tensorflow {
namespace {

// Adam and Adam_1 are the two moments, and part_0 and part_1 the slices of one variable.
bool isNumberedByDesign(const Op& op)
{
    const std::optional<DerivedName> derived =
        op.kind == OpKind::Variable ? naming().splitDerivedName(op.name) : std::nullopt;
    return derived && derived->kind != DerivedKind::MovingAverage;
}

void addFamiliesOf(const Graph& graph, const Body& body, std::vector<NameGroup>& all)
{
    FlatMap<std::string, std::vector<std::pair<std::int64_t, OpId>>> byStem;
    // Most names are no stem of another, which this hash tells without making a key of them.
    FlatMap<std::uint64_t, bool> outlines;
    PathHasher hasher;
    const auto outlineOf = [&](std::string_view name) { return hashMix(name.size(), hasher.withoutNumbers(name)); };
    std::vector<OpId> uncounted;
    for (const OpId id : body.ops) {
        const Op& op = graph.op(id);
        if (op.isSynthetic() || isNumberedByDesign(op))
            continue;
        // TensorFlow counts from 1, so a 0 is the user's.
        if (const CountedName split = naming().splitCounter(op.name); split.counter > 0) {
            byStem[naming().collisionKey(split.stem)].emplace_back(*split.counter, id);
            outlines[outlineOf(split.stem)] = true;
        } else {
            uncounted.push_back(id);
        }
    }
    // Without an op that holds the plain name, the numbers may be the user's own.
    for (const OpId id : uncounted) {
        const std::string_view name = graph.op(id).name;
        auto* counted = outlines.contains(outlineOf(name)) ? byStem.find(naming().collisionKey(name)) : nullptr;
        if (!counted || counted->empty())
            continue;
        std::ranges::sort(*counted);
        NameGroup& family = all.emplace_back(NameGroup{graph.op(id).name, {id}});
        for (const auto& member : std::exchange(*counted, {}))
            family.ops.push_back(member.second);
    }
}

class FragileNameFinder {
public:
    FragileNameFinder(const Graph& graph, const OpIds& ids, std::span<const NameGroup> families)
        : m_graph(graph)
        , m_ids(ids)
        , m_lostItsName(graph.ops().size(), false)
    {
        for (const NameGroup& family : families) {
            for (const OpId member : std::span(family.ops).subspan(1))
                m_lostItsName[member] = true;
        }
    }

    std::vector<FragileName> find() const
    {
        std::vector<FragileName> found;
        for (const OpId id : m_graph.top().ops) {
            if (const OpId source = m_graph.op(id).kind == OpKind::Variable ? sourceOf(id) : OpId::None;
                source != OpId::None)
                found.push_back({id, source});
        }
        FlatMap<OpId, bool> offered;
        for (const SignatureEntry& entry : m_graph.signatures()) {
            const OpId op = m_graph.producer(entry.tensor);
            if (entry.isOutput && op != OpId::None && isCounterMade(op) && offered.tryEmplace(op).second)
                found.push_back({op, op});
        }
        return found;
    }

private:
    bool isCounterMade(OpId id) const
    {
        const Op& op = m_graph.op(id);
        const CountedName split = naming().splitCounter(lastPart(op.name));
        return m_lostItsName[id] ||
               (split.counter && naming().collisionKey(split.stem) == naming().collisionKey(op.type->name));
    }

    // As in moments_1/Squeeze, where an earlier call took the scope's name.
    bool isInCountedScope(OpId id) const
    {
        const std::string_view scope = parentPath(m_graph.op(id).name);
        const CountedName split = naming().splitCounter(scope);
        return split.counter &&
               m_ids.named(std::string(split.stem).append(m_graph.op(id).name.substr(scope.size()))) != OpId::None;
    }

    OpId sourceOf(OpId variable) const
    {
        const std::string_view name = m_graph.op(variable).name;
        if (const CountedName split = naming().splitCounter(lastPart(name)); split.counter && split.stem == "Variable")
            return variable;
        const std::optional<DerivedName> derived = naming().splitDerivedName(name);
        if (!derived || derived->kind != DerivedKind::MovingAverage)
            return OpId::None;
        const OpId averaged = averagedOp(derived->owner, [this](std::string_view op) { return m_ids.named(op); });
        const bool isFragile = averaged != OpId::None && m_graph.op(averaged).kind != OpKind::Variable &&
                               (isCounterMade(averaged) || isInCountedScope(averaged));
        return isFragile ? averaged : OpId::None;
    }

    const Graph& m_graph;
    const OpIds& m_ids;
    IdVector<OpId, bool> m_lostItsName;
};

bool isModelVariable(const Op& op)
{
    return op.kind == OpKind::Variable && !naming().splitDerivedName(op.name) && !naming().isTrainingState(op.name);
}

bool isLaterCopyOf(const Op& first, const Op& later)
{
    const auto shapeOf = [](const Op& op) {
        return storedShapeText(op.attributeAs<StoredShape>("shape").value_or(StoredShape()));
    };
    const bool isNumberedByUser = first.name.find("_0/") != std::string_view::npos;
    return !isNumberedByUser && naming().withoutCounters(first.name) == naming().withoutCounters(later.name) &&
           shapeOf(first) == shapeOf(later);
}

// Repeated layers and towers also have variables that repeat, but some op computes with more than one of them.
bool neverMeet(const Graph& graph, std::span<const OpId> variables, std::size_t period)
{
    IdVector<OpId, std::size_t> copyOf(graph.ops().size(), 0); // From 1.
    for (std::size_t at = 0; at < variables.size(); ++at)
        copyOf[variables[at]] = at / period + 1;
    for (const OpId id : graph.top().order) {
        const Op& op = graph.op(id);
        if (op.category() == OpCategory::Saver || op.category() == OpCategory::Summary ||
            op.category() == OpCategory::Assign || op.kind == OpKind::IsInitialized)
            continue;
        for (const TensorId input : op.inputs) {
            const std::size_t copy = input == TensorId::None ? 0 : copyOf[graph.producer(input)];
            if (copy != 0 && copyOf[id] != 0 && copy != copyOf[id])
                return false;
            copyOf[id] = std::max(copyOf[id], copy);
        }
    }
    return true;
}

} // namespace

std::vector<NameGroup> collisionFamilies(const Graph& graph, const Definitions& definitions,
                                         const std::stop_token& stop)
{
    std::vector<NameGroup> families;
    for (const BodyId body : definitions.all()) {
        if (!stop.stop_requested())
            addFamiliesOf(graph, graph.body(body), families);
    }
    return families;
}

std::vector<FragileName> fragileNames(const Graph& graph, const OpIds& ids, std::span<const NameGroup> families)
{
    std::vector<FragileName> names = FragileNameFinder(graph, ids, families).find();
    // TensorFlow 2 makes these names up when it exports, and neither a key nor a caller relies on them.
    if (!names.empty() && isKeyedByObjects(graph))
        names.clear();
    return names;
}

std::vector<std::vector<OpId>> modelCopies(const Graph& graph)
{
    constexpr std::size_t mostCopies = 16;
    std::vector<OpId> variables;
    std::ranges::copy_if(graph.top().ops, std::back_inserter(variables),
                         [&](OpId id) { return isModelVariable(graph.op(id)); });

    for (std::size_t count = std::min(mostCopies, variables.size() / 2); count >= 2; --count) {
        const std::size_t period = variables.size() / count;
        const auto isCopy = [&](OpId later, OpId first) { return isLaterCopyOf(graph.op(first), graph.op(later)); };
        if (variables.size() % count != 0 ||
            !std::equal(variables.begin() + period, variables.end(), variables.begin(), isCopy) ||
            !neverMeet(graph, variables, period) || isKeyedByObjects(graph))
            continue;
        std::vector<std::vector<OpId>> copies;
        for (auto start = variables.begin(); start != variables.end(); start += period)
            copies.emplace_back(start, start + period);
        return copies;
    }
    return {};
}

} // namespace twinscope::tensorflow
