#pragma once

#include <carob/Foundation/String.h>

namespace carob::detail {

/// The complete code points within a range of a string.
struct TextSlice {
    std::string_view bytes;
    std::size_t location = 0; ///< The UTF-16 index of the first byte in the string.
};

/// Returns the code points of `string` that lie entirely within `range`. Errors: outOfRange.
[[nodiscard]] TextSlice sliceText(const BasicString& string, Range range);

/// Returns the size in bytes of the prefix of `text` that matches `prefix` under `options`, if there is one.
[[nodiscard]] std::optional<std::size_t> matchPrefix(std::string_view text, std::string_view prefix,
                                                     CompareOptions options);

} // namespace carob::detail
