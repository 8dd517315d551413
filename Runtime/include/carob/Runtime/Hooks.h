#pragma once

/// \file
/// Aspects: code that runs around a method.
///
/// The target is one object, or a Class, which selects all its instances; for class methods, pass the
/// metaclass. A class's hook runs whenever method lookup reaches that class, including for a send to super.
/// An object's hooks enclose its class's hooks. Hooks of one kind run in the order added, can be cancelled in
/// any order, and remain when the method is replaced. A forwarded selector can be hooked too.
///
/// Ownership, threads and re-entry: see Subscription and CallbackFunction. A hook does not retain its object.
/// Errors: invalidArgument for a forwarding step, or for the getter of a property that is not Dynamic;
/// unrecognizedSelector if the target neither has the method nor forwards.

#include <carob/Runtime/CallbackFunction.h>
#include <carob/Runtime/Invocation.h>
#include <carob/Runtime/Subscription.h>

namespace carob {

using Hook = CallbackFunction<void(Invocation&)>;

/// Calls `hook` before the method. It may change the arguments.
CAROB_EXPORT Subscription hookBefore(Receiver target, Selector selector, Hook hook);

/// Calls `hook` after the method returns. It may change the result.
CAROB_EXPORT Subscription hookAfter(Receiver target, Selector selector, Hook hook);

/// Calls `hook` instead of the method. Invocation::proceed() runs the next such hook, or else the method.
CAROB_EXPORT Subscription hookInstead(Receiver target, Selector selector, Hook hook);

/// Calls `hook` before every message to `target`, except those that the hook itself causes.
CAROB_EXPORT Subscription hookEveryMessage(Receiver target, Hook hook);

/// Logs every message to the target, one line each, to `log` or else to standard error.
CAROB_EXPORT Subscription traceMessages(Receiver target, CallbackFunction<void(std::string_view)> log = {});

} // namespace carob
