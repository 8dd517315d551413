// Changing an object's class: to the run-time subclass that observing and hooks share, and by request.

#include "MethodTable.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/Observation.h>
#include <carob/Runtime/detail/Assert.h>
#include <carob/Runtime/detail/ClassAccess.h>

#include <algorithm>
#include <format>

namespace carob::detail {

namespace {

template <class R>
void addConstantMethod(ClassData& cls, Selector selector, R (*function)(const Imp*, Instance*)) {
    setBody(cls, selector, createBody(reinterpret_cast<Function>(function), signature<R>, cls.parent()));
}

/// Returns the run-time subclass of `cls`. It is not registered, so it cannot conflict with a program's
/// class.
ClassData& getInstanceSubclass(ClassData& cls) {
    if (ClassData* existing = cls.instanceSubclass.load(std::memory_order_acquire))
        return *existing;
    const RuntimeGuard guard(getRuntimeMutex());
    if (ClassData* existing = cls.instanceSubclass.load(std::memory_order_relaxed))
        return *existing;
    ClassData& subclass =
        allocateClassPair("KVONotifying_" + cls.name, &cls, ClassData::Origin::instanceSubclass);
    subclass.original = &cls;
    subclass.meta().original = &cls.meta();
    subclass.isInitialized.store(true);
    indexMembers(subclass);
    addConstantMethod<Class>(subclass, "class", [](const Imp*, Instance* self) {
        return dispatchFrom<Class>(getRealClass(*self).original, site<"class", Class>, self);
    });
    addConstantMethod<bool>(subclass, "_isKVOA", [](const Imp*, Instance*) { return true; });
    attachClassPair(subclass);
    cls.instanceSubclass.store(&subclass, std::memory_order_release);
    return subclass;
}

/// Moves `object` to `cls`, and returns its previous class, ignoring any run-time subclass.
ClassData& exchangeClass(Instance& object, ClassData& cls) {
    SideRecord& side = sideRecordOf(object);
    ClassData* previous = nullptr;
    ClassData* subclass = nullptr;
    while (!previous) {
        {
            const SpinGuard guard(side.lock);
            subclass =
                side.subclassUses == 0 ? nullptr : cls.instanceSubclass.load(std::memory_order_acquire);
            if (side.subclassUses == 0 || subclass)
                previous = &static_cast<ClassData*>(Header::isa(object).exchange(subclass ? subclass : &cls))
                                ->originalClass();
        }
        if (!previous)
            getInstanceSubclass(cls);
    }
    if (subclass) {
        carryInstanceHooks(object, Class(subclass));
        if (Observation* observation = side.observation.load(std::memory_order_acquire))
            observation->didChangeSubclass(object, Class(subclass));
    }
    return *previous;
}

bool haveSameLayout(const ClassData& a, const ClassData& b) {
    const auto isSameIvar = [](const Member& x, const Member& y) {
        return x.offset == y.offset && *x.type == *y.type;
    };
    if (a.instanceClass || b.instanceClass || !b.layout.destroy || a.layout.size != b.layout.size ||
        !std::ranges::equal(a.ivars, b.ivars, isSameIvar))
        return false;
    if (a.declared == b.declared)
        return true;
    // Different C++ classes are interchangeable when neither adds anything to the ancestor that they share.
    ClassData* shared = a.declared;
    while (shared && !Class(b.declared).isSubclassOf(Class(shared)))
        shared = shared->parent();
    const auto addsNothing = [&](const ClassLayout& layout) {
        return layout.dataSize == shared->layout.dataSize && layout.size == shared->layout.size &&
               layout.headerOffset == shared->layout.headerOffset;
    };
    return shared != nullptr && shared->layout.dataSize != 0 && addsNothing(a.declared->layout) &&
           addsNothing(b.declared->layout);
}

} // namespace

Class enterInstanceSubclass(Instance& object) {
    if (getRealClass(object).instanceClass)
        throw Error(ErrorCode::unsupported, "a class object cannot be observed");
    SideRecord& side = sideRecordOf(object);
    for (;;) {
        ClassData& cls = getRealClass(object).originalClass();
        ClassData& subclass = getInstanceSubclass(cls);
        const SpinGuard guard(side.lock);
        if (getRealClass(object).original != &cls)
            continue;
        ++side.subclassUses;
        Header::isa(object).store(&subclass, std::memory_order_release);
        return Class(&subclass);
    }
}

void leaveInstanceSubclass(Instance& object) noexcept {
    SideRecord& side = *findSideRecord(object);
    const SpinGuard guard(side.lock);
    CAROB_ASSERT(side.subclassUses != 0);
    if (--side.subclassUses == 0)
        Header::isa(object).store(getRealClass(object).original, std::memory_order_release);
}

bool overrideInInstanceSubclass(Class subclass, Selector selector, const Body& body) {
    ClassData& cls = getClassData(subclass);
    const RuntimeGuard guard(getRuntimeMutex());
    if (recordFor(cls, selector).body)
        return false;
    setBody(cls, selector, &body);
    return true;
}

void reclass(Instance& object, ClassHead* cls) {
    if (findSideRecord(object))
        exchangeClass(object, static_cast<ClassData&>(*cls));
    else
        Header::isa(object).store(cls, std::memory_order_release);
}

} // namespace carob::detail

void carob::setClass(Receiver object, Class newClass) {
    using detail::ClassData;
    Instance& instance = detail::requireInstance(object, "change the class of");
    ClassData& to = detail::getClassData(newClass).originalClass();
    const ClassData& from = detail::getRealClass(instance).originalClass();
    if (to.isDisposed.load() || !detail::haveSameLayout(from, to))
        throw Error(ErrorCode::invalidArgument,
                    std::format("cannot change a {} into a {}: {}", from.name, to.name,
                                to.isDisposed.load() ? "it has been disposed of" : "their layouts differ"));
    detail::ensureInitialized(to);
    if (to.origin == ClassData::Origin::built)
        to.builtInstances.fetch_add(1);
    if (ClassData& previous = detail::exchangeClass(instance, to);
        previous.origin == ClassData::Origin::built)
        previous.builtInstances.fetch_sub(1);
}
