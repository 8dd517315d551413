#pragma once

/// \file
/// The notification center: events by name or by type, between objects that do not know each other.

#include <carob/Foundation/detail/Hashing.h>
#include <carob/Notifications/Notification.h>
#include <carob/Notifications/RunLoop.h>
#include <carob/Runtime/CallbackFunction.h>
#include <carob/Runtime/Selector.h>

namespace carob {

namespace detail {
class ObserverRegistry;
}

/// A name filter that matches every notification.
inline constexpr std::string_view anyName;

/// Passes notifications to the observers whose name and sender match, in the order that they were added. A
/// post costs the same however many other names and senders are observed.
///
/// Ownership: copies refer to the same center. Senders and targets are held weakly; an observer is cancelled
/// when its sender, its target or the last copy of the center is destroyed.
/// Threads: every function is thread-safe; see CallbackFunction for handlers.
/// Re-entry: see Subscription. A handler may post.
/// Errors: if a handler throws, or a loop's queue is full, the other observers still get the notification,
/// and then the post throws the first exception. A queued handler's exception goes to its loop's error
/// handler.
class CAROB_EXPORT NotificationCenter {
public:
    using Handler = CallbackFunction<void(const Notification&)>;

    NotificationCenter();
    NotificationCenter(const NotificationCenter&) noexcept = default;
    NotificationCenter& operator=(const NotificationCenter&) noexcept = default;
    ~NotificationCenter() = default;

    /// Returns the process-wide center. It is never destroyed.
    [[nodiscard]] static NotificationCenter& defaultCenter();

    /// Observes a name from any sender.
    Subscription addObserver(std::string_view name, Handler handler, const Delivery& delivery = {}) const {
        return addObserver(name, nullptr, std::move(handler), delivery);
    }

    /// Observes a name from one sender, by identity; nil matches any.
    /// Errors: invalidArgument for an empty handler.
    Subscription addObserver(std::string_view name, Receiver sender, Handler handler,
                             const Delivery& delivery = {}) const {
        return add(name, nullptr, sender, nullptr, std::move(handler), delivery);
    }

    /// Sends `selector` to `target`, with the Notification if it takes an argument. Detach the result to
    /// keep the observer until removeObserver() or until `target` is deallocated. Errors: nilValue;
    /// unrecognizedSelector; invalidArgument if the selector takes several arguments.
    Subscription addObserver(Receiver target, Selector selector, std::string_view name,
                             Receiver sender = nullptr, const Delivery& delivery = {}) const;

    /// Observes a struct: `center.addObserver<Enrolled>([](const Enrolled& event) { ... })`.
    template <detail::Payload T, std::invocable<const T&> F>
    Subscription addObserver(F handler, const Delivery& delivery = {}) const {
        return addObserver<T>(nullptr, std::move(handler), delivery);
    }

    template <detail::Payload T, std::invocable<const T&> F>
    Subscription addObserver(Receiver sender, F handler, const Delivery& delivery = {}) const {
        const detail::PayloadType& type = detail::payloadType<T>();
        return add(
            type.name, &type, sender, nullptr,
            [handler = detail::ThreadSafeCallable<F, const T&>(std::move(handler))](
                const Notification& notification) { handler(*static_cast<const T*>(notification.payload_)); },
            delivery);
    }

    /// Cancels the target's selector observers that were added with that name and sender; anyName and nil
    /// match all. The target's destructor may call it.
    void removeObserver(Receiver target, std::string_view name = anyName, Receiver sender = nullptr) const;

    /// Posts a notification synchronously. Errors: invalidArgument for an empty `name`.
    [[gnu::always_inline]] void post(std::string_view name, Receiver sender = nullptr) const {
        postHashed(Notification(name, sender.word(), nullptr), detail::hashBytes(name));
    }
    void post(std::string_view name, Receiver sender, const Dictionary& userInfo) const {
        post(Notification(name, sender.word(), &userInfo));
    }
    void post(const Notification& notification) const {
        postHashed(notification, detail::hashBytes(notification.name()));
    }

    /// Posts a struct. It is copied only for delivery on a loop.
    template <detail::Payload T> void post(const T& payload, Receiver sender = nullptr) const {
        const detail::PayloadType& type = detail::payloadType<T>();
        postHashed(Notification(type, &payload, sender), type.nameHash);
    }

    [[nodiscard]] std::size_t observerCount() const;

private:
    friend class detail::RepeatedNotification;

    /// The caller hashes the name, so that the compiler can do it for a literal. Returns false if no observer
    /// can match.
    bool postHashed(const Notification& notification, std::size_t nameHash) const;
    Subscription add(std::string_view name, const detail::PayloadType* type, Receiver sender, Receiver target,
                     Handler handler, const Delivery& delivery) const;

    std::shared_ptr<detail::ObserverRegistry> registry_;
};

} // namespace carob
