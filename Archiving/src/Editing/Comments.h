#pragma once

/// \file
/// Decides which comments of an XML or OpenStep file belong to an entry. Every offset that these functions
/// take is the end of a token in text that has been parsed without error.

#include <cstddef>
#include <string_view>

namespace carob::detail {

/// Returns the offset of the first token at or after `offset`, or the size of `text` if there is none.
[[nodiscard]] std::size_t findNextToken(std::string_view text, std::size_t offset);

/// Consecutive comments that start on the line of the preceding token.
struct TrailingComments {
    std::size_t end;             ///< The end of the last comment, or of the token if there is no comment.
    std::size_t blockCommentEnd; ///< Like `end`, but excluding a final `//` comment.
};

/// Finds the comments that belong to the token that ends at `tokenEnd`. If another entry starts on the same
/// line, the comments belong to that entry instead.
[[nodiscard]] TrailingComments findTrailingComments(std::string_view text, std::size_t tokenEnd);

/// Returns the start of the comments that belong to the next entry, or the start of that entry if none does.
/// They directly precede it, with no blank line. Section markers, file headers and commented-out entries
/// belong to no entry. `previousTokenEnd` is 0 for the first entry of a strings file.
[[nodiscard]] std::size_t findLeadingComments(std::string_view text, std::size_t previousTokenEnd);

} // namespace carob::detail
