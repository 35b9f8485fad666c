#include "tests/engine/tensorflow/GraphListing.h"

#include "engine/base/Text.h"
#include "engine/graph/AttributeText.h"
#include "tests/support/GraphText.h"

namespace twinscope::testing {

QStringList wiringOf(const Graph& graph, BodyId body)
{
    QStringList lines;
    for (const OpId id : graph.body(body).ops) {
        const Op& op = graph.op(id);
        QString inputs = tensorNames(graph, op.inputs);
        for (const OpId before : op.controlInputs)
            inputs += (inputs.isEmpty() ? "^" : ", ^") + toQString(graph.op(before).name);
        lines << QStringLiteral("%1 = %2(%3) -> %4")
                     .arg(toQString(op.name), toQString(op.type->name), inputs)
                     .arg(op.outputs.size());
    }
    return lines;
}

QStringList everythingIn(const Graph& graph)
{
    QStringList lines;
    for (const BodyId body : graph.bodies())
        lines << wiringOf(graph, body);
    for (const OpId id : graph.ops()) {
        const Op& op = graph.op(id);
        for (const Attribute* attribute : op.attributes)
            lines << toQString(attribute->name) + '=' + attributeText(attribute->value);
        lines << QString::number(op.constant() ? op.constant()->digest : 0);
        for (const TensorId output : op.outputs) {
            if (const StoredType* stored = graph.tensor(output).stored)
                lines << toQString(nameOf(stored->type)) + ' ' + storedShapeText(stored->shape);
        }
    }
    return lines;
}

} // namespace twinscope::testing
