#pragma once

#include <carob/Foundation/String.h>
#include <carob/Foundation/detail/ASCII.h>

namespace carob::detail {

constexpr bool isFolding(CompareOptions options) noexcept {
    return options.ignoreCase || options.ignoreDiacritics;
}

/// Iterates over text by character, each with its combining marks, and yields the folded forms.
class CaseFoldIterator {
public:
    CaseFoldIterator(std::string_view text, CompareOptions options) : remaining_(text), options_(options) {}

    [[nodiscard]] bool isDone() const noexcept { return remaining_.empty(); }

    /// Returns the number of bytes that have not been folded.
    [[nodiscard]] std::size_t getRemainingSize() const noexcept { return remaining_.size(); }

    /// Appends the next character's form, and returns how many units it had.
    std::size_t appendNext(std::string& folded) {
        if (sequenceSize(remaining_[0]) != 1 || (remaining_.size() > 1 && sequenceSize(remaining_[1]) != 1))
            return appendCharacter(folded);
        folded += options_.ignoreCase ? toLowerASCII(remaining_[0]) : remaining_[0];
        remaining_.remove_prefix(1);
        return 1;
    }

    [[nodiscard]] std::string foldAll() &&;

private:
    std::size_t appendCharacter(std::string& folded);

    std::string_view remaining_;
    CompareOptions options_;
};

} // namespace carob::detail
