#pragma once

#include <carob/Runtime/Receiver.h>
#include <carob/Runtime/detail/CallbackList.h>

#include <vector>

namespace carob::detail {

/// Cancels a callback when an object is deallocated. Nil and immediate values are never deallocated.
///
/// The callback owns its LifetimeBinding. It binds it after being added to a list, and unbinds it when
/// cancelled. The two calls may occur in either order.
class LifetimeBinding {
public:
    void bindToObject(Receiver object, Callback& callback);
    void unbind() noexcept;

private:
    SpinLock lock_;
    bool isUnbound_ CAROB_GUARDED_BY(lock_) = false;
    bool hasBinding_ CAROB_GUARDED_BY(lock_) = false;
    Subscription subscriptions_[2] CAROB_GUARDED_BY(lock_); // A sender and a target.
};

/// Returns the callbacks that the deallocation of `object` would cancel, in the order added.
std::vector<IntrusivePtr<Callback>> getBoundCallbacks(Receiver object);
std::size_t countBoundCallbacks(Receiver object) noexcept;

} // namespace carob::detail
