#include "ChangeTransaction.h"
#include "DirectWrite.h"

namespace carob::detail {
namespace {

template <class W> [[gnu::noinline]] void setAndNotify(const Imp* imp, Instance* self, W argument) {
    const auto& setter = *static_cast<const NotifyingSetter*>(imp);
    // The method is looked up for the call, because a prior observer may replace it.
    const auto callSetter = [&] { dispatchFrom<void>(setter.key->cls.head(), *setter.site, self, argument); };
    if (setter.trivialSetter && lookUp(setter.key->cls.head(), *setter.site) == setter.trivialSetter)
        performStore(*self, *setter.key, callSetter);
    else
        ChangeTransaction::performChange(*self, *setter.key, callSetter);
}

/// The fast path for a number with one observer, which needs no ChangeTransaction: no observer remains to be
/// notified if the callback writes the key, and the object is not accessed after the callback, which may
/// release it.
template <class W> struct NumberSetter {
    [[gnu::always_inline]] static bool hasSingleObserver(const ObserverList* list,
                                                         const Instance& self) noexcept {
        if (!list || !list->hasSingleObserver()) [[unlikely]]
            return false;
        return !isDeallocating(self);
    }

    [[gnu::always_inline]] static void storeAndNotify(const NotifyingSetter& setter, Instance* self,
                                                      W argument, Observer& observer) {
        void* ivar = addressOf(*self, setter.offset);
        alignas(W) std::byte oldValue[sizeof(W)];
        alignas(W) std::byte newValue[sizeof(W)];
        std::memcpy(oldValue, ivar, sizeof(W));
        std::memcpy(newValue, &argument, sizeof(W));
        std::memcpy(ivar, &argument, sizeof(W));
        const ChangeEvent event{setter.keyPath, self, setter.type, oldValue, newValue};
        if (observer.hasNoExtras()) [[likely]]
            observer.receive(event);
        else
            observer.route(event, nullptr);
    }

    /// Makes no call before the callback, so the compiler saves no registers.
    static void set(const Imp* imp, Instance* self, W argument) {
        const auto& setter = *static_cast<const NotifyingSetter*>(imp);
        const ObjectObservation* observation = ObjectObservation::find(*self);
        const ObserverList* list = observation ? observation->findListIfSimple(setter.name) : nullptr;
        if (!hasSingleObserver(list, *self)) [[unlikely]]
            return list || !observation || !observation->isSimple() ? setAndNotify(imp, self, argument)
                                                                    : setSlowPath(imp, self, argument);
        if (const Bucket& bucket = *setter.bucket;
            bucket.key.load(std::memory_order_acquire) != setter.site ||
            bucket.imp.load(std::memory_order_acquire) != setter.trivialSetter) [[unlikely]]
            return setSlowPath(imp, self, argument);
        const FirstCall::Claim claim = FirstCall::claim(*list);
        if (!claim || !changeNesting.allowsFastPath(*claim.frame)) [[unlikely]]
            return setSlowPath(imp, self, argument);
        const FirstCall call(claim);
        storeAndNotify(setter, self, argument, static_cast<Observer&>(*claim.callback));
    }

    [[gnu::noinline]] static void setSlowPath(const Imp* imp, Instance* self, W argument) {
        FirstCall::giveUp();
        const auto& setter = *static_cast<const NotifyingSetter*>(imp);
        const ObjectObservation* observation = ObjectObservation::find(*self);
        ObserverList* list =
            observation && observation->isSimple() ? observation->findList(setter.key->name) : nullptr;
        if (hasSingleObserver(list, *self) && nextFrame && changeNesting.allowsFastPath(*nextFrame) &&
            lookUp(setter.key->cls.head(), *setter.site) == setter.trivialSetter)
            if (CallbackWalk walk(*list); auto* observer = walk.next<Observer>())
                return storeAndNotify(setter, self, argument, *observer);
        setAndNotify(imp, self, argument);
    }
};

template <class W> Function selectNumberSetter(bool hasTrivialSetter) {
    return reinterpret_cast<Function>(hasTrivialSetter ? &NumberSetter<W>::set : &setAndNotify<W>);
}

template <class... Numbers> Function selectSetterForTypes(const Type& type, bool hasTrivialSetter) {
    auto function = reinterpret_cast<Function>(&setAndNotify<Argument>);
    ((*type.info == typeid(Numbers) ? void(function = selectNumberSetter<Numbers>(hasTrivialSetter))
                                    : void()),
     ...);
    return function;
}

} // namespace

Function selectNotifyingSetter(const Type& type, bool hasTrivialSetter) {
    return selectSetterForTypes<bool, char, signed char, unsigned char, wchar_t, char8_t, char16_t, char32_t,
                                short, unsigned short, int, unsigned, long, unsigned long, long long,
                                unsigned long long, float, double, long double>(
        type.kind == TypeKind::enumeration ? *type.element : type, hasTrivialSetter);
}

} // namespace carob::detail
