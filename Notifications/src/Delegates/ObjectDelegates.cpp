#include <carob/Notifications/MulticastDelegate.h>

#include <carob/Runtime/Associations.h>
#include <carob/Runtime/Implementation.h>

#include <mutex>
#include <unordered_set>

namespace carob {
namespace {

constinit const detail::AssociationKey objectDelegatesKey;

/// Tracks a message during the object's own `forwardInvocation:`. If that calls `doesNotRecognizeSelector:`,
/// the object has declined the message, which then goes to the delegates.
class ForwardingAttempt {
public:
    ForwardingAttempt(Receiver object, Selector selector) noexcept
        : object_(object.word()), selector_(selector), outer_(std::exchange(innermost, this)) {}
    ForwardingAttempt(const ForwardingAttempt&) = delete;
    ForwardingAttempt& operator=(const ForwardingAttempt&) = delete;
    ~ForwardingAttempt() { innermost = outer_; }

    /// Marks the current attempt as declined. Returns false if it is not for this `object` and `selector`.
    static bool decline(Receiver object, Selector selector) noexcept {
        return innermost && innermost->object_ == object.word() && innermost->selector_ == selector &&
               (innermost->isDeclined_ = true);
    }
    [[nodiscard]] bool isDeclined() const noexcept { return isDeclined_; }

private:
    static inline constinit thread_local ForwardingAttempt* innermost = nullptr;

    detail::Word object_;
    Selector selector_;
    ForwardingAttempt* outer_;
    bool isDeclined_ = false;
};

Ref<detail::Multicaster> getAttachedDelegates(Receiver object) {
    return object.instance() ? associatedObject(object, objectDelegatesKey).as<detail::Multicaster>()
                             : nullptr;
}

/// Replaces a method with one that `wrap` builds from the class's current one.
template <class Wrap> void wrapForDelegates(Class cls, Selector selector, Wrap wrap) {
    cls.replaceMethod(selector, wrap(cls.implementationOf(selector)));
}

/// Makes `cls` forward unhandled messages to delegates. Instances without delegates are not affected.
void installDelegateForwarding(Class cls) {
    wrapForDelegates(cls, "doesNotRecognizeSelector:", [](const Implementation& original) {
        return [original](const Id& self, Selector selector) {
            if (!ForwardingAttempt::decline(self, selector))
                original.call(self, selector);
        };
    });
    wrapForDelegates(cls, "forwardInvocation:", [](const Implementation& original) {
        return [original](const Id& self, Invocation& invocation) {
            const auto delegates = getAttachedDelegates(self);
            if (!delegates)
                return original.call(self, invocation);
            {
                const ForwardingAttempt attempt(self, invocation.selector());
                original.call(self, invocation);
                if (!attempt.isDeclined())
                    return;
            }
            delegates->forwardInvocation(invocation);
        };
    });
    wrapForDelegates(cls, "methodSignatureForSelector:", [](const Implementation& original) {
        return [original](const Id& self, Selector selector) {
            const auto own = original.call<MethodSignature>(self, selector);
            const auto delegates = own ? nullptr : getAttachedDelegates(self);
            return delegates ? delegates->methodSignatureForSelector(selector) : own;
        };
    });
}

} // namespace

MulticastDelegate delegatesOf(Receiver object) {
    detail::requireInstance(object, "have delegates");
    return MulticastDelegate::from(associatedObject(object, objectDelegatesKey, [&] {
        static auto& mutex = *new std::recursive_mutex;
        static auto& installedClasses = *new std::unordered_set<Class>;
        const std::lock_guard guard(mutex);
        if (const Class cls = originalClassOf(object); installedClasses.insert(cls).second)
            installDelegateForwarding(cls);
        return Id(MulticastDelegate());
    }));
}

void addDelegate(Receiver object, Receiver delegate, const Delivery& delivery) {
    detail::requireInstance(delegate, "add a delegate");
    delegatesOf(object).add(delegate, delivery);
}

void removeDelegate(Receiver object, Receiver delegate) {
    if (const auto delegates = getAttachedDelegates(object))
        MulticastDelegate::from(delegates).remove(delegate);
}

} // namespace carob
