#include "engine/diff/Comparison.h"

namespace twinscope {

struct Comparison::Parts {
    BySide<ComparedGraph> graphs;
    Alignment alignment;
    ComparisonCounts counts;
    Findings findings;
};

Comparison::Comparison(BySide<ComparedGraph> graphs, const std::stop_token& stop)
{
    auto parts = std::make_unique<Parts>();
    parts->alignment = alignGraphs(
        {{graphs.left.graph.get(), graphs.left.shapes.get()}, {graphs.right.graph.get(), graphs.right.shapes.get()}},
        stop);
    parts->counts.matched = parts->alignment.pairCount();
    for (const Side side : bothSides)
        parts->counts.only[side] = graphs[side].graph->ops().size() - parts->counts.matched;
    parts->graphs = std::move(graphs);
    m_parts = std::move(parts);
}

Comparison::~Comparison() = default;

const ComparedGraph& Comparison::side(Side side) const
{
    return m_parts->graphs[side];
}
const Alignment& Comparison::alignment() const
{
    return m_parts->alignment;
}
bool Comparison::areUnrelated() const
{
    return alignment().pairCount() == 0;
}
OpChanges Comparison::changes(OpRef op) const
{
    return {.oneSided = !alignment().isMatched(op)};
}
NameCause Comparison::cause(OpRef) const
{
    return {};
}
std::vector<std::string_view> Comparison::changedAttributes(OpRef) const
{
    return {};
}
std::vector<Phrase> Comparison::explain(OpRef) const
{
    return {};
}
std::optional<std::size_t> Comparison::findingOf(OpRef) const
{
    return {};
}
const Findings& Comparison::findings() const
{
    return m_parts->findings;
}
Findings Comparison::allFindings() const
{
    return m_parts->findings;
}
const ComparisonCounts& Comparison::counts() const
{
    return m_parts->counts;
}
QString Comparison::summary() const
{
    return groupedNumber(counts().matched) + " matched";
}

ComparisonPtr compareGraphs(BySide<ComparedGraph> graphs, const std::stop_token& stop)
{
    auto comparison = std::make_shared<const Comparison>(std::move(graphs), stop);
    return stop.stop_requested() ? nullptr : comparison;
}

} // namespace twinscope
