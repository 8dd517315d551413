#pragma once

/// \file
/// The attributes that control how a model or a struct maps to JSON and to dictionaries. Archives also
/// enforce Required, and ignore the others.

#include <carob/Runtime/Attribute.h>
#include <carob/Runtime/TypeOf.h>

#include <concepts>
#include <utility>

namespace carob {

namespace detail {

/// An array of key paths, terminated by a null view.
template <FixedString... Paths> inline constexpr std::string_view keyPaths[]{Paths.view()..., {}};

/// The argument of DiscriminatorValue as text: a string literal, an integer or a boolean.
template <std::size_t N> struct DiscriminatorLiteral {
    char text[N]{};
    std::size_t begin = 0; ///< The text extends from this index to the terminator at `N - 1`.
    bool isString = false;

    constexpr DiscriminatorLiteral(const FixedString<N>& literal) : isString(true) {
        literal.view().copy(text, N - 1);
    }
    constexpr DiscriminatorLiteral(const char (&literal)[N])
        : DiscriminatorLiteral(FixedString<N>(literal)) {}

    template <std::integral T> constexpr DiscriminatorLiteral(T value) : begin(N - 1) {
        if constexpr (std::is_same_v<T, bool>) {
            const std::string_view name = value ? "true" : "false";
            begin -= name.size();
            name.copy(text + begin, name.size());
        } else {
            const bool isNegative = std::cmp_less(value, 0);
            auto magnitude = static_cast<std::uint64_t>(value);
            for (magnitude = isNegative ? 0 - magnitude : magnitude; magnitude != 0 || begin == N - 1;
                 magnitude /= 10)
                text[--begin] = static_cast<char>('0' + magnitude % 10);
            if (isNegative)
                text[--begin] = '-';
        }
    }

    [[nodiscard]] constexpr std::string_view view() const noexcept { return {text + begin, N - 1 - begin}; }
};

template <std::integral T> DiscriminatorLiteral(T) -> DiscriminatorLiteral<sizeof "-9223372036854775808">;

struct ValueConverter {
    const Type* representation;
    RepresentationOperations operations;
};

template <class C, class T> struct ConverterFor {
    using Representation = std::remove_cvref_t<decltype(C::encode(std::declval<const T&>()))>;
    static_assert(PropertyType<Representation>, "carob: a Converter's encode must return a property type");

    static void encode(const void* value, void* out) {
        getValueAt<Representation>(out) = C::encode(getValueAt<const T>(value));
    }
    static void decode(const void* in, void* value) {
        getValueAt<T>(value) = C::decode(getValueAt<const Representation>(in));
    }
    static constexpr ValueConverter value{&typeOf<Representation>(), {encode, decode}};
};

} // namespace detail

/// The key path of the property: `Key<"contact.email">`. An index selects an array element:
/// `Key<"weather.0.main">`. Alternative paths are read if the earlier ones are absent, and are never written.
/// A backslash escapes the next character: `Key<"version\\.major">`.
template <FixedString Path, FixedString... Alternatives> struct Key {
    static constexpr Attribute attribute{"key", Path.view(), detail::keyPaths<Path, Alternatives...>};
};

/// On a class: overrides the Key of one of its properties, usually an inherited one.
template <FixedString Property, FixedString Path, FixedString... Alternatives> struct KeyFor {
    static constexpr Attribute attribute{"keyFor", Property.view(), detail::keyPaths<Path, Alternatives...>};
};

/// It is an error if JSON, a dictionary or an archive lacks the property's key. In JSON and dictionaries null
/// is also an error, unless the property is an optional.
struct Required {
    static constexpr Attribute attribute{"required"};
};

/// On a class and its subclasses: `addressLine2` has the key `address_line2`.
struct SnakeCase {
    static constexpr Attribute attribute{"keyStyle", "snake_case"};
};

/// On a class and its subclasses: `address_line2` has the key `addressLine2`.
struct CamelCase {
    static constexpr Attribute attribute{"keyStyle", "camelCase"};
};

/// On a class: the value of this key selects the class or one of its subclasses. On a variant, on a struct
/// among its alternatives, or on a property that contains it: the value selects the alternative.
template <FixedString Name> struct Discriminator {
    static constexpr Attribute attribute{"discriminator", Name.view()};
};

/// On a class or a struct: the value of its Discriminator key, which is a string, an integer or a boolean.
/// The default is the class name. `2` and `"2"` both match either form of input, and a model is written as it
/// was read.
template <detail::DiscriminatorLiteral Literal> struct DiscriminatorValue {
    // `details` is null for a string.
    static constexpr Attribute attribute{"discriminatorValue", Literal.view(),
                                         Literal.isString ? nullptr : Literal.text};
};

/// On a property, or a class and its subclasses: dates are ISO 8601 text, regardless of the options.
struct ISO8601Dates {
    static constexpr Attribute attribute{"dateStyle", "iso8601"};
};

/// On a property, or a class and its subclasses: dates are seconds from 1970.
struct EpochSeconds {
    static constexpr Attribute attribute{"dateStyle", "seconds"};
};

/// On a property, or a class and its subclasses: dates are milliseconds from 1970.
struct EpochMilliseconds {
    static constexpr Attribute attribute{"dateStyle", "milliseconds"};
};

/// On a property, or a class and its subclasses: dates are seconds since 2001, as Swift's `JSONEncoder`
/// writes.
struct ReferenceSeconds {
    static constexpr Attribute attribute{"dateStyle", "referenceSeconds"};
};

/// The property maps as another property type, `R`. `C` has `static R encode(const T&)` and `static T
/// decode(const R&)`. An exception from either is reported with the key path.
template <class C> struct Converter {
    template <class T>
    static constexpr Attribute attributeFor{"converter", {}, &detail::ConverterFor<C, T>::value};
};

/// The property, which is a Dictionary or a map from strings to Id, receives the keys that no other property
/// uses. Writing outputs them together with the other keys.
struct CatchAll {
    static constexpr Attribute attribute{"catchAll"};
};

} // namespace carob
