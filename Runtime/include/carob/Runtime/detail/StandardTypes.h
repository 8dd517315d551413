#pragma once

/// \file
/// Recognises the standard types that are property types. Most are recognised by their interfaces, so that
/// this header need not include each of them.

#include <carob/Runtime/Export.h>
#include <carob/Runtime/TypeTraits.h>
#include <carob/Runtime/detail/TypeIdentifier.h>

#include <array>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace carob::detail {

template <class... T> struct TypeList {
    static constexpr std::size_t size = sizeof...(T);
};

template <class T> struct TemplateArguments {};
template <template <class...> class Template, class... A> struct TemplateArguments<Template<A...>> {
    using List = TypeList<A...>;
};

template <class T> inline constexpr bool isOptional = false;
template <class T> inline constexpr bool isOptional<std::optional<T>> = true;
template <class T> inline constexpr bool isVector = false;
template <class T, class A> inline constexpr bool isVector<std::vector<T, A>> = true;
template <class T> inline constexpr bool isArray = false;
template <class T, std::size_t N> inline constexpr bool isArray<std::array<T, N>> = true;
template <class T> inline constexpr bool isPair = false;
template <class A, class B> inline constexpr bool isPair<std::pair<A, B>> = true;
template <class T> inline constexpr bool isTuple = false;
template <class... A> inline constexpr bool isTuple<std::tuple<A...>> = true;

template <class T> inline constexpr bool hasDefaultDeleter = false;
template <template <class...> class Pointer, class E, class D>
    requires requires { typename Pointer<E>; }
inline constexpr bool hasDefaultDeleter<Pointer<E, D>> = std::is_same_v<Pointer<E>, Pointer<E, D>>;

/// A `std::unique_ptr` to one object, which cannot be of a subclass.
template <class T>
concept OwningPointer =
    requires(T& pointer) {
        typename T::deleter_type;
        sizeof(*pointer);
    } && hasDefaultDeleter<T> &&
    (!std::is_polymorphic_v<typename T::element_type> || std::is_final_v<typename T::element_type>);

/// A `std::deque` or a `std::list`.
template <class T>
concept NoncontiguousSequence = requires(T& sequence) {
    typename T::allocator_type;
    sequence.pop_front();
    sequence.pop_back();
    sequence.emplace_back();
};

/// A set or a map with unique keys.
template <class T>
concept UniqueKeyed = requires(T& container, typename T::value_type& value) {
    typename T::key_type;
    container.insert(std::move(value)).second;
};

template <class T>
concept MapLike = UniqueKeyed<T> && requires { typename T::mapped_type; };

template <class T>
concept Hashed = requires { typename T::hasher; };

/// A `std::flat_set` or a `std::flat_map`.
template <class T>
concept FlatKeyed = requires { typename T::container_type; } || requires { typename T::key_container_type; };

template <class T>
concept VariantLike = requires(const T& variant) {
    variant.valueless_by_exception();
    typename TemplateArguments<T>::List;
} && getIdentifier<T>() == "variant";

template <class T>
concept Monostate = std::is_empty_v<T> && getQualifiedName<T>() == "std::monostate";

template <class T>
concept DurationLike = requires(const T& duration) {
    T::period::num;
    duration.count();
};

/// Only the system clock's times mean anything to another process.
template <class T>
concept SystemTimeLike = requires(const T& time) {
    &T::clock::to_time_t;
    time.time_since_epoch();
};

template <class T>
concept PathLike = requires(const T& path) {
    T::preferred_separator;
    path.lexically_normal();
} && getIdentifier<T>() == "path";

template <class T>
concept CalendarDateLike =
    requires(const T& date) { date.year().is_leap(); } && getIdentifier<T>() == "year_month_day";

template <PathLike T> struct DefaultTraits<T> {
    static std::string encode(const T& path) { return path.native(); }
    static T decode(const std::string& bytes) { return T(bytes); }
};

/// The fields of a `std::chrono::year_month_day`.
struct CalendarDate {
    int year;
    unsigned month;
    unsigned day;
};

/// Returns `2024-02-29`. A date that does not exist has the suffix ` (invalid)`, except for the
/// value-initialized date, `0000-00-00`.
CAROB_EXPORT [[nodiscard]] std::string formatCalendarDate(CalendarDate date);

/// Errors: typeMismatch unless formatCalendarDate() can return `text`.
CAROB_EXPORT [[nodiscard]] CalendarDate parseCalendarDate(std::string_view text);

template <CalendarDateLike T> struct DefaultTraits<T> {
    static std::string encode(const T& date) {
        return formatCalendarDate({static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                                   static_cast<unsigned>(date.day())});
    }
    static T decode(const std::string& text) {
        const CalendarDate date = parseCalendarDate(text);
        return T(decltype(T().year())(date.year), decltype(T().month())(date.month),
                 decltype(T().day())(date.day));
    }
};

} // namespace carob::detail
