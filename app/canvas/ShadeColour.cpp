#include "app/canvas/ShadeColour.h"

namespace twinscope {
namespace {

// Lightness changes all the way along, so the order survives colour blindness and grey print.
QColor rampAt(double level, bool isDark)
{
    using Ramp = std::array<QRgb, 3>;
    const Ramp ramp = isDark ? Ramp{0x352c52, 0x7a2f66, 0xb8480f} : Ramp{0xfff6cf, 0xfdc468, 0xf0703f};
    return level < 0.5 ? blend(ramp[0], ramp[1], 2 * level) : blend(ramp[1], ramp[2], 2 * level - 1);
}

QColor greyOf(const Shade& shade, const Theme& theme)
{
    const auto greyAt = [&](double level) { return blend(theme.canvas, theme.text, 0.07 + 0.35 * level); };
    switch (shade.kind) {
    case Shade::Kind::Level:
        return greyAt(shade.level);
    case Shade::Kind::Category: // Most pictures have only the first few, so those lie furthest apart.
        return greyAt(
            std::array{0.0, 1.0, 0.5, 0.25, 0.75, 0.12, 0.62}.at(std::min(shade.category, Shade::categoryCount - 1)));
    case Shade::Kind::Mixed:
        return greyAt(0.3);
    case Shade::Kind::NotFinite:
        return greyAt(1);
    default:
        return theme.canvas;
    }
}

} // namespace

BoxLook lookOf(const Shade& shade, const Theme& theme)
{
    using enum Shade::Kind;
    const QColor fill = fillOf(shade, theme);
    return {.fill = fill,
            .border = blend(fill, theme.text, theme.isGrey ? 0.7 : 0.35),
            .isDashed = theme.isGrey && (shade.kind == Mixed || shade.kind == NotFinite || shade.kind == Unknown),
            .isSquare = theme.isGrey && shade.kind == Equal};
}

QColor fillOf(const Shade& shade, const Theme& theme)
{
    if (theme.isGrey)
        return greyOf(shade, theme);
    constexpr std::array<QRgb, Shade::categoryCount> hues = {0x3b82f6, 0xf59e0b, 0x10b981, 0xec4899,
                                                             0x84cc16, 0x06b6d4, 0xa16207};
    switch (shade.kind) {
    case Shade::Kind::Level:
        return rampAt(shade.level, theme.isDark);
    case Shade::Kind::Category:
        return blend(theme.box, hues.at(std::min(shade.category, Shade::categoryCount - 1)), 0.42);
    case Shade::Kind::Equal:
        return blend(theme.box, hues[2], 0.22);
    case Shade::Kind::Mixed:
        return blend(theme.box, QRgb(0x8b5cf6), 0.4);
    case Shade::Kind::NotFinite:
        return theme.isDark ? 0xc0143c : 0xf25ca2;
    case Shade::Kind::Unknown:
        return theme.isDark ? 0x55585e : 0xc9c9c9;
    case Shade::Kind::Nothing:
        break;
    }
    return theme.canvas;
}

} // namespace twinscope
