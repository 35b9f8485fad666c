// What if: reads the shapes that a user gives to inputs, and to tensors whose shape nothing can infer.
#pragma once

#include "engine/base/Result.h"
#include "engine/shapes/Shapes.h"

namespace twinscope {

// Everywhere here, `plain` is the graph's shapes without any override.

struct OverridableTensor {
    TensorId tensor = TensorId::None;
    bool isInput = false;
    QString name;
    QString dims; // As parseOverride reads them: "batch,?,3" or "scalar". Empty for an unknown rank.
};

// The inputs, then the tensors at which a size that is not a number is born.
std::vector<OverridableTensor> overridableTensors(const Shapes& plain);

// "image=1,224,224,3". Sizes are separated by commas, by × or, if none is a name, by x.
// Each is a number, a name that other sizes may share, or ? to leave it free. "scalar" is no sizes at all.
Result<ShapeOverride> parseOverride(const Shapes& plain, const QString& nameAndDims);
Result<ShapeOverride> parseOverride(const Shapes& plain, TensorId tensor, const QString& dims);

// The shapes under what-if inputs, each NAME=DIMS. With none they are `plain` itself, and after a stop null.
Result<ShapesPtr> inferSupposing(const ShapesPtr& plain, const QStringList& inputs, const std::stop_token& stop = {});

// By its qualified name, by its op's if it is the first output, or by its key in a signature.
// The error lists names that are near to the wanted one.
Result<TensorId> findTensor(const Graph& graph, const QString& name);

} // namespace twinscope
