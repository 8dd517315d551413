#pragma once

/// \file
/// Creating the storage of the values that are often temporaries, through the thread's LeafCache.

#include <carob/Runtime/Id.h>
#include <carob/Runtime/Make.h>
#include <carob/Runtime/detail/LeafClass.h>

#include <memory>
#include <utility>

namespace carob::detail {

/// The index of a class in LeafCache::objects.
enum class LeafSlot : std::uint8_t { dateInterval, decimal, indexSet };

/// Allocates instances of `Storage`, which CAROB_VALUE_CLASS defines. A cached instance is intact except for
/// its payload, which is destroyed, and its `immediate` is 0.
template <class Storage, LeafSlot Slot> class LeafAllocator {
public:
    using Payload = Storage::Payload;

    /// Returns the only reference to an instance whose payload is constructed from `fields`.
    template <class... Fields> [[nodiscard, gnu::always_inline]] static Word create(Fields... fields) {
        Instance* const object = getCachedObject();
        if (!object || isCountingInstances.load(std::memory_order_relaxed)) [[unlikely]]
            return allocate(std::move(fields)...);
        getCachedObject() = nullptr;
        Header::count(*object).store(1, std::memory_order_relaxed);
        auto& storage = static_cast<Storage&>(*object);
        std::construct_at(const_cast<Payload*>(&storage.payload), std::move(fields)...);
        return toWord(object);
    }

private:
    static Instance*& getCachedObject() noexcept {
        return std::get<std::to_underlying(Slot)>(leafCache.objects);
    }

    template <class... Fields> [[gnu::noinline, gnu::flatten]] static Word allocate(Fields... fields) {
        [[maybe_unused]] static const bool isRegistered =
            (setLeafDeallocator(*ensureRealized(Storage::carobRecord_), deallocate), true);
        return Id(make<Storage>(Payload{std::move(fields)...})).leakWord();
    }

    /// The destructors of the base classes only change the object's class, so they are omitted.
    static void deallocate(Instance& object) noexcept {
        auto& storage = static_cast<Storage&>(object);
        std::destroy_at(&storage.payload);
        if (!getCachedObject() && leafCache.isEnabled && storage.immediate == 0)
            getCachedObject() = &object;
        else
            recycleBlock(&storage, sizeof(Storage));
    }
};

} // namespace carob::detail
