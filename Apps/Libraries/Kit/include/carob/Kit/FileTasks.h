#pragma once

/// \file
/// Reads and writes files on the thread pool, so that a task does not block its loop. A cancelled task ends
/// once the read or write that has started returns, so a later write never overtakes a cancelled one.

#include <carob/Foundation/Data.h>
#include <carob/Notifications/Task.h>

#include <filesystem>

namespace carob {

/// Returns the contents of the file at `path`. Errors: those of Data::readFile().
CAROB_EXPORT Task<Data> readFileAsync(std::filesystem::path path);

/// Replaces the file at `path` with `contents`, atomically and durably. Errors: those of Data::writeFile().
CAROB_EXPORT Task<> writeFileAsync(std::filesystem::path path, Data contents, FileWriteOptions options = {});

} // namespace carob
