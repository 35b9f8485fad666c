#include "tests/support/GraphText.h"

#include "engine/graph/GraphBuilder.h"
#include "engine/graph/OpIds.h"
#include "tests/support/Dialects.h"

#include <charconv>

namespace twinscope::testing {
namespace {

constexpr int defaultOnnxOpset = 21;

template <typename Number>
std::optional<Number> numberIn(std::string_view word)
{
    Number number{};
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    return error == std::errc() && end == word.data() + word.size() ? std::optional(number) : std::nullopt;
}

// "name:1" is output 1 of name, and "name" is output 0.
std::pair<std::string_view, std::size_t> splitOutput(std::string_view reference)
{
    const std::size_t colon = reference.rfind(':');
    const auto output = numberIn<std::size_t>(reference.substr(colon + 1));
    if (colon == std::string_view::npos || !output)
        return {reference, 0};
    return {reference.substr(0, colon), *output};
}

// Reads words, punctuation and attribute values.
class ValueScanner {
public:
    ValueScanner(Arena& arena, std::string_view text)
        : m_arena(arena)
        , m_rest(arena.copy(text))
    {
    }

    [[noreturn]] void fail(const char* expected) const
    {
        qFatal("Graph text: expected %s before \"%s\"", expected, std::string(m_rest.substr(0, 60)).c_str());
    }

    bool sees(std::string_view token)
    {
        m_rest.remove_prefix(std::min(m_rest.find_first_not_of(" \t"), m_rest.size()));
        return m_rest.starts_with(token);
    }

    bool takes(std::string_view token)
    {
        const bool isThere = sees(token);
        m_rest.remove_prefix(isThere ? token.size() : 0);
        return isThere;
    }

    void expect(const char* token)
    {
        if (!takes(token))
            fail(token);
    }

    bool atEnd() { return sees("") && m_rest.empty(); }
    bool atEndOfStatement() { return atEnd() || sees("\n") || sees(";") || sees("}"); }

    std::string_view word()
    {
        const bool isQuoted = takes("\"");
        const std::string_view found = m_rest.substr(0, m_rest.find_first_of(isQuoted ? "\"" : " \t\n;,=()[]<>{}"));
        m_rest.remove_prefix(found.size());
        if (isQuoted)
            expect("\"");
        else if (found.empty())
            fail("a word");
        return found;
    }

    std::vector<std::string_view> wordsUntil(std::string_view closer)
    {
        std::vector<std::string_view> words;
        for (; !takes(closer); takes(","))
            words.push_back(word());
        return words;
    }

    // After its opening bracket.
    StoredShape shape()
    {
        if (takes("*>"))
            return {};
        std::vector<StoredDim> dims;
        for (const std::string_view dim : wordsUntil(">")) {
            const auto size = numberIn<std::int64_t>(dim);
            dims.push_back({size.value_or(-1), size || dim == "?" ? std::string_view() : dim});
        }
        return {true, m_arena.copyList(dims)};
    }

    AttributeValue value()
    {
        if (takes("["))
            return list();
        if (takes("<"))
            return shape();
        if (takes("&"))
            return FunctionRef{word()};
        if (sees("\""))
            return word();
        const std::string_view text = word();
        if (const auto integer = numberIn<std::int64_t>(text))
            return *integer;
        if (const auto real = numberIn<double>(text))
            return *real;
        if (text == "true" || text == "false")
            return text == "true";
        if (text == "None")
            return {};
        if (const DataType type = dataTypeNamed(text); type != DataType::Unknown)
            return m_rest.starts_with('<') || m_rest.starts_with('{') ? AttributeValue(constant(type)) : type;
        return text;
    }

private:
    template <typename Item>
    std::span<const Item> listOf(const std::vector<AttributeValue>& values)
    {
        std::vector<Item> items;
        items.reserve(values.size());
        for (const AttributeValue& item : values) {
            if (!std::holds_alternative<Item>(item))
                fail("a list of one kind");
            items.push_back(std::get<Item>(item));
        }
        return m_arena.copyList(items);
    }

    AttributeValue list()
    {
        std::vector<AttributeValue> items;
        for (; !takes("]"); takes(","))
            items.push_back(takes("None") ? noneInList : value());
        const AttributeValue first = items.empty() ? AttributeValue() : items.front();
        if (std::holds_alternative<double>(first))
            return listOf<double>(items);
        if (std::holds_alternative<std::string_view>(first))
            return listOf<std::string_view>(items);
        if (std::holds_alternative<DataType>(first))
            return listOf<DataType>(items);
        if (std::holds_alternative<StoredShape>(first))
            return listOf<StoredShape>(items);
        if (std::holds_alternative<FunctionRef>(first))
            return listOf<FunctionRef>(items);
        return listOf<std::int64_t>(items);
    }

    template <typename Number>
    std::span<const Number> numbers(const std::vector<std::string_view>& words)
    {
        std::vector<Number> parsed;
        for (const std::string_view text : words) {
            const auto number = numberIn<Number>(text);
            if (!number)
                fail("numbers");
            parsed.push_back(*number);
        }
        return m_arena.copyList(parsed);
    }

    const Constant* constant(DataType type)
    {
        const bool hasDims = takes("<");
        const auto dims = hasDims ? wordsUntil(">") : std::vector<std::string_view>();
        const auto items = takes("{") ? wordsUntil("}") : std::vector<std::string_view>();
        Constant made{.type = type};
        made.dims = hasDims ? numbers<std::int64_t>(dims)
                            : m_arena.copyList(std::array{static_cast<std::int64_t>(items.size())});
        if (type == DataType::String)
            made.strings = m_arena.copyList(items);
        else if (isFloat(type))
            made.floats = numbers<double>(items);
        else
            made.ints = numbers<std::int64_t>(items);
        for (const std::string_view item : items)
            made.digest = hashMix(made.digest, hashText(item));
        return m_arena.make(made);
    }

    Arena& m_arena;
    std::string_view m_rest;
};

class GraphTextParser {
public:
    GraphTextParser(const Dialect* dialect, const std::string& text)
        : m_dialect(dialect)
        , m_builder(*dialect)
        , m_scanner(m_builder.arena(), text)
    {
    }

    GraphPtr parse() &&
    {
        m_drafts.push_back({.body = &m_builder.top()});
        readStatements(m_drafts.front());
        if (!m_scanner.atEnd())
            m_scanner.fail("the end");
        for (Draft& draft : m_drafts)
            connect(draft);
        for (Draft& draft : m_drafts) {
            for (const OpId id : draft.body->ops())
                addCalls(*draft.body, id);
        }
        return std::move(m_builder).finish();
    }

private:
    struct Draft {
        BodyBuilder* body = nullptr;
        FlatMap<std::string_view, OpId> ops;
        IdVector<OpId, std::vector<std::string_view>> inputs;
        std::vector<std::string_view> results;
        std::int32_t nodeCount = 0;
    };

    void readStatements(Draft& draft)
    {
        while (!m_scanner.atEnd() && !m_scanner.takes("}")) {
            if (m_scanner.takes("\n") || m_scanner.takes(";"))
                continue;
            if (m_scanner.takes("function ")) {
                readFunction();
            } else if (m_scanner.takes("->")) {
                for (; !m_scanner.atEndOfStatement(); m_scanner.takes(","))
                    draft.results.push_back(m_scanner.word());
            } else {
                readOp(draft);
            }
        }
    }

    void readFunction()
    {
        Draft& draft = m_drafts.emplace_back(Draft{.body = &m_builder.define(m_scanner.word())});
        m_scanner.expect("(");
        for (const std::string_view name : m_scanner.wordsUntil(")")) {
            const OpId id = add(draft, name, {.type = m_builder.opType(syntheticType::parameter)}, {}, {nullptr});
            draft.body->parameters.push_back(draft.body->op(id).outputs[0]);
        }
        m_scanner.expect("->");
        draft.results = m_scanner.wordsUntil("{");
        readStatements(draft);
    }

    void readOp(Draft& draft)
    {
        const std::string_view key = m_scanner.word();
        m_scanner.expect("=");
        Op op{.type = readType()};
        const auto inputs = m_scanner.takes("(") ? m_scanner.wordsUntil(")") : std::vector<std::string_view>();
        std::vector<const Attribute*> attributes;
        while (!m_scanner.atEndOfStatement() && !m_scanner.sees("->")) {
            const std::string_view name = m_scanner.word();
            m_scanner.expect("=");
            const AttributeValue value = m_scanner.value();
            if (op.type->name == "null" && name == "input")
                op.kind = OpKind::Input;
            else
                attributes.push_back(m_builder.arena().make(Attribute{name, value}));
        }
        op.attributes = m_builder.arena().copyList(attributes);
        add(draft, key, op, inputs, readOutputs());
    }

    const OpType* readType()
    {
        std::string_view name = m_scanner.word();
        std::string_view domain;
        int opset = m_dialect == onnxDialect && !name.starts_with('@') ? defaultOnnxOpset : 0;
        if (const std::size_t colons = name.find("::"); colons != std::string_view::npos) {
            domain = name.substr(0, colons);
            name.remove_prefix(colons + 2);
        }
        if (const std::size_t at = name.find('@', 1); at != std::string_view::npos) {
            opset = numberIn<int>(name.substr(at + 1)).value_or(0);
            name = name.substr(0, at);
        }
        return m_builder.opType(name, domain, opset);
    }

    std::vector<const StoredType*> readOutputs()
    {
        if (!m_scanner.takes("->"))
            return {nullptr};
        std::vector<const StoredType*> outputs;
        for (; !m_scanner.atEndOfStatement(); m_scanner.takes(",")) {
            const std::string_view type = m_scanner.word();
            if (const auto count = numberIn<std::size_t>(type))
                return std::vector<const StoredType*>(*count);
            const StoredType stored{.type = dataTypeNamed(type),
                                    .shape = m_scanner.takes("<") ? m_scanner.shape() : StoredShape()};
            outputs.push_back(type == "_" ? nullptr : m_builder.arena().make(stored));
        }
        return outputs;
    }

    OpId add(Draft& draft, std::string_view key, const Op& described, const std::vector<std::string_view>& inputs,
             const std::vector<const StoredType*>& outputs)
    {
        Op op = described;
        op.name = key.substr(0, key.find('#'));
        op.position = op.type->name.starts_with('@') ? -1 : draft.nodeCount++;
        draft.body->placeByPath(op, op.name);
        const OpId id = draft.body->addOp(op, outputs.size());
        for (std::size_t at = 0; at < outputs.size(); ++at) {
            Tensor& tensor = draft.body->tensor(draft.body->op(id).outputs[at]);
            tensor.stored = outputs[at];
            if (m_dialect != tensorFlowDialect && at == 0)
                tensor.name = key;
        }
        draft.ops.tryEmplace(key, id);
        draft.inputs.push_back(inputs);
        return id;
    }

    static OpId opFor(const Draft& draft, std::string_view key)
    {
        if (!draft.ops.contains(key))
            qFatal("Graph text: no op is named \"%s\"", std::string(key).c_str());
        return *draft.ops.find(key);
    }

    static TensorId tensorFor(const Draft& draft, std::string_view reference)
    {
        if (reference == "_")
            return TensorId::None;
        const auto [key, output] = splitOutput(reference);
        const IdRange<TensorId> outputs = draft.body->op(opFor(draft, key)).outputs;
        if (output >= outputs.size())
            qFatal("Graph text: there is no output \"%s\"", std::string(reference).c_str());
        return outputs[output];
    }

    void connect(Draft& draft)
    {
        for (const OpId id : draft.body->ops()) {
            std::vector<TensorId> inputs;
            std::vector<OpId> controlInputs;
            for (const std::string_view input : draft.inputs[id]) {
                if (input.starts_with('^'))
                    controlInputs.push_back(opFor(draft, input.substr(1)));
                else
                    inputs.push_back(tensorFor(draft, input));
            }
            draft.body->op(id).inputs = m_builder.arena().copyList(inputs);
            draft.body->op(id).controlInputs = m_builder.arena().copyList(controlInputs);
        }
        for (const std::string_view result : draft.results)
            draft.body->results.push_back(tensorFor(draft, result));
    }

    static BodyRole roleOf(std::string_view attribute)
    {
        if (attribute == "cond")
            return BodyRole::LoopCondition;
        if (attribute == "body")
            return BodyRole::LoopBody;
        return attribute.find("branch") == std::string_view::npos ? BodyRole::Call : BodyRole::Branch;
    }

    template <typename Tensors>
    static std::vector<TensorId> alignedAtEnd(const Tensors& tensors, std::size_t count)
    {
        std::vector<TensorId> aligned(count, TensorId::None);
        for (std::size_t back = 1; back <= std::min(count, tensors.size()); ++back)
            aligned[count - back] = tensors[tensors.size() - back];
        return aligned;
    }

    void addCalls(BodyBuilder& body, OpId id)
    {
        const Op& op = body.op(id);
        for (const Attribute* attribute : op.attributes) {
            FunctionList functions;
            if (const auto* one = std::get_if<FunctionRef>(&attribute->value))
                functions = {one, 1};
            else if (const auto* many = std::get_if<FunctionList>(&attribute->value))
                functions = *many;
            const BodyRole role = roleOf(attribute->name);
            for (const FunctionRef& function : functions) {
                const auto callee = std::ranges::find_if(
                    m_drafts, [&](const Draft& draft) { return draft.body->name() == function.name; });
                if (callee == m_drafts.end())
                    continue;
                const std::size_t resultCount = role == BodyRole::LoopCondition ? 0 : callee->results.size();
                body.calls.push_back({id, callee->body, role, attribute->name,
                                      alignedAtEnd(op.inputs, callee->body->parameters.size()),
                                      alignedAtEnd(op.outputs, resultCount)});
            }
        }
    }

    const Dialect* m_dialect;
    GraphBuilder m_builder;
    ValueScanner m_scanner;
    std::deque<Draft> m_drafts;
};

} // namespace

GraphPtr graphFromText(const Dialect* dialect, const QString& text)
{
    return GraphTextParser(dialect, text.toStdString()).parse();
}

OpId opNamed(const Graph& graph, const QString& name)
{
    const std::string wanted = name.toStdString();
    for (const OpId id : graph.ops()) {
        if (qualifiedName(graph, id) == wanted)
            return id;
    }
    qFatal("The graph has no op named \"%s\"", wanted.c_str());
}

TensorId tensorNamed(const Graph& graph, const QString& name)
{
    const std::string reference = name.toStdString();
    const auto [opName, output] = splitOutput(reference);
    return graph.op(opNamed(graph, QString::fromStdString(std::string(opName)))).outputs[output];
}

QString repeatedLines(const QString& line, int count)
{
    QString text;
    for (int at = 0; at < count; ++at)
        text += QString(line).replace("%1", QString::number(at)).replace("%2", QString::number(at + 1)) + u'\n';
    return text;
}

} // namespace twinscope::testing
