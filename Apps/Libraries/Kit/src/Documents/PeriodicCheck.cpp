#include "PeriodicCheck.h"

#include "UnobservedEdits.h"

#include <algorithm>

namespace carob::detail {
namespace {

/// The interval between checks is at least this multiple of their cost.
constexpr int idleTimeFactor = 50;

/// The interval is longer by this factor for a model that only `store()` can change without notification.
constexpr int observableModelFactor = 60;

/// The sum of the encoding times of this thread's documents.
constinit thread_local PeriodicCheck::Duration totalEncodingTime{};

} // namespace

PeriodicCheck::PeriodicCheck(const RunLoopRef& loop, Duration minimumInterval, Job check)
    : loop_(loop), minimumInterval_(std::clamp<Duration>(minimumInterval, std::chrono::milliseconds(10),
                                                         std::chrono::days(365))),
      check_(std::move(check)),
      timer_(makeHandle(this,
                        [&](uv_any_handle& handle) { return uv_timer_init(loop.uvLoop(), &handle.timer); })),
      closeSubscription_(loop.onClose([this] { timer_.reset(); })) {
    if (timer_)
        uv_unref(&timer_->handle);
}

PeriodicCheck::~PeriodicCheck() {
    totalEncodingTime -= encodingTime_;
}

void PeriodicCheck::restart(Class modelClass, Duration encodingTime) noexcept {
    modelClass_ = modelClass;
    totalEncodingTime += encodingTime - std::exchange(encodingTime_, encodingTime);
    isDeferred_ = false;
    startTimer(std::max(minimumInterval_, idleTimeFactor * totalEncodingTime));
}

void PeriodicCheck::startTimer(Duration delay) noexcept {
    if (!timer_)
        return;
    const auto onTimer = [](uv_timer_t* timer) {
        auto& self = *static_cast<PeriodicCheck*>(timer->data);
        self.loop_.reportingErrors([&] { self.handleTimer(); });
    };
    uv_update_time(timer_->handle.loop);
    uv_timer_start(&timer_->timer, onTimer,
                   static_cast<std::uint64_t>(std::chrono::ceil<std::chrono::milliseconds>(delay).count()),
                   0);
}

// A negative result of the analysis is not cached, because a plugin may add subclasses later.
void PeriodicCheck::handleTimer() {
    allowsUnobservedEdits_ = allowsUnobservedEdits_ || allowsUnobservedEdits(modelClass_);
    if (allowsUnobservedEdits_ || std::exchange(isDeferred_, true))
        check_();
    else
        startTimer((observableModelFactor - 1) * minimumInterval_);
}

} // namespace carob::detail
