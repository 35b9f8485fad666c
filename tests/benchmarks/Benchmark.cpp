// Times Twinscope on given or generated graphs, beside baselines. docs/performance.md says how to read it.
#include "engine/base/RunningProgram.h"
#include "tests/benchmarks/Graphs.h"
#include "tests/benchmarks/Probes.h"
#include "tests/benchmarks/Shards.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QElapsedTimer>
#include <QFileInfo>
#include <QProcess>
#include <QSettings>
#include <QTemporaryDir>

#include <iostream>
#include <sys/resource.h>

using namespace twinscope::benchmark;

namespace {

struct Run {
    double milliseconds = 0;
    QString figures; // What it printed, in one line.
    QString failure;
};

class Bench {
public:
    Bench(int runs, int dotSeconds, bool probesWindow)
        : m_runs(runs)
        , m_dotSeconds(dotSeconds)
        , m_probesWindow(probesWindow)
    {
    }

    void measure(const QString& title, const QStringList& files) const
    {
        const QString self = twinscope::runningProgramPath();
        std::cout << title.toStdString() << '\n';
        const QString null = QProcess::nullDevice();
        const QString larger = std::ranges::max(files, {}, [](const QString& path) { return QFileInfo(path).size(); });
        const bool isJson = larger.endsWith(".json");
        const Run baseline =
            isJson ? median(self, {"--probe", "json", larger}) : median("protoc", {"--decode_raw"}, larger, null);
        const auto beside = [&](Run run) {
            if (baseline.failure.isEmpty())
                run.figures.prepend(
                    QString("  %1 of the baseline").arg(run.milliseconds / baseline.milliseconds, 0, 'f', 2));
            return run;
        };
        print(isJson ? "parsing the JSON" : "protoc --decode_raw", baseline);
        print("first picture", beside(median(self, QStringList{"--probe", "picture"} + files)));
        if (files.size() == 2)
            print("diff", beside(median(twinscopeProgram(), QStringList{"diff"} + files, {}, null)));
        print("export", median(twinscopeProgram(), QStringList{"export", "-o", m_folder.filePath("out.svg")} + files));
        print("stages", median(self, QStringList{"--probe", "stages"} + files), false);
        if (m_probesWindow) {
            print("window", once(self, QStringList{"--probe", "window"} + files), false);
            print("reading", once(self, {"--probe", "cancel", larger}), false);
        }
        if (m_dotSeconds > 0) {
            const QString flat = m_folder.filePath("flat.dot");
            once(self, {"--probe", "dot", files.front()}, {}, flat);
            print("plain dot", once("dot", {"-Tplain", flat}, {}, QProcess::nullDevice(), m_dotSeconds * 1000));
        }
    }

    // `cmp` is given two equal files, since it stops at the first difference.
    void measureWeights(const QStringList& files) const
    {
        const QString null = QProcess::nullDevice();
        const QString copy = m_folder.filePath("copy");
        QFile::remove(copy);
        if (!QFile::copy(files.front(), copy))
            qFatal("Cannot copy %s", qPrintable(files.front()));
        std::cout << "The weights of " << files.front().toStdString() << '\n';
        print("weights", median(twinscopeProgram(), {"weights", files.front()}, {}, null));
        print("cksum", median("cksum", {files.front()}, {}, null));
        print("diff with a copy", median(twinscopeProgram(), {"diff", files.front(), copy}, {}, null));
        if (files.size() == 2)
            print("diff of the pair", median(twinscopeProgram(), QStringList{"diff"} + files, {}, null));
        const Run largest = largestProcess();
        print("cmp with a copy", median("cmp", {files.front(), copy}, {}, null));
        print("largest process", largest, false);
    }

    void measureShards() const
    {
        const QString null = QProcess::nullDevice();
        const QString plain = m_folder.filePath("plain");
        const QString compiled = m_folder.filePath("compiled");
        const qint64 size = writeShards(plain, {});
        writeShards(compiled, "_orig_mod.");
        std::cout << "A sharded checkpoint of " << size / 1'000'000 << " MB\n";
        print("info", median(twinscopeProgram(), {"info", plain}, {}, null));
        print("restore, same keys", median(twinscopeProgram(), {"restore", plain, plain}, {}, null));
        print("restore, a prefix", median(twinscopeProgram(), {"restore", plain, compiled}, {}, null));
        print("largest process", largestProcess(), false);
    }

    void measureGenerated(const Generator& generator, int opCount) const
    {
        const GeneratedPair pair = generator.make(opCount);
        measure(QString("%1, %2 ops a side").arg(generator.name).arg(opCount),
                {save(QString("left") + pair.suffix, pair.left), save(QString("right") + pair.suffix, pair.right)});
    }

private:
    // Of all that have run so far.
    static Run largestProcess()
    {
        rusage usage = {};
        getrusage(RUSAGE_CHILDREN, &usage);
        return {.figures = QString("  %1 MB").arg(usage.ru_maxrss / 1024)};
    }

    QString save(const QString& name, const std::string& bytes) const
    {
        QFile file(m_folder.filePath(name));
        if (!file.open(QIODevice::WriteOnly) || file.write(bytes.data(), std::ssize(bytes)) < 0)
            qFatal("Cannot write %s", qPrintable(file.fileName()));
        return file.fileName();
    }

    static Run once(const QString& program, const QStringList& arguments, const QString& input = {},
                    const QString& output = {}, int limit = -1)
    {
        QProcess process;
        process.setStandardInputFile(input);
        process.setStandardOutputFile(output);
        QElapsedTimer timer;
        timer.start();
        process.start(program, arguments);
        const bool finished = process.waitForFinished(limit);
        Run run{static_cast<double>(timer.nsecsElapsed()) / 1e6};
        if (process.error() == QProcess::FailedToStart)
            run.failure = "not installed";
        else if (!finished)
            run.failure = QString("unfinished after %1 s").arg(limit / 1000);
        else if (process.exitStatus() != QProcess::NormalExit ||
                 process.exitCode() > (QStringList{"diff", "restore", "weights"}.contains(arguments.front()) ? 1 : 0))
            run.failure = "failed: " + process.readAllStandardError().simplified();
        for (const QString& line :
             QString(output.isEmpty() ? process.readAll() : QByteArray()).split('\n', Qt::SkipEmptyParts))
            run.figures +=
                "  " + line.section(' ', 0, 0) + ' ' + QString::number(line.section(' ', 1).toDouble(), 'f', 0);
        process.kill();
        process.waitForFinished();
        return run;
    }

    Run median(const QString& program, const QStringList& arguments, const QString& input = {},
               const QString& output = {}) const
    {
        std::vector<Run> runs(m_runs);
        std::ranges::generate(runs, [&] { return once(program, arguments, input, output); });
        std::ranges::sort(runs, {}, &Run::milliseconds);
        return runs[runs.size() / 2];
    }

    static void print(const QString& name, const Run& run, bool isTimed = true)
    {
        const QString time = isTimed ? QString("  %1 ms").arg(run.milliseconds, 0, 'f', 0) : QString();
        std::cout << "  " << name.leftJustified(20).toStdString()
                  << (run.failure.isEmpty() ? time + run.figures : "  " + run.failure).toStdString() << std::endl;
    }

    QTemporaryDir m_folder;
    int m_runs;
    int m_dotSeconds;
    bool m_probesWindow;
};

int runProbe(const QString& name, const QStringList& files)
{
    // The user's own settings would change what is measured.
    QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, QProcess::nullDevice());
    const std::map<QString, int (*)(const QStringList&)> probes{
        {"stages", probeStages}, {"picture", probeFirstPicture},    {"window", probeWindow},
        {"dot", printFlatDot},   {"cancel", probeCancelledReading}, {"json", parseJsonAlone}};
    return probes.contains(name) ? probes.at(name)(files) : 2;
}

} // namespace

int main(int argc, char** argv)
{
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    QCommandLineParser parser;
    parser.setApplicationDescription(
        "Times Twinscope. With no files, it generates a checkpoint, and pairs of graphs of each kind and size.");
    parser.addHelpOption();
    parser.addPositionalArgument("FILE[,FILE]", "A graph, or a pair with a comma between them.", "[FILE[,FILE]]...");
    parser.addOptions({{"runs", "Report the median of this many runs.", "N", "3"},
                       {"sizes", "The op counts to generate.", "N,N", "10000,100000"},
                       {"dot", "Give plain dot this long; 0 leaves it out.", "seconds", "5"},
                       {"window", "Also measure working in the window."},
                       {"shards", "Measure only listing and checking a generated checkpoint of 5 GB."},
                       {"weights", "Measure reading and comparing the given files' values instead."}});
    QCommandLineOption probe("probe", {}, "name");
    probe.setFlags(QCommandLineOption::HiddenFromHelp);
    parser.addOption(probe);
    parser.process(application);
    if (parser.isSet(probe))
        return runProbe(parser.value(probe), parser.positionalArguments());

    const Bench bench(std::max(parser.value("runs").toInt(), 1), parser.value("dot").toInt(), parser.isSet("window"));
    if (parser.isSet("shards") || parser.positionalArguments().isEmpty())
        bench.measureShards(); // First, so that the largest process is one of its own.
    if (parser.isSet("shards"))
        return 0;
    for (const QString& files : parser.positionalArguments()) {
        if (parser.isSet("weights"))
            bench.measureWeights(files.split(',').mid(0, 2));
        else
            bench.measure(files, files.split(',').mid(0, 2));
    }
    for (const Generator& generator :
         parser.positionalArguments().isEmpty() ? generators() : std::span<const Generator>()) {
        for (const QString& size : parser.value("sizes").split(','))
            bench.measureGenerated(generator, size.toInt());
    }
    return 0;
}
