#pragma once

/// \file
/// The directories of the XDG Base Directory Specification.

#include <carob/Runtime/Export.h>

#include <filesystem>
#include <vector>

namespace carob {

/// A directory for one kind of a user's files. A variable that is not an absolute path is ignored.
enum class StandardDirectory {
    home,          ///< `$HOME`, or else the directory in the user database.
    configuration, ///< `$XDG_CONFIG_HOME`, or else `~/.config`.
    data,          ///< `$XDG_DATA_HOME`, or else `~/.local/share`.
    state,         ///< `$XDG_STATE_HOME`, or else `~/.local/state`.
    cache,         ///< `$XDG_CACHE_HOME`, or else `~/.cache`.
    runtime,       ///< `$XDG_RUNTIME_DIR`, or else the `state` directory.
    temporary,     ///< `$TMPDIR`, or else `/tmp`.
};

/// Returns the path of `directory`, which may not exist. Errors: io if the user has no home directory.
CAROB_EXPORT [[nodiscard]] std::filesystem::path getStandardDirectory(StandardDirectory directory);

/// Returns the subdirectory `programName` of `directory`, creating it for its owner only if it is absent.
/// Errors: io; invalidArgument if `programName` is empty, absolute or contains `..`.
CAROB_EXPORT std::filesystem::path createStandardDirectory(StandardDirectory directory,
                                                           const std::filesystem::path& programName);

/// Returns the user's directory followed, for `configuration` and `data`, by those in `$XDG_CONFIG_DIRS` or
/// `$XDG_DATA_DIRS`. Earlier directories take precedence.
CAROB_EXPORT [[nodiscard]] std::vector<std::filesystem::path>
getSearchDirectories(StandardDirectory directory);

} // namespace carob
