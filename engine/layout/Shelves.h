// Packs the unconnected parts of a scope, so that thousands of siblings make a page rather than a line.
#pragma once

#include <QRectF>

#include <span>
#include <vector>

namespace twinscope {

struct ShelfItem {
    QSizeF size;
    bool isAside = false;
};

// Returns each item's top left. The first item stays at the origin with nothing below it, and may be empty.
// The rest fill shelves to its right, in order but for one that dwarfs the others; those set aside form a last column.
std::vector<QPointF> packShelves(std::span<const ShelfItem> items);

} // namespace twinscope
