#include "FileSearcher.h"
#include "Console.h"

#include <carob/Archiving/PropertyList.h>
#include <carob/Archiving/ReadOnlyFormat.h>

#include <algorithm>
#include <cerrno>
#include <fcntl.h>
#include <filesystem>
#include <format>
#include <system_error>
#include <unistd.h>

namespace command {
namespace {

carob::Error makeReadError(int errorNumber) {
    return {carob::ErrorCode::io, "cannot read: " + std::generic_category().message(errorNumber)};
}

/// Returns whether the name implies a supported format, so that a parse error must be reported.
bool hasSupportedExtension(std::string_view path) {
    static constexpr std::string_view extensions[] = {
        ".plist",           ".strings",          ".stringsdict", ".entitlements", ".pbxproj", ".json",
        ".xcstrings",       ".archive",          ".nib",         ".sfl",          ".sfl2",    ".sfl3",
        ".mobileprovision", ".provisionprofile", ".mobileconfig"};
    return std::ranges::any_of(extensions,
                               [&](std::string_view extension) { return path.ends_with(extension); });
}

} // namespace

FindCounts& FindCounts::operator+=(const FindCounts& other) noexcept {
    searchedCount += other.searchedCount;
    skippedCount += other.skippedCount;
    unreadableCount += other.unreadableCount;
    unreadableArgumentCount += other.unreadableArgumentCount;
    matchCount += other.matchCount;
    return *this;
}

void FileSearcher::searchEntry(const WalkEntry& entry, FindResult& result) {
    const std::size_t firstErrorIndex = result.errors.size();
    bool isSupported = true;
    try {
        if (entry.errorNumber != 0)
            throw makeReadError(entry.errorNumber);
        isSupported = searchFile(entry, result);
    } catch (const carob::Error& error) {
        result.errors.push_back(error);
    } catch (const std::bad_alloc&) {
        result.errors.emplace_back(carob::ErrorCode::limitExceeded, "out of memory");
    }
    if (result.errors.size() == firstErrorIndex) {
        ++(isSupported ? result.counts.searchedCount : result.counts.skippedCount);
        return;
    }
    for (std::size_t index = firstErrorIndex; index < result.errors.size(); ++index)
        result.errors[index].setFile(getDisplayName(entry.path));
    ++result.counts.unreadableCount;
    result.counts.unreadableArgumentCount += entry.isArgument ? 1 : 0;
}

std::string_view FileSearcher::readPrefix(const std::string& path) {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        throw makeReadError(errno);
    std::size_t size = 0;
    ssize_t count = 0;
    while (size < buffer_.size() &&
           (count = ::read(descriptor, buffer_.data() + size, buffer_.size() - size)) > 0)
        size += static_cast<std::size_t>(count);
    const int errorNumber = errno;
    ::close(descriptor);
    if (count < 0)
        throw makeReadError(errorNumber);
    return {buffer_.data(), size};
}

bool FileSearcher::searchFile(const WalkEntry& entry, FindResult& result) {
    using carob::FileLikelihood;
    const std::string& path = entry.path;
    // A stream can be read only once.
    if (std::error_code ignored;
        entry.isArgument && (path == "-" || std::filesystem::is_other(path, ignored))) {
        searchBytes(getDisplayName(path), readInput(path), result);
        return true;
    }
    const std::string_view prefix = readPrefix(path);
    if (hasDatabaseSignature(prefix)) {
        searchDatabase(path, result);
        return true;
    }
    const FileLikelihood likelihood = entry.isArgument || hasSupportedExtension(path)
                                          ? FileLikelihood::certain
                                          : carob::classifyFilePrefix(prefix);
    if (likelihood == FileLikelihood::unlikely)
        return false;
    const bool isWholeFile = !prefix.empty() && prefix.size() < buffer_.size();
    if (!isWholeFile && !entry.isArgument && carob::classifyFilePrefix(prefix) != FileLikelihood::certain) {
        std::error_code error;
        if (const std::uintmax_t size = std::filesystem::file_size(path, error);
            !error && size > maxFileSize_)
            throw carob::Error(
                carob::ErrorCode::limitExceeded,
                std::format("the file has no signature and its size, {}, exceeds {}; see --max-size", size,
                            maxFileSize_));
    }
    const carob::Data bytes =
        isWholeFile ? carob::Data::adopt(prefix, nullptr) : carob::readPropertyListBytes(path);
    try {
        searchBytes(path, bytes, result);
    } catch (const carob::Error& error) {
        if (likelihood == FileLikelihood::certain || error.code() == carob::ErrorCode::limitExceeded)
            throw;
        return false;
    }
    return true;
}

void FileSearcher::searchBytes(const std::string& file, const carob::Data& bytes, FindResult& result) const {
    const std::vector<carob::SearchMatch> matches = search_.searchFile(bytes);
    appendMatches(file, nullptr, matches, result);
    if (!matches.empty() && carob::detectReadOnlyFormat(bytes) == carob::ReadOnlyFormat::signedProfile)
        result.notices.push_back(file + ": the signature is not verified");
}

void FileSearcher::searchDatabase(const std::string& path, FindResult& result) const {
    scanDatabaseRows(
        path,
        [&](const DatabaseCell& cell, const carob::Id& value) {
            try {
                appendMatches(path, &cell, search_.searchValue(value), result);
            } catch (const carob::Error& error) {
                result.errors.emplace_back(error.code(), describeCell(cell) + ": " + error.what());
            }
        },
        [&](const carob::Error& error) { result.errors.push_back(error); });
}

void FileSearcher::appendMatches(std::string_view file, const DatabaseCell* cell,
                                 const std::vector<carob::SearchMatch>& matches, FindResult& result) const {
    for (const carob::SearchMatch& match : matches)
        result.records += formatMatch(format_, file, cell, match);
    result.counts.matchCount += matches.size();
}

} // namespace command
