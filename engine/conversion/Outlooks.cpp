#include "engine/conversion/Outlooks.h"

#include "engine/base/Hash.h"

#include <QHash>

namespace twinscope::steps {

Outlooks::Outlooks(const LoweredModel& model)
    : isLive(model.flow.steps.size())
    , consumers(model.flow.steps.size())
    , hashes(model.flow.steps.size())
{
    for (const StepId id : model.flow.steps.ids()) {
        bool readsStep = false;
        for (const Value& operand : model[id].operands) {
            readsStep = readsStep || !operand.isConstant();
            if (!operand.isConstant() && (consumers[operand.step].empty() || consumers[operand.step].back() != id))
                consumers[operand.step].push_back(id);
        }
        if (!readsStep)
            sources.push_back(id);
    }
    for (std::size_t at = model.flow.steps.size(); at-- > 0;) {
        const auto id = idAt<StepId>(at);
        const Step& step = model[id];
        if (step.kind != StepKind::Output && !isLive[id])
            continue;
        isLive[id] = true;
        std::uint64_t own = indexOf(step.kind);
        for (const StepSetting& setting : step.settings)
            own = setting.name == resultSizeSetting ? own : hashMix(own, qHash(setting.value));
        for (std::size_t slot = 0; slot < step.operands.size(); ++slot) {
            const Value& operand = step.operands[slot];
            if (operand.isConstant())
                continue;
            isLive[operand.step] = true;
            const bool isOrdered = !step.isCommutative || step.kind == StepKind::Contraction;
            for (std::size_t depth = 0; depth < depths; ++depth) {
                const std::uint64_t beyond = depth == 0 ? 0 : hashes[id].at(depth + 1 == depths ? depth : depth - 1);
                hashes[operand.step].at(depth) += hashMix(hashMix(own, isOrdered ? slot : 0), beyond);
            }
        }
    }
}

} // namespace twinscope::steps
