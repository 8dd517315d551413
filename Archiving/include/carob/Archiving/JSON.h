#pragma once

/// \file
/// Converts models and values to and from JSON. Mapping.h describes the mapping rules and their errors.
/// `fromJSON<Id>` reads any document as Foundation values.
///
/// The entire text is validated, including values that the model ignores.
/// Errors when reading: syntax or invalidEncoding, with the line and column; limitExceeded for 4 GiB or more,
/// or beyond Limits::maxDepth.
/// Errors when writing, with the key path: unsupported for a non-finite number or a lone surrogate;
/// invalidEncoding for a `std::string` that is not UTF-8.

#include <carob/Archiving/Mapping.h>
#include <carob/Archiving/detail/CaptureError.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/String.h>

#include <string>
#include <string_view>

namespace carob {

/// A non-owning view of JSON text in UTF-8, which may start with a byte order mark. Use it only as a
/// parameter.
class CAROB_EXPORT JSONText {
public:
    JSONText(std::string_view text) noexcept : text_(text), capacity_(text.size()) {}
    JSONText(const char* text) noexcept : JSONText(std::string_view(text)) {}

    /// A string with 64 bytes of unused capacity is parsed without a copy, as is the result of
    /// Data::readFile(). Other text may be copied first.
    JSONText(const std::string& text) noexcept : text_(text), capacity_(text.capacity()) {}
    JSONText(const Data& bytes) noexcept;
    JSONText(const String& text);

    [[nodiscard]] std::string_view view() const noexcept { return text_; }

    /// The number of bytes that are readable from the start of the text.
    [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }

private:
    std::string_view text_;
    std::size_t capacity_;
};

/// Options for writing JSON. All but `indent` have the same meaning as in MappingOptions.
struct JSONOptions {
    KeyStyle keys = KeyStyle::asDeclared;
    DateEncoding dates = DateEncoding::iso8601;
    unsigned indent = 0; ///< Spaces per nesting level. With 0, the output has no whitespace.
    Limits limits = {};
    bool writesNulls = false;
};

namespace detail {
CAROB_EXPORT void mapFromJSON(const JSONText& text, const MappingTarget& target,
                              const MappingOptions& options);
CAROB_EXPORT std::string mapToJSON(const Type& type, const void* value, const JSONOptions& options);
} // namespace detail

/// Parses `text` into a `T` or, for a model, a non-nil `Ref<T>`. A property whose key is absent keeps its
/// default.
template <class T>
[[nodiscard]] detail::Mapped<T> fromJSON(JSONText text, const MappingOptions& options = {}) {
    detail::Mapped<T> result{};
    detail::mapFromJSON(text, detail::makeMappingTarget<T>(result), options);
    return result;
}

/// Parses `text` into a `T`. Returns the result, or the Error that fromJSON() would throw.
template <class T>
[[nodiscard]] std::expected<detail::Mapped<T>, Error> tryFromJSON(JSONText text,
                                                                  const MappingOptions& options = {}) {
    return detail::captureError([&] { return fromJSON<T>(text, options); });
}

/// Parses `text` into a `T`, skipping invalid values. Returns the result and one Error for each skipped
/// value. Throws only if `text` is not JSON, exceeds a limit, or has a root that cannot be mapped.
template <class T>
[[nodiscard]] Lenient<detail::Mapped<T>> fromJSONLenient(JSONText text, const MappingOptions& options = {}) {
    Lenient<detail::Mapped<T>> result;
    detail::mapFromJSON(text, detail::makeMappingTarget<T>(result.value, &result.errors), options);
    return result;
}

/// Returns `value` as JSON. Properties are in declaration order, and hashed containers with scalar keys are
/// sorted.
/// Errors: nilValue for a nil that reading would reject; cycle; unsupported; invalidEncoding.
template <class T> [[nodiscard]] std::string toJSON(const T& value, const JSONOptions& options = {}) {
    return detail::withMappedValue(value, [&](const Type& type, const void* address) {
        return detail::mapToJSON(type, address, options);
    });
}

/// Sets the properties of `model` whose keys are in `text` and whose values differ. The rules and errors are
/// those of updateFromDictionary().
CAROB_EXPORT void updateFromJSON(const Id& model, JSONText text, const MappingOptions& options = {});

} // namespace carob
