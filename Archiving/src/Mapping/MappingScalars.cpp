#include "MappingScalars.h"

#include "DirectStore.h"
#include "Streaming/NumberText.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/Equality.h>
#include <carob/Foundation/Unicode.h>
#include <carob/Foundation/detail/DecimalLiteral.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace carob::detail {

namespace {

bool isBooleanText(const Token& token) {
    return token.kind == TokenKind::string && (token.text() == "true" || token.text() == "false");
}

bool isNumberToken(const Token& token) {
    return token.kind >= TokenKind::integer && token.kind <= TokenKind::real;
}

/// Returns the `Real` nearest to the number that `token` contains, or nothing if that overflows.
template <class Real> std::optional<Real> convertToNearest(const Token& token) {
    if (token.kind == TokenKind::integer) {
        const bool isNegativeZero = token.integer == 0 && token.bytes && *token.bytes == '-';
        return isNegativeZero ? -Real{0} : static_cast<Real>(token.integer);
    }
    if (token.kind == TokenKind::real) {
        if (canNarrowToFloat(token.real))
            return static_cast<Real>(token.real);
        if (!token.bytes) { // The input is a Number, so its double is exact.
            const auto nearest = static_cast<Real>(token.real);
            return std::isinf(nearest) && !std::isinf(token.real) ? std::nullopt : std::optional(nearest);
        }
    }
    const std::string text = getNumericText(token);
    if (!DecimalLiteral::parse(text))
        throwUnexpected(token, "a number");
    const auto nearest = parseNearest<Real>(text);
    return std::isinf(nearest) ? std::nullopt : std::optional(nearest);
}

template <class Real> void storeReal(const Token& token, const Type& type, void* value) {
    const std::optional<Real> nearest = convertToNearest<Real>(token);
    if (!nearest)
        throwDoesNotFit(token, type);
    getValueAt<Real>(value) = *nearest;
}

void storeArithmetic(const Token& token, const Type& type, void* value) {
    const bool isText = isBooleanText(token);
    if (token.kind == TokenKind::boolean || (isText && type.kind == TypeKind::boolean)) {
        const bool boolean = isText ? token.text() == "true" : token.unsignedValue != 0;
        if (!storeScalar({.kind = TypeKind::boolean, .unsignedValue = boolean ? 1U : 0U}, type, value))
            throwDoesNotFit(token, type);
        return;
    }
    if (type.kind == TypeKind::floatingPoint)
        return type.size == sizeof(float) ? storeReal<float>(token, type, value)
                                          : storeReal<double>(token, type, value);
    if (token.kind == TokenKind::integer &&
        storeScalar({.kind = TypeKind::signedInteger, .integer = token.integer}, type, value))
        return;
    if (token.kind == TokenKind::real && !token.bytes &&
        storeScalar({.kind = TypeKind::floatingPoint, .real = token.real}, type, value))
        return;
    if (token.kind == TokenKind::unsignedValue &&
        storeScalar({.kind = TypeKind::unsignedInteger, .unsignedValue = token.unsignedValue}, type, value))
        return;
    const std::string text = getNumericText(token);
    const auto number = DecimalLiteral::parse(text);
    if (!number && !isNumberToken(token))
        throwUnexpected(token, type.kind == TypeKind::boolean ? "a boolean" : "a number");
    const auto integer = number ? narrowToScalar(number->scaleToInteger()) : std::nullopt;
    if (!integer || !storeScalar(*integer, type, value))
        throwDoesNotFit(token, type);
}

/// A `std::string` that is not UTF-8 is a Data in a tree of objects.
std::string convertToBytes(const Token& token) {
    if (token.kind == TokenKind::object && token.object->is<Data>())
        if (const Data bytes = Data::from(*token.object); findInvalidUTF8(bytes.view()))
            return std::string(bytes.view());
    return convertToText(token);
}

void storeCase(const Token& token, const Type& type, void* value) {
    if (isNumberToken(token) || type.cases.empty())
        return storeArithmetic(token, type, value);
    std::string names;
    for (const NamedValue& named : type.cases) {
        if (token.kind == TokenKind::string && named.name == token.text()) {
            std::memcpy(value, &named.value, type.size);
            return;
        }
    }
    for (const NamedValue& named : type.cases)
        names.append(names.empty() ? "one of " : ", ").append(named.name);
    throwUnexpected(token, names);
}

} // namespace

std::optional<Scalar> narrowToScalar(std::optional<__int128_t> value) {
    if (!value || *value < INT64_MIN || *value > UINT64_MAX)
        return std::nullopt;
    if (*value > INT64_MAX)
        return Scalar{.kind = TypeKind::unsignedInteger, .unsignedValue = static_cast<std::uint64_t>(*value)};
    return Scalar{.kind = TypeKind::signedInteger, .integer = static_cast<std::int64_t>(*value)};
}

std::string getNumericText(const Token& token) {
    if (token.kind == TokenKind::object)
        return token.object->is<Decimal>() ? token.object->as<Decimal>().description() : "";
    return isNumberToken(token) || token.kind == TokenKind::string ? convertToText(token) : "";
}

std::string describeToken(const Token& token) {
    switch (token.kind) {
    case TokenKind::null: return "null";
    case TokenKind::nullString:
    case TokenKind::string: return quoteExcerpt(token.text());
    case TokenKind::beginArray: return "an array";
    case TokenKind::beginDictionary: return "a dictionary";
    case TokenKind::object: return "an object of class " + std::string(originalClassOf(*token.object).name());
    default: return convertToText(token).substr(0, 48);
    }
}

void throwDoesNotFit(const Token& token, const Type& type) {
    throw Error(ErrorCode::typeMismatch, describeToken(token) + " does not fit " + type.name());
}

void throwUnexpected(const Token& token, std::string_view expected) {
    throw Error(token.kind == TokenKind::null ? ErrorCode::nilValue : ErrorCode::typeMismatch,
                "expected " + std::string(expected) + ", found " + describeToken(token));
}

void storeToken(const Token& token, const Type& type, void* value, DateEncoding dates) {
    switch (type.kind) {
    case TypeKind::string: getValueAt<std::string>(value) = convertToBytes(token); break;
    case TypeKind::enumeration: storeCase(token, type, value); break;
    case TypeKind::timePoint:
    case TypeKind::duration: storeChrono(token, type, value, dates); break;
    default: storeArithmetic(token, type, value);
    }
}

std::string convertToText(const Token& token) {
    switch (token.kind) {
    case TokenKind::boolean: return token.unsignedValue != 0 ? "true" : "false";
    case TokenKind::integer: return std::to_string(token.integer);
    case TokenKind::unsignedValue: return std::to_string(token.unsignedValue);
    case TokenKind::real: return token.bytes ? std::string(token.text()) : describe(*token.object);
    case TokenKind::string: return std::string(token.text());
    default: throwUnexpected(token, "a string");
    }
}

Number convertToNumber(const Token& token) {
    if (token.kind == TokenKind::boolean)
        return token.unsignedValue != 0;
    if (token.kind == TokenKind::real) {
        if (token.bytes && needsNumberLiteral(token, false))
            throw Error(ErrorCode::typeMismatch,
                        describeToken(token) + " does not fit 64 bits, and a double would lose digits; read "
                                               "it into a Decimal, a string or an Id");
        return token.real;
    }
    if (token.kind == TokenKind::integer)
        return token.integer;
    if (isBooleanText(token))
        return token.text() == "true";
    const std::string text = getNumericText(token);
    // Text with a fraction or an exponent gives a floating-point Number, even if its value is an integer.
    if (token.kind == TokenKind::string && text.find_first_of(".eE") != std::string::npos)
        if (DecimalLiteral::parse(text))
            if (const auto nearest = parseNearest<double>(text); preservesDigits(text, nearest))
                return nearest;
    const auto number = parseExactNumber(text);
    if (!number)
        throwUnexpected(token, "a number");
    return *number;
}

Decimal convertToDecimal(const Token& token) {
    const std::string text = getNumericText(token);
    if (!DecimalLiteral::parse(text))
        throwUnexpected(token, "a number");
    return Decimal::parse(text);
}

std::optional<Number> parseExactNumber(std::string_view text) {
    const auto number = DecimalLiteral::parse(text);
    if (!number)
        return std::nullopt;
    if (const auto integer = narrowToScalar(number->scaleToInteger()))
        return Number(*integer);
    if (const auto nearest = parseNearest<double>(text); isShortestTextOf(text, nearest))
        return Number(nearest);
    return std::nullopt;
}

std::optional<std::string_view> findCaseName(const Type& enumeration, const void* value) {
    if (enumeration.cases.empty())
        return std::nullopt;
    for (const NamedValue& named : enumeration.cases)
        if (std::memcmp(&named.value, value, enumeration.size) == 0)
            return named.name;
    throw Error(ErrorCode::unsupported, enumeration.name() + " has no case for " +
                                            Number(loadScalar(enumeration, value)).description());
}

} // namespace carob::detail
