#pragma once

/// \file
/// The parts of a class that inline code reads.

#include <carob/Runtime/Instance.h>

#include <string_view>
#include <typeinfo>

namespace carob::detail {

class ClassDescription;
struct Imp;
struct Site;

/// One slot of a class's first-level method cache.
///
/// A slot belongs permanently to the first Site that uses it, and stores only Imps for that Site that are
/// never freed. A reader that sees its Site in `key` may therefore call any `imp` that it then loads, with no
/// lock and no reclamation. `imp` is stored before `key`; clearing `key` invalidates the slot.
struct Bucket {
    std::atomic<const Site*> key{nullptr};
    std::atomic<const Imp*> imp{nullptr};
};

inline constexpr std::size_t bucketCount = 64;
inline constexpr std::size_t classSlotCount = 16;

/// The part of a class that inline code reads. Never freed.
struct CAROB_EXPORT ClassHead : Instance {
    ClassHead() noexcept : Instance(Header::deallocatingBit / 2) {}

    Bucket cache[bucketCount];
    ClassHead* superclass = nullptr;
    ClassHead* original = this;                          ///< For a run-time subclass, its superclass.
    std::atomic<const void*> perClass[classSlotCount]{}; ///< See PerClass.
};

/// The static record that CAROB_CLASS defines. The class is built from it on first use.
struct ClassRecord {
    std::string_view name;
    const std::type_info* pointerType; ///< Of `T*`, which can be named while `T` is incomplete.
    void (*describe)(ClassDescription&);
    std::atomic<ClassHead*> realized{nullptr};
    std::atomic<ClassHead*> initialized{nullptr};
    void (*load)() = nullptr;
    ClassRecord* next = nullptr;
    bool isRegistered = false;
};

CAROB_EXPORT void registerClass(ClassRecord& record) noexcept;
CAROB_EXPORT ClassHead* realize(ClassRecord& record);

/// Realizes the class and sends it `initialize`.
CAROB_EXPORT ClassHead* initialize(ClassRecord& record);

/// Returns the class `T` for which `pointerType` is `typeid(T*)`. Errors: unknownClass.
CAROB_EXPORT ClassHead* findClassWithPointerType(const std::type_info& pointerType);

inline ClassHead* ensureRealized(ClassRecord& record) {
    ClassHead* head = record.realized.load(std::memory_order_acquire);
    return head ? head : realize(record);
}

/// Keeps the shared object that holds `address` loaded, because caches and classes point into it.
CAROB_EXPORT bool pinImage(const void* address) noexcept;
[[gnu::visibility("hidden")]] inline const bool imageIsPinned = pinImage(&imageIsPinned);

} // namespace carob::detail
