// The application in which the window's tests run: offscreen, with a second screen of twice the density.
#include "tests/support/Files.h"
#include "tests/support/Suite.h"

#include <QApplication>
#include <QFile>

namespace twinscope::testing {
namespace {

const bool usesWidgets = setApplicationMaker([](int& argc, char** argv) -> std::unique_ptr<QCoreApplication> {
    qputenv("QT_QPA_PLATFORM", "offscreen:configfile=" + QFile::encodeName(sourcePath("tests/app/screens.json")));
    QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    return std::make_unique<QApplication>(argc, argv);
});

} // namespace
} // namespace twinscope::testing
