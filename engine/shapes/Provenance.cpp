#include "engine/shapes/Provenance.h"

#include "engine/checks/Checking.h"
#include "engine/graph/OpIds.h"
#include "engine/shapes/Uncalled.h"

namespace twinscope {
namespace {

constexpr std::size_t maxChangeSteps = 12;

struct ReasonWords {
    std::string_view name;
    const char* why; // %1 is the type of the op.
};

constexpr ReasonWords reasonWords[] = {
    {"input", "it is left free, for whoever runs the graph to choose"},
    {"data", "%1 finds it in the data when it runs"},
    {"values", "%1 reads it from a tensor whose values are known only at run time"},
    {"branches", "it differs between the branches or items that %1 chooses from"},
    {"loop", "it changes from one round of a loop to the next"},
    {"complex", "its expression would be too long to be of use"},
    {"untold", "neither the file nor the rule for %1 tells it"},
    {"ambiguous", "%1 treats a size of 1 in its own way, and a size that is left free may be 1"},
    {"no-rule", "there is no shape rule for %1, and the file does not store it"},
    {"inherited", "%1 needs more than is known of its inputs to tell it"},
    {"contradiction", "the inputs and attributes of this %1 do not fit each other"},
    {"overflow", "it would be too large for its integer type"},
};
static_assert(std::size(reasonWords) == indexOf(Reason::Overflow) + 1);

// Each once.
std::vector<SymbolId> originsIn(const Shapes& shapes, std::span<const Dim> dims)
{
    std::vector<SymbolId> origins;
    for (const Dim dim : dims) {
        for (const SymbolId symbol : dim.symbols())
            origins.push_back(shapes.originOf(symbol));
    }
    std::ranges::sort(origins);
    origins.erase(std::unique(origins.begin(), origins.end()), origins.end());
    return origins;
}

std::vector<SymbolId> originsIn(const Shapes& shapes, TensorId tensor)
{
    const Shape& shape = shapes.shape(tensor);
    return shape.hasRank() ? originsIn(shapes, shape.dims()) : std::vector{shapes.unknownBecauseOf(tensor)};
}

// The results of its op's bodies that become this tensor.
std::vector<TensorId> resultsBehind(const Graph& graph, TensorId tensor)
{
    std::vector<TensorId> results;
    for (const BodyId id : graph.bodiesOf(graph.producer(tensor))) {
        const Body& body = graph.body(id);
        for (std::size_t at = 0; at < body.results.size(); ++at) {
            if (body.resultOutputs[at] == tensor)
                results.push_back(body.results[at]);
        }
    }
    return results;
}

// Its op's inputs. For a parameter, its argument or else the inputs of the call.
std::span<const TensorId> inputsBehind(const Graph& graph, TensorId tensor)
{
    const Op& op = graph.op(graph.producer(tensor));
    const Body& body = graph.body(op.body);
    if (op.type->name != syntheticType::parameter || body.call == OpId::None)
        return op.inputs;
    const std::span<const TensorId> argument = graph.argumentOf(tensor);
    return argument.empty() || argument.front() == TensorId::None ? graph.op(body.call).inputs : argument;
}

class StoryTeller {
public:
    StoryTeller(const Shapes& shapes, DimensionStory& story)
        : m_shapes(shapes)
        , m_graph(shapes.graph())
        , m_story(story)
    {
    }

    // From the symbol's origin to `end`.
    void tell(SymbolId symbol, TensorId end)
    {
        const SymbolId origin = m_shapes.originOf(symbol);
        if (origin != symbol)
            tell(origin, m_shapes.symbol(symbol).tensor);
        else if (std::ranges::find(m_story.origins, origin) == m_story.origins.end())
            m_story.origins.push_back(origin);
        m_story.steps.push_back(birthOf(m_shapes, symbol));
        const std::vector<TensorId> path = pathOf(symbol, end);
        if (path.empty()) {
            m_story.steps.push_back(say("A later op requires %1 to have the same size.", tensorLink(m_graph, end)));
            addToWay({m_shapes.symbol(symbol).tensor, end});
        } else {
            tellChanges(symbol, path);
            addToWay(path);
        }
    }

private:
    bool carries(TensorId tensor, SymbolId symbol) const
    {
        if (m_shapes.unknownBecauseOf(tensor) == symbol || mentions(m_shapes.facts(tensor), symbol))
            return true;
        return std::ranges::binary_search(originsIn(m_shapes, m_shapes.shape(tensor).dims()), symbol);
    }

    // A shortest way from the symbol's birth. Empty if the symbol came against the edges.
    std::vector<TensorId> pathOf(SymbolId symbol, TensorId end) const
    {
        const TensorId birth = m_shapes.symbol(symbol).tensor;
        FlatMap<TensorId, TensorId> next;
        next.tryEmplace(end, TensorId::None);
        std::vector<TensorId> queue = {end};
        FlatMap<OpId, bool> searched;
        for (std::size_t at = 0; at < queue.size() && !next.contains(birth); ++at) {
            const TensorId tensor = queue[at];
            const auto follow = [&](std::span<const TensorId> sources) {
                const std::size_t before = queue.size();
                for (const TensorId source : sources) {
                    if (source != TensorId::None && carries(source, symbol) && next.tryEmplace(source, tensor).second)
                        queue.push_back(source);
                }
                return queue.size() > before;
            };
            if (!follow(resultsBehind(m_graph, tensor)) && searched.tryEmplace(m_graph.producer(tensor)).second)
                follow(inputsBehind(m_graph, tensor));
        }
        std::vector<TensorId> path;
        for (TensorId tensor = birth; next.contains(tensor); tensor = *next.find(tensor))
            path.push_back(tensor);
        return path;
    }

    // What the tensor makes of the symbol: "(h+1)//2" among its sizes, or among its values.
    Phrase roleIn(TensorId tensor, SymbolId symbol) const
    {
        const auto has = [&](Dim dim) { return std::ranges::binary_search(dim.symbols(), symbol); };
        const Facts& facts = m_shapes.facts(tensor);
        if (const auto size = std::ranges::find_if(facts.shape, has); size != facts.shape.end())
            return say("the size %1", m_shapes.phrase(*size));
        const auto value = std::ranges::find_if(facts.values, has, &Number::toDim);
        return value == facts.values.end() ? Phrase() : say("the value %1", m_shapes.phrase(value->toDim()));
    }

    void tellChanges(SymbolId symbol, const std::vector<TensorId>& path)
    {
        std::vector<TensorId> changes;
        QString last = roleIn(path.front(), symbol).text();
        for (const TensorId tensor : path) {
            const QString role = roleIn(tensor, symbol).text();
            if (!role.isEmpty() && role != std::exchange(last, role))
                changes.push_back(tensor);
        }
        for (std::size_t at = 0; at < changes.size(); ++at) {
            if (at == maxChangeSteps / 2 && changes.size() > maxChangeSteps + 1) {
                m_story.steps.push_back(say("%1 change it.", counted(std::ssize(changes) - maxChangeSteps, "more op")));
                at = changes.size() - maxChangeSteps / 2;
            }
            const OpId op = m_graph.producer(changes[at]);
            m_story.steps.push_back(say("%1 (%2) makes it %3.", opLink(m_graph, op), m_graph.op(op).type->shownName(),
                                        roleIn(changes[at], symbol)));
        }
        const auto after = path.end() - std::ranges::find(path, changes.empty() ? path.front() : changes.back()) - 1;
        if (after > 0)
            m_story.steps.push_back(
                say("From there it passes through %1 to %2.", counted(after, "op"), tensorLink(m_graph, path.back())));
    }

    void addToWay(const std::vector<TensorId>& path)
    {
        for (const TensorId tensor : path) {
            if (!m_onWay.tryEmplace(tensor).second)
                continue;
            m_story.tensors.push_back(tensor);
            m_story.ops.push_back(m_graph.producer(tensor));
        }
    }

    const Shapes& m_shapes;
    const Graph& m_graph;
    DimensionStory& m_story;
    FlatMap<TensorId, bool> m_onWay;
};

} // namespace

DimensionStory storyOf(const Shapes& shapes, TensorId tensor, int axis)
{
    DimensionStory story;
    StoryTeller teller(shapes, story);
    const Phrase name = tensorLink(shapes.graph(), tensor);
    if (!shapes.shape(tensor).hasRank()) {
        story.headline = say("%1 has an %2", name, shapes.phrase(tensor));
        teller.tell(shapes.unknownBecauseOf(tensor), tensor);
        const Graph& graph = shapes.graph();
        const Symbol& origin = shapes.symbol(story.origins.front());
        const Phrase advice =
            checkingOf(graph.dialect()).advice(Fault::LostRank, graph.op(graph.producer(origin.tensor)));
        if (!advice.isEmpty() && origin.reason < Reason::Contradiction)
            story.steps.push_back(advice);
        return story;
    }
    const Dim dim = shapes.shape(tensor)[axis];
    story.headline = say("Axis %1 of %2 is %3", axis, name, shapes.phrase(dim));
    for (const SymbolId symbol : dim.symbols())
        teller.tell(symbol, tensor);
    return story;
}

std::vector<int> openAxes(const Shape& shape)
{
    std::vector<int> axes;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        if (!shape[axis].isInteger())
            axes.push_back(axis);
    }
    return shape.hasRank() ? axes : std::vector{Symbol::wholeRank};
}

std::vector<TensorId> tensorsSharing(const Shapes& shapes, std::span<const SymbolId> origins)
{
    std::vector<TensorId> sharing;
    FlatMap<const Facts*, bool> isShared; // Most tensors have the same facts as many others.
    const auto shares = [&](TensorId id) {
        const std::vector<SymbolId> own = originsIn(shapes, id);
        return std::ranges::find_first_of(own, origins) != own.end();
    };
    for (const TensorId id : shapes.graph().tensors()) {
        const auto [answer, isNew] = isShared.tryEmplace(&shapes.facts(id));
        if (isNew || !shapes.shape(id).hasRank())
            *answer = shares(id);
        if (*answer)
            sharing.push_back(id);
    }
    return sharing;
}

std::vector<Origin> originsOf(const Shapes& shapes, Functions functions)
{
    FlatMap<SymbolId, std::size_t> counts;
    const bool mayBeUncalled = functions == Functions::Called && shapes.graph().bodies().size() > 1;
    for (const TensorId id : shapes.graph().tensors()) {
        if (mayBeUncalled && isUncalled(shapes.graph(), shapes.graph().producer(id)))
            continue;
        for (const SymbolId origin : originsIn(shapes, id))
            ++counts[origin];
    }
    std::vector<Origin> origins;
    for (const auto& [symbol, count] : counts)
        origins.push_back({symbol, count});
    std::ranges::stable_sort(origins, std::greater(), &Origin::tensorCount);
    return origins;
}

Phrase birthOf(const Shapes& shapes, SymbolId id)
{
    const Graph& graph = shapes.graph();
    const Symbol& symbol = shapes.symbol(id);
    const Op& op = graph.op(graph.producer(symbol.tensor));
    const Phrase why = op.kind == OpKind::Missing ? Phrase("the file lacks the op that makes it")
                                                  : say(reasonWords[indexOf(symbol.reason)].why, op.type->shownName());
    const Phrase tensor = tensorLink(graph, symbol.tensor);
    if (symbol.axis == Symbol::wholeRank)
        return say("The rank of %1 is unknown: %2.", tensor, why);
    if (isOpaque(symbol.reason))
        return say("Axis %1 of %2 is unknown: %3.", symbol.axis, tensor, why);
    return say("%1 is axis %2 of %3: %4.", Phrase(std::string_view(symbol.name), SpanStyle::Symbol), symbol.axis,
               tensor, why);
}

std::string_view nameOf(Reason reason)
{
    return reasonWords[indexOf(reason)].name;
}

} // namespace twinscope
