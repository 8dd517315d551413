#pragma once

/// \file
/// The reserved keys of tagged JSON. A tag is a dictionary whose only key is `$` and a tag name, and whose
/// value has the shape for that tag. A key that JSON cannot represent is written as `$key:` and its tagged
/// JSON. An ordinary key that resembles either form is escaped with one more `$`.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace carob::detail {

enum class JSONTag : std::uint8_t { date, referenceDate, data, uid, set, real, utf16 };

inline constexpr std::string_view jsonTagKeys[]{"$date", "$referenceDate", "$data", "$uid",
                                                "$set",  "$real",          "$utf16"};
inline constexpr std::string_view encodedKeyPrefix = "$key:";

/// Returns `key` with its leading `$` characters reduced to one, or an empty string if it has none.
constexpr std::string_view trimExtraDollars(std::string_view key) noexcept {
    return key.starts_with('$') ? key.substr(std::min(key.find_first_not_of('$'), key.size()) - 1) : "";
}

/// Returns the tag that `key` names after one or more `$` characters.
constexpr std::optional<JSONTag> findTag(std::string_view key) noexcept {
    if (key.starts_with('$'))
        for (std::size_t i = 0; i < std::size(jsonTagKeys); ++i)
            if (trimExtraDollars(key) == jsonTagKeys[i])
                return static_cast<JSONTag>(i);
    return std::nullopt;
}

constexpr bool looksLikeEncodedKey(std::string_view key) noexcept {
    return trimExtraDollars(key).starts_with(encodedKeyPrefix);
}

} // namespace carob::detail
