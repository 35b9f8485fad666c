#include "engine/frameworks/tensorflow/names/Collisions.h"

#include "engine/frameworks/tensorflow/names/Naming.h"
#include "engine/frameworks/tensorflow/restore/SaverKeys.h"
#include "engine/graph/AttributeText.h"

#include <cstring>

namespace twinscope::tensorflow {
namespace {

// Adam and Adam_1 are the two moments, and part_0 and part_1 the slices of one variable.
bool isNumberedByDesign(const Op& op)
{
    const std::optional<DerivedName> derived =
        op.kind == OpKind::Variable ? naming().splitDerivedName(op.name) : std::nullopt;
    return derived && derived->kind != DerivedKind::MovingAverage;
}

// The same for names that differ only in letter case, which TensorFlow ignores when it gives them out.
std::uint64_t caselessHash(std::string_view name)
{
    constexpr std::uint64_t caseBits = 0x2020202020202020;
    std::uint64_t hash = name.size();
    std::uint64_t word = 0;
    for (; name.size() >= sizeof word; name.remove_prefix(sizeof word)) {
        std::memcpy(&word, name.data(), sizeof word);
        hash = std::rotl(hash, 23) * 0x9e3779b97f4a7c15 + (word | caseBits);
    }
    word = 0;
    for (const char letter : name)
        word = word << 8U | static_cast<unsigned char>(letter);
    return hashMix(hash, word | caseBits);
}

void addFamiliesOf(const Graph& graph, const Body& body, std::vector<NameGroup>& all)
{
    struct Name {
        std::uint64_t stemHash = 0;
        OpId op = OpId::None;
        std::uint32_t earlier = noId; // The counted name before it with that hash.
    };
    std::vector<Name> counted;
    std::vector<Name> uncounted;
    reserveLarge(uncounted, body.ops.size());
    for (const OpId id : body.ops) {
        const Op& op = graph.op(id);
        if (op.isSynthetic() || isNumberedByDesign(op))
            continue;
        const CountedName split = naming().splitCounter(op.name);
        const bool isCounted = split.counter > 0; // TensorFlow counts from 1, so a 0 is the user's.
        (isCounted ? counted : uncounted).push_back({caselessHash(isCounted ? split.stem : op.name), id});
    }
    if (counted.empty())
        return;
    FlatMap<std::uint64_t, std::uint32_t> latest;
    latest.reserve(counted.size());
    const auto forEachName = [&](std::vector<Name>& names, const auto& visit) {
        constexpr std::size_t lookAhead = 16;
        for (std::uint32_t at = 0; at < names.size(); ++at) {
            latest.prefetch(names[std::min(at + lookAhead, names.size() - 1)].stemHash);
            visit(names[at], at);
        }
    };
    forEachName(counted, [&](Name& name, std::uint32_t at) {
        name.earlier = std::exchange(*latest.tryEmplace(name.stemHash, noId).first, at);
    });
    // Without an op that holds the plain name, the numbers may be the user's own.
    std::vector<std::pair<std::int64_t, OpId>> members;
    forEachName(uncounted, [&](const Name& plain, std::uint32_t /*at*/) {
        members.clear();
        for (std::uint32_t* link = latest.find(plain.stemHash); link && *link != noId;) {
            Name& member = counted[*link];
            const std::string_view name = graph.op(plain.op).name;
            const CountedName split = naming().splitCounter(graph.op(member.op).name);
            if (split.stem == name || naming().collisionKey(split.stem) == naming().collisionKey(name)) {
                members.emplace_back(split.counter.value_or(0), member.op);
                *link = member.earlier;
            } else {
                link = &member.earlier;
            }
        }
        if (members.empty())
            return;
        std::ranges::sort(members);
        NameGroup& family =
            all.emplace_back(NameGroup{graph.op(plain.op).name, std::vector(members.size() + 1, plain.op)});
        std::ranges::transform(members, family.ops.begin() + 1, [](const auto& member) { return member.second; });
    });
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
            if (const OpId source = m_graph.kind(id) == OpKind::Variable ? sourceOf(id) : OpId::None;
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

bool isOfModel(const Op& op)
{
    return !naming().splitDerivedName(op.name) && !naming().isTrainingState(op.name);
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
                         [&](OpId id) { return graph.kind(id) == OpKind::Variable && isOfModel(graph.op(id)); });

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
