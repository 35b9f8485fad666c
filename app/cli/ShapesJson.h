// What `twinscope shapes --json` prints.
#pragma once

#include "engine/shapes/Shapes.h"

class QJsonArray;
class QJsonObject;

namespace twinscope {

QJsonObject shapesJson(const Shapes& shapes, IdRange<TensorId> tensors);

// For the key "why".
QJsonArray storiesJson(const Shapes& shapes, TensorId tensor);

} // namespace twinscope
