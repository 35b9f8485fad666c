// The tree of boxes that a picture can show, with the links between its leaves. Twins of a pair share a node.
#pragma once

#include "engine/diagram/AsideChoices.h"
#include "engine/diagram/Bands.h"
#include "engine/diagram/Counterparts.h"
#include "engine/layers/Layers.h"

namespace twinscope {

enum class NodeId : std::uint32_t { Root = 0, None = noId };

// Whether a picture has a box for each layer or for each op.
enum class Granularity : std::uint8_t { Layers, Ops };

enum class NodeKind : std::uint8_t {
    Op,
    Output, // The end of the picture for one of the model's outputs. Its op is the one that makes it.
    Scope,
    Layer,   // The ops of one layer, with the size arithmetic that feeds them. Or those of a band.
    Block,   // Neighbours that we gather where the file's scopes do not.
    Stack,   // A run of siblings that repeat each other, or of numbered inputs or outputs.
    Section, // All that is set aside for one reason.
};

// Why the members of a Block or a Stack are together.
enum class Gathering : std::uint8_t {
    Residual,      // A path, and a skip around it.
    Branches,      // Paths that part and meet again, or part for good.
    OtherBranches, // The lesser ones of a row that is too wide.
    Run,           // Layers that follow each other.
    Stage,         // What lies between two changes of the image's size, or shares the start of its name.
    SideInput,     // What is prepared beside the main path, such as a mask.
    UnusedValues,
    Identical,
    Resized, // Repeats that differ only in their sizes.
    Inputs,
    Outputs,
};

// Counted in ops. Twins count once.
struct MarkCounts {
    std::uint32_t renamed = 0;
    std::uint32_t changed = 0;
    BySide<std::uint32_t> only;
    BySide<std::uint32_t> problems;
    bool hasWarning = false; // Some other finding concerns it, which has no badge.

    bool differs() const { return renamed + changed + only.left + only.right > 0; }
    bool any() const { return differs() || problems.left + problems.right > 0 || hasWarning; }
    MarkCounts& operator+=(const MarkCounts& more);
};

struct OutlineNode {
    NodeKind kind = NodeKind::Scope;
    Purpose section = Purpose::Model;
    NodeId parent = NodeId::None;
    NodeId end = NodeId::None; // Nodes are in pre-order, and this is the first one after the subtree.
    BySide<OpId> ops{OpId::None, OpId::None};
    BySide<ScopeId> scopes{ScopeId::None, ScopeId::None};
    BySide<TensorId> outputs{TensorId::None, TensorId::None}; // Of an Output.
    LayerId layer = LayerId::None;                            // Of a Layer, on `layerSide`.
    BandId band = BandId::None;                               // In place of that, for a Layer that holds a band.
    Side layerSide = Side::Left;
    Gathering gathering = Gathering::Run;
    bool isPlumbing = false;            // An op that is folded into the layer which it feeds.
    bool isInput = false;               // One of the model's, in a picture of layers.
    BySide<std::uint32_t> fileOpCounts; // What people are told: without the ops that a reader added.
    BySide<std::uint32_t> opCounts;     // With those folded into rows. 0 makes the node a ghost on that side.
    BySide<std::int64_t> parameters;
    std::uint32_t childCount = 0;
    std::uint32_t layerCount = 0; // A layer counts once, whatever it holds.
    std::uint32_t rows = 0;       // Of an open group in a picture of layers, and the most boxes in one of those rows.
    std::uint32_t columns = 0;
    MarkCounts marks;

    bool isGroup() const { return kind >= NodeKind::Scope; }
    bool isGathered() const { return kind == NodeKind::Block || kind == NodeKind::Stack; }
    // An input, an output, or a stack of either.
    bool isTerminal() const { return isInput || kind == NodeKind::Output || gathering >= Gathering::Inputs; }
    void addCountsOf(const OutlineNode& child);
    bool isOn(Side side) const { return opCounts[side] > 0; }
};

using OutlineNodes = IdVector<NodeId, OutlineNode>;

struct OutlineLink {
    NodeId from = NodeId::None;
    NodeId to = NodeId::None;
    TensorId tensor = TensorId::None; // None for a control edge.
    Side side = Side::Left;
};

class Outline {
public:
    // With both sides the pair is merged; with one, that graph stands alone but keeps its marks.
    Outline(DocumentPtr document, std::span<const Side> sides, const AsideChoices& choices = {},
            Granularity granularity = Granularity::Layers, const Conversion* conversion = nullptr);

    const Document& document() const { return *m_document; }
    const Counterparts& counterparts() const { return m_counterparts; }
    OpRef twin(OpRef op) const { return m_counterparts.twin(op); }
    // Null unless the node holds a band.
    const Band* bandOf(NodeId id) const
    {
        return m_nodes[id].band == BandId::None ? nullptr : &m_bands[m_nodes[id].band];
    }
    bool showsLayers() const { return m_granularity == Granularity::Layers; }
    const Layers& layers(Side side) const { return *m_document->models[side]->layers(); }
    std::span<const Side> sides() const { return m_sides; }
    bool shows(Side side) const { return side == m_sides.front() || side == m_sides.back(); }

    IdRange<NodeId> nodes() const { return m_nodes.ids(); }
    const OutlineNode& node(NodeId id) const { return m_nodes[id]; }
    std::vector<NodeId> childrenOf(NodeId id) const;
    IdRange<NodeId> descendantsOf(NodeId id) const
    {
        return {indexOf(id) + 1, indexOf(m_nodes[id].end) - indexOf(id) - 1};
    }
    bool contains(NodeId outer, NodeId inner) const { return outer <= inner && inner < m_nodes[outer].end; }
    std::span<const OutlineLink> links() const { return m_links; }

    // The name that a Block takes from its members. Empty if they share none.
    std::string_view blockName(NodeId block, Side side) const;

    // The leaf that shows an op, or its counterpart: its own box, or the first that lists it. None if there is no such
    // op.
    NodeId nodeOf(OpRef op) const;
    // A leaf's op, from the wanted side if that has one.
    OpRef opAt(NodeId leaf, Side wanted) const;
    MarkCounts marksOf(OpRef op) const;
    // The constant or variable that a box lists as a row for this operand, or None if an edge brings it.
    OpId rowFor(OpRef consumer, TensorId operand) const;

private:
    struct SideParts {
        Purposes sections;
        IdVector<OpId, Appearance> appearances;
        IdVector<OpId, OpId> origins;
        IdVector<OpId, bool> problems;
        IdVector<OpId, bool> pinned; // A finding is about it, so it keeps a box of its own.
        IdVector<OpId, NodeId> nodes;
    };

    void classify(const AsideChoices& choices);
    void findProblems(Side side);
    void hostFoldedOps(Side side);
    void count();
    void sortNodes(const IdVector<NodeId, std::int64_t>& places, OutlineNodes& scratch);
    void link(Side side);

    DocumentPtr m_document;
    Counterparts m_counterparts;
    std::vector<Side> m_sides;
    Granularity m_granularity;
    BySide<SideParts> m_parts;
    OutlineNodes m_nodes;
    IdVector<BandId, Band> m_bands;
    std::vector<OutlineLink> m_links;

    FlatMap<NodeId, BySide<std::string>> m_blockNames;

    friend class OutlineTree;
    friend class Regrouping;
};

using OutlinePtr = std::shared_ptr<const Outline>;

} // namespace twinscope
