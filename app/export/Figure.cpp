#include "app/export/Figure.h"

#include "app/canvas/PlacementTools.h"
#include "app/export/PictureFile.h"
#include "app/export/WebPage.h"

namespace twinscope {

Picture Figure::dress(Picture picture, const Board& board, const std::stop_token& stop) const
{
    picture.theme = theme;
    picture.hasLegend = hasLegend;
    picture.isTransparent = isTransparent;
    picture.hasEditableText = hasEditableText;
    picture.colouring = colourBoard(board, colourBy, stop);
    picture.stop = stop;
    return picture;
}

Picture Figure::draw(Board board, const SceneTools& tools, const std::stop_token& stop) const
{
    for (Sheet& sheet : board.sheets)
        sheet.view.style = style;
    if (!board.draw(tools, stop))
        throw Stopped();
    return dress(Picture::of(board), board, stop);
}

Result<QStringList> Figure::write(Board board, const SceneTools& tools, const QString& path,
                                  const std::stop_token& stop) const
{
    QStringList notes;
    Result<QString> note = QString();
    if (isWebPagePath(path)) {
        for (Sheet& sheet : board.sheets)
            sheet.view.style = style;
        std::size_t ops = 0;
        for (const Side side : board.document->sides())
            ops = std::max(ops, board.document->graph(side).ops().size());
        const auto encode = [&] {
            return encodeWebPage(board, dress({}, board, stop), tools, AtlasLimits::forOps(ops));
        };
        note = writeEncoded(path, encode, stop);
    } else {
        const Picture picture = draw(std::move(board), tools, stop);
        for (const PicturePane& pane : picture.panes)
            notes << plainLayoutNotice(pane.scene->plainPieces);
        note = writePicture(picture, path);
    }
    if (!note)
        return note.error();
    notes << *note;
    notes.removeAll(QString());
    notes.removeDuplicates();
    return notes;
}

} // namespace twinscope
