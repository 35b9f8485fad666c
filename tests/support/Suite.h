// Lets the test classes of one folder share a program: `test_graph [TestClass [Qt Test's arguments]]`.
#pragma once

#include <QTest>

#include <functional>
#include <memory>

namespace twinscope::testing {

bool addSuite(const char* name, std::function<std::unique_ptr<QObject>()> make);

// A folder that needs more than a QCoreApplication says so here.
using ApplicationMaker = std::function<std::unique_ptr<QCoreApplication>(int&, char**)>;
bool setApplicationMaker(ApplicationMaker make);

int runSuites(int argc, char** argv);

} // namespace twinscope::testing

// Follows the class in its file, which has the class's name and ends by including its .moc file.
#define TWINSCOPE_SUITE(Class)                                                                                         \
    const bool registered##Class = twinscope::testing::addSuite(#Class, [] { return std::make_unique<Class>(); })
