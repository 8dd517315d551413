#pragma once

/// \file
/// Comparing, hashing, describing and copying any object. The functions terminate on cyclic graphs.

#include <carob/Foundation/Boxing.h>

#include <iosfwd>

namespace carob {

/// Whether `a` and `b` are the same object, or `a` returns true for `isEqual:`. Nil equals only nil.
CAROB_EXPORT [[nodiscard]] bool isEqual(Receiver a, Receiver b);

/// Returns the result of `hash`, or 0 for nil. It differs from one run of a program to the next.
CAROB_EXPORT [[nodiscard]] std::size_t hashOf(Receiver object);

/// Orders `a` and `b` with `compare:`, and returns a negative value, zero or a positive value. Errors:
/// nilValue if either is nil; typeMismatch; unsupported.
CAROB_EXPORT [[nodiscard]] int compare(Receiver a, Receiver b);

/// Returns the result of `description`, or the text "nil".
CAROB_EXPORT [[nodiscard]] std::string describe(Receiver object);

/// Whether two graphs of models hold equal values: the same classes, with equal ivars, to any depth.
/// Transient ivars do not count, and a class that overrides `isEqual` is asked instead.
CAROB_EXPORT [[nodiscard]] bool isEqualByValue(Receiver a, Receiver b);

/// Returns a hash that is the same for any two objects that isEqualByValue() finds equal.
CAROB_EXPORT [[nodiscard]] std::size_t hashByValue(Receiver object);

namespace detail {

CAROB_EXPORT [[nodiscard]] Id deepCopy(Receiver object);

/// Whether two values of one type are equal. Objects within them compare by isEqual(), and NaN equals NaN.
CAROB_EXPORT [[nodiscard]] bool areEqualValues(const Type& type, const void* a, const void* b);

/// Returns a one-line description of a `value` of any type, with strings quoted.
CAROB_EXPORT [[nodiscard]] std::string describeValue(const Type& type, const void* value);

CAROB_EXPORT std::ostream& writeDescription(std::ostream& out, Receiver object);

} // namespace detail

/// Copies a model or a collection with everything that it holds strongly, keeping sharing and cycles. A weak
/// reference follows its object if that was copied. A class that overrides `copy` is asked instead.
/// Errors: unsupported if a model has no default constructor.
template <std::derived_from<Handle> H> [[nodiscard]] H deepCopy(const H& object) {
    return detail::deepCopy(object).template as<H>();
}

/// Compares with isEqual(). One side is an Id, and the other anything that converts to one.
template <std::same_as<Id> A, class B>
    requires(!detail::AnyProperty<B> && std::is_convertible_v<const B&, Id>)
[[nodiscard]] bool operator==(const A& a, const B& b) {
    if constexpr (std::is_convertible_v<const B&, Receiver>)
        return isEqual(a, b);
    else
        return isEqual(a, Id(b));
}

/// Writes describe().
template <class H>
    requires std::is_same_v<H, Id> || detail::isRef<H>
std::ostream& operator<<(std::ostream& out, const H& object) {
    return detail::writeDescription(out, object);
}

} // namespace carob

template <> struct std::hash<carob::Id> {
    std::size_t operator()(const carob::Id& object) const { return carob::hashOf(object); }
};
