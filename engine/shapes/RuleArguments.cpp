// The half of RuleContext that reads an op's inputs and attributes.
#include "engine/base/Text.h"
#include "engine/shapes/Inference.h"

namespace twinscope {

Inference& RuleContext::lookAround() const
{
    m_hasLookedAround = true;
    return m_inference;
}

const Graph& RuleContext::graph() const
{
    return lookAround().graph();
}

OpId RuleContext::id() const
{
    lookAround();
    return m_id;
}

const Op& RuleContext::node() const
{
    return graph().op(m_id);
}

const Facts* RuleContext::factsOf(TensorId tensor) const
{
    return lookAround().factsOf(tensor);
}

const ShapeOverride* RuleContext::overrideOf(TensorId tensor) const
{
    return lookAround().overrideOf(tensor);
}

const Facts& RuleContext::input(std::size_t index)
{
    static const Facts nothing;
    if (!hasInput(index)) {
        fail(say("input %1 is missing", index));
        return nothing;
    }
    const Facts* facts = m_inference.factsOf(m_op.inputs[index]);
    return facts ? *facts : nothing;
}

FactsList RuleContext::inputs(std::size_t first, std::size_t dropLast)
{
    FactsList list;
    for (std::size_t index = first; index + dropLast < inputCount(); ++index)
        list.push_back(&input(index));
    return list;
}

Shape RuleContext::shapeOfRank(std::size_t index, std::int64_t rank)
{
    const Shape& found = shape(index);
    if (found.hasRank(rank))
        return found;
    if (found.hasRank()) {
        clash(say("%1 must have rank %2, but is %3", tensorLink(graph(), m_op.inputs[index]), rank, phrase(found)));
    }
    return rank < 0 || rank > limits::rank ? Shape::unknown() : Shape::ofRank(static_cast<std::size_t>(rank));
}

std::optional<Numbers> RuleContext::numbers(std::size_t index)
{
    std::optional<Numbers> elements = input(index).elements();
    if (!elements ||
        !std::ranges::all_of(*elements, [](const Number& element) { return element.toDouble().has_value(); }))
        explainUnknown(Reason::Values);
    return elements;
}

std::optional<Dims> RuleContext::dims(std::size_t index)
{
    const std::optional<Numbers> elements = numbers(index);
    if (!elements)
        return std::nullopt;
    Dims whole(elements->size());
    std::ranges::transform(*elements, whole.begin(), &Number::toDim);
    return whole;
}

Shape RuleContext::shapeFrom(std::size_t index)
{
    std::optional<Dims> sizes = dims(index);
    return sizes ? Shape(std::move(*sizes)) : Shape::unknown();
}

Dim RuleContext::scalar(std::size_t index)
{
    const std::optional<Dims> elements = dims(index);
    return elements && elements->size() == 1 ? elements->front() : Dim::unknown(Reason::Values);
}

std::optional<Integers> RuleContext::integers(std::size_t index)
{
    const std::optional<Dims> elements = dims(index);
    return elements ? integersOf(*elements) : std::nullopt;
}

const Constant* RuleContext::constantInput(std::size_t index) const
{
    return hasInput(index) ? graph().op(graph().producer(m_op.inputs[index])).constant() : nullptr;
}

bool RuleContext::hasAttr(std::string_view name) const
{
    const AttributeValue* value = m_op.attribute(name);
    return value && !std::holds_alternative<std::monostate>(*value);
}

std::optional<std::int64_t> RuleContext::intAttr(std::string_view name) const
{
    const AttributeValue* value = m_op.attribute(name);
    if (const auto* number = std::get_if<std::int64_t>(value))
        return *number;
    if (const auto* truth = std::get_if<bool>(value))
        return *truth ? 1 : 0;
    return std::nullopt;
}

std::optional<double> RuleContext::floatAttr(std::string_view name) const
{
    const std::optional<std::int64_t> whole = intAttr(name);
    return whole ? static_cast<double>(*whole) : m_op.attributeAs<double>(name);
}

std::string_view RuleContext::textAttr(std::string_view name, std::string_view fallback) const
{
    return m_op.attributeAs<std::string_view>(name).value_or(fallback);
}

std::optional<Integers> RuleContext::intsAttr(std::string_view name) const
{
    if (const auto list = m_op.attributeAs<IntList>(name))
        return Integers(list->begin(), list->end());
    const std::optional<std::int64_t> one = intAttr(name);
    return one ? std::optional(Integers{*one}) : std::nullopt;
}

std::optional<std::vector<double>> RuleContext::floatsAttr(std::string_view name) const
{
    if (const auto list = m_op.attributeAs<FloatList>(name))
        return std::vector(list->begin(), list->end());
    if (const auto whole = intsAttr(name))
        return std::vector<double>(whole->begin(), whole->end());
    const std::optional<double> one = floatAttr(name);
    return one ? std::optional(std::vector{*one}) : std::nullopt;
}

const Constant* RuleContext::constantAttr(std::string_view name) const
{
    return m_op.attributeAs<const Constant*>(name).value_or(nullptr);
}

Shape RuleContext::shapeAttr(std::string_view name, std::size_t position) const
{
    if (const auto list = m_op.attributeAs<ShapeList>(name))
        return position < list->size() ? shapeOf((*list)[position]) : Shape::unknown();
    return shapeOf(m_op.attributeAs<StoredShape>(name).value_or(StoredShape()));
}

DataType RuleContext::typeAttr(std::string_view name, std::size_t position) const
{
    if (const auto list = m_op.attributeAs<TypeList>(name))
        return position < list->size() ? (*list)[position] : DataType::Unknown;
    const std::optional<DataType> one = m_op.attributeAs<DataType>(name);
    return one ? *one : dataTypeNamed(textAttr(name));
}

std::int64_t RuleContext::requiredInt(std::string_view name)
{
    const std::optional<std::int64_t> value = intAttr(name);
    if (!value)
        fail(say("it needs the integer attribute %1", name));
    return value.value_or(1);
}

Integers RuleContext::requiredInts(std::string_view name)
{
    std::optional<Integers> values = intsAttr(name);
    if (!values)
        fail(say("it needs the attribute %1, a list of integers", name));
    return std::move(values).value_or(Integers());
}

DataType RuleContext::typeNamed(std::string_view choices, std::size_t position) const
{
    DataType found = DataType::Unknown;
    while (found == DataType::Unknown && !choices.empty()) {
        const std::string_view choice = takeUntil(choices, '|');
        if (choice.starts_with('$')) {
            const auto index = static_cast<std::size_t>(choice.back() - '0');
            const Facts* facts = hasInput(index) ? m_inference.factsOf(m_op.inputs[index]) : nullptr;
            found = facts ? facts->type : DataType::Unknown;
        } else {
            found = m_op.attribute(choice) ? typeAttr(choice, position) : dataTypeNamed(choice);
        }
    }
    return found;
}

void RuleContext::applyTypes(std::string_view types)
{
    std::string_view choices;
    std::size_t position = 0; // Within a list of types.
    for (Output& output : m_outputs) {
        position = types.empty() ? position + 1 : 0;
        choices = types.empty() ? choices : takeUntil(types, ' ');
        const DataType named = typeNamed(choices.empty() && output.takesInputType ? "$0" : choices, position);
        if (named != DataType::Unknown)
            output.facts.type = named;
    }
}

} // namespace twinscope
