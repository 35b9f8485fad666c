// Gives an op the records of an earlier one that has the same type, attributes and inputs, without running its rule.
#include "engine/shapes/Inference.h"

namespace twinscope {

// Empty where more than that bears on the answer. Facts, attributes and stored types are shared, so addresses tell
// them.
std::optional<std::uint64_t> Inference::questionOf(OpId id, Reach reach) const
{
    const Op& op = m_graph.op(id);
    if (!reach.isCertain() || reach.distrustsStoredShapes || op.kind == OpKind::Input || !m_graph.bodiesOf(id).empty())
        return std::nullopt;
    // What has been assumed of the sizes since may settle more.
    std::uint64_t question = hashMix(op.type->index << 8U | indexOf(op.kind), m_symbols.assumptionCount());
    question = hashMix(question, op.inputs.size() << 32U | op.outputs.size());
    const auto add = [&](const void* part) { question = hashMix(question, std::hash<const void*>()(part)); };
    for (const TensorId input : op.inputs) {
        if (input != TensorId::None && (!factsOf(input) || m_records[input].cause != SymbolId::None))
            return std::nullopt;
        add(factsOf(input));
    }
    for (const TensorId output : op.outputs) {
        if (m_given.contains(output) || m_overrides.contains(output))
            return std::nullopt;
        add(m_graph.tensor(output).stored);
    }
    std::ranges::for_each(op.attributes, add);
    return question;
}

bool Inference::repeatAnswer(std::uint64_t question, OpId id)
{
    const std::size_t* start = m_answerStarts.find(question);
    if (!start)
        return false;
    const IdRange<TensorId> outputs = m_graph.op(id).outputs;
    for (std::size_t at = 0; at < outputs.size(); ++at) {
        m_records[outputs[at]] = m_answers[*start + at];
        m_tensorReach[outputs[at]] = {};
    }
    m_opReach[id] = {};
    m_problems.erase(id);
    return true;
}

void Inference::keepAnswer(std::uint64_t question, const Op& op)
{
    m_answerStarts[question] = m_answers.size();
    for (const TensorId output : op.outputs)
        m_answers.push_back(m_records[output]);
}

} // namespace twinscope
