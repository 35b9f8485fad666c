#include "app/window/Explorer.h"

#include "engine/diagram/Titles.h"
#include "engine/graph/OpIds.h"

namespace twinscope {
namespace {

// The node of `to` that stands for one of `from`: a twin's, or that of the same name in a newer version of the file.
NodeId counterpart(const Outline& from, const Selection& selection, const Outline& to)
{
    if (selection.isEmpty() || &from == &to)
        return selection.node;
    const bool sharesGraph = indexOf(selection.side) < to.document().sides().size() &&
                             &from.document().graph(selection.side) == &to.document().graph(selection.side);
    if (selection.op != OpId::None && sharesGraph)
        return to.nodeOf(selection.opRef());
    const OutlineNode& node = from.node(selection.node);
    const std::string name = fullName(from, selection.node, selection.side);
    for (const NodeId id : to.nodes()) {
        if (to.node(id).kind == node.kind && to.node(id).section == node.section &&
            fullName(to, id, selection.side) == name)
            return id;
    }
    return NodeId::None;
}

// By name, for a newer version of the file.
std::map<OpId, bool> carryChoices(const std::map<OpId, bool>& choices, const Graph& from, const Graph& to)
{
    std::map<OpId, bool> carried;
    if (choices.empty())
        return carried;
    const OpIds ids(to);
    for (const auto& [op, setAside] : choices) {
        if (const OpId same = ids.named(from.op(op).name); same != OpId::None && from.op(op).body == BodyId::Top)
            carried[same] = setAside;
    }
    return carried;
}

} // namespace

Explorer::Explorer(const QString& workerProgram)
    : m_drafting(workerProgram)
{
    connect(&m_job, &JobSlot::ranOutOfMemory, this, &Explorer::cancel);
}

void Explorer::show(DocumentPtr document, bool keepsView)
{
    if (!document) {
        cancel();
        m_board = {};
        m_selection = {};
        m_history.clear();
        m_historyAt = -1;
        m_focus = m_wantedFocus = {};
        emit boardChanged({}, true);
        emit selectionChanged();
        return;
    }
    keepsView = keepsView && hasPicture() && document->sides().size() == m_board.document->sides().size();
    if (!keepsView)
        m_aside = {};
    for (const Side side : document->sides()) {
        if (keepsView && &document->graph(side) != &m_board.document->graph(side))
            m_aside.ops[side] = carryChoices(m_aside.ops[side], m_board.document->graph(side), document->graph(side));
    }
    const bool isSplit = keepsView ? m_board.isSplit() : prefersSplit(*document);
    rebuild(std::move(document), isSplit, keepsView);
}

void Explorer::setSplit(bool isSplit)
{
    if (acceptsChanges() && isSplit != m_board.isSplit())
        rebuild(m_board.document, isSplit, true);
}

void Explorer::setAside(AsideChoices choices)
{
    if (!acceptsChanges())
        return;
    m_aside = std::move(choices);
    rebuild(m_board.document, m_board.isSplit(), true);
}

void Explorer::rebuild(DocumentPtr document, bool isSplit, bool keepsView)
{
    struct Rebuilt {
        Board board;
        Selection selected; // Its op is not yet known.
    };
    // A trace is a set of old nodes, but a filter can be applied again.
    m_wantedFocus = keepsView && m_focus.filter != OpFilter::None ? m_focus : Focus();
    m_pending.clear();
    m_isRebuilding = true;
    const auto work = [this, document = std::move(document), isSplit, old = keepsView ? m_board : Board(),
                       aside = m_aside, selection = m_selection, filter = m_wantedFocus.filter,
                       showsControlEdges = m_showsControlEdges](const std::stop_token& stop) {
        Rebuilt rebuilt{Board::open(document, isSplit, aside)};
        Board& board = rebuilt.board;
        for (Sheet& sheet : board.sheets) {
            sheet.view.showsControlEdges = showsControlEdges;
            if (old.document) {
                const Sheet& before = old.sheetOf(sheet.outline->sides().front());
                sheet.view.open = carryFolds(*before.outline, before.view.open, *sheet.outline);
            }
        }
        if (old.document && !board.sheets.empty())
            rebuilt.selected = {selection.side, counterpart(*old.sheetOf(selection.side).outline, selection,
                                                            *board.sheetOf(selection.side).outline)};
        board.filter(filter);
        board.draw(tools(), stop);
        return rebuilt;
    };
    m_job.start(work, [this, keepsView](Rebuilt rebuilt) {
        const bool keepsGeometry =
            keepsView && rebuilt.board.isSplit() == m_board.isSplit() && m_focus.text == m_wantedFocus.text;
        const bool gainsCheckpoint = keepsView && rebuilt.board.document->checkpoint && !m_board.document->checkpoint;
        m_board = std::move(rebuilt.board);
        m_focus = m_wantedFocus;
        m_isRebuilding = false;
        m_selection = keepsView || !hasPicture() ? selectionOf(rebuilt.selected.side, rebuilt.selected.node)
                                                 : selectionOf(openingOp(*m_board.document));
        m_history.assign(m_selection.isEmpty() ? 0 : 1, m_selection);
        m_historyAt = std::ssize(m_history) - 1;
        emit boardChanged({keepsGeometry ? Arrival::Kind::Stay : Arrival::Kind::Overview}, true);
        emit selectionChanged();
        if (hasPicture() && m_board.sheets.front().view.showsControlEdges != m_showsControlEdges)
            setShowsControlEdges(m_showsControlEdges);
        if (const OpRef first = openingOp(*m_board.document); gainsCheckpoint && first.isValid())
            goTo(selectionOf(first));
    });
}

void Explorer::cancel()
{
    m_job.cancel();
    m_pending.clear();
    m_wantedFocus = m_focus;
    m_isRebuilding = false;
}

// Edits pile up until a picture with all of them is ready, so quick clicks are never lost.
void Explorer::edit(Edit change, const Arrival& arrival, const std::optional<Focus>& focus)
{
    if (!acceptsChanges())
        return;
    m_wantedFocus = focus.value_or(m_wantedFocus);
    m_pending.push_back(std::move(change));
    const auto work = [this, board = m_board, edits = m_pending](const std::stop_token& stop) {
        Board changed = board;
        for (const Edit& apply : edits)
            apply(changed);
        changed.draw(tools(), stop);
        return changed;
    };
    m_job.start(work, [this, arrival](Board board) {
        m_board = std::move(board);
        m_pending.clear();
        m_focus = m_wantedFocus;
        emit boardChanged(arrival, false);
    });
}

void Explorer::setShowsControlEdges(bool shows)
{
    m_showsControlEdges = shows;
    edit(
        [shows](Board& board) {
            for (Sheet& sheet : board.sheets)
                sheet.view.showsControlEdges = shows;
        },
        {Arrival::Kind::Anchor, m_selection});
}

void Explorer::toggle(const Selection& group, std::optional<QPointF> pointer)
{
    if (group.isEmpty() || !outline(group.side).node(group.node).isGroup())
        return;
    edit([group](Board& board) { board.sheetOf(group.side).view.open[group.node].flip(); },
         {Arrival::Kind::Anchor, group, pointer});
}

void Explorer::unfoldWithin(const Selection& group)
{
    if (group.isEmpty())
        return;
    edit(
        [group](Board& board) {
            Sheet& sheet = board.sheetOf(group.side);
            sheet.view.open[group.node] = true;
            for (const NodeId id : sheet.outline->descendantsOf(group.node))
                sheet.view.open[id] = sheet.outline->node(id).isGroup();
        },
        {Arrival::Kind::Anchor, group});
}

void Explorer::unfoldToDepth(int depth)
{
    edit(
        [depth](Board& board) {
            for (Sheet& sheet : board.sheets)
                sheet.view.open = foldsToDepth(*sheet.outline, sheet.view.top, depth);
        },
        {Arrival::Kind::Overview});
}

void Explorer::setFilter(OpFilter filter)
{
    const std::array texts = {QString(), tr("Showing only differences, and the ops next to them."),
                              tr("Showing only ops with a dimension that is not a number."),
                              tr("Showing only ops with a duplicate name or another problem.")};
    edit([filter](Board& board) { board.filter(filter); }, {Arrival::Kind::Overview},
         Focus{filter, texts.at(static_cast<std::size_t>(filter))});
}

void Explorer::narrow(const Focus& focus, const std::function<NodeSet(const Outline&, Side)>& keep)
{
    edit(
        [keep](Board& board) {
            for (Sheet& sheet : board.sheets) {
                sheet.view.top = NodeId::Root;
                sheet.view.kept = keep(*sheet.outline, sheet.outline->sides().front());
                if (!sheet.view.kept.empty())
                    openKept(*sheet.outline, sheet.view.kept, sheet.view.open);
            }
        },
        {Arrival::Kind::Overview}, focus);
}

void Explorer::trace(const Selection& from, Direction direction)
{
    if (from.isEmpty())
        return;
    const Phrase name = fullName(outline(from.side), from.node, from.side);
    const BySide<NodeId> starts{nodeOn(Side::Left, from), nodeOn(Side::Right, from)};
    narrow(
        {.text = say(direction == Direction::Up ? "Showing only what feeds %1." : "Showing only what %1 feeds.", name)
                     .text()},
        [=](const Outline& of, Side side) {
            return starts[side] == NodeId::None ? NodeSet() : traceFrom(of, starts[side], direction);
        });
}

void Explorer::traceBetween(const Selection& one, const Selection& other)
{
    if (one.isEmpty() || other.isEmpty())
        return;
    const auto nameOf = [this](const Selection& end) { return fullName(outline(end.side), end.node, end.side); };
    const BySide<std::pair<NodeId, NodeId>> ends{{nodeOn(Side::Left, one), nodeOn(Side::Left, other)},
                                                 {nodeOn(Side::Right, one), nodeOn(Side::Right, other)}};
    narrow({.text = say("Showing only the paths between %1 and %2.", nameOf(one), nameOf(other)).text()},
           [ends](const Outline& of, Side side) {
               const auto [first, second] = ends[side];
               return first == NodeId::None || second == NodeId::None ? NodeSet()
                                                                      : twinscope::traceBetween(of, first, second);
           });
}

void Explorer::isolate(const Selection& group)
{
    if (group.isEmpty() || !outline(group.side).node(group.node).isGroup())
        return;
    const Focus focus{.text = say("Showing only %1.", fullName(outline(group.side), group.node, group.side)).text()};
    edit([group](Board& board) { board.sheetOf(group.side).isolate(group.node); }, {Arrival::Kind::Overview}, focus);
}

Selection Explorer::selectionOf(OpRef op) const
{
    return op.isValid() && hasPicture() ? Selection{op.side, outline(op.side).nodeOf(op), op.op} : Selection();
}

Selection Explorer::selectionOf(Side side, NodeId node) const
{
    if (node == NodeId::None || outline(side).node(node).isGroup())
        return {side, node};
    return selectionOf(outline(side).opAt(node, side));
}

NodeId Explorer::nodeOn(Side side, const Selection& selection) const
{
    if (selection.isEmpty() || &outline(side) == &outline(selection.side))
        return selection.node;
    if (selection.op != OpId::None)
        return outline(side).nodeOf(selection.opRef());
    // A group stands for the innermost group around the twins of its ops.
    const Outline& own = outline(selection.side);
    NodeId around = NodeId::None;
    for (const NodeId id : own.descendantsOf(selection.node)) {
        const NodeId twin = own.node(id).isGroup() ? NodeId::None : outline(side).nodeOf(own.opAt(id, selection.side));
        around = around == NodeId::None ? twin : around;
        while (twin != NodeId::None && !outline(side).contains(around, twin))
            around = outline(side).node(around).parent;
    }
    return around == NodeId::Root ? NodeId::None : around;
}

void Explorer::select(const Selection& selection)
{
    if (std::exchange(m_selection, selection) != selection && !selection.isEmpty()) {
        m_history.resize(++m_historyAt);
        m_history.push_back(selection);
    }
    emit selectionChanged();
}

void Explorer::goTo(const Selection& selection)
{
    select(selection);
    reveal(selection);
}

// A filter that hides the target gives way.
void Explorer::reveal(const Selection& selection)
{
    if (selection.isEmpty())
        return;
    const bool isHidden = m_board.sheetOf(selection.side).scene->boxOf(selection.node) < 0;
    edit(
        [isHidden,
         nodes = BySide<NodeId>{nodeOn(Side::Left, selection), nodeOn(Side::Right, selection)}](Board& board) {
            if (isHidden)
                board.filter(OpFilter::None);
            for (const Side side : board.document->sides()) {
                if (nodes[side] != NodeId::None)
                    twinscope::reveal(*board.sheetOf(side).outline, nodes[side], board.sheetOf(side).view.open);
            }
        },
        {Arrival::Kind::Selection}, isHidden ? std::optional(Focus()) : std::nullopt);
}

void Explorer::stepThroughDifferences(int step)
{
    if (hasPicture()) {
        const Side side = m_selection.side;
        if (const NodeId next = nextDifference(outline(side), m_selection.node, step); next != NodeId::None)
            goTo(selectionOf(side, next));
    }
}

bool Explorer::canTravel(int step) const
{
    return m_historyAt + step >= 0 && m_historyAt + step < std::ssize(m_history);
}

void Explorer::travel(int step)
{
    if (!canTravel(step))
        return;
    m_selection = m_history[m_historyAt += step];
    emit selectionChanged();
    reveal(m_selection);
}

} // namespace twinscope
