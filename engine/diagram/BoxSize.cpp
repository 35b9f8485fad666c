#include "engine/diagram/BoxSize.h"

#include <cmath>

namespace twinscope {
namespace {

constexpr double minBoxWidth = 104;
constexpr double minSmallBoxWidth = 72;

double wordsWidth(const BoxText& text, const TextMeasure& measure)
{
    const auto detailWidth = [&](const Phrase& phrase) { return measure(phrase.text(), TextRole::Detail); };
    double badgeWidth = 0;
    for (const Badge& badge : text.badges)
        badgeWidth += detailWidth(badge.text) + 2 * metrics::badgePadding + metrics::badgeGap;
    double width = std::max(measure(text.title.text(), TextRole::Title),
                            detailWidth(text.subtitle) + (badgeWidth > 0 ? badgeWidth + metrics::columnGap : 0));
    for (const BoxLine& line : text.lines)
        width =
            std::max(width, detailWidth(line.name) + metrics::columnGap + metrics::markWidth + detailWidth(line.value));
    for (const Phrase& note : text.notes)
        width = std::max(width, detailWidth(note));
    return width;
}

} // namespace

QSizeF boxSize(const BoxText& text, bool unfolds, FlowDirection direction, const TextMeasure& measure)
{
    const bool runsRight = direction == FlowDirection::Right;
    if (!text.steps.empty()) {
        QSizeF size = runsRight ? QSizeF(-metrics::stepGap, 0) : QSizeF(0, text.height());
        for (const BoxText& step : text.steps) {
            const QSizeF own = boxSize(step, unfolds, direction, measure);
            size = size.expandedTo(runsRight ? own + QSizeF(size.width() + metrics::stepGap, 0) : own);
        }
        return size;
    }
    const double margin = unfolds ? metrics::textLeft : metrics::textRight + 2;
    const bool isSmall = text.style == BoxStyle::Plumbing || text.style == BoxStyle::Terminal || runsRight;
    return {
        std::max(isSmall ? minSmallBoxWidth : minBoxWidth, std::ceil((wordsWidth(text, measure) + 2 * margin) / 8) * 8),
        text.height()};
}

} // namespace twinscope
