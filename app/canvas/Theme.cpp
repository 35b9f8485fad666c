#include "app/canvas/Theme.h"

#include <QGuiApplication>
#include <QPalette>

namespace twinscope {

const Theme& Theme::light()
{
    static const Theme theme{.isDark = false,
                             .canvas = 0xffffff,
                             .panel = 0xf6f7f9,
                             .rule = 0xdde1e7,
                             .text = 0x1b2230,
                             .mutedText = 0x626b7a,
                             .box = 0xffffff,
                             .boxBorder = 0xb4bcc8,
                             .group = 0xe6ebf4,
                             .frame = 0xf5f7fb,
                             .edge = 0x8a93a1,
                             .accent = 0x2563eb,
                             .spotlight = 0xf5b301,
                             .marks = {0x7c3aed, 0x15803d, 0x0277bd, 0xd32222, 0xb45309, 0x6b7280, 0xb0356f}};
    return theme;
}

const Theme& Theme::dark()
{
    static const Theme theme{.isDark = true,
                             .canvas = 0x14171d,
                             .panel = 0x1c2028,
                             .rule = 0x323844,
                             .text = 0xe4e8ef,
                             .mutedText = 0x9ba4b3,
                             .box = 0x242a34,
                             .boxBorder = 0x505a6b,
                             .group = 0x2d3648,
                             .frame = 0x1a1f28,
                             .edge = 0x76808f,
                             .accent = 0x6ea3ff,
                             .spotlight = 0xf5c542,
                             .marks = {0xb79bff, 0x55d184, 0x54c0f5, 0xff7b7b, 0xf5b04a, 0x9ba4b3, 0xf08fbd}};
    return theme;
}

// Marks differ in their signs.
const Theme& Theme::grey()
{
    static const Theme theme{.isGrey = true,
                             .canvas = 0xffffff,
                             .panel = 0xf4f4f4,
                             .rule = 0xc8c8c8,
                             .text = Qt::black,
                             .mutedText = 0x333333,
                             .box = 0xffffff,
                             .boxBorder = 0x9a9a9a,
                             .group = 0xebebeb,
                             .frame = 0xf9f9f9,
                             .edge = 0x6e6e6e,
                             .accent = 0x333333,
                             .spotlight = 0x6e6e6e,
                             .marks = {0x111111, 0x111111, 0x111111, 0x111111, 0x111111, 0x6e6e6e, 0x111111}};
    return theme;
}

const Theme& Theme::current()
{
    return QGuiApplication::palette().text().color().lightness() > 128 ? dark() : light();
}

OpCategory familyOf(OpCategory category)
{
    switch (category) {
    case OpCategory::Layer:
    case OpCategory::Math:
    case OpCategory::Missing:
        return category;
    case OpCategory::Activation:
    case OpCategory::Loss:
        return OpCategory::Activation;
    case OpCategory::Normalization:
    case OpCategory::Quantization:
        return OpCategory::Normalization;
    case OpCategory::Pooling:
    case OpCategory::Reduction:
        return OpCategory::Reduction;
    case OpCategory::Control:
    case OpCategory::Call:
    case OpCategory::Random:
        return OpCategory::Control;
    case OpCategory::Variable:
    case OpCategory::Assign:
    case OpCategory::Optimizer:
        return OpCategory::Variable;
    default:
        return OpCategory::Layout;
    }
}

QColor Theme::colourOf(OpCategory category) const
{
    const auto pick = [this](QRgb inLight, QRgb inDark) {
        return isGrey ? mutedText : QColor(isDark ? inDark : inLight);
    };
    switch (familyOf(category)) {
    case OpCategory::Layer:
        return pick(0x3355cc, 0x7b98f5);
    case OpCategory::Activation:
        return pick(0xd6456e, 0xf085a3);
    case OpCategory::Normalization:
        return pick(0x0f9488, 0x45c7ba);
    case OpCategory::Reduction:
        return pick(0x1596d2, 0x55bdec);
    case OpCategory::Math:
        return pick(0xdd7d10, 0xf0a64e);
    case OpCategory::Control:
        return pick(0xa650b8, 0xcf8ddd);
    case OpCategory::Variable:
        return pick(0x96703f, 0xc9a574);
    case OpCategory::Missing:
        return colourOf(Mark::Problem);
    default:
        return pick(0x64748b, 0x8b98ab);
    }
}

BoxLook Theme::lookOf(OpCategory category, bool isAmongMarks) const
{
    if (!isGrey)
        return {blend(box, colourOf(category), isAmongMarks ? 0.045 : layerTint),
                blend(boxBorder, colourOf(category), isAmongMarks ? 0.2 : 0.6)};
    const QColor dark = 0xbcbcbc;
    const QColor middle = 0xdedede;
    switch (familyOf(category)) {
    case OpCategory::Layer:
        return {dark, mutedText};
    case OpCategory::Normalization:
        return {middle, mutedText};
    case OpCategory::Activation:
        return {box, mutedText};
    case OpCategory::Reduction:
        return {.fill = middle, .border = mutedText, .isSquare = true};
    case OpCategory::Math:
        return {.fill = box, .border = mutedText, .isSquare = true};
    case OpCategory::Control:
        return {.fill = box, .border = mutedText, .isDashed = true};
    case OpCategory::Variable:
        return {.fill = middle, .border = mutedText, .isDashed = true};
    default:
        return {panel, boxBorder};
    }
}

QColor Theme::colourOf(Verdict verdict) const
{
    // Green for the same result, and then blue, amber and red.
    constexpr std::array alike = {Mark::OneSided, Mark::OneSided, Mark::Changed, Mark::Dimension, Mark::Problem};
    return colourOf(alike.at(indexOf(verdict)));
}

QColor Theme::colourOf(SpanStyle style, const QColor& plain) const
{
    switch (style) {
    case SpanStyle::Changed:
        return colourOf(Mark::Renamed);
    case SpanStyle::Symbol:
        return colourOf(Mark::Dimension);
    case SpanStyle::Unknown:
        return colourOf(Mark::Problem);
    default:
        return plain;
    }
}

// Nested frames alternate, so that each stands out from the one around it.
QColor Theme::frameAt(int depth) const
{
    return depth == 0 ? canvas : depth % 2 == 1 ? frame : blend(frame, group, 0.45);
}

QColor blend(const QColor& base, const QColor& tint, double share)
{
    const auto mix = [share](int from, int to) { return qRound(from + (to - from) * share); };
    return {mix(base.red(), tint.red()), mix(base.green(), tint.green()), mix(base.blue(), tint.blue())};
}

} // namespace twinscope
