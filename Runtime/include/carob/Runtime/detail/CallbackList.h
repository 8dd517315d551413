#pragma once

/// \file
/// The implementation of every Subscription: hooks, observers, handlers, delegates and timers.
///
/// A walk takes no lock and performs no atomic read-modify-write. It publishes the callback that it is about
/// to access as a hazard pointer in its thread's Frame, and then checks that the callback is still linked.
/// Cancelling unlinks the callback, scans the frames for it, and frees it once no frame refers to it. Each
/// side stores and then loads, which requires a fence between the two. Walks are frequent and cancellations
/// are rare, so the canceller fences both sides with the `membarrier` system call. It skips that call if no
/// other thread has ever walked the list or called the callback. If `membarrier` fails, at startup or later,
/// every walk executes its own fence from then on.

#include <carob/Runtime/Subscription.h>
#include <carob/Runtime/detail/IntrusivePtr.h>
#include <carob/Runtime/detail/SpinLock.h>

#include <atomic>
#include <cstdint>

namespace carob::detail {

class CallbackList;

/// Identifies a running thread that has called callbacks.
using ThreadNumber = std::uint16_t;

/// The threads that have used a list or a callback: none, one, or many. It only grows, under the list's lock.
class ThreadSet {
public:
    static constexpr ThreadNumber none = 0;
    static constexpr ThreadNumber many = 0xFFFF; ///< Also given to threads after the numbers run out.

    [[nodiscard]] bool contains(ThreadNumber thread) const noexcept {
        const ThreadNumber members = members_.load(std::memory_order_acquire);
        if (members == thread) [[likely]]
            return true;
        return members == many;
    }
    [[nodiscard]] bool containsOtherThan(ThreadNumber thread) const noexcept {
        const ThreadNumber members = members_.load(std::memory_order_acquire);
        return members == many || (members != none && members != thread);
    }
    void add(ThreadNumber thread) noexcept {
        members_.store(containsOtherThan(thread) ? many : thread, std::memory_order_release);
    }

private:
    std::atomic<ThreadNumber> members_{none};
};

/// One entry of a CallbackList. A subclass adds the closure and the way to call it.
///
/// The entry outlives its closure: references keep the entry's memory and its list, while only a
/// CallbackWalk or a CallbackCall keeps the closure.
class CAROB_EXPORT Callback {
public:
    Callback() noexcept = default;
    Callback(const Callback&) = delete;
    Callback& operator=(const Callback&) = delete;

    void retain() noexcept { references_.fetch_add(1, std::memory_order_relaxed); }
    void release(std::uint32_t count = 1) noexcept;

    /// Implements Subscription::cancel(). The caller holds a reference, or its walk is at this entry.
    void cancel() noexcept;

    /// Cancels without waiting for calls that are running on other threads.
    void cancelWithoutWaiting() noexcept;

    /// Calls cancel() and then release(), with one atomic operation fewer.
    void cancelAndRelease() noexcept;

    [[nodiscard]] bool isCancelled() const noexcept { return state_.load() != State::active; }
    [[nodiscard]] CallbackList& list() const noexcept { return *list_; }

protected:
    virtual ~Callback();

    /// Runs once, under no lock, on the thread that cancels. Calls may still be running elsewhere.
    virtual void didCancel() noexcept {}

    /// Destroys the user's closure. Runs once, under no lock, after didCancel() and after the last call.
    virtual void destroyClosure() noexcept = 0;

private:
    friend class CallbackList;
    friend class CallbackWalk;
    friend class CallbackCall;
    friend struct Reclaimer;

    enum class State : std::uint8_t { active, cancelled, finished };

    std::atomic<Callback*> next_{nullptr}; // Kept valid after unlinking, until no frame holds the entry.
    std::uint64_t serial_ = 0;
    std::atomic<State> state_{State::active};
    ThreadSet callers_;                        // Through a CallbackCall.
    std::atomic<std::uint32_t> references_{2}; // The list's and the subscription's.
    Callback* previous_ = nullptr;             // Once unlinked, the list's next unlinked entry.
    CallbackList* list_ = nullptr;
};

/// The hazard pointers of one running delivery. A thread has one frame for each nesting level. Never freed.
struct alignas(64) Frame {
    std::atomic<Callback*> current{nullptr};
    std::atomic<Callback*> upcoming{nullptr};
    std::atomic<bool> needsSlowPath{false}; ///< There is work to do when `current` changes.
    std::atomic<bool> needsFence{false};    ///< `membarrier` has failed. Never cleared.
    ThreadNumber thread = ThreadSet::none;
    std::atomic<Frame*> inner{nullptr};
    std::size_t depth = 0;      ///< The number of frames that enclose this one.
    Callback* orphan = nullptr; ///< `current`, if it is cancelled and no other thread can hold it.
};

/// The frame for this thread's next delivery. Null if it has not been allocated yet.
CAROB_EXPORT extern CAROB_THREAD_LOCAL Frame* nextFrame;

/// A list of callbacks in the order added. Adding and cancelling take constant time. Thread-safe.
///
/// Create it with `new` and hold it in an IntrusivePtr. Its entries retain it, so its owner calls close()
/// before releasing it. A subclass can hold state that entries need after the owner is destroyed.
class CAROB_EXPORT CallbackList {
public:
    CallbackList() noexcept = default;
    CallbackList(const CallbackList&) = delete;
    CallbackList& operator=(const CallbackList&) = delete;

    void retain() noexcept { references_.fetch_add(1, std::memory_order_relaxed); }
    void release() noexcept;

    /// Adopts a `callback` that was created with `new`. If the list is closed, it is cancelled immediately.
    Subscription add(Callback* callback) noexcept;

    /// Cancels every callback, present and future, without waiting.
    void close() noexcept;

    [[nodiscard]] bool isEmpty() const noexcept { return head_.load(std::memory_order_acquire) == nullptr; }
    [[nodiscard]] std::size_t size() const noexcept { return size_.load(std::memory_order_relaxed); }

protected:
    virtual ~CallbackList();

private:
    friend class FrameScope;
    friend class CallbackWalk;
    friend class FirstCall;
    friend struct Reclaimer;

    std::atomic<Callback*> head_{nullptr};
    std::atomic<std::uint64_t> lastSerial_{0};
    ThreadSet walkers_;
    bool isClosed_ = false;
    SpinLock lock_; // Guards every write to the list and to its entries' links.
    std::atomic<std::uint32_t> references_{1};
    std::atomic<std::size_t> size_{0};
    Callback* tail_ = nullptr;
    Callback* unlinked_ = nullptr; // Cancelled entries that some frame may still hold.
};

/// Occupies the thread's next frame.
class FrameScope {
public:
    FrameScope(const FrameScope&) = delete;
    FrameScope& operator=(const FrameScope&) = delete;

protected:
    /// Adds this thread to `users`, which belongs to `list` or to one of its entries.
    [[gnu::always_inline]] FrameScope(CallbackList& list, ThreadSet& users) : frame_(nextFrame) {
        if (!frame_ || !users.contains(frame_->thread)) [[unlikely]]
            frame_ = prepare(list, users);
        nextFrame = frame_->inner.load(std::memory_order_relaxed);
    }
    [[gnu::always_inline]] explicit FrameScope(Frame& next) noexcept : frame_(&next) {
        nextFrame = next.inner.load(std::memory_order_relaxed);
    }
    [[gnu::always_inline]] ~FrameScope() {
        nextFrame = frame_;
        static_cast<void>(setCurrent(nullptr));
    }

    /// Publishes `callback` as a hazard pointer. Afterwards, either a canceller sees `slot`, or this thread
    /// sees the canceller's stores.
    [[gnu::always_inline]] void publishHazard(std::atomic<Callback*>& slot,
                                              Callback* callback) const noexcept {
        slot.store(callback, std::memory_order_release);
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (frame_->needsFence.load(std::memory_order_relaxed)) [[unlikely]]
            slot.exchange(callback, std::memory_order_seq_cst);
    }

    /// Publishes `callback` as this frame's current hazard pointer. Returns false if reclaiming the previous
    /// callback cancelled it.
    [[nodiscard, gnu::always_inline]] bool setCurrent(Callback* callback) const noexcept {
        frame_->current.store(callback, std::memory_order_release);
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (!frame_->needsSlowPath.load(std::memory_order_seq_cst)) [[likely]]
            return true;
        runSlowPath(*frame_);
        return callback == nullptr || !callback->isCancelled();
    }

    Frame* frame_;

private:
    CAROB_EXPORT static Frame* prepare(CallbackList& list, ThreadSet& users);
    CAROB_EXPORT static void runSlowPath(Frame& frame) noexcept;
};

/// Visits the callbacks that were in a list when the walk began and are not cancelled when reached.
///
///     for (CallbackWalk walk(list); auto* handler = walk.next<Handler>();)
///         handler->call(event);
///
/// The list must be alive until the first next() returns; after that a callback may drop it. A walk
/// lives on the stack and must not span a `co_await`.
class CallbackWalk : FrameScope {
public:
    [[gnu::always_inline]] explicit CallbackWalk(CallbackList& list)
        : FrameScope(list, list.walkers_), link_(&list.head_),
          lastSerial_(list.lastSerial_.load(std::memory_order_acquire)) {}

    /// Visits the callbacks that follow the current one of the `enclosing` walk.
    CallbackWalk(CallbackList& list, const CallbackWalk& enclosing)
        : FrameScope(list, list.walkers_), link_(enclosing.link_), lastSerial_(enclosing.lastSerial_) {}

    [[gnu::always_inline]] ~CallbackWalk() { frame_->upcoming.store(nullptr, std::memory_order_release); }

    /// Returns the next callback, which is valid until the following call, or null at the end.
    template <class T> [[gnu::always_inline]] T* next() noexcept {
        for (;;) {
            Callback* callback = link_->load(std::memory_order_acquire);
            if (!callback)
                return nullptr;
            publishHazard(frame_->upcoming, callback);
            if (link_->load(std::memory_order_seq_cst) != callback) [[unlikely]] {
                frame_->upcoming.store(nullptr, std::memory_order_release);
                continue;
            }
            link_ = &callback->next_;
            const bool mayStart = setCurrent(callback);
            if (callback->serial_ > lastSerial_) [[unlikely]]
                return nullptr;
            if (mayStart) [[likely]]
                return static_cast<T*>(callback);
        }
    }

private:
    const std::atomic<Callback*>* link_;
    std::uint64_t lastSerial_;
};

/// Protects a call to the first callback of a list that is alive and not closed. This fast path calls no
/// function, so claim() can fail; the caller then calls giveUp() and uses a CallbackWalk.
///
///     if (const FirstCall::Claim claim = FirstCall::claim(list)) {
///         const FirstCall call(claim);
///         ...
class FirstCall : FrameScope {
public:
    struct Claim {
        Frame* frame = nullptr;
        Callback* callback = nullptr;
        explicit operator bool() const noexcept { return callback != nullptr; }
    };

    [[nodiscard, gnu::always_inline]] static Claim claim(const CallbackList& list) noexcept {
        Frame* frame = nextFrame;
        if (!frame || !list.walkers_.contains(frame->thread)) [[unlikely]]
            return {};
        Callback* first = list.head_.load(std::memory_order_acquire);
        frame->current.store(first, std::memory_order_release);
        std::atomic_signal_fence(std::memory_order_seq_cst);
        // `needsSlowPath` is always set in a frame that needs a fence.
        if (frame->needsSlowPath.load(std::memory_order_seq_cst) ||
            list.head_.load(std::memory_order_seq_cst) != first) [[unlikely]]
            return {};
        return {frame, first};
    }

    /// Clears the hazard pointer that a failed claim() left.
    static void giveUp() noexcept {
        if (nextFrame)
            const FirstCall emptied({nextFrame, nullptr});
    }

    [[gnu::always_inline]] explicit FirstCall(Claim claim) noexcept : FrameScope(*claim.frame) {}
    [[gnu::always_inline]] ~FirstCall() = default;
};

/// Guards one call to a callback that the caller holds a reference to, such as a queued delivery.
///
///     if (CallbackCall call{*handler})
///         handler->call(event);
class CallbackCall : FrameScope {
public:
    explicit CallbackCall(Callback& callback) : FrameScope(callback.list(), callback.callers_) {
        publishHazard(frame_->current, &callback);
        mayStart_ = !callback.isCancelled();
    }
    explicit operator bool() const noexcept { return mayStart_; }

private:
    bool mayStart_;
};

} // namespace carob::detail
