#pragma once

/// \file
/// Access to a word as a handle, without reference counting.

#include <carob/Runtime/Handle.h>

namespace carob::detail {

/// A handle that owns nothing, for a word that something else keeps alive.
template <class T> class Borrowed {
public:
    explicit Borrowed(Word word) noexcept : handle_(Adopt{}, word) {}
    Borrowed(const Borrowed&) = delete;
    Borrowed& operator=(const Borrowed&) = delete;
    ~Borrowed() {} // NOLINT(modernize-use-equals-default): it must not destroy the handle.

    const T& operator*() const noexcept { return handle_; }
    const T* operator->() const noexcept { return &handle_; }

private:
    union {
        T handle_;
    };
};

} // namespace carob::detail
