#pragma once

#include <carob/Runtime/detail/ShortStringKey.h>

namespace carob::detail {

/// Returns `a == b` without calling `memcmp`, whose overhead exceeds the cost of comparing a short name.
[[gnu::always_inline]] inline bool isSameName(std::string_view a, std::string_view b) noexcept {
    if (a.size() != b.size() || ShortStringKey(a) != ShortStringKey(b))
        return false;
    for (std::size_t at = 8; at + 8 < a.size(); at += 8)
        if (ShortStringKey::load<std::uint64_t>(a.data() + at) !=
            ShortStringKey::load<std::uint64_t>(b.data() + at))
            return false;
    return true;
}

} // namespace carob::detail
