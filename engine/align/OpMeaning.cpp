#include "engine/align/OpMeaning.h"

#include "engine/base/Hash.h"
#include "engine/base/Text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace twinscope {
namespace {

using namespace std::string_view_literals;

// Variants of a type carry one of these. All are in lower case, as the types are when they are looked up.
constexpr std::array variantPrefixes = {
    "_contrib_quantized_"sv, "_sg_mkldnn_"sv, "_sg_onednn_"sv, "_fused"sv,   "fused"sv, "qlinear"sv,
    "quantized"sv,           "resource"sv,    "stateful"sv,    "stateless"sv};
constexpr std::array variantSuffixes = {"_v1"sv, "v2"sv, "v3"sv, "integer"sv};

constexpr auto typeSynonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"readvariableop", "identity"},
    {"assignvariableop", "assign"},
    {"assignaddvariableop", "assignadd"},
    {"assignsubvariableop", "assignsub"},
    {"inv", "reciprocal"},
    {"realdiv", "div"},
    {"qgemm", "gemm"},
    {"convolution", "conv"},
    {"fully_connected", "fullyconnected"},
    {"_plus", "add"},
    {"elemwise_add", "add"},
    {"_mul", "mul"},
    {"elemwise_mul", "mul"},
    {"slicechannel", "split"},
});

constexpr std::array commutativeTypes = {
    "Add"sv,         "AddN"sv,    "AddV2"sv,         "And"sv,           "Equal"sv,        "LogicalAnd"sv,
    "LogicalOr"sv,   "Maximum"sv, "Minimum"sv,       "Mul"sv,           "Or"sv,           "SquaredDifference"sv,
    "_Plus"sv,       "add_n"sv,   "broadcast_add"sv, "broadcast_mul"sv, "elemwise_add"sv, "elemwise_mul"sv,
    "MergeSummary"sv};

constexpr std::array nameAttributes = {"debug_name"sv, "frame_name"sv, "shared_name"sv, "tensor_array_name"sv};
constexpr std::array widthAttributes = {"group"sv, "num_filter"sv, "num_group"sv, "num_hidden"sv, "output_dim"sv};

// Fewer small integers than this are more likely zero points or a mask than quantized weights.
constexpr std::int64_t fewestQuantizedWeights = 8;

template <typename List>
bool isListed(const List& list, std::string_view name)
{
    return std::ranges::find(list, name) != list.end();
}

struct ValueHasher {
    std::uint64_t operator()(std::monostate) const { return 0; }
    std::uint64_t operator()(bool value) const { return (*this)(std::int64_t{value}); }
    std::uint64_t operator()(std::int64_t value) const { return (*this)(static_cast<double>(value)); }
    // Files hold single precision, while a table of defaults may hold the decimal number that it stands for.
    std::uint64_t operator()(double value) const
    {
        const bool isWhole = value == std::trunc(value);
        return hashMix(1, std::bit_cast<std::uint64_t>((isWhole ? value : static_cast<float>(value)) + 0.0));
    }
    std::uint64_t operator()(std::string_view value) const { return hashText(value); }
    std::uint64_t operator()(DataType value) const { return hashMix(2, indexOf(value)); }
    std::uint64_t operator()(const StoredDim& value) const { return (*this)(value.size); }
    std::uint64_t operator()(const StoredShape& value) const { return hashMix(value.hasRank, (*this)(value.dims)); }
    std::uint64_t operator()(FunctionRef value) const { return hashText(value.name); }
    std::uint64_t operator()(AttributeReference value) const { return hashText(value.name); }

    std::uint64_t operator()(const Constant* value) const
    {
        const std::uint64_t content = value->hasValues() ? (*this)(withoutRepeats(value->ints)) +
                                                               (*this)(withoutRepeats(value->floats)) +
                                                               (*this)(withoutRepeats(value->strings))
                                                         : value->digest;
        return hashMix((*this)(value->dims), content);
    }

    template <typename Item>
    std::uint64_t operator()(std::span<const Item> items) const
    {
        std::uint64_t hash = 3;
        for (const Item& item : items)
            hash = hashMix(hash, (*this)(item));
        return hash;
    }

    // A file may spell out the repeats of a tensor's last element, or leave them off.
    template <typename Item>
    static std::span<const Item> withoutRepeats(std::span<const Item> items)
    {
        while (items.size() > 1 && items.back() == items[items.size() - 2])
            items = items.first(items.size() - 1);
        return items;
    }
};

} // namespace

std::uint64_t kindOf(const OpType& type)
{
    if (type.family == OpFamily::Constant || type.family == OpFamily::Variable)
        return hashText("value");
    const std::string lowered = withAsciiLowered(type.name);
    std::string_view name = lowered;
    for (const std::string_view prefix : variantPrefixes)
        name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
    for (const std::string_view suffix : variantSuffixes)
        name.remove_suffix(name.ends_with(suffix) ? suffix.size() : 0);
    const auto* synonym = std::ranges::find(typeSynonyms, name, [](const auto& row) { return row.first; });
    return hashText(synonym == typeSynonyms.end() ? name : synonym->second);
}

bool hasUnorderedInputs(const OpType& type)
{
    return type.family == OpFamily::Call || isListed(commutativeTypes, type.name);
}

bool isBookkeeping(const Attribute& attribute)
{
    return attribute.name.starts_with('_') || std::holds_alternative<FunctionRef>(attribute.value) ||
           std::holds_alternative<FunctionList>(attribute.value) ||
           (std::holds_alternative<std::string_view>(attribute.value) && isListed(nameAttributes, attribute.name));
}

bool isWidthAttribute(std::string_view name)
{
    return isListed(widthAttributes, name);
}

std::uint64_t hashOf(const AttributeValue& value)
{
    return std::visit(ValueHasher{}, value);
}

bool isWeight(const Constant& constant)
{
    const std::int64_t count = constant.elementCount().value_or(0);
    if (isFloat(constant.type))
        return count > 1;
    const int bits = bitsOf(constant.type);
    return constant.type != DataType::Bool && bits > 0 && bits < 32 && count >= fewestQuantizedWeights;
}

} // namespace twinscope
