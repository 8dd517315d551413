#pragma once

/// \file
/// Writes that need no ChangeTransaction.
///
/// A transaction exists so that the user code that runs during a change can find it: a setter that writes its
/// key again, or a callback that does so before the remaining observers are notified. If the write runs no
/// user code, the key has one observer, and no other change is in progress, there is nothing to find. The one
/// extension is an observer of all keys that also receives dependent keys; see DependentKeyReports.

#include "NestingLimit.h"
#include "ObjectObservation.h"

namespace carob::detail {

/// Marks a PathWatcher's link among the ObserverFlags.
inline constexpr unsigned isPathLink = 64;

/// If `lists.first` has one observer and no other change is in progress, returns the result of
/// `write(observer)`, which may still return false before it runs any user code. Otherwise returns false.
template <class F>
[[gnu::always_inline]] inline bool tryDirectWrite(Instance& object, const ObserverLists& lists,
                                                  const F& write) {
    if (!lists || lists.first->size() != 1 || lists.observation->hasOpenTransaction() ||
        changeNesting.depth != 0)
        return false;
    const Id retained(object);
    const FirstCall::Claim claim = FirstCall::claim(*lists.first);
    if (!claim || !changeNesting.allowsFastPath(*claim.frame)) [[unlikely]] {
        FirstCall::giveUp();
        return false;
    }
    const FirstCall call(claim);
    return write(static_cast<Observer&>(*claim.callback));
}

/// Calls `store`, which assigns the ivar of `key`, and passes the event to `deliver`. The event has the old
/// value if `flags` requests it.
template <class F>
[[gnu::always_inline]] inline void storeAndDeliver(Instance& object, const ObservedKey& key, unsigned flags,
                                                   FunctionRef<void()> store, const F& deliver) {
    const void* ivar = addressOf(object, key.setter.offset);
    AnyValue oldValue;
    if (flags & needsOldValue)
        oldValue.emplaceInline(*key.type, [&](void* result) { constructCopy(*key.type, result, ivar); });
    store();
    ChangeEvent event{&key.keyPath, &object, key.type, oldValue.get(), ivar, nullptr, &key};
    deliver(event);
}

/// Calls `store`, which assigns the ivar of `key` and runs no user code, and notifies any observers.
void performStore(Instance& object, const ObservedKey& key, FunctionRef<void()> store);

} // namespace carob::detail
