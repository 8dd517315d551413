#include <carob/Notifications/NotificationCenter.h>
#include <carob/Notifications/detail/SameName.h>

#include <carob/Notifications/detail/FirstError.h>
#include <carob/Notifications/detail/RepeatedNotification.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/Send.h>
#include <carob/Runtime/Weak.h>
#include <carob/Runtime/detail/Mutex.h>

#include "ChannelTable.h"
#include "Observing/LifetimeBinding.h"
#include "Support/MergedCallbacks.h"

#include <bit>
#include <format>

namespace carob {
namespace detail {
namespace {

/// An observer's filter is some of these bits, which are also the lowest of its key.
constexpr unsigned filtersByName = 1;
constexpr unsigned filtersBySender = 2;
constexpr unsigned filterKinds = 4;

ChannelTable::Key makeChannelKey(unsigned filter, std::size_t nameHash, Word sender) noexcept {
    constexpr std::uint64_t goldenRatio = 0x9E37'79B9'7F4A'7C15;
    const std::uint64_t both =
        ((filter & filtersByName) ? nameHash : 0) + ((filter & filtersBySender) ? sender : 0);
    return ((both ^ (both >> 29U)) * goldenRatio & ~std::uint64_t{7}) | filterKinds | filter;
}

} // namespace

/// The state that a center's observers share. It lives as long as the center or any of its observers.
class ObserverRegistry {
public:
    ChannelTable channels;
    std::atomic<unsigned> filtersInUse{0};       // A bit for each count that is not zero.
    std::atomic<std::uint64_t> additionCount{0}; // Incremented after an observer's channel can be found.
    Mutex mutex;                                 // Also serializes writes to the three fields above.
    std::size_t countByFilter[filterKinds] CAROB_GUARDED_BY(mutex){};
    std::atomic<std::size_t> references{1}; // One for all the copies of the center.

    void retain() noexcept { references.fetch_add(1, std::memory_order_relaxed); }
    void release() noexcept {
        if (references.fetch_sub(1, std::memory_order_acq_rel) == 1)
            delete this;
    }

    void close() noexcept {
        MutexLock guard(mutex);
        const auto lists = channels.allLists();
        guard.unlock();
        for (const auto& list : lists)
            list->close();
    }
};

namespace {

class CenterObserver final : public Callback {
public:
    ChannelTable::Key key = 0;
    std::string name;
    const PayloadType* type = nullptr;
    Word sender = 0;
    Word target = 0;
    NotificationCenter::Handler handler;
    Delivery delivery;
    std::uint64_t order = 0;
    IntrusivePtr<ObserverRegistry> registry;
    LifetimeBinding lifetimeBindings; // They cancel it before another object can take the sender's address.

    [[nodiscard]] bool matches(ChannelTable::Key sought, const Notification& notification,
                               const PayloadType* postedType) const noexcept {
        return key == sought && (sender == 0 || sender == notification.senderWord()) &&
               (type ? postedType && type->isSame(*postedType)
                     : name.empty() || isSameName(name, notification.name()));
    }

private:
    void didCancel() noexcept override {
        {
            const detail::MutexLock guard(registry->mutex);
            registry->channels.relinquish(key);
            if (--registry->countByFilter[key % filterKinds] == 0)
                registry->filtersInUse &= ~(1U << (key % filterKinds));
        }
        if (sender != 0 || target != 0)
            lifetimeBindings.unbind();
    }
    void destroyClosure() noexcept override { handler = nullptr; }
};

/// The delivery of one notification to its observers.
class CenterPost {
public:
    explicit CenterPost(const Notification& notification) noexcept : notification_(notification) {}

    void deliverTo(CenterObserver& observer) noexcept {
        try {
            if (observer.delivery.loop()) [[unlikely]]
                enqueue(observer, *observer.delivery.loop());
            else
                observer.handler(notification_);
        } catch (...) {
            errors_.keepCurrent();
        }
    }

    void finish() const { errors_.rethrowIfAny(); }

private:
    [[gnu::noinline]] void enqueue(CenterObserver& observer, const RunLoopRef& loop) {
        if (!copy_)
            copy_ = std::make_shared<const Notification>(notification_);
        if (!loop.deliver(observer, [&observer, copy = copy_] { observer.handler(*copy); }))
            observer.cancelWithoutWaiting();
    }

    const Notification& notification_;
    std::shared_ptr<const Notification> copy_;
    FirstError errors_;
};

struct FoundChannel {
    CallbackList* list;
    ChannelTable::Key key;
};

/// Merges the observers of several filters into the order in which they were added.
[[gnu::noinline]] void postToSeveral(std::span<const FoundChannel> channels, const Notification& notification,
                                     const PayloadType* type, CenterPost& post) {
    IntrusivePtr<CallbackList> lists[filterKinds]; // A closure destroyed during a walk may own the center.
    for (std::size_t i = 0; i < channels.size(); ++i)
        lists[i] = IntrusivePtr(channels[i].list);
    MergedCallbacks<CenterObserver> merged;
    for (const FoundChannel& channel : channels)
        merged.add(*channel.list, [&](const CenterObserver& observer) {
            return observer.matches(channel.key, notification, type);
        });
    while (CenterObserver* observer = merged.next())
        if (const CallbackCall call{*observer})
            post.deliverTo(*observer);
}

} // namespace
} // namespace detail

using detail::CenterObserver;

NotificationCenter::NotificationCenter()
    : registry_(new detail::ObserverRegistry, [](detail::ObserverRegistry* registry) {
          registry->close();
          registry->release();
      }) {}

NotificationCenter& NotificationCenter::defaultCenter() {
    static auto* const center = new NotificationCenter;
    return *center;
}

Subscription NotificationCenter::add(std::string_view name, const detail::PayloadType* type, Receiver sender,
                                     Receiver target, Handler handler, const Delivery& delivery) const {
    if (!handler)
        throw Error(ErrorCode::invalidArgument, "an observer needs a handler");
    const unsigned filter =
        (name.empty() ? 0 : detail::filtersByName) | (sender.isNil() ? 0 : detail::filtersBySender);
    auto created = std::make_unique<CenterObserver>();
    CenterObserver& observer = *created;
    observer.key = detail::makeChannelKey(filter, detail::hashBytes(name), sender.word());
    observer.name = name;
    observer.type = type;
    observer.sender = sender.word();
    observer.target = target.word();
    observer.handler = std::move(handler);
    observer.delivery = delivery;
    observer.registry = detail::IntrusivePtr(registry_.get());

    Subscription subscription;
    {
        const detail::MutexLock guard(registry_->mutex);
        detail::CallbackList& list = registry_->channels.acquire(observer.key);
        observer.order = registry_->additionCount.load(std::memory_order_relaxed) + 1;
        if (registry_->countByFilter[filter]++ == 0)
            registry_->filtersInUse |= 1U << filter;
        registry_->additionCount.store(observer.order, std::memory_order_release);
        subscription = list.add(created.release());
    }
    observer.lifetimeBindings.bindToObject(sender, observer);
    observer.lifetimeBindings.bindToObject(target, observer);
    return subscription;
}

Subscription NotificationCenter::addObserver(Receiver target, Selector selector, std::string_view name,
                                             Receiver sender, const Delivery& delivery) const {
    detail::requireInstance(target, "add an observer");
    const std::size_t argumentCount = selector.argumentCount();
    if (argumentCount > 1)
        throw Error(ErrorCode::invalidArgument,
                    std::format("the observer's selector '{}' takes {} arguments; expected 0 or 1",
                                selector.name(), argumentCount));
    if (!send<"respondsToSelector:", bool>(target, selector))
        send<"doesNotRecognizeSelector:">(target, selector);
    auto handler = [weak = Weak<Id>(Id(target)), selector, argumentCount](const Notification& notification) {
        if (argumentCount == 0)
            send(weak.lock(), selector);
        else
            send(weak.lock(), selector, notification);
    };
    return add(name, nullptr, sender, target, std::move(handler), delivery);
}

void NotificationCenter::removeObserver(Receiver target, std::string_view name, Receiver sender) const {
    const std::shared_ptr registry = registry_; // A closure destroyed below may own this center.
    const bool senderHasFewer =
        sender.instance() && detail::countBoundCallbacks(sender) < detail::countBoundCallbacks(target);
    for (const auto& callback : detail::getBoundCallbacks(senderHasFewer ? sender : target)) {
        auto* observer = dynamic_cast<CenterObserver*>(callback.get());
        if (observer && observer->registry.get() == registry.get() && observer->target == target.word() &&
            (name.empty() || observer->name == name) && (sender.isNil() || observer->sender == sender.word()))
            observer->cancel();
    }
}

bool NotificationCenter::postHashed(const Notification& notification, std::size_t nameHash) const {
    if (notification.name().empty()) [[unlikely]]
        detail::throwEmptyNotificationName();
    const detail::ObserverRegistry& registry = *registry_;
    detail::FoundChannel found[detail::filterKinds];
    std::size_t count = 0;
    for (unsigned filters = registry.filtersInUse.load(std::memory_order_acquire); filters != 0;
         filters &= filters - 1) {
        const auto key = detail::makeChannelKey(static_cast<unsigned>(std::countr_zero(filters)), nameHash,
                                                notification.senderWord());
        if (detail::CallbackList* list = registry.channels.find(key))
            found[count++] = {list, key};
    }
    if (count == 0)
        return false;

    const Id sender = notification.sender(); // A handler may drop the poster's reference.
    detail::CenterPost post(notification);
    if (count > 1) [[unlikely]] {
        detail::postToSeveral({found, count}, notification, notification.type_, post);
    } else {
        for (detail::CallbackWalk walk(*found[0].list); auto* observer = walk.next<CenterObserver>();)
            if (observer->matches(found[0].key, notification, notification.type_)) [[likely]]
                post.deliverTo(*observer);
    }
    post.finish();
    return true;
}

detail::RepeatedNotification::RepeatedNotification(std::string_view name, const Instance& sender)
    : additionCount_(NotificationCenter::defaultCenter().registry_->additionCount), name_(name),
      nameHash_(hashBytes(name)), sender_(sender) {}

void detail::RepeatedNotification::postIfObserved(std::uint64_t additionCount) {
    const NotificationCenter& center = NotificationCenter::defaultCenter();
    if (!center.postHashed(Notification(name_, toWord(&sender_), nullptr), nameHash_))
        unobservedAt_ = additionCount;
}

std::size_t NotificationCenter::observerCount() const {
    const detail::MutexLock guard(registry_->mutex);
    std::size_t count = 0;
    for (const auto& some : registry_->countByFilter)
        count += some;
    return count;
}

} // namespace carob
