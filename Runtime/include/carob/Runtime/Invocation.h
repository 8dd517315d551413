#pragma once

/// \file
/// A message as an object.

#include <carob/Runtime/MethodSignature.h>
#include <carob/Runtime/Send.h>
#include <carob/Runtime/detail/AnyValue.h>

namespace carob {

namespace detail {
struct InvocationAccess;
}

/// A message as an object: its target, selector, arguments and result. Argument indexes start at 0.
///
/// Ownership: the invocation that a hook or `forwardInvocation` receives borrows the sender's values, and
/// is valid during that call. A copy retains its target and copies the other values, so it can run later, on
/// any thread. Errors: reading or setting a value as another type converts it, or throws typeMismatch; a bad
/// index throws outOfRange; copying throws unsupported if an argument or the result cannot be
/// copied.
class CAROB_EXPORT Invocation {
public:
    /// Creates an invocation with no target and default-constructed arguments.
    Invocation(Selector selector, MethodSignature signature);

    /// Creates an invocation with no target and copies of `arguments`: `Invocation::of<int>("add:", 2)`.
    template <class R = void, class... A>
    [[nodiscard]] static Invocation of(Selector selector, A&&... arguments) {
        return createFromDecayed<R>(selector, detail::Sent<A>(detail::toSent(std::forward<A>(arguments)))...);
    }

    Invocation(const Invocation& other);
    Invocation& operator=(const Invocation& other);
    ~Invocation() {
        if (hasResult_ || owned_)
            releaseValues();
    }

    [[nodiscard]] Id target() const;
    void setTarget(Receiver target);
    [[nodiscard]] Selector selector() const noexcept { return selector_; }
    void setSelector(Selector selector);
    [[nodiscard]] MethodSignature signature() const noexcept { return MethodSignature(site_->signature); }
    [[nodiscard]] std::size_t argumentCount() const noexcept { return site_->signature->arguments.size(); }

    template <class T> [[nodiscard]] T argument(std::size_t index) const {
        return read<T>(argumentValue(index));
    }

    /// Replaces the argument that the method receives at `index`. The sender's value is not changed.
    template <class T> void setArgument(std::size_t index, T&& value) {
        const detail::Sent<T>& decayed = detail::toSent(std::forward<T>(value));
        setArgumentValue(index, {&typeOf<detail::Sent<T>>(), &decayed});
    }

    /// Whether the message has run or a result has been set. Without a result, the sender receives a
    /// default-constructed value.
    [[nodiscard]] bool hasResult() const noexcept { return hasResult_; }

    /// Returns the result as a `T`. Errors: invalidState unless hasResult().
    template <class T> [[nodiscard]] T result() const {
        static_assert(detail::isCopyable<T>(), "carob: this result cannot be copied; call takeResult<T>()");
        if constexpr (detail::isCopyable<T>())
            return read<T>(resultValue());
        else
            std::unreachable();
    }

    /// Moves the result out as a `T`, which may be move-only, such as a Task. The invocation then has no
    /// result. Errors: invalidState unless hasResult().
    template <class T> [[nodiscard]] T takeResult() {
        return std::move(detail::getValueAt<T>(takeResultValue(typeOf<T>()).get()));
    }

    /// Sets the result. An rvalue is moved, so it may be move-only. The value is discarded if the sender's
    /// result type is `void`.
    template <class T> void setResult(T&& value) {
        auto&& decayed = detail::toSent(std::forward<T>(value));
        using Source = decltype(detail::toSent(std::forward<T>(value)));
        if constexpr (std::is_lvalue_reference_v<Source> ||
                      std::is_const_v<std::remove_reference_t<Source>>) {
            static_assert(detail::isCopyable<detail::Sent<T>>(),
                          "carob: this result cannot be copied; write setResult(std::move(value))");
            setResultValue({&typeOf<detail::Sent<T>>(), &decayed});
        } else {
            moveResultValue(typeOf<detail::Sent<T>>(), &decayed);
        }
    }

    /// Sends the message to the target.
    void invoke() { invokeWithTarget(Id(target())); }

    /// Sends the message to `target` and stores the result. The invocation's own target is not changed.
    void invokeWithTarget(Receiver target);

    /// In a hookInstead() hook, runs the next such hook or the method. Errors: invalidState anywhere else.
    void proceed();

    /// Returns a one-line description, such as `-[Student greet:] ("Wang")`.
    [[nodiscard]] std::string description() const;

private:
    friend struct detail::InvocationAccess;
    struct Owned;
    struct TypedValue {
        const Type* type;
        const void* address;
    };

    Invocation(const detail::Site& site, Selector selector, Instance* target, detail::Argument* arguments,
               void* result) noexcept
        : site_(&site), selector_(selector), target_(detail::toWord(target)), arguments_(arguments),
          result_(result), isBorrowed_(target != nullptr) {}

    template <class R, class... A> static Invocation createFromDecayed(Selector selector, A... arguments) {
        detail::Argument packed[sizeof...(A) + 1]{{&arguments, detail::Passing::constant}...};
        const Invocation borrowed(detail::siteFor(selector, detail::signature<R, A...>), selector, nullptr,
                                  packed, nullptr);
        return {borrowed};
    }

    template <class T> static T read(TypedValue value) {
        if (*value.type == typeOf<T>())
            return detail::getValueAt<const T>(value.address);
        return std::move(detail::getValueAt<T>(converted(value, typeOf<T>()).get()));
    }

    static detail::AnyValue converted(TypedValue value, const Type& type);
    [[nodiscard]] TypedValue argumentValue(std::size_t index) const;
    [[nodiscard]] TypedValue resultValue() const;
    void setArgumentValue(std::size_t index, TypedValue value);
    void setResultValue(TypedValue value);
    void moveResultValue(const Type& type, void* value);
    detail::AnyValue takeResultValue(const Type& type);
    Owned& owned();
    void* emptyResultStorage();
    void releaseValues() noexcept;

    const detail::Site* site_;
    Selector selector_;
    detail::Word target_ = 0;
    detail::Argument* arguments_ = nullptr;
    void* result_ = nullptr;
    bool hasResult_ = false;
    bool isBorrowed_; // A sender is waiting for the result of this invocation.
    Owned* owned_ = nullptr;
    const FunctionRef<void()>* continuation_ = nullptr;
};

} // namespace carob
