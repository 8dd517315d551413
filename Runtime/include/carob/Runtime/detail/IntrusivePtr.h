#pragma once

/// \file
/// An owning pointer for the runtime's reference-counted records.

#include <utility>

namespace carob::detail {

/// An owning pointer to anything with `retain()` and `release()`.
template <class T> class IntrusivePtr {
public:
    IntrusivePtr() noexcept = default;
    explicit IntrusivePtr(T* pointer) noexcept : pointer_(pointer) {
        if (pointer_)
            pointer_->retain();
    }
    IntrusivePtr(const IntrusivePtr& other) noexcept : IntrusivePtr(other.pointer_) {}
    IntrusivePtr(IntrusivePtr&& other) noexcept : pointer_(std::exchange(other.pointer_, nullptr)) {}
    IntrusivePtr& operator=(IntrusivePtr other) noexcept {
        std::swap(pointer_, other.pointer_);
        return *this;
    }
    ~IntrusivePtr() {
        if (pointer_)
            pointer_->release();
    }

    /// Adopts the reference that a new object starts with.
    [[nodiscard]] static IntrusivePtr adopt(T* pointer) noexcept {
        IntrusivePtr counted;
        counted.pointer_ = pointer;
        return counted;
    }

    [[nodiscard]] T* get() const noexcept { return pointer_; }
    T* operator->() const noexcept { return pointer_; }
    T& operator*() const noexcept { return *pointer_; }
    explicit operator bool() const noexcept { return pointer_ != nullptr; }

private:
    T* pointer_ = nullptr;
};

} // namespace carob::detail
