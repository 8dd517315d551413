// Runs each class's `load` and `initialize`.

#include "Registry.h"

#include <carob/Runtime/Category.h>
#include <carob/Runtime/detail/ClassAccess.h>
#include <carob/Runtime/detail/Mutex.h>

#include <condition_variable>

namespace carob::detail {

namespace {

struct Initializers {
    Mutex mutex; // Also guards ClassData::initializer.
    std::condition_variable finished;
    std::unordered_map<std::thread::id, const ClassData*> waitingFor CAROB_GUARDED_BY(mutex);

    /// Returns whether the thread that initializes `cls` is this thread, or waits transitively for this
    /// thread.
    bool waitsForThisThread(const ClassData* cls) const CAROB_REQUIRES(mutex) {
        while (cls->initializer != std::this_thread::get_id()) {
            const auto next = waitingFor.find(cls->initializer);
            if (next == waitingFor.end())
                return false;
            cls = next->second;
        }
        return true;
    }
};

Initializers& getInitializers() {
    static auto* all = new Initializers;
    return *all;
}

void finishInitializing(ClassData& cls, bool succeeded) {
    const MutexLock lock(getInitializers().mutex);
    cls.initializer = {};
    cls.isInitialized.store(succeeded, std::memory_order_release);
    getInitializers().finished.notify_all();
}

bool initializeOne(ClassData& cls) {
    if (cls.isInitialized.load(std::memory_order_acquire))
        return true;
    {
        Initializers& state = getInitializers();
        MutexLock lock(state.mutex);
        while (cls.initializer != std::thread::id()) {
            if (state.waitsForThisThread(&cls))
                return false;
            state.waitingFor[std::this_thread::get_id()] = &cls;
            state.finished.wait(lock.getNativeLock());
            state.waitingFor.erase(std::this_thread::get_id());
        }
        if (cls.isInitialized.load())
            return true;
        cls.initializer = std::this_thread::get_id();
    }
    try {
        send<"initialize">(cls);
    } catch (...) {
        finishInitializing(cls, false); // The next use of the class tries again.
        throw;
    }
    finishInitializing(cls, true);
    return true;
}

void runLoads(ClassData& cls) {
    if (cls.parent())
        runLoads(*cls.parent());
    if (cls.record->load && !cls.isLoaded.exchange(true))
        cls.record->load();
}

} // namespace

bool ensureInitialized(ClassData& cls) {
    const bool areSuperclassesDone = !cls.parent() || ensureInitialized(*cls.parent());
    return initializeOne(cls) && areSuperclassesDone;
}

bool isFullyInitialized(const ClassData& cls) noexcept {
    for (const ClassData* level = &cls; level; level = level->parent())
        if (!level->isInitialized.load(std::memory_order_acquire))
            return false;
    return true;
}

ClassHead* initialize(ClassRecord& record) {
    ClassHead* cls = ensureRealized(record);
    if (ensureInitialized(static_cast<ClassData&>(*cls)))
        record.initialized.store(cls, std::memory_order_release);
    return cls;
}

bool loadClass(ClassRecord& record) {
    runLoads(static_cast<ClassData&>(*ensureRealized(record)));
    return true;
}

bool loadCategory(Class (*cls)(), void (*body)(Category)) {
    std::vector<ClassRecord*> records;
    {
        const RuntimeGuard guard(getRuntimeMutex());
        records = copyAllRecords();
    }
    for (ClassRecord* record : records)
        if (record->load)
            loadClass(*record);
    body(Category(cls()));
    return true;
}

} // namespace carob::detail
