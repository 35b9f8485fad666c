// All the tensors that a model stores, named and tied to their ops. Making the list reads no values.
#pragma once

#include "engine/formats/ModelFile.h"

#include <optional>

namespace twinscope {

struct Weight {
    StoredTensor tensor;                     // Its name is unique in the list: a checkpoint's key, or the graph's name.
    std::optional<StoredTensor> dequantized; // Where the graph takes it as quantized, with constant scales.
    std::string variableName;                // Where the key is not that.
    std::string layer;                       // A path with slashes.
    std::vector<OpId> ops;                   // The constant, or the variables that are restored from the key.
    OperandRole role = OperandRole::Data;    // The one that a layer gives it, if any does.
    bool isSetting = false;                  // A constant that is a size, an axis or a factor, and was not learned.
    bool isTrainingState = false;
    bool isFirstValue = false; // A constant that is assigned to a variable, as the zeros of an optimizer's slot are.
    std::string tiedTo;        // Another key of the checkpoint that names the very same tensor, and counts for both.
};

struct WeightList {
    std::vector<Weight> weights; // A checkpoint's first. Tensors of strings are left out.
    FlatMap<OpId, std::size_t> byOp;
    std::vector<OpId> variablesWithoutValues;
    // Beside its saved variables, a Keras 3 export has copies that are neither saved nor used. In ascending order.
    std::vector<OpId> spareVariables;
    std::size_t nonNumericCount = 0;      // Of the keys that are left out, such as a table of words.
    std::optional<Error> checkpointError; // Why the model's own checkpoint could not be read.
    QStringList files;                    // All that the values lie in.

    // Both give null where there is none. A name may also be that of a variable, if only one has it, or lack its ":0".
    const Weight* of(OpId op) const;
    const Weight* named(std::string_view name) const;
};

// Either may be null. Without a checkpoint a graph takes its own, as a SavedModel has one.
WeightList listWeights(const ModelFile* graph, const ModelFile* checkpoint, const std::stop_token& stop = {});
// For a graph without a checkpoint. Most constants are settings, and this lists only those that are asked for.
WeightList listWithFewSettings(const ModelFile& graph, const std::function<bool(OpId)>& wantsSetting);

} // namespace twinscope
