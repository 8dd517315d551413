#pragma once

#include <carob/Runtime/detail/Assert.h>

#include <atomic>
#include <cstddef>
#include <memory>

namespace carob::detail {

/// A hash table of pointers that is read with no lock and written under the caller's lock.
///
/// A slot is written once, with release order, after its entry is complete. Growing publishes a new array and
/// keeps the old one for readers that are still in it; sizes double, so all the old arrays together are
/// smaller than the current one. Nothing is ever freed.
template <class T> class InsertOnlyTable {
public:
    template <class Matches> T* find(std::size_t hash, Matches matches) const noexcept {
        const Array* array = array_.load(std::memory_order_acquire);
        if (!array)
            return nullptr;
        for (std::size_t i = hash;; ++i) {
            T* entry = array->slots[i & array->mask].load(std::memory_order_acquire);
            if (!entry || matches(*entry))
                return entry;
        }
    }

    template <class HashOf> void insert(T* entry, HashOf hashOf) {
        Array* array = array_.load(std::memory_order_relaxed);
        if (!array || 2 * (size_ + 1) > array->mask + 1) {
            const std::size_t capacity = array ? 2 * (array->mask + 1) : 8;
            array = new Array{capacity - 1, std::make_unique<std::atomic<T*>[]>(capacity), array};
            forEach([&](T& existing) { storeEntry(*array, &existing, hashOf(existing)); });
            array_.store(array, std::memory_order_release);
        }
        storeEntry(*array, entry, hashOf(*entry));
        ++size_;
        CAROB_ASSERT(size_ <= array->mask); // find() stops only at a match or an empty slot.
    }

    template <class Visit> void forEach(Visit visit) const {
        const Array* array = array_.load(std::memory_order_acquire);
        for (std::size_t i = 0; array && i <= array->mask; ++i)
            if (T* entry = array->slots[i].load(std::memory_order_acquire))
                visit(*entry);
    }

private:
    struct Array {
        std::size_t mask;
        std::unique_ptr<std::atomic<T*>[]> slots;
        const Array* previous;
    };

    static void storeEntry(Array& array, T* entry, std::size_t hash) noexcept {
        while (array.slots[hash & array.mask].load(std::memory_order_relaxed))
            ++hash;
        array.slots[hash & array.mask].store(entry, std::memory_order_release);
    }

    std::atomic<Array*> array_{nullptr};
    std::size_t size_ = 0;
};

} // namespace carob::detail
