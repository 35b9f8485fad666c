#include "engine/findings/Phrase.h"
#include "tests/support/Suite.h"

using namespace twinscope;

class TestPhrase : public QObject {
    Q_OBJECT

private slots:
    void argumentsStayText() { QCOMPARE(say("%1 then %2", "100%2\x1b[31m\n", 7).text(), "100%2\\x1b[31m\\n then 7"); }

    void picksOutWhatDiffers_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("other");
        QTest::addColumn<QString>("expected");
        QTest::newRow("suffix") << "m/Squeeze_1"
                                << "m/Squeeze"
                                << "m/Squeeze[_1]";
        QTest::newRow("middle") << "Squeeze_1/avg"
                                << "Squeeze/avg"
                                << "Squeeze[_1]/avg";
        QTest::newRow("whole number") << "dense_12"
                                      << "dense_13"
                                      << "dense_[12]";
        QTest::newRow("whole word") << "encoder/w"
                                    << "decoder/w"
                                    << "[encoder]/w";
        QTest::newRow("the shorter name") << "Squeeze"
                                          << "Squeeze_1"
                                          << "Squeeze";
    }

    void picksOutWhatDiffers()
    {
        QFETCH(QString, name);
        QFETCH(QString, other);
        const Phrase phrase = nameAgainst(name.toStdString(), other.toStdString());
        QString marked;
        for (const Span& span : phrase.spans())
            marked += span.style == SpanStyle::Changed ? '[' + span.text + ']' : span.text;
        QTEST(marked, "expected");
    }
};

TWINSCOPE_SUITE(TestPhrase);
#include "TestPhrase.moc"
