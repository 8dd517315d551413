#pragma once

#include <carob/Runtime/Hooks.h>
#include <carob/Runtime/detail/CallbackList.h>

namespace carob::detail {

/// An entry of a HookSet's lists.
struct HookCallback : Callback {
    Hook hook;

    void destroyClosure() noexcept final { hook = nullptr; }
};

/// The hooks on one selector, of one class or one object.
struct HookSet {
    using List = IntrusivePtr<CallbackList>;

    List before = List::adopt(new CallbackList);
    List instead = List::adopt(new CallbackList);
    List after = List::adopt(new CallbackList);
};

/// One node of an object's list of hooked selectors. Nodes are only added, at the front, and are freed when
/// the object is deallocated, so any owner of the object may read them with no lock.
struct InstanceHooks : HookSet {
    explicit InstanceHooks(Selector name) : selector(name) {}

    Selector selector;
    InstanceHooks* next = nullptr;
};

/// Returns the hooks of `object` on `selector`, or null.
HookSet* findInstanceHooks(const Instance& object, Selector selector) noexcept;

/// Enables the object's hooks in the run-time `subclass` to which it has moved.
void carryInstanceHooks(Instance& object, Class subclass);

/// Cancels and frees a deallocating object's hooks.
void destroyInstanceHooks(InstanceHooks* hooks) noexcept;

} // namespace carob::detail
