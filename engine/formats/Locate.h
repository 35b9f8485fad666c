// Finds the file to read when the user gives a folder, a checkpoint's prefix, or one of its other files.
#pragma once

#include "engine/base/Result.h"

#include <QDir>

#include <stop_token>

namespace twinscope {

// A training folder holds both a graph and a checkpoint.
enum class Wanted : std::uint8_t { Either, Graph, Checkpoint };

// A path that leads to nothing else is returned as it is.
Result<QString> locateModelFile(const QString& path, Wanted wanted, const std::stop_token& stop);

// "model.onnx". A file whose name says nothing, such as saved_model.pb, goes by its folder.
QString shortNameOf(const QString& path);

// The SavedModel's own file in a folder. Empty if the folder is no SavedModel.
QString savedModelFileIn(const QDir& folder);

} // namespace twinscope
