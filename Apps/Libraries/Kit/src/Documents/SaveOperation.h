#pragma once

#include "DocumentFile.h"

#include <exception>
#include <vector>

namespace carob::detail {

/// One save of a document: its inputs, which are prepared on the loop's thread, and its results. It refers to
/// no model, so run() is safe on any thread.
struct SaveOperation {
    DocumentFile file;

    /// The model as a binary archive. If encoding failed, the recovery archive, or empty if that failed too.
    Data encoding = {};

    /// The collections that lose unknown fields in this save, and did not in an earlier one.
    std::vector<Error> unmatchedFieldErrors = {};

    bool isForced = false; ///< The save was requested, whether or not the model has changed.
    bool ignoresConflict = false;

    std::exception_ptr failure = {}; ///< Set before run() if encoding failed.
    bool isConflict = false;
    std::string previousFilePath = {};

    /// Writes the file. If that fails, or `failure` is already set, writes the recovery file.
    void run() noexcept;

    /// `failure` as an Error that names `reportedPath` and the recovery file.
    [[nodiscard]] Error describeFailure(const std::string& reportedPath);
};

} // namespace carob::detail
