// A subcommand of the program. Each one lives in a file of its own and registers itself there.
#pragma once

#include "app/cli/Console.h"

#include <QStringList>

#include <functional>
#include <memory>

namespace twinscope {

// Declares a command's arguments, and keeps the parser's large header out of the commands.
class Syntax {
public:
    virtual ~Syntax() = default;

    virtual void positional(const char* name, QString& value, const char* help) = 0;
    virtual void optionalPositional(const char* name, QString& value, const char* help) = 0;
    virtual void flag(const char* names, bool& value, const char* help) = 0;
    virtual void option(const char* names, const char* valueName, QString& value, const char* help) = 0;
    virtual void requiredOption(const char* names, const char* valueName, QString& value, const char* help) = 0;
    virtual void repeatedOption(const char* names, const char* valueName, QStringList& values, const char* help) = 0;
    virtual void footer(const char* text) = 0;
};

class Command {
public:
    virtual ~Command() = default;

    virtual void declare(Syntax& syntax) = 0;
    virtual ExitCode run(Console& console) = 0;
};

struct CommandEntry {
    const char* name;    // Empty for the one that runs when no command is named.
    const char* summary; // Empty hides the command from the help.
    int position;        // In the help.
    std::function<std::unique_ptr<Command>()> make;
};

std::vector<CommandEntry>& commandEntries();

template <typename Type>
bool registerCommand(const char* name, const char* summary, int position)
{
    commandEntries().push_back({name, summary, position, [] { return std::make_unique<Type>(); }});
    return true;
}

} // namespace twinscope
