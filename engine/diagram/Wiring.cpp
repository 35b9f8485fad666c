#include "engine/diagram/Wiring.h"

#include "engine/layout/Ranking.h"

namespace twinscope {
namespace {

constexpr std::size_t maxStems = 3;
constexpr int maxBordersCrossed = 10;
constexpr int hubDegree = 12; // More edges than this make a hub in a crowded scope.
constexpr std::uint32_t crowdedScope = 40;
constexpr int maxPorts = 24;
constexpr int maxRowSpan = 64;
constexpr std::size_t maxBorderTerminals = 12;

std::uint64_t pairKey(std::size_t first, std::size_t second)
{
    return first << 32U | second;
}

// All the links from one visible box to another.
struct Bundle {
    // Twins share a leaf, so the leaf and the output's index name a tensor on both sides.
    struct Strand {
        std::uint64_t key = 0;
        BySide<TensorId> tensors{TensorId::None, TensorId::None};
    };

    int from = 0;
    int to = 0;
    OutlineLink first;
    BySide<bool> isOn;
    std::vector<Strand> strands; // One more than maxStems stands for any number. Empty if all are control edges.
    std::pair<int, int> siblings;
    bool isStub = false;
};

void addStrand(std::vector<Bundle::Strand>& strands, const Bundle::Strand& strand)
{
    auto known = std::ranges::find(strands, strand.key, &Bundle::Strand::key);
    if (known == strands.end()) {
        if (strands.size() <= maxStems) {
            strands.push_back(strand);
            return;
        }
        known = strands.end() - 1; // It stands for all the rest, on whichever sides they are.
    }
    for (const Side side : bothSides) {
        if (strand.tensors[side] != TensorId::None)
            known->tensors[side] = strand.tensors[side];
    }
}

class SceneWirer {
public:
    explicit SceneWirer(Scene& scene)
        : m_scene(scene)
        , m_outline(*scene.outline)
        , m_boxes(scene.boxes)
        , m_boxOfNode(m_outline.nodes().size(), -1)
    {
    }

    void addBoxes()
    {
        const ViewState& view = m_scene.view;
        for (const NodeId id : visibleNodes(m_outline, view)) {
            const OutlineNode& node = m_outline.node(id);
            const bool isOpen = view.isOpen(m_outline, id);
            const int parent = id == view.top ? -1 : m_boxOfNode[node.parent];
            std::fill_n(m_boxOfNode.begin() + indexOf(id), isOpen ? 1 : indexOf(node.end) - indexOf(id),
                        m_boxes.size());
            m_boxes.push_back(
                {.node = id, .parent = parent, .depth = parent < 0 ? 0 : m_boxes[parent].depth + 1, .isOpen = isOpen});
        }
        m_scene.firstBorderTerminal = static_cast<int>(m_boxes.size());
    }

    void bundleLinks()
    {
        FlatMap<std::uint64_t, std::size_t> bundleOfEnds;
        for (const OutlineLink& link : m_outline.links()) {
            int from = isKept(link.from) ? m_boxOfNode[link.from] : -1;
            int to = isKept(link.to) ? m_boxOfNode[link.to] : -1;
            const bool isControl = link.tensor == TensorId::None;
            if ((from == to && (from < 0 || link.from != link.to)) || (isControl && !m_scene.view.showsControlEdges))
                continue;
            if (isFoldedAway(link, from, to))
                continue;
            if (from < 0 || to < 0)
                (from < 0 ? from : to) = borderTerminal(link, from < 0);
            // An end outside the picture is told apart by its leaf.
            const auto endKey = [&](int box, NodeId leaf) {
                return box < 0 ? m_outline.nodes().size() + maxBorderTerminals + indexOf(leaf) : box;
            };
            const auto [index, isNew] =
                bundleOfEnds.tryEmplace(pairKey(endKey(from, link.from), endKey(to, link.to)), m_bundles.size());
            if (isNew)
                m_bundles.push_back({.from = from, .to = to, .first = link});
            Bundle& bundle = m_bundles[*index];
            bundle.isOn[link.side] = true;
            if (!isControl) {
                Bundle::Strand strand{keyOfStrand(link, from)};
                strand.tensors[link.side] = link.tensor;
                addStrand(bundle.strands, strand);
            }
        }
    }

    // Where a converter only dropped or added ops on a path, the side without them follows the same line.
    void passThroughGhosts()
    {
        if (!m_outline.counterparts().goesByGroups() || m_outline.sides().size() < 2)
            return;
        const Groups<std::size_t, Bundle*> incoming(m_boxes.size(), [&](const auto& add) {
            for (Bundle& bundle : m_bundles) {
                if (bundle.from >= 0 && bundle.to >= 0 && bundle.strands.size() == 1)
                    add(bundle.to, &bundle);
            }
        });
        for (std::size_t box = 0; box < m_boxes.size(); ++box) {
            for (Bundle* bypass : incoming[box].size() <= hubDegree ? incoming[box] : std::span<Bundle* const>()) {
                if (bypass->isOn.left != bypass->isOn.right)
                    reroute(*bypass, incoming);
            }
        }
        std::erase_if(m_bundles, [](const Bundle& bundle) { return !bundle.isOn.left && !bundle.isOn.right; });
    }

    void stubDistantBundles()
    {
        for (Bundle& bundle : m_bundles) {
            bundle.isStub = bundle.from < 0 || bundle.to < 0 || bundle.from == bundle.to ||
                            m_scene.nodeOf(bundle.from).section != m_scene.nodeOf(bundle.to).section ||
                            leavesItsLayer(bundle.first);
            if (bundle.isStub)
                continue;
            bundle.siblings = siblingsAround(m_boxes, bundle.from, bundle.to);
            const int borders =
                m_boxes[bundle.from].depth + m_boxes[bundle.to].depth - 2 * m_boxes[bundle.siblings.first].depth;
            bundle.isStub = borders > maxBordersCrossed;
        }
    }

    void stubHubs()
    {
        std::vector<int> fanOut(m_boxes.size(), 0);
        std::vector<int> fanIn(m_boxes.size(), 0);
        forEachEdge([&](const Bundle& bundle) {
            ++fanOut[bundle.from];
            ++fanIn[bundle.to];
        });
        forEachEdge([&](Bundle& bundle) {
            const int degree = std::max(fanOut[bundle.from], fanIn[bundle.to]);
            const std::uint32_t crowd = m_scene.nodeOf(m_boxes[bundle.siblings.first].parent).childCount;
            bundle.isStub = degree > hubDegree && std::max<std::uint32_t>(crowd, degree) > crowdedScope;
        });
    }

    // An open scope can be a hub too.
    void stubCrowdedBorders()
    {
        std::vector<int> ports(2 * m_boxes.size(), 0);
        const auto forEachBorder = [&](const Bundle& bundle, const auto& visit) {
            for (int box = bundle.from; box != bundle.siblings.first;)
                visit(2 * (box = m_boxes[box].parent));
            for (int box = bundle.to; box != bundle.siblings.second;)
                visit(2 * (box = m_boxes[box].parent) + 1);
        };
        FlatMap<std::uint64_t, bool> counted;
        forEachEdge([&](const Bundle& bundle) {
            forEachBorder(
                bundle, [&](int border) { ports[border] += counted.tryEmplace(pairKey(border, bundle.from)).second; });
        });
        forEachEdge([&](Bundle& bundle) {
            forEachBorder(bundle, [&](int border) { bundle.isStub = bundle.isStub || ports[border] > maxPorts; });
        });
    }

    // No arc leaves its scope, so one ranking serves them all. An edge that runs upwards but closes no loop comes
    // from folding or merging, and would show a cycle that the model does not have.
    void rank()
    {
        setRows();
        bool hasFalseCycle = false;
        forEachEdge([&](Bundle& bundle) {
            bundle.isStub = dropOf(bundle) < 0 && !closesLoop(bundle.first);
            hasFalseCycle = hasFalseCycle || bundle.isStub;
        });
        if (hasFalseCycle)
            setRows();
        forEachEdge([&](Bundle& bundle) {
            bundle.isStub = std::abs(dropOf(bundle)) > maxRowSpan || (dropOf(bundle) < 0 && !closesLoop(bundle.first));
        });
    }

    void addStubs()
    {
        for (const Bundle& bundle : m_bundles) {
            const auto add = [&](int box, int other, NodeId leaf, bool isOutgoing) {
                // Nearly every layer feeds the gradients, and saying so on each would drown the rest.
                const bool leadsAside =
                    m_outline.showsLayers() && box >= 0 && m_scene.nodeOf(box).section == Purpose::Model &&
                    m_outline.node(leaf).section != Purpose::Model && m_outline.node(leaf).section != Purpose::SetAside;
                if (box >= 0 && !leadsAside)
                    m_boxes[box].stubs.push_back(
                        {other < 0 ? leaf : m_boxes[other].node, leaf, isOutgoing, bundle.isOn});
            };
            if (bundle.isStub) {
                add(bundle.from, bundle.to, bundle.first.to, true);
                add(bundle.to, bundle.from, bundle.first.from, false);
            }
        }
    }

    void addStemsAndEdges()
    {
        const Groups<std::size_t, const Bundle*> outgoing(m_boxes.size(), [&](const auto& add) {
            forEachEdge([&](const Bundle& bundle) { add(bundle.from, &bundle); });
        });
        for (int box = 0; box < std::ssize(m_boxes); ++box) {
            std::vector<Bundle::Strand> strands;
            for (const Bundle* bundle : outgoing[box]) {
                for (const Bundle::Strand& strand : bundle->strands)
                    addStrand(strands, strand);
            }
            std::ranges::sort(strands, {}, &Bundle::Strand::key);
            addStems(box, strands);
            for (const Bundle* bundle : outgoing[box])
                addEdges(*bundle, strands);
        }
    }

private:
    bool isKept(NodeId node) const { return m_scene.view.kept.empty() || m_scene.view.kept[node]; }

    void reroute(Bundle& bypass, const Groups<std::size_t, Bundle*>& incoming)
    {
        constexpr std::size_t longestPath = 6;
        const Side side = bypass.isOn.left ? Side::Left : Side::Right;
        const auto leavesGhost = [&](const Bundle* bundle) {
            return !m_scene.nodeOf(bundle->from).isOn(side) && incoming[bundle->from].size() == 1;
        };
        for (Bundle* last : incoming[bypass.to]) {
            std::vector<Bundle*> path{last};
            while (path.size() < longestPath && leavesGhost(path.back()))
                path.push_back(incoming[path.back()->from].front());
            if (path.size() == 1 || path.back()->from != bypass.from ||
                path.back()->strands.front().key != bypass.strands.front().key)
                continue;
            for (Bundle* bundle : path) {
                bundle->isOn[side] = true;
                bundle->strands.front().tensors[side] = bypass.strands.front().tensors[side];
                m_boxes[bundle->to].isPassedThrough = m_boxes[bundle->to].isPassedThrough || bundle != last;
            }
            bypass.isOn[side] = false;
            return;
        }
    }

    // The two sides of a band have leaves of their own, so its results go by the order in which each side uses them.
    std::uint64_t keyOfStrand(const OutlineLink& link, int from)
    {
        const NodeId around = m_outline.node(link.from).parent;
        if (!m_outline.bandOf(around) || (from >= 0 && m_boxes[from].node == link.from))
            return pairKey(indexOf(link.from), m_outline.document().graph(link.side).outputIndex(link.tensor));
        std::vector<TensorId>& results = m_bandResults[around][link.side];
        const std::size_t place = std::ranges::find(results, link.tensor) - results.begin();
        if (place == results.size() && place <= maxStems)
            results.push_back(link.tensor);
        return pairKey(indexOf(around), place);
    }

    // Size arithmetic has edges only while it is in sight.
    bool isFoldedAway(const OutlineLink& link, int from, int to) const
    {
        const auto isInSight = [this](NodeId leaf, int box) {
            return m_outline.node(leaf).isPlumbing && box >= 0 && m_boxes[box].node == leaf;
        };
        const bool isForSizes =
            m_outline.node(link.from).isPlumbing || (m_outline.node(link.to).isPlumbing && !isOnlyUse(link));
        return isForSizes && !isInSight(link.from, from) && !isInSight(link.to, to);
    }

    // A box that is read only for a size would otherwise lead nowhere.
    bool isOnlyUse(const OutlineLink& link) const
    {
        return link.tensor != TensorId::None && m_outline.document().graph(link.side).uses(link.tensor).size() == 1;
    }

    bool leavesItsLayer(const OutlineLink& link) const
    {
        return m_outline.node(link.from).isPlumbing && !m_outline.contains(m_outline.node(link.from).parent, link.to);
    }

    // The box for the far end of a link that crosses the border of a scope which is shown alone, or -1 for a stub.
    int borderTerminal(const OutlineLink& link, bool isEntry)
    {
        const NodeId outside = isEntry ? link.from : link.to;
        if (!m_outline.showsLayers() || link.tensor == TensorId::None ||
            m_outline.contains(m_scene.view.top, outside) || m_scene.view.top == NodeId::Root ||
            m_outline.node(link.from).section != m_outline.node(link.to).section ||
            m_outline.node(link.from).isPlumbing)
            return -1;
        // It stands for the outermost group that holds the far end and not this scope.
        NodeId group = outside;
        while (!m_outline.contains(m_outline.node(group).parent, m_scene.view.top))
            group = m_outline.node(group).parent;
        const std::uint64_t key = pairKey(indexOf(group), isEntry ? 1 : 0);
        if (const int* known = m_borderTerminals.find(key))
            return *known;
        if (m_borderTerminals.size() >= maxBorderTerminals)
            return -1;
        m_boxes.push_back({.node = group, .parent = 0, .depth = 1});
        return m_borderTerminals[key] = static_cast<int>(m_boxes.size()) - 1;
    }

    template <typename Visit>
    void forEachEdge(const Visit& visit)
    {
        for (Bundle& bundle : m_bundles) {
            if (!bundle.isStub)
                visit(bundle);
        }
    }

    void setRows()
    {
        std::vector<Arc> arcs;
        forEachEdge([&](const Bundle& bundle) { arcs.push_back({bundle.siblings.first, bundle.siblings.second}); });
        const std::vector<int> rows = rankBoxes(m_boxes.size(), arcs);
        for (std::size_t box = 0; box < m_boxes.size(); ++box)
            m_boxes[box].row = rows[box];
    }

    int dropOf(const Bundle& bundle) const
    {
        return m_boxes[bundle.siblings.second].row - m_boxes[bundle.siblings.first].row;
    }

    bool closesLoop(const OutlineLink& link) const
    {
        const Graph& graph = m_outline.document().graph(link.side);
        return link.tensor != TensorId::None && graph.op(graph.producer(link.tensor)).kind == OpKind::NextIteration;
    }

    void addStems(int box, const std::vector<Bundle::Strand>& strands)
    {
        std::vector<Stem>& stems = m_boxes[box].stems;
        if (strands.size() > maxStems) {
            stems.push_back({.isBundle = true});
            return;
        }
        for (const Bundle::Strand& strand : strands)
            stems.push_back({strand.tensors});
        // An op shows its first result even where no edge carries it away.
        if (stems.empty())
            stems.emplace_back();
        for (const Side side : m_outline.sides()) {
            const OpId id = m_scene.isBorderTerminal(box) || m_scene.nodeOf(box).kind == NodeKind::Output
                                ? OpId::None
                                : m_scene.nodeOf(box).ops[side];
            const Op* op = id == OpId::None ? nullptr : &m_outline.document().op({side, id});
            const auto isLabelled = [side](const Stem& stem) { return stem.tensors[side] != TensorId::None; };
            if (op && !op->outputs.empty() && std::ranges::none_of(stems, isLabelled))
                stems.front().tensors[side] = op->outputs[0];
        }
    }

    void addEdges(const Bundle& bundle, const std::vector<Bundle::Strand>& stemStrands)
    {
        const std::vector<Stem>& stems = m_boxes[bundle.from].stems;
        const auto add = [&](std::size_t stem, BySide<TensorId> tensors, BySide<bool> isOn) {
            m_scene.edges.push_back({bundle.from, bundle.to, static_cast<int>(stem), tensors, isOn});
        };
        if (bundle.strands.empty()) {
            add(stems.size() - 1, {TensorId::None, TensorId::None}, bundle.isOn);
            return;
        }
        BySide<TensorId> any{TensorId::None, TensorId::None};
        for (const Bundle::Strand& strand : bundle.strands)
            any = {std::min(any.left, strand.tensors.left), std::min(any.right, strand.tensors.right)};
        if (stems.front().isBundle) {
            add(0, any, bundle.isOn);
            return;
        }
        for (const Bundle::Strand& strand : bundle.strands) {
            const auto isOn = [&](Side side) { // A side with control edges alone borrows the line.
                return strand.tensors[side] != TensorId::None || (bundle.isOn[side] && any[side] == TensorId::None);
            };
            add(std::ranges::find(stemStrands, strand.key, &Bundle::Strand::key) - stemStrands.begin(), strand.tensors,
                {isOn(Side::Left), isOn(Side::Right)});
        }
    }

    Scene& m_scene;
    const Outline& m_outline;
    std::vector<SceneBox>& m_boxes;
    IdVector<NodeId, int> m_boxOfNode;
    std::vector<Bundle> m_bundles;
    FlatMap<NodeId, BySide<std::vector<TensorId>>> m_bandResults;
    FlatMap<std::uint64_t, int> m_borderTerminals; // By their node and their direction.
};

} // namespace

std::pair<int, int> siblingsAround(const std::vector<SceneBox>& boxes, int one, int other)
{
    while (boxes[one].parent != boxes[other].parent) {
        int& deeper = boxes[one].depth >= boxes[other].depth ? one : other;
        deeper = boxes[deeper].parent;
    }
    return {one, other};
}

void wireScene(Scene& scene, const std::stop_token& stop)
{
    SceneWirer wirer(scene);
    for (const auto step : {&SceneWirer::addBoxes, &SceneWirer::bundleLinks, &SceneWirer::passThroughGhosts,
                            &SceneWirer::stubDistantBundles, &SceneWirer::stubHubs, &SceneWirer::stubCrowdedBorders,
                            &SceneWirer::rank, &SceneWirer::addStubs, &SceneWirer::addStemsAndEdges}) {
        if (!stop.stop_requested())
            (wirer.*step)();
    }
}

} // namespace twinscope
