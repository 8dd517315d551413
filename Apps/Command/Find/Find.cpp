#include "Find.h"
#include "Console.h"
#include "FileSearcher.h"

#include <carob/Foundation/ProgressBar.h>
#include <carob/Runtime/detail/Mutex.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <format>
#include <limits>
#include <map>
#include <thread>
#include <unistd.h>

namespace command {
namespace {

/// Returns the start of the year, month, day or instant that `text` denotes, or with `isEnd`, the date after
/// it.
carob::Date parseRangeBound(const std::string& text, bool isEnd) {
    using namespace std::chrono;
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (text.empty())
        return carob::Date::fromReferenceSeconds(isEnd ? infinity : -infinity);
    const bool isYear = text.size() == 4;
    const bool isMonth = text.size() == 7;
    carob::Date start = carob::Date::parseISO8601(text + (isYear ? "-01-01" : isMonth ? "-01" : ""));
    if (!isEnd)
        return start;
    if (text.find_first_of("T ") != std::string::npos)
        return carob::Date::fromReferenceSeconds(std::nextafter(start.referenceSeconds(), infinity));
    const sys_days day = floor<days>(start.timePoint());
    return isYear || isMonth ? sys_days(year_month_day(day) + months(isYear ? 12 : 1)) : day + days(1);
}

std::pair<carob::Date, carob::Date> parseDateRange(const std::string& text) {
    const std::size_t separator = text.find("..");
    const carob::Date start = parseRangeBound(text.substr(0, separator), false);
    const carob::Date end =
        parseRangeBound(separator == std::string::npos ? text : text.substr(separator + 2), true);
    if (end <= start)
        throw carob::Error(carob::ErrorCode::invalidArgument, "the range ends before it starts");
    return {start, end};
}

carob::ValueSearch compileSearch(const Arguments& arguments, const FindArguments& find) {
    try {
        return carob::ValueSearch(
            {.pattern = find.pattern,
             .isRegularExpression = find.isRegularExpression,
             .ignoresCase = find.ignoresCase,
             .searchesKeys = !find.searchesOnlyValues,
             .searchesValues = !find.searchesOnlyKeys,
             .dateRange = find.isDateRange ? std::optional(parseDateRange(find.pattern)) : std::nullopt,
             .limits = arguments.limits});
    } catch (const carob::Error& error) {
        throw UsageError(std::format("invalid PATTERN '{}': {}", find.pattern, error.what()));
    }
}

/// Distributes the files among threads in numbered batches, and writes the results in that order.
class ParallelFind {
public:
    ParallelFind(const Arguments& arguments, const carob::ValueSearch& search, MatchFormat format)
        : search_(search), format_(format), maxFileSize_(arguments.limits.maxDecompressedSize),
          listsErrors_(!arguments.quiet), walk_(arguments.files), output_(arguments.output) {}

    FindCounts searchFiles() {
        {
            const carob::detail::MutexLock lock(outputMutex_);
            writeRecords(getMatchHeader(format_));
        }
        {
            std::vector<std::jthread> workers;
            for (unsigned count = 1; count < std::thread::hardware_concurrency(); ++count)
                workers.emplace_back([this] { runWorker(); });
            runWorker();
        }
        const carob::detail::MutexLock lock(outputMutex_);
        if (exception_)
            std::rethrow_exception(exception_);
        if (!output_.isStandardOutput())
            writeOutput(fileRecords_);
        return counts_;
    }

private:
    /// The first batches have one file each, so that a few large files are also searched in parallel.
    static constexpr std::size_t singleFileBatchCount = 64;
    static constexpr std::size_t maxBatchSize = 32;

    /// Replaces `batch` with the next files, and returns its index.
    std::size_t takeBatch(std::vector<WalkEntry>& batch) {
        batch.clear();
        const carob::detail::MutexLock lock(walkMutex_);
        const std::size_t size = std::min(maxBatchSize, 1 + (batchCount_ / singleFileBatchCount * 8));
        for (std::optional<WalkEntry> entry; batch.size() < size && (entry = walk_.takeNext());)
            batch.push_back(std::move(*entry));
        return batchCount_++;
    }

    void runWorker() {
        try {
            FileSearcher searcher(search_, format_, maxFileSize_);
            std::vector<WalkEntry> batch;
            for (std::size_t index = takeBatch(batch); !batch.empty() && !hasFailed_;
                 index = takeBatch(batch)) {
                FindResult result;
                for (const WalkEntry& entry : batch)
                    searcher.searchEntry(entry, result);
                progress_.advance(static_cast<std::int64_t>(batch.size()));
                submitResult(index, std::move(result));
            }
        } catch (...) {
            const carob::detail::MutexLock lock(outputMutex_);
            exception_ = std::current_exception();
            hasFailed_ = true;
        }
    }

    void submitResult(std::size_t batchIndex, FindResult result) {
        const carob::detail::MutexLock lock(outputMutex_);
        pendingResults_.emplace(batchIndex, std::move(result));
        while (const auto node = pendingResults_.extract(writtenBatchCount_)) {
            ++writtenBatchCount_;
            const FindResult& next = node.mapped();
            counts_ += next.counts;
            writeRecords(next.records);
            for (const std::string& notice : next.notices)
                progress_.runWhileHidden([&] { printError(notice); });
            if (listsErrors_ && !next.errors.empty())
                progress_.runWhileHidden([&] {
                    for (const carob::Error& error : next.errors)
                        printError(error);
                });
        }
    }

    void writeRecords(std::string_view records) CAROB_REQUIRES(outputMutex_) {
        if (!output_.isStandardOutput())
            fileRecords_ += records;
        else if (!records.empty())
            writeOutput(records);
    }

    void writeOutput(std::string_view text) CAROB_REQUIRES(outputMutex_) {
        progress_.runWhileHidden([&] { output_.write(text); });
    }

    const carob::ValueSearch& search_;
    const MatchFormat format_;
    const std::size_t maxFileSize_;
    const bool listsErrors_;
    carob::ProgressBar progress_{"Searching files"};
    std::atomic<bool> hasFailed_ = false;

    carob::detail::Mutex walkMutex_;
    DirectoryWalk walk_ CAROB_GUARDED_BY(walkMutex_);
    std::size_t batchCount_ CAROB_GUARDED_BY(walkMutex_) = 0;

    carob::detail::Mutex outputMutex_;
    Output output_; ///< Only writeOutput() modifies it.
    std::string
        fileRecords_ CAROB_GUARDED_BY(outputMutex_); ///< For `-o`, which replaces the file atomically.
    std::map<std::size_t, FindResult> pendingResults_ CAROB_GUARDED_BY(outputMutex_);
    std::size_t writtenBatchCount_ CAROB_GUARDED_BY(outputMutex_) = 0;
    FindCounts counts_ CAROB_GUARDED_BY(outputMutex_);
    std::exception_ptr exception_ CAROB_GUARDED_BY(outputMutex_);
};

} // namespace

ExitStatus runFind(const Arguments& arguments, const FindArguments& findArguments) {
    const carob::ValueSearch search = compileSearch(arguments, findArguments);
    const MatchFormat format = findArguments.format == "csv"     ? MatchFormat::csv
                               : findArguments.format == "jsonl" ? MatchFormat::jsonLines
                                                                 : MatchFormat::text;
    const FindCounts counts = ParallelFind(arguments, search, format).searchFiles();
    if (counts.unreadableCount != 0 || ::isatty(STDERR_FILENO) != 0)
        printError(std::format("carob: {} {}; {} {} searched, {} unreadable, {} in other formats",
                               counts.matchCount, counts.matchCount == 1 ? "match" : "matches",
                               counts.searchedCount, counts.searchedCount == 1 ? "file" : "files",
                               counts.unreadableCount, counts.skippedCount));
    return counts.matchCount != 0 && counts.unreadableArgumentCount == 0 ? success : failure;
}

} // namespace command
