#pragma once

/// \file
/// Suggestions for mistyped names.

#include <carob/Runtime/Export.h>

#include <string>
#include <string_view>

namespace carob::detail {

/// Selects, among the names that it is given, the one with the smallest edit distance from a mistyped name.
class CAROB_EXPORT Suggestion {
public:
    /// `mistypedName` must outlive this object.
    explicit Suggestion(std::string_view mistypedName) noexcept
        : mistypedName_(mistypedName), distance_(mistypedName.size() / 2 + 1) {}

    void consider(std::string_view name);

    /// Returns `; did you mean 'name'?`, or an empty string if no name was similar.
    [[nodiscard]] std::string formatClause() const;

private:
    std::string_view mistypedName_;
    std::size_t distance_; ///< A name must be nearer than this.
    std::string nearestName_;
};

} // namespace carob::detail
