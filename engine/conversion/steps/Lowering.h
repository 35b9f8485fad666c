// Puts the ops that a model's outputs depend on into steps.
#pragma once

#include "engine/conversion/steps/Formulas.h"
#include "engine/layers/Layers.h"
#include "engine/weights/WeightList.h"

namespace twinscope::steps {

struct LoweringRequest {
    const ModelFile& file;
    const Layers& layers; // Under shapes that leave no input's size free.
    const WeightList& weights;
    std::vector<TensorId> outputs;
    std::vector<TensorId> state;            // Variables that are taken as inputs. In ascending order.
    DataType roundedTo = DataType::Float32; // Weights that are stored as float32 are trusted only as far as this.
    bool keepsEveryResize = false;
};

struct LoweredModel {
    LoweredModel(const LoweringRequest& request, const std::stop_token& stop);

    const Layers& layers;
    Dataflow flow;
    Traits traits;
    DataType weightType = DataType::Unknown; // The narrowest below float32.
    FlatMap<TensorId, StepId> inputs;        // Only those that matter.
    std::vector<StepId> outputs;
    // Each op's first result, where that depends on an input. Producers first.
    std::vector<std::pair<OpId, Value>> results;
    std::vector<OpId> constantOps; // Those that compute with weights and sizes alone.

    const Graph& graph() const { return layers.graph(); }
    const Step& operator[](StepId id) const { return flow.steps[id]; }
};

} // namespace twinscope::steps
