#pragma once

#include <carob/Runtime/detail/CallbackList.h>

namespace carob::detail {

/// The frames of one thread. A record is reused after its thread ends, and never freed.
struct ThreadFrames {
    Frame outermost;
    std::atomic<bool> isTaken{true};
    ThreadFrames* next = nullptr;
};

/// Returns the head of the list of all threads' records.
ThreadFrames* getAllThreadFrames() noexcept;

/// Acts as a full fence on every thread of the process.
void fenceAllThreads() noexcept;

/// Null until this thread has run a callback.
extern CAROB_THREAD_LOCAL ThreadFrames* thisThreadsFrames;

inline Frame* getOutermostFrame() noexcept {
    return thisThreadsFrames ? &thisThreadsFrames->outermost : nullptr;
}

inline ThreadNumber getCurrentThreadNumber() noexcept {
    return thisThreadsFrames ? thisThreadsFrames->outermost.thread : ThreadSet::none;
}

/// Allocates the frame for a nesting level that this thread has not reached before.
Frame* addFrame();

/// Whether this thread is running a callback, or a method that is a closure.
inline bool hasFramesInUse() noexcept {
    return nextFrame != getOutermostFrame();
}

/// How many of this thread's frames guard a method's closure. A method is not a callback.
extern CAROB_THREAD_LOCAL std::size_t methodFrameCount;

/// Whether every frame in use on this thread belongs to a method, so that waiting cannot deadlock.
inline bool isOutsideCallbacks() noexcept {
    const Frame* frame = getOutermostFrame();
    for (std::size_t i = 0; i < methodFrameCount; ++i)
        frame = frame->inner.load(std::memory_order_relaxed);
    return frame == nextFrame;
}

/// Calls `visit` with each frame of one thread that holds the callback, outermost first.
template <class Visit> void forEachHolder(Frame* outermost, const Callback& callback, Visit visit) {
    // A walk moves a callback from `upcoming` to `current`, so reading in that order cannot miss it.
    for (Frame* frame = outermost; frame; frame = frame->inner.load(std::memory_order_acquire))
        if (frame->upcoming.load() == &callback || frame->current.load() == &callback)
            visit(*frame);
}

} // namespace carob::detail
