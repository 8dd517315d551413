#pragma once

/// \file
/// The generated getter and setter of a stored property.

#include <carob/Runtime/Implementation.h>
#include <carob/Runtime/detail/IvarAccess.h>

namespace carob::detail {

/// A property's getter and setter, with their signatures. Both functions locate the ivar by Body::offset.
struct Accessors {
    const Signature* getterSignature;
    const Signature* setterSignature;
    Function getter;
    Function setter;
};

/// Sends `copy` to the object in `handle`, and stores the result in `handle`.
CAROB_EXPORT void replaceWithCopy(const Type& type, void* handle);

template <class T> T loadAtomically(const T& ivar) {
    const SpinGuard guard(getAtomicPropertyLock(&ivar));
    return copyValue(ivar);
}

/// Swaps `ivar` and `value` under the lock, so that the caller destroys the old value after unlocking.
template <class T> void exchangeAtomically(T& ivar, T& value) {
    const SpinGuard guard(getAtomicPropertyLock(&ivar));
    std::swap(ivar, value);
}

/// The accessors of every property of type `T`.
template <class T, bool IsAtomic, bool IsCopy> struct StoredAccessors {
    static T& ivar(const Imp* imp, Instance* self) noexcept {
        return getValueAt<T>(addressOf(*self, static_cast<const Body*>(imp)->offset));
    }

    static T get(const Imp* imp, Instance* self) {
        if constexpr (IsAtomic)
            return loadAtomically(ivar(imp, self));
        else
            return copyValue(ivar(imp, self));
    }

    static void set(const Imp* imp, Instance* self, AbiArgument<T> argument) {
        if constexpr (std::is_same_v<T, std::string> && !IsAtomic) {
            // Assigning keeps the ivar's buffer, and swapping short strings is slow.
            if (argument.passing == Passing::expiring)
                ivar(imp, self) = std::move(getValueAt<T>(argument.address));
            else
                ivar(imp, self) = getValueAt<const T>(argument.address);
        } else {
            exchange(imp, self, fromAbiArgument<T>(argument));
        }
    }

    static void exchange(const Imp* imp, Instance* self, T value) {
        // `copy` returns an immutable value, which a mutable handle such as MutableArray cannot hold.
        if constexpr (IsCopy && requires {
                          { value.mutableCopy() } -> std::same_as<T>;
                      })
            value = value.mutableCopy();
        else if constexpr (IsCopy && std::is_base_of_v<Handle, T>)
            replaceWithCopy(typeOf<T>(), &value);
        // The old value is destroyed last, because it may own the last reference to `self`.
        if constexpr (IsAtomic)
            exchangeAtomically(ivar(imp, self), value);
        else
            std::swap(ivar(imp, self), value);
    }

    static Accessors accessors() noexcept {
        return {&signature<T>, &signature<void, T>, reinterpret_cast<Function>(&get),
                reinterpret_cast<Function>(&set)};
    }
};

template <class Expected, class... Attributes>
inline constexpr bool hasAttribute = (std::is_same_v<Expected, Attributes> || ...);

template <class T, class... Attributes> Accessors makeAccessors() noexcept {
    return StoredAccessors<T, hasAttribute<Atomic, Attributes...>,
                           hasAttribute<Copy, Attributes...>>::accessors();
}

} // namespace carob::detail
