#include <carob/Kit/LogSink.h>

#include "LogText.h"
#include "Support/Environment.h"
#include "Support/Files.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Mutex.h>

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/ansicolor_sink.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/syslog_sink.h>

#include <algorithm>
#include <format>

#include <fcntl.h>

namespace carob {
namespace detail {

/// The implementation of a LogSink. Both functions may throw, and may be called on several threads.
class LogWriter {
public:
    virtual ~LogWriter() = default;
    virtual void write(const LogRecord& record) = 0;
    virtual void flush() {}
};

namespace {

using namespace std::string_view_literals;

static_assert(static_cast<int>(LogLevel::critical) == spdlog::level::critical &&
              static_cast<int>(LogLevel::trace) == spdlog::level::trace);

/// Surrounds a payload with the time and the level. Its sink calls it under a lock.
class LogLineFormatter final : public spdlog::formatter {
public:
    explicit LogLineFormatter(LogFormat format) noexcept : format_(format) {}

    void format(const spdlog::details::log_msg& message, spdlog::memory_buf_t& line) override {
        const auto level = spdlog::level::to_string_view(message.level);
        if (format_ == LogFormat::jsonLines) {
            appendTexts(line, R"({"time":")"sv, timeFormatter_.formatTime(message.time, 6),
                        R"(Z","level":")"sv, level, R"(",)"sv, message.payload, "}\n"sv);
            return;
        }
        appendTexts(line, timeFormatter_.formatTime(message.time, 3), "Z "sv);
        message.color_range_start = line.size();
        message.color_range_end = line.size() + level.size();
        appendTexts(line, level, " "sv, message.logger_name, ": "sv, message.payload, "\n"sv);
    }

    [[nodiscard]] std::unique_ptr<spdlog::formatter> clone() const override {
        return std::make_unique<LogLineFormatter>(format_);
    }

private:
    /// Appends `texts`, each of which is a string view, with one check of the capacity.
    static void appendTexts(spdlog::memory_buf_t& line, auto... texts) {
        const std::size_t offset = line.size();
        line.resize(offset + (texts.size() + ...));
        char* end = line.data() + offset;
        ((end = std::copy_n(texts.data(), texts.size(), end)), ...);
    }

    const LogFormat format_;
    LogTimeFormatter timeFormatter_;
};

/// Calls `use` with `record` as a message of spdlog, whose payload is escaped for `format`.
template <class F> void useSpdlogMessage(const LogRecord& record, LogFormat format, F use) {
    const bool isVerbatim =
        format == LogFormat::text && record.fields.empty() && isPrintableASCII(record.message);
    const std::string payload = isVerbatim                  ? std::string()
                                : format == LogFormat::text ? formatLogText(record)
                                                            : formatLogMembers(record);
    use(spdlog::details::log_msg(record.time, {}, record.category,
                                 static_cast<spdlog::level::level_enum>(record.level),
                                 isVerbatim ? record.message : std::string_view(payload)));
}

/// Writes to a sink of spdlog that does its own locking.
class SpdlogWriter final : public LogWriter {
public:
    SpdlogWriter(std::unique_ptr<spdlog::sinks::sink> sink, LogFormat format)
        : sink_(std::move(sink)), format_(format) {}

    void write(const LogRecord& record) override {
        useSpdlogMessage(record, format_,
                         [&](const spdlog::details::log_msg& message) { sink_->log(message); });
    }

private:
    std::unique_ptr<spdlog::sinks::sink> sink_;
    LogFormat format_;
};

/// Writes to a rotating file. A failed rotation leaves spdlog's sink with a null `FILE*`, which it would then
/// use, so the sink is replaced after any failure.
class LogFileWriter final : public LogWriter {
public:
    LogFileWriter(std::string path, const LogFileOptions& options)
        : path_(std::move(path)), options_(options), sink_(openSink()) {}

    void write(const LogRecord& record) override {
        useSpdlogMessage(record, options_.format, [&](const spdlog::details::log_msg& message) {
            const MutexLock lock(mutex_);
            if (!sink_ && std::chrono::steady_clock::now() < reopenTime_)
                throw Error(ErrorCode::io, "the file is closed after a failure", {.file = path_});
            try {
                if (!sink_)
                    sink_ = openSink();
                sink_->log(message);
                if (record.level >= options_.flushLevel)
                    sink_->flush();
            } catch (...) {
                sink_.reset();
                reopenTime_ = std::chrono::steady_clock::now() + reopenDelay;
                throw;
            }
        });
    }

    void flush() override {
        const MutexLock lock(mutex_);
        if (sink_)
            sink_->flush();
    }

private:
    /// spdlog retries a failed open for 50 ms, which every record would otherwise wait for.
    static constexpr std::chrono::seconds reopenDelay{1};

    [[nodiscard]] std::unique_ptr<spdlog::sinks::rotating_file_sink_st> openSink() const {
        spdlog::file_event_handlers handlers;
        handlers.after_open = [](const std::string&, std::FILE* file) {
            ::fcntl(::fileno(file), F_SETFD, FD_CLOEXEC);
        };
        try {
            auto sink = std::make_unique<spdlog::sinks::rotating_file_sink_st>(
                path_, options_.maxFileSize, options_.rotatedFileCount, false, handlers);
            sink->set_formatter(std::make_unique<LogLineFormatter>(options_.format));
            return sink;
        } catch (const spdlog::spdlog_ex& failure) {
            throw Error(ErrorCode::io, failure.what(), {.file = path_});
        }
    }

    const std::string path_;
    const LogFileOptions options_;
    Mutex mutex_;
    std::unique_ptr<spdlog::sinks::rotating_file_sink_st> sink_ CAROB_GUARDED_BY(mutex_);
    std::chrono::steady_clock::time_point reopenTime_ CAROB_GUARDED_BY(mutex_);
};

class LogFunctionWriter final : public LogWriter {
public:
    explicit LogFunctionWriter(std::function<void(const LogRecord&)> handler)
        : handler_(std::move(handler)) {}
    void write(const LogRecord& record) override { handler_(record); }

private:
    std::function<void(const LogRecord&)> handler_;
};

/// Writes the current exception, and `record` unless it is null, to standard error.
void reportSinkFailure(const LogRecord* record) noexcept {
    const char* cause = "an exception of unknown type";
    try {
        throw;
    } catch (const std::exception& failure) {
        cause = failure.what();
    } catch (...) { // NOLINT(bugprone-empty-catch): `cause` describes it.
    }
    const std::string suffix =
        record ? std::format("; the record is {}: {}", record->category, record->message) : "";
    std::fprintf(stderr, "carob: cannot write to a log sink: %s\n", escapeLogText(cause + suffix).c_str());
}

} // namespace
} // namespace detail

LogSink LogSink::terminal(LogFormat format) {
    auto sink = std::make_unique<spdlog::sinks::ansicolor_stderr_sink_mt>(
        detail::getEnvironmentVariable("NO_COLOR").empty() ? spdlog::color_mode::automatic
                                                           : spdlog::color_mode::never);
    sink->set_formatter(std::make_unique<detail::LogLineFormatter>(format));
    return LogSink(std::make_shared<detail::SpdlogWriter>(std::move(sink), format));
}

LogSink LogSink::file(const std::filesystem::path& path, const LogFileOptions& options) {
    if (options.maxFileSize == 0)
        throw Error(ErrorCode::invalidArgument, "maxFileSize is 0; expected a positive number of bytes");
    return LogSink(std::make_shared<detail::LogFileWriter>(detail::makeAbsolutePath(path), options));
}

LogSink LogSink::syslog() {
    auto sink = std::make_unique<spdlog::sinks::syslog_sink_mt>("", LOG_PID, LOG_USER, true);
    sink->set_formatter(
        std::make_unique<spdlog::pattern_formatter>("%n: %v", spdlog::pattern_time_type::utc, ""));
    return LogSink(std::make_shared<detail::SpdlogWriter>(std::move(sink), LogFormat::text));
}

LogSink LogSink::function(std::function<void(const LogRecord&)> handler) {
    if (!handler)
        throw Error(ErrorCode::invalidArgument, "the handler of a log sink is empty");
    return LogSink(std::make_shared<detail::LogFunctionWriter>(std::move(handler)));
}

LogSink LogSink::withMinimumLevel(LogLevel level) const {
    LogSink restricted = *this;
    restricted.minimumLevel_ = level;
    return restricted;
}

void LogSink::write(const LogRecord& record) const noexcept {
    try {
        if (record.level >= minimumLevel_)
            writer_->write(record);
    } catch (...) {
        detail::reportSinkFailure(&record);
    }
}

void LogSink::flush() const noexcept {
    try {
        writer_->flush();
    } catch (...) {
        detail::reportSinkFailure(nullptr);
    }
}

} // namespace carob
