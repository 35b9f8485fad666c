#include "tests/support/Files.h"
#include "tests/support/Program.h"
#include "tests/support/Suite.h"

#include <QProcess>
#include <QRegularExpression>

using namespace twinscope::testing;

// The man page and the completion script must say what --help says.
class TestShellSupport : public QObject {
    Q_OBJECT

    static QString packaged(const QString& name) { return dataPath("../../packaging/" + name); }

    static QStringList sortedMatches(const QString& text, const QString& pattern)
    {
        QStringList found;
        const QRegularExpression expression(pattern, QRegularExpression::MultilineOption);
        for (const QRegularExpressionMatch& match : expression.globalMatch(text))
            found << match.captured(1);
        found.sort();
        found.removeDuplicates();
        return found;
    }

    static QString helpOf(const QString& command)
    {
        return runProgram(command.isEmpty() ? QStringList{"--help"} : QStringList{command, "--help"}).out;
    }
    static QStringList commands() { return sortedMatches(helpOf({}).section("Commands:", 1), "^  ([a-z]+) "); }
    static QStringList flagsIn(const QString& help) { return sortedMatches(help, "^  (?:-[a-z],)?(--[a-z-]+)"); }

    // What bash offers for the last of the words, in an empty folder.
    static QStringList completionsOf(const QStringList& words)
    {
        const QString script = R"(source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                                  _twinscope "$1" "${COMP_WORDS[COMP_CWORD]}"; printf '%s\n' "${COMPREPLY[@]}")";
        QProcess bash;
        bash.setWorkingDirectory(scratchPath({}));
        bash.start("bash", QStringList{"-c", script, "bash", packaged("shell/twinscope.bash"), programPath()} + words);
        bash.waitForFinished(-1);
        return sortedMatches(QString::fromUtf8(bash.readAllStandardOutput()), "^(.+)$");
    }

private slots:
    void manPageListsEveryCommandAndFlag()
    {
        const QString page = QString::fromUtf8(readFile(packaged("twinscope.1"))).replace("\\-", "-");
        const QStringList described =
            sortedMatches(page, R"(^\.TP\n\.BI ([a-z]+) )") + sortedMatches(page, R"(^\.TP\n.* (--[a-z-]+))");
        QStringList offered = commands() + flagsIn(helpOf({}));
        for (const QString& command : commands())
            offered += flagsIn(helpOf(command));
        QVERIFY(offered.contains("shapes") && offered.contains("--why"));
        for (const QString& word : offered)
            QVERIFY2(described.contains(word), qPrintable("packaging/twinscope.1 lacks " + word));
    }

    void bashCompletesCommands()
    {
        QCOMPARE(completionsOf({""}), commands());
        QCOMPARE(completionsOf({"sh"}), QStringList{"shapes"});
    }

    void bashCompletesFlags()
    {
        for (const QString& command : commands())
            QCOMPARE(completionsOf({command, "--"}), flagsIn(helpOf(command)));
        QCOMPARE(completionsOf({"model.pb", "--"}), flagsIn(helpOf({})));
    }
};

TWINSCOPE_SUITE(TestShellSupport);
#include "TestShellSupport.moc"
