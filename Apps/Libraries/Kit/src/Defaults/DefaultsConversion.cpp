#include "DefaultsConversion.h"

#include <carob/Archiving/JSON.h>
#include <carob/Foundation.h>
#include <carob/Foundation/detail/ASCII.h>

#include <algorithm>
#include <cmath>
#include <format>

namespace carob::detail {
namespace {

/// `value` with the text that stands where `type` has a `bool` replaced by a boolean.
Id replaceBooleanText(const Id& value, const Type& type) {
    if (type.kind == TypeKind::optional || type.kind == TypeKind::represented)
        return replaceBooleanText(value, *type.element);
    if (type.kind == TypeKind::boolean && value.is<String>()) {
        const std::optional<bool> parsed = parseBooleanText(value.as<std::string>());
        return parsed ? Id(*parsed) : value;
    }
    if ((type.kind == TypeKind::sequence || type.kind == TypeKind::set) && value.is<Array>()) {
        const MutableArray elements;
        for (const Id& element : value.as<Array>())
            elements.append(replaceBooleanText(element, *type.element));
        return elements;
    }
    if ((type.kind != TypeKind::map && type.kind != TypeKind::record) || !value.is<Dictionary>())
        return value;
    const auto original = value.as<Dictionary>();
    const MutableDictionary entries = original.mutableCopy();
    if (type.kind == TypeKind::map)
        for (const auto& [key, element] : original)
            entries.set(key, replaceBooleanText(element, *type.element));
    for (const RecordField& field : type.fields)
        if (original.contains(field.name))
            entries.set(field.name, replaceBooleanText(original[field.name], *field.type));
    return entries;
}

/// Returns nil if no text converts back to `scalar`.
Id formatScalar(const Id& scalar) {
    if (scalar.is<Number>()) {
        const auto number = scalar.as<Number>();
        if (number.isBoolean())
            return scalar.as<bool>() ? "YES" : "NO";
        return number.isInteger() || std::isfinite(scalar.as<double>()) ? Id(toJSON(scalar)) : Id();
    }
    if (!scalar.is<Date>() && !scalar.is<Data>())
        return {};
    const std::string json = toJSON(scalar);
    const Id restored = scalar.is<Date>() ? Id(fromJSON<Date>(json)) : Id(fromJSON<Data>(json));
    return isEqual(restored, scalar) ? fromJSON<Id>(json) : Id();
}

} // namespace

bool isBooleanValue(const Id& value) {
    return value.is<Number>() && value.as<Number>().isBoolean();
}

std::optional<bool> parseBooleanText(std::string_view text) {
    const auto matches = [&](std::string_view word) {
        return std::ranges::equal(text, word, {}, [](char character) { return toLowerASCII(character); });
    };
    if (matches("yes") || matches("true") || text == "1")
        return true;
    if (matches("no") || matches("false") || text == "0")
        return false;
    return std::nullopt;
}

void convertDefaultsValue(const Id& value, const Type& type, void* result) {
    try {
        unbox(value, type, result);
    } catch (const Error& error) {
        if (error.code() != ErrorCode::typeMismatch)
            throw;
        const AnyValue converted(type);
        mapFromObject(replaceBooleanText(value, type), {&type, converted.get(), nullptr, false}, {});
        type.moveAssign(result, converted.get());
    }
}

Id convertToStorableValue(const Id& value, PropertyListFormat format) {
    if (format == PropertyListFormat::xml || format == PropertyListFormat::binary || value.is<String>())
        return value;
    if (value.is<Array>()) {
        const MutableArray elements;
        for (const Id& element : value.as<Array>())
            elements.append(convertToStorableValue(element, format));
        return Array(elements);
    }
    if (value.is<Dictionary>()) {
        const MutableDictionary entries;
        for (const auto& [key, element] : value.as<Dictionary>())
            entries.set(key, convertToStorableValue(element, format));
        return Dictionary(entries);
    }
    if (format != PropertyListFormat::json && value.is<Data>())
        return value;
    const Id text = formatScalar(value);
    if (text.isNil())
        throw Error(ErrorCode::unsupported,
                    std::format("the defaults file has the format {}, which cannot store {}", nameOf(format),
                                describe(value)));
    return format == PropertyListFormat::json && value.is<Number>() ? value : text;
}

} // namespace carob::detail
