#pragma once

#include "MethodTable.h"

namespace carob::detail {

/// The second-level cache entry of one class for one Site. It is also the Adapter for a send that cannot call
/// a body directly. Never freed. A sender that loaded it before an invalidation safely runs the previous
/// method, because the records that it points to are never freed either.
struct CacheEntry : Adapter {
    CacheEntry(ClassData& forClass, const Site& forSite)
        : cls(forClass), site(forSite), selector(forSite.name) {}

    ClassData& cls;
    const Site& site;
    Selector selector;
    std::atomic<const Imp*> imp{nullptr};             ///< Null while the entry is stale.
    std::atomic<const MethodRecord*> record{nullptr}; ///< The first with a body or hooks; null to forward.
    std::atomic<const Signature*> methodSignature{nullptr}; ///< Of the body that runs; null if there is none.
    std::atomic<bool> isTraced{false};

    // Guarded by getRuntimeMutex().
    bool ownsBucket = false;
    CacheEntry* nextForSelector = nullptr;
};

/// Invalidates the cached lookups of `selector` in `cls` and its subclasses. Call it under getRuntimeMutex().
void invalidate(ClassData& cls, Selector selector);

/// Returns the signature of the instance method for `selector`, after running the resolver; or null.
const Signature* findMethodSignature(ClassData& cls, Selector selector);

/// The Adapter::handle of every CacheEntry.
void handleMessage(const Adapter& adapter, Instance* self, Argument* arguments, void* result);

[[noreturn]] void throwUnrecognizedSelector(const ClassData& cls, Selector selector);

} // namespace carob::detail
