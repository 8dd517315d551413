#pragma once

/// \file
/// Multicast delegates: one message to many weakly held receivers.

#include <carob/Foundation/Object.h>
#include <carob/Notifications/detail/DelegateList.h>
#include <carob/Notifications/detail/FirstError.h>

#include <tuple>

namespace carob {

namespace detail {

/// The object that a MulticastDelegate refers to.
class CAROB_EXPORT Multicaster : public Object {
    CAROB_LIBRARY_CLASS(Multicaster, Object)
public:
    ~Multicaster();

    CAROB_METHOD(bool, respondsToSelector, (Selector selector) const);
    CAROB_METHOD(MethodSignature, methodSignatureForSelector, (Selector selector));
    CAROB_METHOD(void, forwardInvocation, (Invocation & invocation));

    const IntrusivePtr<CallbackList> entries = IntrusivePtr<CallbackList>::adopt(new CallbackList);
};

[[noreturn]] CAROB_EXPORT void throwUncopyableArguments(const Site& site);
[[noreturn]] CAROB_EXPORT void throwDeallocatingArgument(Receiver object);
CAROB_EXPORT void requireProtocol(Receiver delegate, Protocol protocol);

/// An object that passes itself from its destructor would be deallocated before the queued call runs.
template <class T> void requireQueueable(const T& argument) {
    if constexpr (std::is_base_of_v<Handle, T>)
        if (const Instance* object = Receiver(argument).instance();
            object && !Header::isAliveCount(Header::count(*object).load(std::memory_order_relaxed)))
            throwDeallocatingArgument(argument);
}

} // namespace detail

/// Sends each message to every delegate that implements it, in the order added. It is also an object that
/// forwards unknown messages in the same way, so it can be used wherever a single delegate is expected.
///
/// Ownership: copies refer to the same object. Delegates are held weakly. A queued call owns copies of its
/// arguments, and is dropped if its delegate is removed or deallocated, but not if this object is
/// deallocated. Threads: every function is thread-safe. Re-entry: a delegate may send, add and remove.
/// Errors: if a delegate throws, or a loop's queue is full, the other delegates still get the message, and
/// then the send throws the first exception. A queued call's exception goes to its loop's error handler.
class CAROB_EXPORT MulticastDelegate : public Handle {
public:
    MulticastDelegate();
    MulticastDelegate(const MulticastDelegate&) noexcept = default;
    MulticastDelegate& operator=(const MulticastDelegate&) noexcept = default;
    ~MulticastDelegate() = default;

    [[nodiscard]] static Class classObject();

    /// Returns a handle to `object`. Errors: typeMismatch; nilValue.
    [[nodiscard]] static MulticastDelegate from(const Id& object);

    /// Adds a delegate, whose calls are queued on this thread's loop unless `delivery` says otherwise. One
    /// that is added twice is called twice. Errors: nilValue; invalidState if this thread has no loop; cycle
    /// if the delegate leads back to this object.
    void add(Receiver delegate, const Delivery& delivery = Delivery::onThisThread()) const;

    /// Removes a delegate, as Subscription::cancel() would. The delegate's destructor may call it.
    void remove(Receiver delegate) const;

    /// Removes a delegate only where it was added with this delivery.
    void remove(Receiver delegate, const Delivery& delivery) const;
    void removeAll() const;

    [[nodiscard]] bool contains(Receiver delegate) const;
    [[nodiscard]] std::size_t size() const noexcept { return entries().size(); }
    [[nodiscard]] std::vector<Id> delegates() const;

    /// Sends a message: `delegates.send<"didEnroll:">(student)`. It is not an error if no delegate implements
    /// it.
    template <FixedString Name, class... A> void send(A&&... arguments) const {
        detail::checkArity<Name, sizeof...(A)>();
        sendDecayed<Name, detail::Sent<A>...>(detail::toSent(std::forward<A>(arguments))...);
    }

    /// Sends a message to each delegate that implements it, one after another, and returns the results in
    /// order. It blocks on a delegate on another thread's loop, so that thread must not be waiting for this
    /// one.
    /// Errors: the first exception is rethrown, and the remaining delegates are not called.
    template <FixedString Name, class R, class... A>
    [[nodiscard]] std::vector<R> collect(A&&... arguments) const {
        detail::checkArity<Name, sizeof...(A)>();
        return collectDecayed<Name, R, detail::Sent<A>...>(detail::toSent(std::forward<A>(arguments))...);
    }

protected:
    template <FixedString Name, class... A> void sendDecayed(const A&... arguments) const {
        detail::FirstError errors;
        for (detail::CallbackWalk walk(entries()); auto* entry = walk.next<detail::DelegateEntry>();) {
            try {
                if (entry->loop())
                    enqueue<Name>(*entry, arguments...);
                else
                    call<Name>(*entry, arguments...);
            } catch (...) {
                errors.keepCurrent();
            }
        }
        errors.rethrowIfAny();
    }

    template <FixedString Name, class R, class... A>
    std::vector<R> collectDecayed(const A&... arguments) const {
        std::vector<R> results;
        visitOnTheirLoops([&](const detail::DelegateEntry& entry) {
            const Id responder =
                entry.findResponder(detail::site<Name, R, A...>, detail::getSelectorNamed<Name>);
            if (!responder.isNil())
                results.push_back(carob::send<Name, R>(responder, arguments...));
        });
        return results;
    }

private:
    explicit MulticastDelegate(detail::Word word) noexcept : Handle(word) {}

    template <FixedString Name, class... A>
    [[gnu::always_inline]] static void call(const detail::DelegateEntry& entry, const A&... arguments) {
        constexpr const detail::Site& site = detail::site<Name, void, A...>;
        const Id responder = entry.findResponder(site, detail::getSelectorNamed<Name>);
        if (!responder.isNil())
            detail::dispatch<void>(site, detail::toInstance(responder.word()),
                                   detail::toAbiArgument(arguments)...);
    }

    template <FixedString Name, class... A>
    static void enqueue(detail::DelegateEntry& entry, const A&... arguments) {
        if constexpr ((detail::isCopyable<A>() && ...)) {
            (detail::requireQueueable(arguments), ...);
            entry.enqueue([copies = std::tuple<A...>(arguments...)](const detail::DelegateEntry& responder) {
                std::apply([&](const A&... copy) { call<Name>(responder, copy...); }, copies);
            });
        } else {
            detail::throwUncopyableArguments(detail::site<Name, void, A...>);
        }
    }

    [[nodiscard]] detail::CallbackList& entries() const noexcept {
        return *static_cast<const detail::Multicaster*>(detail::toInstance(word()))->entries;
    }
    void visitOnTheirLoops(FunctionRef<void(const detail::DelegateEntry&)> visit) const;
};

/// A MulticastDelegate whose messages are checked against protocol `P` at compile time, and whose arguments
/// convert to the protocol's types.
template <class P> class MulticastDelegateOf : public MulticastDelegate {
public:
    /// Adds a delegate as MulticastDelegate::add() does. Errors: also invalidArgument if it lacks a required
    /// method.
    void add(Receiver delegate, const Delivery& delivery = Delivery::onThisThread()) const {
        detail::requireProtocol(delegate, Protocol::of<P>());
        MulticastDelegate::add(delegate, delivery);
    }

    template <FixedString Name, class... A>
        requires ProtocolHas<P, Name> && std::is_invocable_v<ProtocolMethodType<P, Name>, A...>
    void send(A&&... arguments) const {
        [&]<class R, class... T>(R (*)(T...)) {
            this->template sendDecayed<Name, detail::Decayed<T>...>(
                detail::toDecayed<detail::Decayed<T>>(std::forward<A>(arguments))...);
        }(static_cast<ProtocolMethodType<P, Name>*>(nullptr));
    }

    template <FixedString Name, class... A>
        requires ProtocolHas<P, Name> && std::is_invocable_v<ProtocolMethodType<P, Name>, A...>
    [[nodiscard]] auto collect(A&&... arguments) const {
        return [&]<class R, class... T>(R (*)(T...)) {
            return this->template collectDecayed<Name, detail::Decayed<R>, detail::Decayed<T>...>(
                detail::toDecayed<detail::Decayed<T>>(std::forward<A>(arguments))...);
        }(static_cast<ProtocolMethodType<P, Name>*>(nullptr));
    }
};

/// Returns the delegates that are attached to `object`. After the first call, a message that the object
/// neither implements nor forwards is sent to them, and is ignored if none of them implements it.
/// Errors: nilValue; unsupported for an immediate, such as a small number.
CAROB_EXPORT MulticastDelegate delegatesOf(Receiver object);

/// Adds `delegate` to delegatesOf(object). Errors: see delegatesOf() and MulticastDelegate::add().
CAROB_EXPORT void addDelegate(Receiver object, Receiver delegate,
                              const Delivery& delivery = Delivery::onThisThread());

CAROB_EXPORT void removeDelegate(Receiver object, Receiver delegate);

} // namespace carob
