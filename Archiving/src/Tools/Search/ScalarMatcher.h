#pragma once

#include <carob/Archiving/ValueSearch.h>
#include <carob/Foundation/RegularExpression.h>

namespace carob::detail {

/// Tests single keys and scalars against the options of a search.
class ScalarMatcher {
public:
    explicit ScalarMatcher(SearchOptions options);

    [[nodiscard]] const SearchOptions& getOptions() const noexcept { return options_; }

    /// If false, no number, boolean or null matches, so a caller need not format one.
    [[nodiscard]] bool canMatchNumbers() const noexcept { return canMatchNumbers_; }

    // The text of a key or a string must be valid UTF-8.

    [[nodiscard]] bool matchesKey(std::string_view key) const;
    [[nodiscard]] bool matchesString(std::string_view text) const;
    [[nodiscard]] bool matchesDate(const Date& date) const;

    /// Returns the SearchMatch::value for `scalar`, or nil if it does not match.
    [[nodiscard]] Id matchScalar(const Id& scalar) const;

private:
    [[nodiscard]] bool containsPattern(std::string_view text) const;

    /// Returns the first run of text in `data` that matches, or nil.
    [[nodiscard]] Id matchData(const Data& data) const;

    SearchOptions options_;
    std::optional<RegularExpression> expression_;
    std::vector<String> literals_; ///< The pattern, and its composed and decomposed forms if those differ.
    bool canMatchNumbers_ = false;
    bool canMatchDates_ = false;
};

} // namespace carob::detail
