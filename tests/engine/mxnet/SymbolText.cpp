#include "tests/engine/mxnet/SymbolText.h"

#include "tests/support/Files.h"
#include "tests/support/Reading.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

namespace twinscope::testing {

QByteArray symbolJson(const QString& nodes, bool usesNumpyShapes)
{
    static const QRegularExpression form(R"(^\s*(\S*) = (\w+)(?:\(([^)]*)\))?(.*)$)");
    QJsonArray list;
    QHash<QString, qsizetype> positions;
    const auto add = [&](const QString& name, QJsonObject node) {
        positions[name] = list.size();
        node["name"] = name;
        list.append(node);
    };
    for (const QString& line : nodes.split(';')) {
        const QRegularExpressionMatch parts = form.match(line);
        if (!parts.hasMatch())
            qFatal("Not a node: %s", qPrintable(line));
        QJsonArray inputs;
        for (const QString& input : parts.captured(3).remove(' ').split(',', Qt::SkipEmptyParts)) {
            const QString name = input.section(':', 0, 0);
            if (!positions.contains(name))
                add(name, {{"op", "null"}});
            inputs.append(QJsonArray{positions[name], input.section(':', 1).toInt(), 0});
        }
        QJsonObject attributes;
        for (const QString& attribute : parts.captured(4).split(' ', Qt::SkipEmptyParts))
            attributes[attribute.section('=', 0, 0)] = attribute.section('=', 1);
        add(parts.captured(1), {{"op", parts.captured(2)}, {"inputs", inputs}, {"attrs", attributes}});
    }
    QJsonArray heads;
    heads.append(QJsonArray{list.size() - 1, 0, 0});
    const QJsonObject notes{{"is_np_shape", QJsonArray{"int", usesNumpyShapes ? 1 : 0}}};
    return QJsonDocument({{"nodes", list}, {"heads", heads}, {"attrs", notes}}).toJson();
}

Result<ModelFile> readAsFile(const QByteArray& bytes)
{
    return readModel(writeFile(scratchPath("model"), bytes));
}

GraphPtr graphOfSymbol(const QByteArray& json)
{
    return modelFromBytes(json.toStdString()).graph;
}

} // namespace twinscope::testing
