// One line to a rotating file, buffered or flushed, and one below the level. Both sides write the same text.
#include "Support/TemporaryDirectory.h"

#include <carob/Kit/Logger.h>

#include <benchmark/benchmark.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>

namespace log_benchmarks {

using namespace carob;

constexpr std::size_t maxFileSize = std::size_t{10} << 20U;

template <bool isDisabled, class L, class F>
void timeLogging(benchmark::State& state, const std::string& path, L& logger, F flush) {
    const std::string feed = "https://example.com/news.json";
    int count = 0;
    if constexpr (isDisabled)
        for (auto _ : state)
            logger.debug("fetched {} entries from {}", ++count, feed);
    else
        for (auto _ : state)
            logger.info("fetched {} entries from {}", ++count, feed);
    flush();
    if ((std::filesystem::file_size(path) == 0) != isDisabled)
        state.SkipWithError("the log file has the wrong size");
}

template <bool isDisabled, LogLevel flushLevel = LogLevel::off> void logWithCarob(benchmark::State& state) {
    const test::TemporaryDirectory directory;
    Logger::setSinks(
        {LogSink::file(directory / "app.log", {.maxFileSize = maxFileSize, .flushLevel = flushLevel})});
    const Logger logger("sync");
    timeLogging<isDisabled>(state, directory / "app.log", logger, Logger::flush);
    Logger::setSinks({});
}

template <bool isDisabled, spdlog::level::level_enum flushLevel = spdlog::level::off>
void logWithSpdlog(benchmark::State& state) {
    const test::TemporaryDirectory directory;
    spdlog::logger logger("sync", std::make_shared<spdlog::sinks::rotating_file_sink_mt>(
                                      directory / "app.log", maxFileSize, 5));
    logger.flush_on(flushLevel);
    logger.set_pattern("%Y-%m-%dT%T.%eZ %^%l%$ %n: %v", spdlog::pattern_time_type::utc);
    timeLogging<isDisabled>(state, directory / "app.log", logger, [&] { logger.flush(); });
}

BENCHMARK(logWithCarob<false>)->Name("log/carob");
BENCHMARK(logWithSpdlog<false>)->Name("log/spdlog");
BENCHMARK(logWithCarob<false, LogLevel::trace>)->Name("log_flushed/carob");
BENCHMARK(logWithSpdlog<false, spdlog::level::trace>)->Name("log_flushed/spdlog");
BENCHMARK(logWithCarob<true>)->Name("log_disabled/carob");
BENCHMARK(logWithSpdlog<true>)->Name("log_disabled/spdlog");

} // namespace log_benchmarks
