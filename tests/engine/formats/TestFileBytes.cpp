#include "engine/containers/FileBytes.h"
#include "tests/support/Files.h"
#include "tests/support/Suite.h"

#include <QScopeGuard>
#include <QTemporaryDir>

#include <unistd.h>

using namespace twinscope;
using namespace twinscope::testing;

class TestFileBytes : public QObject {
    Q_OBJECT

    QString largeFile() const { return writeFile(m_folder.filePath("model"), QByteArray(1 << 20, 'x')); }

    QTemporaryDir m_folder;

private slots:
    void aFileThatShrinksEndsInAMessage()
    {
        const QString path = largeFile();
        char last = 'x';
        const Status status = withFileBytes(path, [&](std::string_view bytes) {
            QFile::resize(path, 10);
            last = bytes.back();
        });
        QCOMPARE(last, '\0');
        QVERIFY(!status && status.error().message.endsWith("it changed while it was being read."));
    }

    void aSecondThreadIsGuardedToo()
    {
        const QString path = largeFile();
        char last = 'x';
        const Status status = withFileBytes(path, [&](std::string_view bytes) {
            QFile::resize(path, 10);
            readOnSecondThread([&] { last = bytes.back(); }).get();
        });
        QCOMPARE(last, '\0');
        QVERIFY(!status && status.error().message.endsWith("it changed while it was being read."));
    }

    void aFileThatIsWrittenOverEndsInAMessage()
    {
        const QString path = largeFile();
        QFile file(path);
        QVERIFY(file.open(QIODevice::ReadWrite) &&
                file.setFileTime(QDateTime::fromSecsSinceEpoch(1), QFile::FileModificationTime));
        const Status status =
            withFileBytes(path, [&](std::string_view) { QVERIFY(file.write("y") == 1 && file.flush()); });
        QVERIFY(!status && status.error().message.endsWith("it changed while it was being read."));
    }

    void aFileThatIsReplacedIsReadAsItWas()
    {
        const QString path = largeFile();
        char last = '\0';
        QVERIFY(withFileBytes(path, [&](std::string_view bytes) {
            QFile::remove(path);
            writeFile(path, "new");
            last = bytes.back();
        }));
        QCOMPARE(last, 'x');
    }

    void anUnreadableFileIsNamed()
    {
        const QString path = writeFile(m_folder.filePath("locked"), "x");
        QFile::setPermissions(path, {});
        QFile::setPermissions(m_folder.path(), QFile::permissions(m_folder.path()) | QFile::ExeGroup | QFile::ExeOther);
        constexpr uid_t nobody = 65534;
        const uid_t user = geteuid();
        if (user == 0 && seteuid(nobody) != 0)
            QSKIP("Root may read every file, and there is no other user to be.");
        const auto restoreUser = qScopeGuard([user] { QCOMPARE(seteuid(user), 0); });
        const Status status = withFileBytes(path, [](std::string_view) {});
        QVERIFY(!status && status.error().message == "Cannot open " + path + ": permission denied.");
    }
};

TWINSCOPE_SUITE(TestFileBytes);
#include "TestFileBytes.moc"
