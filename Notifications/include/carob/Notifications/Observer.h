#pragma once

/// \file
/// The options of observe(), and the classes that its templates use.

#include <carob/Notifications/Change.h>
#include <carob/Notifications/RunLoop.h>

#include <optional>

namespace carob {

/// When and how an observer is called: `observe(student, "age", callback, {.initial = true})`.
struct ObserveOptions {
    bool oldValue = true;   ///< Include the old value in a Change. Ignored for typed callbacks.
    bool newValue = true;   ///< Include the new value in a Change. Ignored for typed callbacks.
    bool initial = false;   ///< Also call the observer with the current value when it is added.
    bool prior = false;     ///< Also call the observer before each change.
    bool skipEqual = false; ///< Skip a change whose new value equals the old one.
    Delivery delivery = {}; ///< Synchronous, or on a run loop with copies of the values.
};

namespace detail {

class ChangeTransaction;
struct ObserverExtras;

/// The values and notifications that an observer requires.
enum ObserverFlags : std::uint8_t {
    needsOldValue = 1,      ///< The old value, when the whole value is set.
    needsOldCollection = 2, ///< A copy of the old collection, also when its elements are edited.
    needsElements = 4,      ///< The inserted and removed elements.
    needsPrior = 8,         ///< A notification before the change.
    needsNewValue = 16,
    needsNewCollection = 32,
};

/// An entry in the observer list of one key of one object. A subclass holds the closure.
class CAROB_EXPORT Observer : public Callback {
public:
    /// Calls the closure.
    virtual void receive(const ChangeEvent& event) = 0;

    /// Applies the options, and then calls receive() synchronously or on the observer's run loop.
    virtual void route(const ChangeEvent& event, ChangeTransaction* transaction);

    /// Called instead of route() if the observer was added during a change, and needs a value that was not
    /// kept.
    virtual void didMissEvent() noexcept {}

    /// Cancels `dependent` when this observer is cancelled.
    void adopt(Subscription dependent);

    /// Cancels this observer when `object` is deallocated. The observer must have extras and be in a list.
    void cancelOnDeallocation(Receiver object);

    /// Applies `options`. Call it before the observer is added to a list.
    void configure(const ObserveOptions& options) {
        if (options.prior || options.skipEqual || options.delivery.loop())
            applyOptions(options);
    }
    [[nodiscard]] ObserverExtras& extras();
    [[nodiscard]] const ObserverExtras* findExtras() const noexcept { return extras_; }
    [[nodiscard]] bool hasNoExtras() const noexcept { return extras_ == nullptr; }
    [[nodiscard]] unsigned flags() const noexcept { return flags_; }

    std::uint64_t order = 0; ///< The sequence number among the observers of its object.

protected:
    explicit Observer(unsigned flags) noexcept : flags_(flags), callbackFlags_(flags) {}
    ~Observer() override;
    void didCancel() noexcept override;

private:
    void applyOptions(const ObserveOptions& options);
    void post(const ChangeEvent& event);

    unsigned flags_;
    unsigned callbackFlags_; // Excludes the flags that the options add.
    ObserverExtras* extras_ = nullptr;
};

template <class F> class ClosureObserver final : public Observer {
public:
    ClosureObserver(unsigned flags, F closure) : Observer(flags), closure_(std::move(closure)) {}
    void receive(const ChangeEvent& event) override { (*closure_)(event); }

private:
    void destroyClosure() noexcept override { closure_.reset(); }

    std::optional<F> closure_;
};

/// Owns an observer until it is added to a list, and deletes it otherwise.
class CAROB_EXPORT NewObserver {
public:
    explicit NewObserver(Observer* observer) noexcept : observer_(observer) {}
    template <class F>
    NewObserver(unsigned flags, F closure) : observer_(new ClosureObserver<F>(flags, std::move(closure))) {}
    NewObserver(NewObserver&& other) noexcept : observer_(other.take()) {}
    ~NewObserver() {
        if (observer_)
            discard();
    }

    Observer* operator->() const noexcept { return observer_; }
    Observer& operator*() const noexcept { return *observer_; }
    [[nodiscard]] Observer* take() noexcept { return std::exchange(observer_, nullptr); }

private:
    void discard() noexcept;

    Observer* observer_;
};

/// Adds `observer` for one key. Errors: typeMismatch if `type` is not null and is not the key's type.
CAROB_EXPORT Subscription observeKey(Receiver object, std::string_view key, const Type* type,
                                     NewObserver observer, const ObserveOptions& options);

} // namespace detail
} // namespace carob
