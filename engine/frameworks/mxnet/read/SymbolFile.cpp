#include "engine/frameworks/mxnet/read/SymbolFile.h"

#include "engine/base/FlatMap.h"
#include "engine/containers/FileBytes.h"
#include "engine/containers/Json.h"
#include "engine/containers/JsonList.h"
#include "engine/frameworks/mxnet/read/AttributeParser.h"

#include <QJsonArray>
#include <QJsonObject>

#include <array>

namespace twinscope::mxnet {
namespace {

using namespace Qt::StringLiterals;

// Before MXNet 0.9 these notes had no underscores around them.
constexpr std::array<std::string_view, 5> oldNotes = {"ctx_group", "lr_mult", "wd_mult", "force_mirroring",
                                                      "mirror_stage"};

class SymbolParser {
public:
    SymbolParser(Arena& arena, std::stop_token stop, std::size_t mostAttributes)
        : m_arena(arena)
        , m_stop(std::move(stop))
        , m_mostAttributes(mostAttributes)
    {
    }

    // `leading` are the first nodes, which are still pieces of the file's `text`.
    Symbol parseSymbol(const QJsonObject& json, std::size_t depth, std::span<const std::string_view> leading = {},
                       std::string_view text = {})
    {
        checkLimit(depth, limits::nesting, "levels of subgraphs");
        checkLimit(m_subgraphCount += depth > 0 ? 1 : 0, limits::graphsInFile, "subgraphs");
        if (!json["nodes"_L1].isArray())
            throw ReadError{"it is JSON, but has no list of nodes as an MXNet symbol does",
                            "Give the -symbol.json file that MXNet saved."};
        const QJsonArray nodes = json["nodes"_L1].toArray();
        const QJsonArray outputTotals = json["node_row_ptr"_L1].toArray();
        const qsizetype count = std::ssize(leading) + nodes.size();
        checkLimit(m_nodeCount += count, limits::fileOps, "ops");
        Symbol symbol;
        symbol.nodes.reserve(count);
        for (qsizetype at = 0; at < count; ++at) {
            checkStop(m_stop);
            const QJsonObject item = at < std::ssize(leading) ? parseJsonPiece(leading[at], text)
                                                              : nodes[at - std::ssize(leading)].toObject();
            Node& node = symbol.nodes.emplace_back(parseNode(item, at, depth));
            if (outputTotals.size() == count + 1)
                node.statedOutputs = std::int64_t{outputTotals[at + 1].toInt()} - outputTotals[at].toInt();
        }
        symbol.heads = parseOutputs(json["heads"_L1], -1);
        return symbol;
    }

private:
    Node parseNode(const QJsonObject& json, qsizetype position, std::size_t depth)
    {
        const QString type = json["op"_L1].toString();
        if (type.isEmpty())
            throw ReadError{u"node %1 has no \"op\", so this is no MXNet symbol"_s.arg(position),
                            "Give the -symbol.json file that MXNet saved."};
        const auto [known, isNew] = m_types.tryEmplace(type);
        if (isNew) {
            known->name = m_arena.copy(type.toStdString());
            known->schema = findSchema(known->name);
        }
        Node node{.type = known->name,
                  .name = m_arena.copy(json["name"_L1].toString().toStdString()),
                  .schema = known->schema};
        node.attributes = parseAttributes(json, node);
        node.inputs = parseOutputs(json["inputs"_L1], position);
        for (const QJsonValue subgraph : json["subgraphs"_L1].toArray())
            node.subgraphs.push_back(parseSymbol(subgraph.toObject(), depth + 1));
        return node;
    }

    // `position` is that of the node whose inputs these are, or -1 for the heads.
    std::vector<NodeOutput> parseOutputs(const QJsonValue& json, qsizetype position)
    {
        const QJsonArray items = json.toArray();
        checkLimit(m_edgeCount += items.size(), limits::fileEdges, "edges");
        std::vector<NodeOutput> outputs;
        outputs.reserve(items.size());
        for (const QJsonValue item : items) {
            if (!item[0].isDouble() || !item[1].isDouble())
                throwDamaged((position < 0 ? u"a head"_s : u"an input of node %1"_s.arg(position)) +
                             " is not of the form [node, output]");
            outputs.push_back({item[0].toInteger(-1), item[1].toInteger(-1)});
        }
        return outputs;
    }

    AttributeList parseAttributes(const QJsonObject& json, const Node& node)
    {
        std::vector<const Attribute*> attributes;
        for (const QLatin1StringView spelling : {"attrs"_L1, "param"_L1, "attr"_L1}) {
            const QJsonObject group = json[spelling].toObject();
            checkLimit(m_attributeCount += group.size(), m_mostAttributes, "attributes");
            for (auto entry = group.begin(); entry != group.end(); ++entry) {
                const Attribute* attribute = share(node.schema, entry.key(), entry.value().toVariant().toString());
                // A variable that an op made for itself carries a copy of that op's parameters.
                if (!node.isVariable() || attribute->name.starts_with("__"))
                    attributes.push_back(attribute);
            }
        }
        std::ranges::stable_sort(attributes, {}, &Attribute::name);
        const auto shareName = [](const Attribute* a, const Attribute* b) { return a->name == b->name; };
        attributes.erase(std::unique(attributes.begin(), attributes.end(), shareName), attributes.end());
        return m_arena.copyList(attributes);
    }

    const Attribute* share(const OpSchema* schema, const QString& key, const QString& text)
    {
        const Attribute*& shared = m_attributes[{schema, key, text}];
        if (!shared) {
            std::string name = key.toStdString();
            if (std::ranges::count(oldNotes, name) > 0)
                name = "__" + name + "__";
            const AttributeValue* like = schema ? schema->valueLike(name) : nullptr;
            shared = m_arena.make(Attribute{m_arena.copy(name), parseAttribute(text.toStdString(), m_arena, like)});
        }
        return shared;
    }

    struct KnownType {
        std::string_view name;
        const OpSchema* schema = nullptr;
    };
    struct Spelling {
        const OpSchema* schema;
        QString key;
        QString text;
        bool operator==(const Spelling&) const = default;
    };
    struct SpellingHash {
        std::size_t operator()(const Spelling& spelling) const { return qHashMulti(0, spelling.key, spelling.text); }
    };

    Arena& m_arena;
    std::stop_token m_stop;
    std::size_t m_mostAttributes;
    FlatMap<QString, KnownType> m_types;
    FlatMap<Spelling, const Attribute*, SpellingHash> m_attributes;
    std::size_t m_subgraphCount = 0;
    std::size_t m_nodeCount = 0;
    std::size_t m_edgeCount = 0;
    std::size_t m_attributeCount = 0;
};

} // namespace

bool isSymbolFile(std::string_view bytes)
{
    constexpr std::size_t longestStart = 256;
    const std::string_view text = withoutByteOrderMark(bytes).substr(0, longestStart);
    const QByteArray start = QByteArray(text.data(), std::ssize(text)).simplified().replace(" ", "");
    // MXNet writes the nodes first, and a tool that sorts the keys writes arg_nodes first.
    return std::ranges::any_of(std::array{"nodes", "arg_nodes", "node_row_ptr", "heads", "attrs"},
                               [&](const char* key) { return start.startsWith("{\""_ba + key + '"'); });
}

SymbolFile parseSymbolFile(std::string_view bytes, Arena& arena, const std::stop_token& stop,
                           std::size_t mostAttributes)
{
    const std::string_view text = withoutByteOrderMark(bytes);
    const JsonList nodes = splitJsonList(text, "nodes", stop);
    const QJsonObject json = parseJsonObject(nodes.rest);
    const QJsonValue notes = json["attrs"_L1]; // Each is a type and a value: ["int", 10200].
    return {.symbol = SymbolParser(arena, stop, mostAttributes).parseSymbol(json, 0, nodes.leadingItems, text),
            .version = notes["mxnet_version"_L1][1].toInt(),
            .predatesNnvm = json["nodes"_L1][0]["backward_source_id"_L1].isDouble(),
            .usesNumpyShapes = notes["is_np_shape"_L1][1].toInt() != 0};
}

} // namespace twinscope::mxnet
