#include "engine/diagram/Folding.h"

#include "engine/diagram/Titles.h"

#include <queue>
#include <unordered_set>

namespace twinscope {
namespace {

constexpr std::size_t smallModelBoxes = 30; // A model this small opens whole.
constexpr std::size_t bareBoxCount = 5;     // So few boxes say nothing, however large the next level is.
constexpr std::size_t calmBoxCount = 70;
constexpr double dominantShare = 0.4;

// For a picture of layers. An open frame counts as a row, and inputs and outputs come on top.
constexpr std::uint32_t smallModelLayers = 12;
constexpr std::uint32_t bareLayerBoxes = 4;
constexpr std::uint32_t fittingRows = 13;
constexpr std::uint32_t fittingColumns = 5;
constexpr std::uint32_t fittingBoxes = 26;

std::uint32_t weightOf(const OutlineNode& node)
{
    return std::max(node.opCounts.left, node.opCounts.right);
}

bool isOneSided(const Outline& outline, const OutlineNode& node)
{
    return outline.sides().size() == 2 && node.isOn(Side::Left) != node.isOn(Side::Right);
}

// Opens the heaviest scope for as long as it hides much of the model.
void openDominantScopes(const Outline& outline, NodeId top, NodeSet& open)
{
    std::priority_queue<std::pair<std::uint32_t, NodeId>> closed;
    std::size_t visible = 0;
    const auto show = [&](NodeId group) {
        double weight = 0;
        for (const NodeId child : outline.childrenOf(group)) {
            const OutlineNode& node = outline.node(child);
            if (node.section != outline.node(top).section || isOneSided(outline, node))
                continue;
            ++visible;
            weight += weightOf(node);
            if (node.kind == NodeKind::Scope)
                closed.emplace(weightOf(node), child);
        }
        return weight;
    };
    const double total = show(top);
    while (!closed.empty()) {
        const auto [weight, id] = closed.top();
        closed.pop();
        const bool staysCalm = visible + outline.node(id).childCount <= calmBoxCount;
        if (weight < total * dominantShare || !(staysCalm || visible <= bareBoxCount))
            break;
        open[id] = true;
        --visible;
        show(id);
    }
}

// Opens the group with the most layers, again and again, for as long as the picture still fits on a screen or two.
void openWhatFits(const Outline& outline, NodeId top, NodeSet& open)
{
    const OutlineNode& whole = outline.node(top);
    std::priority_queue<std::pair<std::uint32_t, NodeId>> closed;
    const auto show = [&](NodeId group) {
        for (const NodeId child : outline.childrenOf(group)) {
            const OutlineNode& node = outline.node(child);
            if ((node.kind == NodeKind::Scope || node.isGathered()) && node.section == Purpose::Model &&
                !node.isTerminal() && !isOneSided(outline, node))
                closed.emplace(node.layerCount, child);
        }
    };
    show(top);
    std::uint32_t boxes = whole.childCount;
    std::uint32_t modelBoxes = 0;
    for (const NodeId child : outline.childrenOf(top))
        modelBoxes += outline.node(child).section == Purpose::Model && !outline.node(child).isTerminal() ? 1 : 0;
    std::uint32_t rows = whole.rows;
    std::uint32_t columns = whole.columns;
    while (!closed.empty()) {
        const NodeId id = closed.top().second;
        closed.pop();
        const OutlineNode& node = outline.node(id);
        const bool isBare = modelBoxes < (node.kind == NodeKind::Stack ? 2 : bareLayerBoxes);
        // The bookkeeping of a loop is many layers, and little of the model.
        const bool isHeavy = node.parameters.left >= whole.parameters.left / 10 * 3;
        const bool hidesMuch =
            node.kind == NodeKind::Scope &&
            ((isHeavy && node.layerCount >= whole.layerCount * dominantShare) || whole.layerCount <= smallModelLayers);
        const std::uint32_t rowsThen = rows + node.rows;
        const bool fits = rowsThen <= fittingRows && boxes + node.childCount <= fittingBoxes &&
                          columns + node.columns <= fittingColumns + 1;
        // A group that hides most of the model is worth a longer picture.
        const bool holdsTheModel = node.kind != NodeKind::Stack && isHeavy &&
                                   node.layerCount * 3 > whole.layerCount * 2 && node.columns <= fittingColumns + 1;
        const bool isLid =
            modelBoxes == 1 ? node.childCount <= fittingBoxes
                            : holdsTheModel && rowsThen <= fittingRows + 2 && boxes + node.childCount <= fittingBoxes;
        if (!isLid && !(fits && (isBare || hidesMuch)))
            continue;
        open[id] = true;
        std::tie(rows, columns) = std::pair(rowsThen, columns + node.columns - 1);
        boxes += node.childCount - 1;
        modelBoxes += node.childCount - 1;
        show(id);
    }
}

std::string foldKey(const Outline& outline, NodeId id)
{
    const OutlineNode& node = outline.node(id);
    // What we gather may have no name of its own, so it goes by its first member.
    if (node.isGathered())
        return '[' + foldKey(outline, idAt<NodeId>(indexOf(id) + 1));
    return std::to_string(indexOf(node.section)) + std::to_string(indexOf(node.kind)) + '/' +
           fullName(outline, id, Side::Left);
}

} // namespace

NodeSet openingFoldsWithin(const Outline& outline, NodeId top)
{
    if (outline.showsLayers() && outline.node(top).section == Purpose::Model) {
        NodeSet open = foldsToDepth(outline, top, 0);
        openWhatFits(outline, top, open);
        return open;
    }
    std::size_t boxes = 0;
    for (const NodeId id : outline.descendantsOf(top))
        boxes += !outline.node(id).isGroup() && outline.node(id).section == outline.node(top).section ? 1 : 0;
    const bool opensWhole = boxes <= smallModelBoxes && (outline.sides().size() == 1 || top != NodeId::Root);
    NodeSet open = foldsToDepth(outline, top, opensWhole ? smallModelBoxes : 0);
    openDominantScopes(outline, top, open);
    return open;
}

OpRef openingOp(const Outline& outline)
{
    if (!outline.counterparts().goesByGroups())
        return openingOp(outline.document());
    for (const Finding& finding : outline.counterparts().conversion()->findings) {
        if (finding.severity != Severity::Note && !finding.ops.empty())
            return finding.ops.front();
    }
    return {};
}

NodeSet openingFolds(const Outline& outline)
{
    NodeSet open = openingFoldsWithin(outline, NodeId::Root);
    const NodeId first = outline.nodeOf(openingOp(outline));
    if (first != NodeId::None && outline.node(first).section == Purpose::Model)
        reveal(outline, first, open);
    return open;
}

NodeSet foldsToDepth(const Outline& outline, NodeId from, int depth)
{
    NodeSet open(outline.nodes().size(), false);
    IdVector<NodeId, int> levels(outline.nodes().size(), 0);
    open[from] = true;
    for (auto id = idAt<NodeId>(indexOf(from) + 1); id < outline.node(from).end;) {
        const OutlineNode& node = outline.node(id);
        levels[id] = levels[node.parent] + (outline.node(node.parent).kind == NodeKind::Stack ? 0 : 1);
        const bool opensByDepth = node.kind != NodeKind::Section && node.kind != NodeKind::Layer && !node.isTerminal();
        open[id] = node.isGroup() && (depth == allLevels || (levels[id] <= depth && opensByDepth));
        id = open[id] ? idAt<NodeId>(indexOf(id) + 1) : node.end;
    }
    return open;
}

bool reveal(const Outline& outline, NodeId node, NodeSet& open)
{
    bool changed = false;
    for (NodeId outer = outline.node(node).parent; outer != NodeId::None; outer = outline.node(outer).parent) {
        if (outline.bandOf(outer)) // It shows its ops while it is closed.
            continue;
        changed = changed || !open[outer];
        open[outer] = true;
    }
    return changed;
}

NodeSet carryFolds(const Outline& from, const NodeSet& open, const Outline& to)
{
    std::unordered_set<std::string> keys;
    for (const NodeId id : from.nodes()) {
        if (open[id])
            keys.insert(foldKey(from, id));
    }
    NodeSet carried(to.nodes().size(), false);
    carried[NodeId::Root] = true;
    for (const NodeId id : to.nodes()) {
        if (to.node(id).isGroup() && keys.contains(foldKey(to, id))) {
            carried[id] = true;
            for (NodeId outer = to.node(id).parent; outer != NodeId::None && to.node(outer).isGathered();
                 outer = to.node(outer).parent)
                carried[outer] = true;
        }
    }
    return carried;
}

// The group with this path, or else every group with this title.
static std::vector<NodeId> scopesTitled(const Outline& outline, std::string_view name)
{
    name = name.substr(0, name.find_last_not_of('/') + 1);
    name.remove_prefix(std::min(name.find_first_not_of('/'), name.size()));
    for (const Side side : outline.sides()) {
        // The scopes around the whole model have no node of their own.
        const ScopeId wrapper = outline.node(NodeId::Root).scopes[side];
        if (wrapper != ScopeId::None && !name.empty() &&
            (outline.document().graph(side).scopePath(wrapper) + '/').starts_with(std::string(name) + '/'))
            return {NodeId::Root};
    }
    std::vector<NodeId> byTitle;
    for (const NodeId id : outline.descendantsOf(NodeId::Root)) {
        const OutlineNode& node = outline.node(id);
        if (!node.isGroup())
            continue;
        for (const Side side : outline.sides()) {
            const std::string path = node.scopes[side] == ScopeId::None || node.isGathered()
                                         ? std::string()
                                         : outline.document().graph(side).scopePath(node.scopes[side]);
            // A scope that holds only this one has no node, and goes by its child's.
            const bool wrapsIt = path.starts_with(std::string(name) + '/') &&
                                 plainTitle(outline, id, side).size() > path.size() - name.size();
            if ((path == name && !name.empty()) || wrapsIt)
                return {id};
            if (plainTitle(outline, id, side) == name && (byTitle.empty() || byTitle.back() != id))
                byTitle.push_back(id);
        }
    }
    return byTitle;
}

NodeId scopeNamed(const Outline& outline, std::string_view name)
{
    if (const std::vector<NodeId> scopes = scopesTitled(outline, name); !scopes.empty())
        return scopes.front();
    const std::size_t mark = name.rfind('#');
    if (mark == std::string_view::npos)
        return NodeId::None;
    const std::vector<NodeId> scopes = scopesTitled(outline, name.substr(0, mark));
    const std::size_t number = toQString(name.substr(mark + 1)).toUInt();
    return number >= 1 && number <= scopes.size() ? scopes[number - 1] : NodeId::None;
}

QString ambiguityOfScope(const Outline& outline, std::string_view name)
{
    constexpr qsizetype listed = 8;
    QStringList paths;
    int number = 0;
    for (const NodeId id : scopesTitled(outline, name)) {
        const OutlineNode& node = outline.node(id);
        const Side side = node.scopes.left != ScopeId::None ? Side::Left : Side::Right;
        ++number;
        if (node.kind == NodeKind::Scope && node.scopes[side] != ScopeId::None)
            paths << displayText(outline.document().graph(side).scopePath(node.scopes[side]));
        else // Blocks and layers have no path.
            paths << say("\"%1#%2\" (in %3)", name, number, fullName(outline, node.parent, outline.sides().front()))
                         .text();
    }
    paths.removeDuplicates();
    if (paths.size() < 2)
        return {};
    const QString rest = paths.size() > listed ? " and " + groupedNumber(paths.size() - listed) + " more" : QString();
    return QString("%1 are called %2, and the first is drawn. For another, give one of these: %3%4.")
        .arg(counted(paths.size(), "scope"), displayText(name), paths.mid(0, listed).join(", "), rest);
}

QString similarScopes(const Outline& outline, std::string_view name)
{
    constexpr qsizetype offered = 8;
    QStringList similar;
    QStringList outermost;
    for (const NodeId id : outline.descendantsOf(NodeId::Root)) {
        if (outline.node(id).kind != NodeKind::Scope || similar.size() == offered)
            continue;
        const QString path = toQString(fullName(outline, id, outline.sides().front()));
        if (path.contains(toQString(name), Qt::CaseInsensitive))
            similar << path;
        if (outermost.size() < offered && (outermost.isEmpty() || !path.startsWith(outermost.back() + '/')))
            outermost << path;
    }
    if (outermost.isEmpty())
        return "The graph has no scopes.";
    return similar.isEmpty() ? "Its first scopes are " + outermost.join(", ") + '.'
                             : "Similar ones are " + similar.join(", ") + '.';
}

} // namespace twinscope
