#include <carob/Notifications/Observer.h>

#include "PathWatcher.h"

#include <carob/Notifications/Observing.h>

namespace carob::detail {
namespace {

/// An event that owns copies of the values that its observer needs.
class QueuedEvent {
public:
    QueuedEvent(const ChangeEvent& event, unsigned flags)
        : event_(event), object_(event.object), keyPath_(*event.keyPath),
          edit_(event.edit ? *event.edit : ElementEdit()) {
        edit_.key = nullptr;
        if (event.oldValue && (flags & (event.edit ? needsOldCollection : needsOldValue)))
            oldValue_ = AnyValue(*event.type, event.oldValue);
        if (event.newValue && (flags & (event.edit ? needsNewCollection : needsNewValue)))
            newValue_ = AnyValue(*event.type, event.newValue);
        detachMutableValue(oldValue_);
        detachMutableValue(newValue_);
    }

    [[nodiscard]] ChangeEvent view() const {
        ChangeEvent event = event_;
        event.keyPath = &keyPath_;
        event.oldValue = oldValue_.get();
        event.newValue = newValue_.get();
        event.edit = event.edit ? &edit_ : nullptr;
        return event;
    }

private:
    ChangeEvent event_;
    Id object_;
    std::string keyPath_;
    ElementEdit edit_;
    AnyValue oldValue_;
    AnyValue newValue_;
};

} // namespace

Observer::~Observer() {
    delete extras_;
}

ObserverExtras& Observer::extras() {
    if (!extras_)
        extras_ = new ObserverExtras;
    return *extras_;
}

void Observer::adopt(Subscription dependent) {
    ObserverExtras& own = extras();
    const SpinGuard guard(own.lock);
    if (!isCancelled())
        own.dependents.push_back(std::move(dependent));
}

void Observer::applyOptions(const ObserveOptions& options) {
    extras().skipsEqual = options.skipEqual;
    extras().delivery = options.delivery;
    flags_ |= options.prior ? needsPrior : 0;
    flags_ |= options.skipEqual ? needsOldValue | needsElements : 0;
}

[[gnu::noinline]] void Observer::route(const ChangeEvent& event, ChangeTransaction* transaction) {
    if (!extras_)
        return receive(event);
    // An observer of all keys receives a dependent key only through its PathWatcher.
    if (transaction && !extras_->watchers.empty() && !transaction->key().dependencies.empty())
        return;
    if (extras_->skipsEqual && !event.isPrior && !event.isInitial && hasEqualValues(event))
        return;
    if (extras_->delivery.loop())
        post(event);
    else
        receive(event);
}

[[gnu::noinline]] void Observer::post(const ChangeEvent& event) {
    if (!extras_->delivery.loop()->deliver(
            *this, [this, queued = QueuedEvent(event, callbackFlags_)] { receive(queued.view()); }))
        cancelWithoutWaiting();
}

void Observer::didCancel() noexcept {
    auto& own = static_cast<ObserverList&>(list());
    own.owner->didRemove(own, flags_);
    if (!extras_)
        return;
    for (const std::unique_ptr<PathWatcher>& watcher : extras_->watchers)
        watcher->relink();
    extras_->lifetimeBindings.unbind();
    std::vector<Subscription> dependents;
    const SpinGuard guard(extras_->lock);
    dependents.swap(extras_->dependents);
}

void NewObserver::discard() noexcept {
    observer_->release(2);
}

void Observer::cancelOnDeallocation(Receiver object) {
    extras().lifetimeBindings.bindToObject(object, *this);
}

void throwPriorUnsupported() {
    throw Error(ErrorCode::invalidArgument,
                "the prior option requires a callback that takes a Change or a CollectionChange");
}

} // namespace carob::detail
