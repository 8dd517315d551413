#pragma once

/// \file
/// Awaiting notifications in a Task. `<carob/carob.h>` does not include this header.

#include <carob/Notifications/AsyncSequence.h>
#include <carob/Notifications/NotificationCenter.h>

namespace carob {

/// Awaits the first matching notification that is posted, on any thread, after the `co_await`. The center and
/// the sender are kept alive meanwhile.
inline Awaitable<Notification> nextNotification(const NotificationCenter& center, std::string_view name,
                                                Receiver sender = nullptr) {
    const auto start = [center, name = std::string(name),
                        sender = Id(sender)](const Resumer<Notification>& resume) {
        return center.addObserver(name, sender, resume);
    };
    return Awaitable<Notification>(start);
}

/// Awaits the first matching typed notification, and yields its payload.
template <detail::Payload T>
Awaitable<T> nextNotification(const NotificationCenter& center, Receiver sender = nullptr) {
    const auto start = [center, sender = Id(sender)](const Resumer<T>& resume) {
        return center.addObserver<T>(sender, resume);
    };
    return Awaitable<T>(start);
}

/// Returns the sequence of the matching notifications that are posted, on any thread, after this call. It
/// ends when `sender` or the last copy of `center` is destroyed.
inline AsyncSequence<Notification> observeNotifications(const NotificationCenter& center,
                                                        std::string_view name, Receiver sender,
                                                        const BufferOptions& buffer = {}) {
    const auto subscribe = [&](const auto& producer) { return center.addObserver(name, sender, producer); };
    return AsyncSequence<Notification>(subscribe, buffer);
}

/// Returns the sequence of the notifications named `name` from any sender.
inline AsyncSequence<Notification> observeNotifications(const NotificationCenter& center,
                                                        std::string_view name,
                                                        const BufferOptions& buffer = {}) {
    return observeNotifications(center, name, nullptr, buffer);
}

/// Returns the sequence of the payloads of the typed notifications from `sender`; nil matches any sender.
template <detail::Payload T>
AsyncSequence<T> observeNotifications(const NotificationCenter& center, Receiver sender,
                                      const BufferOptions& buffer = {}) {
    const auto subscribe = [&](const auto& producer) { return center.addObserver<T>(sender, producer); };
    return AsyncSequence<T>(subscribe, buffer);
}

/// Returns the sequence of the payloads of the typed notifications from any sender.
template <detail::Payload T>
AsyncSequence<T> observeNotifications(const NotificationCenter& center, const BufferOptions& buffer = {}) {
    return observeNotifications<T>(center, nullptr, buffer);
}

} // namespace carob
