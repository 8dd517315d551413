#pragma once

/// \file
/// The internal types that MulticastDelegate's templates use.

#include <carob/Notifications/RunLoop.h>
#include <carob/Runtime/Send.h>
#include <carob/Runtime/Weak.h>
#include <carob/Runtime/detail/PerClass.h>

namespace carob::detail {

/// Sites that a class is known to have a method for. A class never loses a method, so none goes stale.
struct ImplementedSites {
    explicit ImplementedSites(Class) noexcept {}
    mutable std::atomic<const Site*> at[bucketCount]{};
};

CAROB_EXPORT extern PerClass<ImplementedSites> implementedSites;
CAROB_EXPORT bool respondsUncached(Instance& object, const Site& site, Selector selector);

template <FixedString Name> Selector getSelectorNamed() {
    static const Selector selector(Name.view());
    return selector;
}

/// One delegate, and where its calls run.
///
/// A queued call holds no reference to its entry, which would make both threads write one cache line.
/// Instead, cancelling the entry queues a final job behind those calls, and that one holds the reference.
class CAROB_EXPORT DelegateEntry : public Callback {
public:
    /// Returns the delegate's loop, or null for immediate delivery.
    [[nodiscard]] const RunLoopRef* loop() const noexcept { return delivery_.loop(); }

    /// Returns the delegate if it is alive and responds to the message, and otherwise nil.
    [[nodiscard, gnu::always_inline]] Id findResponder(const Site& site, Selector (*selector)()) const {
        Id delegate = delegate_.lock();
        if (delegate.isNil()) [[unlikely]]
            return delegate;
        Instance& object = *toInstance(delegate.word());
        const Class cls(Header::isa(object).load(std::memory_order_acquire));
        if (implementedSites[cls].at[site.bucket].load(std::memory_order_relaxed) != &site &&
            !respondsUncached(object, site, selector())) [[unlikely]]
            return {};
        return delegate;
    }

    [[nodiscard]] Id delegate() const noexcept { return delegate_.lock(); }
    [[nodiscard]] bool isFor(Receiver delegate) const noexcept { return delegate_.word() == delegate.word(); }

    /// During a walk over this entry, queues `call(*this)` on its loop.
    template <class F> void enqueue(F call) {
        if (!hasQueued_.load(std::memory_order_relaxed))
            hasQueued_.store(true, std::memory_order_relaxed);
        Job job = [this, call = std::move(call)]() mutable {
            if (const CallbackCall running{*this})
                call(*this);
        };
        if (!loop()->deliver(std::move(job))) [[unlikely]]
            cancelWithoutWaiting();
    }

protected:
    DelegateEntry(Receiver delegate, const Delivery& delivery)
        : delivery_(delivery), delegate_(Id(delegate)) {}
    void destroyClosure() noexcept override;
    [[nodiscard]] bool hasQueued() const noexcept { return hasQueued_.load(std::memory_order_relaxed); }

private:
    Delivery delivery_;
    Weak<Id> delegate_;
    std::atomic<bool> hasQueued_{false};
};

} // namespace carob::detail
