#pragma once

/// \file
/// Bindings, which keep a value of one object equal to a value of another.
///
/// A binding sets its target immediately and after each change, unless the value is already equal. It ignores
/// the changes that it causes, so bindings may form cycles. It retains neither object, and is cancelled when
/// either is deallocated.
/// Threads: the two objects must be changed by one thread at a time.
/// Errors: those of observe() and setValueForKeyPath().

#include <carob/Foundation/Object.h>
#include <carob/Runtime/Subscription.h>

#include <functional>

namespace carob {

using ValueTransform = std::function<Id(const Id&)>;

/// Sets `targetPath` of `target` to the value at `sourcePath` of `source`, passed through `transform` if that
/// is not empty.
CAROB_EXPORT Subscription bindOneWay(Receiver target, std::string_view targetPath, Receiver source,
                                     std::string_view sourcePath, ValueTransform transform = {});

/// Binds in both directions, starting with the value of `source`. Without transforms, a value that one
/// object's setter adjusts is written back to the other object.
CAROB_EXPORT Subscription bindTwoWay(Receiver target, std::string_view targetPath, Receiver source,
                                     std::string_view sourcePath, ValueTransform toTarget = {},
                                     ValueTransform toSource = {});

} // namespace carob
