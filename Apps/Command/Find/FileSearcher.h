#pragma once

#include "DirectoryWalk.h"
#include "MatchFormat.h"

namespace command {

/// The totals of a search.
struct FindCounts {
    std::size_t searchedCount = 0;
    std::size_t skippedCount = 0; ///< The files that are in no supported format.
    std::size_t unreadableCount = 0;
    std::size_t unreadableArgumentCount = 0;
    std::size_t matchCount = 0;

    FindCounts& operator+=(const FindCounts& other) noexcept;
};

/// The output for some consecutive files.
struct FindResult {
    std::string records;
    std::vector<carob::Error> errors;
    std::vector<std::string> notices; ///< Lines for standard error.
    FindCounts counts;
};

/// Reads and searches one file at a time. Threads: each thread needs its own.
class FileSearcher {
public:
    /// `maxFileSize` limits the files that have no signature and that the command line does not name.
    FileSearcher(const carob::ValueSearch& search, MatchFormat format, std::size_t maxFileSize)
        : search_(search), format_(format), maxFileSize_(maxFileSize) {}

    /// Appends the matches of `entry`, or the reason that it is unreadable, to `result`.
    void searchEntry(const WalkEntry& entry, FindResult& result);

private:
    /// Returns false if the file is in no supported format.
    bool searchFile(const WalkEntry& entry, FindResult& result);
    void searchBytes(const std::string& file, const carob::Data& bytes, FindResult& result) const;
    void searchDatabase(const std::string& path, FindResult& result) const;
    void appendMatches(std::string_view file, const DatabaseCell* cell,
                       const std::vector<carob::SearchMatch>& matches, FindResult& result) const;

    /// Fills `buffer_` from the file at `path`, and returns the bytes that were read. Errors: io.
    std::string_view readPrefix(const std::string& path);

    const carob::ValueSearch& search_;
    MatchFormat format_;
    std::size_t maxFileSize_;
    std::string buffer_ = std::string(std::size_t{1} << 16U, '\0');
};

} // namespace command
