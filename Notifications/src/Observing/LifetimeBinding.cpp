#include "LifetimeBinding.h"

#include "ObjectObservation.h"

namespace carob::detail {
namespace {

/// An entry in the list that is closed when its object is deallocated.
class DeallocationCallback final : public Callback {
public:
    explicit DeallocationCallback(Callback& callback) noexcept : boundCallback(&callback) {}

    IntrusivePtr<Callback> boundCallback;

private:
    void didCancel() noexcept override {
        if (!boundCallback->isCancelled())
            boundCallback->cancelWithoutWaiting();
    }
    void destroyClosure() noexcept override { boundCallback = {}; }
};

CallbackList* findDeallocationCallbacks(Receiver object) noexcept {
    const ObjectObservation* observation =
        object.instance() ? ObjectObservation::find(*object.instance()) : nullptr;
    return observation ? observation->findLifetimeBindings() : nullptr;
}

} // namespace

void LifetimeBinding::bindToObject(Receiver object, Callback& callback) {
    if (!object.instance())
        return;
    CallbackList& list = ObjectObservation::getOrCreate(*object.instance()).lifetimeBindings();
    Subscription created = list.add(new DeallocationCallback(callback));
    const SpinGuard guard(lock_);
    if (!isUnbound_)
        std::swap(subscriptions_[std::exchange(hasBinding_, true) ? 1 : 0], created);
}

void LifetimeBinding::unbind() noexcept {
    Subscription ended[2];
    const SpinGuard guard(lock_);
    isUnbound_ = true;
    std::swap(subscriptions_, ended);
}

std::size_t countBoundCallbacks(Receiver object) noexcept {
    const CallbackList* lifetimeBindings = findDeallocationCallbacks(object);
    return lifetimeBindings ? lifetimeBindings->size() : 0;
}

std::vector<IntrusivePtr<Callback>> getBoundCallbacks(Receiver object) {
    std::vector<IntrusivePtr<Callback>> callbacks;
    if (CallbackList* lifetimeBindings = findDeallocationCallbacks(object))
        for (CallbackWalk walk(*lifetimeBindings); const auto* binding = walk.next<DeallocationCallback>();)
            callbacks.push_back(binding->boundCallback);
    return callbacks;
}

} // namespace carob::detail
