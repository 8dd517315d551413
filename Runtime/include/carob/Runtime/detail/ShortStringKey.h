#pragma once

/// \file
/// Comparing short names a word at a time.

#include <cstdint>
#include <cstring>
#include <string_view>

namespace carob::detail {

/// The first and last bytes of a name, as two words. With the size, they identify a name of up to 16 bytes.
struct ShortStringKey {
    static constexpr std::size_t coveredSize = 16;

    [[gnu::always_inline]] explicit ShortStringKey(std::string_view name) noexcept {
        const char* end = name.data() + name.size();
        if (name.size() >= 8) {
            head = load<std::uint64_t>(name.data());
            tail = load<std::uint64_t>(end - 8);
        } else if (name.size() >= 4) {
            head = load<std::uint32_t>(name.data());
            tail = load<std::uint32_t>(end - 4);
        } else if (!name.empty()) {
            head = load<std::uint8_t>(name.data());
            tail = load<std::uint8_t>(name.data() + name.size() / 2) * 256 + load<std::uint8_t>(end - 1);
        }
    }

    template <class Unit> static std::uint64_t load(const char* bytes) noexcept {
        Unit unit;
        std::memcpy(&unit, bytes, sizeof unit);
        return unit;
    }

    bool operator==(const ShortStringKey&) const = default;

    std::uint64_t head = 0;
    std::uint64_t tail = 0;
};

} // namespace carob::detail
