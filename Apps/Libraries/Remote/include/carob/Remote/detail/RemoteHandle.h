#pragma once

/// \file
/// The type-erased part of RemoteObject.

#include <carob/Remote/RemoteEndpoint.h>
#include <carob/Remote/detail/RemoteInterface.h>
#include <carob/Runtime/detail/Conversion.h>

namespace carob::detail {

class RemoteSession;
struct RemoteTarget;
struct PendingRemoteCall;

/// A message to send. `values` has the address of each of the `arguments`.
struct RemoteMessage {
    std::string_view protocolName;
    std::string_view selector;
    std::span<const RemoteValueType> arguments;
    const void* const* values;
};

/// Owns a call that has been sent, and cancels it if it is destroyed before the reply. Thread-safe.
class CAROB_EXPORT RemoteCall {
public:
    RemoteCall(std::shared_ptr<RemoteSession> session, std::shared_ptr<PendingRemoteCall> call) noexcept
        : session_(std::move(session)), call_(std::move(call)) {}
    RemoteCall(RemoteCall&&) noexcept = default;
    ~RemoteCall();

    [[nodiscard]] bool isFinished() const noexcept;
    [[nodiscard]] Awaitable<void> waitUntilFinished() const;

    /// Returns the address of the finished call's result, or throws its error.
    void* getResult() const; // NOLINT(modernize-use-nodiscard): a void call has only an error.

private:
    std::shared_ptr<RemoteSession> session_;
    std::shared_ptr<PendingRemoteCall> call_;
};

template <class T> Task<T> awaitRemoteCall(RemoteCall call) {
    if (!call.isFinished())
        co_await call.waitUntilFinished();
    if constexpr (std::is_void_v<T>)
        call.getResult();
    else
        co_return std::move(*static_cast<T*>(call.getResult()));
}

/// The only member of a RemoteObject, so the address of one is the address of the other.
struct CAROB_EXPORT RemoteHandle {
    /// Connects to `endpoint`, and checks that the object `name` is exported under `protocolName`.
    static Task<RemoteHandle> connect(RemoteEndpoint endpoint, std::string name,
                                      std::string_view protocolName, RemoteOptions options);
    [[nodiscard]] static RemoteHandle wrapLocalObject(const Id& object, const RemoteInterface& interface);

    [[nodiscard]] RemoteCall send(const RemoteMessage& message, const RemoteValueType& result) const;
    void post(const RemoteMessage& message) const;
    Subscription observe(std::string_view protocolName, std::string_view key, const RemoteValueType& type,
                         std::function<void(const void* value)> callback) const;
    Subscription onDisconnect(Job callback) const;
    void close() const;
    [[nodiscard]] bool isConnected() const noexcept;
    [[nodiscard]] Id getLocalObject() const noexcept;
    [[nodiscard]] bool hasSameTarget(const RemoteHandle& other) const noexcept;

    std::shared_ptr<const RemoteTarget> target = {};
    std::optional<std::chrono::nanoseconds> timeout = {}; ///< Overrides the connection's timeout.
};

/// Converts a sender's `argument` to the parameter type `T`. Errors: typeMismatch if a number would change.
template <class T, class A> decltype(auto) toRemoteArgument(const A& argument) {
    if constexpr (std::is_same_v<A, T>) {
        return (argument);
    } else if constexpr (AnyProperty<A>) {
        return T(toRemoteArgument<T>(argument()));
    } else if constexpr (std::is_arithmetic_v<A> && std::is_arithmetic_v<T>) {
        T converted{};
        convertValue(typeOf<A>(), &argument, typeOf<T>(), &converted);
        return converted;
    } else if constexpr (std::is_arithmetic_v<A> && isOptional<T>) {
        return T(toRemoteArgument<typename T::value_type>(argument));
    } else {
        static_assert(std::is_convertible_v<const A&, T> ||
                          (std::is_same_v<T, std::string> && std::is_same_v<A, std::string_view>),
                      "carob: an argument does not convert to the type that the protocol declares");
        return T(argument);
    }
}

template <class F> struct RemoteSender;
template <class R, class... A> struct RemoteSender<R(A...)> {
    /// Converts `arguments` to the declared types, and returns `use(message)`.
    template <class Use, class... Given>
    static auto withMessage(std::string_view protocolName, std::string_view selector, const Use& use,
                            const Given&... arguments) {
        static_assert(sizeof...(Given) == sizeof...(A),
                      "carob: the argument count differs from the one that the protocol declares");
        const auto useConverted = [&](const Decayed<A>&... converted) {
            const void* const values[sizeof...(A) + 1]{std::addressof(converted)...};
            return use(RemoteMessage{protocolName, selector, RemoteSignature<R(A...)>::arguments, values});
        };
        return useConverted(toRemoteArgument<Decayed<A>>(arguments)...);
    }
};

} // namespace carob::detail
