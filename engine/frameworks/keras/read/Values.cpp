#include "engine/frameworks/keras/read/Values.h"

#include "engine/base/Hash.h"
#include "engine/containers/FormatLimits.h"
#include "engine/containers/Payload.h"
#include "engine/frameworks/keras/read/Spellings.h"
#include "engine/weights/Layouts.h"

#include <QJsonDocument>

namespace twinscope::keras {
namespace {

void flattenInto(const QJsonValue& value, std::vector<QJsonValue>& leaves)
{
    const QJsonValue plain = unwrapped(value);
    if (!plain.isArray()) {
        leaves.push_back(plain);
        return;
    }
    for (const QJsonValue item : plain.toArray())
        flattenInto(item, leaves);
}

bool isWhole(const QJsonValue& value)
{
    return value.isDouble() && value.toInteger(0) == value.toInteger(1);
}

QString compactText(const QJsonValue& value)
{
    const QByteArray list = QJsonDocument(QJsonArray{value}).toJson(QJsonDocument::Compact);
    return QString::fromUtf8(list.mid(1, list.size() - 2));
}

// An object as Python would build it, without the names and ids that differ from run to run: L2(l2=0.01).
QString objectText(const QJsonValue& value)
{
    if (value.isArray()) {
        QStringList items;
        for (const QJsonValue item : value.toArray())
            items << objectText(item);
        return u'[' + items.join(", ") + u']';
    }
    const QJsonValue config = value[u"config"];
    if (!value[u"class_name"].isString() || config.isString())
        return config.toString(compactText(value));
    QStringList arguments;
    const QJsonObject members = config.toObject();
    for (auto member = members.begin(); member != members.end(); ++member) {
        if (!member.value().isNull() && member.key() != u"name" && member.key() != u"dtype" &&
            member.key() != u"trainable")
            arguments << member.key() + u'=' + objectText(member.value());
    }
    return value[u"class_name"].toString() + (arguments.isEmpty() ? QString() : u'(' + arguments.join(", ") + u')');
}

AttributeValue listValueOf(const QJsonValue& list, Arena& arena)
{
    std::vector<QJsonValue> leaves;
    flattenInto(list, leaves);
    const auto converted = [&](auto convert) {
        const auto items = arena.allocate<decltype(convert(QJsonValue()))>(leaves.size());
        std::ranges::transform(leaves, items.begin(), convert);
        return items;
    };
    if (std::ranges::all_of(leaves, [](const QJsonValue& leaf) { return leaf.isNull() || isWhole(leaf); }))
        return IntList(converted([](const QJsonValue& leaf) -> std::int64_t { return leaf.toInteger(noneInList); }));
    if (std::ranges::all_of(leaves, [](const QJsonValue& leaf) { return numberIn(leaf).has_value(); }))
        return FloatList(converted([](const QJsonValue& leaf) { return numberIn(leaf).value_or(0); }));
    if (std::ranges::all_of(leaves, &QJsonValue::isString))
        return StringList(converted([&](const QJsonValue& leaf) { return arena.copy(textOf(leaf)); }));
    return arena.copy(objectText(list).toStdString());
}

AttributeValue attributeValueOf(const QJsonValue& wrapped, Arena& arena)
{
    const QJsonValue value = unwrapped(wrapped);
    if (value.isBool())
        return value.toBool();
    if (isWhole(value))
        return std::int64_t{value.toInteger()};
    if (const std::optional<double> number = numberIn(value))
        return *number;
    if (value.isArray())
        return listValueOf(value, arena);
    return arena.copy(value.isString() ? textOf(value) : objectText(value).toStdString());
}

// Bytecode is never decoded. A digest lets two files be compared.
QString functionText(const QJsonValue& function)
{
    const QJsonValue code = function[u"class_name"] == "__lambda__" ? function[u"config"] : unwrapped(function);
    if (code.isString() || code[u"config"].isString())
        return code.toString(code[u"config"].toString());
    return "bytecode " + QString::number(hashText(compactText(code).toStdString()) & 0xffffffffU, 16);
}

void addCells(QJsonObject& settings, const LayerConfig& layer)
{
    const std::vector<LayerConfig> cells = cellsOf(layer);
    if (cells.empty() || (layer.type != "RNN" && layer.type != "Bidirectional"))
        return;
    if (layer.type == "Bidirectional") {
        const QJsonObject forward = directionsOf(layer).front().settings;
        for (auto member = forward.begin(); member != forward.end(); ++member) {
            if (!settings.contains(member.key()))
                settings[member.key()] = member.value();
        }
        // A backward layer may be given apart, and its settings are then kept where they are its own.
        const QJsonObject backward = directionsOf(layer).back().settings;
        for (const QString key : {"activation", "recurrent_activation"}) {
            if (backward.value(key) != forward.value(key))
                settings["backward_" + key] = backward.value(key);
        }
    }
    QJsonArray types;
    QJsonArray units;
    QJsonArray resets;
    for (const LayerConfig& cell : cells) {
        const QString type = QString::fromStdString(cell.type);
        types.append(type.endsWith(u"Cell") ? type.chopped(4) : type);
        units.append(cell.settings[u"units"].toInteger(-1));
        resets.append(cell.settings[u"reset_after"].toBool() ? 1 : 0);
    }
    if (types.contains("GRU"))
        settings[u"reset_after"] = resets;
    for (const char* replaced : {"layer", "backward_layer", "cell"})
        settings.remove(QLatin1String(replaced));
    settings[u"cells"] = types;
    settings[u"units"] = units;
}

template <typename Element>
std::string payloadOf(const std::vector<QJsonValue>& leaves)
{
    std::string payload;
    for (const QJsonValue& leaf : leaves) {
        const auto element = std::is_integral_v<Element> ? static_cast<Element>(leaf.toInteger(leaf.toBool() ? 1 : 0))
                                                         : static_cast<Element>(numberIn(leaf).value_or(0));
        payload.append(reinterpret_cast<const char*>(&element), sizeof element);
    }
    return payload;
}

} // namespace

AttributeList attributesOf(const LayerConfig& layer, const Call& call, bool isBeforeKeras3, Arena& arena)
{
    QJsonObject settings = layer.settings;
    for (auto member = call.settings.begin(); member != call.settings.end(); ++member)
        settings[member.key()] = member.value();
    addCells(settings, layer);
    // Keras 3 gave this name to a curve with a slope of 1/6.
    if (isBeforeKeras3 &&
        (settings.value(u"activation") == "hard_sigmoid" || settings.value(u"recurrent_activation") == "hard_sigmoid"))
        settings[u"hard_sigmoid_slope"] = 0.2;
    if (layer.type == "Lambda")
        settings[u"function"] = functionText(settings.value(u"function"));
    if (settings.value(u"training") == false) // Keras writes this default for some calls and not for others.
        settings.remove(u"training");
    for (const char* unsaid : {"name", "constants", "input_dtype"})
        settings.remove(QLatin1String(unsaid));
    if (!layer.isInput())
        settings.remove(u"batch_shape");
    if (const qint64 masks = std::ranges::count_if(call.arguments, &Argument::isMask); masks > 0)
        settings[u"masks"] = masks;
    checkLimit(settings.size(), limits::opAttributes, "settings in one layer");

    std::vector<const Attribute*> attributes;
    for (auto member = settings.constBegin(); member != settings.constEnd(); ++member) {
        const QJsonValue value = member.value();
        if (!value.isNull() && value != QJsonValue(QJsonObject()))
            attributes.push_back(
                arena.make(Attribute{arena.copy(member.key().toStdString()), attributeValueOf(value, arena)}));
    }
    return arena.copyList(attributes);
}

const Constant* constantOf(const QJsonValue& value, Arena& arena, ConstantStorage& storage)
{
    std::vector<std::int64_t> dims;
    for (QJsonValue level = unwrapped(value); level.isArray(); level = unwrapped(level[0]))
        dims.push_back(level.toArray().size());
    checkLimit(dims.size(), limits::storedRank, "axes in a constant");
    std::vector<QJsonValue> leaves;
    flattenInto(value, leaves);
    if (elementCountOf(dims) != std::ssize(leaves))
        dims = {std::ssize(leaves)};

    const bool isStatedFloat = isFloat(dataTypeNamed(textOf(value[u"config"][u"dtype"])));
    const DataType type = !leaves.empty() && std::ranges::all_of(leaves, &QJsonValue::isBool) ? DataType::Bool
                          : !isStatedFloat && std::ranges::all_of(leaves, isWhole)            ? DataType::Int64
                                                                                              : DataType::Float32;
    const std::string payload = type == DataType::Bool    ? payloadOf<std::uint8_t>(leaves)
                                : type == DataType::Int64 ? payloadOf<std::int64_t>(leaves)
                                                          : payloadOf<float>(leaves);
    Constant* constant = arena.make(Constant{.type = type, .dims = arena.copyList(dims)});
    decodePayload(*constant, payload, arena);
    storage[constant] = rawStorage(MappedFile().rangeOf(payload));
    return constant;
}

StoredShape storedShapeOf(const QJsonValue& sizes, Arena& arena)
{
    const QJsonValue list = unwrapped(sizes);
    std::vector<StoredDim> dims;
    for (const QJsonValue size : list.toArray()) {
        if (!size.isNull() && !size.isDouble())
            return {};
        dims.push_back({std::max<std::int64_t>(size.toInteger(-1), -1)});
    }
    checkLimit(dims.size(), limits::storedRank, "axes in a shape");
    return {list.isArray(), arena.copyList(dims)};
}

std::vector<LayerConfig> directionsOf(const LayerConfig& layer)
{
    const QJsonObject forward = layer.settings[u"layer"].toObject();
    return {describedLayer(forward), describedLayer(layer.settings[u"backward_layer"].toObject(forward))};
}

std::vector<LayerConfig> cellsOf(const LayerConfig& layer)
{
    std::vector<LayerConfig> cells;
    if (layer.type == "Bidirectional") {
        for (const LayerConfig& direction : directionsOf(layer)) {
            std::vector<LayerConfig> own = direction.type == "RNN" ? cellsOf(direction) : std::vector{direction};
            std::ranges::move(own, std::back_inserter(cells));
        }
    } else if (layer.type == "RNN") {
        const QJsonValue cell = layer.settings[u"cell"];
        const bool isStack = cell[u"class_name"] == "StackedRNNCells";
        for (const QJsonValue each : isStack ? cell[u"config"][u"cells"].toArray() : QJsonArray{cell})
            cells.push_back(describedLayer(each.toObject()));
    } else if (layer.type == "LSTM" || layer.type == "GRU" || layer.type == "SimpleRNN" ||
               (layer.type.starts_with("ConvLSTM") && !layer.isCustom)) {
        cells.push_back(layer);
    }
    return cells;
}

} // namespace twinscope::keras
