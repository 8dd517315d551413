#pragma once

/// \file
/// Files that are stored in a data value: binary and XML property lists and the read-only formats, each of
/// which may be compressed.

#include "Support/ExpansionLimit.h"

#include <carob/Foundation/Data.h>

#include <optional>

namespace carob::detail {

/// Whether `bytes` start as a file that NestedFileReader parses.
[[nodiscard]] bool resemblesNestedFile(const Data& bytes);

/// Whether `bytes` are a valid file that NestedFileReader parses. Errors: limitExceeded.
[[nodiscard]] bool isNestedFile(const Data& bytes, const Limits& limits);

/// The result of parsing a data value.
struct NestedFile {
    Id value;
    bool isSigned = false;
    std::size_t uidBound =
        0; ///< More than the largest UID in `value`, or 0 for a translation, which has no dangling UID.
};

/// Parses the files that are nested in one container. All of them and the container share one allowance of
/// Limits, which includes the work of an attempt that fails.
class NestedFileReader {
public:
    /// `containerFile` is the outermost file, or empty if addStoredBytes() will supply the size.
    NestedFileReader(Data containerFile, const Limits& limits);

    /// Adds `size` to the stored size, from which Limits::maxGrowthFactor derives the allowance.
    void addStoredBytes(std::size_t size) noexcept;

    /// Counts `size` bytes of values that were derived from the files. Errors: limitExceeded.
    void addExpandedBytes(std::size_t size) { expansionLimit_.addExpandedBytes(size); }

    /// Parses `bytes`, which `depth` containers enclose. Returns nothing unless they are a valid file.
    /// Errors: limitExceeded.
    [[nodiscard]] std::optional<NestedFile> readFile(const Data& bytes, std::size_t depth);

private:
    void countContainer();
    Data decompressFile(const Data& bytes);
    std::optional<NestedFile> parseFile(const Data& bytes, std::size_t depth);

    Data uncountedContainer_;
    Limits limits_;
    std::size_t storedSize_;
    std::size_t decompressedSize_ = 0;
    ExpansionLimit expansionLimit_;
};

} // namespace carob::detail
