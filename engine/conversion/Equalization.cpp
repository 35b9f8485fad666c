#include "engine/conversion/Equalization.h"

#include <algorithm>
#include <array>

namespace twinscope::steps {
namespace {

// Whether a factor on a channel of its input comes out as a factor.
bool handsOnFactors(const Step& step)
{
    if (step.kind == StepKind::Curve)
        return std::ranges::all_of(samplePoints(step.curve), [&](double x) {
            return agree(valueAt(step.curve, {2 * x}), valueAt(step.curve, {x}) * Inexact{2});
        });
    constexpr std::array kinds = {StepKind::Sum,      StepKind::Product, StepKind::Contraction, StepKind::Total,
                                  StepKind::Greatest, StepKind::MaxPool, StepKind::AveragePool, StepKind::Resize,
                                  StepKind::Concat,   StepKind::Gather,  StepKind::Copy};
    return std::ranges::count(kinds, step.kind) > 0;
}

// For such a step, a factor on an input cannot be told from one on an output.
bool keepsChannelsApart(const Step& step)
{
    return step.kind == StepKind::Affine || (step.kind == StepKind::Conv && step.operands[1].size(-1) == 1);
}

class EqualizationFinder {
public:
    EqualizationFinder(std::vector<Discrepancy>& leftovers, const LoweredModel& model)
        : m_model(model)
        , m_steps(model.flow.steps.size())
    {
        for (Discrepancy& each : leftovers) {
            if (each.kind == Discrepancy::Kind::Weights && (each.rescaling.byOutput || each.rescaling.byInput))
                m_steps[each.steps.left].leftover = &each;
        }
    }

    void run(const IdVector<StepId, bool>& isLive)
    {
        for (const StepId id : m_steps.ids())
            followFactors(id);
        for (std::size_t at = m_steps.size(); at-- > 0;) {
            const auto id = idAt<StepId>(at);
            const State& own = m_steps[id];
            const bool isMadeUpFor = own.accountsForInput && (!own.isScaled || !own.escapes);
            for (const Value& operand : m_model[id].operands) {
                if (isLive[id] && !operand.isConstant() && !isMadeUpFor)
                    m_steps[operand.step].escapes = true;
            }
            if (own.leftover && isMadeUpFor) {
                own.leftover->subject = rescaledChannels;
                own.leftover->isReal = false;
            }
        }
    }

private:
    struct State {
        Discrepancy* leftover = nullptr;
        bool isScaled = false;         // Its result has a factor on each channel.
        bool accountsForInput = false; // It hands on or undoes the factors on its input, and expects no others.
        bool escapes = false;          // Some reader neither undoes them nor hands them on to one that does.
        std::optional<Inexact> firstFactor;
    };

    static std::optional<Inexact> productOf(const State& a, const State& b)
    {
        return a.firstFactor && b.firstFactor ? std::optional(*a.firstFactor * *b.firstFactor) : std::nullopt;
    }

    void followFactors(StepId id)
    {
        const Step& step = m_model[id];
        State& own = m_steps[id];
        std::vector<const State*> scaled;
        for (const Value& operand : step.operands) {
            if (!operand.isConstant() && m_steps[operand.step].isScaled)
                scaled.push_back(&m_steps[operand.step]);
        }
        if (!own.leftover) {
            own.accountsForInput = !scaled.empty() && handsOnFactors(step);
            const std::optional<Inexact> both = scaled.size() == 2 ? productOf(*scaled[0], *scaled[1]) : std::nullopt;
            const bool mayCancel = step.kind == StepKind::Contraction && both && agree(*both, {1}); // Queries and keys.
            own.isScaled = own.accountsForInput && !mayCancel;
            own.firstFactor =
                scaled.size() == 1 && step.kind != StepKind::Concat ? scaled[0]->firstFactor : std::nullopt;
            return;
        }
        const Rescaling& rescaling = own.leftover->rescaling;
        const BySide<Inexact> first = own.leftover->tally.value_or(Tally()).first;
        if (!rescaling.byInput && !first.left.is(0))
            own.firstFactor = first.right / first.left;
        if (scaled.empty() || !keepsChannelsApart(step)) {
            own.accountsForInput = rescaling.byInput == !scaled.empty();
            own.isScaled = rescaling.byOutput;
            return;
        }
        own.firstFactor = productOf(*scaled[0], own);
        own.accountsForInput = !rescaling.byInput;
        own.isScaled = !own.firstFactor || !agree(*own.firstFactor, {1});
    }

    const LoweredModel& m_model;
    IdVector<StepId, State> m_steps;
};

} // namespace

void doubtEqualizedWeights(std::vector<Discrepancy>& leftovers, const LoweredModel& left,
                           const IdVector<StepId, bool>& isLive)
{
    if (std::ranges::any_of(leftovers, [](const Discrepancy& each) { return each.rescaling.byOutput; }))
        EqualizationFinder(leftovers, left).run(isLive);
}

} // namespace twinscope::steps
