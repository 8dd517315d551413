#include <carob/Archiving/PropertyListEditor.h>

#include "Streaming/ScalarScanning.h"
#include "Streaming/TextScanner.h"
#include "Streaming/ValueTypes.h"

#include <carob/Foundation/Set.h>
#include <carob/Foundation/detail/ASCII.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace carob {

namespace {

Id parseTypedBoolean(std::string_view text) {
    std::string word(text);
    std::ranges::transform(word, word.begin(), detail::toLowerASCII);
    if (word == "true" || word == "yes" || word == "1")
        return Number(true);
    return word == "false" || word == "no" || word == "0" ? Id(Number(false)) : Id();
}

/// Returns nil, or throws an Error, if `text` is not a value of `type`.
Id parseTypedValue(std::string_view text, PropertyListType type) {
    const std::string_view word = detail::trimWhiteSpace(text);
    const auto integer = detail::scanInteger(word);
    switch (type) {
    case PropertyListType::null: return word == "null" ? Id(Null()) : Id();
    case PropertyListType::boolean: return parseTypedBoolean(word);
    case PropertyListType::integer:
        if (!integer)
            return {};
        return integer->isNegative || integer->magnitude >> 63 == 0
                   ? Number(static_cast<std::int64_t>(integer->isNegative ? 0 - integer->magnitude
                                                                          : integer->magnitude))
                   : Number(integer->magnitude);
    case PropertyListType::real: {
        const auto real = detail::scanReal(word);
        const bool overflowed =
            real && std::isinf(*real) && word.find_first_of("iI") == std::string_view::npos;
        return real && !overflowed ? Id(Number(*real)) : Id();
    }
    case PropertyListType::string: return String(text);
    case PropertyListType::date: return Date::parseISO8601(word);
    case PropertyListType::data: return Data::fromBase64(word);
    case PropertyListType::uid:
        if (!integer || integer->isNegative || integer->magnitude > std::numeric_limits<std::uint32_t>::max())
            return {};
        return make<Uid>(static_cast<std::uint32_t>(integer->magnitude));
    default: break;
    }
    const Id value = readPropertyList(Data(word));
    if (type == PropertyListType::set && value.is<Array>())
        return Set::fromRange(Array::from(value));
    return propertyListTypeOf(value) == type ? value : Id();
}

} // namespace

Id parsePropertyListValue(std::string_view text, PropertyListType type) {
    std::string reason;
    try {
        if (Id value = parseTypedValue(text, type); !value.isNil())
            return value;
    } catch (const Error& error) {
        reason = ": " + error.message();
    }
    throw Error(ErrorCode::typeMismatch,
                detail::quoteExcerpt(text) + " is not a value of type " + std::string(nameOf(type)) + reason);
}

} // namespace carob
