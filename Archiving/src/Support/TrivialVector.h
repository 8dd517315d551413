#pragma once

#include "OutputBuffer.h"

#include <new>
#include <span>
#include <type_traits>

namespace carob::detail {

/// Returns a capacity for a size that is expected to be near `expectedSize`.
[[nodiscard]] constexpr std::size_t addHeadroom(std::size_t expectedSize) noexcept {
    return expectedSize + expectedSize / 8;
}

/// A vector of trivially copyable values. It is stored in an OutputBuffer, so a large one grows without being
/// copied.
template <class T> class TrivialVector {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    [[gnu::always_inline]] void push(T value) {
        char* cursor = bytes_.reserveBytes(sizeof(T));
        ::new (cursor) T(value);
        bytes_.advanceTo(cursor + sizeof(T));
    }

    /// Returns a cursor at which `count` more elements may be written. advanceTo() commits the written ones.
    [[nodiscard, gnu::always_inline]] T* reserveElements(std::size_t count) {
        return reinterpret_cast<T*>(bytes_.reserveBytes(count * sizeof(T)));
    }
    [[gnu::always_inline]] void advanceTo(T* cursor) noexcept {
        bytes_.advanceTo(reinterpret_cast<char*>(cursor));
    }

    void reserveCapacity(std::size_t count) { bytes_.reserveCapacity(count * sizeof(T)); }
    void pop() noexcept { truncate(size() - 1); }
    void truncate(std::size_t count) noexcept { bytes_.truncate(count * sizeof(T)); }

    [[nodiscard]] std::size_t size() const noexcept { return bytes_.size() / sizeof(T); }
    T& operator[](std::size_t index) const noexcept { return data()[index]; }
    [[nodiscard]] T& back() const noexcept { return data()[size() - 1]; }

    /// Returns the elements from index `first`. The span is valid until the next push.
    [[nodiscard]] std::span<T> from(std::size_t first) const noexcept {
        return {data() + first, size() - first};
    }

private:
    [[nodiscard]] T* data() const noexcept { return reinterpret_cast<T*>(bytes_.data()); }

    OutputBuffer bytes_;
};

} // namespace carob::detail
