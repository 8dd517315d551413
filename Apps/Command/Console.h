#pragma once

/// \file
/// Input and output through files, the standard streams and the terminal. The path `-` is a standard stream.

#include <carob/Archiving/FileLock.h>
#include <carob/Foundation/Data.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/FunctionRef.h>

#include <optional>
#include <string>

namespace command {

/// The destination of a subcommand's result. It holds the FileLock of its file while writing it, and from
/// before the file is read if it is also an input, so that concurrent commands lose no update.
class Output {
public:
    /// An empty `path` is standard output, as `-` is.
    explicit Output(std::string path) : path_(std::move(path)) {}

    [[nodiscard]] bool isStandardOutput() const;
    [[nodiscard]] bool isTerminal() const;

    /// Takes the lock if `inputPath` is the output file, however either path is written.
    void lockIfSameFile(const std::string& inputPath);

    /// Replaces the file with `bytes` through Data::writeFile(), or writes them to standard output.
    void write(std::string_view bytes);

private:
    void acquireLock();

    std::string path_;
    std::optional<carob::FileLock> lock_;
};

/// Returns the bytes of the input at `path`. Errors: io.
[[nodiscard]] carob::Data readInput(const std::string& path);

/// Returns the name of the input at `path` for messages.
[[nodiscard]] std::string getDisplayName(const std::string& path);

/// Writes `message` to standard error as one line, with control characters escaped.
void printError(std::string_view message);

/// Prints `error`, followed by the option that raises the limit if it reports an exceeded one.
void printError(const carob::Error& error);

/// Calls `process` with the bytes of the input at `path`, shows progress meanwhile, and adds the file's name
/// to any Error. If the input is also `output`, it is locked first.
void processInput(const std::string& path, Output& output,
                  carob::FunctionRef<void(const carob::Data&)> process);

} // namespace command
