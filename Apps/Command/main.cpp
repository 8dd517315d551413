#include "Call.h"
#include "CommandLine.h"
#include "Console.h"
#include "DropIn/DropInTools.h"

#include <csignal>

namespace command {
namespace {

/// Runs the tool that the program's own name or its first argument names, or else an ordinary subcommand.
ExitStatus dispatchArguments(int argc, char** argv) {
    const std::vector<std::string> arguments(argv, argv + argc);
    for (std::size_t index = 0; index < std::min<std::size_t>(2, arguments.size()); ++index) {
        const std::string_view argument = arguments[index];
        const std::string_view name = index == 0 ? argument.substr(argument.rfind('/') + 1) : argument;
        const auto toolArguments = std::span(arguments).subspan(index + 1);
        if (name == "plutil")
            return runPlutil(toolArguments);
        // Scripts also use the spellings that a case-insensitive file system accepts.
        if (name == "PlistBuddy" || name == "plistbuddy" || name == "Plistbuddy" || name == "PListBuddy")
            return runPlistBuddy(toolArguments);
        if (name == "call" && index == 1)
            executeCallProgram(toolArguments);
    }
    return CommandLine(argc > 1 ? argv[1] : "").run(argc, argv);
}

} // namespace
} // namespace command

int main(int argc, char** argv) {
    using namespace command;

    // A closed pipe terminates the process silently, even if the parent ignores SIGPIPE. Exceeding the file
    // size limit is reported as a write error, which leaves the old file intact.
    std::signal(SIGPIPE, SIG_DFL);
    std::signal(SIGXFSZ, SIG_IGN);

    try {
        return dispatchArguments(argc, argv);
    } catch (const UsageError& error) {
        printError(std::string("carob: ") + error.what());
        return badUsage;
    } catch (const carob::Error& error) {
        printError(error);
    } catch (const std::bad_alloc&) {
        printError("carob: out of memory");
    } catch (const std::exception& error) {
        printError(std::string("carob: ") + error.what());
    }
    return failure;
}
