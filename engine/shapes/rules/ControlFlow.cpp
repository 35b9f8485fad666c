#include "engine/shapes/rules/ControlFlow.h"

namespace twinscope {
namespace {

// Of each output, in order.
std::vector<Facts> outputsOf(const RuleContext& op, BodyId body, const std::vector<Facts>& results)
{
    std::vector<Facts> outputs(op.outputCount());
    const std::span<const TensorId> targets = op.graph().body(body).resultOutputs;
    for (std::size_t at = 0; at < std::min(results.size(), targets.size()); ++at) {
        if (op.node().outputs.contains(targets[at]))
            outputs[op.node().outputs.offsetOf(targets[at])] = results[at];
    }
    return outputs;
}

void setEachOutput(RuleContext& op, std::vector<Facts> outputs)
{
    for (std::size_t at = 0; at < outputs.size(); ++at)
        op.setOutput(at, std::move(outputs[at]));
}

} // namespace

BodyId bodyWithRole(const RuleContext& op, BodyRole role)
{
    const auto found = std::ranges::find(op.bodies(), role, [&](BodyId id) { return op.graph().body(id).role; });
    return found == op.bodies().end() ? BodyId::None : *found;
}

void setOutputsFrom(RuleContext& op, BodyId body, const std::vector<Facts>& results)
{
    setEachOutput(op, outputsOf(op, body, results));
}

void callRule(RuleContext& op)
{
    if (const BodyId body = bodyWithRole(op, BodyRole::Call); body != BodyId::None)
        setOutputsFrom(op, body, op.run(body, op.arguments(body), Runs::Always));
}

void branch(RuleContext& op, std::span<const BodyId> branches, std::optional<std::size_t> taken)
{
    std::vector<Facts> outputs;
    for (std::size_t at = 0; at < branches.size(); ++at) {
        const BodyId body = branches[at];
        const Runs runs = !taken ? Runs::Maybe : taken == at ? Runs::Always : Runs::Never;
        std::vector<Facts> own = outputsOf(op, body, op.run(body, op.arguments(body), runs));
        if (runs == Runs::Never)
            continue;
        for (std::size_t output = 0; output < outputs.size(); ++output)
            own[output] = either(outputs[output], own[output]);
        outputs = std::move(own);
    }
    if (!taken)
        op.explainUnknown(Reason::Branches);
    setEachOutput(op, std::move(outputs));
}

void branchOn(RuleContext& op, Dim condition)
{
    if (op.bodies().size() != 2)
        return;
    if (!condition.isSymbolic()) {
        branch(op, op.bodies(),
               condition.isInteger() ? std::optional<std::size_t>(condition == 0 ? 1 : 0) : std::nullopt);
        return;
    }
    const auto outputsOfBranch = [&](BodyId body) {
        return outputsOf(op, body, op.run(body, op.arguments(body), Runs::Maybe));
    };
    const std::vector<Facts> first = outputsOfBranch(op.bodies()[0]);
    const std::vector<Facts> second = outputsOfBranch(op.bodies()[1]);
    op.explainUnknown(Reason::Branches);
    for (std::size_t output = 0; output < first.size(); ++output) {
        Facts joined = either(first[output], second[output]);
        Shape chosen = joined.shape;
        for (std::int64_t axis = 0; axis < chosen.rank(); ++axis)
            chosen.set(axis, choose(condition, first[output].shape[axis], second[output].shape[axis]));
        joined.shape = filledIn(joined.shape, op.outsideLoop(chosen).shape);
        op.setOutput(output, std::move(joined));
    }
}

SettledLoop settleLoop(RuleContext& op, BodyId body, std::vector<Facts> parameters, std::span<const Carried> carried)
{
    SettledLoop loop{.parameters = std::move(parameters)};
    std::vector<Carried> links(carried.begin(), carried.end());
    std::erase_if(links, [&](Carried link) { return link.parameter >= loop.parameters.size(); });
    bool hasChanged = true;
    for (int round = 0; hasChanged; ++round) {
        if (op.isOutOfRounds(round)) {
            for (const Carried link : std::exchange(links, {}))
                loop.parameters[link.parameter] = {Shape::unknown(), loop.parameters[link.parameter].type};
        }
        loop.results = op.run(body, loop.parameters, Runs::Maybe);
        hasChanged = false;
        for (const Carried link : links) {
            Facts& state = loop.parameters[link.parameter];
            // A size that was born in this round means another in the next.
            const Facts next = link.result < loop.results.size() ? op.outsideLoop(loop.results[link.result]) : Facts();
            Facts joined = either(state, next, Reason::Loop);
            hasChanged = hasChanged || !joined.isIdenticalTo(state);
            state = std::move(joined);
        }
    }
    for (Facts& result : loop.results)
        result = op.outsideLoop(std::move(result));
    op.explainUnknown(Reason::Loop);
    return loop;
}

} // namespace twinscope
