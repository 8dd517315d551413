#pragma once

#include "Find/Find.h"
#include "Subcommands.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace command {

/// Declares the subcommands and their options, from which help, the manual page and completion are generated.
class CommandLine {
public:
    /// If `firstArgument` names a subcommand that processes files, only that one is declared, because
    /// declaring all of them takes longer than converting a small file.
    explicit CommandLine(std::string_view firstArgument);

    /// Parses the arguments of `main` and runs the subcommand. Errors: UsageError, and those of the
    /// subcommand.
    ExitStatus run(int argc, const char* const* argv);

private:
    using AddOptions = std::function<void(CLI::App& subcommand)>;

    /// Adds a subcommand, unless `onlySubcommand_` names another. `addOptions` runs only when it is used.
    void addSubcommand(std::string_view name, std::string_view summary, std::string_view notes,
                       std::function<ExitStatus(const Arguments&)> action, AddOptions addOptions = {});
    void addFileSubcommand(std::string_view name, std::string_view summary, std::string_view notes,
                           ExitStatus (*action)(const Arguments&), AddOptions addOptions);

    void addFileSubcommands();
    void addGenerators();
    void addConversions();
    void addViews();
    void addEdits();
    void addFind();
    void addExternalTools();

    void addLimits(CLI::App& subcommand);
    void addFile(CLI::App& subcommand);
    void addFiles(CLI::App& subcommand);
    void addKeyPath(CLI::App& subcommand);
    void addWhere(CLI::App& subcommand);
    void addRaw(CLI::App& subcommand);
    void addColor(CLI::App& subcommand);

    CLI::App app_;
    std::optional<std::string_view> onlySubcommand_;
    Arguments arguments_;
    FindArguments findArguments_;
    std::function<ExitStatus(const Arguments&)> action_;
    std::vector<std::function<void()>> optionAdders_; ///< One for each subcommand.
};

/// Returns the manual page in roff.
[[nodiscard]] std::string generateManualPage(const CLI::App& app);

/// Returns the completion script for bash, which zsh can also load.
[[nodiscard]] std::string generateCompletionScript(const CLI::App& app);

} // namespace command
