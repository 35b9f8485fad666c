// Parses the program's arguments and runs the command that they name.
#pragma once

namespace twinscope {

int runCommandLine(int argc, char** argv);

} // namespace twinscope
