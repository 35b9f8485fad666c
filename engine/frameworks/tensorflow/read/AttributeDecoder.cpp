#include "engine/frameworks/tensorflow/read/AttributeDecoder.h"

#include "engine/containers/FormatLimits.h"
#include "engine/containers/Payload.h"
#include "engine/containers/Wire.h"
#include "engine/frameworks/tensorflow/read/TensorStorage.h"
#include "engine/frameworks/tensorflow/read/TypeCodes.h"

namespace twinscope::tensorflow {
namespace {

// Rewrites a tensor's list of numbers as the little-endian bytes that tensor_content would hold, as far as is needed.
class ListedElements {
public:
    explicit ListedElements(DataType type)
        : m_width(std::max(1, bitsOf(type) / 8))
    {
    }

    bool isFull() const { return m_bytes.size() > m_width * limits::keptIntegers; }

    void add(const WireField& field)
    {
        switch (field.number) {
        case TensorProto::Floats:
        case TensorProto::Doubles:
        case TensorProto::ComplexFloats:
        case TensorProto::ComplexDoubles:
        case TensorProto::Float8s:
            if (field.isBytes())
                m_bytes += field.bytes.substr(0, m_width * (limits::keptIntegers + 1));
            else
                appendLittleEndian(m_bytes, field.value, field.type == WireType::Fixed32 ? 4 : 8);
            break;
        case TensorProto::Ints:
        case TensorProto::Int64s:
        case TensorProto::Bools:
        case TensorProto::Halves:
        case TensorProto::UInt32s:
        case TensorProto::UInt64s:
            if (!field.isBytes())
                appendLittleEndian(m_bytes, field.value, m_width);
            for (std::string_view rest = field.bytes; !rest.empty() && !isFull();)
                appendLittleEndian(m_bytes, takeVarint(rest), m_width);
            break;
        default:
            break;
        }
    }

    // An empty list stands for zeros.
    std::string bytes() && { return m_bytes.empty() ? std::string(m_width, '\0') : std::move(m_bytes); }

private:
    std::size_t m_width;
    std::string m_bytes;
};

} // namespace

std::optional<std::vector<std::int64_t>> shapeDims(std::string_view shape)
{
    std::vector<std::int64_t> dims;
    for (const WireField& field : WireFields(shape)) {
        if (field.number == ShapeProto::UnknownRank && field.value != 0)
            return std::nullopt;
        if (field.number == ShapeProto::Dim)
            dims.push_back(std::max<std::int64_t>(-1, findField(field.bytes, DimProto::Size).asInt()));
        checkLimit(dims.size(), limits::storedRank, "axes in one shape");
    }
    return dims;
}

AttributeDecoder::AttributeDecoder(Arena& arena, MappedFile file)
    : m_arena(arena)
    , m_file(std::move(file))
{
}

const Attribute* AttributeDecoder::attribute(std::string_view entry)
{
    countItems(1);
    const bool isShared = entry.size() <= longestSharedEntry;
    if (const Attribute* known = isShared ? m_known.valueOr(entry, nullptr) : nullptr)
        return known;
    const Attribute* decoded = m_arena.make(
        Attribute{m_arena.copy(findField(entry, MapEntry::Key).bytes), value(findField(entry, MapEntry::Value).bytes)});
    if (isShared)
        m_known[entry] = decoded;
    return decoded;
}

AttributeList AttributeDecoder::attributes(std::string_view message, FieldNumber map)
{
    const AttributeList decoded = items<const Attribute*>(
        message, map, [this](const WireField& entry, const auto& add) { add(attribute(entry.bytes)); });
    checkLimit(decoded.size(), limits::opAttributes, "attributes of one op");
    return decoded;
}

AttributeValue AttributeDecoder::value(std::string_view attrValue)
{
    for (const WireField& field : WireFields(attrValue)) {
        switch (field.number) {
        case AttrValue::List:
            return list(field.bytes);
        case AttrValue::String:
            return m_arena.copy(field.bytes);
        case AttrValue::Int:
            return field.asInt();
        case AttrValue::Float:
            return double{field.asFloat()};
        case AttrValue::Bool:
            return field.value != 0;
        case AttrValue::Type:
            return typeOfCode(field.asInt());
        case AttrValue::Shape:
            return shape(field.bytes);
        case AttrValue::Tensor:
            return constant(field.bytes);
        case AttrValue::Placeholder:
            return AttributeReference{m_arena.copy(field.bytes)};
        case AttrValue::Func:
            return function(field.bytes);
        default:
            break;
        }
    }
    return {};
}

// The first item tells the list's type.
AttributeValue AttributeDecoder::list(std::string_view message)
{
    const FieldNumber number = (*WireFields(message).begin()).number;
    switch (number) {
    case AttrValue::String:
        return strings(message, number);
    case AttrValue::Float:
        return items<double>(message, number,
                             [](const WireField& field, const auto& add) { forEachFixed<float>(field, add); });
    case AttrValue::Type:
        return items<DataType>(message, number, [](const WireField& field, const auto& add) {
            forEachVarint(field, [&](std::int64_t code) { add(typeOfCode(code)); });
        });
    case AttrValue::Shape:
        return items<StoredShape>(message, number,
                                  [this](const WireField& field, const auto& add) { add(shape(field.bytes)); });
    case AttrValue::FuncInList:
        return items<FunctionRef>(message, number,
                                  [this](const WireField& field, const auto& add) { add(function(field.bytes)); });
    case AttrValue::Tensor:
        return unreadTensors(message, number, m_arena);
    default:
        return items<std::int64_t>(message, number,
                                   [](const WireField& field, const auto& add) { forEachVarint(field, add); });
    }
}

// `decode(field, add)` calls `add(item)` for each item in one field of that number.
template <typename Item, typename Decode>
std::span<const Item> AttributeDecoder::items(std::string_view message, FieldNumber number, const Decode& decode)
{
    std::vector<Item> decoded;
    for (const WireField& field : WireFields(message)) {
        if (field.number != number)
            continue;
        decode(field, [&](const Item& item) {
            countItems(1);
            decoded.push_back(item);
        });
    }
    return m_arena.copyList(decoded);
}

StoredShape AttributeDecoder::shape(std::string_view message)
{
    const std::optional<std::vector<std::int64_t>> sizes = shapeDims(message);
    if (!sizes)
        return {};
    countItems(sizes->size());
    const std::span<StoredDim> dims = m_arena.allocate<StoredDim>(sizes->size());
    std::ranges::transform(*sizes, dims.begin(), [](std::int64_t size) { return StoredDim{.size = size}; });
    return {true, dims};
}

FunctionRef AttributeDecoder::function(std::string_view message)
{
    checkLimit(++m_depth, limits::nesting, "levels of nesting");
    const FunctionRef named{m_arena.copy(findField(message, NameAttrList::Name).bytes)};
    if (const AttributeList arguments = attributes(message, NameAttrList::Attr); !arguments.empty())
        m_arguments[named.name.data()] = arguments;
    --m_depth;
    return named;
}

const Constant* AttributeDecoder::constant(std::string_view message)
{
    Constant* decoded = m_arena.make(Constant{.type = typeOfCode(findField(message, TensorProto::Type).asInt())});
    decoded->dims = m_arena.copyList(
        shapeDims(findField(message, TensorProto::Shape).bytes).value_or(std::vector<std::int64_t>{-1}));
    countItems(decoded->dims.size());
    if (decoded->type == DataType::String) {
        decoded->strings = strings(message, TensorProto::Strings);
        decoded->digest = stringsDigest(decoded->strings);
    } else if (const std::string_view content = findField(message, TensorProto::Content).bytes; !content.empty()) {
        decodePayload(*decoded, content, m_arena);
    } else if (bitsOf(decoded->type) > 0) {
        ListedElements elements(decoded->type);
        for (auto field = WireFields(message).begin(); field != WireFields::end() && !elements.isFull(); ++field)
            elements.add(*field);
        decodeRepeatingPayload(*decoded, std::move(elements).bytes(), m_arena);
    }
    if (bitsOf(decoded->type) > 0)
        m_storage[decoded] = tensorProtoStorage(m_file, message, {.repeatsLast = true});
    return decoded;
}

StringList AttributeDecoder::strings(std::string_view message, FieldNumber number)
{
    return items<std::string_view>(message, number,
                                   [this](const WireField& field, const auto& add) { add(m_arena.copy(field.bytes)); });
}

void AttributeDecoder::countItems(std::size_t count)
{
    checkLimit(m_itemCount += count, limits::listItems, "attributes and items in them");
}

} // namespace twinscope::tensorflow
