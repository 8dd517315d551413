#pragma once

/// \file
/// Converts models to and from dictionaries, with the same rules as for JSON. A model is an instance of any
/// declared class. In the functions below, `T` is a model class, which gives a `Ref<T>`, or any property
/// type.
///
/// Errors, which include the key path: typeMismatch for a conversion that would lose information, other than
/// rounding to a floating-point type; nilValue for a null that the property cannot represent; missingKey;
/// unknownClass for an unknown discriminator value; cycle; invalidArgument for a class whose keys collide.
/// Threads: safe from any thread, provided that no other thread modifies the values being read.

#include <carob/Archiving/Limits.h>
#include <carob/Archiving/MappingAttributes.h>
#include <carob/Foundation/Dictionary.h>
#include <carob/Runtime/Error.h>

#include <vector>

namespace carob {

/// How a property name is converted to its key.
enum class KeyStyle : std::uint8_t { asDeclared, snakeCase, camelCase };

/// The representation of a date.
enum class DateEncoding : std::uint8_t {
    iso8601,           ///< ISO 8601 text.
    epochSeconds,      ///< Seconds since 1970-01-01 UTC.
    epochMilliseconds, ///< Milliseconds since 1970-01-01 UTC.
    referenceSeconds,  ///< Seconds since 2001-01-01 UTC, which is the default of Swift's `JSONEncoder`.
};

/// Mapping options. `keys` and `dates` apply to classes and properties that have no attribute for them.
struct MappingOptions {
    KeyStyle keys = KeyStyle::asDeclared;
    DateEncoding dates = DateEncoding::iso8601;

    /// In JSON, `maxDepth` limits the nesting of untyped values: those that are skipped, or stored in an Id
    /// or a Foundation collection. Models nest to any depth, and structs to 512 or a greater `maxDepth`.
    /// `maxExpandedSize` limits the output that repeating shared objects may add.
    Limits limits = {};

    /// When reading, a key that no property uses is an undefinedKey error, which suggests the nearest key. A
    /// model with a CatchAll property still accepts every key.
    bool rejectsUnknownKeys = false;

    /// When writing, an empty optional or a nil reference is written as null instead of being omitted.
    bool writesNulls = false;
};

/// The result of lenient mapping, with one Error for each element that was dropped or property that kept its
/// default.
template <class T> struct Lenient {
    T value{};
    std::vector<Error> errors = {};
};

namespace detail {

template <class T> using Mapped = std::conditional_t<DeclaredClass<T>, Ref<T>, T>;

/// The destination of a mapping operation.
struct MappingTarget {
    const Type* type;
    void* value;
    std::vector<Error>* errors; ///< Null unless lenient.
    bool needsObject;           ///< The caller requested a model, so null is an error.
};

template <class T> MappingTarget makeMappingTarget(Mapped<T>& value, std::vector<Error>* errors = nullptr) {
    static_assert(checkPropertyType<Mapped<T>>(),
                  "carob: this type needs carob::TypeTraits before it can be mapped");
    return {&typeOf<Mapped<T>>(), &value, errors, DeclaredClass<T>};
}

/// Calls `use(type, address)` for a property type, or for anything else that converts to an Id.
template <class T, class F> auto withMappedValue(const T& value, const F& use) {
    if constexpr (PropertyType<T>) {
        return use(typeOf<T>(), &value);
    } else {
        static_assert(std::is_convertible_v<const T&, Id> || checkPropertyType<T>(),
                      "carob: this type needs carob::TypeTraits before it can be mapped");
        Id object;
        if constexpr (std::is_convertible_v<const T&, Id>)
            object = value;
        return use(typeOf<Id>(), &object);
    }
}

/// Returns the key that `style` gives the property `name`.
CAROB_EXPORT [[nodiscard]] std::string applyKeyStyle(std::string_view name, KeyStyle style);

CAROB_EXPORT void mapFromObject(const Id& input, const MappingTarget& target, const MappingOptions& options);
CAROB_EXPORT Id mapToObject(const Type& type, const void* value, const MappingOptions& options);

} // namespace detail

/// Maps `input`, which is any tree of Foundation values such as an Array of dictionaries, to a `T`. The
/// string `$null`, which Swift writes for nil in a property list, maps to an empty optional or a nil
/// reference.
template <class T>
[[nodiscard]] detail::Mapped<T> fromObject(const Id& input, const MappingOptions& options = {}) {
    detail::Mapped<T> result{};
    detail::mapFromObject(input, detail::makeMappingTarget<T>(result), options);
    return result;
}

/// Maps `input` to a `T`, skipping invalid values. Returns the result and one Error for each skipped value.
/// Throws only if the root cannot be mapped.
template <class T>
[[nodiscard]] Lenient<detail::Mapped<T>> fromObjectLenient(const Id& input,
                                                           const MappingOptions& options = {}) {
    Lenient<detail::Mapped<T>> result;
    detail::mapFromObject(input, detail::makeMappingTarget<T>(result.value, &result.errors), options);
    return result;
}

/// Returns `value` as a tree of property list values, with Null for a nil that must be written. Date and Data
/// values keep their types, and a `std::string` that is not UTF-8 becomes Data.
/// Errors: nilValue for a nil that reading would reject, as in a vector of models; unsupported for an
/// optional that contains `$null`.
template <class T> [[nodiscard]] Id toObject(const T& value, const MappingOptions& options = {}) {
    return detail::withMappedValue(value, [&](const Type& type, const void* address) {
        return detail::mapToObject(type, address, options);
    });
}

/// Maps the dictionary `input` to a `T`, with the rules of fromObject().
template <class T>
[[nodiscard]] detail::Mapped<T> fromDictionary(const Dictionary& input, const MappingOptions& options = {}) {
    return fromObject<T>(input, options);
}

/// Maps the dictionary `input` to a `T`, skipping invalid values. Returns the result and one Error for each.
template <class T>
[[nodiscard]] Lenient<detail::Mapped<T>> fromDictionaryLenient(const Dictionary& input,
                                                               const MappingOptions& options = {}) {
    return fromObjectLenient<T>(input, options);
}

/// Returns a model, a struct or a map as a Dictionary, with the rules of toObject().
template <class T> [[nodiscard]] Dictionary toDictionary(const T& value, const MappingOptions& options = {}) {
    return Dictionary::from(toObject(value, options));
}

/// Sets the properties of `model` whose keys are in `input` and whose values differ, through their setters. A
/// model that a property already references is updated in the same way; a collection is replaced.
///
/// Errors: those of reading, and readOnly, all before any property is set. If a setter throws, the properties
/// that were already set are restored.
CAROB_EXPORT void updateFromDictionary(const Id& model, const Dictionary& input,
                                       const MappingOptions& options = {});

} // namespace carob
