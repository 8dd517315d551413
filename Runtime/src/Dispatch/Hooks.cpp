#include <carob/Runtime/Hooks.h>

#include "Classes/MethodCache.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/Observation.h>
#include <carob/Runtime/detail/PerClass.h>

#include <algorithm>
#include <format>
#include <print>

namespace carob::detail {

namespace {

MethodRecord& countHook(ClassData& cls, Selector selector) {
    const RuntimeGuard guard(getRuntimeMutex());
    MethodRecord& record = recordFor(cls, selector);
    if (record.hookCount.fetch_add(1) == 0) {
        invalidate(cls, selector);
        // A cached plan may skip this send. After the last hook is removed, a plan that sends is still
        // correct.
        methodGeneration.fetch_add(1, std::memory_order_release);
    }
    return record;
}

/// While this hook is active, sends of its selector use the slow path, which runs hooks.
class CountedHook final : public HookCallback {
public:
    CountedHook(Hook&& given, MethodRecord& record, Weak<Id> object) noexcept
        : record_(record), object_(std::move(object)) {
        hook = std::move(given);
    }

private:
    void didCancel() noexcept override {
        {
            const RuntimeGuard guard(getRuntimeMutex());
            if (record_.hookCount.fetch_sub(1) == 1)
                invalidate(record_.owner, record_.selector);
        }
        if (const Id object = std::exchange(object_, {}).lock(); !object.isNil())
            leaveInstanceSubclass(*toInstance(object.word()));
    }

    MethodRecord& record_;
    Weak<Id> object_;
};

constexpr std::string_view forwardingSteps[]{
    "forwardingTargetForSelector:", "forwardInvocation:",     "methodSignatureForSelector:",
    "doesNotRecognizeSelector:",    "resolveInstanceMethod:", "resolveClassMethod:"};

bool forwardsMessages(const ClassData& cls) {
    const RuntimeGuard guard(getRuntimeMutex());
    return std::ranges::any_of(std::span(forwardingSteps).first(2), [&](Selector step) {
        const Body* body = findBody(cls, step);
        return body != nullptr && (body->selfClass != nullptr || body->destroy != nullptr);
    });
}

void checkCanHook(ClassData& cls, Selector selector) {
    if (std::ranges::count(forwardingSteps, selector.name()) != 0)
        throw Error(ErrorCode::invalidArgument,
                    std::format("cannot hook {}: it is a step of forwarding; hook the forwarded selector",
                                describeMessage(cls, selector.name())));
    checkIsNotDirectGetter(cls, selector, "hook");
    if (!findMethodSignature(cls, selector) && !forwardsMessages(cls))
        throwUnrecognizedSelector(cls, selector);
}

HookSet& getClassHooks(ClassData& cls, Selector selector) {
    const RuntimeGuard guard(getRuntimeMutex());
    MethodRecord& record = recordFor(cls, selector);
    if (!record.hooks.load(std::memory_order_relaxed))
        record.hooks.store(new HookSet, std::memory_order_release);
    return *record.hooks.load(std::memory_order_relaxed);
}

HookSet& getInstanceHooks(Instance& object, Selector selector) {
    SideRecord& side = sideRecordOf(object);
    const SpinGuard guard(side.lock);
    if (HookSet* hooks = findInstanceHooks(object, selector))
        return *hooks;
    auto* added = new InstanceHooks(selector);
    added->next = side.hooks.load(std::memory_order_relaxed);
    side.hooks.store(added, std::memory_order_release);
    return *added;
}

Subscription addHook(Receiver target, Selector selector, HookSet::List HookSet::* list, Hook hook) {
    Instance& object = requireInstance(target, "hook");
    if (!hook)
        throw Error(ErrorCode::invalidArgument, "cannot add an empty hook");
    const bool isClass = getRealClass(object).instanceClass != nullptr;
    ClassData& cls = (isClass ? static_cast<ClassData&>(object) : getRealClass(object)).originalClass();
    if (selector != getWildcardSelector())
        checkCanHook(cls, selector);
    HookSet& hooks = isClass ? getClassHooks(cls, selector) : getInstanceHooks(object, selector);
    MethodRecord& record = countHook(isClass ? cls : getClassData(enterInstanceSubclass(object)), selector);
    return (hooks.*list)
        ->add(new CountedHook(std::move(hook), record, isClass ? Weak<Id>() : Weak<Id>(&object)));
}

} // namespace

HookSet* findInstanceHooks(const Instance& object, Selector selector) noexcept {
    const SideRecord* side = findSideRecord(object);
    InstanceHooks* hooks = side ? side->hooks.load(std::memory_order_acquire) : nullptr;
    while (hooks && hooks->selector != selector)
        hooks = hooks->next;
    return hooks;
}

void carryInstanceHooks(Instance& object, Class subclass) {
    // Each hook decrements the record that it first incremented. These extra counts remain, and only keep the
    // subclass on the slow path.
    for (InstanceHooks* hooks = sideRecordOf(object).hooks.load(std::memory_order_acquire); hooks;
         hooks = hooks->next)
        countHook(getClassData(subclass), hooks->selector);
}

void destroyInstanceHooks(InstanceHooks* hooks) noexcept {
    while (hooks) {
        for (const HookSet::List& list : {hooks->before, hooks->instead, hooks->after})
            list->close();
        delete std::exchange(hooks, hooks->next);
    }
}

} // namespace carob::detail

namespace carob {

Subscription hookBefore(Receiver target, Selector selector, Hook hook) {
    return detail::addHook(target, selector, &detail::HookSet::before, std::move(hook));
}

Subscription hookAfter(Receiver target, Selector selector, Hook hook) {
    return detail::addHook(target, selector, &detail::HookSet::after, std::move(hook));
}

Subscription hookInstead(Receiver target, Selector selector, Hook hook) {
    return detail::addHook(target, selector, &detail::HookSet::instead, std::move(hook));
}

Subscription hookEveryMessage(Receiver target, Hook hook) {
    return hookBefore(target, detail::getWildcardSelector(), std::move(hook));
}

Subscription traceMessages(Receiver target, CallbackFunction<void(std::string_view)> log) {
    if (!log)
        log = [](std::string_view line) { std::println(stderr, "{}", line); };
    return hookEveryMessage(target, [log = std::move(log)](Invocation& call) { log(call.description()); });
}

} // namespace carob
