#pragma once

/// \file
/// The progress of work, as a tree. `<carob/carob.h>` does not include this header.

#include <carob/Foundation/ProgressBar.h>
#include <carob/Notifications/Observing.h>

#include <stop_token>

namespace carob {

/// Counts the completed units of some work, and lets its owner cancel the work.
///
/// A child stands for `weight` of its parent's units. It contributes to the parent's `fractionCompleted` as
/// it advances, and adds `weight` to the parent's `completedUnitCount` when it finishes.
///
/// Ownership: a parent retains its unfinished children. A child does not retain its parent.
/// Threads: every member is thread-safe, but `+=` on a count is a read and a write; use advance(). Every
/// property can be observed. Observers run on a thread that made a change, and receive the values in order;
/// concurrent changes may be coalesced.
class CAROB_EXPORT Progress : public Object {
    CAROB_LIBRARY_CLASS(Progress, Object)
public:
    /// Creates a progress of `unitCount` units, none completed. Zero or a negative count means unknown.
    explicit Progress(std::int64_t unitCount = 0, std::string initialLabel = {});
    ~Progress();

    /// The number of all units; zero or negative if it is unknown.
    CAROB_COMPUTED(totalUnitCount, std::int64_t, ManualNotice);

    /// The number of completed units, including the weights of finished children.
    CAROB_COMPUTED(completedUnitCount, std::int64_t, ManualNotice);

    /// The completed part of the work, from 0 to 1, including that of unfinished children.
    CAROB_COMPUTED(fractionCompleted, double, ManualNotice, ReadOnly);

    /// Whether `completedUnitCount` has reached a known total, or finish() has been called.
    CAROB_COMPUTED(isFinished, bool, ManualNotice, ReadOnly);

    /// Whether the work is unfinished and its total is unknown.
    CAROB_COMPUTED(isIndeterminate, bool, ManualNotice, ReadOnly);

    /// Whether cancel() has been called on this progress or on an ancestor.
    CAROB_COMPUTED(isCancelled, bool, ManualNotice, ReadOnly);

    /// A description of the work, for display.
    CAROB_COMPUTED(label, std::string, ManualNotice);

    /// Sets `totalUnitCount`.
    CAROB_METHOD(void, setTotalUnitCount, (std::int64_t count));

    /// Sets `completedUnitCount`. Errors: invalidArgument if `count` is negative.
    CAROB_METHOD(void, setCompletedUnitCount, (std::int64_t count));

    /// Sets `label`.
    CAROB_METHOD(void, setLabel, (const std::string& text));

    /// Atomically adds `count` to `completedUnitCount`. Errors: invalidArgument if `count` is negative.
    void advance(std::int64_t count = 1);

    /// Completes the remaining units, and finishes the progress even if its total is unknown.
    void finish();

    /// Makes `child` stand for `weight` of this progress's units. If this progress is cancelled, so is
    /// `child`. Errors: nilValue; invalidArgument for a negative `weight`; invalidState if `child` has a
    /// parent; cycle.
    void addChild(const Ref<Progress>& child, std::int64_t weight);

    /// Creates a progress of `unitCount` units, and adds it as a child. Errors: those of addChild().
    Ref<Progress> makeChild(std::int64_t unitCount, std::int64_t weight);

    /// Cancels this progress and its unfinished descendants. The parent is not cancelled.
    /// Errors: the first exception from a handler or an observer, after all of them have run.
    void cancel();

    /// Returns a token on which cancel() requests a stop.
    [[nodiscard]] std::stop_token stopToken() const noexcept;

    /// Calls `handler` once, on the thread that cancels, or immediately if the progress is already cancelled.
    /// Errors: invalidArgument for an empty `handler`.
    Subscription onCancel(Job handler);

    /// Returns the label, the counts and the fraction, as they were at one instant.
    [[nodiscard]] ProgressStatus getStatus() const;

private:
    struct State;
    const std::unique_ptr<State> state_;
};

/// Shows `progress` on a terminal until the result is destroyed. The result retains `progress`.
/// Errors: nilValue.
CAROB_EXPORT [[nodiscard]] ProgressBar showProgressBar(Ref<Progress> progress,
                                                       const ProgressBarOptions& options = {});

} // namespace carob
