// The colours of pictures and panels: light, dark, and greys for print.
#pragma once

#include "engine/findings/Finding.h"

#include <QColor>

namespace twinscope {

enum class Verdict : std::uint8_t;

// How much of a verdict's colour the strip that states it has.
inline constexpr double verdictTint = 0.09;

// How much of its category's colour the fill of a box has.
inline constexpr double layerTint = 0.12;

struct BoxLook {
    QColor fill;
    QColor border;
    double borderWidth = 1;
    bool isDashed = false;
    bool isSquare = false;
};

struct Theme {
    bool isDark = false;
    bool isGrey = false; // Boxes then differ in their lightness, their corners and their borders.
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
    std::array<QColor, 7> marks;

    static const Theme& light();
    static const Theme& dark();
    static const Theme& grey();
    static const Theme& current(); // The one that the application's palette was made from.

    QColor colourOf(Mark mark) const { return marks.at(static_cast<std::size_t>(mark)); }
    QColor colourOf(OpCategory category) const;
    QColor colourOf(Verdict verdict) const;
    QColor colourOf(SpanStyle style, const QColor& plain) const;
    QColor frameAt(int depth) const;
    // Among the marks of a pair, categories have paler colours.
    BoxLook lookOf(OpCategory category, bool isAmongMarks) const;
};

QColor blend(const QColor& base, const QColor& tint, double share);

// The category whose look this one shares. It is Missing or one of those below.
OpCategory familyOf(OpCategory category);

struct CategoryKey {
    OpCategory category;
    const char* name;
};
inline constexpr CategoryKey categoryKeys[] = {{OpCategory::Layer, "layer"},
                                               {OpCategory::Activation, "activation"},
                                               {OpCategory::Normalization, "normalization"},
                                               {OpCategory::Reduction, "pool, reduce"},
                                               {OpCategory::Math, "arithmetic"},
                                               {OpCategory::Layout, "shape, layout"},
                                               {OpCategory::Control, "control"},
                                               {OpCategory::Variable, "state"}};

} // namespace twinscope
