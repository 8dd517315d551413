#pragma once

/// \file
/// `std::formatter` for the values that are not handles. Each takes the options of a string.

#include <carob/Foundation/Equality.h>
#include <carob/Foundation/URL.h>

#include <format>

/// \cond
namespace carob {

class CountedElement;
class MethodSignature;
class Predicate;
class Protocol;
class RegularExpression;
class TimeZone;
class URLComponents;
struct DateComponents;
struct DateSpan;
struct DictionaryEntry;
struct LineBounds;
struct Range;
struct URLQueryItem;

namespace geometry {
struct EdgeInsets;
struct Point;
struct Rect;
struct Size;
} // namespace geometry

namespace detail {

template <class T, class... Candidates>
concept OneOf = (std::is_same_v<T, Candidates> || ...);

template <class T>
concept ValueWithoutHandle = OneOf<T, Class, CountedElement, DateComponents, DateSpan, DictionaryEntry, Error,
                                   LineBounds, URLComponents, URLQueryItem, MethodSignature, Predicate,
                                   Protocol, URL::QueryItem, Range, RegularExpression, Selector, TimeZone,
                                   geometry::EdgeInsets, geometry::Point, geometry::Rect, geometry::Size>;

template <class T> std::string formatValue(const T& value) {
    if constexpr (std::is_base_of_v<WeakHandle, T>)
        return describe(value.lock());
    else if constexpr (OneOf<T, Class>)
        return value ? std::string(value.name()) : "nil";
    else if constexpr (OneOf<T, MethodSignature>)
        return value ? value.description() : "nil";
    else if constexpr (OneOf<T, Protocol, Selector, TimeZone>)
        return std::string(value.name());
    else if constexpr (OneOf<T, Predicate>)
        return value.description();
    else if constexpr (OneOf<T, RegularExpression>)
        return value.pattern().str();
    else if constexpr (OneOf<T, Error>)
        return value.what();
    else if constexpr (OneOf<T, URL::QueryItem>)
        return std::format("{}={}", value.name, value.value);
    else if constexpr (OneOf<T, URLQueryItem>)
        return value.value ? std::format("{}={}", value.name, *value.value) : value.name;
    else if constexpr (OneOf<T, URLComponents>)
        return value.string().str();
    else if constexpr (OneOf<T, LineBounds>)
        return std::format("{{start: {}, contentsEnd: {}, end: {}}}", value.start, value.contentsEnd,
                           value.end);
    else if constexpr (OneOf<T, DateSpan>)
        return std::format(
            "{{years: {}, quarters: {}, months: {}, weeks: {}, days: {}, hours: {}, minutes: {}, "
            "seconds: {}}}",
            value.years, value.quarters, value.months, value.weeks, value.days, value.hours, value.minutes,
            value.seconds);
    else if constexpr (OneOf<T, DictionaryEntry>)
        return describeValue(typeOf<Id>(), &value.key) + ": " + describeValue(typeOf<Id>(), &value.value);
    else if constexpr (OneOf<T, CountedElement>)
        return std::format("{}: {}", describeValue(typeOf<Id>(), &value.element()), value.count());
    else if constexpr (OneOf<T, DateComponents>)
        return std::format("{{year: {}, month: {}, day: {}, hour: {}, minute: {}, second: {}{}{}}}",
                           value.year, value.month, value.day, value.hour, value.minute, value.second,
                           value.era ? std::format(", era: {}", *value.era) : "",
                           value.isLeapMonth ? ", isLeapMonth: true" : "");
    else
        return describeValue(typeOf<T>(), &value);
}

struct ValueFormatter : std::formatter<std::string_view> {
    void set_debug_format() = delete; // NOLINT(readability-identifier-naming): a range does not quote these.

    template <class T, class Context> auto format(const T& value, Context& context) const {
        return std::formatter<std::string_view>::format(formatValue(value), context);
    }
};

} // namespace detail
} // namespace carob

template <carob::detail::ValueWithoutHandle T>
struct std::formatter<T, char> : carob::detail::ValueFormatter {};
template <class T> struct std::formatter<carob::Weak<T>, char> : carob::detail::ValueFormatter {};
/// \endcond
