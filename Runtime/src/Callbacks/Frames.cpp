#include "Frames.h"

#include <algorithm>
#include <chrono>
#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

namespace carob::detail {

CAROB_THREAD_LOCAL Frame* nextFrame = nullptr;
CAROB_THREAD_LOCAL ThreadFrames* thisThreadsFrames = nullptr;
CAROB_THREAD_LOCAL std::size_t methodFrameCount = 0;

namespace {

constinit std::atomic<ThreadFrames*> firstThreadFrames{nullptr};
constinit std::atomic<std::size_t> threadFramesCount{0};
constinit std::atomic<unsigned> fenceTarget{0};

/// Set once `membarrier` has failed, at startup or later. Every delivery then executes its own fences.
constinit std::atomic<bool> hasMembarrierFailed{false};

bool callMembarrier(int command) noexcept {
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

bool isMembarrierRegistered() noexcept {
    static const bool isRegistered = callMembarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
    return isRegistered;
}

// Registering takes microseconds while the process has one thread, and milliseconds later.
[[gnu::constructor]] void registerMembarrierEarly() {
    isMembarrierRegistered();
}

void enableFences(Frame& frame) noexcept {
    frame.needsFence.store(true);
    frame.needsSlowPath.store(true);
}

/// Call it after publishing `frame` and before using it. Either this function sees `hasMembarrierFailed`, or
/// switchToFences() sees the frame.
void configureFences(Frame& frame) noexcept {
    if (!isMembarrierRegistered() || hasMembarrierFailed.load())
        enableFences(frame);
}

/// Makes every frame use fences, after `membarrier` has worked and then failed, as under a new seccomp
/// filter. No caller returns before the switch is complete.
void switchToFences() noexcept {
    [[maybe_unused]] static const bool isComplete = [] {
        hasMembarrierFailed.store(true);
        for (ThreadFrames* frames = getAllThreadFrames(); frames; frames = frames->next)
            for (Frame* frame = &frames->outermost; frame; frame = frame->inner.load())
                enableFences(*frame);
        // A delivery that read the old flags has stored its hazard pointer with no fence. A store buffer
        // drains in microseconds, and at every interrupt, so that store is visible after two ticks of the
        // slowest kernel timer.
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(20);
        while (std::chrono::steady_clock::now() < deadline)
            std::this_thread::sleep_until(deadline);
        return true;
    }();
}

ThreadFrames* takeThreadFrames() {
    for (ThreadFrames* frames = getAllThreadFrames(); frames; frames = frames->next)
        if (!frames->isTaken.exchange(true, std::memory_order_acquire))
            return frames;
    auto* frames = new ThreadFrames;
    frames->outermost.thread =
        static_cast<ThreadNumber>(std::min<std::size_t>(++threadFramesCount, ThreadSet::many));
    frames->next = getAllThreadFrames();
    while (!firstThreadFrames.compare_exchange_weak(frames->next, frames)) {
    }
    configureFences(frames->outermost);
    return frames;
}

// A key's destructor runs after those of thread_local objects, which may still deliver callbacks.
void returnAtThreadExit(ThreadFrames* frames) {
    static const pthread_key_t key = [] {
        pthread_key_t created{};
        pthread_key_create(&created, [](void* taken) {
            nextFrame = nullptr;
            thisThreadsFrames = nullptr;
            static_cast<ThreadFrames*>(taken)->isTaken.store(false, std::memory_order_release);
        });
        return created;
    }();
    pthread_setspecific(key, frames);
}

} // namespace

ThreadFrames* getAllThreadFrames() noexcept {
    return firstThreadFrames.load();
}

void fenceAllThreads() noexcept {
    fenceTarget.fetch_add(1);
    if (isMembarrierRegistered() &&
        (hasMembarrierFailed.load() || !callMembarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)))
        switchToFences();
}

Frame* addFrame() {
    if (!thisThreadsFrames) {
        thisThreadsFrames = takeThreadFrames();
        returnAtThreadExit(thisThreadsFrames);
        return getOutermostFrame();
    }
    Frame* last = getOutermostFrame();
    while (Frame* inner = last->inner.load(std::memory_order_relaxed))
        last = inner;
    auto* added = new Frame;
    added->thread = last->thread;
    added->depth = last->depth + 1;
    last->inner.store(added);
    configureFences(*added);
    return added;
}

} // namespace carob::detail
