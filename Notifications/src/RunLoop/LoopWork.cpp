#include "LoopCore.h"
#include "WorkerPool.h"

#include <algorithm>

namespace carob::detail {
namespace {

/// Returns a process-wide pool. It is never destroyed, and a forked child gets one of its own.
WorkerPool& getSharedPool(ThreadPoolKind kind) {
    struct SharedPool {
        std::shared_ptr<WorkerPool> pool;
        const SharedPool* inherited; // Keeps the parent's pool reachable for leak checkers.
    };
    static constinit std::atomic<const SharedPool*> sharedPools[2]{};
    constexpr unsigned minThreadCount = 4;

    std::atomic<const SharedPool*>& slot = sharedPools[static_cast<std::size_t>(kind)];
    const SharedPool* existing = slot.load(std::memory_order_acquire);
    if (existing && !existing->pool->isInherited())
        return *existing->pool;
    const unsigned threadCount = std::max(minThreadCount, std::thread::hardware_concurrency());
    auto created = std::make_unique<SharedPool>(std::make_shared<WorkerPool>(threadCount, false), existing);
    return slot.compare_exchange_strong(existing, created.get()) ? *created.release()->pool : *existing->pool;
}

} // namespace

/// Background work. The work runs on a pool and its completion on the loop, each as a call of this callback.
class LoopWork final : public Callback, public PoolItem {
public:
    LoopWork(LoopCore& core, std::stop_source stopSource, Job work, Job done) noexcept
        : core_(&core), stopSource_(std::move(stopSource)), work_(std::move(work)), done_(std::move(done)) {}

    void retain() noexcept override { Callback::retain(); }
    void release() noexcept override { Callback::release(); }

    /// On the loop's thread.
    void submit(WorkerPool& pool) noexcept {
        if (core_->pendingWorkCount_++ == 0 && !core_->isInIteration_)
            core_->wake(); // The next iteration keeps a program's `uv_run` from returning.
        pool.submit(*this, true);
    }

private:
    void runOnWorker() noexcept override {
        core_->runningWorkCount_.fetch_add(1);
        if (const CallbackCall call{*this})
            work_();
        if (core_->runningWorkCount_.fetch_sub(1) == 1)
            core_->runningWorkCount_.notify_all();
        core_->enqueue([self = IntrusivePtr<LoopWork>(this)] { self->complete(); }, WhenFull::exceed);
    }

    void complete() noexcept {
        --core_->pendingWorkCount_;
        if (const CallbackCall call{*this})
            core_->runAndReportErrors(done_);
        cancelWithoutWaiting();
    }

    void didCancel() noexcept override { stopSource_.request_stop(); }

    void destroyClosure() noexcept override {
        work_ = {};
        done_ = {};
    }

    IntrusivePtr<LoopCore> core_;
    std::stop_source stopSource_;
    Job work_;
    Job done_;
};

Subscription LoopCore::addWork(ThreadPoolKind poolKind, std::stop_source stopSource, Job work, Job done) {
    requireOpen();
    WorkerPool& pool = getSharedPool(poolKind);
    auto* entry = new LoopWork(*this, std::move(stopSource), std::move(work), std::move(done));
    Subscription subscription = adopt(entry);
    if (isOnThisThread())
        entry->submit(pool);
    else
        throwIfRejected(enqueue([entry = IntrusivePtr<LoopWork>(entry), &pool] { entry->submit(pool); },
                                WhenFull::reject));
    return subscription;
}

} // namespace carob::detail
