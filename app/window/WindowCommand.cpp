// `twinscope [FILE [FILE]]`: the window.
#include "app/cli/DrawingArguments.h"
#include "app/window/MainWindow.h"
#include "engine/base/RunningProgram.h"

#include <QApplication>

#include <cstdlib>

namespace twinscope {
namespace {

// Where none of its platforms starts, Qt aborts with advice about reinstalling.
void failWithoutDisplay(QtMsgType type, const QMessageLogContext& /*context*/, const QString& /*message*/)
{
    if (type != QtFatalMsg)
        return;
    const char* advice = qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")
                             ? "The commands need none: twinscope --help lists them."
                             : "On Wayland, install Qt's plugin (qt6-wayland) or Xwayland.";
    Console console;
    std::_Exit(console.finish(console.fail({"There is no display that the window can open on.", advice})));
}

// Qt's plugin for Wayland is a package of its own, and X11 works through Xwayland.
void allowX11OnWayland()
{
    const QByteArray platform = qgetenv("QT_QPA_PLATFORM");
    if (platform == "wayland" || (platform.isEmpty() && !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")))
        qputenv("QT_QPA_PLATFORM", "wayland;xcb");
}

class WindowCommand final : public Command {
public:
    void declare(Syntax& syntax) override { m_files.declare(syntax, false); }

    ExitCode run(Console& console) override
    {
        const Result<DocumentRequest> request = m_files.request();
        if (!request)
            return console.fail(request.error());
        allowX11OnWayland();
        QtArguments arguments({"-style", "fusion"});
        qInstallMessageHandler(failWithoutDisplay);
        const QApplication application(arguments.count, arguments.values.data());
        qInstallMessageHandler(nullptr);
        QApplication::setApplicationName("twinscope");
        QApplication::setDesktopFileName("twinscope");
        MainWindow::open(runningProgramPath(), *request);
        QApplication::exec();
        return ExitCode::Clean;
    }

private:
    FileArguments m_files;
};

const bool windowRegistered = registerCommand<WindowCommand>("", "", 0);

} // namespace
} // namespace twinscope
