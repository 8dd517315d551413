#pragma once

/// \file
/// Lets a property be formatted, written to a stream and concatenated as its value is.

#include <carob/Runtime/TypeOf.h>

#include <iosfwd>
#include <string>
#include <vector> // Declares std::formatter, without the cost of <format>.

/// \cond
namespace carob {

template <class Tag, class T, class... Attributes> class Property;
template <class Tag, class T, class... Attributes> class ComputedProperty;

namespace detail {

template <class P> inline constexpr bool isComputedProperty = false;
template <class Tag, class T, class... Attributes>
inline constexpr bool isComputedProperty<ComputedProperty<Tag, T, Attributes...>> = true;

template <class T>
concept IterableValue = requires(const T& value) { value.begin() == value.end(); };

template <class P>
concept StdStringProperty = AnyProperty<P> && std::is_same_v<typename P::Value, std::string>;

template <class T> decltype(auto) readIfProperty(const T& operand) {
    if constexpr (AnyProperty<T>)
        return operand();
    else
        return operand;
}

/// Returns a one-line description of `value`, or the name of its `type` in a program without Foundation.
CAROB_EXPORT [[nodiscard]] std::string describePropertyValue(const Type& type, const void* value);

/// Formats a property with the formatter of its value type `T`.
template <class T, bool HasFormatter = std::is_default_constructible_v<std::formatter<T, char>>>
struct PropertyFormatter : std::formatter<T, char> {
    template <class P, class Context> auto format(const P& property, Context& context) const {
        return std::formatter<T, char>::format(property(), context);
    }
};

/// Formats the description of a value that has no formatter, such as an enum, an optional or a struct.
template <class T>
struct PropertyFormatter<T, false> : std::formatter<std::conditional_t<true, std::string_view, T>, char> {
    template <class P, class Context> auto format(const P& property, Context& context) const {
        const T& value = property();
        return PropertyFormatter::formatter::format(describePropertyValue(typeOf<T>(), &value), context);
    }
};

} // namespace detail

template <class Traits, detail::AnyProperty P>
    requires requires(std::basic_ostream<char, Traits>& out, const P& property) { out << property(); }
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const P& property) {
    out << property();
    return out;
}

// The operators of `std::string` are templates, which do not consider a property's conversion.
template <class A, class B>
    requires(detail::StdStringProperty<A> || detail::StdStringProperty<B>)
auto operator+(const A& a, const B& b) -> decltype(detail::readIfProperty(a) + detail::readIfProperty(b)) {
    return detail::readIfProperty(a) + detail::readIfProperty(b);
}

} // namespace carob

template <class Tag, class T, class... Attributes>
struct std::formatter<carob::Property<Tag, T, Attributes...>, char> : carob::detail::PropertyFormatter<T> {};

template <class Tag, class T, class... Attributes>
struct std::formatter<carob::ComputedProperty<Tag, T, Attributes...>, char>
    : carob::detail::PropertyFormatter<T> {};
/// \endcond
