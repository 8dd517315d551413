#pragma once

/// \file
/// A buffered stream of events that a Task consumes. `<carob/carob.h>` does not include this header.

#include <carob/Notifications/Task.h>
#include <carob/Runtime/detail/Mutex.h>

#include <deque>
#include <optional>

namespace carob {

/// What an AsyncSequence does with an element that arrives while its buffer is full.
enum class OverflowPolicy {
    fail, ///< Drops the element. next() throws limitExceeded once, at the position of the dropped elements.
    dropOldest, ///< Silently drops the oldest buffered element.
    dropNewest, ///< Silently drops the arriving element.
};

/// The buffer of an AsyncSequence.
struct BufferOptions {
    std::size_t bufferLimit = 10'000; ///< The maximum number of elements that await consumption.
    OverflowPolicy overflow = OverflowPolicy::fail; ///< The behaviour at the limit.
};

namespace detail {

/// The part of an AsyncSequence's state that does not depend on the element type.
class CAROB_EXPORT SequenceCore {
public:
    explicit SequenceCore(const BufferOptions& bufferOptions);
    SequenceCore(const SequenceCore&) = delete;
    SequenceCore& operator=(const SequenceCore&) = delete;
    ~SequenceCore();

    /// Ends the sequence after its buffered elements. Only the first call counts.
    void finish(std::exception_ptr error) noexcept;

    /// Resumes, through the loop, once `version` differs from `observedVersion`.
    Awaitable<void> waitForChange(std::uint64_t observedVersion);
    void wakeConsumers() noexcept;
    [[noreturn]] void throwOverflow(std::size_t droppedCount) const;

    const BufferOptions options;
    Mutex mutex;
    std::uint64_t version CAROB_GUARDED_BY(mutex) = 1; ///< Incremented by each element and by the end.
    bool isFinished CAROB_GUARDED_BY(mutex) = false;
    std::exception_ptr finalError CAROB_GUARDED_BY(mutex);

private:
    IntrusivePtr<CallbackList> consumers_;
};

} // namespace detail

/// Buffers the events of a source from the moment that it is created, so that a task receives all of them in
/// order.
///
///     auto readings = observeNotifications<Reading>(center);
///     while (const std::optional<Reading> reading = co_await readings.next())
///         record(*reading);
///
/// Ownership: destroying the sequence cancels its subscription, and ends a pending next().
/// Threads: elements may be produced on any thread. Each element goes to one consumer.
template <class T> class [[nodiscard]] AsyncSequence {
    struct State;

public:
    /// Adds elements to a sequence. Copyable, and safe from any thread. Destroying the last copy ends the
    /// sequence.
    class Producer {
    public:
        /// Appends `element`, unless the sequence has ended.
        void operator()(T element) const { state_->push(std::move(element)); }

        /// Ends the sequence. After the buffered elements, next() throws `error` once if it is not null.
        void finish(std::exception_ptr error = nullptr) const noexcept { state_->finish(std::move(error)); }

    private:
        friend class AsyncSequence;
        explicit Producer(const std::shared_ptr<State>& state)
            : state_(state.get(), [state](State*) { state->finish(nullptr); }) {}

        std::shared_ptr<State> state_;
    };

    /// Calls `subscribe` with a Producer, and keeps the Subscription that it returns.
    /// Errors: invalidArgument if `options.bufferLimit` is 0; those of `subscribe`.
    template <class F>
        requires std::is_invocable_r_v<Subscription, F&, const Producer&>
    explicit AsyncSequence(F subscribe, const BufferOptions& options = {})
        : state_(std::make_shared<State>(options)), subscription_(subscribe(Producer(state_))) {}

    /// Takes over the elements and the subscription of `other`, which has then ended.
    AsyncSequence(AsyncSequence&& other) noexcept = default;

    /// Cancels this sequence, and takes over `other`.
    AsyncSequence& operator=(AsyncSequence other) noexcept {
        std::swap(state_, other.state_);
        std::swap(subscription_, other.subscription_);
        return *this;
    }
    ~AsyncSequence() { cancel(); }

    /// Returns the next element, or `std::nullopt` once the sequence has ended. Cancelling the wait, as a
    /// timeout does, consumes no element. Errors: limitExceeded after an overflow; the sequence then
    /// continues.
    [[nodiscard]] Task<std::optional<T>> next() const { return takeNext(state_); }

    /// Ends the sequence. The buffered elements can still be consumed.
    void cancel() noexcept {
        subscription_.cancel();
        if (state_)
            state_->finish(nullptr);
    }

private:
    struct State : detail::SequenceCore {
        using SequenceCore::SequenceCore;

        struct Entry {
            T element;
            std::size_t followingDropCount = 0;
        };

        void push(T element) {
            std::optional<T> evicted; // Destroyed after the lock is released.
            {
                const detail::MutexLock lock(mutex);
                if (isFinished)
                    return;
                if (buffer.size() == options.bufferLimit) {
                    buffer.back().followingDropCount += options.overflow == OverflowPolicy::fail ? 1 : 0;
                    if (options.overflow != OverflowPolicy::dropOldest)
                        return;
                    evicted.emplace(std::move(buffer.front().element));
                    buffer.pop_front();
                }
                buffer.push_back({std::move(element)});
                ++version;
            }
            wakeConsumers();
        }

        /// Returns nothing if `element` was set or the sequence has ended, and otherwise the version to wait
        /// on.
        std::optional<std::uint64_t> tryPop(std::optional<T>& element) {
            constexpr unsigned maxConsecutiveCount = 256;
            const detail::MutexLock lock(mutex);
            if (unreportedDropCount != 0)
                throwOverflow(std::exchange(unreportedDropCount, 0));
            if (buffer.empty() && finalError)
                std::rethrow_exception(std::exchange(finalError, nullptr));
            if (buffer.empty())
                return isFinished ? std::nullopt : std::optional(version);
            if (++popAttemptCount % maxConsecutiveCount == 0)
                return 0; // Resumes through the loop, so that a busy producer cannot starve other callbacks.
            element.emplace(std::move(buffer.front().element));
            unreportedDropCount = buffer.front().followingDropCount;
            buffer.pop_front();
            return std::nullopt;
        }

        std::deque<Entry> buffer CAROB_GUARDED_BY(mutex);
        std::size_t unreportedDropCount CAROB_GUARDED_BY(mutex) = 0;
        unsigned popAttemptCount CAROB_GUARDED_BY(mutex) = 0;
    };

    static Task<std::optional<T>> takeNext(std::shared_ptr<State> state) {
        std::optional<T> element;
        if (state)
            while (const std::optional<std::uint64_t> version = state->tryPop(element))
                co_await state->waitForChange(*version);
        co_return element;
    }

    std::shared_ptr<State> state_;
    Subscription subscription_;
};

} // namespace carob
