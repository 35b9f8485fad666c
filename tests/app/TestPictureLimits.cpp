#include "app/export/PictureFile.h"
#include "tests/app/Driver.h"
#include "tests/support/Suite.h"

#include <QRegularExpression>

using namespace twinscope;
using namespace twinscope::testing;

// The limits that docs/export.md states.
class TestPictureLimits : public QObject {
    Q_OBJECT

    // A crop gives a picture of any size, to the point.
    static Picture pictureOfSize(Driver& driver, QSize size)
    {
        return {.panes = {{driver.explorer().board().sheets.front().scene, Side::Left, QRect({}, size)}},
                .hasLegend = false};
    }

    static QString scaleIn(const QString& note) { return note.section("scaled to ", 1).section(". ", 0, 0); }

private slots:
    void images_data()
    {
        QTest::addColumn<QSize>("points");
        QTest::addColumn<QSize>("pixels");  // Empty where it is refused.
        QTest::addColumn<QString>("scale"); // As the warning gives it.
        QTest::newRow("8 megapixels") << QSize(2000, 1000) << QSize(4000, 2000) << "";
        QTest::newRow("past 8 megapixels") << QSize(2001, 1000) << QSize(2001, 1000) << "";
        QTest::newRow("64 megapixels") << QSize(16'000, 4000) << QSize(16'000, 4000) << "";
        QTest::newRow("past 64 megapixels") << QSize(16'000, 4001) << QSize(15'998, 4000) << "99%";
        QTest::newRow("32,000 pixels") << QSize(100, 32'000) << QSize(100, 32'000) << "";
        QTest::newRow("past 32,000 pixels") << QSize(100, 32'001) << QSize(100, 32'000) << "99%";
        QTest::newRow("4 percent") << QSize(100, 800'000) << QSize(4, 32'000) << "4%";
        QTest::newRow("below 4 percent") << QSize(100, 800'001) << QSize() << "";
    }

    void images()
    {
        QFETCH(QSize, points);
        Driver driver({writeChain(2)});
        const Result<Raster> raster = rasterOf(pictureOfSize(driver, points));
        QTEST(raster ? raster->image.size() : QSize(), "pixels");
        QTEST(raster ? scaleIn(raster->note) : QString(), "scale");
    }

    void pages_data()
    {
        QTest::addColumn<int>("height");
        QTest::addColumn<QString>("scale");
        QTest::newRow("14,400 points") << 14'400 << "";
        QTest::newRow("past 14,400 points") << 14'401 << "99%";
    }

    void pages()
    {
        QFETCH(int, height);
        Driver driver({writeChain(2)});
        const Result<QString> note = writePicture(pictureOfSize(driver, {100, height}), scratchPath("out.pdf"));
        QVERIFY(note);
        QTEST(scaleIn(*note), "scale");
        QVERIFY(QString::fromLatin1(readFile(scratchPath("out.pdf")))
                    .contains(QRegularExpression(R"(/MediaBox \[0 0 100[.0]* 14400[.0]*\])")));
    }
};

TWINSCOPE_SUITE(TestPictureLimits);
#include "TestPictureLimits.moc"
