// Runs the tables in calls/, which hold a sound call of every op type that has a rule, with its framework's answer.
#include "engine/frameworks/Frameworks.h"
#include "engine/frameworks/keras/Dialect.h"
#include "engine/frameworks/tflite/Dialect.h"
#include "engine/shapes/RuleTable.h"
#include "engine/shapes/Shapes.h"
#include "tests/support/Files.h"
#include "tests/support/GraphText.h"
#include "tests/support/Suite.h"

#include <QHash>
#include <QRegularExpression>
#include <QSet>

#include <set>

using namespace twinscope;
using namespace twinscope::testing;

namespace {

struct RealOutput {
    QString type;
    QStringList sizes;
    QStringList values;
};

struct TabledCall {
    QString type;
    QString arguments;
    std::vector<RealOutput> outputs;
    QString told; // What the rule must tell of them.
};

struct CallTable {
    QHash<QString, QString> definitions;
    std::vector<TabledCall> calls;
};

QStringList itemsIn(const QString& list)
{
    return list.split(u',', Qt::SkipEmptyParts);
}

CallTable readCallTable(const QString& framework)
{
    static const QRegularExpression tensor(R"((\w*)(\[([^\]]*)\](?:\{([^}]*)\})?))");
    QString text = readFile(sourcePath("tests/engine/shapes/calls/" + framework + ".txt"));
    CallTable table;
    for (const QString& line : text.replace("\n    ", " ").split(u'\n', Qt::SkipEmptyParts)) {
        if (line.startsWith(u'$') || line.startsWith(u'&'))
            table.definitions.insert(line.section(" = ", 0, 0), line.section(" = ", 1));
        if (QStringLiteral("#$&").contains(line.front()))
            continue;
        const QString answer = line.section(u'|', 2, 2).trimmed();
        if (!answer.contains(u' '))
            qFatal("This row has no answer: %s", qPrintable(line));
        TabledCall call{.arguments = line.section(u'|', 1, 1).section(" -> ", 0, 0).remove("+values")};
        QStringList everything;
        for (const QRegularExpressionMatch& match : tensor.globalMatch(answer)) {
            call.outputs.push_back({match.captured(1).isEmpty() ? "float32" : match.captured(1),
                                    itemsIn(match.captured(3)), itemsIn(match.captured(4))});
            everything << match.captured(2);
        }
        call.told = line.count(u'|') > 2 ? line.section(u'|', 3).trimmed() : everything.join(u' ');
        for (const QString& type : line.section(u'|', 0, 0).split(u' ', Qt::SkipEmptyParts)) {
            call.type = type;
            table.calls.push_back(call);
        }
    }
    return table;
}

// Writes a call and all that it refers to in the notation of GraphText.h.
class CallWriter {
public:
    // With free sizes, each size of an input from 2 up is a symbol that is named after its real value: s5.
    CallWriter(const CallTable& table, bool hasFreeSizes)
        : m_table(table)
        , m_hasFreeSizes(hasFreeSizes)
    {
    }

    const QString& text() const { return m_text; }

    void addOp(const QString& name, const QString& call, const QString& outputs)
    {
        static const QRegularExpression wordPattern(R"((?:"[^"]*"|\S)+)");
        static const QRegularExpression function(R"(&\w+)");
        QStringList words;
        QStringList inputs;
        for (const QRegularExpressionMatch& match : wordPattern.globalMatch(call)) {
            const QString word = match.captured();
            if (words.isEmpty() || word.section(u'"', 0, 0).contains(u'='))
                words << word;
            else
                inputs << operand(word);
        }
        for (const QRegularExpressionMatch& match : function.globalMatch(call))
            addFunction(match.captured());
        words.first() += u'(' + inputs.join(u',') + u')';
        m_text += name + " = " + words.join(u' ') + " -> " + outputs + u'\n';
    }

private:
    bool isNew(const QString& name) { return !m_written.contains(name) && m_written.insert(name) != m_written.end(); }

    void addFunction(const QString& name)
    {
        if (!isNew(name))
            return;
        const QString definition = m_table.definitions.value(name);
        CallWriter body(m_table, m_hasFreeSizes);
        QStringList parameters = definition.section("->", 0, 0).split(u' ', Qt::SkipEmptyParts);
        for (qsizetype at = 0; at < parameters.size(); ++at)
            parameters[at] = u'%' + QString::number(at);
        QStringList results = definition.section("->", 1).split(u' ', Qt::SkipEmptyParts);
        for (QString& result : results)
            result = body.operand(result);
        m_text += "function " + name.mid(1) + u'(' + parameters.join(u',') + ") -> " + results.join(u',') + " {\n" +
                  body.text() + "}\n";
    }

    QString operand(const QString& word)
    {
        if (word == u"_" || word.startsWith(u'%'))
            return word;
        if (word.startsWith(u'^'))
            return u'^' + operand(word.mid(1));
        if (!word.startsWith(u'$')) {
            const QString name = "in" + QString::number(m_literalCount++);
            m_text += name + " = " + literal(word) + u'\n';
            return name;
        }
        if (const QString name = word.section(u':', 0, 0); isNew(name)) {
            const QString definition = m_table.definitions.value(name);
            const QString outputs = definition.section(" -> ", 1);
            addOp(name, definition.section(" -> ", 0, 0), outputs.isEmpty() ? "1" : outputs);
        }
        return word;
    }

    QString literal(const QString& word) const
    {
        static const QRegularExpression input(R"(^(\w*)\[(.*)\]$)");
        static const QRegularExpression sizeToFree(R"(\b([2-9]|\d\d+)\b)");
        if (const QRegularExpressionMatch match = input.match(word); match.hasMatch()) {
            QString sizes = match.captured(2);
            return QString("@Input -> %1<%2>")
                .arg(match.captured(1).isEmpty() ? "float32" : match.captured(1),
                     m_hasFreeSizes ? sizes.replace(sizeToFree, "s\\1") : sizes);
        }
        const QString type = word.front().isLetter() ? "" : word.contains(u'.') ? "float32" : "int64";
        const bool isNumber = !word.contains(u'{') && !word.contains(u'<');
        return "@Initializer value=" + type + (isNumber ? "<>{" + word + u'}' : word);
    }

    const CallTable& m_table;
    bool m_hasFreeSizes;
    QString m_text;
    QSet<QString> m_written;
    int m_literalCount = 0;
};

GraphPtr graphOfCall(const Dialect* dialect, const CallTable& table, const TabledCall& call, bool hasFreeSizes)
{
    // These two leave element types to their readers.
    const bool storesTypes = dialect == tensorFlowDialect || dialect == &tflite::dialect();
    QStringList outputs;
    for (const RealOutput& output : call.outputs)
        outputs << (storesTypes ? output.type + "<*>" : "_");
    CallWriter writer(table, hasFreeSizes);
    writer.addOp("op", call.type + u' ' + call.arguments, outputs.isEmpty() ? "0" : outputs.join(u','));
    return graphFromText(dialect, writer.text());
}

// Compares what inference says of a call with its real outputs.
class CallJudge {
public:
    CallJudge(const Shapes& shapes, const TabledCall& call)
        : m_shapes(shapes)
    {
        for (const Finding& finding : shapes.findings())
            faults << "has the finding " + finding.headline.text();
        const IdRange<TensorId> outputs = shapes.graph().op(opNamed(shapes.graph(), "op")).outputs;
        for (std::size_t at = 0; at < outputs.size(); ++at)
            judge(shapes.facts(outputs[at]), call.outputs[at]);
    }

    QStringList faults;
    QStringList told;

private:
    void judge(const Facts& facts, const RealOutput& real)
    {
        if (const QString type = toQString(nameOf(facts.type)); facts.type != DataType::Unknown && type != real.type)
            faults << "has the type " + type;
        if (!facts.shape.hasRank()) {
            told << "[*]";
            return;
        }
        if (facts.shape.rank() != real.sizes.size())
            faults << "has the shape " + m_shapes.text(facts.shape);
        QStringList sizes;
        for (const Dim size : facts.shape)
            sizes << judged(size, real.sizes.value(sizes.size()));
        QStringList values;
        for (const QString& value : real.values)
            values << (values.size() < std::ssize(facts.values) ? judged(facts.values[values.size()].toDim(), value)
                                                                : "?");
        told << u'[' + sizes.join(u',') + u']' + (values.isEmpty() ? "" : u'{' + values.join(u',') + u'}');
    }

    // A size that the inputs' sizes do not settle must at least be the same wherever it has the same expression.
    QString judged(Dim size, const QString& real)
    {
        const QString text = m_shapes.text(size);
        const std::optional<std::int64_t> number = valueOf(size);
        if (!number && text != u"?" && !m_realSizes.contains(text))
            m_realSizes.insert(text, real);
        if (real != (number ? QString::number(*number) : m_realSizes.value(text, real)))
            faults << QString("gives %1 for %2").arg(text, real);
        return number ? QString::number(*number) : "?";
    }

    std::optional<std::int64_t> valueOf(Dim size) const
    {
        if (!size.isSymbolic())
            return size.toInteger();
        IdVector<SymbolId, std::int64_t> values;
        for (const SymbolId id : size.symbols()) {
            if (!m_shapes.symbol(id).isNameGiven)
                return std::nullopt;
            values.resize(std::max<std::size_t>(values.size(), static_cast<std::size_t>(id) + 1));
            values[id] = std::stoll(m_shapes.symbol(id).name.substr(1));
        }
        return evaluate(size, values).toInteger();
    }

    const Shapes& m_shapes;
    QHash<QString, QString> m_realSizes;
};

} // namespace

class TestEveryRule : public QObject {
    Q_OBJECT

private slots:
    // PyTorch has no rules by op type, since its programs record every shape.
    void initTestCase_data()
    {
        QTest::addColumn<const Dialect*>("dialect");
        QTest::addColumn<QString>("framework");
        for (const Dialect* dialect : dialects()) {
            const QString framework = toQString(dialect->name()).toLower();
            if (!dialect->shapeRules().opNames().empty())
                QTest::newRow(qPrintable(framework)) << dialect << framework;
        }
    }

    void agreesWithItsFramework()
    {
        QFETCH_GLOBAL(const Dialect*, dialect);
        QFETCH_GLOBAL(QString, framework);
        const CallTable table = readCallTable(framework);
        int faultCount = 0;
        for (const TabledCall& call : table.calls) {
            for (const bool hasFreeSizes : {false, true}) {
                const ShapesPtr shapes = inferShapes(graphOfCall(dialect, table, call, hasFreeSizes));
                CallJudge judge(*shapes, call);
                if (!hasFreeSizes && judge.told.join(u' ') != call.told)
                    judge.faults << "tells " + judge.told.join(u' ') + " in place of " + call.told;
                if (!judge.faults.isEmpty()) {
                    qWarning().noquote() << call.type << "|" << call.arguments.trimmed() << "|"
                                         << (hasFreeSizes ? "with free sizes," : "it") << judge.faults.join("; ");
                    ++faultCount;
                    break;
                }
            }
        }
        QCOMPARE(faultCount, 0);
    }

    // An op whose rule changes with the opset needs a call for each of those rules.
    void hasACall()
    {
        QFETCH_GLOBAL(const Dialect*, dialect);
        QFETCH_GLOBAL(QString, framework);
        const RuleTable& rules = dialect->shapeRules();
        const CallTable table = readCallTable(framework);
        std::set<std::pair<QString, const RuleRow*>> called;
        for (const TabledCall& call : table.calls) {
            const GraphPtr graph = graphFromText(dialect, "op = " + call.type);
            called.emplace(call.type.section(u'@', 0, call.type.startsWith(u'@') ? 1 : 0),
                           rules.find(*graph->op(opNamed(*graph, "op")).type));
        }
        constexpr int beyondEveryOpset = 100;
        QStringList uncalled;
        for (const std::string& name : rules.opNames()) {
            const std::size_t colons = name.find("::");
            const std::string domain = name.substr(0, colons == std::string::npos ? 0 : colons);
            const std::string bare = name.substr(domain.empty() ? 0 : colons + 2);
            for (int opset = 0; opset < beyondEveryOpset; ++opset) {
                const RuleRow* row = rules.find({.name = bare, .domain = domain, .opset = opset});
                if (row && called.emplace(toQString(name), row).second)
                    uncalled << toQString(name);
            }
        }
        QVERIFY2(uncalled.isEmpty(), qPrintable("No call of " + uncalled.join(u' ')));
    }
};

TWINSCOPE_SUITE(TestEveryRule);
#include "TestEveryRule.moc"
