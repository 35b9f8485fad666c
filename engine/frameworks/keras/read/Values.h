// Turns the values of a config into a graph's attributes, constants and stored types.
#pragma once

#include "engine/formats/ModelFile.h"
#include "engine/frameworks/keras/read/Config.h"

namespace twinscope::keras {

// A layer's settings and those of one call, as plain values. A wrapped recurrent layer's are among them.
AttributeList attributesOf(const LayerConfig& layer, const Call& call, bool isBeforeKeras3, Arena& arena);

// A number, or lists of them. Its values are noted in `storage`. Throws ReadError.
const Constant* constantOf(const QJsonValue& value, Arena& arena, ConstantStorage& storage);

// From a list in which null is a free size. Any other value gives an unknown rank.
StoredShape storedShapeOf(const QJsonValue& sizes, Arena& arena);

// The layers or cells that run in a recurrent layer, in the order of its states. Empty for any other layer.
std::vector<LayerConfig> cellsOf(const LayerConfig& layer);
// The forward and the backward layer of a Bidirectional.
std::vector<LayerConfig> directionsOf(const LayerConfig& layer);

} // namespace twinscope::keras
