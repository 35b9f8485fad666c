#include "tests/benchmarks/Probes.h"

#include "app/canvas/ScenePainter.h"
#include "app/window/MainWindow.h"
#include "engine/base/RunningProgram.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QFile>
#include <QJsonDocument>
#include <QLineEdit>
#include <QPainter>
#include <QThread>

#include <iostream>
#include <sys/resource.h>
#include <thread>

namespace twinscope::benchmark {
namespace {

double millisecondsOf(const std::function<void()>& work)
{
    QElapsedTimer timer;
    timer.start();
    work();
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

void report(const char* name, double value)
{
    std::cout << name << ' ' << value << std::endl;
}

void reportPeakMemory()
{
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    report("peak-MB", static_cast<double>(usage.ru_maxrss) / 1024);
}

double percentile(std::vector<double> values, double share)
{
    std::ranges::sort(values);
    return values.empty() ? 0 : values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
}

class WindowProbe {
public:
    explicit WindowProbe(const QStringList& files)
        : m_window(twinscopeProgram(), DocumentRequest::ofPaths(files))
    {
        m_window.resize(1600, 1000);
        m_window.show();
    }

    bool waitForPicture()
    {
        waitUntil([this] { return m_window.explorer().hasPicture() || !m_window.isBusy(); });
        m_window.repaint();
        return m_window.explorer().hasPicture();
    }

    void measure()
    {
        settle();
        report("hold-opening", std::exchange(m_longestHold, 0));
        measureFrames("pan", "zoom");
        measureUnfolding();
        measureSearch();
        report("hold-working", std::exchange(m_longestHold, 0));
        m_window.explorer().unfoldToDepth(allLevels);
        report("cancel", millisecondsOf([this] { cancelSoon(); }) - cancelDelay);
        report("unfold-all", millisecondsOf([this] {
                   m_window.explorer().unfoldToDepth(allLevels);
                   settle();
               }));
        measureFrames("pan-all", "zoom-all");
        report("hold-all", m_longestHold);
    }

private:
    static constexpr int cancelDelay = 100;

    // A turn of the event loop that is not spent waiting is a time for which the interface is held.
    void waitUntil(const std::function<bool()>& isDone)
    {
        while (!isDone()) {
            m_longestHold = std::max(m_longestHold, millisecondsOf([] { QCoreApplication::processEvents(); }));
            QThread::usleep(500);
        }
    }

    void settle()
    {
        waitUntil([this] { return !m_window.isBusy(); });
    }

    // Until the stopped job's thread has returned.
    void cancelSoon()
    {
        QThread::msleep(cancelDelay);
        m_window.explorer().cancel();
        m_window.explorer().job().waitForStopped();
    }

    double frameAfter(const std::function<void()>& move)
    {
        const double spent = millisecondsOf([&] {
            move();
            QCoreApplication::processEvents();
        });
        m_longestHold = std::max(m_longestHold, spent);
        return spent;
    }

    // The 95th percentile: down the graph at a readable size, then out until all of it is in view and in again.
    void measureFrames(const char* panName, const char* zoomName)
    {
        constexpr int steps = 120;
        Camera& camera = m_window.area().canvas(Side::Left).camera();
        const double wholeZoom = camera.zoomToFit(m_window.area().canvas(Side::Left).scene()->bounds());
        const double factor = std::pow(std::min(wholeZoom, 0.25) / camera.zoom(), 1.0 / steps);
        std::vector<double> pans(2 * steps);
        std::vector<double> zooms(2 * steps);
        for (int step = 0; step < 2 * steps; ++step)
            pans[step] = frameAfter(
                [&] { camera.moveTo(camera.centre() + QPointF(0, step < steps ? 15 : -15), camera.zoom()); });
        for (int step = 0; step < 2 * steps; ++step)
            zooms[step] = frameAfter([&] { camera.zoomBy(step < steps ? factor : 1 / factor, camera.centre()); });
        report(panName, percentile(pans, 0.95));
        report(zoomName, percentile(zooms, 0.95));
    }

    // The slowest of ten: each time, the last closed group of the model that is in the picture.
    void measureUnfolding()
    {
        std::vector<double> times;
        for (int round = 0; round < 10; ++round) {
            const Scene& scene = *m_window.area().canvas(Side::Left).scene();
            const auto closed = std::find_if(scene.boxes.rbegin(), scene.boxes.rend(), [&](const SceneBox& box) {
                const OutlineNode& node = scene.outline->node(box.node);
                return !box.isOpen && node.isGroup() && node.section == Purpose::Model;
            });
            if (closed == scene.boxes.rend())
                break;
            times.push_back(millisecondsOf([this, node = closed->node] {
                m_window.explorer().toggle({Side::Left, node});
                settle();
                m_window.repaint();
            }));
        }
        report("unfold", percentile(times, 1));
    }

    // The slowest keystroke, until its matches are listed.
    void measureSearch()
    {
        QLineEdit* box = m_window.findChild<SearchPanel*>()->box();
        std::vector<double> times;
        for (const QChar letter : QString("matmul")) {
            times.push_back(millisecondsOf([&] {
                box->insert(letter);
                settle();
            }));
        }
        box->clear();
        report("keystroke", percentile(times, 1));
    }

    MainWindow m_window;
    double m_longestHold = 0;
};

} // namespace

QString twinscopeProgram()
{
    return QFileInfo(runningProgramPath()).path() + "/twinscope";
}

int probeStages(const QStringList& files)
{
    const PlacementTools placement(twinscopeProgram());
    DocumentFiles parts;
    std::map<std::string, double> times;
    for (const Side side : std::span(bothSides).first(files.size())) {
        const ModelRequest request{files[static_cast<int>(side)]};
        std::optional<Result<ModelFile>> file;
        times["read"] += millisecondsOf([&] { file = readGraphFile(request.path); });
        if (!*file) {
            std::cerr << file->error().text().toStdString() << '\n';
            return 2;
        }
        const ModelPtr model = parts.models[side] = std::make_shared<Model>(request, **file);
        times["ops"] += static_cast<double>(model->graph().ops().size());
        times["shapes"] += millisecondsOf([&] { model->shapes(); });
        times["names"] += millisecondsOf([&] { model->names(); });
        times["analysis"] += millisecondsOf([&] { model->analysis(); });
    }
    for (const char* stage : {"ops", "read", "shapes", "names", "analysis"})
        report(stage, times[stage]);

    const auto document = std::make_shared<const Document>(parts);
    Board board;
    report("align", millisecondsOf([&] { document->findings(); }));
    report("diagram", millisecondsOf([&] { board = Board::open(document, prefersSplit(*document)); }));
    report("layout", millisecondsOf([&] { board.draw(placement.tools()); }));
    QImage screen(1600, 1000, QImage::Format_RGB32);
    report("paint", millisecondsOf([&] {
               QPainter painter(&screen);
               ScenePainter(board.sheets.front().scene, Side::Left).paint(painter, {.area = screen.rect()});
           }));
    reportPeakMemory();
    return 0;
}

int probeFirstPicture(const QStringList& files)
{
    WindowProbe probe(files);
    const bool isDrawn = probe.waitForPicture();
    reportPeakMemory();
    std::_Exit(isDrawn ? 0 : 2); // Tidying up is no part of the wait for a picture.
}

int probeWindow(const QStringList& files)
{
    WindowProbe probe(files);
    if (!probe.waitForPicture())
        return 2;
    probe.measure();
    return 0;
}

// The longest wait, of stops that come at each tenth of the time that reading takes.
int probeCancelledReading(const QStringList& files)
{
    constexpr int steps = 10;
    const double whole = millisecondsOf([&] { std::ignore = readGraphFile(files.front()); });
    double longest = 0;
    for (int step = 0; step < steps; ++step) {
        std::jthread reader(
            [&](const std::stop_token& stop) { std::ignore = readGraphFile(files.front(), {.stop = stop}); });
        QThread::msleep(static_cast<unsigned long>(whole * step / steps));
        longest = std::max(longest, millisecondsOf([&] { reader = {}; }));
    }
    report("cancel", longest);
    return 0;
}

int parseJsonAlone(const QStringList& files)
{
    QFile file(files.front());
    std::_Exit(file.open(QIODevice::ReadOnly) && QJsonDocument::fromJson(file.readAll()).isObject() ? 0 : 2);
}

int printFlatDot(const QStringList& files)
{
    const Result<ModelFile> file = readGraphFile(files.front());
    if (!file)
        return 2;
    std::cout << "digraph { node [shape=box, label=\"\"]\n";
    for (const OpId op : file->graph->top().ops) {
        for (const TensorId input : file->graph->op(op).inputs) {
            if (input != TensorId::None)
                std::cout << indexOf(file->graph->producer(input)) << "->" << indexOf(op) << '\n';
        }
    }
    std::cout << "}\n";
    return 0;
}

} // namespace twinscope::benchmark
