#include "engine/frameworks/tensorflow/read/Calls.h"

namespace twinscope::tensorflow {
namespace {

struct CallRow {
    std::string_view typeSuffix; // Covers variants such as StatelessIf and XlaWhile.
    std::string_view attribute;
    BodyRole role = BodyRole::Other;
    std::size_t firstArgument = 0;
};

// An op's bodies are listed in this order. Any other function that it names has the role Other.
constexpr CallRow callRows[] = {
    {"PartitionedCall", "f", BodyRole::Call},   {"XlaLaunch", "function", BodyRole::Call},
    {"If", "then_branch", BodyRole::Branch, 1}, {"If", "else_branch", BodyRole::Branch, 1},
    {"Case", "branches", BodyRole::Branch, 1},  {"While", "cond", BodyRole::LoopCondition},
    {"While", "body", BodyRole::LoopBody},
};

FunctionList functionsNamedBy(const Attribute* attribute)
{
    if (const auto* one = std::get_if<FunctionRef>(&attribute->value))
        return {one, 1};
    const auto* several = std::get_if<FunctionList>(&attribute->value);
    return several ? *several : FunctionList();
}

void addCall(GraphContext& context, BodyBuilder& body, OpId id, FunctionRef named, const CallRow& row)
{
    const LibraryFunction* function = context.functions.find(named.name);
    if (!function) {
        if (!named.name.empty() && !context.signatures[named.name].isBuiltIn) // An op may stand in for a function.
            body.oddities.push_back({Oddity::Kind::MissingFunction, id, named.name});
        return;
    }
    CallSite call{.op = id,
                  .callee = function->body,
                  .role = function->hasListArguments ? BodyRole::Other : row.role,
                  .attribute = row.attribute,
                  .attributes = context.attributes.argumentsOf(named)};
    const Op& op = body.op(id);
    if (call.role != BodyRole::Other) {
        for (std::size_t at = row.firstArgument;
             at < op.inputs.size() && call.arguments.size() < function->parameterCount; ++at)
            call.arguments.push_back(op.inputs[at]);
        const std::size_t results = call.role == BodyRole::LoopCondition ? 0 : function->resultCount;
        for (std::size_t at = 0; at < std::min(results, op.outputs.size()); ++at)
            call.resultOutputs.push_back(op.outputs[at]);
    }
    context.countEdges(1 + call.arguments.size() + call.resultOutputs.size());
    body.calls.push_back(std::move(call));
}

} // namespace

bool mayCall(const OpType& type, AttributeList attributes)
{
    return type.row->kind == OpKind::Call || std::ranges::any_of(attributes, [](const Attribute* attribute) {
               return !functionsNamedBy(attribute).empty();
           });
}

void addCalls(GraphContext& context, BodyBuilder& body, OpId op)
{
    const OpType& type = *body.op(op).type;
    if (type.row->kind == OpKind::Call && context.functions.contains(type.name))
        addCall(context, body, op, {type.name}, {.role = BodyRole::Call});

    std::vector<std::pair<const CallRow*, const Attribute*>> named;
    for (const Attribute* attribute : body.op(op).attributes) {
        const auto applies = [&](const CallRow& row) {
            return row.attribute == attribute->name && type.name.ends_with(row.typeSuffix);
        };
        if (!functionsNamedBy(attribute).empty())
            named.emplace_back(std::ranges::find_if(callRows, applies), attribute);
    }
    std::ranges::stable_sort(named, {}, [](const auto& entry) { return entry.first; });
    for (const auto& [row, attribute] : named) {
        for (const FunctionRef& function : functionsNamedBy(attribute))
            addCall(context, body, op, function,
                    row == std::end(callRows) ? CallRow{.attribute = attribute->name} : *row);
    }
}

} // namespace twinscope::tensorflow
