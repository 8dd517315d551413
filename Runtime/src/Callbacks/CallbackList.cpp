#include <carob/Runtime/detail/CallbackList.h>

#include "Frames.h"

#include <carob/Runtime/detail/Assert.h>
#include <carob/Runtime/detail/Mutex.h>

#include <vector>

namespace carob::detail {

/// Moves a callback through its states: linked, unlinked but possibly still running, and finished.
struct Reclaimer {
    /// Cancelled callbacks that no thread waits for and that several frames may refer to. The last frame to
    /// release one finishes it.
    struct Orphans {
        Mutex mutex;
        std::vector<Callback*> callbacks CAROB_GUARDED_BY(mutex);
        std::atomic<std::size_t> count{0}; // Incremented before the holders are marked.
    };

    static Orphans& orphans() {
        static auto* all = new Orphans;
        return *all;
    }

    static bool othersMayHold(const Callback& callback) noexcept {
        const ThreadNumber thread = getCurrentThreadNumber();
        return callback.list_->walkers_.containsOtherThan(thread) ||
               callback.callers_.containsOtherThan(thread);
    }

    template <class Visit> static void forEachFrameHolding(const Callback& callback, Visit visit) {
        for (ThreadFrames* frames = getAllThreadFrames(); frames; frames = frames->next)
            forEachHolder(&frames->outermost, callback, visit);
    }

    /// Returns this thread's outermost frame that refers to `callback`, or null.
    static Frame* ownHolderOf(const Callback& callback) noexcept {
        Frame* outermost = nullptr;
        if (hasFramesInUse())
            forEachHolder(getOutermostFrame(), callback,
                          [&](Frame& frame) { outermost = outermost ? outermost : &frame; });
        return outermost;
    }

    static bool isHeld(const Callback& callback) noexcept {
        bool isReferenced = false;
        forEachFrameHolding(callback, [&](Frame&) { isReferenced = true; });
        return isReferenced;
    }

    static void unlink(CallbackList& list, Callback& callback) noexcept {
        CAROB_ASSERT(list.size() != 0 && (callback.previous_ || list.head_.load() == &callback));
        Callback* next = callback.next_.load(std::memory_order_relaxed);
        (callback.previous_ ? callback.previous_->next_ : list.head_).store(next, std::memory_order_release);
        (next ? next->previous_ : list.tail_) = callback.previous_;
        for (Callback* other = list.unlinked_; other; other = other->previous_)
            if (other->next_.load(std::memory_order_relaxed) == &callback)
                other->next_.store(next, std::memory_order_release);
        list.size_.store(list.size() - 1, std::memory_order_relaxed);
    }

    /// Destroys the closure. The caller then releases the list's reference.
    static void finish(Callback& callback) noexcept {
        CAROB_ASSERT(callback.state_.load() == Callback::State::cancelled);
        callback.state_.store(Callback::State::finished, std::memory_order_release);
        callback.destroyClosure();
    }

    static void finishUnlinked(Callback& callback) noexcept {
        {
            const SpinGuard guard(callback.list_->lock_);
            Callback** link = &callback.list_->unlinked_;
            for (; *link != &callback; link = &(*link)->previous_)
                CAROB_ASSERT(*link != nullptr);
            *link = callback.previous_;
        }
        finish(callback);
        callback.release();
    }

    static void waitForCalls(const Callback& callback) noexcept {
        for (unsigned attempt = 0; isHeld(callback); ++attempt)
            backOff(attempt);
    }

    /// Marks every frame that refers to `callback`, so that it sweeps on release. Returns false if there is
    /// none.
    static bool markHolders(const Callback& callback) noexcept {
        for (;;) {
            bool isReferenced = false;
            bool mayHaveLeft = false;
            forEachFrameHolding(callback, [&](Frame& frame) {
                isReferenced = true;
                if (!frame.needsSlowPath.exchange(true) &&
                    (frame.thread != getCurrentThreadNumber() || frame.thread == ThreadSet::many))
                    mayHaveLeft = true;
            });
            if (!mayHaveLeft)
                return isReferenced;
            fenceAllThreads();
        }
    }

    static Callback* takeFreeOrphan() noexcept {
        if (orphans().count.load() == 0)
            return nullptr;
        Orphans& all = orphans();
        const MutexLock lock(all.mutex);
        std::vector<Callback*>& callbacks = all.callbacks;
        for (Callback*& slot : callbacks) {
            if (!markHolders(*slot)) {
                Callback* taken = std::exchange(slot, callbacks.back());
                callbacks.pop_back();
                --orphans().count;
                return taken;
            }
        }
        return nullptr;
    }

    static void sweep() noexcept {
        while (Callback* callback = takeFreeOrphan())
            finishUnlinked(*callback);
    }

    static void abandon(Callback& callback) noexcept {
        {
            Orphans& all = orphans();
            const MutexLock lock(all.mutex);
            all.callbacks.push_back(&callback);
            ++all.count;
        }
        sweep();
    }

    /// Completes the cancellation of a callback that other threads may be running.
    [[gnu::noinline]] static void cancelShared(Callback& callback, bool isFirst, bool mayWait) noexcept {
        mayWait = mayWait && isOutsideCallbacks();
        if (isFirst || mayWait)
            fenceAllThreads();
        if (mayWait)
            waitForCalls(callback);
        if (isFirst)
            mayWait || !isHeld(callback) ? finishUnlinked(callback) : abandon(callback);
    }

    /// Cancels `callback`. Returns true if the caller must release the list's reference.
    [[nodiscard]] static bool cancel(Callback& callback, bool mayWait) noexcept {
        if (callback.state_.load(std::memory_order_acquire) == Callback::State::finished)
            return false;
        CallbackList& list = *callback.list_;
        Frame* const holder = ownHolderOf(callback);
        bool isFirst = false;
        bool isShared = false;
        {
            const SpinGuard guard(list.lock_);
            isFirst = !callback.isCancelled();
            isShared = othersMayHold(callback);
            if (isFirst) {
                callback.state_.store(Callback::State::cancelled, std::memory_order_release);
                unlink(list, callback);
                if (isShared || holder)
                    callback.previous_ = std::exchange(list.unlinked_, &callback);
            }
        }
        if (isFirst)
            callback.didCancel();
        if (isShared) {
            cancelShared(callback, isFirst, mayWait);
        } else if (isFirst && holder) {
            holder->orphan = &callback;
            holder->needsSlowPath.store(true, std::memory_order_relaxed);
        } else if (isFirst) {
            finish(callback);
            return true;
        }
        return false;
    }
};

Callback::~Callback() {
    if (list_)
        list_->release();
}

void Callback::release(std::uint32_t count) noexcept {
    CAROB_ASSERT(references_.load() >= count);
    // If the caller has all the references, no other thread can add one.
    if (references_.load(std::memory_order_acquire) == count ||
        references_.fetch_sub(count, std::memory_order_acq_rel) == count)
        delete this;
}

void Callback::cancel() noexcept {
    if (Reclaimer::cancel(*this, true))
        release();
}

void Callback::cancelWithoutWaiting() noexcept {
    if (Reclaimer::cancel(*this, false))
        release();
}

void Callback::cancelAndRelease() noexcept {
    release(Reclaimer::cancel(*this, true) ? 2 : 1);
}

CallbackList::~CallbackList() = default;

void CallbackList::release() noexcept {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1)
        delete this;
}

Subscription CallbackList::add(Callback* callback) noexcept {
    CAROB_ASSERT(callback->list_ == nullptr);
    retain();
    callback->list_ = this;
    bool isRejected = false;
    {
        const SpinGuard guard(lock_);
        isRejected = isClosed_;
        callback->serial_ = lastSerial_.load(std::memory_order_relaxed) + 1;
        callback->previous_ = tail_;
        (tail_ ? tail_->next_ : head_).store(callback, std::memory_order_release);
        tail_ = callback;
        size_.store(size() + 1, std::memory_order_relaxed);
        if (!isRejected)
            lastSerial_.store(callback->serial_, std::memory_order_release);
    }
    if (isRejected)
        callback->cancelWithoutWaiting();
    return Subscription(callback);
}

void CallbackList::close() noexcept {
    const IntrusivePtr<CallbackList> keep(this);
    for (;;) {
        IntrusivePtr<Callback> first;
        {
            const SpinGuard guard(lock_);
            isClosed_ = true;
            first = IntrusivePtr<Callback>(head_.load(std::memory_order_relaxed));
        }
        if (!first)
            return;
        first->cancelWithoutWaiting();
    }
}

Frame* FrameScope::prepare(CallbackList& list, ThreadSet& users) {
    Frame* frame = nextFrame ? nextFrame : addFrame();
    const SpinGuard guard(list.lock_);
    users.add(frame->thread);
    return frame;
}

void FrameScope::runSlowPath(Frame& frame) noexcept {
    if (!frame.needsFence.load())
        frame.needsSlowPath.store(false);
    // Checked after the store, because another thread may have enabled fences just before it.
    if (frame.needsFence.load()) {
        frame.needsSlowPath.store(true);
        frame.current.exchange(frame.current.load(std::memory_order_relaxed));
    }
    if (Callback* orphan = std::exchange(frame.orphan, nullptr))
        Reclaimer::finishUnlinked(*orphan);
    Reclaimer::sweep();
}

} // namespace carob::detail
