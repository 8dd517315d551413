// The slow path of a message, for tracers, hooks, closures and conversions.

#include "BodyCall.h"
#include "Callbacks/Frames.h"
#include "Classes/MethodCache.h"
#include "Forwarding.h"
#include "InvocationAccess.h"
#include "Lifetime/Zombies.h"

#include <carob/Runtime/Error.h>

#include <format>

namespace carob::detail {

namespace {

/// Assigns a value to a variable, and restores the old value at the end of the scope.
template <class T> class Rebinding {
public:
    Rebinding(T& variable, T value) noexcept
        : variable_(variable), previous_(std::exchange(variable, value)) {}
    Rebinding(const Rebinding&) = delete;
    ~Rebinding() { variable_ = previous_; }

private:
    T& variable_;
    T previous_;
};

void dispatchPackedFrom(ClassHead* cls, const Site& site, Instance& self, Argument* arguments, void* result) {
    const Imp* imp = lookUp(cls, site);
    if (site.signature->call)
        site.signature->call(imp, &self, arguments, result);
    else
        handleMessage(*static_cast<const Adapter*>(imp), &self, arguments, result);
}

/// Runs the record's body without its hooks, or the superclass's method if it has no body.
[[gnu::noinline]] void runRecord(const CacheEntry& entry, const MethodRecord* record, Instance& self,
                                 Argument* arguments, void* result) {
    while (record && record->hasBody.load(std::memory_order_acquire)) {
        if (const Body* body = record->permanentBody.load(std::memory_order_acquire))
            return callBody(*body, entry.selector, self, *entry.site.signature, arguments, result);
        // The list is empty only when the closure has just been replaced.
        if (CallbackList* closures = record->closures.load(std::memory_order_acquire))
            if (CallbackWalk walk(*closures); const auto* holder = walk.next<ClosureHolder>()) {
                const Rebinding inMethod(methodFrameCount, methodFrameCount + 1);
                return callBody(*holder->body, entry.selector, self, *entry.site.signature, arguments,
                                result);
            }
    }
    if (ClassData* next = record ? getNextSearchedClass(record->owner) : nullptr)
        dispatchPackedFrom(next, entry.site, self, arguments, result);
    else
        forwardMessage(entry.site, entry.selector, self, arguments, result);
}

const HookSet* hooksOf(const MethodRecord* record, const Instance& self) noexcept {
    if (!record || record->hookCount.load(std::memory_order_acquire) == 0)
        return nullptr;
    if (record->owner.origin == ClassData::Origin::instanceSubclass)
        return findInstanceHooks(self, record->selector);
    return record->hooks.load(std::memory_order_acquire);
}

void runHookList(CallbackList& list, Invocation& call) {
    if (!list.isEmpty())
        for (CallbackWalk walk(list); auto* callback = walk.next<HookCallback>();)
            callback->hook(call);
}

void runTracers(const CacheEntry& entry, const Instance& self, Invocation& call) {
    static thread_local bool isTracing = false;
    if (isTracing)
        return;
    const Rebinding tracing(isTracing, true);
    for (const ClassData* level = &entry.cls; level; level = getNextSearchedClass(*level))
        if (const HookSet* hooks = hooksOf(findRecord(*level, getWildcardSelector()), self))
            runHookList(*hooks->before, call);
}

/// Runs the next hook of a walk, whose proceed() runs the rest and then `method`.
void runInsteadHooks(CallbackList& list, CallbackWalk& walk, Invocation& call, FunctionRef<void()> method) {
    auto* callback = walk.next<HookCallback>();
    if (!callback)
        return method();
    const auto runRest = [&] {
        CallbackWalk rest(list, walk);
        runInsteadHooks(list, rest, call, method);
    };
    const FunctionRef<void()> continuation(runRest);
    const Rebinding proceeding(InvocationAccess::continuation(call), &continuation);
    callback->hook(call);
}

[[gnu::noinline]] void runWithHooks(const CacheEntry& entry, const MethodRecord* record, const HookSet* hooks,
                                    bool isTraced, Instance& self, Argument* arguments, void* result) {
    const Id keep(&self); // A hook may drop the last reference.
    Invocation call = InvocationAccess::borrow(entry.site, entry.selector, &self, arguments, result);
    InvocationAccess::preserveArguments(call);
    const auto method = [&] {
        InvocationAccess::produceResult(call, [&](void* storage) {
            runRecord(entry, record, self, InvocationAccess::arguments(call), storage);
        });
    };
    if (isTraced)
        runTracers(entry, self, call);
    if (hooks)
        runHookList(*hooks->before, call);
    if (hooks && !hooks->instead->isEmpty()) {
        CallbackWalk walk(*hooks->instead);
        runInsteadHooks(*hooks->instead, walk, call, method);
    } else {
        method();
    }
    if (hooks)
        runHookList(*hooks->after, call);
    InvocationAccess::transferResult(call);
}

} // namespace

void handleMessage(const Adapter& adapter, Instance* self, Argument* arguments, void* result) {
    const auto& entry = static_cast<const CacheEntry&>(adapter);
    if (entry.cls.origin == ClassData::Origin::zombie) [[unlikely]]
        throwMessageToZombie(*self, entry.selector);
    const MethodRecord* record = entry.record.load(std::memory_order_acquire);
    const HookSet* hooks = hooksOf(record, *self);
    // A send to super is part of a message that has been traced already.
    const bool isTraced =
        entry.isTraced.load(std::memory_order_relaxed) && &getRealClass(*self) == &entry.cls;
    if (hooks || isTraced)
        runWithHooks(entry, record, hooks, isTraced, *self, arguments, result);
    else if (!record)
        forwardMessage(entry.site, entry.selector, *self, arguments, result);
    else
        runRecord(entry, record, *self, arguments, result);
}

void dispatchPacked(const Site& site, Instance& self, Argument* arguments, void* result) {
    dispatchPackedFrom(&getRealClass(self), site, self, arguments, result);
}

ClassHead* getSuperclassForSend(ClassHead* cls) {
    ClassData& data = getClassData(Class(cls));
    if (ClassData* next = getNextSearchedClass(data))
        return next;
    throw Error(ErrorCode::invalidState,
                std::format("cannot send to super in {}, which is a root class", data.name));
}

void throwNoResultFromNil(const Site& site) {
    throw Error(ErrorCode::nilValue,
                std::format("'{}' was sent to nil, and {} has no default value to return", site.name,
                            site.signature->result->name()));
}

} // namespace carob::detail
