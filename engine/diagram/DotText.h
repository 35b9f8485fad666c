// A Scene in Graphviz's language, for people who want to restyle or lay it out themselves.
#pragma once

#include "engine/diagram/Colouring.h"

namespace twinscope {

struct DotPane {
    ScenePtr scene;
    Side side = Side::Left;
};

// Colours as Graphviz spells them, such as #rrggbb.
struct DotStyle {
    QString background;
    QString text;
    QString line;
    QString boxFill;
    QString groupFill;
    std::function<QString(Mark)> markColour;
    ColouringPtr colouring; // Null to leave the fills as they are.
    std::function<QString(const Shade&)> shadeFill;
    bool hasLegend = true; // For the colouring.
};

// Open scopes are clusters, and so is each side of a pair. Stubs are dotted edges.
QByteArray dotText(std::span<const DotPane> panes, const DotStyle& style);

} // namespace twinscope
