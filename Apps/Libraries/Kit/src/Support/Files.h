#pragma once

#include <carob/Foundation/Data.h>

#include <filesystem>
#include <optional>

namespace carob::detail {

/// Resolves `path` against the working directory, so that a later `chdir` does not affect it.
std::string makeAbsolutePath(const std::string& path);

/// Reads the file, or returns nothing if it does not exist. Errors: io.
std::optional<Data> readFileIfAny(const std::string& path);

/// Creates `directory` and its missing ancestors for their owner only. Using it reports any failure.
void createPrivateDirectories(const std::filesystem::path& directory);

/// Errors: invalidArgument unless `path` is relative, is not empty and has no `..` component.
void requireContainedPath(const std::filesystem::path& path);

} // namespace carob::detail
