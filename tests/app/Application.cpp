// The application in which the window's tests run.
#include "tests/support/Suite.h"

#include <QApplication>

namespace twinscope::testing {
namespace {

const bool usesWidgets = setApplicationMaker([](int& argc, char** argv) -> std::unique_ptr<QCoreApplication> {
    QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    return std::make_unique<QApplication>(argc, argv);
});

} // namespace
} // namespace twinscope::testing
