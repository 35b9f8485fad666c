#include "tests/support/Files.h"
#include "tests/support/Stages.h"
#include "tests/support/Suite.h"

#include <QDir>

#include <random>

using namespace twinscope::testing;

class TestDamagedFiles : public QObject {
    Q_OBJECT

    // Besides cuts and noise, there are small changes that leave a file readable but make its graph odd.
    static std::string damaged(std::string bytes, int round, std::mt19937& random)
    {
        const auto place = [&] { return random() % bytes.size(); };
        switch (round % 5) {
        case 0:
            return bytes.substr(0, place());
        case 1:
            bytes[place()] = static_cast<char>(random());
            break;
        case 2:
            bytes[place()] ^= 1;
            break;
        case 3:
            bytes.replace(place(), 4, "\xff\xff\xff\x7f");
            break;
        default:
            for (int change = 0; change < 8; ++change) {
                if (const std::size_t digit = bytes.find_first_of("0123456789", place()); digit != std::string::npos)
                    bytes[digit] = static_cast<char>('0' + random() % 10);
            }
        }
        return bytes;
    }

    Stages m_stages;

private slots:
    void endInAResultOrAMessage_data()
    {
        QTest::addColumn<QString>("path");
        for (const QString& path : allFixturePaths())
            QTest::newRow(qPrintable(QDir(dataPath({})).relativeFilePath(path))) << path;
    }

    void endInAResultOrAMessage()
    {
        constexpr std::size_t bytesPerFixture = 300'000;
        QFETCH(QString, path);
        const std::string intact = readFile(path).toStdString();
        QCOMPARE(m_stages.run(intact), "");
        std::mt19937 random(intact.size());
        const std::size_t rounds = intact.empty() ? 0 : std::clamp<std::size_t>(bytesPerFixture / intact.size(), 5, 40);
        for (int round = 0; round < static_cast<int>(rounds); ++round) {
            const QString problem = m_stages.run(damaged(intact, round, random));
            QVERIFY2(problem.isEmpty(), qPrintable(QStringLiteral("Round %1: %2").arg(round).arg(problem)));
        }
    }
};

TWINSCOPE_SUITE(TestDamagedFiles);
#include "TestDamagedFiles.moc"
