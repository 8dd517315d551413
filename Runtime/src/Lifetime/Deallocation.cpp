// Deallocation, in this order: `dealloc`, observers and hooks, destructors, associations, memory.

#include "AssociationTable.h"
#include "Callbacks/HookSet.h"
#include "Zombies.h"

#include <carob/Runtime/Make.h>
#include <carob/Runtime/Observation.h>
#include <carob/Runtime/detail/BlockCache.h>

namespace carob::detail {

CAROB_THREAD_LOCAL PendingInstance* pendingInstance = nullptr;

namespace {

/// The maximum nesting depth of destructors. Deeper objects are destroyed after the outermost one, so that
/// releasing a long chain uses little stack.
constexpr unsigned destructionDepthLimit = 32;
CAROB_THREAD_LOCAL unsigned destructionDepth = 0;
CAROB_THREAD_LOCAL std::vector<Instance*>* waitingForDestruction = nullptr;

void cancelObserversAndHooks(Instance& object) noexcept {
    SideRecord* side = findSideRecord(object);
    if (!side)
        return;
    if (Observation* observation = side->observation.load(std::memory_order_acquire))
        observation->objectWillDeallocate(object);
    destroyInstanceHooks(side->hooks.exchange(nullptr));
}

/// Performs the steps of deallocation that follow the destructors.
void finishDeallocation(Instance& object, const ClassData& cls, void* memory) noexcept {
    cancelObserversAndHooks(object); // A destructor may have added some.
    if (SideRecord* side = findSideRecord(object)) {
        if (side->associations)
            destroyAssociations(*side);
        if (Observation* observation = side->observation.exchange(nullptr))
            observation->objectDidDeallocate();
        if (side->countedAs)
            static_cast<ClassData*>(side->countedAs)
                ->countedInstances.fetch_sub(1, std::memory_order_relaxed);
    }
    // A reference that escaped from a destructor would dangle, so such an object becomes a zombie too.
    const bool hasEscaped =
        Header::count(object).load(std::memory_order_acquire) != Header::deallocatingCount;
    if (hasEscaped || areZombiesEnabled.load(std::memory_order_relaxed)) {
        makeZombie(object, cls);
        sideRecordOf(object).allocation = memory;
    } else if (SideRecord* side = findSideRecord(object)) {
        side->allocation = memory;
        releaseWeakly(object);
    } else {
        freeBlock(memory);
    }
}

[[gnu::noinline]] ClassData& prepareForDestructors(Instance& object) noexcept {
    if (getRealClass(object).needsDealloc.load(std::memory_order_relaxed))
        send<"dealloc">(object);
    cancelObserversAndHooks(object);
    ClassData& cls = getRealClass(object).originalClass();
    Header::isa(object).store(cls.declared, std::memory_order_release);
    if (cls.origin == ClassData::Origin::built) {
        const std::span<const Member> ivars = cls.builtIvars();
        for (auto ivar = ivars.rbegin(); ivar != ivars.rend(); ++ivar)
            ivar->type->destroy(addressOf(object, ivar->offset));
        cls.builtInstances.fetch_sub(1);
    }
    return cls;
}

[[gnu::always_inline]] inline void destroyInstance(Instance& object) noexcept {
    const auto hasSideRecord = [&] { return Header::side(object).load(std::memory_order_relaxed) != 0; };
    ClassData* cls = &getRealClass(object);
    if (hasSideRecord() || cls->origin != ClassData::Origin::declared ||
        cls->needsDealloc.load(std::memory_order_relaxed)) [[unlikely]]
        cls = &prepareForDestructors(object);
    void* memory = addressOf(object, -cls->layout.headerOffset);
    const std::size_t size = cls->layout.destroy(object);
    if (hasSideRecord() ||
        Header::count(object).load(std::memory_order_acquire) != Header::deallocatingCount ||
        areZombiesEnabled.load(std::memory_order_relaxed)) [[unlikely]]
        finishDeallocation(object, *cls, memory);
    else
        recycleBlock(memory, cls->origin == ClassData::Origin::built ? cls->layout.size : size);
}

[[gnu::noinline]] void postponeDestruction(Instance& object) {
    if (!waitingForDestruction)
        waitingForDestruction = new std::vector<Instance*>;
    waitingForDestruction->push_back(&object);
}

[[gnu::noinline]] void destroyPostponed() noexcept {
    while (!waitingForDestruction->empty()) {
        Instance* next = waitingForDestruction->back();
        waitingForDestruction->pop_back();
        destroyInstance(*next);
    }
    delete std::exchange(waitingForDestruction, nullptr);
}

[[gnu::noinline]] void deallocateWithDestructors(Instance& instance) noexcept {
    Header::count(instance).store(Header::deallocatingCount, std::memory_order_relaxed);
    const unsigned depth = destructionDepth;
    if (depth == destructionDepthLimit) [[unlikely]]
        return postponeDestruction(instance);
    destructionDepth = depth + 1;
    destroyInstance(instance);
    if (waitingForDestruction && depth == 0) [[unlikely]]
        destroyPostponed();
    destructionDepth = depth;
}

} // namespace

void setLeafDeallocator(ClassHead& cls, LeafDeallocator deallocator) noexcept {
    static_cast<ClassData&>(cls).leafDeallocator.store(deallocator, std::memory_order_relaxed);
}

void deallocate(Instance& instance) noexcept {
    const ClassData& cls = getRealClass(instance);
    const LeafDeallocator deallocateLeaf = cls.leafDeallocator.load(std::memory_order_relaxed);
    if (!deallocateLeaf || Header::side(instance).load(std::memory_order_relaxed) != 0 ||
        cls.needsDealloc.load(std::memory_order_relaxed) || areZombiesEnabled.load(std::memory_order_relaxed))
        return deallocateWithDestructors(instance);
    deallocateLeaf(instance);
}

void abandonInstance(const PendingInstance& pending) noexcept {
    if (!pending.instance || !Header::isa(*pending.instance).load(std::memory_order_relaxed))
        return freeBlock(pending.memory);
    Header::count(*pending.instance).fetch_add(Header::deallocatingCount - 1);
    finishDeallocation(*pending.instance, getRealClass(*pending.instance), pending.memory);
}

} // namespace carob::detail
