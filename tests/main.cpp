// Apart from the support library, which the fuzzers link with a main() of their own.
#include "tests/support/Suite.h"

int main(int argc, char** argv)
{
    return twinscope::testing::runSuites(argc, argv);
}
