#include "tests/support/Files.h"
#include "tests/support/Program.h"
#include "tests/support/Suite.h"

#include <QProcess>
#include <QRegularExpression>

using namespace twinscope::testing;

// The man page and the completion scripts must say what --help says, and no more.
class TestShellSupport : public QObject {
    Q_OBJECT

    static QString packaged(const QString& name) { return sourcePath("packaging/" + name); }
    static QString textOf(const QString& name)
    {
        return QString::fromUtf8(readFile(packaged(name))).replace("\\-", "-");
    }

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

    static QStringList flagsNamedIn(const QString& text)
    {
        return sortedMatches(text, R"((?<![\w-])(--?[a-z][a-z-]*))");
    }

    // Short ones too. The empty command is the window.
    static QStringList flagsOf(const QStringList& someCommands)
    {
        QStringList entries;
        for (const QString& command : someCommands)
            entries += sortedMatches(helpOf(command), R"(^ {2,10}((?:-., *)?-\S+))");
        return flagsNamedIn(entries.join(u' '));
    }
    static QStringList everyFlag() { return flagsOf(commands() << QString()); }

    static QString strangers(QStringList named, const QStringList& known)
    {
        named.removeIf([&](const QString& word) { return known.contains(word); });
        return named.join(u' ');
    }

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
    void manPageHasAnEntryForEachCommandAndNoOther()
    {
        QVERIFY(commands().contains("shapes"));
        QCOMPARE(sortedMatches(textOf("twinscope.1"), R"(^\.TP\n\.BI ([a-z]+) )"), commands());
    }

    void manPageHasAnEntryForEachFlag()
    {
        const QStringList offered = everyFlag();
        QVERIFY(offered.contains("--why") && offered.contains("-o"));
        QCOMPARE(strangers(offered, flagsNamedIn(sortedMatches(textOf("twinscope.1"), R"(^\.TP\n(.*))").join(u' '))),
                 "");
    }

    void manPageNamesNoStaleFlag() { QCOMPARE(strangers(flagsNamedIn(textOf("twinscope.1")), everyFlag()), ""); }

    // A subsection's title names its commands, and so does an example.
    void manPageGivesFlagsToCommandsThatHaveThem()
    {
        const QString page = textOf("twinscope.1");
        const QStringList known = commands();
        const QStringList parts =
            sortedMatches(page, R"((?s)^\.SS ([a-z].*?)^(?=\.S[SH] ))") + sortedMatches(page, "^twinscope ([a-z]+ .*)");
        QVERIFY(!parts.isEmpty());
        for (const QString& part : parts) {
            QStringList named =
                sortedMatches(part.section(u'\n', 0, 0).section(" -", 0, 0), R"((?:^| )([a-z]+)(?=[ ,]|$))");
            named.removeAll("and");
            QCOMPARE(strangers(named, known), "");
            QCOMPARE(strangers(flagsNamedIn(part), flagsOf(named)), "");
        }
    }

    // Their short flags belong to the tools that they call.
    void completionScriptsNameNoStaleFlag()
    {
        const QString scripts = textOf("shell/twinscope.bash") + textOf("shell/twinscope.zsh");
        QCOMPARE(strangers(sortedMatches(scripts, "(--[a-z][a-z-]*)"), everyFlag()), "");
    }

    void bashCompletesCommands()
    {
        QCOMPARE(completionsOf({""}), commands());
        QCOMPARE(completionsOf({"sh"}), QStringList{"shapes"});
    }

    void bashCompletesFlags()
    {
        for (const QString& command : commands())
            QCOMPARE(completionsOf({command, "-"}), flagsOf({command}));
        QCOMPARE(completionsOf({"model.pb", "-"}), flagsOf({QString()}));
    }
};

TWINSCOPE_SUITE(TestShellSupport);
#include "TestShellSupport.moc"
