#pragma once

/// \file
/// Associated objects: values attached to an object from outside its class. They are released after the
/// object's destructors have run. Every function is thread-safe under every policy.

#include <carob/Runtime/FunctionRef.h>
#include <carob/Runtime/Id.h>

namespace carob {

/// Identifies an association by its address, so it needs static storage duration.
class AssociationKey {
public:
    constexpr AssociationKey() noexcept = default;
    AssociationKey(const AssociationKey&) = delete;
    AssociationKey& operator=(const AssociationKey&) = delete;

    /// Whether Carob keeps its own data under this key, which removeAssociatedObjects() then leaves.
    [[nodiscard]] constexpr bool isInternal() const noexcept { return isInternal_; }

protected:
    constexpr explicit AssociationKey(bool isInternal) noexcept : isInternal_(isInternal) {}

private:
    bool isInternal_ = false;
};

namespace detail {

/// The key for Carob's own data. It hides the public class on purpose, so that every key declared in this
/// namespace is internal.
class AssociationKey : public carob::AssociationKey {
public:
    constexpr AssociationKey() noexcept : carob::AssociationKey(true) {}
};

} // namespace detail

/// The ownership of an associated value.
enum class AssociationPolicy {
    assign,          ///< Not retained. Reading a deallocated value throws deallocatedInstance.
    retainNonatomic, ///< The same as `retain`.
    copyNonatomic,   ///< The same as `copy`.
    retain,
    copy, ///< The result of sending `copy` to the value is retained.
    weak, ///< Not retained. Reading a deallocated value returns nil.
};

/// Associates `value` with `object` under `key`; a nil `value` removes the association.
/// Errors: nilValue for a nil `object`; unsupported if `object` is an immediate, such as a small number.
CAROB_EXPORT void setAssociatedObject(Receiver object, const AssociationKey& key, const Id& value,
                                      AssociationPolicy policy = AssociationPolicy::retain);

/// Returns the value associated with `object` under `key`, or nil.
CAROB_EXPORT [[nodiscard]] Id associatedObject(Receiver object, const AssociationKey& key);

/// Returns the value under `key`. If there is none, associates and retains the result of `make`. Concurrent
/// callers may each call `make`, but all receive the same value.
CAROB_EXPORT Id associatedObject(Receiver object, const AssociationKey& key, FunctionRef<Id()> make);

/// Removes every association that the program has set on `object`. Category properties, delegates and the
/// unknown keys of an archive are not affected.
CAROB_EXPORT void removeAssociatedObjects(Receiver object);

} // namespace carob
