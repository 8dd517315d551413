#pragma once

/// \file
/// Logging by category and level, with structured fields.

#include <carob/Foundation/Boxing.h>
#include <carob/Foundation/Format.h>
#include <carob/Kit/LogSink.h>

#include <atomic>
#include <vector>

namespace carob {

namespace detail {

/// The state that the loggers of one category share. Never freed.
struct LogCategory {
    std::string_view name;
    std::atomic<LogLevel> level{LogLevel::info};
};

} // namespace detail

/// Writes records of one category to the process's sinks: `Logger("sync").info("fetched {} entries", count)`.
///
/// A dot nests categories, so `sync.http` has the level of `sync` unless it has its own. The initial levels
/// come from the environment variable `CAROB_LOG`, in the syntax of setLevels(); the default is `info`. The
/// initial sink is the terminal. Errors that no caller can catch are logged in the category `carob`.
///
/// Threads: every member is safe from any thread.
/// Errors: a sink's failure is never thrown. It is written to standard error, together with the record.
class CAROB_EXPORT Logger {
public:
    /// Looks `category` up under a lock, so store a logger that is used often.
    explicit Logger(std::string_view category);

    [[nodiscard]] std::string_view category() const noexcept { return category_->name; }

    /// Whether a record at `level` would be written.
    [[nodiscard]] bool isEnabled(LogLevel level) const noexcept {
        return level >= category_->level.load(std::memory_order_relaxed) && level != LogLevel::off;
    }

    /// Returns a logger that adds a field to each record. It replaces an earlier field with the same `key`.
    [[nodiscard]] Logger with(std::string_view key, Id value) const;

    /// Writes a record at `level`. The message is not formatted unless isEnabled().
    template <class... A>
    void log(LogLevel level, std::format_string<const A&...> format, const A&... arguments) const {
        if (isEnabled(level))
            writeRecord(level, format.get(), std::make_format_args(arguments...));
    }

    /// \name Shorthand for log() at each level
    /// @{
    template <class... A> void trace(std::format_string<const A&...> format, const A&... arguments) const {
        log(LogLevel::trace, format, arguments...);
    }
    template <class... A> void debug(std::format_string<const A&...> format, const A&... arguments) const {
        log(LogLevel::debug, format, arguments...);
    }
    template <class... A> void info(std::format_string<const A&...> format, const A&... arguments) const {
        log(LogLevel::info, format, arguments...);
    }
    template <class... A> void warning(std::format_string<const A&...> format, const A&... arguments) const {
        log(LogLevel::warning, format, arguments...);
    }
    template <class... A> void error(std::format_string<const A&...> format, const A&... arguments) const {
        log(LogLevel::error, format, arguments...);
    }
    template <class... A> void critical(std::format_string<const A&...> format, const A&... arguments) const {
        log(LogLevel::critical, format, arguments...);
    }
    /// @}

    /// Sets the level of the categories that have no other.
    static void setLevel(LogLevel level);

    /// Sets the level of `category`, and of its nested categories that have no other.
    static void setLevel(std::string_view category, LogLevel level);

    /// Replaces all levels with those of `specification`, such as `warning,sync=debug`.
    /// Errors, which change nothing: invalidArgument for an unknown level.
    static void setLevels(std::string_view specification);

    /// Replaces the sinks. A record that another thread is writing may still reach the previous ones.
    static void setSinks(std::vector<LogSink> sinks);

    /// Adds a sink to the current ones.
    static void addSink(LogSink sink);

    /// Writes out the records that file sinks have buffered.
    static void flush();

private:
    void writeRecord(LogLevel level, std::string_view format, std::format_args arguments) const;

    const detail::LogCategory* category_;
    std::vector<LogField> fields_;
};

} // namespace carob
