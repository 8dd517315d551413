#include "Console.h"

#include <carob/Archiving/Inspection.h>
#include <carob/Archiving/PropertyList.h>
#include <carob/Archiving/ReadOnlyFormat.h>
#include <carob/Foundation/ProgressBar.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <unistd.h>

namespace command {
namespace {

carob::Error makeStreamError(const char* streamName) {
    return {carob::ErrorCode::io, std::strerror(errno), {.file = streamName}};
}

} // namespace

carob::Data readInput(const std::string& path) {
    if (path != "-")
        return carob::readPropertyListBytes(path);
    // Opening /dev/stdin fails for a socket, which some parent processes use as standard input.
    std::string bytes;
    std::string chunk(std::size_t{1} << 16U, '\0');
    while (const std::size_t size = std::fread(chunk.data(), 1, chunk.size(), stdin))
        bytes.append(chunk, 0, size);
    if (std::ferror(stdin))
        throw makeStreamError("<stdin>");
    return carob::Data::adopt(std::move(bytes));
}

bool Output::isStandardOutput() const {
    return path_.empty() || path_ == "-";
}

bool Output::isTerminal() const {
    return isStandardOutput() && isatty(STDOUT_FILENO) != 0;
}

void Output::lockIfSameFile(const std::string& inputPath) {
    if (!isStandardOutput() && inputPath != "-" && carob::isSameFile(inputPath, path_))
        acquireLock();
}

void Output::acquireLock() {
    if (lock_)
        return;
    const carob::ProgressBar progress("Waiting for another writer of " + path_);
    lock_.emplace(path_);
}

void Output::write(std::string_view bytes) {
    if (isStandardOutput()) {
        if (!bytes.empty() &&
            (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() || std::fflush(stdout) != 0))
            throw makeStreamError("<stdout>");
        return;
    }
    // A write to a pipe or a device replaces nothing and can block indefinitely, so it takes no lock.
    if (std::error_code ignored; !std::filesystem::is_other(path_, ignored))
        acquireLock();
    const carob::ProgressBar progress("Writing " + path_);
    carob::Data::adopt(bytes, nullptr).writeFile(path_);
}

std::string getDisplayName(const std::string& path) {
    return path == "-" ? "<stdin>" : path;
}

void printError(std::string_view message) {
    std::fputs((carob::escapeControls(message) + '\n').c_str(), stderr);
}

void printError(const carob::Error& error) {
    const auto exceedsLimit = [&](const char* limitName) {
        return error.code() == carob::ErrorCode::limitExceeded && error.message().contains(limitName);
    };
    const bool exceedsSize = exceedsLimit("maxExpandedSize") || exceedsLimit("maxDecompressedSize");
    printError(std::string(error.what()) + (exceedsLimit("maxDepth") ? "; see --max-depth"
                                            : exceedsSize            ? "; see --max-size"
                                                                     : ""));
}

void processInput(const std::string& path, Output& output,
                  carob::FunctionRef<void(const carob::Data&)> process) {
    try {
        output.lockIfSameFile(path);
        std::optional<carob::ProgressBar> progress;
        if (path != "-") // The progress line would overwrite interactive input.
            progress.emplace("Reading " + path);
        const carob::Data bytes = readInput(path);
        if (!progress)
            progress.emplace("Reading " + getDisplayName(path));
        process(bytes);
        progress.reset();
        if (carob::detectReadOnlyFormat(bytes) == carob::ReadOnlyFormat::signedProfile)
            printError(getDisplayName(path) + ": the signature is not verified");
    } catch (carob::Error& error) {
        error.setFile(getDisplayName(path));
        throw;
    }
}

} // namespace command
