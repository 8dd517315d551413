#pragma once

/// \file
/// Data that is computed once for each class.

#include <carob/Runtime/Class.h>

namespace carob::detail {

/// Increases whenever a method or a property is added to any class or replaced, or a method gets its first
/// hook.
CAROB_EXPORT extern std::atomic<std::uint64_t> methodGeneration;

/// Returns a number that increases whenever a class is registered or disposed of.
CAROB_EXPORT std::uint64_t getClassRegistryGeneration() noexcept;

/// Gives `slot` an index into ClassHead::perClass, unless it has one, and returns it.
CAROB_EXPORT std::size_t assignClassSlot(std::atomic<std::size_t>& slot);

/// A `T` for each class, such as a coding plan, created on first use and never freed. Reading takes no lock.
///
/// Declare it `static constinit`. Threads that race each construct `T(cls)`, and one is kept.
template <class T> class PerClass {
public:
    const T& operator[](Class cls) {
        const void* value =
            cls.head()->perClass[slot_.load(std::memory_order_relaxed)].load(std::memory_order_acquire);
        return value ? *static_cast<const T*>(value) : make(cls);
    }

private:
    [[gnu::noinline]] const T& make(Class cls) {
        std::atomic<const void*>& slot = cls.head()->perClass[assignClassSlot(slot_)];
        const T* created = new T(cls);
        const void* present = nullptr;
        if (slot.compare_exchange_strong(present, created, std::memory_order_acq_rel))
            return *created;
        delete created;
        return *static_cast<const T*>(present);
    }

    std::atomic<std::size_t> slot_{0}; // Slot 0 is always empty.
};

} // namespace carob::detail
