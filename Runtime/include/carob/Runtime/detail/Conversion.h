#pragma once

/// \file
/// Converting between types without loss.

#include <carob/Runtime/detail/Scalar.h>

namespace carob::detail {

/// The value operations that Foundation provides to the runtime, which has no value classes. Set before
/// `main`.
struct ValueSupport {
    Class (*classOfImmediate)(Word word);

    /// Returns an equal allocated object. A message to an immediate is sent to it, so that every method has a
    /// valid `this`.
    Id (*materialize)(Word word);

    Id (*box)(const Type& type, const void* value);
    void (*unbox)(const Id& object, const Type& type, void* existingValue);

    /// Returns a one-line description of a value, for traces.
    std::string (*describe)(const Type& type, const void* value);
};
CAROB_EXPORT extern const ValueSupport* valueSupport;

/// Converts `value` from type `from` to type `to`, constructing the result in the uninitialized `storage`.
/// Errors: typeMismatch or nilValue unless the conversion is lossless.
CAROB_EXPORT void convertValue(const Type& from, const void* value, const Type& to, void* storage);

} // namespace carob::detail
