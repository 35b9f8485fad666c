#include "engine/shapes/RuleContext.h"

#include "engine/shapes/Inference.h"

namespace twinscope {

RuleContext::RuleContext(Inference& inference, OpId id, Reach reach)
    : m_inference(inference)
    , m_id(id)
    , m_op(inference.graph().op(id))
    , m_reach(reach)
    , m_outputs(m_op.outputs.size())
{
}

void RuleContext::setOutput(std::size_t index, Shape shape)
{
    if (index < m_outputs.size())
        m_outputs[index] = {.facts = std::move(shape), .takesInputType = true};
}

void RuleContext::setOutput(std::size_t index, Facts facts)
{
    if (index < m_outputs.size())
        m_outputs[index] = {.facts = std::move(facts)};
}

void RuleContext::setOutputs(std::initializer_list<Shape> shapes)
{
    std::size_t index = 0;
    for (const Shape& next : shapes)
        setOutput(index++, next);
}

void RuleContext::setAllOutputs(const Shape& shape, std::size_t first)
{
    for (std::size_t index = first; index < outputCount(); ++index)
        setOutput(index, shape);
}

Dim RuleContext::dataDependent(Dim atMost)
{
    if (atMost == 0 || outputCount() == 0)
        return 0;
    const Dim size = lookAround().unplacedSymbol(*this, m_dataDependentCount++);
    assumeAtMost(size, atMost);
    return size;
}

void RuleContext::giveShape(TensorId tensor, const Shape& shape)
{
    const Facts* known = factsOf(tensor);
    if (!known || !shape.hasRank())
        return;
    if (std::ranges::any_of(shape, [](Dim dim) { return dim.toInteger().value_or(0) < 0; }))
        clash(say("%1 would have the shape %2", tensorLink(graph(), tensor), phrase(shape)));
    else
        lookAround().refine(*this, tensor, unify(known->shape, shape));
}

std::optional<std::int64_t> RuleContext::resolveAxis(std::optional<std::int64_t> axis, const Shape& of,
                                                     std::int64_t extraAxes)
{
    if (!axis || !of.hasRank())
        return std::nullopt;
    const std::int64_t rank = of.rank() + extraAxes;
    if (*axis >= -rank && *axis < rank)
        return *axis < 0 ? *axis + rank : *axis;
    std::size_t nextInput = 0;
    fail(say("axis %1 is out of range for %2", *axis, describe(of, nextInput)));
    return std::nullopt;
}

// Empty for a clash. Bounds rest on assumptions, so only a difference that is a number counts as one.
std::optional<Dim> RuleContext::agreed(Dim a, Dim b)
{
    if (a == b || !b.isKnown())
        return a;
    if (!a.isKnown())
        return b;
    if (a.terms() == b.terms())
        return std::nullopt;
    const auto cost = [&](Dim dim) {
        return std::tuple(m_inference.symbols().knowledge(dim), !followsFromInputs(dim),
                          dim.isSymbolic() ? dim.terms()->weight : 0);
    };
    if (cost(b) < cost(a))
        std::swap(a, b);
    demand(SizeDemand::Kind::Equal, a, b);
    if (m_reach.isCertain())
        m_inference.learn(b, a);
    assumeAtMost(a, b);
    assumeAtMost(b, a);
    return a;
}

Dim RuleContext::unify(const Shape& a, std::int64_t axisOfA, const Shape& b, std::int64_t axisOfB)
{
    const std::optional<Dim> common = agreed(a[axisOfA], b[axisOfB]);
    return common ? *common : clash("inputs must agree", a, axisOfA, b, axisOfB);
}

Dim RuleContext::unify(Dim a, Dim b, const char* what)
{
    const std::optional<Dim> common = agreed(a, b);
    return common ? *common : clash(say("%1 must agree, but are %2 and %3", what, phrase(a), phrase(b)));
}

Shape RuleContext::unify(const Shape& a, const Shape& b)
{
    if (!a.hasRank() || !b.hasRank())
        return a.hasRank() ? a : b;
    if (a.rank() != b.rank()) {
        std::size_t nextInput = 0;
        const Phrase first = describe(a, nextInput);
        clash(say("inputs must have one rank, but %1 has %2 and %3 has %4", first, a.rank(), describe(b, nextInput),
                  b.rank()));
        return Shape::unknown();
    }
    Shape common = a;
    for (std::int64_t axis = 0; axis < a.rank(); ++axis)
        common.set(axis, unify(a, axis, b, axis));
    return common;
}

// Names the next input that has this shape. A shape that the rule derived has no name.
Phrase RuleContext::describe(const Shape& shape, std::size_t& nextInput) const
{
    for (std::size_t step = 0; step < inputCount(); ++step) {
        const std::size_t index = (nextInput + step) % inputCount();
        const Facts* facts = factsOf(m_op.inputs[index]);
        if (facts && facts->shape.isIdenticalTo(shape)) {
            nextInput = index + 1;
            return say("%1 (%2)", tensorLink(graph(), m_op.inputs[index]), phrase(shape));
        }
    }
    return say("the shape %1", phrase(shape));
}

Dim RuleContext::clash(const char* demand, const Shape& a, std::int64_t axisOfA, const Shape& b, std::int64_t axisOfB)
{
    if (m_problem)
        return Dim::unknown(Reason::Contradiction);
    std::size_t nextInput = 0;
    const auto side = [&](const Shape& shape, std::int64_t axis) {
        return say("%1 has %2 on axis %3", describe(shape, nextInput), phrase(shape[axis]),
                   axis < 0 ? axis + shape.rank() : axis);
    };
    const Phrase first = side(a, axisOfA);
    return clash(say("%1, but %2 and %3", demand, first, side(b, axisOfB)));
}

Dim RuleContext::clash(const Phrase& text)
{
    report(Problem::Kind::Mismatch, text);
    return Dim::unknown(Reason::Contradiction);
}

Shape RuleContext::fail(const Phrase& text)
{
    report(Problem::Kind::Invalid, text);
    m_hasFailed = true;
    return Shape::unknown();
}

// The first problem is the cause of any others.
void RuleContext::report(Problem::Kind kind, const Phrase& text)
{
    if (!m_problem)
        m_problem = {kind, text};
}

void RuleContext::assumeAtMost(Dim a, Dim b) const
{
    if (m_reach.isCertain() && !m_problem)
        DimPool::assumeAtMost(a, b);
}

void RuleContext::demand(SizeDemand::Kind kind, Dim first, Dim second) const
{
    if (m_reach.isCertain() && !m_problem && followsFromInputs(first) && followsFromInputs(second))
        m_inference.noteDemand({kind, first, second, m_id});
}

bool RuleContext::followsFromInputs(Dim dim) const
{
    return m_inference.symbols().followsFromInputs(dim);
}

bool RuleContext::isOpaque(Dim dim) const
{
    return m_inference.symbols().knowledge(dim) == Knowledge::Unknown;
}

Phrase RuleContext::phrase(Dim dim) const
{
    return m_inference.symbols().phrase(dim);
}

Phrase RuleContext::phrase(const Shape& shape) const
{
    return m_inference.symbols().phrase(shape);
}

std::vector<Facts> RuleContext::arguments(BodyId body) const
{
    return m_inference.factsOf(graph().body(body).arguments);
}

std::vector<Facts> RuleContext::run(BodyId body, const std::vector<Facts>& parameters, Runs runs)
{
    Reach inside = m_reach;
    inside.guardDepth += runs == Runs::Always ? 0 : 1;
    inside.isDead = inside.isDead || runs == Runs::Never;
    if (hasRun(body)) {
        lookAround().runLaterRound(body, parameters, inside);
    } else {
        m_bodiesRun.insert(std::ranges::lower_bound(m_bodiesRun, body), body);
        lookAround().runBody(body, parameters, inside);
    }
    for (const TensorId result : graph().body(body).results)
        m_reach.distrustsStoredShapes =
            m_reach.distrustsStoredShapes || m_inference.reachOf(result).distrustsStoredShapes;
    return m_inference.factsOf(graph().body(body).results);
}

Facts RuleContext::outsideLoop(Facts facts) const
{
    const auto isInner = [&](SymbolId id) { return m_inference.symbols()[id].guardDepth > m_reach.guardDepth; };
    return forgetting(std::move(facts), isInner, Reason::Loop);
}

Facts RuleContext::outsideAllLoops(Facts facts) const
{
    return forgetting(
        std::move(facts), [&](SymbolId id) { return m_inference.symbols()[id].guardDepth > 0; }, Reason::Loop);
}

bool RuleContext::isOutOfRounds(int rounds) const
{
    return lookAround().isOutOfRounds(rounds);
}

Reach RuleContext::inputReach(std::size_t index) const
{
    return lookAround().reachOf(hasInput(index) ? m_op.inputs[index] : TensorId::None);
}

Reach& RuleContext::reach()
{
    lookAround();
    return m_reach;
}

Reach RuleContext::bodyReach() const
{
    lookAround();
    return m_bodyReach;
}

void RuleContext::setDead(std::size_t output)
{
    lookAround();
    if (output < m_outputs.size())
        m_outputs[output].isDead = true;
}

Facts RuleContext::carried(const Facts& incoming)
{
    return lookAround().carry(m_id, incoming);
}

} // namespace twinscope
