#include "engine/diff/CulpritFinder.h"

#include "engine/align/Traits.h"
#include "engine/base/SharedPrefix.h"
#include "engine/diff/NameEdit.h"
#include "engine/names/Naming.h"

#include <algorithm>

namespace twinscope {
namespace {

bool countsAllOpsTogether(const Graph& graph)
{
    if (graph.naming().style().countsEachName)
        return false;
    std::size_t rising = 0;
    CountedName previous;
    bool mixesStems = false;
    for (const OpId id : graph.top().ops) {
        if (graph.op(id).isSynthetic())
            continue;
        const CountedName name = graph.naming().splitCounter(graph.op(id).name);
        if (!name.counter)
            continue;
        rising += name.counter > previous.counter ? 1 : 0;
        mixesStems |= previous.counter && name.stem != previous.stem;
        previous = name;
    }
    return mixesStems && rising * 10 >= graph.fileOpCount() * 9;
}

} // namespace

CulpritFinder::CulpritFinder(const AlignedPair& pair, Side side)
    : m_pair(pair)
    , m_side(side)
    , m_hasGlobalCounter(countsAllOpsTogether(pair.graph(side)))
    , m_latestInsertions(pair.graph(side).ops().size(), OpId::None)
{
    OpId latest = OpId::None;
    bool isInserting = false;
    for (const OpId id : pair.graph(side).top().ops) {
        if (pair.op({side, id}).isSynthetic())
            continue;
        m_latestInsertions[id] = latest;
        const bool wasInserting = std::exchange(isInserting, !pair.isMatched({side, id}));
        latest = isInserting && !wasInserting ? id : latest;
    }
}

OpId CulpritFinder::followBack(OpId op, std::string_view part, std::string_view wantedPart)
{
    if (m_holders.empty())
        indexHolders();
    const Op& own = m_pair.op({m_side, op});
    const std::string parent(nameBefore(own.name, part));
    std::vector<Holder*> chain;
    OpId culprit = OpId::None;
    for (std::optional wanted = std::optional(wantedPart); wanted;) {
        Holder* holder = m_holders.find(keyOf(own.body, m_pair.naming().collisionKey(parent + std::string(*wanted))));
        if (!holder)
            break;
        if (holder->isResolved || m_pair.isNew({m_side, holder->op})) {
            culprit = holder->isResolved ? holder->culprit : holder->op;
            break;
        }
        holder->isResolved = true;
        chain.push_back(holder);
        wanted = partWantedBy(holder->op, parent.size());
    }
    for (Holder* holder : chain)
        holder->culprit = culprit;
    return culprit;
}

std::uint64_t CulpritFinder::keyOf(BodyId body, std::string_view name)
{
    return hashMix(indexOf(body), hashText(name));
}

void CulpritFinder::indexHolders()
{
    const Graph& graph = m_pair.graph(m_side);
    m_holders.reserve(graph.ops().size() + graph.scopes().size());
    // The leading parts of the name before, each with the rank that its holder is known to have.
    struct Prefix {
        std::size_t length = 0;
        int rank = 0;
    };
    std::vector<Prefix> known;
    const Op* before = nullptr;
    for (const OpId id : graph.ops()) {
        const Op& op = graph.op(id);
        const OpRef ref = {m_side, id};
        // A scope is one-sided only if nothing in it is matched, and is then known by its layer.
        const bool isShared = !m_pair.isNew(ref) && m_pair.content(ref) != Content::Argument;
        const int rankInScope = isShared ? 3 : startsLayer(op) ? 2 : m_pair.content(ref) == Content::Data ? 1 : 0;
        const std::size_t shared = before && before->body == op.body ? sharedPrefixLength(before->name, op.name) : 0;
        before = &op;
        const std::string folded = graph.naming().collisionKey(op.name);
        const std::vector<std::string_view> parts = graph.naming().parts(op);
        known.resize(parts.size());
        for (std::size_t at = 0; at < parts.size(); ++at) {
            const std::size_t length = nameBefore(op.name, parts[at]).size() + parts[at].size();
            const int rank = length == op.name.size() ? 4 : rankInScope;
            if (length > 0 && length <= shared && length == known[at].length && rank <= known[at].rank)
                continue;
            Holder& holder = m_holders[keyOf(op.body, std::string_view(folded).substr(0, length))];
            if (rank > holder.rank)
                holder = {id, rank};
            known[at] = {length, holder.rank};
        }
    }
}

// The twin's spelling of the holder's part that starts at the given offset, if its number is lower there.
std::optional<std::string_view> CulpritFinder::partWantedBy(OpId holder, std::size_t partStart) const
{
    const OpRef ref = {m_side, holder};
    const std::string_view name = m_pair.op(ref).name;
    const std::vector<std::string_view> own = m_pair.naming().parts(m_pair.op(ref));
    const std::vector<std::string_view> theirs = m_pair.naming().parts(m_pair.op(m_pair.alignment().twinRef(ref)));
    const auto part =
        std::ranges::find(own, partStart, [&](std::string_view each) { return nameBefore(name, each).size(); });
    const std::ptrdiff_t fromEnd = own.end() - part;
    if (fromEnd == 0 || fromEnd > std::ssize(theirs))
        return std::nullopt;
    const std::string_view wanted = *(theirs.end() - fromEnd);
    const std::optional<Renumbering> renumbering = renumberingOf(m_pair.naming(), {*part, wanted});
    return renumbering && renumbering->higher() == Side::Left ? std::optional(wanted) : std::nullopt;
}

} // namespace twinscope
