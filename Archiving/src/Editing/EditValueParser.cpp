#include "EditValueParser.h"
#include "KeyPaths/KeyPathEdit.h"

#include <carob/Foundation/Decimal.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/OrderedSet.h>
#include <carob/Foundation/URL.h>
#include <carob/Foundation/UUID.h>

#include <format>

namespace carob::detail {
namespace {

/// Returns nil unless `text` is JSON.
Id tryParseExactJSON(std::string_view text) {
    try {
        const PropertyListContents contents = readPropertyListContents(Data(text), {.exactNumbers = true});
        return contents.format == PropertyListFormat::json ? contents.value : Id();
    } catch (const Error&) {
        return {};
    }
}

/// Rewrites a decimal number in JSON's syntax, which lacks `+1`, `01`, `.5` and `1.`. With `isReal`, an
/// integer gains a fraction.
std::string normalizeNumberText(std::string_view text, bool isReal) {
    const auto skipAll = [&](std::string_view characters) {
        text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
    };
    skipAll(" \t\r\n");
    text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
    const bool isNegative = text.starts_with('-');
    text.remove_prefix(isNegative || text.starts_with('+') ? 1 : 0);
    if (text.find_first_of("0123456789") >= text.find_first_not_of("0123456789."))
        return {};
    skipAll("0");
    const std::size_t exponentOffset = std::min(text.find_first_of("eE"), text.size());
    std::string mantissa(text.substr(0, exponentOffset));
    if (mantissa.empty() || mantissa.starts_with('.'))
        mantissa.insert(0, "0");
    if (mantissa.ends_with('.'))
        mantissa += '0';
    else if (isReal && !mantissa.contains('.') && exponentOffset == text.size())
        mantissa += ".0";
    return std::format("{}{}{}", isNegative ? "-" : "", mantissa, text.substr(exponentOffset));
}

/// Returns nil unless `text` is a decimal number. With `isReal`, an integer is parsed as a real.
Id tryParseExactNumber(std::string_view text, bool isReal) {
    // Inside an array, every number is detected as JSON.
    const Id array = tryParseExactJSON("[" + normalizeNumberText(text, isReal) + "]");
    return array.is<Array>() && array.as<Array>().size() == 1 ? array.as<Array>().first() : Id();
}

Id parseLikePrototype(const String& text, const Id& prototype, PropertyListFormat format) {
    if (prototype.isNil() || prototype.is<Null>())
        return text;
    if (getCollectionKind(prototype) == CollectionKind::orderedSet)
        return OrderedSet::fromRange(
            parseEditValue(text.utf8(), PropertyListType::array, format).as<Array>());
    if (prototype.is<URL>())
        return URL(text);
    if (prototype.is<UUID>())
        return UUID::parse(text.utf8());
    if (prototype.is<Decimal>())
        return Decimal::parse(text.utf8());
    std::optional<PropertyListType> type = propertyListTypeOf(prototype);
    if (!type)
        throw Error(ErrorCode::typeMismatch, "text cannot be parsed as " + describePrototype(prototype));
    // JSON has one number type, so a real can replace an integer.
    if (type == PropertyListType::integer && format == PropertyListFormat::json &&
        propertyListTypeOf(tryParseExactNumber(text.utf8(), false)) == PropertyListType::real)
        type = PropertyListType::real;
    return parseEditValue(text.utf8(), *type, format);
}

} // namespace

Id parseEditValue(std::string_view text, PropertyListType type, PropertyListFormat format) {
    using enum PropertyListType;
    const bool isNumber = type == integer || type == real;
    if (format == PropertyListFormat::json && (isNumber || type == array || type == dictionary)) {
        Id value = isNumber ? tryParseExactNumber(text, type == real) : tryParseExactJSON(text);
        if (propertyListTypeOf(value) == type)
            return value;
    }
    return parsePropertyListValue(text, type);
}

Id parseEditValueLike(const String& text, const Id& prototype, PropertyListFormat format) {
    try {
        return parseLikePrototype(text, prototype, format);
    } catch (const Error& error) {
        throw Error(ErrorCode::typeMismatch, error.message() + "; specify a type to change the value's type");
    }
}

} // namespace carob::detail
