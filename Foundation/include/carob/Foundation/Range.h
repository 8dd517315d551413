#pragma once

/// \file
/// A range of consecutive indexes.

#include <carob/Runtime/Export.h>
#include <carob/Runtime/TypeTraits.h>

#include <cstddef>

namespace carob {

/// `length` consecutive indexes, starting at `location`.
struct Range {
    std::size_t location = 0;
    std::size_t length = 0;

    /// The index after the last.
    [[nodiscard]] constexpr std::size_t end() const noexcept { return location + length; }
    [[nodiscard]] constexpr bool contains(std::size_t index) const noexcept {
        return index >= location && index - location < length;
    }
    friend constexpr bool operator==(const Range&, const Range&) = default;
};

/// \cond
template <> struct TypeTraits<Range> {
    using Fields = carob::Fields<Field<"location", &Range::location>, Field<"length", &Range::length>>;
};
/// \endcond

namespace detail {

/// Both throw outOfRange.
CAROB_EXPORT [[noreturn]] void throwRangePastEnd(Range range, std::size_t size);
CAROB_EXPORT [[noreturn]] void throwIndexPastEnd(std::size_t index, std::size_t size);

inline void requireWithin(Range range, std::size_t size) {
    if (range.location > size || range.length > size - range.location) [[unlikely]]
        throwRangePastEnd(range, size);
}

} // namespace detail
} // namespace carob
