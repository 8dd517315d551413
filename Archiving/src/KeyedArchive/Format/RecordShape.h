#pragma once

#include <cstdint>
#include <cstring>
#include <memory_resource>
#include <span>
#include <string_view>

namespace carob::detail {

inline constexpr std::size_t noPosition = ~std::size_t{0};

struct StoredClass;

/// Like `==`, but always inline, so that comparing with a constant `key` needs no call.
[[nodiscard, gnu::always_inline]] inline bool isSameKey(std::string_view text,
                                                        std::string_view key) noexcept {
    return text.size() == key.size() &&
           (key.empty() || std::memcmp(text.data(), key.data(), key.size()) == 0);
}

/// The list of keys that many records share. It is compact, because an ordered set has one key per element.
class RecordShape {
public:
    /// `names` and `arena` must outlive the shape, which needs no destructor.
    RecordShape(std::size_t shapeIndex, std::span<const std::string_view> names,
                std::pmr::monotonic_buffer_resource& arena);

    /// Returns the first position of `key`, or noPosition.
    [[nodiscard, gnu::always_inline]] std::size_t find(std::string_view key) const noexcept {
        if (!slots_.empty())
            return std::size_t{slots_[findSlot(key)]} - 1; // An empty slot gives noPosition.
        for (std::size_t position = 0; position < keys.size(); ++position)
            if (isSameKey(keys[position], key))
                return position;
        return noPosition;
    }

    /// Whether the key at `position` also occurs at an earlier position.
    [[nodiscard]] bool isDuplicate(std::size_t position) const noexcept {
        return hasDuplicates_ && find(keys[position]) != position;
    }

    const std::size_t index; ///< Dense, in the order first read, for indexing side tables.
    const std::span<const std::string_view> keys;
    std::size_t classPosition, objectsPosition, keysPosition;

    // A cache of the class of the most recently read record with this shape.
    std::size_t lastClassReference = noPosition;
    const StoredClass* lastClass = nullptr;

private:
    [[nodiscard]] std::size_t findSlot(std::string_view key) const noexcept;

    /// A hash table of positions plus 1, in which 0 is an empty slot. A few keys are searched without it.
    std::span<std::uint32_t> slots_;
    bool hasDuplicates_ = false;
};

} // namespace carob::detail
