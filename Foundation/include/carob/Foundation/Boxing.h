#pragma once

/// \file
/// Conversion between property types and objects.
///
/// | C++ | Object |
/// |---|---|
/// | `bool`, integers, floating point, enums | Number; a named case is described by, and unboxes from, its
/// name | | `std::string` | String, or Data if its bytes are not valid UTF-8 | | literals, `string_view`,
/// Selector | String | | `optional`, `unique_ptr` | its value, or nil; nil and Null both empty it | |
/// `vector`, `array`, `deque`, `list` | Array, with Null for nil; also unboxes from a Set or OrderedSet | |
/// `vector<std::byte>` | Data | | `tuple` | Array | | sets | Set | | maps, structs, `pair` | Dictionary | |
/// `variant` | its value if the alternatives box differently; otherwise a Dictionary of its name and value |
/// | `monostate` | Null |
/// | `filesystem::path`, `year_month_day` | as a `std::string` of its bytes, or of its ISO 8601 text |
/// | `system_clock` times, durations | Date, Number of seconds; both preserve the exact ticks |
/// | Weak | its object, or nil |

#include <carob/Foundation/detail/Immediate.h>
#include <carob/Runtime/Send.h>

namespace carob {

namespace detail {

/// Errors: unsupported for a pointer or an opaque type; typeMismatch for a set or a map with two keys that
/// are equal as objects.
CAROB_EXPORT [[nodiscard]] Id box(const Type& type, const void* value);

/// Converts `object` and assigns it to `existingValue`, which may be partially modified if this throws.
/// Errors: typeMismatch unless the conversion is lossless; nilValue. Inside a collection, the error has the
/// key path.
CAROB_EXPORT void unbox(const Id& object, const Type& type, void* existingValue);

/// Whether unbox() takes nil for the type.
CAROB_EXPORT [[nodiscard]] bool canBeNil(const Type& type) noexcept;

/// Returns `text` as a String. Errors: invalidEncoding.
CAROB_EXPORT [[nodiscard]] Id boxText(std::string_view text);

/// Boxes the contents of a `std::string`: as a String if `bytes` is valid UTF-8, and otherwise as a Data.
CAROB_EXPORT [[nodiscard]] Id boxStdString(std::string_view bytes);

/// Returns whether `object` is a Data that boxStdString() can return, that is, one that is not valid UTF-8.
CAROB_EXPORT [[nodiscard]] bool isNonUTF8Data(const Id& object);

/// The source file that defines this function registers Foundation's value types with the runtime at
/// start-up. Every user of this header calls it, so a static link always includes that file.
CAROB_EXPORT bool linkValueSupport() noexcept;
[[gnu::visibility("hidden"), gnu::used]] inline const bool valueSupportIsLinked = linkValueSupport();

template <class T>
concept TextLike = std::is_same_v<std::decay_t<T>, char*> || std::is_same_v<std::decay_t<T>, const char*> ||
                   std::is_same_v<T, std::string_view>;

} // namespace detail

/// \cond
template <class T>
    requires(PropertyType<T> && !detail::AnyProperty<T>) || std::is_same_v<T, Selector>
struct Boxing<T> {
    static constexpr TypeKind shape = detail::shapeOf<T>();

    static Id box(const T& value) {
        if constexpr (shape >= TypeKind::boolean && shape <= TypeKind::floatingPoint) {
            if (const detail::Word word = detail::encodeImmediateNumber(value)) [[likely]]
                return {detail::Adopt{}, word};
        } else if constexpr (std::is_same_v<T, std::string>) {
            return detail::boxStdString(value);
        }
        return detail::box(typeOf<T>(), &value);
    }
    static T unbox(const Id& object) {
        using detail::Tag;
        [[maybe_unused]] const Tag tag = detail::tagOf(object.word());
        if constexpr (shape == TypeKind::signedInteger || shape == TypeKind::unsignedInteger) {
            // Below 2^60, both kinds of integer have the same bits.
            const std::int64_t integer = detail::decodeImmediateInteger(object.word());
            const bool isFastPath = integer >= 0 ? tag == Tag::integer || tag == Tag::unsignedValue
                                                 : tag == Tag::integer && std::is_signed_v<T>;
            if (isFastPath && static_cast<std::int64_t>(static_cast<T>(integer)) == integer) [[likely]]
                return static_cast<T>(integer);
        } else if constexpr (std::is_same_v<T, double>) {
            if (tag == Tag::real) [[likely]]
                return detail::unpackDouble(object.word());
        }
        T value{};
        detail::unbox(object, typeOf<T>(), &value);
        return value;
    }
};

template <detail::TextLike T> struct Boxing<T> {
    static Id box(const T& text) {
        if constexpr (std::is_pointer_v<T>)
            return text ? detail::boxText(text) : Id();
        else
            return detail::boxText(text);
    }
};

template <detail::AnyProperty P> struct Boxing<P> {
    static Id box(const P& property) { return property(); }
};

template <> struct Boxing<std::nullopt_t> {
    static Id box(std::nullopt_t) { return {}; }
};
/// \endcond

} // namespace carob
