// Attributes and stored shapes as people read them.
#pragma once

#include "engine/graph/Attribute.h"

#include <QString>

namespace twinscope {

// "[1, 2, 2, 1]", "SAME", "float32 3×3". A list is cut after `maxItems`. The result is safe to display.
QString attributeText(const AttributeValue& value, std::size_t maxItems = 16);

// "3×3×64", "scalar"
QString dimsText(std::span<const std::int64_t> dims);

// "batch×?×3", "scalar", "unknown rank"
QString storedShapeText(const StoredShape& shape);

} // namespace twinscope
