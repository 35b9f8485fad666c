// What a Keras graph keeps beside its ops: which weights each layer has, and where each kind of file stores them.
#pragma once

#include "engine/graph/Graph.h"

#include <QString>

#include <map>

namespace twinscope::keras {

enum class Scheme : std::uint8_t {
    Structure, // In .keras and .weights.h5 files: layers/CLASS_n/vars/i.
    Legacy,    // In other HDF5 files: a list of groups, each with a list of datasets.
};

struct WeightSlot {
    std::string name;     // Within its layer: "kernel", "query/bias".
    std::string fullName; // Of its variable.
    std::string path;     // Its key by structure. Empty if only a legacy file told of it.
    bool isTrainable = true;
    OpId variable = OpId::None;
    std::string ownKey; // In the model's own file, if that has it. Then so are the next two.
    DataType type = DataType::Unknown;
    std::vector<std::int64_t> dims;
};

// A layer that has weights, or may have. A wrapper has those of all that it holds.
struct LayerWeights {
    std::string name;
    std::string fullName; // Behind the names of the nested models around it.
    std::string className;
    std::string path; // Its group by structure.
    std::vector<std::size_t> weights;
    OpId op = OpId::None;     // Its first call.
    bool isRepeat = false;    // An earlier model has the same layer, and by structure only that one is stored.
    bool hasLostMark = false; // The config says so only here, and not in that model.
    // The config does not tell a custom layer's weights. The model's own file may, but only for its own scheme.
    bool isCustom = false;
    bool isOpen = false;
    std::optional<Scheme> toldBy;

    bool isKnownIn(Scheme scheme) const { return !isOpen || toldBy == scheme || (toldBy && weights.empty()); }
};

// A layer of the top level, which is one group in a legacy file even if it is a nested model.
struct WeightGroup {
    std::string name;
    std::vector<std::size_t> layers;
    std::vector<std::pair<std::size_t, std::size_t>> order; // Layers and their weights, as a legacy file lists them.
};

struct ModelDetails {
    std::vector<WeightSlot> weights;
    std::vector<LayerWeights> layers;
    std::vector<WeightGroup> groups;
    std::map<std::string, std::string> nestedNames; // Of nested models, by their paths.
    // For each op of the file, by position: the places in the lists of layers that lead to its entry.
    std::vector<std::vector<std::int64_t>> entries;
    QString weightsFile; // The model's own, if it has one.
    Scheme ownScheme = Scheme::Structure;
    bool isBeforeKeras3 = false;
    bool countsFromOne = false; // As Keras did before it was part of TensorFlow.
};

inline const ModelDetails& detailsOf(const Graph& graph)
{
    static const ModelDetails none;
    const auto* details = std::any_cast<ModelDetails>(&graph.details());
    return details ? *details : none;
}

} // namespace twinscope::keras
