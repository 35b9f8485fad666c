#include "engine/diagram/Board.h"

namespace twinscope {

void Sheet::isolate(NodeId group)
{
    view.top = group;
    view.kept.clear();
    if (view.open[group])
        return;
    const NodeSet within = openingFoldsWithin(*outline, group);
    for (const NodeId id : outline->descendantsOf(group))
        view.open[id] = within[id];
}

Board Board::open(DocumentPtr document, bool isSplit, const AsideChoices& choices)
{
    Board board{std::move(document)};
    const std::span<const Side> sides = board.document->sides();
    const std::size_t sidesPerSheet = isSplit ? 1 : sides.size();
    for (std::size_t first = 0; first < sides.size(); first += sidesPerSheet) {
        const auto outline =
            std::make_shared<const Outline>(board.document, sides.subspan(first, sidesPerSheet), choices);
        board.sheets.push_back({outline, {.open = openingFolds(*outline)}});
    }
    return board;
}

void Board::filter(OpFilter filter)
{
    for (Sheet& sheet : sheets) {
        sheet.view.top = NodeId::Root;
        sheet.view.kept = filter == OpFilter::None ? NodeSet() : filterNodes(*sheet.outline, filter);
        if (filter != OpFilter::None)
            openKept(*sheet.outline, sheet.view.kept, sheet.view.open);
    }
}

bool Board::draw(const SceneTools& tools, const std::stop_token& stop)
{
    for (Sheet& sheet : sheets) {
        if (!sheet.scene || sheet.scene->view != sheet.view)
            sheet.scene = buildScene(sheet.outline, sheet.view, tools, stop);
    }
    return !stop.stop_requested();
}

bool prefersSplit(const Document& document)
{
    return document.comparison && document.comparison->areUnrelated();
}

} // namespace twinscope
