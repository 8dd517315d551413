#pragma once

/// \file
/// The type-erased description of a protocol's methods, for remote calls.

#include <carob/Archiving/Coder.h>
#include <carob/Kit/PeerCredentials.h>
#include <carob/Notifications/Task.h>
#include <carob/Runtime/Protocol.h>
#include <carob/Runtime/Send.h>
#include <carob/Runtime/detail/AnyValue.h>

namespace carob {

template <class P> class RemoteObject;

namespace detail {

struct RemoteInterface;
using RemoteInterfaceGetter = const RemoteInterface& (*)();

inline constexpr std::size_t maxRemoteArgumentCount = 16;

/// The type of an argument or a result: `void`, a property type or a RemoteObject.
struct RemoteValueType {
    const Type* type;
    RemoteInterfaceGetter getInterface = nullptr; ///< Null unless the type is a RemoteObject.

    /// Decodes the key `root` into an existing value. Null unless the type is a property type.
    void (*decodeRoot)(Coder& coder, void* value) = nullptr;
};

/// One method of a protocol. It may be implemented with or without a Task, whichever the protocol declares.
struct RemoteMethod {
    std::span<const RemoteValueType> arguments;
    RemoteValueType result; ///< Without its Task.
    const Site* directSite;
    const Site* taskSite;

    /// Awaits the `Task` at `task`, which the method returned for a call from `caller`.
    Task<AnyValue> (*awaitTask)(void* task, const std::optional<PeerCredentials>& caller);
    bool declaresTask;
    bool isRequired;
};

/// A protocol, with the names and the methods of the protocols that it inherits.
struct RemoteInterface {
    std::vector<std::string_view> names; ///< The protocol's own name is first.
    std::vector<RemoteMethod> methods;
};

/// Sets the result of getCallerCredentials() on this thread, for a scope.
class CAROB_EXPORT RemoteCallerScope {
public:
    explicit RemoteCallerScope(const std::optional<PeerCredentials>& caller) noexcept;
    RemoteCallerScope(const RemoteCallerScope&) = delete;
    RemoteCallerScope& operator=(const RemoteCallerScope&) = delete;
    ~RemoteCallerScope();

private:
    const std::optional<PeerCredentials>* previous_;
};

/// Awaits `task`, and runs it inside a RemoteCallerScope until its first `co_await`.
template <class T> struct RemoteTaskAwaiter {
    Task<T>& task;
    const std::optional<PeerCredentials>& caller;

    [[nodiscard]] bool await_ready() const { return task.await_ready(); }
    template <class P> void await_suspend(std::coroutine_handle<P> awaiting) const noexcept {
        task.await_suspend(awaiting);
        TaskRoot::continueWith(nullptr);
        const RemoteCallerScope scope(caller);
        awaiting.promise().awaited->coroutine.resume();
    }
    T await_resume() const { return task.await_resume(); }
};

template <class T> Task<AnyValue> awaitRemoteTask(void* task, const std::optional<PeerCredentials>& caller) {
    const RemoteTaskAwaiter<T> awaiter{*static_cast<Task<T>*>(task), caller};
    if constexpr (std::is_void_v<T>) {
        co_await awaiter;
        co_return AnyValue();
    } else {
        T value = co_await awaiter;
        co_return AnyValue::build(typeOf<T>(), [&](void* storage) { ::new (storage) T(std::move(value)); });
    }
}

template <class P> const RemoteInterface& getRemoteInterface();

template <class T> void decodeRemoteRoot(Coder& coder, void* value) {
    *static_cast<T*>(value) = coder.decode<T>("root");
}

template <class T> consteval RemoteValueType describeRemoteValue() {
    if constexpr (std::is_void_v<T>) {
        return {&typeOf<void>()};
    } else if constexpr (requires { typename T::CarobRemoteProtocol; }) {
        return {&typeOf<T>(), &getRemoteInterface<typename T::CarobRemoteProtocol>};
    } else {
        static_assert(PropertyType<T>,
                      "carob: a remote argument or result must be a property type or a RemoteObject");
        return {&typeOf<T>(), nullptr, &decodeRemoteRoot<T>};
    }
}

template <class T> inline constexpr RemoteValueType remoteValueType = describeRemoteValue<T>();

template <class T> struct WithoutTask {
    using Type = T;
};
template <class T> struct WithoutTask<Task<T>> {
    using Type = T;
};

template <class F> struct RemoteSignature;
template <class R, class... A> struct RemoteSignature<R(A...)> {
    static_assert(sizeof...(A) <= maxRemoteArgumentCount,
                  "carob: a remote method takes at most 16 arguments");
    static_assert(((!std::is_lvalue_reference_v<A> || std::is_const_v<std::remove_reference_t<A>>) && ...),
                  "carob: a remote method cannot modify the caller's arguments");

    using Result = typename WithoutTask<Decayed<R>>::Type;
    static constexpr std::array<RemoteValueType, sizeof...(A)> arguments{remoteValueType<Decayed<A>>...};

    template <FixedString Name> static RemoteMethod describeMethod(bool isRequired) {
        checkArity<Name, sizeof...(A)>();
        return {arguments,
                remoteValueType<Result>,
                &site<Name, Result, Decayed<A>...>,
                &site<Name, Task<Result>, Decayed<A>...>,
                &awaitRemoteTask<Result>,
                !std::is_same_v<Result, Decayed<R>>,
                isRequired};
    }
};

template <FixedString Name, class F, bool IsRequired>
void addToRemoteInterface(RemoteInterface& interface, const ProtocolEntry<Name, F, IsRequired>*) {
    interface.methods.push_back(RemoteSignature<F>::template describeMethod<Name>(IsRequired));
}

template <FixedString Name, class... Entries>
void addToRemoteInterface(RemoteInterface& interface, const DeclareProtocol<Name, Entries...>*) {
    interface.names.push_back(Name.view());
    (addToRemoteInterface(interface, static_cast<const Entries*>(nullptr)), ...);
}

template <class P> const RemoteInterface& getRemoteInterface() {
    // Never freed, because a loop that closes during exit may still use it.
    static const RemoteInterface* const described = [] {
        auto* interface = new RemoteInterface;
        addToRemoteInterface(*interface, static_cast<const P*>(nullptr));
        return interface;
    }();
    return *described;
}

template <FixedString Name, class... Entries>
constexpr std::string_view getProtocolName(const DeclareProtocol<Name, Entries...>*) noexcept {
    return Name.view();
}

} // namespace detail
} // namespace carob
