#include "tests/engine/conversion/Verdicts.h"

#include "tests/support/Files.h"

namespace twinscope::testing {
namespace {

QString storedNode(const QString& name, const QString& spelling)
{
    const QStringList numbers = spelling.section(u'=', -1).split(u',');
    const QStringList sizes = spelling.contains(u'=') ? spelling.section(u'=', 0, 0).split(u'x')
                              : numbers.size() > 1    ? QStringList(QString::number(numbers.size()))
                                                      : QStringList();
    const QString shape = sizes.isEmpty() ? QString() : "dim { size: " + sizes.join(" } dim { size: ") + " }";
    if (spelling.endsWith(u'?'))
        return QString("node { name: '%1' op: 'VariableV2' attr { key: 'dtype' value { type: DT_FLOAT } } attr { key: "
                       "'shape' value { shape { %2 } } } }\n")
            .arg(name, shape);
    const bool isReal = spelling.contains(u'.');
    const QString field = isReal ? " float_val: " : " int_val: ";
    return QString("node { name: '%1' op: 'Const' attr { key: 'dtype' value { type: %2 } } attr { key: 'value' value { "
                   "tensor { dtype: %2 tensor_shape { %3 } %4 } } } }\n")
        .arg(name, isReal ? "DT_FLOAT" : "DT_INT32", shape, field + numbers.join(field));
}

} // namespace

QString graphDef(const QString& file, const QString& lines)
{
    QString text =
        "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } attr { key: 'shape' "
        "value { shape { dim { size: 1 } dim { size: 4 } dim { size: 4 } dim { size: 2 } } } } }\n";
    int storedCount = 0;
    for (const QString& line : lines.split("; ")) {
        const QStringList words = line.split(u' ');
        QString inputs;
        for (const QString& input : words.mid(2)) {
            if (input.front() == u'+') {
                inputs += " attr { key: '" + input.mid(1) + "' value { b: true } }";
                continue;
            }
            const QString name = input.front().isLetter() ? input : QString("c%1").arg(storedCount++);
            if (name != input)
                text += storedNode(name, input);
            inputs += " input: '" + name + "'";
        }
        text += QString("node { name: '%1' op: '%2'%3 attr { key: 'T' value { type: DT_FLOAT } } }\n")
                    .arg(words[0], words[1], inputs);
    }
    return writeFile(scratchPath(file), text.toUtf8());
}

} // namespace twinscope::testing
