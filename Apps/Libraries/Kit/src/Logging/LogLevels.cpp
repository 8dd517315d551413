/// \file
/// The log categories of the process, and their levels.

#include "LogLevels.h"

#include "LogText.h"

#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Mutex.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <ranges>

namespace carob {
namespace {

/// The configured levels by category. The empty name has the default level.
using LevelsByCategory = std::map<std::string, LogLevel, std::less<>>;

std::string_view trimLevelText(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

LogLevel parseLogLevel(std::string_view text) {
    const auto matches = [&](std::string_view name) {
        return std::ranges::equal(text, name, {},
                                  [](char character) { return detail::toLowerASCII(character); });
    };
    for (const auto& [name, level] : TypeTraits<LogLevel>::cases)
        if (matches(name))
            return level;
    if (matches("warn"))
        return LogLevel::warning;
    throw Error(
        ErrorCode::invalidArgument,
        std::format("unknown log level {:?}; expected trace, debug, info, warning, error, critical or off",
                    text));
}

LevelsByCategory parseLogLevels(std::string_view specification) {
    LevelsByCategory levels;
    for (const auto part : std::views::split(specification, ',')) {
        const std::string_view item = trimLevelText(std::string_view(part));
        const std::size_t equalsIndex = item.rfind('=');
        if (!item.empty())
            levels[std::string(equalsIndex == item.npos ? "" : trimLevelText(item.substr(0, equalsIndex)))] =
                parseLogLevel(trimLevelText(item.substr(equalsIndex + 1)));
    }
    return levels;
}

class LogCategoryTable {
public:
    /// The table is never destroyed, so that exit handlers can log.
    static LogCategoryTable& getShared() {
        static auto* const table = new LogCategoryTable;
        return *table;
    }

    const detail::LogCategory& intern(std::string_view name) {
        const detail::MutexLock lock(mutex_);
        const auto [entry, isNew] = categories_.try_emplace(detail::escapeLogText(name));
        if (isNew) {
            entry->second.name = entry->first;
            entry->second.level = resolveLevel(entry->first);
        }
        return entry->second;
    }

    void updateLevels(FunctionRef<void(LevelsByCategory&)> update) {
        const detail::MutexLock lock(mutex_);
        update(levels_);
        for (auto& [name, category] : categories_)
            category.level.store(resolveLevel(name), std::memory_order_relaxed);
    }

private:
    LogCategoryTable() {
        try {
            if (const char* specification = std::getenv("CAROB_LOG")) // NOLINT(concurrency-mt-unsafe)
                levels_ = parseLogLevels(specification);
        } catch (const Error& error) {
            std::fprintf(stderr, "carob: CAROB_LOG is ignored: %s\n", error.what());
        }
    }

    LogLevel resolveLevel(std::string_view name) const CAROB_REQUIRES(mutex_) {
        for (;; name = name.substr(0, name.contains('.') ? name.rfind('.') : 0)) {
            if (const auto entry = levels_.find(name); entry != levels_.end())
                return entry->second;
            if (name.empty())
                return LogLevel::info;
        }
    }

    detail::Mutex mutex_;
    LevelsByCategory levels_ CAROB_GUARDED_BY(mutex_);
    std::map<std::string, detail::LogCategory> categories_ CAROB_GUARDED_BY(mutex_);
};

} // namespace

const detail::LogCategory& detail::internLogCategory(std::string_view name) {
    return LogCategoryTable::getShared().intern(name);
}

void Logger::setLevel(LogLevel level) {
    setLevel({}, level);
}

void Logger::setLevel(std::string_view category, LogLevel level) {
    LogCategoryTable::getShared().updateLevels(
        [&](LevelsByCategory& levels) { levels[std::string(category)] = level; });
}

void Logger::setLevels(std::string_view specification) {
    LogCategoryTable::getShared().updateLevels(
        [&](LevelsByCategory& levels) { levels = parseLogLevels(specification); });
}

} // namespace carob
