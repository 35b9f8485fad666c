// The first half of building a Scene: which boxes are visible, and which of their links are edges and which stubs.
#pragma once

#include "engine/diagram/Scene.h"

namespace twinscope {

// Fills in everything but sizes and places.
void wireScene(Scene& scene, const std::stop_token& stop);

// The two children of the innermost open box around both, in which each of them lies.
std::pair<int, int> siblingsAround(const std::vector<SceneBox>& boxes, int one, int other);

} // namespace twinscope
