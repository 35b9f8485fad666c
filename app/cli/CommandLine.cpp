#include "app/cli/CommandLine.h"

#include "app/cli/Command.h"
#include "engine/base/Paths.h"

#include <CLI/CLI.hpp>

#include <csignal>

namespace twinscope {
namespace {

class Cli11Syntax final : public Syntax {
public:
    explicit Cli11Syntax(CLI::App& app)
        : m_app(app)
    {
    }

    void positional(const char* name, QString& value, const char* help) override
    {
        requiredOption(name, "", value, help);
    }
    void optionalPositional(const char* name, QString& value, const char* help) override
    {
        option(name, "", value, help);
    }
    void flag(const char* names, bool& value, const char* help) override
    {
        m_app.add_flag_callback(
            names, [&value] { value = true; }, help);
    }
    void option(const char* names, const char* valueName, QString& value, const char* help) override
    {
        add(names, valueName, help, [&value](const QString& given) { value = given; });
    }
    void requiredOption(const char* names, const char* valueName, QString& value, const char* help) override
    {
        add(names, valueName, help, [&value](const QString& given) { value = given; })->required();
    }
    void repeatedOption(const char* names, const char* valueName, QStringList& values, const char* help) override
    {
        add(names, valueName, help, [&values](const QString& given) { values << given; })->take_all();
    }
    void footer(const char* text) override { m_app.footer(text); }

private:
    CLI::Option* add(const char* names, const char* valueName, const char* help,
                     const std::function<void(const QString&)>& store)
    {
        const CLI::callback_t storeAll = [store](const CLI::results_t& results) {
            for (const std::string& result : results)
                store(pathFromBytes(result));
            return true;
        };
        return m_app.add_option(names, storeAll, help)->type_name(valueName);
    }

    CLI::App& m_app;
};

} // namespace

std::vector<CommandEntry>& commandEntries()
{
    static std::vector<CommandEntry> entries;
    return entries;
}

int runCommandLine(int argc, char** argv)
{
    CLI::App app("Twinscope looks into PyTorch, TensorFlow, Keras, TFLite, ONNX and MXNet models. "
                 "With files alone it opens the window.",
                 "twinscope");
    app.set_version_flag("--version", "twinscope " TWINSCOPE_VERSION);
    app.require_subcommand(0, 1);
#if CLI11_VERSION_MAJOR * 100 + CLI11_VERSION_MINOR >= 205
    constexpr std::size_t longestSummary = 100; // These versions wrap, and zsh's completion reads one line.
    app.get_formatter()->right_column_width(longestSummary);
#endif

    std::vector<CommandEntry> entries = commandEntries();
    std::ranges::sort(entries, {}, &CommandEntry::position);
    std::map<const CLI::App*, std::unique_ptr<Command>> commands;
    for (const CommandEntry& entry : entries) {
        CLI::App* parser = &app;
        if (*entry.name != '\0')
            parser = app.add_subcommand(entry.name, entry.summary)->group(*entry.summary != '\0' ? "Commands" : "");
        Cli11Syntax syntax(*parser);
        commands.emplace(parser, entry.make()).first->second->declare(syntax);
    }
    app.footer("Exit status: 0 nothing to report, 1 findings, 2 trouble. Each command has its own --help.");

    std::signal(SIGXFSZ, SIG_IGN); // Past a limit on the size of files, a write fails and cleans up.
    Console console;
    try {
        app.parse(argc, argv);
        const std::vector<CLI::App*> named = app.get_subcommands();
        const auto command = commands.find(named.empty() ? &app : named.front());
        if (command == commands.end())
            throw CLI::RequiredError("A command");
        return console.finish(command->second->run(console));
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        return console.finish(console.fail({error.what(), "Run twinscope --help for the commands and their flags."}));
    } catch (const std::bad_alloc&) {
        return console.finish(console.fail({"There is not enough memory for this job."}));
    }
}

} // namespace twinscope
