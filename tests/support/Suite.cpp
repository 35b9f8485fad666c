#include "tests/support/Suite.h"

#include <map>

namespace twinscope::testing {
namespace {

std::map<QString, std::function<std::unique_ptr<QObject>()>>& suites()
{
    static std::map<QString, std::function<std::unique_ptr<QObject>()>> makers;
    return makers;
}

ApplicationMaker& applicationMaker()
{
    static ApplicationMaker make = [](int& argc, char** argv) {
        return std::make_unique<QCoreApplication>(argc, argv);
    };
    return make;
}

} // namespace

bool addSuite(const char* name, std::function<std::unique_ptr<QObject>()> make)
{
    return suites().emplace(name, std::move(make)).second;
}

bool setApplicationMaker(ApplicationMaker make)
{
    applicationMaker() = std::move(make);
    return true;
}

int runSuites(int argc, char** argv)
{
    const std::unique_ptr<QCoreApplication> application = applicationMaker()(argc, argv);
    QStringList arguments = QCoreApplication::arguments();
    const QString wanted = arguments.value(1).startsWith("Test") ? arguments.takeAt(1) : QString();
    if (!wanted.isEmpty() && !suites().contains(wanted)) {
        qCritical("There is no suite called %s.", qPrintable(wanted));
        return 2;
    }
    int failures = 0;
    for (const auto& [name, make] : suites()) {
        if (wanted.isEmpty() || wanted == name)
            failures += QTest::qExec(make().get(), arguments);
    }
    return failures == 0 ? 0 : 1;
}

} // namespace twinscope::testing
