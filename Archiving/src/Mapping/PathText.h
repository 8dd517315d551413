#pragma once

/// \file
/// The text of a `std::filesystem::path` in JSON and dictionaries. JSON cannot hold bytes that are not UTF-8,
/// so such a path is written as `bytes:` followed by its percent-encoded bytes.

#include <string>

namespace carob::detail {

/// Replaces `bytes` with their escaped form if they are not UTF-8, or if they start with `bytes:`.
void escapePathBytes(std::string& bytes);

/// Reverses escapePathBytes(). Text that it cannot have produced stays unchanged.
void unescapePathText(std::string& text);

} // namespace carob::detail
