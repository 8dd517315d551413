#include "Call.h"

#include <carob/Runtime/Error.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <unistd.h>
#include <vector>

namespace command {

void executeCallProgram(std::span<const std::string> arguments) {
    const std::filesystem::path directory = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    const std::filesystem::path installDirectory = (directory / CAROB_HELPER_DIRECTORY).lexically_normal();
    for (std::string program : {directory / "carob-call", installDirectory / "carob-call"}) {
        std::vector<char*> argv{program.data()};
        for (const std::string& argument : arguments)
            argv.push_back(const_cast<char*>(argument.c_str()));
        argv.push_back(nullptr);
        ::execv(program.c_str(), argv.data());
        if (const int errorNumber = errno; errorNumber != ENOENT)
            throw carob::Error(carob::ErrorCode::io,
                               "cannot run: " + std::generic_category().message(errorNumber),
                               {.file = program});
    }
    throw carob::Error(carob::ErrorCode::io,
                       "the program carob-call is in neither " + directory.string() + " nor " +
                           installDirectory.string(),
                       {.file = "carob"});
}

} // namespace command
