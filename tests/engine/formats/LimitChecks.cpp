#include "tests/engine/formats/LimitChecks.h"

#include "tests/support/Files.h"
#include "tests/support/Reading.h"

#include <QLocale>
#include <QTest>

namespace twinscope::testing {

QString pastLimit(std::size_t limit, const char* what)
{
    return QStringLiteral("it has more than %1 %2, which is Twinscope's limit")
        .arg(QLocale(QLocale::English).toString(qulonglong{limit}), what);
}

void checkBothSides(std::size_t limit, const char* what, const QString& atLimit,
                    const std::function<std::string(std::size_t count)>& make)
{
    QCOMPARE(refusalOf(make(limit)), atLimit);
    QCOMPARE(refusalOf(make(limit + 1)), pastLimit(limit, what));
}

void checkBothSizes(std::size_t limit, const char* what, const QString& atLimit, const QByteArray& start)
{
    const QString path = writeFile(scratchPath("sparse"), start);
    for (const auto& [size, cause] : {std::pair(limit, atLimit), std::pair(limit + 1, pastLimit(limit, what))}) {
        QVERIFY(QFile::resize(path, static_cast<qint64>(size)));
        const Result<ModelFile> model = readModel(path);
        QVERIFY(!model);
        QVERIFY2(model.error().message.contains(cause), qPrintable(model.error().message));
    }
}

} // namespace twinscope::testing
