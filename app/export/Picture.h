// A page to export: one pane, or two that lie beside each other along the flow, with their titles and a legend.
#pragma once

#include "app/canvas/Theme.h"
#include "engine/diagram/Colouring.h"

class QPainter;

namespace twinscope {

struct PicturePane {
    ScenePtr scene;
    Side side = Side::Left;
    QRectF crop; // Of the scene. Null for all of it.
};

struct Picture {
    std::vector<PicturePane> panes;
    const Conversion* conversion = nullptr; // Its verdict heads the page. The panes keep it alive.
    const Theme* theme = &Theme::light();
    bool hasLegend = true;
    bool isTransparent = false;
    bool hasEditableText = false; // An SVG then relies on the reader's copy of the font.
    ColouringPtr colouring;       // Null to colour by kind.
    std::stop_token stop;         // Ends painting early.

    // Every side of every sheet, whole.
    static Picture of(const Board& board);

    QSizeF size() const;
    // From the origin, a point of the scene to a unit of the painter.
    void paint(QPainter& painter) const;
};

} // namespace twinscope
