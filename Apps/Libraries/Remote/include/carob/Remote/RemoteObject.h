#pragma once

/// \file
/// Typed messages to an object in another process.

#include <carob/Remote/detail/RemoteHandle.h>

namespace carob {

/// A reference to an object that answers the protocol `P`, usually in another process.
///
/// connectRemote() returns one for an exported object. As a parameter or a result of a protocol's method, it
/// passes an object by reference: the sender gives the object, and the receiver gets a proxy for it.
///
/// Ownership: copies share the connection, which closes with its last proxy, call and observer. An object
/// that was passed by reference is retained until the peer drops its proxies or the connection ends.
/// Threads: every member is safe from any thread. I/O and callbacks run on the loop that connected.
/// Errors: on a nil reference, messages and observers throw nilValue.
template <class P> class RemoteObject {
public:
    /// Creates a nil reference.
    RemoteObject() noexcept = default;

    /// Refers to the local `object`, so that it can be passed by reference. Its methods run on this thread's
    /// loop. Errors: invalidArgument if it lacks a required method of `P`.
    template <class T>
        requires std::is_convertible_v<const T&, Receiver>
    RemoteObject(const T& object)
        : handle_(detail::RemoteHandle::wrapLocalObject(Id(object), detail::getRemoteInterface<P>())) {}

    /// Sends a message immediately, and returns a Task of its result: `co_await remote.send<"add:">(42)`.
    /// Calls start in the order sent. Destroying the task before the reply cancels the call.
    ///
    /// Errors: the Error that the method threw; timedOut; io if the connection is lost, in which case the
    /// method has run at most once; limitExceeded; unrecognizedSelector or typeMismatch if the peer's
    /// protocol differs. An argument that cannot be converted or archived throws from this call, and nothing
    /// is sent.
    template <FixedString Name, class... A> [[nodiscard]] auto send(const A&... arguments) const {
        static_assert(ProtocolHas<P, Name>, "carob: the protocol has no method with this selector");
        using Result = typename detail::RemoteSignature<ProtocolMethodType<P, Name>>::Result;
        const auto startCall = [this](const detail::RemoteMessage& message) {
            return handle_.send(message, detail::remoteValueType<Result>);
        };
        return detail::awaitRemoteCall<Result>(detail::RemoteSender<ProtocolMethodType<P, Name>>::withMessage(
            protocolName, Name.view(), startCall, arguments...));
    }

    /// Sends a message that has no reply and no timeout, in order with send(). An error of the method goes to
    /// the error handler of the connection's loop. The message is dropped if the connection has ended or is
    /// lost, or if the object does not implement an optional method.
    template <FixedString Name, class... A> void post(const A&... arguments) const {
        static_assert(ProtocolHas<P, Name>, "carob: the protocol has no method with this selector");
        const auto postMessage = [this](const detail::RemoteMessage& message) { handle_.post(message); };
        detail::RemoteSender<ProtocolMethodType<P, Name>>::withMessage(protocolName, Name.view(), postMessage,
                                                                       arguments...);
    }

    /// Calls `callback` with the current value of the property `key`, after each change, and with the current
    /// value after each reconnection. A client that falls behind skips to the latest value.
    /// Errors go to the loop's error handler: undefinedKey, which ends the subscription, unless the server
    /// lists `key` in ExportOptions::observableKeys; typeMismatch for a value that is not a `T`.
    template <PropertyType T, class F> Subscription observe(std::string_view key, F callback) const {
        return handle_.observe(protocolName, key, detail::remoteValueType<T>,
                               [shared = std::make_shared<F>(std::move(callback))](const void* value) {
                                   (*shared)(*static_cast<const T*>(value));
                               });
    }

    /// Observes the property with the name and the type of a member, such as `&Counter::total`.
    template <class Owner, detail::AnyProperty Property, class F>
    Subscription observe(Property Owner::*, F callback) const {
        return observe<typename Property::Value>(Property::key(), std::move(callback));
    }

    /// Returns a copy whose calls fail with timedOut after `timeout`.
    [[nodiscard]] RemoteObject withTimeout(std::chrono::nanoseconds timeout) const {
        return RemoteObject(detail::RemoteHandle{handle_.target, timeout});
    }

    /// Whether the connection is established. A proxy that was received by reference never reconnects.
    [[nodiscard]] bool isConnected() const noexcept { return handle_.isConnected(); }

    /// Calls `callback` each time that the connection is lost or closed.
    Subscription onDisconnect(Job callback) const { return handle_.onDisconnect(std::move(callback)); }

    /// Closes the connection permanently, for every proxy that uses it. Pending calls fail with cancelled.
    void close() const { handle_.close(); }

    /// Returns the object if it is in this process, as when a peer passes a reference back; otherwise nil.
    [[nodiscard]] Id getLocalObject() const noexcept { return handle_.getLocalObject(); }

    /// Whether the reference has no object.
    [[nodiscard]] bool isNil() const noexcept { return !handle_.target; }

    /// Whether both refer to the same object through the same connection.
    friend bool operator==(const RemoteObject& a, const RemoteObject& b) noexcept {
        return a.handle_.hasSameTarget(b.handle_);
    }

    /// \cond
    using CarobRemoteProtocol = P;
    static constexpr std::string_view protocolName = detail::getProtocolName(static_cast<const P*>(nullptr));
    explicit RemoteObject(detail::RemoteHandle handle) noexcept : handle_(std::move(handle)) {}
    /// \endcond

private:
    detail::RemoteHandle handle_;
};

/// Connects to the object that the server at `endpoint` exports as `name`. If the connection is lost later,
/// the proxy reconnects by itself, but it never repeats a call.
/// Errors: io or timedOut if no server answers; undefinedKey if it has no such object; typeMismatch if the
/// object's protocol neither has the name of `P` nor inherits it.
template <class P>
Task<RemoteObject<P>> connectRemote(RemoteEndpoint endpoint, std::string_view name,
                                    RemoteOptions options = {}) {
    const auto wrapHandle = [](Task<detail::RemoteHandle> connecting) -> Task<RemoteObject<P>> {
        co_return RemoteObject<P>(co_await connecting);
    };
    return wrapHandle(detail::RemoteHandle::connect(std::move(endpoint), std::string(name),
                                                    RemoteObject<P>::protocolName, std::move(options)));
}

} // namespace carob
