#include "app/cli/CommandLine.h"
#include "engine/layout/Worker.h"

#include <QThread>

#include <string_view>

int main(int argc, char** argv)
{
    if (argc == 2 && std::string_view(argv[1]) == twinscope::layoutWorkerArgument)
        twinscope::runLayoutWorker();
    QThread::currentThread(); // Qt takes the first thread that it meets for the main one.
    return twinscope::runCommandLine(argc, argv);
}
