#include "app/cli/CommandLine.h"
#include "engine/layout/Worker.h"

#include <string_view>

int main(int argc, char** argv)
{
    if (argc == 2 && std::string_view(argv[1]) == twinscope::layoutWorkerArgument)
        twinscope::runLayoutWorker();
    return twinscope::runCommandLine(argc, argv);
}
