#include "engine/diagram/Board.h"

#include "engine/base/Parallel.h"
#include "engine/diagram/Titles.h"

namespace twinscope {
namespace {

void isolate(Sheet& sheet, NodeId group)
{
    sheet.view.top = group;
    if (sheet.view.open[group])
        return;
    const NodeSet within = openingFoldsWithin(*sheet.outline, group);
    for (const NodeId id : sheet.outline->descendantsOf(group))
        sheet.view.open[id] = within[id];
}

// Empty keeps everything, as on the sheet of a graph that lacks the traced op.
NodeSet nodesKept(const Board& board, const Outline& outline)
{
    using enum Narrowing::Kind;
    const auto& [kind, filter, fromEnd, toEnd] = board.narrowing;
    if (kind == Filter)
        return filter == OpFilter::None ? NodeSet() : filterNodes(outline, filter);
    const NodeId from = board.nodeOn(outline.sides().front(), fromEnd);
    const NodeId to = board.nodeOn(outline.sides().front(), toEnd);
    if (kind == Scope || from == NodeId::None)
        return {};
    if (kind == Paths)
        return to == NodeId::None ? NodeSet() : traceBetween(outline, from, to);
    return traceFrom(outline, from, kind == Upstream ? Direction::Up : Direction::Down);
}

} // namespace

Board Board::open(DocumentPtr document, bool isSplit, const AsideChoices& choices, Granularity granularity,
                  const Conversion* conversion)
{
    Board board{.document = std::move(document), .conversion = conversion};
    const std::span<const Side> sides = board.document->sides();
    const auto sheetOfSides = [&](std::span<const Side> shown) -> Sheet {
        const auto outline = std::make_shared<const Outline>(board.document, shown, choices, granularity, conversion);
        return {outline, {.open = openingFolds(*outline)}};
    };
    if (isSplit && sides.size() == 2) {
        board.sheets.resize(2);
        inParallel([&] { board.sheets.front() = sheetOfSides(sides.first(1)); },
                   [&] { board.sheets.back() = sheetOfSides(sides.last(1)); });
    } else if (!sides.empty()) {
        board.sheets.push_back(sheetOfSides(sides));
    }
    return board;
}

NodeId Board::nodeOn(Side side, const Selection& selection) const
{
    return twinNodeOf(*sheetOf(selection.side).outline, selection, *sheetOf(side).outline);
}

void Board::narrow(const Narrowing& wanted)
{
    narrowing = wanted;
    for (Sheet& sheet : sheets) {
        sheet.view.top = NodeId::Root;
        sheet.view.kept = nodesKept(*this, *sheet.outline);
        if (!sheet.view.kept.empty())
            openKept(*sheet.outline, sheet.view.kept, sheet.view.open);
    }
    if (wanted.kind == Narrowing::Kind::Scope)
        isolate(sheetOf(wanted.from.side), wanted.from.node);
}

QString Board::narrowingText() const
{
    const auto nameOf = [this](const Selection& end) {
        return fullName(*sheetOf(end.side).outline, end.node, end.side);
    };
    switch (narrowing.kind) {
    case Narrowing::Kind::Upstream:
        return say("Showing only what feeds %1.", nameOf(narrowing.from)).text();
    case Narrowing::Kind::Downstream:
        return say("Showing only what %1 feeds.", nameOf(narrowing.from)).text();
    case Narrowing::Kind::Paths:
        return say("Showing only the paths between %1 and %2.", nameOf(narrowing.from), nameOf(narrowing.to)).text();
    case Narrowing::Kind::Scope:
        return say("Showing only %1.", nameOf(narrowing.from)).text();
    case Narrowing::Kind::Filter:
        break;
    }
    constexpr std::array filterTexts = {"", "Showing only differences, and the ops next to them.",
                                        "Showing only ops with a dimension that is not a number.",
                                        "Showing only ops with a duplicate name or another problem."};
    return filterTexts.at(indexOf(narrowing.filter));
}

void Board::carryViewFrom(const Board& old)
{
    for (Sheet& sheet : sheets) {
        const Sheet& before = old.sheetOf(sheet.outline->sides().front());
        if (showsLayers() == old.showsLayers())
            sheet.view.open = carryFolds(*before.outline, before.view.open, *sheet.outline);
    }
    Narrowing carried = old.narrowing;
    for (Selection* end : {&carried.from, &carried.to}) {
        if (end->isEmpty())
            continue;
        *end = carrySelectionFrom(old, *end);
        if (end->isEmpty())
            return;
    }
    narrow(carried);
}

Selection Board::carrySelectionFrom(const Board& old, const Selection& selection) const
{
    return carrySelection(*old.sheetOf(selection.side).outline, selection, *sheetOf(selection.side).outline);
}

bool Board::draw(const SceneTools& tools, const std::stop_token& stop)
{
    for (Sheet& sheet : sheets) {
        if (!sheet.scene || sheet.scene->view != sheet.view)
            sheet.scene = buildScene(sheet.outline, sheet.view, tools, stop);
    }
    return !stop.stop_requested();
}

bool prefersSplit(const Document& document, const Conversion* conversion)
{
    return document.comparison() && document.comparison()->areUnrelated() &&
           !(conversion && rearrangesPicture(document, *conversion));
}

} // namespace twinscope
