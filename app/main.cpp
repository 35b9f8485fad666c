#include "app/cli/CommandLine.h"

int main(int argc, char** argv)
{
    return twinscope::runCommandLine(argc, argv);
}
