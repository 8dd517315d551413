#pragma once

/// \file
/// An object's header and reference count.

#include <carob/Runtime/Export.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace carob {

class Instance;

namespace detail {

struct ClassHead;
struct Header;

/// The storage that `make` has allocated on this thread for the next Instance.
struct PendingInstance {
    std::byte* memory;
    std::size_t size;
    Instance* instance;
};
CAROB_EXPORT extern CAROB_THREAD_LOCAL PendingInstance* pendingInstance;

CAROB_EXPORT [[noreturn]] void throwNotCreatedByMake();

/// Destroys an object after its last reference is released.
CAROB_EXPORT void deallocate(Instance& instance) noexcept;

} // namespace detail

/// The 16 bytes that every object starts with: its class, its reference count and its side record.
/// Derive from Object, not from this.
class CAROB_EXPORT Instance {
public:
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;

    /// Create objects with `make<T>()`.
    static void* operator new(std::size_t) = delete;
    static void* operator new[](std::size_t) = delete;

protected:
    Instance() {
        detail::PendingInstance* pending = detail::pendingInstance;
        if (!pending || pending->instance ||
            reinterpret_cast<std::uintptr_t>(this) - reinterpret_cast<std::uintptr_t>(pending->memory) >=
                pending->size) [[unlikely]]
            detail::throwNotCreatedByMake();
        pending->instance = this;
    }
    ~Instance() = default;

private:
    friend struct detail::Header;
    friend struct detail::ClassHead;

    explicit Instance(std::uint32_t count) noexcept : carobCount_(count) {}

    mutable std::atomic<detail::ClassHead*> carobIsa_{nullptr};
    mutable std::atomic<std::uint32_t> carobCount_{1};
    mutable std::atomic<std::uint32_t> carobSide_{0};
};

namespace detail {

/// The runtime's access to an object's header.
///
/// A reference count is never incremented from zero. During deallocation it is set to `deallocatingCount`, so
/// that a destructor may retain and release `this` without destroying it again.
struct Header {
    static constexpr std::uint32_t deallocatingBit = 0x8000'0000;
    static constexpr std::uint32_t deallocatingCount = 0xC000'0000;

    static std::atomic<ClassHead*>& isa(const Instance& object) noexcept { return object.carobIsa_; }
    static std::atomic<std::uint32_t>& count(const Instance& object) noexcept { return object.carobCount_; }

    /// The index of the object's side record; 0 while it has none.
    static std::atomic<std::uint32_t>& side(const Instance& object) noexcept { return object.carobSide_; }

    static void retain(const Instance& object) noexcept {
        count(object).fetch_add(1, std::memory_order_relaxed);
    }

    static void release(Instance& object) noexcept {
        // Nothing can race with the only reference, so the last release needs no atomic write.
        if (isUnique(object) || count(object).fetch_sub(1, std::memory_order_acq_rel) == 1)
            deallocate(object);
    }

    /// Whether the caller has the only strong reference, and no weak reference can exist.
    static bool isUnique(const Instance& object) noexcept {
        return count(object).load(std::memory_order_acquire) == 1 &&
               side(object).load(std::memory_order_relaxed) == 0;
    }

    static bool isAliveCount(std::uint32_t value) noexcept {
        return value != 0 && (value & deallocatingBit) == 0;
    }

    /// Retains the object and returns true, unless its last reference has been released.
    static bool tryRetain(const Instance& object) noexcept {
        std::uint32_t value = count(object).load(std::memory_order_relaxed);
        while (isAliveCount(value))
            if (count(object).compare_exchange_weak(value, value + 1, std::memory_order_acquire))
                return true;
        return false;
    }
};

} // namespace detail
} // namespace carob
