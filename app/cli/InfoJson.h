// What `twinscope info --json` prints.
#pragma once

#include "engine/formats/ModelFile.h"

class QJsonObject;

namespace twinscope {

QJsonObject infoJson(const ModelFile& file);

} // namespace twinscope
