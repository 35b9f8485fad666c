// Decodes attributes, shapes and tensors into a graph's arena.
#pragma once

#include "engine/base/Arena.h"
#include "engine/base/FlatMap.h"
#include "engine/formats/ModelFile.h"
#include "engine/frameworks/tensorflow/read/Messages.h"
#include "engine/graph/Attribute.h"
#include "engine/weights/DataFile.h"

namespace twinscope::tensorflow {

// Longer entries seldom repeat, and hashing one would read its weights.
inline constexpr std::size_t longestSharedEntry = 512;

// Of a TensorShapeProto; -1 is an unknown size. Empty for an unknown rank.
std::optional<std::vector<std::int64_t>> shapeDims(std::string_view shape);

class AttributeDecoder {
public:
    AttributeDecoder(Arena& arena, MappedFile file);

    // From an entry of a map of attributes. Equal entries give the same attribute, so their bytes must outlive this.
    const Attribute* attribute(std::string_view entry);
    AttributeList attributes(std::string_view message, FieldNumber map);
    AttributeValue value(std::string_view attrValue);

    // The attributes that were given together with a function's name.
    AttributeList argumentsOf(FunctionRef function) const { return m_arguments.valueOr(function.name.data(), {}); }

    ConstantStorage takeStorage() { return std::move(m_storage); }

private:
    AttributeValue list(std::string_view message);
    template <typename Item, typename Decode>
    std::span<const Item> items(std::string_view message, FieldNumber number, const Decode& decode);
    StoredShape shape(std::string_view message);
    FunctionRef function(std::string_view message);
    const Constant* constant(std::string_view message);
    StringList strings(std::string_view message, FieldNumber number);
    void countItems(std::size_t count);

    Arena& m_arena;
    MappedFile m_file;
    ConstantStorage m_storage;
    FlatMap<std::string_view, const Attribute*> m_known;
    FlatMap<const char*, AttributeList> m_arguments; // By the name's address, which is one for each mention.
    std::size_t m_itemCount = 0;
    std::size_t m_depth = 0;
};

} // namespace twinscope::tensorflow
