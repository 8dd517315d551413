#include <carob/Notifications/Progress.h>

#include <carob/Notifications/detail/FirstError.h>
#include <carob/Notifications/detail/JobCallback.h>
#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Mutex.h>

#include <algorithm>
#include <format>
#include <limits>
#include <thread>
#include <unordered_map>

namespace carob {

CAROB_DEFINE_CLASS(Progress, "CarobProgress");

namespace detail {

struct ProgressValues {
    std::int64_t total = 0;
    std::int64_t completed = 0;
    double childUnits = 0; ///< The sum of each unfinished child's weight times its fraction.
    bool isMarkedFinished = false;

    [[nodiscard]] bool isFinished() const noexcept {
        return isMarkedFinished || (total > 0 && completed >= total);
    }
    [[nodiscard]] bool isIndeterminate() const noexcept { return total <= 0 && !isMarkedFinished; }
    [[nodiscard]] double fraction() const noexcept {
        if (isFinished() || total <= 0)
            return isFinished() ? 1 : 0;
        return std::clamp((static_cast<double>(completed) + childUnits) / static_cast<double>(total), 0.0,
                          1.0);
    }
    void addCompleted(std::int64_t count) noexcept {
        if (__builtin_add_overflow(completed, count, &completed))
            completed = std::numeric_limits<std::int64_t>::max();
        completed = std::max<std::int64_t>(completed, 0);
    }
};

} // namespace detail

using detail::ProgressValues;

namespace {

void requireNonNegativeUnits(std::int64_t count, std::string_view name) {
    if (count < 0)
        throw Error(ErrorCode::invalidArgument,
                    std::format("{} must not be negative, but is {}", name, count));
}

template <class F> void runKeepingFirstError(detail::FirstError& firstError, F step) noexcept {
    try {
        step();
    } catch (...) {
        firstError.keepCurrent();
    }
}

} // namespace

/// A thread that holds a child's mutex may lock its parent's, and never the reverse.
///
/// One thread at a time notifies the observers, and repeats until `published` equals `current`. The getters
/// return `published` on that thread, so that the old and new values of successive changes are consistent.
struct [[gnu::visibility("hidden")]] Progress::State {
    /// Calls `change` under the lock, updates the ancestors, and notifies the observers.
    template <class F> static void update(Progress& progress, F change);

    /// Applies this child's values to its parent, and returns the parent, or nil if it has none or did not
    /// change. The child is moved to `released` if the parent no longer retains it.
    Ref<Progress> updateParent(Progress& progress, std::vector<Ref<Progress>>& released)
        CAROB_REQUIRES(mutex);

    void publish(Progress& progress, detail::FirstError& firstError) noexcept;
    void notifyObservers(Progress& progress, std::span<const std::string_view> keys,
                         const ProgressValues& values, const std::string& text);

    ProgressValues readValues() {
        const detail::MutexLock lock(mutex);
        return publisher == std::this_thread::get_id() ? published : current;
    }

    detail::Mutex mutex;
    ProgressValues current CAROB_GUARDED_BY(mutex);
    ProgressValues published CAROB_GUARDED_BY(mutex);
    std::string currentLabel CAROB_GUARDED_BY(mutex);
    std::string publishedLabel CAROB_GUARDED_BY(mutex);
    std::thread::id publisher CAROB_GUARDED_BY(mutex);
    std::unordered_map<const Progress*, Ref<Progress>> unfinishedChildren CAROB_GUARDED_BY(mutex);
    bool hasBegunCancelling CAROB_GUARDED_BY(mutex) = false;

    Weak<Progress> parent CAROB_GUARDED_BY(mutex);
    std::int64_t weight CAROB_GUARDED_BY(mutex) = 0;
    double reportedFraction CAROB_GUARDED_BY(mutex) = 0; // As the parent counts it; 0 once finished.
    bool isReportedFinished CAROB_GUARDED_BY(mutex) = false;

    std::stop_source stopSource;
    const detail::IntrusivePtr<detail::CallbackList> cancelHandlers =
        detail::IntrusivePtr<detail::CallbackList>::adopt(new detail::CallbackList);
};

Ref<Progress> Progress::State::updateParent(Progress& progress, std::vector<Ref<Progress>>& released) {
    const bool isDone = current.isFinished();
    const double fraction = isDone ? 0 : current.fraction();
    if (isDone == isReportedFinished && fraction == reportedFraction)
        return {};
    Ref<Progress> retainedParent = parent.lock();
    if (!retainedParent)
        return {};
    State& parentState = *retainedParent->state_;
    const detail::MutexLock lock(parentState.mutex);
    parentState.current.childUnits +=
        static_cast<double>(weight) * (fraction - std::exchange(reportedFraction, fraction));
    if (isDone != std::exchange(isReportedFinished, isDone)) {
        parentState.current.addCompleted(isDone ? weight : -weight);
        if (!isDone)
            parentState.unfinishedChildren.emplace(&progress, Ref<Progress>(&progress));
        else if (const auto entry = parentState.unfinishedChildren.extract(&progress))
            released.push_back(std::move(entry.mapped()));
    }
    if (parentState.unfinishedChildren.empty())
        parentState.current.childUnits = 0; // Discards the rounding errors.
    return retainedParent;
}

template <class F> void Progress::State::update(Progress& progress, F change) {
    const Ref<Progress> retained(&progress);
    std::vector<Ref<Progress>> released;
    detail::FirstError firstError;
    {
        const detail::MutexLock lock(progress.state_->mutex);
        change(progress.state_->current);
    }
    for (Ref<Progress> node = retained; node;) {
        State& state = *node->state_;
        detail::MutexLock lock(state.mutex);
        Ref<Progress> changedParent = state.updateParent(*node, released);
        lock.unlock();
        state.publish(*node, firstError);
        node = std::move(changedParent);
    }
    firstError.rethrowIfAny();
}

void Progress::State::notifyObservers(Progress& progress, std::span<const std::string_view> keys,
                                      const ProgressValues& values, const std::string& text) {
    if (!keys.empty())
        return changeValueForKey(progress, keys.back(), [&] {
            notifyObservers(progress, keys.first(keys.size() - 1), values, text);
        });
    const detail::MutexLock lock(mutex);
    published = values;
    publishedLabel = text;
}

void Progress::State::publish(Progress& progress, detail::FirstError& firstError) noexcept {
    detail::MutexLock lock(mutex);
    if (publisher != std::thread::id())
        return;
    publisher = std::this_thread::get_id();
    for (;;) {
        std::string_view keys[6];
        std::size_t keyCount = 0;
        const auto addKeyIf = [&](bool hasChanged, std::string_view key) {
            if (hasChanged)
                keys[keyCount++] = key;
        };
        if (detail::observationOf(progress)) {
            addKeyIf(currentLabel != publishedLabel, "label");
            addKeyIf(current.total != published.total, "totalUnitCount");
            addKeyIf(current.completed != published.completed, "completedUnitCount");
            addKeyIf(current.fraction() != published.fraction(), "fractionCompleted");
            addKeyIf(current.isIndeterminate() != published.isIndeterminate(), "isIndeterminate");
            addKeyIf(current.isFinished() != published.isFinished(), "isFinished");
        }
        if (keyCount == 0)
            break;
        const ProgressValues values = current;
        const std::string text = currentLabel;
        lock.unlock();
        runKeepingFirstError(firstError, [&] { notifyObservers(progress, {keys, keyCount}, values, text); });
        lock.lock();
        published = values; // A notification that exceeded the nesting limit has not stored them.
        publishedLabel = text;
    }
    published = current;
    publishedLabel = currentLabel;
    publisher = {};
}

Progress::Progress(std::int64_t unitCount, std::string initialLabel) : state_(std::make_unique<State>()) {
    const detail::MutexLock lock(state_->mutex);
    state_->published.total = state_->current.total = unitCount;
    state_->publishedLabel = state_->currentLabel = std::move(initialLabel);
}

Progress::~Progress() {
    state_->cancelHandlers->close();
}

std::int64_t Progress::totalUnitCountBody() const {
    return state_->readValues().total;
}

std::int64_t Progress::completedUnitCountBody() const {
    return state_->readValues().completed;
}

double Progress::fractionCompletedBody() const {
    return state_->readValues().fraction();
}

bool Progress::isFinishedBody() const {
    return state_->readValues().isFinished();
}

bool Progress::isIndeterminateBody() const {
    return state_->readValues().isIndeterminate();
}

bool Progress::isCancelledBody() const {
    return state_->stopSource.stop_requested();
}

std::string Progress::labelBody() const {
    const detail::MutexLock lock(state_->mutex);
    return state_->publisher == std::this_thread::get_id() ? state_->publishedLabel : state_->currentLabel;
}

void Progress::setTotalUnitCountBody(std::int64_t count) {
    State::update(*this, [&](ProgressValues& values) {
        values.total = count;
        values.isMarkedFinished = false;
    });
}

void Progress::setCompletedUnitCountBody(std::int64_t count) {
    requireNonNegativeUnits(count, "completedUnitCount");
    State::update(*this, [&](ProgressValues& values) {
        values.isMarkedFinished &= count >= values.completed;
        values.completed = count;
    });
}

void Progress::setLabelBody(const std::string& text) {
    {
        const detail::MutexLock lock(state_->mutex);
        state_->currentLabel = text;
    }
    State::update(*this, [](ProgressValues&) {});
}

void Progress::advance(std::int64_t count) {
    requireNonNegativeUnits(count, "the count passed to advance()");
    State::update(*this, [&](ProgressValues& values) { values.addCompleted(count); });
}

void Progress::finish() {
    State::update(*this, [](ProgressValues& values) {
        values.total = values.completed = std::max(values.total, values.completed);
        values.isMarkedFinished = true;
    });
}

void Progress::addChild(const Ref<Progress>& child, std::int64_t weight) {
    if (!child)
        throw Error(ErrorCode::nilValue, "cannot add nil as the child of a progress");
    requireNonNegativeUnits(weight, "the weight of a child progress");
    const auto getParent = [](const Progress& progress) {
        const detail::MutexLock lock(progress.state_->mutex);
        return progress.state_->parent.lock();
    };
    for (Ref<Progress> ancestor(this); ancestor; ancestor = getParent(*ancestor))
        if (ancestor.get() == child.get())
            throw Error(ErrorCode::cycle, "a progress cannot be its own descendant");

    bool isParentCancelled = false;
    {
        State& childState = *child->state_;
        const detail::MutexLock childLock(childState.mutex);
        if (!childState.parent.isExpired())
            throw Error(ErrorCode::invalidState, "the child progress already has a parent");
        childState.parent = Ref<Progress>(this);
        childState.weight = weight;
        childState.reportedFraction = 0;
        childState.isReportedFinished = false;
        const detail::MutexLock lock(state_->mutex);
        state_->unfinishedChildren.emplace(child.get(), child);
        isParentCancelled = state_->hasBegunCancelling;
    }
    if (isParentCancelled)
        child->cancel();
    State::update(*child, [](ProgressValues&) {});
}

Ref<Progress> Progress::makeChild(std::int64_t unitCount, std::int64_t weight) {
    Ref<Progress> child = make<Progress>(unitCount);
    addChild(child, weight);
    return child;
}

void Progress::cancel() {
    detail::FirstError firstError;
    for (std::vector<Ref<Progress>> pending{Ref<Progress>(this)}; !pending.empty();) {
        const Ref<Progress> node = std::move(pending.back());
        pending.pop_back();
        State& state = *node->state_;
        detail::MutexLock lock(state.mutex);
        const bool isFirst = !std::exchange(state.hasBegunCancelling, true);
        if (isFirst)
            for (const auto& [address, child] : state.unfinishedChildren)
                pending.push_back(child);
        lock.unlock();
        if (!isFirst)
            continue;
        runKeepingFirstError(firstError, [&] {
            changeValueForKey(node, "isCancelled", [&] { state.stopSource.request_stop(); });
        });
        for (detail::CallbackWalk walk(*state.cancelHandlers);
             auto* handler = walk.next<detail::JobCallback>();)
            runKeepingFirstError(firstError, [&] { handler->job(); });
        state.cancelHandlers->close();
    }
    firstError.rethrowIfAny();
}

std::stop_token Progress::stopToken() const noexcept {
    return state_->stopSource.get_token();
}

Subscription Progress::onCancel(Job handler) {
    if (!handler)
        throw Error(ErrorCode::invalidArgument, "the onCancel handler is empty");
    detail::MutexLock lock(state_->mutex);
    if (!state_->hasBegunCancelling)
        return state_->cancelHandlers->add(new detail::JobCallback(std::move(handler)));
    lock.unlock();
    handler();
    return {};
}

ProgressStatus Progress::getStatus() const {
    const detail::MutexLock lock(state_->mutex);
    const ProgressValues& values = state_->current;
    return {state_->currentLabel, values.completed, values.total,
            values.isIndeterminate() ? std::nullopt : std::optional(values.fraction())};
}

ProgressBar showProgressBar(Ref<Progress> progress, const ProgressBarOptions& options) {
    if (!progress)
        throw Error(ErrorCode::nilValue, "cannot show a progress bar for nil");
    return ProgressBar([progress = std::move(progress)] { return progress->getStatus(); }, options);
}

} // namespace carob
