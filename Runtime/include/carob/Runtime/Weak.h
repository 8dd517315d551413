#pragma once

/// \file
/// A reference that does not keep its object alive.

#include <carob/Runtime/Id.h>

namespace carob {

namespace detail {

/// Increments the weak count, which keeps the object's header allocated but not its members alive.
CAROB_EXPORT void retainWeakly(const Instance& object);
CAROB_EXPORT void releaseWeakly(const Instance& object) noexcept;

/// The storage of every `Weak<T>`.
class WeakHandle {
public:
    constexpr WeakHandle() noexcept = default;
    explicit WeakHandle(Word word) : word_(word) {
        if (isInstance(word_))
            retainWeakly(*toInstance(word_));
    }
    WeakHandle(const WeakHandle& other) : WeakHandle(other.word_) {}
    WeakHandle(WeakHandle&& other) noexcept : word_(std::exchange(other.word_, 0)) {}
    WeakHandle& operator=(WeakHandle other) noexcept {
        std::swap(word_, other.word_);
        return *this;
    }
    ~WeakHandle() {
        if (isInstance(word_))
            releaseWeakly(*toInstance(word_));
    }

    /// Whether lock() would return nil. Another thread may release the last reference at any time.
    [[nodiscard]] bool isExpired() const noexcept {
        if (!isInstance(word_))
            return word_ == 0;
        return !Header::isAliveCount(Header::count(*toInstance(word_)).load(std::memory_order_acquire));
    }

    /// Returns the object's identity, which is not reused while this reference exists.
    [[nodiscard]] Word word() const noexcept { return word_; }

    /// Returns the word with a reference for the caller to adopt, or 0 if the object is deallocated.
    [[nodiscard]] Word retainedWord() const noexcept {
        return !isInstance(word_) || Header::tryRetain(*toInstance(word_)) ? word_ : 0;
    }

private:
    Word word_ = 0;
};

} // namespace detail

/// A reference that does not keep its object alive, and reads as nil after the object's last release.
/// `T` is a declared class, which may be incomplete, or Id. Compares by identity.
///
/// Threads: like `std::weak_ptr`. lock() is safe against a release on another thread.
template <class T> class Weak : public detail::WeakHandle {
public:
    using Target = T;
    using Strong = std::conditional_t<std::is_same_v<T, Id>, Id, Ref<T>>;

    constexpr Weak() noexcept = default;
    Weak(const Strong& object) : WeakHandle(object.word()) {}

    template <class U>
        requires(!std::is_base_of_v<WeakHandle, U> && std::is_convertible_v<const U&, Receiver> &&
                 std::is_convertible_v<const U&, Strong>)
    Weak(const U& object) : WeakHandle(Receiver(object).word()) {}

    /// Returns a strong reference, or nil.
    [[nodiscard]] Strong lock() const noexcept { return Strong(detail::Adopt{}, retainedWord()); }

    friend bool operator==(const Weak& a, const Weak& b) noexcept { return a.word() == b.word(); }
};

} // namespace carob

/// Hashes the object's identity, which does not change when the object is deallocated.
template <class T> struct std::hash<carob::Weak<T>> {
    std::size_t operator()(const carob::Weak<T>& reference) const noexcept { return reference.word(); }
};
