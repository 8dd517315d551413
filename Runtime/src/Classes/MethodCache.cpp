#include "MethodCache.h"

#include <carob/Runtime/detail/Assert.h>

namespace carob::detail {

namespace {

std::size_t hashSite(const Site& site) noexcept {
    return reinterpret_cast<std::uintptr_t>(&site) * 0x9E3779B97F4A7C15U >> 32U;
}

CacheEntry* findEntry(const ClassData& cls, const Site& site) noexcept {
    return cls.entries.find(hashSite(site), [&](const CacheEntry& entry) { return &entry.site == &site; });
}

CacheEntry& findOrAddCacheEntry(ClassData& cls, const Site& site) {
    if (CacheEntry* entry = findEntry(cls, site))
        return *entry;
    auto* entry = new CacheEntry(cls, site);
    entry->handle = handleMessage;
    if (site.signature->packer) {
        entry->function = site.signature->packer();
        const std::uint64_t bit = std::uint64_t{1} << site.bucket;
        entry->ownsBucket = (cls.takenBuckets & bit) == 0;
        cls.takenBuckets |= bit;
    }
    entry->nextForSelector = std::exchange(cls.entriesBySelector[entry->selector], entry);
    cls.entries.insert(entry, [](const CacheEntry& existing) { return hashSite(existing.site); });
    return *entry;
}

bool hasHooks(const MethodRecord* record) noexcept {
    return record != nullptr && record->hookCount.load(std::memory_order_relaxed) != 0;
}

/// Searches the class and its superclasses, and returns the Imp to cache for `entry`.
const Imp* search(CacheEntry& entry) {
    const MethodRecord* first = nullptr;
    bool isTraced = false;
    for (const ClassData* level = &entry.cls; level; level = getNextSearchedClass(*level)) {
        const MethodRecord* record = findRecord(*level, entry.selector);
        if (!first && record && (record->body || hasHooks(record)))
            first = record;
        isTraced = isTraced || hasHooks(findRecord(*level, getWildcardSelector()));
    }
    const Body* body = findBody(entry.cls, entry.selector);
    entry.record.store(first, std::memory_order_release);
    entry.methodSignature.store(body ? body->signature : nullptr, std::memory_order_release);
    entry.isTraced.store(isTraced, std::memory_order_relaxed);
    const bool isDirect = body != nullptr && !body->destroy && !hasHooks(first) && !isTraced &&
                          entry.function != nullptr &&
                          MethodSignature(body->signature) == MethodSignature(entry.site.signature);
    return isDirect ? static_cast<const Imp*>(body) : &entry;
}

void publish(CacheEntry& entry, const Imp* imp) noexcept {
    entry.imp.store(imp, std::memory_order_release);
    if (!entry.ownsBucket)
        return;
    Bucket& bucket = entry.cls.cache[entry.site.bucket];
    CAROB_ASSERT(!bucket.key.load() || bucket.key.load() == &entry.site);
    if (imp)
        bucket.imp.store(imp, std::memory_order_release);
    bucket.key.store(imp ? &entry.site : nullptr, std::memory_order_release);
}

bool lacksBody(const ClassData& cls, Selector selector) {
    const RuntimeGuard guard(getRuntimeMutex());
    return findBody(cls, selector) == nullptr;
}

void runResolvers(ClassData& cls, Selector selector) {
    // A resolver may ask whether the class has the method, which must not run the resolver again.
    struct Resolving {
        const ClassData* cls;
        Selector selector;
        const Resolving* outer;
    };
    static thread_local const Resolving* innermost = nullptr;
    for (const Resolving* running = innermost; running; running = running->outer)
        if (running->cls == &cls && running->selector == selector)
            return;
    const Resolving resolving{&cls, selector, innermost};
    const std::unique_ptr<const Resolving, void (*)(const Resolving*)> scope(
        innermost = &resolving, [](const Resolving* done) { innermost = done->outer; });
    if (cls.instanceClass)
        send<"resolveClassMethod:", bool>(&cls.instanceClass->originalClass(), selector);
    if (!cls.instanceClass || lacksBody(cls, selector))
        send<"resolveInstanceMethod:", bool>(&cls.originalClass(), selector);
}

[[gnu::noinline]] const Imp* fill(ClassData& cls, const Site& site) {
    // Nothing is cached until `initialize` returns, so that other threads miss and wait for it.
    // An instance can outlive an `initialize` that threw, and its `dealloc` must not retry and throw again.
    ClassData& instanceClass = cls.instanceClass ? *cls.instanceClass : cls;
    const bool mayCache =
        site.name == "dealloc" ? isFullyInitialized(instanceClass) : ensureInitialized(instanceClass);
    if (cls.origin != ClassData::Origin::zombie && lacksBody(cls, site.name))
        runResolvers(cls, site.name);
    const RuntimeGuard guard(getRuntimeMutex());
    CacheEntry& entry = findOrAddCacheEntry(cls, site);
    const Imp* imp = search(entry);
    if (mayCache)
        publish(entry, imp);
    return imp;
}

} // namespace

const Imp* lookUpUncached(ClassHead* cls, const Site& site) {
    auto& data = static_cast<ClassData&>(*cls);
    if (const CacheEntry* entry = findEntry(data, site))
        if (const Imp* imp = entry->imp.load(std::memory_order_acquire))
            return imp;
    return fill(data, site);
}

void invalidate(ClassData& cls, Selector selector) {
    static const Selector dealloc("dealloc");
    const bool isEveryMessage = selector == getWildcardSelector();
    if (selector == dealloc || isEveryMessage)
        cls.needsDealloc.store(true, std::memory_order_relaxed);
    if (isEveryMessage) {
        cls.entries.forEach([](CacheEntry& entry) { publish(entry, nullptr); });
    } else if (const auto found = cls.entriesBySelector.find(selector);
               found != cls.entriesBySelector.end()) {
        for (CacheEntry* entry = found->second; entry; entry = entry->nextForSelector)
            publish(*entry, nullptr);
    }
    for (ClassData* subclass : cls.subclasses)
        invalidate(*subclass, selector);
}

const Signature* findMethodSignature(ClassData& cls, Selector selector) {
    static constinit const Signature probe{&typeOf<void>(), {}, nullptr, nullptr};
    const auto* entry = static_cast<const CacheEntry*>(lookUpUncached(&cls, siteFor(selector, probe)));
    return entry->methodSignature.load(std::memory_order_acquire);
}

} // namespace carob::detail
