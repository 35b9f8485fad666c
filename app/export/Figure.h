// The choices that the export command and the export dialog share, and the way from a board to a file.
#pragma once

#include "app/export/Picture.h"

namespace twinscope {

struct Figure {
    SceneStyle style;
    const Theme* theme = &Theme::light();
    ColourBy colourBy = ColourBy::Kind;
    bool hasLegend = true;
    bool isTransparent = false;
    bool hasEditableText = false;

    // Gives a picture of the board all but the style, which its scenes have fixed. These throw Stopped.
    Picture dress(Picture picture, const Board& board, const std::stop_token& stop) const;
    Picture draw(Board board, const SceneTools& tools, const std::stop_token& stop) const;
    // In the format that the path's suffix names. Returns notes for the user.
    Result<QStringList> write(Board board, const SceneTools& tools, const QString& path,
                              const std::stop_token& stop = {}) const;
};

} // namespace twinscope
