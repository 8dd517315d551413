#pragma once

/// \file
/// The points where the runtime calls key-value observing, and the run-time subclass that observing shares
/// with hooks. This interface is internal to Carob's libraries.

#include <carob/Runtime/Class.h>
#include <carob/Runtime/FunctionRef.h>
#include <carob/Runtime/detail/SpinLock.h>

namespace carob {

/// The kind of change to a property. The values equal Cocoa's.
enum class ChangeKind { setting = 1, insertion, removal, replacement };

namespace detail {

struct Body;
struct Associations;
struct InstanceHooks;
struct DeallocationRecord;

/// A change that is made to an ivar in place, with no setter.
struct Edit {
    ChangeKind kind = ChangeKind::setting;
    std::size_t index = 0; ///< With `count`, the inserted, removed or replaced range of a sequence.
    std::size_t count = 0;
    const void* key = nullptr; ///< The changed element of a set (an Id, for a Set) or key of a map.
};

/// An object's observers and lifetime bindings. The Notifications layer creates it on first use.
class CAROB_EXPORT Observation {
public:
    /// Notifies the observers before and after `perform`, which it calls exactly once.
    virtual void edit(Instance& object, const Member& ivar, const Edit& edit,
                      FunctionRef<void()> perform) = 0;

    virtual void willChange(Instance& object, std::string_view key) = 0;
    virtual void didChange(Instance& object, std::string_view key) = 0;

    /// The object has moved to another class's run-time subclass, which needs the overrides too.
    virtual void didChangeSubclass(Instance& object, Class subclass) = 0;

    /// Called after `dealloc` and before the destructors, and perhaps again after them.
    virtual void objectWillDeallocate(Instance& object) noexcept = 0;

    /// The last call, before the object's memory is freed. The observation destroys itself.
    virtual void objectDidDeallocate() noexcept = 0;

protected:
    ~Observation() = default;
};

/// The data that few objects need, found by an index in the header. It is reused after the object has been
/// deallocated and its last weak reference released.
struct alignas(64) SideRecord {
    std::atomic<Observation*> observation{nullptr};
    std::atomic<InstanceHooks*> hooks{nullptr};
    std::atomic<std::uint32_t> weakCount{1}; ///< The object itself counts once.
    SpinLock lock;                           ///< Guards the fields below, and changes of the object's class.
    std::uint32_t subclassUses = 0;
    std::uint32_t nextFree = 0;
    Associations* associations = nullptr;
    void* allocation = nullptr;     ///< A deallocated object's memory, which weak references keep.
    ClassHead* countedAs = nullptr; ///< The class whose live count includes the object.
    const DeallocationRecord* deallocationRecord = nullptr;
};

inline constexpr std::uint32_t sideChunkBits = 15;
CAROB_EXPORT extern SideRecord* sideChunks[std::size_t{1} << (32 - sideChunkBits)];

inline SideRecord& sideRecordAt(std::uint32_t index) noexcept {
    return sideChunks[index >> sideChunkBits][index & ((1U << sideChunkBits) - 1)];
}

inline SideRecord* findSideRecord(const Instance& object) noexcept {
    const std::uint32_t index = Header::side(object).load(std::memory_order_acquire);
    return index == 0 ? nullptr : &sideRecordAt(index);
}

CAROB_EXPORT SideRecord& addSideRecord(const Instance& object);

/// Returns the object's side record, creating it if necessary. Install an Observation with a
/// compare-and-swap.
inline SideRecord& sideRecordOf(const Instance& object) {
    SideRecord* side = findSideRecord(object);
    return side ? *side : addSideRecord(object);
}

[[gnu::always_inline]] inline Observation* observationOf(const Instance& object) noexcept {
    const SideRecord* side = findSideRecord(object);
    return side ? side->observation.load(std::memory_order_acquire) : nullptr;
}

/// Runs `perform`, which changes the ivar at `offset` in place, and notifies any observers.
CAROB_EXPORT void editIvar(Instance& object, std::ptrdiff_t offset, const Edit& edit,
                           FunctionRef<void()> perform);

/// Moves the object to its run-time subclass, `KVONotifying_<Class>`, increments its use count and returns
/// the subclass. The subclass returns the original class for `class` and true for `_isKVOA`. Runs no user
/// code.
CAROB_EXPORT Class enterInstanceSubclass(Instance& object);

/// Decrements the use count. At zero, the object returns to its class. Runs no user code, and may be called
/// until Observation::objectWillDeallocate() returns.
CAROB_EXPORT void leaveInstanceSubclass(Instance& object) noexcept;

/// Gives a run-time subclass a permanent body for `selector`. Returns false if it already has one. Instance
/// hooks run around the body, which reaches the original by lookUp() in the subclass's superclass.
CAROB_EXPORT bool overrideInInstanceSubclass(Class subclass, Selector selector, const Body& body);

} // namespace detail
} // namespace carob
