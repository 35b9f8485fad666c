// The keys of a checkpoint, with their shapes and types. The values stay on disk.
#pragma once

#include "engine/graph/DataType.h"
#include "engine/graph/OpFamily.h"

#include <QString>

#include <memory>
#include <string>
#include <vector>

namespace twinscope {

struct CheckpointEntry {
    std::string key; // As stored: MXNet's "arg:" and "aux:" are part of it.
    DataType type = DataType::Unknown;
    std::vector<std::int64_t> dims;
    std::string variableName; // Object-based checkpoints: the variable's name in its graph, if the file says.
    bool isPartitioned = false;
};

struct Checkpoint {
    enum class Layout : std::uint8_t { TensorFlowV1, TensorFlowV2, TensorFlowObjects, MxNetList, MxNetZip };

    Layout layout = Layout::TensorFlowV2;
    QString prefix; // What the framework's own restore is given.
    std::vector<CheckpointEntry> entries;
    QString absentShard; // The first data file that a V2 index needs and does not have beside it.

    Framework framework() const { return layout < Layout::MxNetList ? Framework::TensorFlow : Framework::MxNet; }
};

using CheckpointPtr = std::shared_ptr<const Checkpoint>;

// Ends the key of every variable in an object-based checkpoint.
inline constexpr std::string_view objectValueSuffix = "/.ATTRIBUTES/VARIABLE_VALUE";
inline constexpr std::string_view objectGraphKey = "_CHECKPOINTABLE_OBJECT_GRAPH";
inline constexpr std::string_view objectSlotMark = "/.OPTIMIZER_SLOT/"; // Between a variable and its slot.

} // namespace twinscope
