#include "engine/frameworks/mxnet/read/NameScopes.h"

#include <cctype>

namespace twinscope::mxnet {
namespace {

constexpr std::size_t smallestScope = 3; // In ops. A layer and its activation read better with no box around them.
constexpr std::size_t mostNameParts = 16;

enum class PrefixId : std::uint32_t { Root = 0, None = noId };

// A node in the tree of all names, cut at their separators.
struct Prefix {
    std::string_view text; // From the start of a name, without the separator that follows.
    PrefixId parent = PrefixId::Root;
    std::uint32_t depth = 0;
    std::uint32_t ops = 0;
    std::uint32_t opsFedFromInside = 0;
    std::uint32_t largestChild = 0;    // In ops.
    std::uint32_t largestBlock = 0;    // Likewise, among the children that could be scopes.
    PrefixId shownAs = PrefixId::Root; // The longest prefix of this one that is a scope.
    ScopeId scope = ScopeId::Root;
};

// "broadcast_" for broadcast_add, "box_" for _contrib_box_nms, and nothing for a type of one word.
std::string_view firstWordOf(std::string_view type)
{
    for (const std::string_view package : {"_contrib_", "_npi_", "_npx_", "_np_", "_"}) {
        if (type.starts_with(package))
            type.remove_prefix(package.size());
    }
    return type.substr(0, type.find('_') + 1);
}

// The end of the part that begins at `start`. A number stays with the word before it, as in conv4_1, and the name that
// MXNet makes from an op's type stays whole.
std::size_t endOfPart(std::string_view name, std::size_t start, std::string_view typeWord)
{
    if (!typeWord.empty() && name.substr(start).starts_with(typeWord))
        return name.size();
    for (std::size_t at = start + 1; at + 1 < name.size(); ++at) {
        const bool numberFollows = std::isdigit(static_cast<unsigned char>(name[at + 1])) != 0;
        if (name[at] == '/' || name[at] == '.' || (name[at] == '_' && !numberFollows))
            return at;
    }
    return name.size();
}

class ScopeFinder {
public:
    explicit ScopeFinder(BodyBuilder& body)
        : m_body(body)
        , m_prefixes(1)
        , m_prefixOf(body.ops().size(), PrefixId::Root)
        , m_homeOf(body.ops().size(), PrefixId::Root)
        , m_firstReaderOf(body.ops().size(), OpId::None)
    {
        for (const OpId id : body.ops()) {
            if (computes(id))
                m_computing.push_back(id);
        }
    }

    void run()
    {
        for (const OpId id : m_computing)
            m_prefixOf[id] = addName(nameToGoBy(id), firstWordOf(m_body.op(id).type->name));
        countLinks();
        chooseScopes();
        for (const OpId id : m_computing)
            m_homeOf[id] = m_prefixes[m_prefixOf[id]].shownAs;
        for (const OpId id : m_computing) {
            if (hasNoPrefix(id) && m_homeOf[id] == PrefixId::Root)
                m_homeOf[id] = homeAmongNeighbours(id);
        }
        placeWeights();
        for (const OpId id : m_body.ops())
            moveHome(m_body.op(id), m_prefixes[m_homeOf[id]]);
    }

private:
    bool computes(OpId id) const
    {
        const OpKind kind = m_body.op(id).kind;
        return kind != OpKind::Input && kind != OpKind::Variable && kind != OpKind::Missing;
    }
    bool hasNoPrefix(OpId id) const { return m_prefixes[m_prefixOf[id]].depth <= 1; }
    OpId producerOf(TensorId tensor) const { return m_body.tensor(tensor).producer; }

    // MXNet 2 numbers its ops, and only their weights say where they are: features.0.weight.
    std::string_view nameToGoBy(OpId id) const
    {
        const Op& op = m_body.op(id);
        if (endOfPart(op.name, 0, firstWordOf(op.type->name)) < op.name.size())
            return op.name;
        for (const TensorId input : op.inputs) {
            const Op& producer = m_body.op(producerOf(input));
            if (producer.kind == OpKind::Variable && producer.name.find('.') != std::string_view::npos)
                return producer.name;
        }
        return op.name;
    }

    PrefixId addName(std::string_view name, std::string_view typeWord)
    {
        PrefixId at = PrefixId::Root;
        for (std::size_t start = 0; start < name.size() && m_prefixes[at].depth < mostNameParts;) {
            const std::string_view text = name.substr(0, endOfPart(name, start, typeWord));
            const auto [id, isNew] = m_prefixByText.tryEmplace(text, idAt<PrefixId>(m_prefixes.size()));
            if (isNew)
                m_prefixes.add({.text = text, .parent = at, .depth = m_prefixes[at].depth + 1});
            at = *id;
            start = text.size() + 1;
        }
        ++m_prefixes[at].ops;
        return at;
    }

    PrefixId common(PrefixId first, PrefixId second) const
    {
        while (first != second) {
            PrefixId& deeper = m_prefixes[first].depth >= m_prefixes[second].depth ? first : second;
            deeper = m_prefixes[deeper].parent;
        }
        return first;
    }

    PrefixId longer(PrefixId first, PrefixId second) const
    {
        return m_prefixes[first].depth >= m_prefixes[second].depth ? first : second;
    }

    // An op with no prefix, such as _plus0, links the ops on either side of it.
    void countLinks()
    {
        IdVector<OpId, PrefixId> passedOn = m_prefixOf;
        for (const OpId id : m_computing) {
            PrefixId shared = PrefixId::Root;
            OpId latest = idAt<OpId>(0);
            for (const TensorId input : m_body.op(id).inputs) {
                const OpId producer = producerOf(input);
                for (const PrefixId source : {m_prefixOf[producer], passedOn[producer]})
                    shared = longer(shared, common(m_prefixOf[id], source));
                m_firstReaderOf[producer] = std::min(m_firstReaderOf[producer], id);
                latest = computes(producer) ? std::max(latest, producer) : latest;
            }
            ++m_prefixes[shared].opsFedFromInside;
            if (hasNoPrefix(id))
                passedOn[id] = passedOn[latest];
        }
    }

    static bool isBlock(const Prefix& prefix)
    {
        return prefix.ops >= smallestScope && prefix.largestChild > 0 && prefix.opsFedFromInside * 2 > prefix.ops;
    }

    void chooseScopes()
    {
        for (std::size_t at = m_prefixes.size() - 1; at > 0; --at) {
            const Prefix& prefix = m_prefixes[idAt<PrefixId>(at)];
            Prefix& parent = m_prefixes[prefix.parent];
            parent.ops += prefix.ops;
            parent.opsFedFromInside += prefix.opsFedFromInside;
            parent.largestChild = std::max(parent.largestChild, prefix.ops);
            parent.largestBlock = std::max(parent.largestBlock, isBlock(prefix) ? prefix.ops : 0);
        }
        for (const PrefixId id : IdRange<PrefixId>(1, m_prefixes.size() - 1)) {
            Prefix& prefix = m_prefixes[id];
            prefix.shownAs = m_prefixes[prefix.parent].shownAs;
            // No box is needed around just one other, or around all of a subgraph, which has a box already.
            const bool fillsSubgraph = !m_body.name().empty() && prefix.ops == m_computing.size();
            if (!isBlock(prefix) || prefix.largestBlock == prefix.ops || fillsSubgraph)
                continue;
            const Prefix& outer = m_prefixes[prefix.shownAs];
            prefix.scope = m_body.scopes().childScope(outer.scope, after(outer, prefix.text));
            prefix.shownAs = id;
        }
    }

    // A residual sum closes the block that its shortcut goes around. Any other op stays between its neighbours.
    PrefixId homeAmongNeighbours(OpId id) const
    {
        std::vector<OpId> producers;
        for (const TensorId input : m_body.op(id).inputs) {
            if (m_body.op(producerOf(input)).kind != OpKind::Variable)
                producers.push_back(producerOf(input));
        }
        std::ranges::sort(producers);
        const OpId neighbour = producers.size() < 2 ? m_firstReaderOf[id] : producers.back();
        if (neighbour == OpId::None)
            return PrefixId::Root;
        PrefixId home = m_homeOf[neighbour];
        for (const OpId producer : producers)
            home = common(home, m_homeOf[producer]);
        if (producers.size() == 2)
            home = longer(home, common(m_homeOf[neighbour], m_homeOf[m_firstReaderOf[producers.front()]]));
        return m_prefixes[home].shownAs;
    }

    void placeWeights()
    {
        for (const OpId id : m_computing) {
            for (const TensorId input : m_body.op(id).inputs) {
                const OpId weight = producerOf(input);
                if (m_body.op(weight).kind != OpKind::Variable)
                    continue;
                const PrefixId home = m_firstReaderOf[weight] == id ? m_homeOf[id] : m_homeOf[weight];
                m_homeOf[weight] = m_prefixes[common(home, m_homeOf[id])].shownAs;
            }
        }
    }

    // What is left of a name inside the scope. All of it, if the scope's prefix is not part of the name.
    static std::string_view after(const Prefix& prefix, std::string_view name)
    {
        const std::size_t length = prefix.text.size();
        const bool isInside = length > 0 && name.size() > length + 1 && name.starts_with(prefix.text) &&
                              std::string_view("_./").find(name[length]) != std::string_view::npos;
        return isInside ? name.substr(length + 1) : name;
    }

    void moveHome(Op& op, const Prefix& home) const
    {
        op.scope = home.scope;
        op.label = after(op.name == home.text ? m_prefixes[m_prefixes[home.parent].shownAs] : home, op.name);
    }

    BodyBuilder& m_body;
    std::vector<OpId> m_computing; // All ops but the variables, whose names only echo those of their readers.
    IdVector<PrefixId, Prefix> m_prefixes;
    FlatMap<std::string_view, PrefixId> m_prefixByText;
    IdVector<OpId, PrefixId> m_prefixOf;
    IdVector<OpId, PrefixId> m_homeOf;
    IdVector<OpId, OpId> m_firstReaderOf;
};

} // namespace

void placeInScopes(BodyBuilder& body)
{
    ScopeFinder(body).run();
}

} // namespace twinscope::mxnet
