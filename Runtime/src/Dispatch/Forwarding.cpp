#include "Forwarding.h"

#include "Classes/MethodCache.h"
#include "InvocationAccess.h"

#include <carob/Runtime/Error.h>

#include <format>

namespace carob::detail {

namespace {

constexpr unsigned forwardingLimit = 128;
CAROB_THREAD_LOCAL unsigned forwardingDepth = 0;

[[noreturn]] void throwForwardingLoop(const Instance& self, Selector selector) {
    throw Error(ErrorCode::cycle,
                std::format("{} was forwarded {} deep; the objects probably forward to each other",
                            describeMessage(getRealClass(self), selector.name()), forwardingLimit));
}

class ForwardingScope {
public:
    ForwardingScope(const Instance& self, Selector selector) {
        if (forwardingDepth == forwardingLimit) [[unlikely]]
            throwForwardingLoop(self, selector);
        ++forwardingDepth;
    }
    ForwardingScope(const ForwardingScope&) = delete;
    ~ForwardingScope() { --forwardingDepth; }
};

/// Returns the allocated object to which `self` redirects `selector`, or nil.
[[gnu::always_inline]] inline Id findForwardingTarget(Instance& self, Selector selector) {
    Id target =
        dispatch<Id>(site<"forwardingTargetForSelector:", Id, Selector>, &self, toAbiArgument(selector));
    if (isImmediate(target.word())) [[unlikely]]
        return materialize(target.word());
    if (target.word() == toWord(&self))
        return {};
    return target;
}

} // namespace

void forwardMessage(const Site& site, Selector selector, Instance& self, Argument* arguments, void* result) {
    const ForwardingScope scope(self, selector);
    if (const Id target = findForwardingTarget(self, selector); !target.isNil())
        return dispatchPacked(site, *toInstance(target.word()), arguments, result);
    Invocation call = InvocationAccess::borrow(site, selector, &self, arguments, result);
    InvocationAccess::preserveArguments(call);
    send<"forwardInvocation:">(self, call);
    InvocationAccess::transferResult(call);
}

MethodSignature findBoxedSendSignature(Instance& self, Selector selector) {
    const ForwardingScope scope(self, selector);
    if (const Signature* own = findMethodSignature(getRealClass(self), selector))
        return MethodSignature(own);
    if (const Id target = findForwardingTarget(self, selector); !target.isNil())
        return findBoxedSendSignature(*toInstance(target.word()), selector);
    if (const auto offered = send<"methodSignatureForSelector:", MethodSignature>(self, selector))
        return offered;
    send<"doesNotRecognizeSelector:">(self, selector);
    return {};
}

} // namespace carob::detail
