#pragma once

#include <carob/Archiving/Limits.h>
#include <carob/Runtime/Error.h>

#include <concepts>

namespace carob::detail {

/// Enforces Limits::maxExpandedSize. It counts the size of a value with every use of a shared value expanded,
/// and compares that with a maximum that is derived from the value's stored size.
class ExpansionLimit {
public:
    /// `storedSize` is the size of the input in bytes, or 0 if addStoredBytes() will supply it.
    ExpansionLimit(std::size_t storedSize, const Limits& limits) noexcept;

    /// Adds `size` to the stored size, which may raise the maximum.
    void addStoredBytes(std::size_t size) noexcept;

    /// Adds `size` to the expanded size. Errors: limitExceeded if that then exceeds the maximum.
    void addExpandedBytes(std::size_t size) {
        expandedSize_ += size;
        if (expandedSize_ > maxSize_) [[unlikely]]
            throwLimitExceeded();
    }

    /// Adds `size` to the expanded size. Errors: limitExceeded, at the location that `getLocation` returns.
    void addExpandedBytes(std::size_t size, std::invocable auto getLocation) {
        expandedSize_ += size;
        if (expandedSize_ > maxSize_) [[unlikely]]
            throwLimitExceeded(getLocation());
    }

    /// Sets the expanded size to 0, for another pass over the same input.
    void resetExpandedSize() noexcept { expandedSize_ = 0; }

    [[nodiscard]] std::size_t expandedSize() const noexcept { return expandedSize_; }

    /// At most SIZE_MAX / 4, so that callers can add a few such sizes without overflow.
    [[nodiscard]] std::size_t maxSize() const noexcept { return maxSize_; }

    // Not a default argument, which would construct the location in every inlined caller.
    [[noreturn]] void throwLimitExceeded() const;
    [[noreturn]] void throwLimitExceeded(ErrorLocation location) const;

private:
    std::size_t expandedSize_ = 0;
    std::size_t maxSize_;
    std::size_t storedSize_;
    Limits limits_;
};

} // namespace carob::detail
