// Plants one change in the bytes of a converted file. No verdict may vouch for the outcome, and the place must be
// named.
#include "engine/containers/Wire.h"
#include "engine/frameworks/onnx/read/OnnxFields.h"
#include "engine/weights/Values.h"
#include "tests/engine/conversion/Verdicts.h"
#include "tests/support/Files.h"
#include "tests/support/Suite.h"

#include <bit>
#include <map>
#include <random>

using namespace twinscope;
using namespace twinscope::testing;

namespace {

struct Plant {
    QString description;
    std::size_t offset;
    std::string bytes; // As many as they replace.
    OpId op;
    OpId source = OpId::None; // Of a new operand.
};

class Planter {
public:
    explicit Planter(const Judged& sound, const QString& path)
        : m_sound(sound)
        , m_graph(sound.document->graph(Side::Right))
        , m_bytes(readFile(path).toStdString())
    {
    }

    std::string bytesWith(const Plant& plant) const
    {
        return std::string(m_bytes).replace(plant.offset, plant.bytes.size(), plant.bytes);
    }

    // One value of each float tensor that was learned, raised by a thousandth or so.
    std::vector<Plant> weights()
    {
        std::vector<Plant> plants;
        for (const Weight& weight : m_sound.document->weights.right().weights) {
            const std::int64_t count = elementCountOf(weight.tensor.dims).value_or(0);
            if (weight.isSetting || weight.tensor.type != DataType::Float32 || !isComputedWith(weight.ops.front()))
                continue;
            const ValueRun one{static_cast<std::int64_t>(m_random() % count), 1};
            const auto value = static_cast<float>(valuesOf(weight.tensor, std::span(&one, 1))->front());
            const std::size_t offset = m_bytes.find(bytesOf(value));
            if (offset == m_bytes.rfind(bytesOf(value)) && offset != std::string::npos)
                plants.push_back({QString::fromStdString(weight.tensor.name), offset, bytesOf(value + 0.002F),
                                  m_graph.uses(m_graph.op(weight.ops.front()).outputs[0]).front().op});
        }
        return plants;
    }

    // Of ONNX alone: other types, settings and operands.
    std::vector<Plant> nodes()
    {
        std::vector<Plant> plants;
        forEachMessage(findField(m_bytes, onnx::ModelField::Graph).bytes, onnx::GraphField::Node,
                       [&](std::string_view node) {
                           const IdRange<OpId> all = m_graph.ops();
                           const OpId id = *std::ranges::find(all, findField(node, onnx::NodeField::Name).bytes,
                                                              [&](OpId each) { return m_graph.op(each).name; });
                           if (!carriesData(id))
                               return;
                           addType(plants, id, findField(node, onnx::NodeField::OpType).bytes);
                           forEachMessage(node, onnx::NodeField::Attribute,
                                          [&](std::string_view attribute) { addSetting(plants, id, attribute); });
                           std::size_t input = 0;
                           forEachMessage(node, onnx::NodeField::Input,
                                          [&](std::string_view name) { addOperand(plants, id, input++, name); });
                       });
        return plants;
    }

private:
    static std::string bytesOf(float value)
    {
        const auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
        return {bytes.begin(), bytes.end()};
    }

    std::size_t offsetOf(std::string_view part) const { return part.data() - m_bytes.data(); }

    const OpGroup* groupOf(OpId id) const
    {
        const auto found = std::ranges::find_if(m_sound.conversion.groups, [&](const OpGroup& group) {
            return std::ranges::count(group.ops.right, id) > 0;
        });
        return found == m_sound.conversion.groups.end() ? nullptr : &*found;
    }

    bool carriesData(OpId id) const { return groupOf(id) != nullptr; }

    bool isComputedWith(OpId stored) const
    {
        const std::span<const Use> uses = m_graph.uses(m_graph.op(stored).outputs[0]);
        return !uses.empty() && carriesData(uses.front().op);
    }

    void addType(std::vector<Plant>& plants, OpId id, std::string_view type) const
    {
        static const std::map<std::string_view, std::string> others = {
            {"Relu", "Tanh"}, {"Tanh", "Relu"}, {"Add", "Sub"},        {"Mul", "Add"},
            {"Div", "Mul"},   {"Erf", "Sin"},   {"Softmax", "Sigmoid"}};
        if (const auto other = others.find(type); other != others.end())
            plants.push_back({toQString(type) + " to " + toQString(other->second), offsetOf(type), other->second, id});
    }

    void addSetting(std::vector<Plant>& plants, OpId id, std::string_view attribute)
    {
        const std::string_view name = findField(attribute, onnx::AttributeField::Name).bytes;
        std::vector<WireField> numbers;
        for (const WireField& field : WireFields(attribute)) {
            if (field.number == onnx::AttributeField::Float || field.number == onnx::AttributeField::Int ||
                field.number == onnx::AttributeField::Ints)
                numbers.push_back(field);
        }
        const auto plant = [&](const WireField& field, const std::string& bytes) {
            plants.push_back({toQString(name), offsetOf(field.whole) + 1, bytes, id});
        };
        if (name == "epsilon" || name == "alpha" || name == "beta")
            plant(numbers.front(), bytesOf(numbers.front().asFloat() * 1.5F));
        else if (name == "strides" || name == "dilations" || name == "pads")
            plant(numbers.at(m_random() % 2), std::string(1, static_cast<char>(numbers.front().value + 1)));
        else if (name == "axis" && m_graph.op(id).kind == OpKind::Softmax && numbers.front().value == 1)
            plant(numbers.front(), std::string(1, '\0'));
        else if (name == "perm" && numbers.size() == 4 && swapsEqualSizes(id))
            plant(numbers[2], std::string{static_cast<char>(numbers[3].value), numbers[3].whole[0],
                                          static_cast<char>(numbers[2].value)});
    }

    bool swapsEqualSizes(OpId id) const
    {
        const Shape& shape = m_sound.document->shapes(Side::Right).shape(m_graph.op(id).outputs[0]);
        return shape[2] == shape[3];
    }

    // An earlier result of the same shape, from another group.
    void addOperand(std::vector<Plant>& plants, OpId id, std::size_t input, std::string_view name)
    {
        const Shapes& shapes = m_sound.document->shapes(Side::Right);
        const TensorId old = m_graph.op(id).inputs[input];
        std::vector<TensorId> others;
        for (const TensorId each : m_graph.tensors()) {
            const OpId producer = m_graph.producer(each);
            if (old != TensorId::None && carriesData(m_graph.producer(old)) && carriesData(producer) && producer < id &&
                groupOf(producer) != groupOf(m_graph.producer(old)) && shapes.hash(each) == shapes.hash(old) &&
                m_graph.op(producer).category() != OpCategory::Layout)
                others.push_back(each);
        }
        if (!others.empty()) {
            const TensorId chosen = others[m_random() % others.size()];
            const std::string other = m_graph.tensorName(chosen);
            plants.push_back({"operand to " + toQString(other), offsetOf(name), other, id, m_graph.producer(chosen)});
        }
    }

    const Judged& m_sound;
    const Graph& m_graph;
    const std::string m_bytes;
    std::mt19937 m_random{19};
};

} // namespace

class TestPlantedChanges : public QObject {
    Q_OBJECT

    // The edited op, one that is wired to it, or one of the left ops that those stood for.
    static bool namesPlace(const Judged& sound, const Judged& changed, const Plant& plant)
    {
        const OpId op = plant.op;
        std::vector<OpRef> near = {{Side::Right, op}, {Side::Right, plant.source}};
        for (const Link& link : sound.document->analysis(Side::Right).flow().consumers(op))
            near.push_back({Side::Right, link.op});
        for (const Link& link : sound.document->analysis(Side::Right).flow().producers(op))
            near.push_back({Side::Right, link.op});
        const std::vector<OpRef> right = near;
        for (const OpGroup& group : sound.conversion.groups) {
            if (std::ranges::any_of(right,
                                    [&](OpRef each) { return std::ranges::count(group.ops.right, each.op) > 0; }))
                std::ranges::transform(group.ops.left, std::back_inserter(near), [](OpId id) {
                    return OpRef{Side::Left, id};
                });
        }
        const Findings& findings = changed.conversion.findings;
        return !findings.empty() &&
               std::ranges::find_first_of(findings.front().ops, near) != findings.front().ops.end();
    }

private slots:
    void isNeverVouchedFor_data()
    {
        QTest::addColumn<QString>("left");
        QTest::addColumn<QString>("right");
        QTest::addColumn<int>("fewestPlants");
        for (const QString name : {"convolutional", "attending"})
            QTest::newRow(qPrintable(name))
                << dataPath("conversion/" + name + ".pt2") << dataPath("conversion/" + name + ".onnx") << 25;
        QTest::newRow("Keras to TFLite") << dataPath("conversion/mobile.keras") << dataPath("conversion/mobile.tflite")
                                         << 3;
        QTest::newRow("an unrolled loop")
            << dataPath("conversion/frames.keras") << dataPath("conversion/frames.tflite") << 2;
    }

    void isNeverVouchedFor()
    {
        QFETCH(QString, left);
        QFETCH(QString, right);
        QFETCH(int, fewestPlants);
        const Judged sound(left, right);
        QVERIFY2(sound.conversion.verdict == Verdict::Equivalent, qPrintable(sound.headline()));
        Planter planter(sound, right);
        std::vector<Plant> plants = planter.weights();
        if (right.endsWith(".onnx"))
            std::ranges::copy(planter.nodes(), std::back_inserter(plants));
        QVERIFY2(std::ssize(plants) >= fewestPlants, qPrintable(QString::number(plants.size())));
        QStringList failures;
        int differentCount = 0;
        for (const Plant& plant : plants) {
            const QString path = scratchPath(QString("changed-%1").arg(&plant - plants.data()));
            const Judged changed(left, writeFile(path, QByteArray::fromStdString(planter.bytesWith(plant))));
            differentCount += changed.conversion.verdict == Verdict::Different ? 1 : 0;
            if (changed.conversion.verdict < Verdict::Unknown || !namesPlace(sound, changed, plant))
                failures << sound.nameOf({Side::Right, plant.op}) + ", " + plant.description + ": " +
                                changed.headline();
        }
        QVERIFY2(failures.isEmpty(), qPrintable(failures.join(u'\n')));
        QVERIFY2(differentCount * 5 >= std::ssize(plants) * 4, qPrintable(QString::number(differentCount)));
    }
};

TWINSCOPE_SUITE(TestPlantedChanges);
#include "TestPlantedChanges.moc"
