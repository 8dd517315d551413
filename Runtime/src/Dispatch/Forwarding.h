#pragma once

#include <carob/Runtime/MethodSignature.h>
#include <carob/Runtime/Send.h>

namespace carob::detail {

/// Offers a message that has no method to `forwardingTargetForSelector:`, then to `forwardInvocation:`.
void forwardMessage(const Site& site, Selector selector, Instance& self, Argument* arguments, void* result);

/// Returns the signature for a boxed send: that of the method, or of the method to which it is forwarded.
MethodSignature findBoxedSendSignature(Instance& self, Selector selector);

} // namespace carob::detail
