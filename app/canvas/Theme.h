// The colours of pictures and panels, light and dark.
#pragma once

#include "engine/findings/Finding.h"

#include <QColor>

namespace twinscope {

struct Theme {
    bool isDark = false;
    QColor canvas;
    QColor panel;
    QColor rule; // Lines between panels.
    QColor text;
    QColor mutedText;
    QColor box;
    QColor boxBorder;
    QColor group; // A closed scope.
    QColor frame; // An open one.
    QColor edge;
    QColor accent; // Selection and links.
    QColor spotlight;
    std::array<QColor, 6> marks;

    static const Theme& light();
    static const Theme& dark();
    static const Theme& current(); // The one that the application's palette was made from.

    QColor colourOf(Mark mark) const { return marks.at(static_cast<std::size_t>(mark)); }
    QColor colourOf(OpFamily family) const;
    QColor colourOf(SpanStyle style, const QColor& plain) const;
    QColor frameAt(int depth) const;
};

QColor blend(const QColor& base, const QColor& tint, double share);

// The families that have a colour of their own, for legends. The rest share these or are grey.
struct FamilyKey {
    OpFamily family;
    const char* name;
};
inline constexpr FamilyKey familyKeys[] = {{OpFamily::Layer, "layer"},
                                           {OpFamily::Activation, "activation"},
                                           {OpFamily::Normalization, "normalization"},
                                           {OpFamily::Reduction, "pool, reduce"},
                                           {OpFamily::Math, "arithmetic"},
                                           {OpFamily::Layout, "shape, layout"},
                                           {OpFamily::Control, "control"},
                                           {OpFamily::Variable, "state"}};

} // namespace twinscope
