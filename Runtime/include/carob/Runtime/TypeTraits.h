#pragma once

/// \file
/// Using types of your own as properties.

#include <carob/Runtime/FixedString.h>

#include <type_traits>

namespace carob {

/// Specialise this to use a type of your own as a property. It takes one of three forms, and takes precedence
/// over reflection and over the built-in support for a standard type.
///
/// A struct lists its fields:
///
///     template <> struct carob::TypeTraits<Point> {
///         using Fields = carob::Fields<carob::Field<"x", &Point::x>, carob::Field<"y", &Point::y>>;
///     };
///
/// Any type may convert to and from another property type. `decode` may throw an Error:
///
///     template <> struct carob::TypeTraits<Color> {
///         static std::string encode(const Color& color);
///         static Color decode(const std::string& text);
///     };
///
/// An enum needs no trait, and may have one to name its cases:
///
///     template <> struct carob::TypeTraits<Level> {
///         static constexpr carob::EnumCase<Level> cases[]{{"low", Level::low}, {"high", Level::high}};
///     };
///
/// A specialisation, including one for a `std::variant`, may also give the attributes of the type itself:
///
///     using Attributes = carob::Attributes<carob::SnakeCase>;
template <class T> struct TypeTraits {};

/// One named field of a struct, with attributes such as Required and Key; see TypeTraits.
template <FixedString Name, auto Pointer, class... FieldAttributes> struct Field {};

/// The fields of a struct; see TypeTraits.
template <class... F> struct Fields {};

/// The attributes of a type; see TypeTraits.
template <class... A> struct Attributes {};

/// One named value of an enum; see TypeTraits.
template <class E> struct EnumCase {
    std::string_view name;
    E value;
};

/// With `Carob::Reflection`, describes a class that is not an aggregate by all of its data members, including
/// private ones. Use it as an annotation, `class [[=Reflect{}]] Account`, or as the base of a TypeTraits
/// specialisation.
struct Reflect {};

/// With `Carob::Reflection`, names the cases of an enum after its enumerators. Use it as an annotation,
/// `enum class [[=NamedCases{}]] Level`, or as the base of a TypeTraits specialisation.
struct NamedCases {};

namespace detail {

/// The traits of a type whose TypeTraits has none of the three forms. It is specialised for some standard
/// types, and by reflection.
template <class T> struct DefaultTraits {};

/// Stands in Fields for a reflected member that no Field can describe.
template <FixedString Name, FixedString Reason> struct UnsupportedField {};

template <class T>
concept HasExplicitFields = requires { typename TypeTraits<T>::Fields; };

template <class T>
concept HasExplicitRepresentation = requires { &TypeTraits<T>::encode; };

template <class T>
concept HasExplicitTraits =
    HasExplicitFields<T> || HasExplicitRepresentation<T> || requires { TypeTraits<T>::cases; };

template <class T> using TraitsOf = std::conditional_t<HasExplicitTraits<T>, TypeTraits<T>, DefaultTraits<T>>;

} // namespace detail
} // namespace carob
