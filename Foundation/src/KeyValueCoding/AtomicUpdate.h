#pragma once

/// \file
/// Editing part of the value of an `Atomic` property without losing a concurrent write.

#include <carob/Foundation/Dictionary.h>

namespace carob::detail {

/// Whether key-value coding reads `key` from an `Atomic` ivar that it may also set.
bool isWritableAtomicKey(Receiver object, std::string_view key);

/// Calls `edit` with a copy of the value of `key`, and stores the copy if the property has not changed
/// meanwhile; otherwise retries. Observers receive one change of the whole value. Requires
/// isWritableAtomicKey(). Errors: unsupported if the key has a custom setter.
void updateAtomicKey(Instance& object, std::string_view key, FunctionRef<void(void* value)> edit);

/// The same, with the boxed copy as the entry `key` of `holder`. `edit` must replace that entry.
void updateBoxedAtomicKey(Instance& object, std::string_view key,
                          FunctionRef<void(const MutableDictionary& holder)> edit);

} // namespace carob::detail
