#pragma once

#include <carob/Foundation/CharacterSet.h>

namespace carob::detail {

enum class Membership : bool { nonMembers, members };

/// Returns the size in bytes of the longest prefix of `text` that has only members of `set`, or only others.
[[nodiscard]] std::size_t measurePrefix(std::string_view text, const CharacterSet& set,
                                        Membership membership) noexcept;

/// Returns the offset of the longest suffix of `text` that has only members of `set`, or only others.
[[nodiscard]] std::size_t findSuffixOffset(std::string_view text, const CharacterSet& set,
                                           Membership membership) noexcept;

/// Returns the offset of the code point that ends at `end`, which is not 0.
[[nodiscard]] inline std::size_t findPreviousCodePoint(std::string_view text, std::size_t end) noexcept {
    while (isContinuationByte(text[--end])) {
    }
    return end;
}

} // namespace carob::detail
