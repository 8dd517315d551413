#pragma once

/// \file
/// Log records and their destinations.

#include <carob/Runtime/Id.h>
#include <carob/Runtime/TypeTraits.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>

namespace carob {

/// The severity of a record. As a threshold, `off` disables every record.
enum class LogLevel : std::uint8_t { trace, debug, info, warning, error, critical, off };

/// Names the levels, so that a LogLevel property can be a command-line option.
template <> struct TypeTraits<LogLevel> {
    static constexpr EnumCase<LogLevel> cases[]{{"trace", LogLevel::trace}, {"debug", LogLevel::debug},
                                                {"info", LogLevel::info},   {"warning", LogLevel::warning},
                                                {"error", LogLevel::error}, {"critical", LogLevel::critical},
                                                {"off", LogLevel::off}};
};

/// A named value of a record.
struct LogField {
    std::string key;
    Id value;
};

/// One record. Its views are valid during the call that receives it, and its text is not escaped.
struct LogRecord {
    std::chrono::system_clock::time_point time;
    LogLevel level = LogLevel::info;
    std::string_view category;
    std::string_view message;
    std::span<const LogField> fields;
};

/// The form of a record, which is always one line.
enum class LogFormat : std::uint8_t {
    text,      ///< `2027-01-08T22:07:35.120Z info sync: fetched 3 entries feed="news"`
    jsonLines, ///< A JSON object with `time`, `level`, `category`, `message` and `fields`.
};

/// Options for LogSink::file().
struct LogFileOptions {
    LogFormat format = LogFormat::text;
    std::size_t maxFileSize = std::size_t{10}
                              << 20U; ///< In bytes. A record that would exceed it starts a file.
    std::size_t rotatedFileCount =
        5; ///< How many earlier files are kept: `app.1.log`, `app.2.log` and so on.
    LogLevel flushLevel = LogLevel::trace; ///< Records below this level are buffered, and a crash loses them.
};

namespace detail {
class LogWriter;
}

/// A destination of log records. Copies write to the same destination.
class CAROB_EXPORT LogSink {
public:
    /// Standard error. Text has colors if that is a terminal and `NO_COLOR` is not set.
    [[nodiscard]] static LogSink terminal(LogFormat format = LogFormat::text);

    /// Appends to the file at `path`, creating it and its directory if necessary, and rotates it by size.
    /// Errors: io; invalidArgument if `maxFileSize` is 0.
    [[nodiscard]] static LogSink file(const std::filesystem::path& path, const LogFileOptions& options = {});

    /// The system log, under the program's name.
    [[nodiscard]] static LogSink syslog();

    /// Calls `handler` on the logging thread, under no lock. Records that it logs go to standard error.
    [[nodiscard]] static LogSink function(std::function<void(const LogRecord&)> handler);

    /// Returns this sink restricted to the records at `level` or above.
    [[nodiscard]] LogSink withMinimumLevel(LogLevel level) const;

    /// \cond
    void write(const LogRecord& record) const noexcept;
    void flush() const noexcept;
    /// \endcond

private:
    explicit LogSink(std::shared_ptr<detail::LogWriter> writer) noexcept : writer_(std::move(writer)) {}

    std::shared_ptr<detail::LogWriter> writer_;
    LogLevel minimumLevel_ = LogLevel::trace;
};

} // namespace carob
