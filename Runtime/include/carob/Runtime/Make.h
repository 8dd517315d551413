#pragma once

/// \file
/// Creating objects.

#include <carob/Runtime/Ref.h>
#include <carob/Runtime/detail/BlockCache.h>
#include <carob/Runtime/detail/ClassHead.h>

#include <new>

namespace carob {

namespace detail {

/// Cleans up after a constructor that threw.
CAROB_EXPORT void abandonInstance(const PendingInstance& pending) noexcept;

CAROB_EXPORT extern std::atomic<bool> isCountingInstances;
CAROB_EXPORT void countInstance(Instance& object);

/// Allocates the storage for one object, and frees it if the constructor throws.
class Construction {
public:
    Construction(std::size_t size, std::size_t alignment)
        : pending_{static_cast<std::byte*>(allocateBlock(size, alignment)), size, nullptr},
          outer_(std::exchange(pendingInstance, &pending_)) {}
    Construction(const Construction&) = delete;
    Construction& operator=(const Construction&) = delete;
    ~Construction() {
        pendingInstance = outer_;
        if (!isFinished_) [[unlikely]]
            abandonInstance(pending_);
    }

    [[nodiscard]] void* memory() const noexcept { return pending_.memory; }

    /// Returns the constructed object's word, which owns its first reference.
    [[nodiscard]] Word finish() noexcept {
        isFinished_ = true;
        return toWord(pending_.instance);
    }

private:
    PendingInstance pending_;
    PendingInstance* outer_;
    bool isFinished_ = false;
};

/// Creates an object followed by `extraBytes` of uninitialized storage. Such a class returns that size, or a
/// lower bound, from `carobExtraBytes()`, so that its memory can be reused without querying the allocator.
template <class T, class... A>
[[nodiscard]] Ref<T> makeWithExtraBytes(std::size_t extraBytes, A&&... arguments) {
    static_assert(std::is_same_v<typename T::CarobSelf, T>, "carob: make<T> needs CAROB_CLASS in T");
    if (!T::carobRecord_.initialized.load(std::memory_order_acquire)) [[unlikely]]
        initialize(T::carobRecord_);
    Construction construction(sizeof(T) + extraBytes, alignof(T));
    T* created = ::new (construction.memory()) T(std::forward<A>(arguments)...);
    Ref<T> object(Adopt{}, construction.finish());
    if (isCountingInstances.load(std::memory_order_relaxed)) [[unlikely]]
        countInstance(*created);
    return object;
}

} // namespace detail

/// Creates an object. Constructing one on the stack, or as a member of another, throws invalidState.
/// Errors: any exception from the constructor or the class's `initialize`; duplicateClass.
template <class T, class... A> [[nodiscard]] Ref<T> make(A&&... arguments) {
    return detail::makeWithExtraBytes<T>(0, std::forward<A>(arguments)...);
}

} // namespace carob
