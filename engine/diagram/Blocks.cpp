#include "engine/diagram/Blocks.h"

#include "engine/diagram/LayerNames.h"
#include "engine/diagram/Regions.h"
#include "engine/diagram/Stacks.h"
#include "engine/diagram/Titles.h"

#include <future>

namespace twinscope {
namespace {

// Siblings that need more than this are crowded.
constexpr std::uint32_t calmRows = 12;
constexpr std::uint32_t calmRowsOfBackbone = 9; // It is open in the first picture, among its siblings.
constexpr int calmCount = 21;
// Runs that mean nothing are worse than a somewhat long picture, so they are made only past this.
constexpr int mostSiblings = 24;
constexpr int lastResortCount = 10;
constexpr int deepestBlock = 12;
// More boxes than this in one row are wider than a screen.
constexpr std::uint32_t calmColumns = 6;
constexpr int mainBranches = 3;

constexpr int leastNumberedTerminals = 4;
constexpr int mostLooseTerminals = 5;
constexpr std::size_t lettersInRow = 110;

// Such a group is open in the first picture, whether it fits or not.
bool holdsMostLayers(const Regrouping& regrouping, NodeId group)
{
    return regrouping.node(group).layerCount * 3 > regrouping.node(NodeId::Root).layerCount * 2;
}

bool isCrowded(const Regrouping& regrouping, const Siblings& siblings)
{
    const OutlineNode& parent = regrouping.node(siblings.parent);
    const bool sharesFirstPicture = parent.kind == NodeKind::Scope && siblings.parent != NodeId::Root &&
                                    parent.layerCount > mostSiblings && holdsMostLayers(regrouping, siblings.parent);
    return siblings.size() > calmCount ||
           extentOf(siblings).first > (sharesFirstPicture ? calmRowsOfBackbone : calmRows);
}

void arrangeLayers(Regrouping& regrouping, Siblings& siblings, int depth)
{
    const auto gather = [&](const std::vector<SiblingRun>& runs) {
        for (Siblings& members : regrouping.gather(siblings, runs))
            arrangeLayers(regrouping, members, depth + 1);
    };
    const auto gatherIfCrowded = [&](const auto& findRuns) {
        if (isCrowded(regrouping, siblings) && depth < deepestBlock)
            gather(findRuns());
    };
    if (depth == 0)
        gather(hoistSideInputs(regrouping, siblings, isCrowded(regrouping, siblings)));
    const bool wasCrowded = isCrowded(regrouping, siblings);
    gatherIfCrowded([&] { return findForkedRegions(regrouping, siblings); });

    gatherIfCrowded([&] { return findLayerRuns(regrouping, siblings); });
    gatherIfCrowded([&] { return findNamedStages(regrouping, siblings); });
    stackRepeats(regrouping, siblings, wasCrowded);
    gatherIfCrowded([&] { return findSizedStages(regrouping, siblings); });
    if (siblings.size() > mostSiblings)
        gatherIfCrowded([&] { return cutAtNarrowPlaces(siblings, lastResortCount); });
    while (holdsMostLayers(regrouping, siblings.parent) && extentOf(siblings).second > calmColumns) {
        const SiblingRun lesser = gatherLesserBranches(regrouping, siblings, mainBranches);
        regrouping.settle(regrouping.gather(siblings, {&lesser, 1}).front());
    }
    regrouping.settle(siblings);
}

// past_key_values.0.key and its kin become one box. So do all the others, if they are still many or their names long.
void stackTerminals(Regrouping& regrouping, std::vector<NodeId> terminals, Gathering gathering)
{
    const Outline& outline = regrouping.outline();
    FlatMap<std::string, std::vector<NodeId>> byStem;
    for (const NodeId id : terminals)
        byStem[std::string(beforeNumbers(plainTitle(outline, id, outline.sides().front())))].push_back(id);
    // Names that are numbered equally far belong together, as the keys and the values of a cache do.
    FlatMap<std::size_t, std::vector<NodeId>> byCount;
    for (const auto& [stem, members] : byStem)
        std::ranges::copy(members, std::back_inserter(byCount[members.size()]));
    Siblings siblings;
    std::vector<SiblingRun> runs;
    terminals.clear();
    for (const auto& [count, members] : byCount) {
        const bool isStack = count > 1 && std::ssize(members) >= leastNumberedTerminals;
        if (isStack)
            runs.push_back({siblings.size(), static_cast<int>(members.size()), gathering});
        std::ranges::copy(members, std::back_inserter(isStack ? siblings.nodes : terminals));
    }
    std::size_t letters = 0;
    for (const NodeId id : terminals)
        letters += plainTitle(outline, id, outline.sides().front()).size();
    if (std::ssize(terminals) > mostLooseTerminals ||
        (std::ssize(terminals) >= leastNumberedTerminals && letters > lettersInRow))
        runs.push_back({siblings.size(), static_cast<int>(terminals.size()), gathering});
    std::ranges::copy(terminals, std::back_inserter(siblings.nodes));
    if (runs.size() > mostLooseTerminals)
        runs = {{0, siblings.size(), gathering}};
    for (const Siblings& members : regrouping.gather(siblings, runs))
        regrouping.settle(members);
    for (const NodeId id : siblings.nodes)
        regrouping.place(id, gathering == Gathering::Inputs ? -1 : std::numeric_limits<std::int64_t>::max());
}

// Each link between two leaves, as the pair of siblings that hold its ends, under their parent.
Groups<NodeId, std::pair<NodeId, NodeId>> linksBetweenSiblings(const Outline& outline)
{
    std::vector<std::pair<NodeId, NodeId>> pairs;
    for (const OutlineLink& link : outline.showsLayers() ? outline.links() : std::span<const OutlineLink>()) {
        const auto isDrawn = [&](NodeId end) {
            const OutlineNode& node = outline.node(end);
            return node.section == Purpose::Model && !node.isPlumbing && !node.isTerminal();
        };
        if (link.from == link.to || !isDrawn(link.from) || !isDrawn(link.to))
            continue;
        const auto outermostWithout = [&](NodeId end, NodeId other) {
            while (!outline.contains(outline.node(end).parent, other))
                end = outline.node(end).parent;
            return end;
        };
        pairs.emplace_back(outermostWithout(link.from, link.to), outermostWithout(link.to, link.from));
    }
    return {outline.nodes().size(), [&](const auto& add) {
                for (const auto& pair : pairs)
                    add(outline.node(pair.first).parent, pair);
            }};
}

bool holdsLayers(const Outline& outline, NodeId group)
{
    return outline.showsLayers() && outline.node(group).section == Purpose::Model;
}

// Outside the model's layers, only scopes that repeat are gathered.
std::vector<NodeId> groupsToArrange(const Outline& outline)
{
    IdVector<NodeId, std::uint8_t> innerScopes(outline.nodes().size(), 0);
    std::vector<NodeId> groups;
    for (std::size_t index = outline.nodes().size(); index-- > 0;) {
        const auto id = idAt<NodeId>(index);
        const OutlineNode& node = outline.node(id);
        if (node.kind == NodeKind::Scope && id != NodeId::Root && innerScopes[node.parent] < leastRepeats)
            ++innerScopes[node.parent];
        if (node.isGroup() && node.kind != NodeKind::Layer &&
            (holdsLayers(outline, id) || innerScopes[id] == leastRepeats))
            groups.push_back(id);
    }
    std::ranges::reverse(groups);
    return groups;
}

} // namespace

IdVector<NodeId, std::int64_t> arrangeSiblings(Outline& outline, const OpLooks& opLooks)
{
    auto listing = std::async(std::launch::async,
                              [&] { return std::pair(groupsToArrange(outline), linksBetweenSiblings(outline)); });
    Regrouping regrouping(outline, opLooks);
    const auto [groups, links] = listing.get();
    std::vector<NodeId> inputs;
    std::vector<NodeId> outputs;
    for (const NodeId parent : groups) {
        Siblings siblings{parent};
        for (const NodeId child : outline.childrenOf(parent)) {
            const OutlineNode& node = outline.node(child);
            if (node.kind != NodeKind::Section)
                (node.isInput ? inputs : node.kind == NodeKind::Output ? outputs : siblings.nodes).push_back(child);
        }
        if (siblings.nodes.empty())
            continue;
        if (!holdsLayers(outline, parent)) {
            stackIdenticalScopes(regrouping, siblings);
            regrouping.settle(siblings);
            continue;
        }
        const auto positionOf = [&](NodeId id) {
            return static_cast<int>(std::ranges::lower_bound(siblings.nodes, id) - siblings.nodes.begin());
        };
        for (const auto& [from, to] : links[parent])
            siblings.arcs.push_back({positionOf(from), positionOf(to)});
        sortInDataOrder(siblings);
        arrangeLayers(regrouping, siblings, 0);
    }
    stackTerminals(regrouping, inputs, Gathering::Inputs);
    stackTerminals(regrouping, outputs, Gathering::Outputs);
    return regrouping.takePlaces();
}

} // namespace twinscope
