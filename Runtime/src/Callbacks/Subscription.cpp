#include <carob/Runtime/Subscription.h>

#include <carob/Runtime/detail/CallbackList.h>

namespace carob {

void Subscription::cancel() noexcept {
    // The closure may own this subscription, so nothing of `this` is used after it is destroyed.
    if (const detail::IntrusivePtr<detail::Callback> callback{callback_})
        callback->cancel();
}

void Subscription::detach() noexcept {
    if (detail::Callback* callback = std::exchange(callback_, nullptr))
        callback->release();
}

bool Subscription::isActive() const noexcept {
    return callback_ != nullptr && !callback_->isCancelled();
}

void Subscription::end() noexcept {
    std::exchange(callback_, nullptr)->cancelAndRelease();
}

} // namespace carob
