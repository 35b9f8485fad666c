#include "engine/layout/Shelves.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace twinscope {
namespace {

constexpr double shelfGap = 16;
constexpr double asideGap = 48;
constexpr double pageAspect = 1.5;

double areaOf(const ShelfItem& item)
{
    return (item.size.width() + shelfGap) * (item.size.height() + shelfGap);
}

} // namespace

std::vector<QPointF> packShelves(std::span<const ShelfItem> items)
{
    std::vector<QPointF> corners(items.size());
    std::vector<std::size_t> loose;
    double area = 0;
    for (std::size_t at = 1; at < items.size(); ++at) {
        if (!items[at].isAside) {
            loose.push_back(at);
            area += areaOf(items[at]);
        }
    }

    double right = items.front().size.width();
    double height = items.front().size.height();
    const auto nextColumn = [&](double gap) { return right > 0 ? right + gap : 0; };
    const auto largest = std::ranges::max_element(loose, {}, [&](std::size_t at) { return areaOf(items[at]); });
    if (largest != loose.end() && areaOf(items[*largest]) > area / 3) {
        corners[*largest] = {nextColumn(shelfGap), 0};
        right = corners[*largest].x() + items[*largest].size.width();
        height = std::max(height, items[*largest].size.height());
        area -= areaOf(items[*largest]);
        loose.erase(largest);
    }

    // Beside something tall the shelves may be narrow, as long as they end above its foot.
    const double pageWidth = std::sqrt(std::max(area, 0.0) * pageAspect);
    const double shelfWidth = height > 0 ? std::min(pageWidth, area / height * pageAspect) : pageWidth;
    const double left = nextColumn(shelfGap);
    QPointF next(left, 0);
    double shelfHeight = 0;
    for (const std::size_t at : loose) {
        const QSizeF size = items[at].size;
        if (next.x() > left && next.x() - left + size.width() / 2 > shelfWidth)
            next = {left, next.y() + std::exchange(shelfHeight, 0) + shelfGap};
        corners[at] = next;
        right = std::max(right, next.x() + size.width());
        shelfHeight = std::max(shelfHeight, size.height());
        next.rx() += size.width() + shelfGap;
    }

    next = {nextColumn(asideGap), 0};
    for (std::size_t at = 1; at < items.size(); ++at) {
        if (items[at].isAside) {
            corners[at] = next;
            next.ry() += items[at].size.height() + shelfGap;
        }
    }
    return corners;
}

} // namespace twinscope
