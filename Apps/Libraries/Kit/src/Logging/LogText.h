#pragma once

/// \file
/// The text of log records, in which no value can start a line or control a terminal.

#include <carob/Kit/LogSink.h>

namespace carob::detail {

/// Formats times in UTC, and caches the text of the most recent second. It is not thread-safe.
class LogTimeFormatter {
public:
    /// Returns text such as `2027-01-08T22:07:35.120`, which is valid until the next call.
    /// `fractionDigitCount` is at most 9.
    [[nodiscard]] std::string_view formatTime(std::chrono::system_clock::time_point time,
                                              std::size_t fractionDigitCount) noexcept;

private:
    std::chrono::sys_seconds cachedSecond_ = std::chrono::sys_seconds::min();
    std::size_t fractionOffset_ = 0;
    char text_[40] = {};
};

/// Returns whether every byte of `text` is printable ASCII.
[[nodiscard]] bool isPrintableASCII(std::string_view text) noexcept;

/// Returns `text` with escape sequences for unprintable characters and for bytes that are not UTF-8.
[[nodiscard]] std::string escapeLogText(std::string_view text);

/// Returns the message of `record`, followed by ` key=value` for each field.
[[nodiscard]] std::string formatLogText(const LogRecord& record);

/// Returns the `category`, `message` and `fields` members of the JSON object for `record`.
[[nodiscard]] std::string formatLogMembers(const LogRecord& record);

} // namespace carob::detail
