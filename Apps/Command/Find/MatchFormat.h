#pragma once

#include "Database.h"

#include <carob/Archiving/ValueSearch.h>

namespace command {

/// The choices of `find --to`.
enum class MatchFormat { text, jsonLines, csv };

/// Returns the text that precedes the first match.
[[nodiscard]] std::string_view getMatchHeader(MatchFormat format);

/// Returns the record of `match`, with its line break. `cell` is null unless `file` is a database.
[[nodiscard]] std::string formatMatch(MatchFormat format, std::string_view file, const DatabaseCell* cell,
                                      const carob::SearchMatch& match);

/// Returns text such as `message.body, row 7`.
[[nodiscard]] std::string describeCell(const DatabaseCell& cell);

} // namespace command
