// A graph without outputs may still keep statistics of its inputs. What it assigns to its variables is then compared.
#pragma once

#include "engine/conversion/Judgement.h"
#include "engine/conversion/Probes.h"

namespace twinscope::steps {

struct Updates {
    BySide<std::vector<TensorId>> values;
    std::vector<InputPair> variables; // Those whose values neither file holds. Any would do, so they are like inputs.
};

// Empty unless both graphs lack outputs, and each assignment has an unchanged twin.
Updates updatesOf(const JudgedPair& pair);

} // namespace twinscope::steps
