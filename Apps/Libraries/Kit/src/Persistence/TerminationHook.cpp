#include "TerminationHook.h"

#include <carob/Kit/Application.h>
#include <carob/Runtime/detail/Mutex.h>

#include <cstdlib>
#include <future>
#include <unordered_set>

#include <pthread.h>

namespace carob::detail {

struct TerminationHook::Entry {
    const RunLoopRef loop;
    std::function<void()> onExit; ///< Accessed on the loop's thread. Empty once the hook is destroyed.

    void runOnExit() const {
        if (const std::function<void()> callback = onExit) // The call may destroy the hook.
            callback();
    }
};

namespace {

/// Incremented in each forked child, once a hook has been registered.
constinit std::atomic<unsigned> currentForkGeneration{0};

unsigned getForkGeneration() noexcept {
    return currentForkGeneration.load(std::memory_order_relaxed);
}

/// Every hook in the process. It is never destroyed, because static destructors may still use it.
class HookRegistry {
public:
    using EntryPointer = std::shared_ptr<TerminationHook::Entry>;

    static HookRegistry& getInstance() {
        static auto* const registry = new HookRegistry;
        return *registry;
    }

    void add(const EntryPointer& entry) {
        // Thread-local destructors run before any static destructor, so the models can still be encoded.
        struct ThreadExitGuard {
            ~ThreadExitGuard() { getInstance().runOnThisThread(); }
        };
        thread_local const ThreadExitGuard guard;
        const MutexLock lock(mutex_);
        entries_.insert(entry);
    }

    void remove(const EntryPointer& entry) {
        const MutexLock lock(mutex_);
        entries_.erase(entry);
    }

private:
    /// How long `std::exit` waits for other threads' loops to start saving. They may be blocked or stopped.
    static constexpr std::chrono::seconds startTimeout{2};

    HookRegistry() {
        ::pthread_atfork(lockForFork, unlockAfterFork, [] {
            ++currentForkGeneration;
            unlockAfterFork();
        });
        static_cast<void>(std::atexit([] { getInstance().runOnOtherThreads(); }));
    }

    // The mutex is held across fork(), so that a child never inherits it from another thread.
    static void lockForFork() CAROB_NO_THREAD_SAFETY_ANALYSIS { getInstance().mutex_.lock(); }
    static void unlockAfterFork() CAROB_NO_THREAD_SAFETY_ANALYSIS { getInstance().mutex_.unlock(); }

    std::vector<EntryPointer> copyEntries() {
        const MutexLock lock(mutex_);
        return {entries_.begin(), entries_.end()};
    }

    void runOnThisThread() {
        for (const EntryPointer& entry : copyEntries())
            if (entry->loop.isOnThisThread())
                entry->runOnExit();
    }

    void runOnOtherThreads() {
        auto deadline = std::chrono::steady_clock::now() + startTimeout;
        for (const EntryPointer& entry : copyEntries()) {
            if (entry->loop.isOnThisThread())
                continue;
            // The job claims the flag to run, and this thread claims it to cancel the job.
            const auto isClaimed = std::make_shared<std::atomic<bool>>(false);
            std::packaged_task<void()> job([entry, isClaimed] {
                if (!isClaimed->exchange(true))
                    entry->runOnExit();
            });
            const std::future<void> finished = job.get_future();
            if (!entry->loop.tryPost(std::move(job)))
                continue;
            finished.wait_until(deadline);
            if (isClaimed->exchange(true)) {
                finished.wait();
                deadline = std::chrono::steady_clock::now() + startTimeout;
            }
        }
    }

    Mutex mutex_;
    std::unordered_set<EntryPointer> entries_ CAROB_GUARDED_BY(mutex_);
};

} // namespace

TerminationHook::TerminationHook(const RunLoopRef& loop, std::function<void()> onTerminate,
                                 std::function<void()> onExit)
    : entry_(std::make_shared<Entry>(loop, std::move(onExit))), changeForkGeneration_(getForkGeneration()),
      terminateSubscription_(NotificationCenter::defaultCenter().addObserver(
          ApplicationWillTerminate, [loop, onTerminate = std::move(onTerminate)](const Notification&) {
              if (loop.isOnThisThread())
                  onTerminate();
          })) {
    HookRegistry::getInstance().add(entry_);
}

TerminationHook::~TerminationHook() {
    HookRegistry::getInstance().remove(entry_);
    entry_->onExit = nullptr;
}

bool TerminationHook::ownsChanges() const noexcept {
    return changeForkGeneration_ == getForkGeneration();
}

void TerminationHook::noteChange() noexcept {
    changeForkGeneration_ = getForkGeneration();
}

} // namespace carob::detail
