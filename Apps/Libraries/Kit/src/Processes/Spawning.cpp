#include "Spawning.h"

#include <carob/Notifications/detail/LoopSupport.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <format>
#include <ranges>

#include <fcntl.h>
#include <spawn.h>

namespace carob::detail {
namespace {

void checkSpawnStatus(int errorNumber, const std::string& program) {
    if (errorNumber != 0)
        throw Error(ErrorCode::io, "cannot run: " + std::generic_category().message(errorNumber),
                    {.file = program});
}

void validateCommand(const std::vector<std::string>& arguments, const ProcessOptions& options) {
    const auto require = [](bool condition, std::string_view message) {
        if (!condition)
            throw Error(ErrorCode::invalidArgument, std::string(message));
    };
    require(!arguments.empty() && !arguments[0].empty(), "the first argument must name a program");
    for (std::size_t index = 0; index < arguments.size(); ++index)
        if (arguments[index].contains('\0'))
            throw Error(ErrorCode::invalidArgument, std::format("argument {} contains a zero byte", index));
    for (const auto& [name, value] : options.environment) {
        if (name.empty() || name.contains('=') || name.contains('\0'))
            throw Error(ErrorCode::invalidArgument,
                        std::format("the variable name {:?} is empty, or contains '=' or a zero byte", name));
        if (value && value->contains('\0'))
            throw Error(ErrorCode::invalidArgument,
                        std::format("the value of the variable {:?} contains a zero byte", name));
    }
    require(!options.workingDirectory.native().contains('\0'), "workingDirectory contains a zero byte");
    require(!options.standardInput || options.inputRedirection == Redirection::pipe,
            "standardInput requires inputRedirection to be Redirection::pipe");
    require(options.inputRedirection != Redirection::standardOutput &&
                options.outputRedirection != Redirection::standardOutput,
            "Redirection::standardOutput is valid only for errorRedirection");
}

/// `posix_spawn` reports the same error number for a missing directory as for a missing program.
void validateWorkingDirectory(const std::string& directory) {
    if (!directory.empty() && ::access((directory + "/.").c_str(), X_OK) != 0)
        throw Error(ErrorCode::io,
                    "cannot use as the working directory: " + std::generic_category().message(errno),
                    {.file = directory});
}

std::vector<std::string> buildEnvironment(const ProcessOptions& options) {
    std::vector<std::string> entries;
    for (char** entry = environ; options.inheritsEnvironment && entry && *entry; ++entry)
        if (!options.environment.contains(std::string(*entry, std::strcspn(*entry, "="))))
            entries.emplace_back(*entry);
    for (const auto& [name, value] : options.environment)
        if (value)
            entries.push_back(name + '=' + *value);
    return entries;
}

/// Searches the child's `PATH`, whereas `posix_spawnp` would search the parent's.
std::string findProgram(const std::string& name, const std::vector<std::string>& environment,
                        const std::filesystem::path& workingDirectory) {
    if (name.contains('/'))
        return name;
    std::string_view searchPath = "/usr/local/bin:/usr/bin:/bin";
    for (const std::string_view entry : environment)
        if (entry.starts_with("PATH="))
            searchPath = entry.substr(std::strlen("PATH="));
    for (const auto directory : std::views::split(searchPath, ':')) {
        const std::filesystem::path candidate = std::filesystem::path(std::string_view(directory)) / name;
        const std::filesystem::path resolved = workingDirectory / candidate;
        std::error_code ignored;
        if (::access(resolved.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(resolved, ignored))
            return candidate;
    }
    throw Error(ErrorCode::io,
                std::format("cannot run: no executable file has this name in PATH ({})", searchPath),
                {.file = name});
}

std::vector<char*> buildPointerList(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (const std::string& text : strings)
        pointers.push_back(const_cast<char*>(text.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

struct SpawnSettings {
    SpawnSettings() noexcept {
        ::posix_spawn_file_actions_init(&actions);
        ::posix_spawnattr_init(&attributes);
    }
    SpawnSettings(const SpawnSettings&) = delete;
    SpawnSettings& operator=(const SpawnSettings&) = delete;
    ~SpawnSettings() {
        ::posix_spawnattr_destroy(&attributes);
        ::posix_spawn_file_actions_destroy(&actions);
    }

    void resetSignals(bool startsGroup) noexcept {
        sigset_t signals;
        ::sigemptyset(&signals);
        ::posix_spawnattr_setsigmask(&attributes, &signals);
        // `sigfillset` omits glibc's two internal signals, which `posix_spawn` would then leave ignored.
        std::memset(&signals, 0xFF, sizeof signals);
        ::posix_spawnattr_setsigdefault(&attributes, &signals);
        ::posix_spawnattr_setflags(&attributes,
                                   static_cast<short>(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                                      (startsGroup ? POSIX_SPAWN_SETPGROUP : 0)));
    }

    /// Connects the child's descriptor `number`. Returns an error number, or 0.
    int redirectDescriptor(int number, Redirection redirection, UniqueDescriptor& parentEnd) {
        if (redirection == Redirection::standardOutput)
            return ::posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, number);
        if (redirection == Redirection::inherit && ::fcntl(number, F_GETFD) == 0)
            return 0;
        if (redirection != Redirection::pipe)
            return ::posix_spawn_file_actions_addopen(&actions, number, "/dev/null", O_RDWR, 0);
        int ends[2];
        if (::pipe2(ends, O_CLOEXEC) != 0)
            return errno;
        const UniqueDescriptor& childEnd = childEnds.emplace_back(ends[number == STDIN_FILENO ? 0 : 1]);
        parentEnd = UniqueDescriptor(ends[number == STDIN_FILENO ? 1 : 0]);
        if (childEnd.get() < 0 || parentEnd.get() < 0)
            return EMFILE;
        return ::posix_spawn_file_actions_adddup2(&actions, childEnd.get(), number);
    }

    posix_spawn_file_actions_t actions{};
    posix_spawnattr_t attributes{};
    std::vector<UniqueDescriptor> childEnds;
};

} // namespace

SpawnedChild spawnChild(const std::vector<std::string>& arguments, const ProcessOptions& options) {
    validateCommand(arguments, options);
    validateWorkingDirectory(options.workingDirectory);
    const std::vector<std::string> environment = buildEnvironment(options);
    const std::string program = findProgram(arguments[0], environment, options.workingDirectory);

    SpawnedChild child;
    child.leadsGroup = options.startsProcessGroup.value_or(options.inputRedirection != Redirection::inherit);
    SpawnSettings settings;
    settings.resetSignals(child.leadsGroup);
    const Redirection redirections[]{options.inputRedirection, options.outputRedirection,
                                     options.errorRedirection.value_or(Redirection::inherit)};
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; ++number)
        checkSpawnStatus(settings.redirectDescriptor(number, redirections[number], child.pipes[number]),
                         program);
    checkSpawnStatus(::posix_spawn_file_actions_addclosefrom_np(&settings.actions, STDERR_FILENO + 1),
                     program);
    if (!options.workingDirectory.empty())
        checkSpawnStatus(
            ::posix_spawn_file_actions_addchdir_np(&settings.actions, options.workingDirectory.c_str()),
            program);

    // While SIGCHLD is ignored, the kernel discards every exit status.
    replaceSignalHandler(SIGCHLD, SIG_IGN, SIG_DFL);
    checkSpawnStatus(::posix_spawn(&child.identifier, program.c_str(), &settings.actions,
                                   &settings.attributes, buildPointerList(arguments).data(),
                                   buildPointerList(environment).data()),
                     program);
    return child;
}

} // namespace carob::detail
